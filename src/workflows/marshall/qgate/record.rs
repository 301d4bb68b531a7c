//! One Q-Gate record, in the form that plan-marshall writes.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::report::Severity;
use crate::text::json::Object;

const COMPONENT: &str = "plan-marshall:plan-doctor";

/// The keys of a record that nobody has resolved, with their values as JSON.
pub const UNRESOLVED: [(&str, &str); 3] = [
    ("resolution", "\"pending\""),
    ("resolution_detail", "null"),
    ("resolution_timestamp", "null"),
];

pub struct Record {
    pub title: String,
    pub detail: String,
    pub file_path: Option<String>,
    pub severity: Severity,
}

/// What makes two records the same finding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub title: String,
    pub discriminator: String,
}

impl Record {
    pub(super) fn key(&self) -> Key {
        Key {
            title: self.title.clone(),
            discriminator: self.discriminator(),
        }
    }

    fn discriminator(&self) -> String {
        let digest = Sha256::digest(format!(
            "{}\0{}\0",
            self.detail,
            self.file_path.as_deref().unwrap_or_default()
        ));
        format!("{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2])
    }

    /// One line of JSON, with its newline.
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
        members.extend(self.file_path.as_deref().map(|name| text("file_path", name)));
        members.extend([text("component", COMPONENT), text("severity", self.severity.as_str())]);
        format!("{{{}}}\n", members.join(", "))
    }
}

/// Whether a line of a store is a record of ours that nobody has answered.
pub fn is_as_filed(line: &str) -> bool {
    let Ok(record) = Object::parse(line) else { return false };
    let has = |key: &str, json: &str| record.get(key).is_some_and(|value| value.written() == json);
    record
        .get("component")
        .is_some_and(|component| component.is_text(COMPONENT))
        && UNRESOLVED.iter().all(|(key, json)| has(key, json))
}
