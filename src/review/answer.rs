//! What a reviewer or the judge sent back, and the directory that keeps reviewers' answers for another run.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use super::prose;
use super::reviewer::Reviewer;
use crate::disk::{self, ReadError, Source};

const STDERR_CHARS: usize = 300;

pub struct Answer {
    pub bytes: Option<Vec<u8>>,
    pub breakdown: Option<Breakdown>,
}

/// Why an answer is not whole. The text follows the name of whoever owed it.
#[derive(Debug, thiserror::Error)]
pub enum Breakdown {
    #[error("was stopped at the timeout of {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("ended with {}{}", ending(*.status), stderr_end(.stderr_tail))]
    Crashed { status: ExitStatus, stderr_tail: String },
    #[error("was stopped after it printed more than 8 MiB")]
    Runaway,
    #[error("could not be started: {0}")]
    NotStarted(io::Error),
    #[error("has no saved review: cannot read {name}: {cause}")]
    NotSaved { name: String, cause: ReadError },
}

impl Answer {
    pub fn absent(breakdown: Breakdown) -> Self {
        Self { bytes: None, breakdown: Some(breakdown) }
    }

    pub fn text(&self) -> String {
        prose::clean(Source::decode("", self.bytes.as_deref().unwrap_or_default()).text())
    }
}

fn ending(status: ExitStatus) -> String {
    status.code().map_or_else(|| status.to_string(), |code| format!("exit status {code}"))
}

fn stderr_end(stderr: &str) -> String {
    let text = prose::clean(stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    let start = text.char_indices().nth_back(STDERR_CHARS - 1).map_or(0, |(at, _)| at);
    if text.is_empty() { text } else { format!(", and its stderr ends \"{}\"", &text[start..]) }
}

/// A directory of `reviewer-NAME.md` files.
pub struct SavedReviews<'a>(pub &'a Path);

impl SavedReviews<'_> {
    /// One answer for each of [`Reviewer::ALL`].
    pub fn load(&self) -> Vec<Answer> {
        let answers = Reviewer::ALL.map(|reviewer| match disk::read_bytes(&self.file(reviewer)) {
            Ok(bytes) => Answer { bytes: Some(bytes), breakdown: None },
            Err(cause) => Answer::absent(Breakdown::NotSaved { name: format!("{reviewer}.md"), cause }),
        });
        answers.into()
    }

    /// Returns a notice for each answer that will not read back as it was given.
    pub fn save(&self, answers: &[Answer]) -> Vec<String> {
        let notices = Reviewer::ALL.into_iter().zip(answers).filter_map(|(reviewer, answer)| {
            let bytes = answer.bytes.as_ref()?;
            match disk::write::atomically(&self.file(reviewer), bytes) {
                Err(error) => Some(format!("cannot save {reviewer}.md: {error}")),
                Ok(()) => (answer.breakdown.is_some() && !bytes.is_empty())
                    .then(|| format!("the saved {reviewer}.md is unfinished, which --from cannot tell")),
            }
        });
        notices.collect()
    }

    fn file(&self, reviewer: Reviewer) -> PathBuf {
        self.0.join(format!("{reviewer}.md"))
    }
}
