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
    // GitHub shows only the first few annotations of a step, so the worst go first.
    let findings = worst_first(&report.findings);
    let annotations = report
        .refusal
        .iter()
        .map(failure)
        .chain(findings.iter().map(|each| annotation(each, project)));
    // An annotation stands for a finding, so notes go to the step's log.
    let note_lines = report.notes.iter().flat_map(|note| note.lines());
    let notes = note_lines.map(|line| format!("note: {}\n", safe::inline(line)));
    annotations
        .chain(notes)
        .chain([format!("plan-doctor: {}\n", tally(&report.findings))])
        .collect()
}

fn failure(failure: &Failure) -> String {
    format!("::error title={}::{}\n", failure.code, data(&failure.message))
}

fn annotation(finding: &Finding, project: &Project) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let file = data(&project.relative(&finding.location.path))
        .replace(':', "%3A")
        .replace(',', "%2C");
    let line = finding
        .location
        .line
        .map(|line| format!(",line={line}"))
        .unwrap_or_default();
    let mut message = finding.message.clone();
    for (location, label) in &finding.related {
        message += &format!("\n{}: {label}", location.shown(project));
    }
    message += &format!("\nfix: {}", finding.advice);
    format!(
        "::{level} file={file}{line},title={}::{}\n",
        finding.rule.id,
        data(&message)
    )
}

fn data(text: &str) -> String {
    safe::inline(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
