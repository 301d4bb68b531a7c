//! Adds to a scan's report the keys that plan-marshall's callers read, in their order, and closing lines for people.

use serde_json::{Map, Value, json};

use super::qgate::FilingReceipt;
use super::scan::ScanCoverage;
use crate::disk::Project;
use crate::report::text::{PageLine, checked_line, counted};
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

/// Completes the report of a scan. `receipt` is `None` under `--no-emit`.
pub fn complete(report: &mut Report, coverage: ScanCoverage, receipt: Option<&FilingReceipt>, project: &Project) {
    let mut trailer = Map::new();
    let summary = json!({"plans_scanned": coverage.plans, "emit_to_qgate": receipt.is_some()});
    trailer.insert("summary".into(), summary);
    if let Some(receipt) = receipt
        && !receipt.unfiled.is_empty()
    {
        trailer.insert("qgate_persist_failed".into(), true.into());
        trailer.insert("qgate_persist_failures".into(), unfiled_table(receipt));
    }
    let unreadable = unreadable_rows(&report.findings, project);
    if !unreadable.is_empty() {
        trailer.insert("unreadable".into(), unreadable.into());
    }

    let mut layout = Map::new();
    layout.insert("status".into(), "success".into());
    layout.insert("checked_files".into(), coverage.readable_tasks.into());
    layout.insert("findings_count".into(), report.findings.len().into());
    layout.insert("findings".into(), findings_table(&report.findings));
    layout.extend(trailer.clone());
    report.toon_layout = Some(layout);

    report.set("checked_files", coverage.readable_tasks);
    report.fields.extend(trailer);
    report.text.closing.push(verdict_line(&report.findings, coverage));
    report.text.closing.extend(receipt.and_then(filing_line));
}

/// A column that no row uses is left out.
fn findings_table(findings: &[Finding]) -> Value {
    let mut columns = COLUMNS.to_vec();
    columns.retain(|column| findings.iter().any(|finding| cell(finding, column).is_some()));
    let mut rows = Vec::with_capacity(findings.len());
    for finding in findings {
        let mut row = Map::new();
        for &column in &columns {
            row.insert(column.into(), cell(finding, column).unwrap_or("".into()));
        }
        rows.push(Value::Object(row));
    }
    Value::Array(rows)
}

fn cell(finding: &Finding, column: &str) -> Option<Value> {
    match column {
        "rule" => Some(finding.rule.id.into()),
        "line" => finding.key("task_file").and(finding.location.line).map(Value::from),
        _ => finding.key(column).cloned(),
    }
}

fn unfiled_table(receipt: &FilingReceipt) -> Value {
    let mut rows = Vec::new();
    for (record, message) in &receipt.unfiled {
        rows.push(json!({"title": record.title, "detail": record.detail, "message": message}));
    }
    Value::Array(rows)
}

/// The fixed columns have no place for the directory or lesson that could not be read.
fn unreadable_rows(findings: &[Finding], project: &Project) -> Vec<Value> {
    let mut rows = Vec::new();
    for finding in findings {
        if *finding.rule == FILE_UNREADABLE {
            rows.push(json!({"path": project.relative(&finding.location.path), "message": finding.message}));
        }
    }
    rows
}

fn verdict_line(findings: &[Finding], coverage: ScanCoverage) -> PageLine {
    let tasks = counted(coverage.readable_tasks, "task file");
    let plans = counted(coverage.plans, "plan");
    checked_line(&format!("{tasks} in {plans}"), findings)
}

fn filing_line(receipt: &FilingReceipt) -> Option<PageLine> {
    let counts = [
        (receipt.appended, "filed"),
        (receipt.reopened, "reopened"),
        (receipt.unfiled.len(), "not filed"),
    ];
    let mut parts = Vec::new();
    for (count, outcome) in counts {
        if count > 0 {
            parts.push(format!("{count} {outcome}"));
        }
    }
    if parts.is_empty() {
        return None;
    }
    Some(PageLine::plain(format!("Q-Gate records: {}", parts.join(", "))))
}
