//! The revisions that `--base` compares the working tree with.

mod advice;
mod change_tracking;
mod file_names;
mod gained_text;
mod loss;
mod moved_files;
mod moved_findings;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use crate::disk::{Entry, Files, Project};
use crate::git::{Against, BaseError, History, Revision, SnapshotBase};
use crate::process::locked;
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};

pub use change_tracking::ChangeTrackingFiles;
pub use file_names::name_without_number;
pub use gained_text::{GainedText, holds_half_of, is_gutted, is_markdown_or_yaml, worded_lines};
pub use loss::{Loss, PROGRESS_REGRESSED, WORK_VANISHED};
pub use moved_files::MovedFiles;

/// The rules that need a base, and that any workflow may give.
pub static RULES: &[&Rule] = &[&WORK_VANISHED, &PROGRESS_REGRESSED, &NUMBER_TAKEN_ON_BASE];

/// Whether a finding of any workflow says that work is gone or undone, which a commit's trailer can accept.
pub fn is_removal(finding: &Finding) -> bool {
    matches!(
        finding.rule.id,
        "work_vanished" | "progress_regressed" | "requirement_dropped"
    )
}

static NUMBER_TAKEN_ON_BASE: Rule = Rule {
    id: "number_taken_on_base",
    severity: Severity::Error,
    naming_keys: &["workstream", "phase", "id"],
    summary: "This branch and its base gave one ticket, phase or feature number to different things.",
    why: "Each side took the next number, and each is consistent by itself. The names differ, so git merges them \
          without a conflict, and the collision appears only afterwards. `next_free` is one above the highest number \
          in the working tree and on any local or remote-tracking branch. Only `check --base` reports this.",
    bad: "base:        backlog/0007-search.md\nthis branch: backlog/0007-export.md",
    good: "base:        backlog/0007-search.md\nthis branch: backlog/0008-export.md",
};

/// The number in an entry's name, and the slug that tells it from another with that number.
pub type NameParser<N> = fn(&dyn Files, &Entry) -> Option<(N, String)>;

/// A number that this branch and its base have both taken.
pub struct TakenNumber<N> {
    pub number: N,
    /// What this branch gave it to.
    pub path: PathBuf,
    pub name: String,
    /// The name that the base gave it to.
    pub other: String,
    /// The highest number in the working tree and on any branch.
    pub highest: N,
}

/// The branch that the working tree is compared with: its tip, and the commit that the two have in common.
pub struct Base<'a> {
    against: Against<'a>,
    pub project: &'a Project,
    history: &'a History,
    /// These are the files that are judged: those on disk, in the index or in a commit.
    pub current: &'a dyn Files,
    /// Whether the next commit is judged, so that advice must mend the index.
    pub is_staged: bool,
    pub tip: Revision,
    pub merge_base: Revision,
    /// The branches are listed once, and only if a number is taken.
    branches: OnceLock<Vec<Revision>>,
    listing_branches: Mutex<()>,
    /// The project is searched once, and only if something is missing.
    gains: OnceLock<gained_text::FileGains>,
}

impl<'a> Base<'a> {
    pub fn new(
        against: Against<'a>,
        history: &'a History,
        project: &'a Project,
        current: &'a dyn Files,
    ) -> Result<Self, BaseError> {
        Ok(Self {
            against,
            project,
            history,
            current,
            is_staged: false,
            tip: history.base()?,
            merge_base: history.merge_base()?,
            branches: OnceLock::new(),
            listing_branches: Mutex::new(()),
            gains: OnceLock::new(),
        })
    }

    /// Returns the base for a target that has moved. Each of `moves` pairs a new place with the old one.
    pub fn moved(&self, moves: Vec<(PathBuf, PathBuf)>) -> Self {
        Self {
            tip: self.tip.moved(moves.clone()),
            merge_base: self.merge_base.moved(moves),
            branches: OnceLock::new(),
            listing_branches: Mutex::new(()),
            gains: OnceLock::new(),
            ..*self
        }
    }

