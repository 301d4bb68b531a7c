//! The report as the keys and values that JSON and TOON share.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value, json};

use crate::disk::Project;
use crate::report::{Failure, Finding, Report};

type JsonFields = Map<String, Value>;

/// A report or a failure, in the shape in which JSON and TOON print it.
pub struct Document<'a> {
    /// Every key but `findings`, which comes last.
    pub head: JsonFields,
    /// This is `None` when the command could not run.
    pub findings: Option<Findings<'a>>,
}

/// Findings that become values one at a time, since all at once they take many times the memory of the report.
#[derive(Clone, Copy)]
pub struct Findings<'a>(&'a [Finding], &'a Project);

impl<'a> Document<'a> {
    pub fn new(outcome: &'a Result<Report, Failure>, project: &'a Project) -> Self {
        let report = match outcome {
            Ok(report) => report,
            Err(failure) => {
                return Self {
                    head: status(Some(failure)),
                    findings: None,
                };
            }
        };
        let mut head = status(report.refusal.as_ref());
        head.extend(report.fields.clone());
        if report.ignored > 0 || report.toon_layout.is_none() {
            head.insert("ignored".into(), report.ignored.into());
        }
        head.insert("findings_count".into(), report.findings.len().into());
        Self {
            head,
            findings: Some(Findings(&report.findings, project)),
        }
    }
}

impl Findings<'_> {
    pub fn values(self) -> impl ExactSizeIterator<Item = Value> + Clone {
        self.0.iter().map(|finding| finding_value(finding, self.1))
    }
}

impl Serialize for Document<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in &self.head {
            map.serialize_entry(key, value)?;
        }
        if let Some(findings) = &self.findings {
            map.serialize_entry("findings", findings)?;
        }
        map.end()
    }
}

impl Serialize for Findings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.values())
    }
}

fn status(failure: Option<&Failure>) -> JsonFields {
    let Some(failure) = failure else {
        return object([("status", "success".into())]);
    };
    let common = [
        ("status", "error".into()),
        ("error", failure.code.into()),
        ("message", failure.message.as_str().into()),
    ];
    object(common.into_iter().chain(failure.keys.iter().cloned()))
}

fn finding_value(finding: &Finding, project: &Project) -> Value {
    let common = [
        ("rule", finding.rule.id.into()),
        ("severity", finding.severity.as_str().into()),
        ("path", project.relative(&finding.location.path).into()),
        ("line", finding.location.line.into()),
        ("message", finding.message.as_str().into()),
        ("fix", finding.advice.to_string().into()),
    ];
    let mut fields = object(common.into_iter().chain(finding.reported_keys()));
    let mut related = Vec::new();
    for (location, label) in &finding.related {
        related.push(json!({"path": project.relative(&location.path), "line": location.line, "message": label}));
    }
    if !related.is_empty() {
        fields.insert("related".into(), related.into());
    }
    fields.into()
}

fn object(pairs: impl IntoIterator<Item = (&'static str, Value)>) -> JsonFields {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
