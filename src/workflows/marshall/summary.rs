//! The keys that plan-marshall's callers read, in the order they expect, and the closing lines for people.

use serde_json::{Map, Value, json};

use super::qgate::{Receipt, Unfiled};
use super::scan::Coverage;
use crate::disk::Project;
use crate::report::text::{Line, Tone, counted, tally};
use crate::report::{FILE_UNREADABLE, Finding, Report};

const COLUMNS: [&str; 9] = [
    "plan_id",
    "task_file",
    "line",
    "token",
    "rule",
    "reason",
    "remediation",
    "confidence",
    "threshold",
];

/// `receipt` is `None` under `--no-emit`.
pub fn complete(report: &mut Report, coverage: Coverage, receipt: Option<&Receipt>, project: &Project) {
    let mut trailer = Map::new();
    trailer.insert(
        "summary".into(),
        json!({"plans_scanned": coverage.plans, "emit_to_qgate": receipt.is_some()}),
    );
    if let Some(Receipt { unfiled, .. }) = receipt.filter(|receipt| !receipt.unfiled.is_empty()) {
        trailer.insert("qgate_persist_failed".into(), true.into());
        trailer.insert(
            "qgate_persist_failures".into(),
            unfiled.iter().map(unfiled_row).collect(),
        );
    }
    trailer.extend(unreadable_table(&report.findings, project));

    let mut layout = Map::new();
    layout.insert("status".into(), "success".into());
    layout.insert("checked_files".into(), coverage.readable_tasks.into());
    layout.insert("findings_count".into(), report.findings.len().into());
    layout.insert("findings".into(), findings_table(&report.findings));
    layout.extend(trailer.clone());
    report.toon_layout = Some(layout);

    report.set("checked_files", coverage.readable_tasks);
    report.fields.extend(trailer);
    report.text.closing.push(verdict(&report.findings, coverage));
    report.text.closing.extend(receipt.and_then(filing_line));
}

/// A column that no row uses is left out.
fn findings_table(findings: &[Finding]) -> Value {
    let is_used = |column: &&str| findings.iter().any(|finding| cell(finding, column).is_some());
    let columns: Vec<&str> = COLUMNS.into_iter().filter(is_used).collect();
    let row = |finding| -> Value {
        columns
            .iter()
            .map(|&column| (column, cell(finding, column).unwrap_or_else(|| "".into())))
            .collect()
    };
    findings.iter().map(row).collect()
}

fn cell(finding: &Finding, column: &str) -> Option<Value> {
    match column {
        "rule" => Some(finding.rule.id.into()),
        "line" => finding.key("task_file").and(finding.location.line).map(Value::from),
        _ => finding.key(column).cloned(),
    }
}

fn unfiled_row(Unfiled { record, message }: &Unfiled) -> Value {
    json!({"title": record.title, "detail": record.detail, "message": message})
}

/// The fixed columns have no place for the directory or lesson that could not be read.
fn unreadable_table(findings: &[Finding], project: &Project) -> Option<(String, Value)> {
    let unreadable = findings.iter().filter(|finding| *finding.rule == FILE_UNREADABLE);
    let rows: Vec<Value> = unreadable
        .map(|it| json!({"path": project.relative(&it.location.path), "message": it.message}))
        .collect();
    (!rows.is_empty()).then(|| ("unreadable".to_owned(), rows.into()))
}

fn verdict(findings: &[Finding], coverage: Coverage) -> Line {
    let tone = findings
        .iter()
        .map(|finding| finding.severity)
        .max()
        .map_or(Tone::Good, Tone::Of);
    let (tasks, plans) = (
        counted(coverage.readable_tasks, "task file"),
        counted(coverage.plans, "plan"),
    );
    Line::plain(format!("Checked {tasks} in {plans}: ")).then(tone, tally(findings))
}

fn filing_line(receipt: &Receipt) -> Option<Line> {
    let counts = [
        (receipt.appended, "filed"),
        (receipt.reopened, "reopened"),
        (receipt.unfiled.len(), "not filed"),
    ];
    let parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(n, what)| format!("{n} {what}"))
        .collect();
    (!parts.is_empty()).then(|| Line::plain(format!("Q-Gate records: {}", parts.join(", "))))
}
