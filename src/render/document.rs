//! The report as the keys and values that JSON and TOON share.

use serde_json::{Map, Value, json};

use crate::disk::Project;
use crate::report::{Failure, Finding, Report};

type Object = Map<String, Value>;

pub fn full(outcome: &Result<Report, Failure>, project: &Project) -> Object {
    let report = match outcome {
        Ok(report) => report,
        Err(failure) => return status(Some(failure)),
    };
    let mut document = status(report.refusal.as_ref());
    document.extend(report.fields.clone());
    if report.ignored > 0 || report.toon_layout.is_none() {
        document.insert("ignored".into(), report.ignored.into());
    }
    document.insert("findings_count".into(), report.findings.len().into());
    document.insert("findings".into(), report.findings.iter().map(|each| finding(each, project)).collect());
    document
}

/// [`full`], unless the command lays out its own TOON.
pub fn flat(outcome: &Result<Report, Failure>, project: &Project) -> Object {
    let Ok(Report { toon_layout: Some(layout), ignored, .. }) = outcome else {
        return full(outcome, project);
    };
    let mut document = layout.clone();
    if *ignored > 0 {
        document.insert("ignored".into(), (*ignored).into());
    }
    document
}

fn status(failure: Option<&Failure>) -> Object {
    let Some(failure) = failure else {
        return object([("status", "success".into())]);
    };
    let common =
        [("status", "error".into()), ("error", failure.code.into()), ("message", failure.message.as_str().into())];
    object(common.into_iter().chain(failure.keys.iter().cloned()))
}

fn finding(finding: &Finding, project: &Project) -> Value {
    let common = [
        ("rule", finding.rule.id.into()),
        ("severity", finding.severity.as_str().into()),
        ("path", project.relative(&finding.location.path).into()),
        ("line", finding.location.line.into()),
        ("message", finding.message.as_str().into()),
        ("fix", finding.fix.as_str().into()),
    ];
    let related = finding.related.iter().map(
        |(location, label)| json!({"path": project.relative(&location.path), "line": location.line, "message": label}),
    );
    let related = (!finding.related.is_empty()).then(|| ("related", related.collect()));
    object(common.into_iter().chain(finding.keys.iter().cloned()).chain(related)).into()
}

fn object(pairs: impl IntoIterator<Item = (&'static str, Value)>) -> Object {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
