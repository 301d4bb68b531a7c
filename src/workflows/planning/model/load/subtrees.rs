//! Tells what the folders of a `.planning/` hold: GSD's workstreams and named projects, or another workflow's plans.

use std::path::PathBuf;

use crate::disk::Files;
use crate::disk::archives::is_put_away;
use crate::disk::reader::{Case, Listing, Reader};
use crate::text::words;
use crate::workflows::planning::model::id::Version;

/// Every tree of its own has these, once it has begun.
const TREE_FILES: [&str; 3] = ["PROJECT.md", "ROADMAP.md", "STATE.md"];
/// These folders are large, or hold files with a tree's names that are no tree.
const NO_PROJECTS: &[&str] = &["phases", "milestones", "workstreams", "quick", "research", "templates"];

/// A tree below the root of `.planning/`.
pub struct Subtree {
    pub path: PathBuf,
    /// This is `api` for a workstream or a project, and `shop/api` for a workstream of a project.
    pub name: String,
    /// It is a project that GSD keeps in `.planning/NAME/` when `GSD_PROJECT` is set.
    pub is_named_project: bool,
}

/// Finds the workstreams and the named projects. `reader` has listed `root`.
pub fn find(files: &dyn Files, reader: &Reader, root: &Listing) -> Vec<Subtree> {
    let mut subtrees = workstreams(reader, root, "");
    // Beside a tree that has begun, a folder with only some of a tree's files is a collection of notes.
    let needed_files = if has(root, "ROADMAP.md") || has(root, "STATE.md") {
        3
    } else {
        2
    };
    for folder in root.directories() {
        let name = folder.name();
        let is_old_copy = is_put_away(&folder.path, folder.path.parent().unwrap_or(&folder.path), "")
            || Version::strip(&name).is_some();
        if is_old_copy || words::is_among(&name, NO_PROJECTS) {
            continue;
        }
        // A folder that cannot be listed is not known to be ours, so that is no fault.
        let listing = Reader::new(files).list(&folder.path);
        let own_workstreams = workstreams(reader, &listing, &format!("{name}/"));
        let file_count = TREE_FILES.iter().filter(|file| has(&listing, file)).count();
        let has_phases = has(&listing, "ROADMAP.md") && has(&listing, "phases");
        let is_just_started = has(&listing, "PROJECT.md") && !TREE_FILES.iter().any(|file| has(root, file));
        if file_count >= needed_files || has_phases || is_just_started {
            subtrees.push(Subtree {
                path: folder.path.clone(),
                name: name.into_owned(),
                is_named_project: true,
            });
        }
        subtrees.extend(own_workstreams);
    }
    subtrees
}

fn workstreams(reader: &Reader, tree: &Listing, prefix: &str) -> Vec<Subtree> {
    let mut found = Vec::new();
    for folder in reader.list_child(tree, "workstreams").directories() {
        found.push(Subtree {
            path: folder.path.clone(),
            name: format!("{prefix}{}", folder.name()),
            is_named_project: false,
        });
    }
    found
}

/// Tells whether the root holds the plans of planning-with-files, which uses the same name, and nothing of a tree.
pub fn is_planning_with_files(files: &dyn Files, root: &Listing) -> bool {
    if has(root, "phases") || TREE_FILES.iter().any(|file| has(root, file)) {
        return false;
    }
    let reader = Reader::new(files);
    let has_plan = |listing: &Listing| has(listing, "task_plan.md");
    has_plan(root) || root.directories().any(|folder| has_plan(&reader.list(&folder.path)))
}

fn has(listing: &Listing, name: &str) -> bool {
    listing.find(name, Case::Any).is_some()
}
