//! Collects the reviewers' answers: live, saved, or saved with the failed ones run again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::ReviewArguments;
use crate::disk::Project;
use crate::process::shell;
use crate::report::Failure;
use crate::workflows::flywheel::review::{
    Answer, Completeness, Dispatcher, Intake, Prompts, ReviewSaver, ReviewedPlan, Reviewer, Runner, SavedReviews,
};

/// Where the reviewers' answers come from, and where they are saved.
pub struct AnswerSources<'a> {
    from: Option<&'a Path>,
    /// This runs each reviewer that `from` has no whole review of.
    runner: Option<Runner>,
    save_to: Option<&'a Path>,
}

impl<'a> AnswerSources<'a> {
    pub fn new(arguments: &'a ReviewArguments, project: &Project) -> Result<Self, Failure> {
        let no_reviewer = |message: &str| Err(Failure::new("no_reviewer", message));
        let from = arguments.from.as_deref();
        if let Some(directory) = from.filter(|directory| !directory.is_dir()) {
            let directory = directory.display();
            return no_reviewer(&format!("--from names {directory}, which is not a directory"));
        }
        let runs_reviewers = from.is_none() || arguments.retry;
        let runner = if runs_reviewers {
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
        let mut save_to = arguments.save_reviews.as_deref();
        if arguments.retry && save_to.is_none() {
            save_to = from;
        }
        Ok(Self { from, runner, save_to })
    }

    /// Reads the saved answers, runs the reviewers that are still wanted, and parses all six answers.
    pub fn collect(&self, dispatcher: &Dispatcher, prompts: &Prompts, plan: &ReviewedPlan) -> Result<Intake, Failure> {
        // The saver comes before any model is paid for, so that a bad directory costs nothing.
        let saver = match self.save_to {
            Some(directory) => Some(ReviewSaver::create(SavedReviews { directory, plan })?),
            None => None,
        };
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
            let saved: BTreeMap<_, _> = answers
                .iter()
                .map(|(&by, answer)| (by, answer.completeness()))
                .collect();
            let mut wanted = Reviewer::ALL.to_vec();
            wanted.retain(|reviewer| saved.get(reviewer) != Some(&Completeness::Whole));
            let fresh = dispatcher.ask_reviewers(&wanted, runner, prompts, &save)?;
            for (&reviewer, answer) in wanted.iter().zip(fresh) {
                if saved.get(&reviewer).is_none_or(|&saved| answer.may_replace(saved)) {
                    answers.insert(reviewer, answer);
                    unrecorded.remove(&reviewer);
                }
            }
            if self.from.is_some() {
                notices.push(retry_notice(&wanted));
            }
        }
        if let Some(saver) = &saver {
            notices.extend(saver.notices());
        }
        let mut intake = Intake::new(answers.into_values().collect(), &plan.places);
        intake.notices.extend(notices);
        intake.unrecorded = unrecorded.len();
        Ok(intake)
    }

    /// Says what to change in this command line so that it runs only the reviewers that failed.
    pub fn retry_advice(&self, arguments: &ReviewArguments) -> String {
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

fn retry_notice(reviewers: &[Reviewer]) -> String {
    match reviewers {
        [] => "every saved review is whole, so no reviewer was run again".to_owned(),
        _ => format!("ran again: {}", Reviewer::names(reviewers)),
    }
}

/// Returns what `--agent` or `--reviewer-cmd` names, if either is given.
pub fn runner(arguments: &ReviewArguments, project: &Project) -> Result<Option<Runner>, Failure> {
    match arguments.agent {
        Some(agent) => Runner::preset(agent, arguments.model.as_deref(), project).map(Some),
        None => Ok(arguments.reviewer_cmd.clone().map(Runner::Shell)),
    }
}
