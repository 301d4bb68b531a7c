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

/// Findings that were there before: how many of each identity.
#[derive(Debug, Default)]
pub struct Known(pub BTreeMap<Identity, usize>);

impl Known {
    pub fn add(&mut self, identity: Identity, count: usize) {
        let total = self.0.entry(identity).or_default();
        *total = total.saturating_add(count);
    }

    /// Removes the known findings, no more of one identity than were counted, and says how many it removed.
    pub fn remove_from(&mut self, findings: &mut Vec<Finding>, project: &Project) -> usize {
        let before = findings.len();
        if !self.0.is_empty() {
            findings.retain(|finding| match self.0.get_mut(&Identity::of(finding, project)) {
                Some(left @ 1..) => {
                    *left -= 1;
                    false
                }
                _ => true,
            });
        }
        before - findings.len()
    }
}