    /// Returns the agent hook's snapshot, if the base is one. Unlike a commit, it also has the files that git ignores.
    pub fn snapshot(&self) -> Option<&'a SnapshotBase> {
        match self.against {
            Against::Snapshot(snapshot) => Some(snapshot),
            _ => None,
        }
    }

    /// How a message names the time of the merge base, as in "it was done where this branch began".
    pub fn merge_base_phrase(&self) -> &'static str {
        match self.against {
            Against::Ref("HEAD") => "in the last commit",
            Against::Ref(_) => "where this branch began",
            Against::Commit(_) => "on the other side of the merge",
            Against::Snapshot(_) => "earlier in this session",
        }
    }

    /// The numbers that were free in `directory` at the merge base, and that each side has since given to another name.
    pub fn numbers_taken<N: Copy + Ord>(
        &self,
        directory: &Path,
        parse: NameParser<N>,
    ) -> Result<Vec<TakenNumber<N>>, BaseError> {
        if self.tip.directory_id(directory) == self.merge_base.directory_id(directory) {
            return Ok(Vec::new());
        }
        let ours = numbered(self.current, directory, parse);
        let at_merge_base = numbered(&self.merge_base, directory, parse);
        let theirs = numbered(&self.tip, directory, parse);
        let mut clashes = Vec::new();
        for (&number, entries) in &ours {
            let Some(others) = theirs.get(&number) else { continue };
            let is_only_ours = |slug: &String| others.iter().all(|(_, other)| other != slug);
            if !at_merge_base.contains_key(&number)
                && let Some((entry, _)) = entries.iter().find(|(_, slug)| is_only_ours(slug))
            {
                clashes.push((number, entry, &others[0].0));
            }
        }
        let Some(&(first_clash, ..)) = clashes.first() else {
            return Ok(Vec::new());
        };
        let mut highest = ours.keys().copied().fold(first_clash, N::max);
        for revision in self.versions_of(directory)? {
            highest = numbered(revision, directory, parse).into_keys().fold(highest, N::max);
        }
        let taken = clashes.into_iter().map(|(number, entry, other)| TakenNumber {
            number,
            path: entry.path.clone(),
            name: entry.name().into_owned(),
            other: other.name().into_owned(),
            highest,
        });
        Ok(taken.collect())
    }

    /// Builds the finding. `what` is the thing with its number, as `ticket 0007`; `ours` and `other` are its names.
    pub fn number_taken(
        &self,
        location: Location,
        what: &str,
        ours: &str,
        other: &str,
        next_free: Option<String>,
    ) -> Finding {
        let message = format!(
            "{what} is `{}` here, but {} has since given it to `{}`",
            shortened(ours),
            self.against.name(),
            shortened(other)
        );
        let advice = match &next_free {
            Some(next_free) => format!("renumber yours before merging; {next_free} is free on every branch"),
            None => "renumber yours before merging".to_owned(),
        };
        Finding::new(&NUMBER_TAKEN_ON_BASE, location, message, advice)
            .with("other", other)
            .with("next_free", next_free)
    }

    /// The base and every branch, less those in which `directory` is absent or the same as in an earlier one.
    pub fn versions_of(&self, directory: &Path) -> Result<impl Iterator<Item = &Revision>, BaseError> {
        let _only_one_lists = locked(&self.listing_branches);
        if self.branches.get().is_none() {
            let branches = self.history.branches()?;
            self.branches.get_or_init(|| branches);
        }
        let mut seen = HashSet::new();
        let all = std::iter::once(&self.tip).chain(self.branches.get().into_iter().flatten());
        Ok(all.filter(move |revision| revision.directory_id(directory).is_some_and(|id| seen.insert(id))))
    }
}

/// The entries of a directory that have each number, with their slugs. No list is empty.
fn numbered<N: Ord>(files: &dyn Files, directory: &Path, parse: NameParser<N>) -> BTreeMap<N, Vec<(Entry, String)>> {
    let mut by_number: BTreeMap<N, Vec<_>> = BTreeMap::new();
    for entry in files.list(directory).unwrap_or_default() {
        if let Some((number, slug)) = parse(files, &entry) {
            by_number.entry(number).or_default().push((entry, slug));
        }
    }
    by_number
}
