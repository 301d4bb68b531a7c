//! Which files a repair may write, whatever their workflow.

use std::path::{Path, PathBuf};

use crate::disk::archives::is_put_away;
use crate::policy::Policy;
use crate::report::Finding;

/// Why a file is left as it is, though it has a repair. The text completes "FILE is ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OffLimits {
    #[error("under `exclude` in plan-doctor.toml")]
    Excluded,
    #[error("in an archive or a backup")]
    Archived,
    #[error("outside the path that was named")]
    NotNamed,
}

/// The files that one run may write.
#[derive(Clone)]
pub struct WriteScope<'a> {
    /// With links resolved.
    named: Vec<PathBuf>,
    policies: Vec<&'a Policy>,
}

impl<'a> WriteScope<'a> {
    /// `paths` are as the user typed them.
    pub fn new(paths: &[PathBuf], policy: &'a Policy) -> Self {
        let named = paths.iter().map(|typed| policy.project().resolve(typed)).collect();
        Self {
            named,
            policies: vec![policy],
        }
    }

    /// Also leaves alone what another checkout excludes.
    pub fn and(mut self, other: &'a Policy) -> Self {
        self.policies.push(other);
        self
    }

    /// `home` is the directory of the file's workflow.
    pub fn forbids(&self, file: &Path, home: &Path) -> Option<OffLimits> {
        let reason = self.policies.iter().find_map(|policy| protection(file, home, policy));
        if reason.is_none() && !self.names(file, home) {
            return Some(OffLimits::NotNamed);
        }
        reason
    }

    /// Whether the file really lies at or below a path that was named.
    pub fn names(&self, file: &Path, home: &Path) -> bool {
        let real_home = real_path(home);
        let mut place = real_path(file);
        // The write refuses a link that leaves the home, and says so. Here such a link counts where it stands.
        if !place.starts_with(&real_home) {
            place = real_home.join(file.strip_prefix(home).unwrap_or(file));
        }
        self.named.iter().any(|named| place.starts_with(named))
    }
}

/// Takes the repair from each finding whose file no command writes, so that `fixable` and the advice stay true.
pub fn withdraw_forbidden(findings: &mut [Finding], home: &Path, policy: &Policy) {
    // The findings of one file mostly stand together, and each verdict asks the file system.
    for of_file in findings.chunk_by_mut(|a, b| a.repaired_file == b.repaired_file) {
        if of_file[0]
            .repaired_file
            .as_ref()
            .is_some_and(|file| protection(file, home, policy).is_some())
        {
            of_file.iter_mut().for_each(Finding::withdraw_repair);
        }
    }
}

/// What keeps a file from being written even if it is named.
fn protection(file: &Path, home: &Path, policy: &Policy) -> Option<OffLimits> {
    if policy.excludes(file) || policy.excludes(&real_path(file)) {
        return Some(OffLimits::Excluded);
    }
    // Only a workflow can tell an archive in its home from a topic, as `03-backup`, or knows its own dot directories.
    // The directory that the user works in is live whatever its name.
    let is_archived = is_put_away(home.parent()?, policy.project().working_directory(), ".");
    is_archived.then_some(OffLimits::Archived)
}

/// With links resolved. The file itself need not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let in_real_directory = || Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    dunce::canonicalize(path)
        .ok()
        .or_else(in_real_directory)
        .unwrap_or_else(|| path.to_owned())
}
