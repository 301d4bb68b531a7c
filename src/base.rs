//! The revisions that `--base` compares the working tree with.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::git::{BaseError, History, Revision};
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};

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

pub struct Base<'a> {
    /// As the user typed it.
    name: &'a str,
    history: &'a History,
    pub tip: Revision<'a>,
    /// The merge base.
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

    /// How a message names the time of the merge base, as in "it was done where this branch began".
    pub fn then(&self) -> &'static str {
        if self.name == "HEAD" { "in the last commit" } else { "where this branch began" }
    }

    /// `what` is the thing with its number, as `ticket 0007`; `ours` and `other` are its two names.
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
            self.name,
            shortened(other)
        );
        let advice = match &next_free {
            Some(next_free) => format!("renumber yours before merging; {next_free} is free on every branch"),
            None => "renumber yours before merging".to_owned(),
        };
        Finding::new(&NUMBER_TAKEN_ON_BASE, location, message, advice).with("other", other).with("next_free", next_free)
    }

    /// The base and every branch, less those in which `directory` is absent or the same as in an earlier one.
    pub fn versions_of(&self, directory: &Path) -> Result<impl Iterator<Item = &Revision<'a>>, BaseError> {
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
