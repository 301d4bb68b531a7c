//! Runs the reviewers, all at once, and the judge.

use std::path::Path;
use std::time::Duration;
use std::{fmt, panic, thread};

use super::agent::Runner;
use super::answer::{Answer, Breakdown};
use super::prompt::Prompts;
use super::reviewer::Reviewer;
use crate::process::{self, Ending, ProcessOutput};
use crate::report::Failure;

/// This much is kept of a process that we had to stop. No real answer is this long.
const RUNAWAY_BYTES: usize = 256 * 1024;

/// What a model is run as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelRole {
    Reviewer(Reviewer),
    Judge,
}

impl fmt::Display for ModelRole {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Reviewer(reviewer) => reviewer.name(),
            Self::Judge => "judge",
        })
    }
}

/// A listener that hears of each process as it starts and ends.
pub trait ModelProgress: Sync {
    fn started(&self, role: ModelRole);
    fn ended(&self, role: ModelRole, answer: &Answer);
}

/// What is needed to run a model: where, for how long, and who is told.
pub struct Dispatcher<'a> {
    pub directory: &'a Path,
    pub timeout: Duration,
    pub progress: &'a dyn ModelProgress,
}

impl Dispatcher<'_> {
    /// Returns an answer for each reviewer. `on_answer` sees each as it arrives, even if the run is then interrupted.
    pub fn ask_reviewers(
        &self,
        reviewers: &[Reviewer],
        runner: &Runner,
        prompts: &Prompts,
        on_answer: &(impl Fn(Reviewer, &Answer) + Sync),
    ) -> Result<Vec<Answer>, Failure> {
        thread::scope(|scope| {
            let mut running = Vec::new();
            for &reviewer in reviewers {
                self.progress.started(ModelRole::Reviewer(reviewer));
                running.push(thread::Builder::new().spawn_scoped(scope, move || {
                    self.ask(runner, ModelRole::Reviewer(reviewer), prompts.for_reviewer(reviewer))
                        .inspect(|answer| on_answer(reviewer, answer))
                }));
            }
            let answers = running.into_iter().map(|thread| match thread {
                Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
                Err(error) => Ok(Answer::absent(Breakdown::NotStarted(error))),
            });
            answers.collect()
        })
    }

    pub fn ask_judge(&self, runner: &Runner, prompt: String) -> Result<Answer, Failure> {
        self.progress.started(ModelRole::Judge);
        self.ask(runner, ModelRole::Judge, prompt)
    }

    /// Runs one model to its end. Only an interruption is an error; any other trouble is the answer's breakdown.
    fn ask(&self, runner: &Runner, role: ModelRole, prompt: String) -> Result<Answer, Failure> {
        let mut command = runner.command_in(self.directory);
        // Our own hook, if the agent runs it, keeps silent when it sees this variable.
        command.env(process::REVIEWER_VARIABLE, role.to_string());
        let answer = match process::run(command, runner.input(prompt).into_bytes().into(), self.timeout) {
            Ok(finished) => self.answer_from(finished)?,
            Err(error) => Answer::absent(Breakdown::NotStarted(error)),
        };
        self.progress.ended(role, &answer);
        Ok(answer)
    }

    fn answer_from(&self, finished: ProcessOutput) -> Result<Answer, Failure> {
        let stderr_tail = finished.stderr_tail;
        let breakdown = match finished.ending {
            Ending::Interrupted => return Err(Failure::new("interrupted", "the review was interrupted")),
            Ending::Exited(status) if status.success() => None,
            Ending::Exited(status) => Some(Breakdown::Crashed { status, stderr_tail }),
            Ending::TimedOut => Some(Breakdown::TimedOut(self.timeout)),
            Ending::TooMuchOutput => Some(Breakdown::Runaway),
        };
        let mut stdout = finished.stdout;
        if matches!(finished.ending, Ending::TimedOut | Ending::TooMuchOutput) {
            stdout.truncate(RUNAWAY_BYTES);
            stdout.shrink_to_fit();
        }
        let bytes = Some(stdout);
        Ok(Answer { bytes, breakdown })
    }
}
