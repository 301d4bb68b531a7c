//! The directory of `reviewer-NAME.md` files that keeps reviewers' answers for another run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use super::answer::{Answer, Breakdown, Worth};
use super::reviewer::Reviewer;
use crate::disk::{self, write};
use crate::sync::locked;

pub struct SavedReviews<'a>(pub &'a Path);

impl SavedReviews<'_> {
    pub fn answer_of(&self, reviewer: Reviewer) -> Answer {
        let name = format!("{reviewer}.md");
        match disk::read_bytes(&self.0.join(&name)) {
            Ok(bytes) => {
                let is_unfinished = disk::read_bytes(&self.unfinished_copy(reviewer)).is_ok_and(|copy| copy == bytes);
                Answer { bytes: Some(bytes), breakdown: is_unfinished.then_some(Breakdown::SavedUnfinished { name }) }
            }
            Err(cause) => Answer::absent(Breakdown::NotSaved { name, cause }),
        }
    }

    /// Marks an answer whose process did not end well. It is a copy, so it stops applying when the answer is replaced.
    fn unfinished_copy(&self, reviewer: Reviewer) -> PathBuf {
        self.0.join(format!("{reviewer}.unfinished.md"))
    }

    /// Returns a notice if the directory will not read back as this answer, or if an earlier one was set aside.
    fn save(&self, reviewer: Reviewer, answer: &Answer) -> io::Result<Option<String>> {
        let (name, aside) = (format!("{reviewer}.md"), format!("{reviewer}.failed.md"));
        let earlier = self.answer_of(reviewer);
        let earlier_worth = earlier.worth();
        if !answer.worth().may_replace(earlier_worth) {
            let mut notice = format!("kept the {name} of an earlier run, since this run's reviewer failed");
            if let Some(bytes) = answer.bytes.as_deref().filter(|bytes| !bytes.is_empty()) {
                write::atomically(&self.0.join(&aside), bytes)?;
                notice += &format!("; what it printed is in {aside}");
            }
            return Ok(Some(notice));
        }
        let Some(bytes) = &answer.bytes else { return Ok(None) };
        let mut notice = None;
        if let Some(part) = earlier.bytes.as_deref().filter(|_| earlier_worth == Worth::Part) {
            write::atomically(&self.0.join(&aside), part)?;
            notice = Some(format!("the incomplete {name} of an earlier run is now {aside}"));
        }
        let is_unfinished = answer.breakdown.is_some() && !bytes.is_empty();
        if is_unfinished {
            write::atomically(&self.unfinished_copy(reviewer), bytes)?;
        }
        write::atomically(&self.0.join(&name), bytes)?;
        if !is_unfinished && self.unfinished_copy(reviewer).exists() {
            fs::remove_file(self.unfinished_copy(reviewer))?;
        }
        Ok(notice)
    }
}

/// Saves each answer as it arrives, so that an interrupted run keeps those already paid for.
pub struct Saver<'a> {
    reviews: SavedReviews<'a>,
    notices: Mutex<BTreeMap<Reviewer, String>>,
}

impl<'a> Saver<'a> {
    pub fn create(directory: &'a Path) -> io::Result<Self> {
        fs::create_dir_all(directory)?;
        write::Staged::new(&directory.join("probe"), b"probe")?;
        Ok(Self { reviews: SavedReviews(directory), notices: Mutex::default() })
    }

    pub fn save(&self, reviewer: Reviewer, answer: &Answer) {
        let notice = self
            .reviews
            .save(reviewer, answer)
            .unwrap_or_else(|error| Some(format!("cannot save {reviewer}.md: {error}")));
        locked(&self.notices).extend(notice.map(|notice| (reviewer, notice)));
    }

    /// In reviewer order.
    pub fn into_notices(self) -> impl Iterator<Item = String> {
        self.notices.into_inner().unwrap_or_else(PoisonError::into_inner).into_values()
    }
}
