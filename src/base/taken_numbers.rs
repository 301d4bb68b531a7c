//! Finds the numbers that a branch and its base have each given to another ticket, phase or feature.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::revisions::Base;
use crate::disk::{Entry, Files};
use crate::git::BaseError;
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};

pub static NUMBER_TAKEN_ON_BASE: Rule = Rule {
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

impl Base<'_> {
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
