//! Ticket and phase numbers that this branch and its base have both taken.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::disk::{Disk, Files};
use crate::git::{BaseError, History, Revision};
use crate::policy::ProfileChoice;
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::board::folder::Kind;
use crate::workflows::board::id::TicketId;
use crate::workflows::planning::model::tree::Tree;
use crate::workflows::planning::{Planning, branch};

pub static NUMBER_TAKEN_ON_BASE: Rule = Rule {
    id: "number_taken_on_base",
    severity: Severity::Error,
    naming_keys: &["workstream", "phase", "id"],
    summary: "This branch and its base gave one ticket or phase number to different things.",
    why: "Each side took the next number, and each is consistent by itself. The names differ, so git merges them \
          without a conflict, and the collision appears only afterwards. `next_free` is one above the highest number \
          in the working tree and on any local or remote-tracking branch. Only `check --base` reports this.",
    bad: "base:        backlog/0007-search.md\nthis branch: backlog/0007-export.md",
    good: "base:        backlog/0007-search.md\nthis branch: backlog/0008-export.md",
};

/// The revisions that `--base` compares the working tree with.
pub struct Base<'a> {
    /// As the user typed it.
    name: &'a str,
    history: &'a History,
    tip: Revision<'a>,
    pub fork: Revision<'a>,
    /// Listed once, and only if a number is taken.
    branches: OnceLock<Vec<Revision<'a>>>,
    listing_branches: Mutex<()>,
}

impl<'a> Base<'a> {
    pub fn new(name: &'a str, history: &'a History) -> Result<Self, BaseError> {
        let (tip, fork) = (history.base()?, history.fork()?);
        Ok(Self { name, history, tip, fork, branches: OnceLock::new(), listing_branches: Mutex::new(()) })
    }

    pub(super) fn tickets_taken(&self, board: &Path) -> Result<Vec<Finding>, BaseError> {
        let (ours, at_fork, theirs) = (tickets(&Disk, board), tickets(&self.fork, board), tickets(&self.tip, board));
        let clashes = ours.iter().filter(|(id, _)| !at_fork.contains_key(id)).filter_map(|(id, ours)| {
            let theirs = theirs.get(id)?;
            let mine = ours.iter().find(|mine| theirs.iter().all(|other| other.slug != mine.slug))?;
            Some((id, mine, theirs.first()?))
        });
        let clashes: Vec<_> = clashes.collect();
        if clashes.is_empty() {
            return Ok(Vec::new());
        }
        let elsewhere = self.versions_of(board)?.filter_map(|files| tickets(files, board).into_keys().next_back());
        let next_free = elsewhere.chain(ours.keys().copied()).max().map(|highest| highest.next().to_string());
        let board_name = Kind::of_directory(board).map(Kind::as_str);
        let findings = clashes.into_iter().map(|(id, mine, other)| {
            let what = format!("ticket {id}");
            self.finding(Location::path(&mine.path), &what, &mine.name, &other.name, next_free.clone())
                .with("board", board_name)
                .with("id", id.to_string())
        });
        Ok(findings.collect())
    }

    /// `tree` is one tree of the `.planning` at `directory`, and `at_fork` is that tree at the merge base.
    pub(super) fn phases_taken(
        &self,
        directory: &Path,
        profile: ProfileChoice,
        tree: &Tree,
        at_fork: Option<&Tree>,
    ) -> Result<Vec<Finding>, BaseError> {
        let ours = branch::new_phases(tree, at_fork);
        if ours.is_empty() || self.tip.directory_id(directory) == self.fork.directory_id(directory) {
            return Ok(Vec::new());
        }
        let tip = Planning::load(&self.tip, directory, profile);
        let Some(tip) = branch::counterpart(tree, &tip) else { return Ok(Vec::new()) };
        let theirs = branch::new_phases(tip, at_fork);
        let clashes = branch::clashes(&ours, &theirs);
        if clashes.is_empty() {
            return Ok(Vec::new());
        }
        let elsewhere = self.versions_of(directory)?.filter_map(|files| match files.directory_id(directory) {
            // These two are loaded already, and most branches are one of them.
            id if id == self.tip.directory_id(directory) => branch::highest_number(tip),
            id if id == self.fork.directory_id(directory) => branch::highest_number(at_fork?),
            _ => branch::highest_number(branch::counterpart(tree, &Planning::load(files, directory, profile))?),
        });
        let highest = elsewhere.chain(branch::highest_number(tree)).max();
        let next_free = highest.map(|highest| highest.saturating_add(1).to_string());
        let findings = clashes.into_iter().map(|(mine, other)| {
            let what = format!("phase {}", mine.id);
            self.finding(mine.location.clone(), &what, &mine.name, &other.name, next_free.clone())
                .with("phase", mine.id.to_string())
        });
        Ok(findings.collect())
    }

    fn finding(&self, location: Location, what: &str, ours: &str, other: &str, next_free: Option<String>) -> Finding {
        let message = format!(
            "{what} is `{}` here, but {} has since given it to `{}`",
            shortened(ours),
            self.name,
            shortened(other)
        );
        let fix = match &next_free {
            Some(next_free) => format!("renumber yours before merging; {next_free} is free on every branch"),
            None => "renumber yours before merging".to_owned(),
        };
        Finding::new(&NUMBER_TAKEN_ON_BASE, location, message, fix).with("other", other).with("next_free", next_free)
    }

    /// The base and every branch, less those in which `directory` is absent or the same as in an earlier one.
    fn versions_of(&self, directory: &Path) -> Result<impl Iterator<Item = &Revision<'a>>, BaseError> {
        let _only_one_lists = self.listing_branches.lock().unwrap_or_else(PoisonError::into_inner);
        if self.branches.get().is_none() {
            let branches = self.history.branches()?;
            self.branches.get_or_init(|| branches);
        }
        let mut seen = HashSet::new();
        let all = std::iter::once(&self.tip).chain(self.branches.get().into_iter().flatten());
        Ok(all.filter(move |revision| revision.directory_id(directory).is_some_and(|id| seen.insert(id))))
    }
}

struct TicketFile {
    path: PathBuf,
    name: String,
    slug: String,
}

/// Names alone decide, so no ticket is read.
fn tickets(files: &dyn Files, board: &Path) -> BTreeMap<TicketId, Vec<TicketFile>> {
    let mut tickets: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in files.list(board).unwrap_or_default() {
        let name = entry.name().into_owned();
        if let Some((id, slug)) = TicketId::of_file(&name) {
            tickets.entry(id).or_default().push(TicketFile { slug: slug.to_lowercase(), path: entry.path, name });
        }
    }
    tickets
}
