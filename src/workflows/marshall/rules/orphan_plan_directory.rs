use crate::disk::ReadError;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::marshall::fault::Fault;
use crate::workflows::marshall::json_file::Unreadable;
use crate::workflows::marshall::plan::{DEFINING_ARTIFACTS, Plan, Remains};
use crate::workflows::marshall::plan_id::PlanId;

pub static RULE: Rule = Rule {
    id: "orphan_plan_directory",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A plan directory lacks what makes it a plan.",
    why: "A plan needs a readable status.json and at least one of request.md, references.json and \
          solution_outline.md. A directory without them is usually a start that was aborted, and it clutters every \
          listing of plans. The finding's `remediation` says what is safe: rm_rf when no file but status.json has \
          content, archive_with_reason when there are logs, and operator_review when deleting could lose work. \
          NO_PLAN is exempt.",
    bad: "plans/retry/status.json",
    good: "plans/retry/status.json\nplans/retry/request.md",
};

/// What stands in the way of simply deleting the directory.
#[derive(Clone, Copy)]
enum Situation {
    StalledInFinalize,
    HasLogs,
    HoldsWork,
    NothingToKeep,
}

pub fn check(plan: &Plan) -> Option<Fault> {
    let (id, directory) = (&plan.id, plan.directory.as_deref()?);
    let remains = plan.remains.as_ref().filter(|_| !id.is_sentinel())?;
    let situation = Situation::of(remains);
    let remediation = situation.remediation();
    let message = format!("plan {id} {}", lack(remains));
    let finding = Finding::new(&RULE, Location::path(directory), message, situation.advice(id, remains))
        .with("plan_id", id.as_str())
        .with("remediation", remediation);
    let detail = format!(
        "Plan directory '{id}' lacks the minimum-viable plan artifacts (status.json + at least one of request.md / \
         references.json / solution_outline.md). Remediation: {remediation}."
    );
    Some(Fault::new(finding).filed_in(Some(directory), format!("Orphan plan directory: {id}"), detail))
}

fn lack(remains: &Remains) -> String {
    match &remains.status {
        Ok(_) => format!("has a status.json but none of {}", DEFINING_ARTIFACTS.join(", ")),
        Err(cause) if has_damaged_status(remains) => format!("has a status.json that cannot be read: {cause}"),
        Err(_) => "has no status.json".to_owned(),
    }
}

fn has_damaged_status(remains: &Remains) -> bool {
    !matches!(remains.status, Ok(_) | Err(Unreadable::File(ReadError::NotFound)))
}

impl Situation {
    fn of(remains: &Remains) -> Self {
        if remains.status.as_ref().is_ok_and(|status| status.is_finalizing) {
            Self::StalledInFinalize
        } else if remains.has_logs {
            Self::HasLogs
        } else if has_damaged_status(remains) || remains.holds_work {
            Self::HoldsWork
        } else {
            Self::NothingToKeep
        }
    }

    fn remediation(self) -> &'static str {
        match self {
            Self::StalledInFinalize | Self::HoldsWork => "operator_review",
            Self::HasLogs => "archive_with_reason",
            Self::NothingToKeep => "rm_rf",
        }
    }

    fn advice(self, id: &PlanId, remains: &Remains) -> String {
        match self {
            Self::StalledInFinalize => {
                "it stalled in 6-finalize, perhaps from a parallel run: archive it once its work has shipped".to_owned()
            }
            Self::HasLogs => format!(
                "keep its logs: {}run `manage-status archive --plan-id {id} --reason orphan-init-incomplete`",
                if remains.status.is_ok() {
                    ""
                } else {
                    "give it a readable status.json, then "
                }
            ),
            Self::HoldsWork => "deleting it could lose work: restore what is missing, or save what it holds".to_owned(),
            Self::NothingToKeep => "delete the directory: it is an aborted start, with nothing to keep".to_owned(),
        }
    }
}
