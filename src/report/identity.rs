//! What makes a finding the same one after lines move and messages are reworded.

use std::collections::BTreeMap;

use serde_json::Value;

use super::finding::Finding;
use crate::disk::Project;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub path: String,
    pub rule: String,
    pub keys: BTreeMap<String, String>,
}

impl Identity {
    pub fn of(finding: &Finding, project: &Project) -> Self {
        let keys = finding.rule.naming_keys.iter().filter_map(|&key| match finding.key(key)? {
            Value::Null => None,
            Value::String(text) => Some((key.to_owned(), text.clone())),
            other => Some((key.to_owned(), other.to_string())),
        });
        Self { path: project.relative(&finding.location.path), rule: finding.rule.id.to_owned(), keys: keys.collect() }
    }
}
