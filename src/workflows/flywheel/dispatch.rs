//! Runs the reviewers, all at once, and the judge.

use std::path::Path;
use std::time::Duration;
use std::{fmt, io, panic, thread};

use super::agent::Runner;
use super::answer::{Answer, Breakdown};
use super::prompt::Prompts;
use super::reviewer::Reviewer;
use crate::process::{self, Ending, ProcessOutput};
use crate::report::Failure;

/// How much is kept of a process that we had to stop. No real answer is this long.
const RUNAWAY_BYTES: usize = 256 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Reviewer(Reviewer),
    Judge,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Reviewer(reviewer) => reviewer.name(),
            Self::Judge => "judge",
        })
    }
}

/// Hears of each process as it starts and ends.
pub trait Progress: Sync {
    fn started(&self, role: Role);
    fn ended(&self, role: Role, answer: &Answer);
}

pub struct Dispatcher<'a> {
    pub directory: &'a Path,
    pub timeout: Duration,
    pub progress: &'a dyn Progress,
}

impl Dispatcher<'_> {
    /// One answer for each of `reviewers`. `on_answer` sees each as it arrives, even if the run is then interrupted.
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
                self.progress.started(Role::Reviewer(reviewer));
                running.push(thread::Builder::new().spawn_scoped(scope, move || {
                    self.ask(runner, Role::Reviewer(reviewer), prompts.of(reviewer))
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
        self.progress.started(Role::Judge);
        self.ask(runner, Role::Judge, prompt)
    }

    fn ask(&self, runner: &Runner, role: Role, prompt: String) -> Result<Answer, Failure> {
        let mut command = runner.command_in(self.directory);
        // Our own hook, if the agent runs it, keeps silent when it sees this variable.
        command.env(process::REVIEWER_VARIABLE, role.to_string());
        let answer = self.answer(process::run(
            command,
            runner.input(prompt).into_bytes().into(),
            self.timeout,
        ))?;
        self.progress.ended(role, &answer);
        Ok(answer)
    }

    fn answer(&self, outcome: io::Result<ProcessOutput>) -> Result<Answer, Failure> {
        let ProcessOutput {
            ending,
            mut stdout,
            stderr_tail,
        } = match outcome {
            Ok(finished) => finished,
            Err(error) => return Ok(Answer::absent(Breakdown::NotStarted(error))),
        };
        let breakdown = match ending {
            Ending::Interrupted => return Err(Failure::new("interrupted", "the review was interrupted")),
            Ending::Exited(status) if status.success() => None,
            Ending::Exited(status) => Some(Breakdown::Crashed { status, stderr_tail }),
            Ending::TimedOut => Some(Breakdown::TimedOut(self.timeout)),
            Ending::TooMuchOutput => Some(Breakdown::Runaway),
        };
        if matches!(ending, Ending::TimedOut | Ending::TooMuchOutput) {
            stdout.truncate(RUNAWAY_BYTES);
            stdout.shrink_to_fit();
        }
        Ok(Answer {
            bytes: Some(stdout),
            breakdown,
        })
    }
}
