//! Writes one Q-Gate record in the form that plan-marshall uses.

use std::path::PathBuf;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::report::Severity;
use crate::text::json::Object;

const COMPONENT: &str = "plan-marshall:plan-doctor";

/// These are the keys of a record that nobody has resolved, with their values as JSON.
pub const UNRESOLVED: [(&str, &str); 3] = [
    ("resolution", "\"pending\""),
    ("resolution_detail", "null"),
    ("resolution_timestamp", "null"),
];

/// A finding as a plan's Q-Gate store holds it.
pub struct QGateRecord {
    /// This is `None` when the plan has no directory, which is never created here.
    pub plan_directory: Option<PathBuf>,
    pub title: String,
    pub detail: String,
    pub file_path: Option<String>,
    pub severity: Severity,
}

/// What makes two records the same finding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordKey {
    pub title: String,
    pub discriminator: String,
}

impl QGateRecord {
    pub(super) fn key(&self) -> RecordKey {
        RecordKey {
            title: self.title.clone(),
            discriminator: self.discriminator(),
        }
    }

    fn discriminator(&self) -> String {
        let file_path = self.file_path.as_deref().unwrap_or_default();
        let digest = Sha256::digest(format!("{}\0{file_path}\0", self.detail));
        format!("{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2])
    }

    /// Returns the record as one line of JSON, with its newline.
    pub(super) fn line(&self, hash_id: &str, timestamp: &str) -> String {
        let text = |key: &str, text: &str| format!("\"{key}\": {}", Value::from(text));
        let mut members = vec![
            text("hash_id", hash_id),
            text("timestamp", timestamp),
            text("phase", "5-execute"),
            text("source", "qgate"),
            text("type", "bug"),
            text("title", &self.title),
            text("detail", &self.detail),
            text("content_discriminator", &self.discriminator()),
        ];
        members.extend(UNRESOLVED.map(|(key, json)| format!("\"{key}\": {json}")));
        if let Some(name) = &self.file_path {
            members.push(text("file_path", name));
        }
        members.extend([text("component", COMPONENT), text("severity", self.severity.as_str())]);
        format!("{{{}}}\n", members.join(", "))
    }
}

/// Returns whether a line of a store is a record of ours that nobody has answered.
pub fn is_unanswered_record(line: &str) -> bool {
    let Ok(record) = Object::parse(line) else { return false };
    let has = |key: &str, json: &str| record.get(key).is_some_and(|value| value.written() == json);
    let is_ours = record.get("component").is_some_and(|name| name.is_text(COMPONENT));
    is_ours && UNRESOLVED.iter().all(|(key, json)| has(key, json))
}
