//! Goes through the directories below a starting point, side by side, and records the targets that it meets.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::skipped::{is_skipped, marks_cache};
use crate::check::target::{CheckTarget, is_reserved, markers};
use crate::contract::{Marker, RegisteredWorkflow};
use crate::disk::{Disk, ReadError, is_checkout};
use crate::git;
use crate::policy::Policy;
use crate::process::locked;
use crate::report::Finding;

/// What a search has found.
#[derive(Default)]
pub struct Discovery {
    pub targets: Vec<CheckTarget>,
    /// Directories that could not be listed, and may hide a target.
    pub unreadable: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Start,
    Below,
    /// The directory lies inside a dot directory, where an ordinary name marks nothing.
    Hidden,
}

/// A parallel walk of the directories below one starting point.
pub struct DirectoryWalk<'a> {
    pub workflows: &'static [RegisteredWorkflow],
    pub file_markers: &'a [&'static str],
    pub enters_checkouts: bool,
    pub root: &'a Path,
    pub starts: &'a [PathBuf],
    /// This is `None` below an excluded path that the user has named, where nothing is excluded.
    pub policy: Option<&'a Policy>,
    pub found: &'a Mutex<Discovery>,
}

impl DirectoryWalk<'_> {
    pub fn start_at(&self, directory: &Path) {
        rayon::scope(|scope| self.visit(directory, Depth::Start, scope));
    }

    fn visit<'s>(&'s self, directory: &Path, depth: Depth, scope: &rayon::Scope<'s>) {
        let listing = match SearchListing::read(directory, self.file_markers) {
            Ok(listing) => listing,
            // It was deleted while we were searching.
            Err(ReadError::NotFound) => return,
            Err(cause) => return self.record_unreadable(directory, &cause),
        };
        if depth != Depth::Start && self.skips(directory, &listing) {
            return;
        }
        if depth != Depth::Hidden
            && let Some(target) =
                CheckTarget::marked_by(directory, self.workflows).filter(CheckTarget::has_ordinary_name)
        {
            locked(self.found).targets.push(target);
        }
        for file in &listing.marked_files {
            if !self.is_excluded(file) {
                let target = CheckTarget::marked_by(file, self.workflows);
                locked(self.found).targets.extend(target);
                self.follow_pointer(file);
            }
        }
        for (child, is_link) in listing.directories {
            if !is_skipped(&child, self.root) && !self.is_excluded(&child) {
                self.follow_pointer(&child);
                self.visit_child(child, is_link, depth, scope);
            }
        }
    }

    fn follow_pointer(&self, path: &Path) {
        if let Some(target) = CheckTarget::pointed_to_by(path, &Disk, self.workflows)
            && !self.is_excluded(&target.path)
        {
            locked(self.found).targets.push(target);
        }
    }

    /// Records a subdirectory that is a target, or else starts its visit. `depth` is that of its parent.
    fn visit_child<'s>(&'s self, child: PathBuf, is_link: bool, depth: Depth, scope: &rayon::Scope<'s>) {
        let name = child.file_name().unwrap_or_default();
        // A directory with an ordinary name is judged on its own visit, once it is known to be no cache or worktree.
        if let Some(target) = CheckTarget::marked_by(&child, self.workflows)
            && !target.has_ordinary_name()
        {
            if !self.is_excluded(&target.path) {
                locked(self.found).targets.push(target);
            }
        } else if is_link || is_reserved(name, self.workflows) {
            if is_link && is_reserved(name, self.workflows) && !child.exists() {
                self.record_unreadable(&child, &ReadError::BrokenLink);
            }
        } else if depth != Depth::Hidden && !name.as_encoded_bytes().starts_with(b".") {
            scope.spawn(move |scope| self.visit(&child, Depth::Below, scope));
        } else if self.looks_in_dot_directories() {
            scope.spawn(move |scope| self.visit(&child, Depth::Hidden, scope));
        }
    }

    fn skips(&self, directory: &Path, listing: &SearchListing) -> bool {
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
        let has_files = |other: &Path| git::own_directory(other).is_some_and(|git_dir| git_dir.join("index").exists());
        others
            .filter(|other| *other != checkout && !self.is_excluded(other))
            .any(|other| has_files(other) && git::common_directory(other).as_ref() == Some(&common))
    }

    fn record_unreadable(&self, directory: &Path, cause: &ReadError) {
        let mut finding = Finding::unreadable(directory, cause);
        finding.advice = "make it readable, or list it under `exclude` in plan-doctor.toml if it holds no plans".into();
        locked(self.found).unreadable.push(finding);
    }
}

/// Only what the search needs of a directory, since most of a repository's entries are other files.
#[derive(Default)]
struct SearchListing {
    /// Each comes with whether it is a link, which may lead to anything.
    directories: Vec<(PathBuf, bool)>,
    /// The files that have a marker's name.
    marked_files: Vec<PathBuf>,
    has_git_file: bool,
    is_cache: bool,
}

impl SearchListing {
    fn read(directory: &Path, file_markers: &[&str]) -> Result<Self, ReadError> {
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
