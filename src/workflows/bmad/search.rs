//! Where a tracker's stories may lie, and the Markdown files there.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::tracker::{FILE_NAME, Tracker};
use crate::disk::reader::Reader;
use crate::disk::{Entry, EntryKind, Files, is_checkout};
use crate::text::words::strip_suffix;

pub const ROOT_PLACEHOLDER: &str = "{project-root}";
const LEVELS_BELOW_ROOT: usize = 2;

#[derive(Default)]
pub struct Found {
    pub markdown: Vec<PathBuf>,
    /// Such as `sprint-status-mobile.yaml`, beside the tracker.
    pub other_trackers: Vec<PathBuf>,
    /// Directories of stories that were put away, which are not searched.
    pub archives: Vec<PathBuf>,
}

pub fn search(files: &dyn Files, reader: &Reader, tracker: &Tracker, project_root: &Path) -> Found {
    let mut found = Found::default();
    let Some(home) = tracker.source.path().parent() else {
        return found;
    };
    let mut seen = HashSet::new();
    // Level by level, so that a root which lies inside another is still searched to its own depth.
    let mut level = roots(files, tracker, home, project_root);
    for _ in 0..=LEVELS_BELOW_ROOT {
        for directory in std::mem::take(&mut level) {
            let is_new = seen.insert(dunce::canonicalize(&directory).unwrap_or_else(|_| directory.clone()));
            if !is_new || (directory != home && files.is_file(&directory.join(FILE_NAME))) {
                continue;
            }
            let entries = files.list(&directory).unwrap_or_else(|cause| {
                reader.refuse(&directory, cause.to_string());
                Vec::new()
            });
            for entry in entries {
                let name = entry.name();
                if is_directory(files, &entry) {
                    match name.to_lowercase().as_str() {
                        name if name.contains("archive") => found.archives.push(entry.path),
                        name if may_hold_stories(name) => level.push(entry.path),
                        _ => {}
                    }
                } else if is_markdown(&name) {
                    found.markdown.push(entry.path);
                } else if directory == home && is_other_tracker(&name) {
                    found.other_trackers.push(entry.path);
                }
            }
        }
    }
    found
}

/// The Markdown files in these directories, as deep as stories lie below a root. No rule checks an archive, so one that
/// cannot be listed is no fault.
pub fn archived(files: &dyn Files, archives: &[PathBuf]) -> Vec<PathBuf> {
    let (reader, mut level, mut markdown) = (Reader::new(files), archives.to_vec(), Vec::new());
    for _ in 0..=LEVELS_BELOW_ROOT {
        for directory in std::mem::take(&mut level) {
            let listing = reader.list(&directory);
            level.extend(listing.directories().map(|entry| entry.path.clone()));
            markdown.extend(
                listing
                    .files()
                    .filter(|file| is_markdown(&file.name()))
                    .map(|file| file.path.clone()),
            );
        }
    }
    markdown
}

fn roots(files: &dyn Files, tracker: &Tracker, home: &Path, project_root: &Path) -> Vec<PathBuf> {
    let parents = up_to_top(home, project_root);
    let mut roots = vec![home.to_owned()];
    roots.extend(
        parents
            .get(1)
            .map(|parent| parent.join("stories"))
            .filter(|beside| files.is_dir(beside)),
    );
    if let Some(location) = tracker
        .story_location
        .as_ref()
        .and_then(|location| relative(&location.value))
    {
        roots.extend(
            parents
                .iter()
                .map(|parent| parent.join(&location))
                .find(|root| files.is_dir(root)),
        );
    }
    roots
}

/// The directory and its parents, as far as the top of its checkout or of the project.
pub fn up_to_top<'a>(directory: &'a Path, project_root: &Path) -> Vec<&'a Path> {
    let mut parents = Vec::new();
    for parent in directory.ancestors() {
        parents.push(parent);
        if parent == project_root || is_checkout(parent) {
            break;
        }
    }
    parents
}

/// `None` for a location on someone's own machine, or one that could leave the project.
fn relative(location: &str) -> Option<PathBuf> {
    let location = location.replace('\\', "/");
    let location = location
        .strip_prefix(ROOT_PLACEHOLDER)
        .map_or(&*location, |rest| rest.trim_start_matches('/'));
    let parts = Path::new(location)
        .components()
        .filter(|part| *part != Component::CurDir);
    let stays_inside = parts.clone().all(|part| matches!(part, Component::Normal(_))) && !location.contains(':');
    stays_inside.then(|| parts.collect())
}

fn is_directory(files: &dyn Files, entry: &Entry) -> bool {
    entry.kind == EntryKind::Directory || (entry.kind == EntryKind::Link && files.is_dir(&entry.path))
}

fn may_hold_stories(directory: &str) -> bool {
    !(directory.starts_with('.') || directory == "planning-artifacts" || directory == "node_modules")
}

fn is_markdown(name: &str) -> bool {
    strip_suffix(name, ".md").is_some() && !name.starts_with('.')
}

fn is_other_tracker(name: &str) -> bool {
    name != FILE_NAME && name.starts_with("sprint-status") && name.ends_with(".yaml")
}
