//! GitHub Actions workflow commands, which annotate a pull request's lines.

use super::safe;
use crate::disk::Project;
use crate::report::text::tally;
use crate::report::{Failure, Finding, Report, Severity, worst_first};

pub fn annotations(outcome: &Result<Report, Failure>, project: &Project) -> String {
    let report = match outcome {
        Ok(report) => report,
        Err(error) => return failure(error),
    };
    let mut out = report.refusal.as_ref().map(failure).unwrap_or_default();
    // GitHub shows only the first few annotations of a step, so the worst go first.
    for finding in worst_first(&report.findings) {
        out += &annotation(finding, project);
    }
    // An annotation stands for a finding, so notes go to the step's log.
    for line in report.notes.iter().flat_map(|note| note.lines()) {
        out += &format!("note: {}\n", safe::inline(line));
    }
    out + &format!("plan-doctor: {}\n", tally(&report.findings))
}

fn failure(failure: &Failure) -> String {
    format!("::error title={}::{}\n", failure.code, escaped(&failure.message))
}

fn annotation(finding: &Finding, project: &Project) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let file = escaped(&project.relative(&finding.location.path))
        .replace(':', "%3A")
        .replace(',', "%2C");
    let line = match finding.location.line {
        Some(line) => format!(",line={line}"),
        None => String::new(),
    };
    let mut message = finding.message.clone();
    for (location, label) in &finding.related {
        message += &format!("\n{}: {label}", location.shown(project));
    }
    message += &format!("\nfix: {}", finding.advice);
    format!(
        "::{level} file={file}{line},title={}::{}\n",
        finding.rule.id,
        escaped(&message)
    )
}

fn escaped(text: &str) -> String {
    safe::inline(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
