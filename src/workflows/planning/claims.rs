//! The summaries that are finished, each with its lists of files.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::Planning;
use super::model::directory::Directory;
use super::model::document::{Document, Role};
use super::model::plan_file::{Kind, split_kind};
use super::model::profile::Mode;
use super::model::status::Outcome;
use crate::claims::{Finished, Item, Text};
use crate::disk::reader::Reader;
use crate::disk::{Entry, Files};
use crate::text::words::{starts_with_digit, strip_phrase, strip_prefix, strip_suffix};

const KEYS: &[&str] = &[
    "key-files",
    "key-files.created",
    "key-files.modified",
    "key_files",
    "key_files.created",
    "key_files.modified",
];
const SECTIONS: &[&str] = &["files created", "files modified", "files changed"];
/// `milestones/v1.0/phases/completed/01-store/plans` is the deepest that summaries lie.
const MAX_DEPTH: usize = 6;

/// The phase directories that two revisions share, and so finish nothing new. One whose name another directory has is
/// not among them, since it shows that the summaries of that copy are old.
pub fn settled<'a>(now: &'a Planning, earlier: &Planning) -> HashSet<&'a Path> {
    let mut by_name: HashMap<&str, Vec<&Arc<Directory>>> = HashMap::new();
    for directory in now.directories().chain(earlier.directories()) {
        by_name.entry(&directory.name).or_default().push(directory);
    }
    let is_settled =
        |directory: &&Arc<Directory>| matches!(by_name[&*directory.name][..], [one, other] if Arc::ptr_eq(one, other));
    now.directories()
        .filter(is_settled)
        .map(|directory| directory.path.as_path())
        .collect()
}

/// The model holds neither quick tasks nor archived summaries, since no other rule needs them.
pub fn finished(planning: &Planning, files: &dyn Files, left_out: &HashSet<&Path>) -> Finished {
    let trees = || std::iter::once(&planning.root).chain(&planning.workstreams);
    let directories = planning
        .directories()
        .filter(|directory| !left_out.contains(directory.path.as_path()));
    let summaries = directories.flat_map(|directory| &directory.summaries);
    let loaded = summaries
        .map(|summary| (&*summary.document.path, &summary.document))
        .collect();
    let mut search = Search {
        reader: Reader::new(files),
        loaded,
        left_out,
        items: Vec::new(),
    };
    for folder in trees().flat_map(|tree| tree.listing.directories()) {
        match folder.name().to_lowercase().as_str() {
            "phases" | "quick" => search.visit(folder, &folder.name(), false, 1),
            name if name == "milestones" || is_archive(name) => search.visit(folder, name, true, 1),
            _ => {}
        }
    }
    Finished {
        project: planning.root.path.parent().unwrap_or(&planning.root.path).to_owned(),
        items: search.items,
    }
}

struct Search<'a> {
    reader: Reader<'a>,
    loaded: HashMap<&'a Path, &'a Arc<Document>>,
    left_out: &'a HashSet<&'a Path>,
    items: Vec<Item>,
}

impl Search<'_> {
    /// `owner` is the name of the phase or quick task that the directory's summaries belong to.
    fn visit(&mut self, directory: &Entry, owner: &str, is_archived: bool, depth: usize) {
        if self.left_out.contains(directory.path.as_path()) {
            return;
        }
        let listing = self.reader.list(&directory.path);
        for file in listing.files().filter(|file| is_summary(&file.name())) {
            let identities = vec![format!("{owner}/{}", file.name())];
            let item = Item {
                identities,
                document: file.path.clone(),
                source: None,
                text: Text::Nowhere,
            };
            self.items.extend(if is_archived {
                Some(item)
            } else {
                self.if_finished(item)
            });
        }
        for child in listing.directories().filter(|_| depth < MAX_DEPTH) {
            let name = child.name();
            let owner = if name.eq_ignore_ascii_case("plans") {
                owner
            } else {
                &name
            };
            self.visit(child, owner, is_archived || is_archive(&name), depth + 1);
        }
    }

    fn if_finished(&self, item: Item) -> Option<Item> {
        let document = match self.loaded.get(&*item.document) {
            // That it cannot be read has been reported.
            Some(document) if document.head.is_none() => return None,
            Some(document) => Arc::clone(document),
            None => Arc::new(Document::new(
                item.document.clone(),
                self.reader.read(&item.document),
                Role::Report,
                Mode::Native,
            )),
        };
        let status = document
            .declared_status()
            .filter(|status| !matches!(&*status.value, "" | "~" | "null"));
        let is_finished = status.is_none_or(|status| Outcome::of(&status.value) == Outcome::Succeeded);
        let text = Text::Lists { keys: KEYS, is_section };
        is_finished.then_some(Item { text, ..item })
    }
}

fn is_summary(name: &str) -> bool {
    strip_suffix(name, ".md")
        .and_then(split_kind)
        .is_some_and(|(kind, _)| kind == Kind::Summary)
}

/// `03-archive-export` is a phase.
fn is_archive(name: &str) -> bool {
    name.to_lowercase().contains("archive") && !starts_with_digit(name)
}

fn is_section(heading: &str) -> bool {
    starts_with_any(strip_phrase(heading, "key").map_or(heading, str::trim_start), SECTIONS)
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| strip_prefix(text, start).is_some())
}
