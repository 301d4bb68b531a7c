//! A target: one workflow's files in one place, known by a marker's name.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::contract::{Marker, RegisteredWorkflow};
use crate::disk::{Disk, Files, Project, ReadError, checkout_of, is_checkout};

/// The files of one workflow in one place, such as a `.planning/` directory.
#[derive(Clone)]
pub struct CheckTarget {
    pub workflow: &'static RegisteredWorkflow,
    pub marker: Marker,
    /// The directory that holds the marker.
    pub holder: PathBuf,
    /// Behind an ordinary name this is a candidate: only loading it tells whether it is a target.
    pub path: PathBuf,
}

impl CheckTarget {
    /// The target that a file or directory marks, going by its name.
    pub(super) fn marked_by(marked: &Path, workflows: &'static [RegisteredWorkflow]) -> Option<Self> {
        Self::marked_where(marked, workflows, is_present)
    }

    /// Works as [`Self::marked_by`], but asks `is_present` instead of the disk.
    pub(super) fn marked_where(
        marked: &Path,
        workflows: &'static [RegisteredWorkflow],
        is_present: impl Fn(&Path, Marker) -> bool,
    ) -> Option<Self> {
        let name = marked.file_name()?.to_str()?;
        for workflow in workflows {
            for &marker in workflow.info.markers.iter().filter(|marker| marker.has_name(name)) {
                let path = match marker {
                    Marker::Reserved {
                        inside: Some(child), ..
                    } => marked.join(child),
                    Marker::Pointer { .. } => continue,
                    _ => marked.to_owned(),
                };
                if is_present(&path, marker) {
                    return Some(Self {
                        workflow,
                        marker,
                        holder: marked.parent()?.to_owned(),
                        path,
                    });
                }
            }
        }
        None
    }

    /// The target that a file or directory points to.
    pub(super) fn pointed_to_by(
        pointer: &Path,
        files: &dyn Files,
        workflows: &'static [RegisteredWorkflow],
    ) -> Option<Self> {
        let pointer_name = pointer.file_name()?;
        for workflow in workflows {
            for &marker in workflow.info.markers {
                if let Marker::Pointer { name, target } = marker
                    && pointer_name == name
                {
                    let path = target(files, pointer)?;
                    let holder = pointer.ancestors().find(|directory| path.starts_with(directory))?;
                    return Some(Self {
                        workflow,
                        marker,
                        holder: holder.to_owned(),
                        path,
                    });
                }
            }
        }
        None
    }

    /// The targets in or around a path that the pointers above it lead to, within its own checkout. A path in a
    /// pointer means its target too.
    pub(super) fn pointed_to_from_above(path: &Path, workflows: &'static [RegisteredWorkflow]) -> Vec<Self> {
        let mut targets = Vec::new();
        for directory in path.ancestors() {
            for marker in markers(workflows) {
                let Marker::Pointer { name, .. } = marker else { continue };
                let pointer = directory.join(name);
                if let Some(target) = Self::pointed_to_by(&pointer, &Disk, workflows)
                    && (path.starts_with(&pointer) || path.starts_with(&target.path) || target.path.starts_with(path))
                {
                    targets.push(target);
                }
            }
            if is_checkout(directory) {
                break;
            }
        }
        targets
    }

    /// The target that a file or directory is a part of, within its own checkout.
    pub(super) fn around(path: &Path, workflows: &'static [RegisteredWorkflow]) -> Option<Self> {
        for marked in path.ancestors() {
            if let Some(target) = Self::marked_by(marked, workflows).filter(|target| target.owns(path)) {
                return Some(target);
            }
            // This test comes second, since a `.planning` may be a repository of its own.
            if is_checkout(marked) {
                break;
            }
        }
        None
    }

    /// The top of the repository that it lies in.
    pub fn checkout(&self) -> Option<&Path> {
        checkout_of(&self.holder)
    }

