//! Goes through the directories below a starting point, side by side, and records the targets that it meets.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::skipped::{is_skipped, marks_cache};
use crate::check::target::{Target, is_reserved, markers};
use crate::contract::{Marker, RegisteredWorkflow};
use crate::disk::{ReadError, is_checkout};
use crate::git;
use crate::policy::Policy;
use crate::process::locked;
use crate::report::Finding;

#[derive(Default)]
pub struct Discovery {
    pub targets: Vec<Target>,
    /// Directories that could not be listed, and may hide a target.
    pub unreadable: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Start,
    Below,
    /// Inside a dot directory, where an ordinary name marks nothing.
    Hidden,
}

pub struct Walk<'a> {
    pub workflows: &'static [RegisteredWorkflow],
    pub file_markers: &'a [&'static str],
    pub enters_checkouts: bool,
    pub root: &'a Path,
    pub starts: &'a [PathBuf],
    pub policy: Option<&'a Policy>,
    pub found: &'a Mutex<Discovery>,
}

impl Walk<'_> {
    pub fn start_at(&self, directory: &Path) {
        rayon::scope(|scope| self.visit(directory, Depth::Start, scope));
    }

    fn visit<'s>(&'s self, directory: &Path, depth: Depth, scope: &rayon::Scope<'s>) {
        let listing = match Listing::of(directory, self.file_markers) {
            Ok(listing) => listing,
            // It was deleted while we were searching.
            Err(ReadError::NotFound) => return,
            Err(cause) => return self.record(|found| found.unreadable.push(unsearchable(directory, &cause))),
        };
        if depth != Depth::Start && self.passes_over(directory, &listing) {
            return;
        }
        if depth != Depth::Hidden
            && let Some(target) = Target::marked_by(directory, self.workflows).filter(Target::has_ordinary_name)
        {
            self.record(|found| found.targets.push(target));
        }
        for file in listing.marked_files.iter().filter(|file| !self.is_excluded(file)) {
            self.record(|found| found.targets.extend(Target::marked_by(file, self.workflows)));
        }
        for (child, is_link) in listing.directories {
            let name = child.file_name().unwrap_or_default();
            if is_skipped(&child, self.root) || self.is_excluded(&child) {
                continue;
            }
            // A directory with an ordinary name is judged on its own visit, once it is known to be no cache or worktree.
            match Target::marked_by(&child, self.workflows).filter(|target| !target.has_ordinary_name()) {
                Some(target) if self.is_excluded(&target.path) => {}
                Some(target) => self.record(|found| found.targets.push(target)),
                None if is_link && is_reserved(name, self.workflows) && !child.exists() => {
                    self.record(|found| found.unreadable.push(unsearchable(&child, &ReadError::BrokenLink)));
                }
                None if is_link || is_reserved(name, self.workflows) => {}
                None if depth != Depth::Hidden && !name.as_encoded_bytes().starts_with(b".") => {
                    scope.spawn(move |scope| self.visit(&child, Depth::Below, scope));
                }
                None if self.looks_in_dot_directories() => {
                    scope.spawn(move |scope| self.visit(&child, Depth::Hidden, scope));
                }
                None => {}
            }
        }
    }

    fn passes_over(&self, directory: &Path, listing: &Listing) -> bool {
        listing.is_cache
            || (listing.has_git_file && self.is_worktree_of_checked(directory))
            || (!self.enters_checkouts && is_checkout(directory))
    }

    fn looks_in_dot_directories(&self) -> bool {
        markers(self.workflows).any(|marker| !matches!(marker, Marker::Ordinary(_) | Marker::Tree { .. }))
    }

    fn is_excluded(&self, path: &Path) -> bool {
        self.policy.is_some_and(|policy| policy.excludes(path))
    }

    /// Whether `checkout` is a linked worktree, and another checkout of its repository is being searched whole.
    fn is_worktree_of_checked(&self, checkout: &Path) -> bool {
        let Some(common) = git::common_directory(checkout) else {
            return false;
        };
        let main = common
            .parent()
            .filter(|main| self.starts.iter().any(|start| main.starts_with(start)));
        let others = main.into_iter().chain(self.starts.iter().map(PathBuf::as_path));
        // A bare repository has no files of its own that would stand for its worktrees.
        let has_files = |other: &Path| git::own_directory(other).is_some_and(|own| own.join("index").exists());
        others
            .filter(|other| *other != checkout && !self.is_excluded(other))
            .any(|other| has_files(other) && git::common_directory(other).as_ref() == Some(&common))
    }

    pub fn record(&self, add: impl FnOnce(&mut Discovery)) {
        add(&mut locked(self.found));
    }
}

fn unsearchable(directory: &Path, cause: &ReadError) -> Finding {
    let advice = "make it readable, or list it under `exclude` in plan-doctor.toml if it holds no plans".into();
    Finding {
        advice,
        ..Finding::unreadable(directory, cause)
    }
}

/// Only what the search needs of a directory, since most of a repository's entries are other files.
#[derive(Default)]
struct Listing {
    /// With whether each is a link, which may lead to anything.
    directories: Vec<(PathBuf, bool)>,
    /// The files that have a marker's name.
    marked_files: Vec<PathBuf>,
    has_git_file: bool,
    is_cache: bool,
}

impl Listing {
    fn of(directory: &Path, file_markers: &[&str]) -> Result<Self, ReadError> {
        let mut listing = Self::default();
        for entry in fs::read_dir(directory).map_err(|error| ReadError::opening(directory, error))? {
            let entry = entry?;
            let kind = entry.file_type()?;
            if kind.is_dir() || kind.is_symlink() {
                listing.directories.push((entry.path(), kind.is_symlink()));
            } else {
                let name = entry.file_name();
                listing.has_git_file |= name == ".git";
                listing.is_cache |= marks_cache(&name);
                if file_markers.iter().any(|marker| name == *marker) {
                    listing.marked_files.push(entry.path());
                }
            }
        }
        Ok(listing)
    }
}
