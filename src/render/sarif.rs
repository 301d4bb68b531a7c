//! SARIF 2.1.0, with what GitHub code scanning asks beyond the schema.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::disk::Project;
use crate::report::{Failure, Finding, Identity, Location, Report, Rule, Severity};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub computes `primaryLocationLineHash` itself and warns when a tool brings another.
const FINGERPRINT: &str = "planDoctorIdentity/v1";

pub fn log(outcome: &Result<Report, Failure>, project: &Project, rules: &[&'static Rule]) -> Value {
    let (findings, failure) = match outcome {
        Ok(report) => (report.findings.as_slice(), report.refusal.as_ref()),
        Err(failure) => (&[][..], Some(failure)),
    };
    let mut occurrences: HashMap<Identity, usize> = HashMap::new();
    let results = findings.iter().map(|finding| {
        let identity = Identity::of(finding, project);
        let occurrence = occurrences.entry(identity.clone()).or_default();
        *occurrence += 1;
        result(finding, &fingerprint(&identity, *occurrence), project, rules)
    });
    let notifications = failure.iter().map(
        |failure| json!({"level": "error", "descriptor": {"id": failure.code}, "message": {"text": failure.message}}),
    );
    let mut run = json!({
        "tool": {"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": rules.iter().map(|rule| descriptor(rule)).collect::<Value>(),
        }},
        "invocations": [{
            "executionSuccessful": failure.is_none(),
            "toolExecutionNotifications": notifications.collect::<Value>(),
        }],
    });
    // An empty list would tell code scanning that every earlier alert is fixed.
    if outcome.is_ok() {
        run["results"] = results.collect();
    }
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {"text": format!("{}\n\nBad:\n{}\n\nGood:\n{}", rule.why, rule.bad, rule.good)},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Finding, fingerprint: &str, project: &Project, rules: &[&'static Rule]) -> Value {
    let related = finding.related.iter().zip(1..).map(|((place, label), id): (_, usize)| {
        json!({"id": id, "physicalLocation": physical(place, project), "message": {"text": plain(label)}})
    });
    let mut properties: Map<_, _> =
        finding.keys.iter().map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
    properties.insert("path".into(), project.relative(&finding.location.path).into());
    json!({
        "ruleId": finding.rule.id,
        "ruleIndex": rules.iter().position(|rule| *rule == finding.rule).map_or(json!(-1), Value::from),
        "level": level(finding.severity),
        "message": {"text": plain(&format!("{}\nfix: {}", finding.message, finding.fix))},
        "locations": [{"physicalLocation": physical(&finding.location, project)}],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {FINGERPRINT: fingerprint},
        "properties": properties,
    })
}

/// In a SARIF message, `[text](target)` is a link unless its brackets are escaped.
fn plain(message: &str) -> String {
    if message.contains("](") {
        message.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        message.to_owned()
    }
}

fn physical(location: &Location, project: &Project) -> Value {
    let line = location.line.unwrap_or(1);
    let columns = location.excerpt.as_ref().map_or(1..2, |excerpt| excerpt.columns.clone());
    json!({
        "artifactLocation": {"uri": uri(&project.relative(&anchor(&location.path, project)))},
        "region": {
            "startLine": line,
            "startColumn": columns.start,
            "endLine": line,
            "endColumn": columns.end.max(columns.start + 1),
        },
    })
}

/// GitHub shows a result only on a file, so a directory or an absent file borrows the nearest one.
fn anchor(path: &Path, project: &Project) -> PathBuf {
    if path.is_file() {
        let resolved = dunce::canonicalize(path).ok().filter(|resolved| resolved.starts_with(project.root()));
        return resolved.unwrap_or_else(|| path.to_owned());
    }
    let first_file = |directory: &Path| {
        let files_first =
            WalkDir::new(directory).sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()));
        let mut entries =
            files_first.max_depth(3).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
        entries.find(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
    };
    let mut directories = path.ancestors().take_while(|directory| directory.starts_with(project.root()));
    directories.find_map(first_file).unwrap_or_else(|| path.to_owned())
}

fn uri(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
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