    /// The nearest tree that a path lies in, or whose settings it lies in, within its own checkout.
    pub(super) fn tree_around(path: &Path, workflows: &'static [RegisteredWorkflow]) -> Option<Self> {
        for directory in path.ancestors().take_while(|directory| !is_checkout(directory)) {
            for marker in markers(workflows) {
                let Marker::Tree { name, settings } = marker else {
                    continue;
                };
                let marked = if directory.ends_with(settings) {
                    &directory.with_file_name(name)
                } else {
                    directory
                };
                if let Some(target) = Self::marked_by(marked, workflows)
                    && matches!(target.marker, Marker::Tree { name: found, .. } if found == *name)
                {
                    return Some(target);
                }
            }
        }
        None
    }

    /// For a Markdown file, the nearest target in its checkout that is a file in its directory or above.
    pub(super) fn over_document(
        path: &Path,
        file_markers: &[&str],
        workflows: &'static [RegisteredWorkflow],
    ) -> Option<Self> {
        if !path.extension()?.eq_ignore_ascii_case("md") || !path.is_file() {
            return None;
        }
        for directory in path.ancestors().skip(1) {
            let target = file_markers
                .iter()
                .find_map(|name| Self::marked_by(&directory.join(name), workflows));
            if target.is_some() || is_checkout(directory) {
                return target;
            }
        }
        None
    }

    /// Returns the path that has its files. A target that is a file stands for its folder, unless that is a whole project.
    pub(super) fn extent(&self, root: &Path) -> &Path {
        let has_own_folder = self.holder != root && !is_checkout(&self.holder);
        match self.marker {
            Marker::File(_) if has_own_folder => &self.holder,
            _ => &self.path,
        }
    }

    pub fn has_ordinary_name(&self) -> bool {
        matches!(self.marker, Marker::Ordinary(_) | Marker::Tree { .. })
    }

    /// Whether a path at or below the marker is a part of this target. Directories below an ordinary name are not,
    /// since they may hold targets of their own.
    fn owns(&self, path: &Path) -> bool {
        match self.marker {
            Marker::Ordinary(_) => path.is_file() && path.parent() == Some(&self.path),
            Marker::Tree { .. } => false,
            _ => true,
        }
    }
}

/// Whether `path` exists and is of the marker's kind. One that cannot be looked at counts, so its workflow says so.
fn is_present(path: &Path, marker: Marker) -> bool {
    match fs::metadata(path) {
        Ok(_) if matches!(marker, Marker::Holding { .. }) => marker.is_in(&Disk, path),
        Ok(metadata) => metadata.is_dir() != matches!(marker, Marker::File(_)),
        Err(error) => !matches!(ReadError::opening(path, error), ReadError::NotFound),
    }
}

/// The absolute form of a PATH. A marker that is a link keeps its own name, by which it is known.
pub fn starting_point(typed: &Path, project: &Project, workflows: &'static [RegisteredWorkflow]) -> PathBuf {
    // With a trailing slash, a link would not be seen as one.
    let joined: PathBuf = project.working_directory().join(typed).components().collect();
    let resolved = project.resolve(typed);
    let is_marker_link = |path: &&Path| path.is_symlink() && CheckTarget::marked_by(path, workflows).is_some();
    if let Some(link) = joined.ancestors().find(is_marker_link)
        && resolved.starts_with(project.resolve(link))
        && let Some(parent) = link.parent()
        && let Some(name) = link.file_name()
    {
        return project.resolve(parent).join(name);
    }
    resolved
}

/// Keeps one of each workflow's targets at a path. One that has a marker of its own comes before one that is pointed to.
pub(super) fn drop_repeats(targets: &mut Vec<CheckTarget>) {
    targets.sort_by_key(|target| matches!(target.marker, Marker::Pointer { .. }));
    let mut seen = HashSet::new();
    targets.retain(|target| seen.insert((target.workflow.info.name, target.path.clone())));
}

pub(super) fn markers(workflows: &[RegisteredWorkflow]) -> impl Iterator<Item = &Marker> {
    workflows.iter().flat_map(|workflow| workflow.info.markers)
}

pub(super) fn is_reserved(directory: &OsStr, workflows: &[RegisteredWorkflow]) -> bool {
    markers(workflows).any(|marker| matches!(marker, Marker::Reserved { name, .. } if directory == *name))
}
