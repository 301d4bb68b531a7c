//! The directory of `reviewer-NAME.md` files that keeps reviewers' answers for another run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use super::answer::{Answer, Breakdown};
use super::reviewer::Reviewer;
use crate::disk;

pub struct SavedReviews<'a>(pub &'a Path);

impl SavedReviews<'_> {
    /// One answer for each of [`Reviewer::ALL`].
    pub fn load(&self) -> Vec<Answer> {
        Reviewer::ALL.map(|reviewer| self.answer_of(reviewer)).into()
    }

    fn answer_of(&self, reviewer: Reviewer) -> Answer {
        let name = format!("{reviewer}.md");
        match disk::read_bytes(&self.0.join(&name)) {
            Ok(bytes) => Answer { bytes: Some(bytes), breakdown: None },
            Err(cause) => Answer::absent(Breakdown::NotSaved { name, cause }),
        }
    }

    /// Returns a notice if the directory will not read back as this answer.
    fn save(&self, reviewer: Reviewer, answer: &Answer) -> io::Result<Option<String>> {
        let write = |name: &str, bytes| disk::write::atomically(&self.0.join(name), bytes);
        let name = format!("{reviewer}.md");
        if self.answer_of(reviewer).is_review() && !answer.is_review() {
            let mut notice = format!("kept the {name} of an earlier run, since this run's reviewer failed");
            if let Some(bytes) = answer.bytes.as_deref().filter(|bytes| !bytes.is_empty()) {
                let aside = format!("{reviewer}.failed.md");
                write(&aside, bytes)?;
                notice += &format!("; what it printed is in {aside}");
            }
            return Ok(Some(notice));
        }
        let Some(bytes) = &answer.bytes else { return Ok(None) };
        write(&name, bytes)?;
        let is_unfinished = answer.breakdown.is_some() && !bytes.is_empty();
        Ok(is_unfinished.then(|| format!("the saved {name} is unfinished, which --from cannot tell")))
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
        Ok(Self { reviews: SavedReviews(directory), notices: Mutex::default() })
    }

    pub fn save(&self, reviewer: Reviewer, answer: &Answer) {
        let notice = self
            .reviews
            .save(reviewer, answer)
            .unwrap_or_else(|error| Some(format!("cannot save {reviewer}.md: {error}")));
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).extend(notice.map(|notice| (reviewer, notice)));
    }

    /// In reviewer order.
    pub fn into_notices(self) -> impl Iterator<Item = String> {
        self.notices.into_inner().unwrap_or_else(PoisonError::into_inner).into_values()
    }
}
