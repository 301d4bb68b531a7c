//! Decides which findings belong together, contradict the user, conflict or are not earned, and which
//! unplaced lines are findings after all.

mod decisions;
mod quote;
mod reply;
mod validate;

pub use decisions::{Decisions, Group, TrimReason};

use super::agent::Runner;
use super::dispatch::Dispatcher;
use super::intake::{Concern, Intake};
use super::plan::Plan;
use super::{prompt, prose, similarity};
use crate::report::Failure;

/// How the decisions were reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JudgeStatus {
    Ok,
    Failed,
    Off,
}

impl JudgeStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Off => "off",
        }
    }
}

pub struct Judgement {
    pub status: JudgeStatus,
    pub decisions: Decisions,
    pub notices: Vec<String>,
}

impl Judgement {
    /// Asks the judge, if there is one and it has something to judge. A judge that fails costs no finding.
    pub fn seek(
        judge: Option<&Runner>,
        dispatcher: &Dispatcher,
        plan: &Plan,
        intake: &Intake,
    ) -> Result<Self, Failure> {
        let concerns = intake.concerns.as_slice();
        let has_work = !concerns.is_empty() || intake.questions.len() > 1 || !intake.unplaced.is_empty();
        let (Some(judge), true) = (judge, has_work) else {
            return Ok(Self::by_wording(JudgeStatus::Off, concerns, None));
        };
        let answer = dispatcher.ask_judge(judge, prompt::of_judge(plan, intake))?;
        let failed =
            |cause: String| Self::by_wording(JudgeStatus::Failed, concerns, Some(format!("the judge {cause}")));
        if let Some(breakdown) = &answer.breakdown {
            return Ok(failed(breakdown.to_string()));
        }
        let (verdict, _reasoning) = prose::split_reasoning(&answer.text());
        let Some(reply) = reply::last_object(&verdict) else {
            return Ok(failed("gave no JSON object".to_owned()));
        };
        let (decisions, notices) = validate::decisions(&reply, intake, plan);
        Ok(Self {
            status: JudgeStatus::Ok,
            decisions,
            notices,
        })
    }

    fn by_wording(status: JudgeStatus, concerns: &[Concern], notice: Option<String>) -> Self {
        let groups = similarity::duplicates(concerns)
            .into_iter()
            .map(|members| Group::new(members, None, concerns));
        Self {
            status,
            decisions: Decisions {
                groups: groups.collect(),
                ..Decisions::default()
            },
            notices: Vec::from_iter(notice),
        }
    }
}
