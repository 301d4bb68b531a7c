//! Finds the directories in which a tracker's stories may lie, and the Markdown files there.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::tracker::{FILE_NAME, Tracker};
use crate::contract::TargetContext;
use crate::disk::archives::{is_named_as_copy, is_put_away};
use crate::disk::reader::Reader;
use crate::disk::{Files, file_name, is_checkout};
use crate::text::words::strip_suffix;

pub const ROOT_PLACEHOLDER: &str = "{project-root}";
const LEVELS_BELOW_ROOT: usize = 2;
const OUTPUT_FOLDERS: &[&str] = &["_bmad-output", "docs"];
/// Early releases of version 6 keep the live tracker in a dot directory, such as `.bmad-ephemeral`.
const BMAD_DOT_PREFIX: &str = ".bmad";

/// The files and archives that a search around a tracker finds.
#[derive(Default)]
pub struct NearbyFiles {
    pub markdown: Vec<PathBuf>,
    /// These lie beside the tracker, with names such as `sprint-status-mobile.yaml`.
    pub other_trackers: Vec<PathBuf>,
    /// These directories hold stories that were put away, and are not searched.
    pub archives: Vec<PathBuf>,
}

/// Lists what lies in the directories where the tracker's stories may be. `reader` records those that cannot be listed.
pub fn search(files: &dyn Files, reader: &Reader, tracker: &Tracker, project_root: &Path) -> NearbyFiles {
    let mut found = NearbyFiles::default();
    let Some(tracker_directory) = tracker.source.path().parent() else {
        return found;
    };
    let mut seen = HashSet::new();
    // The search goes level by level, so that a root which lies inside another is still searched to its own depth.
    let mut level = roots(files, tracker, tracker_directory, project_root);
    for _ in 0..=LEVELS_BELOW_ROOT {
        for directory in std::mem::take(&mut level) {
            let real_path = dunce::canonicalize(&directory).unwrap_or_else(|_| directory.clone());
            // A directory with a tracker of its own holds the stories of that one.
            let has_own_tracker = directory != tracker_directory && files.is_file(&directory.join(FILE_NAME));
            if !seen.insert(real_path) || has_own_tracker {
                continue;
            }
            let entries = files.list(&directory).unwrap_or_else(|cause| {
                reader.refuse(&directory, cause.to_string());
                Vec::new()
            });
            for entry in entries {
                let name = entry.name();
                if files.leads_to_dir(&entry) {
                    match name.to_lowercase().as_str() {
                        name if name.contains("archive") => found.archives.push(entry.path),
                        name if may_hold_stories(name) => level.push(entry.path),
                        _ => {}
                    }
                } else if is_markdown(&name) {
                    found.markdown.push(entry.path);
                } else if directory == tracker_directory && is_other_tracker(&name) {
                    found.other_trackers.push(entry.path);
                }
            }
        }
    }
    found
}

/// Lists the Markdown files in archives. No rule checks an archive, so one that cannot be listed is no fault.
pub fn archived(files: &dyn Files, archives: &[PathBuf]) -> Vec<PathBuf> {
    let reader = Reader::new(files);
    let mut level = archives.to_vec();
    let mut markdown = Vec::new();
    for _ in 0..=LEVELS_BELOW_ROOT {
        for directory in std::mem::take(&mut level) {
            let listing = reader.list(&directory);
            level.extend(listing.directories().map(|entry| entry.path.clone()));
            for file in listing.files() {
                if is_markdown(&file.name()) {
                    markdown.push(file.path.clone());
                }
            }
        }
    }
    markdown
}

/// Whether a file lies in an archive, a backup or a dot directory that is not BMAD's.
pub fn is_file_put_away(file: &Path, project_root: &Path) -> bool {
    is_put_away(file.parent().unwrap_or(file), project_root, BMAD_DOT_PREFIX)
}

/// Whether the target is a copy that was put away. The project's own name may start as an archive's does, as
/// `backup-service`, and says what the project is about.
pub fn is_target_put_away(context: &TargetContext) -> bool {
    let project = project_directory(context);
    let name = file_name(project);
    if is_checkout(project) || name.starts_with('.') || is_named_as_copy(&name) {
        return is_file_put_away(context.path, context.root);
    }
    is_file_put_away(context.path, project) || is_file_put_away(project, context.root)
}

/// Returns the directory above BMAD's output folder or, if the user has renamed that, above the tracker's directory.
pub fn project_directory<'a>(context: &TargetContext<'a>) -> &'a Path {
    let above_tracker = context.path.ancestors().skip(1);
    let directories: Vec<&Path> = above_tracker
        .take_while(|directory| *directory != context.root)
        .collect();
    let output_folder = directories
        .iter()
        .find(|directory| OUTPUT_FOLDERS.iter().any(|name| directory.ends_with(name)));
    let folder = output_folder.or(directories.first());
    folder.and_then(|folder| folder.parent()).unwrap_or(context.root)
}

/// A search starts in the tracker's directory, in `stories` beside it, and at the tracker's `story_location`.
fn roots(files: &dyn Files, tracker: &Tracker, tracker_directory: &Path, project_root: &Path) -> Vec<PathBuf> {
    let ancestors = ancestors_in_project(tracker_directory, project_root);
    let mut roots = vec![tracker_directory.to_owned()];
    if let Some(parent) = ancestors.get(1)
        && files.is_dir(&parent.join("stories"))
    {
        roots.push(parent.join("stories"));
    }
    if let Some(written) = &tracker.story_location
        && let Some(location) = relative_location(&written.value)
    {
        let mut candidates = ancestors.iter().map(|ancestor| ancestor.join(&location));
        roots.extend(candidates.find(|candidate| files.is_dir(candidate)));
    }
    roots
}

/// Returns the directory and its parents, as far as the top of its checkout or of the project.
pub fn ancestors_in_project<'a>(directory: &'a Path, project_root: &Path) -> Vec<&'a Path> {
    let mut parents = Vec::new();
    for parent in directory.ancestors() {
        parents.push(parent);
        if parent == project_root || is_checkout(parent) {
            break;
        }
    }
    parents
}

/// Returns `None` for a location on someone's own machine, or one that could leave the project.
fn relative_location(written: &str) -> Option<PathBuf> {
    let location = written.replace('\\', "/");
    let location = match location.strip_prefix(ROOT_PLACEHOLDER) {
        Some(rest) => rest.trim_start_matches('/'),
        None => &location,
    };
    let mut path = PathBuf::new();
    for component in Path::new(location).components() {
        match component {
            Component::CurDir => {}
            Component::Normal(name) if !location.contains(':') => path.push(name),
            _ => return None,
        }
    }
    Some(path)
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
