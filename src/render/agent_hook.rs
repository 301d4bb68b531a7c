//! The reply of a coding agent's hook: nothing, or a decision that sends the agent back with a reason.

use std::io::{self, Write};

use serde_json::json;

use super::safe;
use crate::disk::Project;
use crate::report::text::counted;
use crate::report::{Finding, Report, Rule, worst_first};

/// The reason lands in the agent's context, so it stays short.
const SHOWN: usize = 5;
/// More are shown only of what `check` cannot list.
const MOST_SHOWN: usize = 15;

/// Words the findings of one checkout. If the agent stands elsewhere, it is told where their paths start.
pub fn reason(report: &Report, project: &Project, is_elsewhere: bool, branch_rules: &[&Rule]) -> String {
    let mut findings = worst_first(&report.findings);
    // `check` cannot list what only the comparison with a snapshot finds, such as a loss, so that comes first.
    let is_listed_by_check = |finding: &Finding| !branch_rules.contains(&finding.rule);
    findings.sort_by_key(|finding| is_listed_by_check(finding));
    let unlisted = findings.partition_point(|finding| !is_listed_by_check(finding));
    let shown = unlisted.clamp(SHOWN, MOST_SHOWN);
    let mut place = String::new();
    if is_elsewhere {
        place = format!(" of {}", safe::inline(&project.root().to_string_lossy()));
    }
    let mut reason = format!(
        "plan-doctor found {} in the plan files{place}. Mend what your work caused, and tell the user about the rest:",
        counted(findings.len(), "fault")
    );
    for finding in findings.iter().take(shown) {
        let location = finding.location.shown(project);
        let item = format!(
            "- {location}: {} [{}]. Fix: {}",
            finding.message, finding.rule.id, finding.advice
        );
        reason += &format!("\n{}", safe::inline(&item));
    }
    if unlisted > shown && report.merge_base.is_none() {
        reason += &format!(
            "\n- and {} more; `plan-doctor restore --dry-run` shows all the files that went, and \
             `plan-doctor check --verbose` lists the other faults",
            findings.len() - shown
        );
    } else if findings.len() > shown {
        let mut command = "plan-doctor check --verbose".to_owned();
        if let Some(commit) = &report.merge_base {
            command += &format!(" --base {commit}");
        }
        reason += &format!("\n- and {} more; `{command}` lists them", findings.len() - shown);
    }
    reason
}

/// Prints the decision that sends the agent back. A nested one is repeated where VS Code looks for it.
pub fn send_back(reasons: &[String], is_nested: bool) -> io::Result<()> {
    let reason = reasons.join("\n\n");
    let mut reply = json!({"decision": "block", "reason": reason});
    if is_nested {
        reply["hookSpecificOutput"] = json!({"hookEventName": "Stop", "decision": "block", "reason": reason});
    }
    let reply = safe::json(&reply)?;
    let mut stdout = io::stdout().lock();
    stdout.write_all(reply.as_bytes())?;
    stdout.flush()
}
