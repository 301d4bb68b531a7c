//! The finished items that a workflow lists, and the claims of those that are new.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::hedge::is_hedged;
use super::{lists, path};
use crate::disk::{Disk, Files, ReadError, Source};
use crate::report::{Finding, Location};
use crate::text::item;
use crate::text::words::{range_in, skip_symbols, strip_any};

/// What one target has finished, in one revision.
#[derive(Default)]
pub struct Finished {
    /// The directory that holds the workflow's folder, from which paths are written.
    pub project: PathBuf,
    pub items: Vec<Item>,
}

pub struct Item {
    /// The item is old if one of these was finished at the merge base. None may change when its directory moves.
    pub identities: Vec<String>,
    pub document: PathBuf,
    /// The document's text, if it is in memory already.
    pub source: Option<Arc<Source>>,
    pub text: Text,
}

/// Where in its document an item names files.
pub enum Text {
    /// It claims nothing, as in an archive.
    Nowhere,
    /// At the start of each entry of some lists.
    Lists {
        /// Keys of the frontmatter: top-level, or `parent.key`.
        keys: &'static [&'static str],
        is_section: fn(heading: &str) -> bool,
    },
    /// In the first path of a task's line. With none there and `has_steps`, in each body line that creates a file.
    Task {
        line: Range<usize>,
        body: Vec<Range<usize>>,
        has_steps: bool,
    },
}

pub struct Claim {
    /// As written.
    pub(super) file: String,
    pub(super) location: Location,
    pub(super) project: Arc<Path>,
}

#[derive(Default)]
pub struct NewClaims {
    /// One for each document and file, where it is first named.
    pub claims: Vec<Claim>,
    pub unreadable: Vec<Finding>,
}

impl Finished {
    /// `earlier` is what was finished at the merge base, whose files are `fork`.
    pub fn since(&self, earlier: &Self, fork: &dyn Files) -> NewClaims {
        let project: Arc<Path> = self.project.as_path().into();
        let (mut new, mut named) = (NewClaims::default(), HashSet::new());
        for item in self.claimants_not_in(earlier) {
            let source = match item.read(&Disk) {
                Ok(source) => source,
                Err(cause) => {
                    new.unreadable.push(Finding::unreadable(&item.document, &cause));
                    continue;
                }
            };
            for span in item.text.claims(&source) {
                let file = source.text()[span.clone()].to_owned();
                if named.insert((item.document.clone(), path::from_base(&file).to_owned())) {
                    let (location, project) = (Location::span(&source, span), Arc::clone(&project));
                    new.claims.push(Claim {
                        file,
                        location,
                        project,
                    });
                }
            }
        }
        if !new.claims.is_empty() {
            let inherited = earlier.files_claimed_by_items_not_in(self, fork);
            new.claims
                .retain(|claim| !inherited.contains(path::from_base(&claim.file)));
        }
        new
    }

    /// An item that was renamed or renumbered has a new identity, but its claims are as old as they were.
    fn files_claimed_by_items_not_in(&self, later: &Self, files: &dyn Files) -> HashSet<String> {
        let mut claimed = HashSet::new();
        for item in self.claimants_not_in(later) {
            let Ok(source) = item.read(files) else { continue };
            for span in item.text.claims(&source) {
                claimed.insert(path::from_base(&source.text()[span]).to_owned());
            }
        }
        claimed
    }

    /// The items that may name files, and that the other revision has not finished.
    fn claimants_not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Item> {
        let known: HashSet<&String> = other.items.iter().flat_map(|item| &item.identities).collect();
        let claimants = self.items.iter().filter(|item| !matches!(item.text, Text::Nowhere));
        claimants.filter(move |item| !item.identities.iter().any(|identity| known.contains(identity)))
    }
}

impl Item {
    fn read(&self, files: &dyn Files) -> Result<Arc<Source>, ReadError> {
        self.source
            .clone()
            .map_or_else(|| files.source(&self.document).map(Arc::new), Ok)
    }
}

impl Text {
    fn claims(&self, source: &Source) -> Vec<Range<usize>> {
        let text = source.text();
        let mut paths = match self {
            Self::Nowhere => Vec::new(),
            Self::Lists { keys, is_section } => {
                let entries = lists::in_frontmatter(text, keys)
                    .into_iter()
                    .chain(lists::in_sections(source, *is_section));
                entries.filter_map(|entry| named_by_entry(&text[entry])).collect()
            }
            Self::Task { line, body, has_steps } => {
                let body: Vec<&str> = body.iter().map(|line| &text[line.clone()]).collect();
                named_by_task(&text[line.clone()], &body, *has_steps)
            }
        };
        paths.retain(|path| path::is_claim(path));
        paths.into_iter().map(|path| range_in(text, path)).collect()
    }
}

fn named_by_entry(entry: &str) -> Option<&str> {
    path::leading(entry).filter(|_| !is_hedged(entry))
}

fn named_by_task<'a>(line: &'a str, body: &[&'a str], has_steps: bool) -> Vec<&'a str> {
    match path::all(line).next() {
        Some(_) if is_hedged(line) || body.iter().any(|line| is_hedged(line)) => Vec::new(),
        Some(path) => vec![path],
        None if has_steps => body.iter().filter_map(|line| created_by_step(line)).collect(),
        None => Vec::new(),
    }
}

/// The path of `- Create the test file PATH`.
fn created_by_step(line: &str) -> Option<&str> {
    let step = item::Item::parse_text(line).filter(|step| !step.is_numbered() && !step.is_unticked())?;
    let mut rest = strip_any(skip_symbols(step.text), &["create", "write", "add"])?;
    loop {
        if let Some(path) = path::leading(rest.trim_start_matches(['*', ':'])) {
            return (!is_hedged(line)).then_some(path);
        }
        rest = strip_any(rest.trim_start(), &["new", "the", "a", "test", "file"])?;
    }
}
