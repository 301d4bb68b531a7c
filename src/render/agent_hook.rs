//! The reply of a coding agent's hook: nothing, or a decision that sends the agent back with a reason.

use serde_json::json;

use super::safe;
use crate::disk::Project;
use crate::report::text::counted;
use crate::report::{Finding, Report, worst_first};

/// The reason lands in the agent's context, so it stays short.
const SHOWN: usize = 5;

pub fn reply(report: &Report, project: &Project) -> serde_json::Result<String> {
    if !report.failed {
        return Ok(String::new());
    }
    let findings = worst_first(&report.findings);
    let mut reason = format!(
        "plan-doctor found {} in the plan files. Mend what your work caused, and tell the user about the rest:",
        counted(findings.len(), "fault")
    );
    for finding in findings.iter().take(SHOWN) {
        let Finding { message, advice, .. } = finding;
        let place = finding.location.shown(project);
        let item = format!("- {place}: {message} [{}]. Fix: {advice}", finding.rule.id);
        reason += &format!("\n{}", safe::inline(&item));
    }
    if findings.len() > SHOWN {
        let base = match &report.merge_base {
            Some(commit) => format!(" --base {commit}"),
            None => String::new(),
        };
        reason += &format!(
            "\n- and {} more; `plan-doctor check --verbose{base}` lists them",
            findings.len() - SHOWN
        );
    }
    safe::json(&json!({"decision": "block", "reason": reason}))
}
