//! Which files a repair may write, whatever their workflow.

use std::path::{Path, PathBuf};

use super::fix::Grade;
use super::rewrite::real_path;
use crate::disk::Project;
use crate::disk::archives::is_put_away;

/// Why a file is left as it is, though it has a fix. The text completes "FILE is ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OffLimits {
    #[error("under `exclude` in plan-doctor.toml")]
    Excluded,
    #[error("in an archive or a backup")]
    Archived,
    #[error("outside the path that was named")]
    NotNamed,
}

/// What a repair needs to know of a project's configuration.
pub trait Exclusions {
    fn project(&self) -> &Project;

    fn excludes(&self, path: &Path) -> bool;

    /// Where nothing is excluded, no link need be resolved to ask about a file.
    fn excludes_nothing(&self) -> bool {
        false
    }
}

/// The files that one run may write, and the fixes that it may make.
pub struct WriteScope<'a> {
    /// The paths that the user named, with links resolved.
    named: Vec<PathBuf>,
    exclusions: Vec<&'a dyn Exclusions>,
    most_doubtful: Grade,
}

impl<'a> WriteScope<'a> {
    /// `paths` are as the user typed them.
    pub fn new(paths: &[PathBuf], exclusions: &'a dyn Exclusions) -> Self {
        let named = paths.iter().map(|typed| exclusions.project().resolve(typed)).collect();
        Self {
            named,
            exclusions: vec![exclusions],
            most_doubtful: Grade::Sure,
        }
    }

    /// Allows the fixes of this grade as well as the sure ones.
    pub fn up_to(mut self, grade: Grade) -> Self {
        self.most_doubtful = grade;
        self
    }

    pub fn allows(&self, grade: Grade) -> bool {
        grade <= self.most_doubtful
    }

    /// Also leaves alone what another checkout excludes.
    pub fn and(mut self, other: &'a dyn Exclusions) -> Self {
        self.exclusions.push(other);
        self
    }

    /// `home` is the directory of the file's workflow.
    pub fn forbids(&self, file: &Path, home: &Path) -> Option<OffLimits> {
        for exclusions in &self.exclusions {
            if let Some(reason) = protection(file, home, *exclusions) {
                return Some(reason);
            }
        }
        if self.names(file, home) {
            None
        } else {
            Some(OffLimits::NotNamed)
        }
    }

    /// Tells whether the file really lies at or below a path that was named.
    pub fn names(&self, file: &Path, home: &Path) -> bool {
        let real_home = resolved(home);
        if self.named.iter().any(|named| real_home.starts_with(named)) {
            return true;
        }
        let mut place = resolved(file);
        // The write refuses a link that leaves the home, and says so. Here such a link counts where it stands.
        if !place.starts_with(&real_home) {
            place = real_home.join(file.strip_prefix(home).unwrap_or(file));
        }
        self.named.iter().any(|named| place.starts_with(named))
    }
}

/// Returns what keeps a file from being written even if it is named.
pub fn protection(file: &Path, home: &Path, exclusions: &dyn Exclusions) -> Option<OffLimits> {
    if !exclusions.excludes_nothing() && (exclusions.excludes(file) || exclusions.excludes(&resolved(file))) {
        return Some(OffLimits::Excluded);
    }
    // Only a workflow can tell an archive in its home from a topic, as `03-backup`, or knows its own dot directories.
    // The directory that the user works in is live whatever its name.
    let is_archived = is_put_away(home.parent()?, exclusions.project().working_directory(), ".");
    is_archived.then_some(OffLimits::Archived)
}

fn resolved(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.to_owned())
}
