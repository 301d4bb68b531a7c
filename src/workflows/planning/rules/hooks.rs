//! The check `hook_log`: Towline's hooks are firing.

use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::{HookLog, Planning, PlanningTree, RECENT_HOOK_LINES};

pub static HOOK_ERRORS: Rule = Rule {
    id: "hook_errors",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A Towline hook failed recently.",
    why: "Hooks keep STATE.md in step with the work, and they fail without a word. The last 20 lines of the log are \
          read, for a `result` or `decision` of `error` or `unlink-failed`.",
    bad: r#"{"hook": "state-sync", "decision": "error", "error": "cannot write STATE.md"}"#,
    good: r#"{"hook": "state-sync", "decision": "allow"}"#,
};

pub static HOOK_LOG_ABSENT: Rule = Rule {
    id: "hook_log_absent",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "There is no log of Towline's hooks.",
    why: "That is normal until a hook has fired, and in a fresh clone, since Towline keeps `logs/` out of git.",
    bad: ".planning/logs/",
    good: ".planning/logs/hooks.jsonl",
};

pub fn check(planning: &Planning, root: &PlanningTree) -> Vec<Finding> {
    let HookLog::Read { source, failures } = &planning.hook_log else {
        let location = Location::path(root.path.join("logs").join("hooks.jsonl"));
        let message = "there is no hook log yet";
        let advice = "nothing; the log appears once a hook has fired";
        return vec![Finding::new(&HOOK_LOG_ABSENT, location, message, advice)];
    };
    let Some(newest) = failures.last() else {
        return Vec::new();
    };
    let mut message = format!("{} of the last {RECENT_HOOK_LINES} hook runs failed", failures.len());
    if let Some(error) = &newest.message {
        message += &format!(", most recently: {}", shortened(error));
    }
    let advice = "hooks may not be firing properly; read the log, and remove the cause that it gives";
    let finding =
        Finding::new(&HOOK_ERRORS, Location::line(source, newest.line), message, advice).with("count", failures.len());
    vec![finding.with("latest", newest.message.clone())]
}
