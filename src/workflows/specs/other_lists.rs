//! Finds the tasks that a feature keeps outside its tasks.md, as in `tasks-phase2.md` or `tasks/api.md`.
//!
//! The workflows' own commands read only tasks.md, and such a file may be a draft, so its tasks are only called unread.

use std::collections::HashSet;
use std::path::PathBuf;

use super::task::{TaskList, TaskNumbering};
use crate::disk::Files;
use crate::disk::archives::is_named_as_copy;
use crate::disk::reader::{Listing, Reader};
use crate::text::markdown::Markdown;
use crate::text::words::{is_among, plain_words, strip_suffix, words};

/// A file with tasks that tasks.md lacks.
pub struct OtherTaskFile {
    pub path: PathBuf,
    /// These are the id and the line of each such task. There is at least one.
    pub tasks: Vec<(String, usize)>,
}

/// `feature` lists the feature's directory, and `main` holds the tasks of its tasks.md.
pub fn find(
    files: &dyn Files,
    feature: &Listing,
    main: Option<&TaskList>,
    numbering: TaskNumbering,
) -> Vec<OtherTaskFile> {
    let reader = Reader::new(files);
    let paths = candidates(&reader, feature);
    if paths.is_empty() {
        return Vec::new();
    }
    let mut known = HashSet::new();
    if let Some(main) = main {
        known.extend(main.tasks.iter().map(|task| main.id(task).to_owned()));
        known.extend(main.tasks.iter().map(|task| plain_words(main.text(task))));
    }
    let mut others = Vec::new();
    for path in paths {
        let Some(source) = reader.read_if_possible(&path) else {
            continue;
        };
        let list = TaskList::parse(&source, &Markdown::parse(&source), numbering);
        let mut tasks = Vec::new();
        for task in &list.tasks {
            // Each file may number its tasks anew, so the words must be known too.
            let is_repeated = known.contains(list.id(task)) && known.contains(&plain_words(list.text(task)));
            if !is_repeated && !list.is_waived(task) {
                tasks.push((list.id(task).to_owned(), source.line_of(task.checkbox_span.start)));
            }
        }
        if !tasks.is_empty() {
            others.push(OtherTaskFile { path, tasks });
        }
    }
    others
}

fn candidates(reader: &Reader, feature: &Listing) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for file in feature.files() {
        let name = file.name();
        let names_tasks = words(&name).any(|word| is_among(word, &["task", "tasks"]));
        if names_tasks && !name.eq_ignore_ascii_case("tasks.md") && is_live_markdown(&name) {
            paths.push(file.path.clone());
        }
    }
    let folder = reader.list_child(feature, "tasks");
    // A tasks.md makes the folder a feature of its own.
    for file in folder.files().filter(|file| is_live_markdown(&file.name())) {
        if !file.name().eq_ignore_ascii_case("tasks.md") {
            paths.push(file.path.clone());
        }
    }
    paths
}

fn is_live_markdown(name: &str) -> bool {
    let is_other_kind = |stem: &str| words(stem).any(|word| is_among(word, &["template", "original", "summary"]));
    strip_suffix(name, ".md").is_some_and(|stem| !is_named_as_copy(stem) && !is_other_kind(stem))
}
