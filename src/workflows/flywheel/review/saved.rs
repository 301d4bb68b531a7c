//! Keeps reviewers' answers for another run, as `reviewer-NAME.md` files in a directory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use anyhow::Context;

use super::answer::{Answer, Breakdown, Completeness};
use super::plan::ReviewedPlan;
use super::plan_record::PlanRecord;
use super::reviewer::Reviewer;
use crate::disk::{self, write};
use crate::process::locked;
use crate::report::Failure;

/// A directory of saved reviews, as seen from the plan under review.
pub struct SavedReviews<'a> {
    pub directory: &'a Path,
    pub plan: &'a ReviewedPlan,
}

/// One reviewer's saved answer.
pub struct SavedReview {
    pub answer: Answer,
    /// A review that was saved by hand has none.
    pub record: Option<PlanRecord>,
}

impl SavedReviews<'_> {
    pub fn read(&self, reviewer: Reviewer) -> Result<SavedReview, Failure> {
        let name = format!("{reviewer}.md");
        let mut answer = match disk::read_bytes(&self.directory.join(&name)) {
            Ok(bytes) => Answer {
                bytes: Some(bytes),
                breakdown: None,
            },
            Err(cause) => {
                let name = name.clone();
                Answer::absent(Breakdown::NotSaved { name, cause })
            }
        };
        let record = PlanRecord::read(&self.record_path(reviewer), &answer)?;
        if let Some(record) = &record
            && !record.is_of(self.plan)
        {
            let plan = record.plan.clone();
            answer.breakdown = Some(Breakdown::OfAnotherPlan { plan });
        } else if answer.bytes.is_some() && disk::read_bytes(&self.unfinished_copy(reviewer)).ok() == answer.bytes {
            answer.breakdown = Some(Breakdown::SavedUnfinished { name });
        }
        Ok(SavedReview { answer, record })
    }

    fn record_path(&self, reviewer: Reviewer) -> PathBuf {
        self.directory.join(format!("{reviewer}.plan.json"))
    }

    /// Marks an answer whose process did not end well. It is a copy, so it stops applying when the answer is replaced.
    fn unfinished_copy(&self, reviewer: Reviewer) -> PathBuf {
        self.directory.join(format!("{reviewer}.unfinished.md"))
    }

    /// Returns a notice if the directory will not read back as this answer, or if an earlier one was renamed.
    fn save(&self, reviewer: Reviewer, answer: &Answer, record: Option<&PlanRecord>) -> io::Result<Option<String>> {
        let name = format!("{reviewer}.md");
        let saved = self.read(reviewer);
        let existing = saved.map_err(|failure| io::Error::other(failure.message))?.answer;
        let existing_completeness = existing.completeness();
        if !answer.may_replace(existing_completeness) {
            let mut notice = format!("kept the {name} of an earlier run, since this run's reviewer failed");
            if let Some(copy) = self.keep_copy(reviewer, "failed", answer)? {
                notice += &format!("; what it printed is in {copy}");
            }
            return Ok(Some(notice));
        }
        let Some(bytes) = &answer.bytes else { return Ok(None) };
        let mut notice = None;
        if existing_completeness != Completeness::Whole && existing.bytes != answer.bytes {
            let (kind, suffix) = match existing.breakdown {
                Some(Breakdown::OfAnotherPlan { .. }) => ("other plan's", "earlier"),
                _ => ("incomplete", "failed"),
            };
            let copy = self.keep_copy(reviewer, suffix, &existing)?;
            notice = copy.map(|copy| format!("the {kind} {name} of an earlier run is now {copy}"));
        }
        let is_of_another_plan = matches!(answer.breakdown, Some(Breakdown::OfAnotherPlan { .. }));
        let is_unfinished = answer.breakdown.is_some() && !is_of_another_plan && !bytes.is_empty();
        if is_unfinished {
            write::atomically(&self.unfinished_copy(reviewer), bytes)?;
        }
        write::atomically(&self.directory.join(&name), bytes)?;
        match record {
            Some(record) => record.write(&self.record_path(reviewer))?,
            None => remove_if_present(&self.record_path(reviewer))?,
        }
        if !is_unfinished {
            remove_if_present(&self.unfinished_copy(reviewer))?;
        }
        Ok(notice)
    }

    /// Keeps an answer that says anything as `reviewer-NAME.SUFFIX.md`, or under the first free number after that.
    fn keep_copy(&self, reviewer: Reviewer, suffix: &str, answer: &Answer) -> io::Result<Option<String>> {
        let Some(bytes) = answer.bytes.as_deref().filter(|bytes| !bytes.trim_ascii().is_empty()) else {
            return Ok(None);
        };
        let mut name = format!("{reviewer}.{suffix}.md");
        for number in 1.. {
            let path = self.directory.join(&name);
            if path.symlink_metadata().is_err() || disk::read_bytes(&path).is_ok_and(|kept| kept == bytes) {
                break;
            }
            name = format!("{reviewer}.{suffix}.{number}.md");
        }
        write::atomically(&self.directory.join(&name), bytes)?;
        Ok(Some(name))
    }
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    if path.exists() { fs::remove_file(path) } else { Ok(()) }
}

/// Saves each answer as it arrives, so that an interrupted run keeps those already paid for.
pub struct ReviewSaver<'a> {
    reviews: SavedReviews<'a>,
    notices: Mutex<BTreeMap<Reviewer, String>>,
}

impl<'a> ReviewSaver<'a> {
    /// Fails at once if the answers could not be saved later.
    pub fn create(reviews: SavedReviews<'a>) -> Result<Self, Failure> {
        let cannot_write = || format!("cannot write to {}", reviews.directory.display());
        fs::create_dir_all(reviews.directory).with_context(cannot_write)?;
        write::Staged::new(&reviews.directory.join("probe"), b"probe").with_context(cannot_write)?;
        for reviewer in Reviewer::ALL {
            reviews.read(reviewer)?;
        }
        Ok(Self {
            reviews,
            notices: Mutex::default(),
        })
    }

    /// Saves an answer that was just given about the plan.
    pub fn save(&self, reviewer: Reviewer, answer: &Answer) {
        self.store(reviewer, answer, Some(&PlanRecord::new(self.reviews.plan, answer)));
    }

    /// A copy stays a review of whatever plan the original was of.
    pub fn copy(&self, reviewer: Reviewer, original: &SavedReview) {
        self.store(reviewer, &original.answer, original.record.as_ref());
    }

    fn store(&self, reviewer: Reviewer, answer: &Answer, record: Option<&PlanRecord>) {
        let notice = match self.reviews.save(reviewer, answer, record) {
            Ok(notice) => notice,
            Err(error) => Some(format!("cannot save {reviewer}.md: {error}")),
        };
        if let Some(notice) = notice {
            locked(&self.notices).insert(reviewer, notice);
        }
    }

    /// Returns the notices in reviewer order.
    pub fn notices(&self) -> Vec<String> {
        locked(&self.notices).values().cloned().collect()
    }
}
