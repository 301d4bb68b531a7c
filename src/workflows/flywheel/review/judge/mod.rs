//! Decides which findings belong together, contradict the user, conflict or are not earned, and which
//! unplaced lines are findings after all.

mod decisions;
mod validate;

pub use decisions::{Decisions, DuplicateGroup, TrimReason};

use serde_json::{Deserializer, Value};

use super::agent::Runner;
use super::dispatch::Dispatcher;
use super::intake::{Concern, Intake};
use super::plan::ReviewedPlan;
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

/// The decisions about a review's findings, and how they were reached.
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
        plan: &ReviewedPlan,
        intake: &Intake,
    ) -> Result<Self, Failure> {
        let concerns = intake.concerns.as_slice();
        let has_work = !concerns.is_empty() || intake.questions.len() > 1 || !intake.unplaced.is_empty();
        let judge = match judge {
            Some(judge) if has_work => judge,
            _ => return Ok(Self::by_wording(JudgeStatus::Off, concerns, Vec::new())),
        };
        let answer = dispatcher.ask_judge(judge, prompt::for_judge(plan, intake))?;
        let failed =
            |cause: String| Self::by_wording(JudgeStatus::Failed, concerns, vec![format!("the judge {cause}")]);
        if let Some(breakdown) = &answer.breakdown {
            return Ok(failed(breakdown.to_string()));
        }
        let (verdict, _reasoning) = prose::split_reasoning(&answer.text());
        let Some(reply) = last_object(&verdict) else {
            return Ok(failed("gave no JSON object".to_owned()));
        };
        let (decisions, notices) = validate::decisions(&reply, intake, plan);
        Ok(Self {
            status: JudgeStatus::Ok,
            decisions,
            notices,
        })
    }

    /// Decides without a judge, which merges only near-verbatim duplicates.
    fn by_wording(status: JudgeStatus, concerns: &[Concern], notices: Vec<String>) -> Self {
        let mut decisions = Decisions::default();
        for members in similarity::duplicates(concerns) {
            decisions.groups.push(DuplicateGroup::new(members, None, concerns));
        }
        Self {
            status,
            decisions,
            notices,
        }
    }
}

/// Returns the last JSON object that is not part of another value, even of a broken or unfinished one.
fn last_object(text: &str) -> Option<Value> {
    let mut last = None;
    let mut from = 0;
    while let Some(start) = text[from..].find('{').map(|offset| from + offset) {
        from = start + 1;
        if is_nested(&text[..start]) || !text[from..].trim_start().starts_with(['"', '}']) {
            continue;
        }
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        if let Some(Ok(object)) = values.next() {
            last = Some(object);
            from = start + values.byte_offset();
        }
    }
    last
}

fn is_nested(before: &str) -> bool {
    let before = before.trim_end();
    let follows_item = before.ends_with(',') && before[..before.len() - 1].trim_end().ends_with(['}', ']']);
    before.ends_with('[') || before.ends_with("\":") || follows_item
}
