//! SARIF 2.1.0, with what GitHub code scanning asks beyond the schema.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::disk::Project;
use crate::report::{Failure, Finding, Identity, Location, Report, Rule, Severity, worst_first};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub computes `primaryLocationLineHash` itself and warns when a tool brings another.
const FINGERPRINT: &str = "planDoctorIdentity/v1";
/// GitHub rejects a run that has more.
const MAX_RESULTS: usize = 25_000;

pub fn log(outcome: &Result<Report, Failure>, project: &Project, rules: &[&'static Rule]) -> Value {
    let (findings, failure) = match outcome {
        Ok(report) => (report.findings.as_slice(), report.refusal.as_ref()),
        Err(failure) => (&[][..], Some(failure)),
    };
    let mut notifications = Vec::new();
    if let Some(failure) = failure {
        notifications.push(notification("error", failure.code, &failure.message));
    }
    if findings.len() > MAX_RESULTS {
        let message = format!("only the worst {MAX_RESULTS} of {} findings are listed", findings.len());
        notifications.push(notification("warning", "results_cut", &message));
    }
    if let Ok(report) = outcome {
        notifications.extend(report.notes.iter().map(|note| notification("note", "note", note)));
    }
    let mut log = json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [{
        "tool": {"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": rules.iter().map(|rule| descriptor(rule)).collect::<Value>(),
        }},
        "columnKind": "utf16CodeUnits",
        "invocations": [{
            "executionSuccessful": failure.is_none(),
            "toolExecutionNotifications": notifications,
        }],
    }]});
    // An empty list would tell code scanning that every earlier alert is fixed.
    if outcome.is_ok() {
        log["runs"][0]["results"] = results(findings, project, rules);
    }
    log
}

fn notification(level: &str, id: &str, text: &str) -> Value {
    json!({"level": level, "descriptor": {"id": id}, "message": message(text)})
}

fn results(findings: &[Finding], project: &Project, rules: &[&'static Rule]) -> Value {
    let mut occurrences: HashMap<Identity, usize> = HashMap::new();
    let mut anchors = Anchors {
        project,
        found: HashMap::new(),
    };
    let results = worst_first(findings).into_iter().take(MAX_RESULTS).map(|finding| {
        let identity = Identity::of(finding, project);
        let occurrence = occurrences.entry(identity.clone()).or_default();
        *occurrence += 1;
        result(finding, &fingerprint(&identity, *occurrence), &mut anchors, rules)
    });
    results.collect()
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": message(rule.summary),
        "fullDescription": message(rule.why),
        "help": message(&format!("{}\n\nBad:\n{}\n\nGood:\n{}", rule.why, rule.bad, rule.good)),
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Finding, fingerprint: &str, anchors: &mut Anchors, rules: &[&'static Rule]) -> Value {
    let mut related = Vec::new();
    for (place, label) in &finding.related {
        let mut location = json!({"id": related.len() + 1, "physicalLocation": physical(place, anchors)});
        // SARIF allows no empty message.
        if !label.is_empty() {
            location["message"] = message(label);
        }
        related.push(location);
    }
    let mut properties = Map::new();
    for (key, value) in finding.reported_keys() {
        properties.insert(key.to_owned(), value);
    }
    properties.insert("path".into(), anchors.project.relative(&finding.location.path).into());
    json!({
        "ruleId": finding.rule.id,
        "ruleIndex": rules.iter().position(|rule| *rule == finding.rule).map_or(json!(-1), Value::from),
        "level": level(finding.severity),
        "message": message(&format!("{}\nfix: {}", finding.message, finding.advice)),
        "locations": [{"physicalLocation": physical(&finding.location, anchors)}],
        "relatedLocations": related,
        "partialFingerprints": {FINGERPRINT: fingerprint},
        "properties": properties,
    })
}

/// In a SARIF message, `{0}` is a placeholder and `[text](target)` a link, unless they are escaped.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn physical(location: &Location, anchors: &mut Anchors) -> Value {
    let line = location.line.unwrap_or(1);
    let columns = location
        .excerpt
        .as_ref()
        .map_or(1..2, |excerpt| excerpt.columns.clone());
    json!({
        "artifactLocation": {"uri": uri(&anchors.file_for(&location.path))},
        "region": {
            "startLine": line,
            "startColumn": columns.start,
            "endLine": line,
            "endColumn": columns.end.max(columns.start + 1),
        },
    })
}

/// GitHub shows a result only on a file, so a directory or an absent file borrows the nearest one.
struct Anchors<'a> {
    project: &'a Project,
    found: HashMap<PathBuf, Option<PathBuf>>,
}

impl Anchors<'_> {
    /// Returns the relative path of the file on which a result about `path` is shown.
    fn file_for(&mut self, path: &Path) -> String {
        let root = self.project.root();
        for place in path.ancestors().take_while(|place| place.starts_with(root)) {
            if let Some(file) = self.found.entry(place.to_owned()).or_insert_with(|| file_at(place)) {
                // A link may lead out of the project.
                return self.project.relative(if file.starts_with(root) { file } else { path });
            }
        }
        self.project.relative(path)
    }
}

/// Returns `place` itself if it is a file, or else the first file near its top. Links are resolved.
fn file_at(place: &Path) -> Option<PathBuf> {
    let files_first = |entry: &DirEntry| (entry.file_type().is_dir(), entry.file_name().to_owned());
    let entries = WalkDir::new(dunce::canonicalize(place).ok()?)
        .max_depth(3)
        .sort_by_key(files_first)
        .into_iter();
    let mut entries = entries.filter_entry(|entry| entry.file_name() != ".git").flatten();
    entries
        .find(|entry| entry.file_type().is_file())
        .map(DirEntry::into_path)
}

fn uri(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    utf8_percent_encode(path, RESERVED).to_string()
}

fn fingerprint(identity: &Identity, occurrence: usize) -> String {
    let digest = Sha256::digest(json!([identity.rule, identity.path, identity.keys, occurrence]).to_string());
    digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
