//! Where the reviewers' answers come from: live, saved, or saved with the failed ones run again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Arguments;
use crate::disk::Project;
use crate::process::shell;
use crate::report::Failure;
use crate::workflows::flywheel::{Answer, Dispatcher, Plan, Prompts, Reviewer, Runner, SavedReviews, Saver, Worth};

pub struct Panel<'a> {
    from: Option<&'a Path>,
    /// Runs each reviewer that `from` has no whole review of.
    runner: Option<Runner>,
    save_to: Option<&'a Path>,
}

pub struct Hearing {
    /// One for each of [`Reviewer::ALL`].
    pub answers: Vec<Answer>,
    pub notices: Vec<String>,
    /// How many of them are saved reviews that do not say what plan they are of.
    pub unrecorded: usize,
}

impl<'a> Panel<'a> {
    pub fn of(arguments: &'a Arguments, project: &Project) -> Result<Self, Failure> {
        let no_reviewer = |message: &str| Err(Failure::new("no_reviewer", message));
        let from = arguments.from.as_deref();
        if let Some(directory) = from.filter(|directory| !directory.is_dir()) {
            return no_reviewer(&format!(
                "--from names {}, which is not a directory",
                directory.display()
            ));
        }
        let runner = if from.is_none() || arguments.retry {
            runner(arguments, project)?
        } else {
            None
        };
        if runner.is_none() && arguments.retry {
            return no_reviewer("say who runs the failed reviewers again: --agent NAME or --reviewer-cmd CMD");
        }
        if runner.is_none() && from.is_none() {
            return no_reviewer("say who reviews the plan: --agent NAME, --reviewer-cmd CMD or --from DIR");
        }
        Ok(Self {
            from,
            runner,
            save_to: arguments.save_reviews.as_deref().or(from.filter(|_| arguments.retry)),
        })
    }

    pub fn hear(&self, dispatcher: &Dispatcher, prompts: &Prompts, plan: &Plan) -> Result<Hearing, Failure> {
        // Before any model is paid for, so that a bad directory costs nothing.
        let saver = self
            .save_to
            .map(|directory| Saver::create(SavedReviews { directory, plan }))
            .transpose()?;
        let save = |reviewer, answer: &Answer| {
            if let Some(saver) = &saver {
                saver.save(reviewer, answer);
            }
        };
        let mut answers = BTreeMap::new();
        let mut unrecorded = BTreeSet::new();
        if let Some(directory) = self.from {
            for reviewer in Reviewer::ALL {
                let saved = SavedReviews { directory, plan }.read(reviewer)?;
                if let Some(saver) = &saver
                    && self.save_to != self.from
                {
                    saver.copy(reviewer, &saved);
                }
                if saved.record.is_none() && saved.answer.bytes.is_some() {
                    unrecorded.insert(reviewer);
                }
                answers.insert(reviewer, saved.answer);
            }
        }
        let mut notices = Vec::new();
        if let Some(runner) = &self.runner {
            let earlier = Reviewer::ALL.map(|each| (each, answers.get(&each).map_or(Worth::Nothing, Answer::worth)));
            let earlier = BTreeMap::from(earlier);
            let is_wanted = |reviewer: &Reviewer| earlier[reviewer] != Worth::Review;
            let wanted: Vec<Reviewer> = Reviewer::ALL.into_iter().filter(is_wanted).collect();
            for (&reviewer, answer) in wanted
                .iter()
                .zip(dispatcher.ask_reviewers(&wanted, runner, prompts, &save)?)
            {
                if answer.may_replace(earlier[&reviewer]) {
                    answers.insert(reviewer, answer);
                    unrecorded.remove(&reviewer);
                }
            }
            notices.extend(self.from.map(|_| retried(&wanted)));
        }
        notices.extend(saver.into_iter().flat_map(Saver::into_notices));
        Ok(Hearing {
            answers: answers.into_values().collect(),
            notices,
            unrecorded: unrecorded.len(),
        })
    }

    /// What to change in this command line so that it runs only the reviewers that failed.
    pub fn retry_advice(&self, arguments: &Arguments) -> String {
        let has_runner = arguments.agent.is_some() || arguments.reviewer_cmd.is_some();
        let change = match (self.from, self.save_to) {
            (Some(_), _) if arguments.retry => "run this command again".to_owned(),
            (Some(_), _) if has_runner => "add `--retry`".to_owned(),
            (Some(_), _) => "add `--retry` and `--agent NAME` or `--reviewer-cmd CMD`".to_owned(),
            (None, Some(saved)) => format!("add `--from {} --retry`", shell::quote(&saved.to_string_lossy())),
            (None, None) => {
                return "Run the review again with `--save-reviews DIR`, so that `--retry` can make up for the next failure."
                    .to_owned();
            }
        };
        format!("To run only the failed reviewers, {change}.")
    }
}

fn retried(reviewers: &[Reviewer]) -> String {
    match reviewers {
        [] => "every saved review is whole, so no reviewer was run again".to_owned(),
        _ => format!("ran again: {}", Reviewer::names(reviewers)),
    }
}

pub fn runner(arguments: &Arguments, project: &Project) -> Result<Option<Runner>, Failure> {
    match arguments.agent {
        Some(agent) => Runner::preset(agent, arguments.model.as_deref(), project).map(Some),
        None => Ok(arguments.reviewer_cmd.clone().map(Runner::Shell)),
    }
}
