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
            value => Some((key.to_owned(), spelled(value))),
        });
        Self { path: project.relative(&finding.location.path), rule: finding.rule.id.to_owned(), keys: keys.collect() }
    }

    /// One identity for each thing that the finding stands for, so that mending one does not make the others new, and
    /// one more is not hidden. It lists them under the plural of its last naming key, as `phases` beside `phase`.
    fn of_members(finding: &Finding, project: &Project) -> Vec<Self> {
        let mut whole = Self::of(finding, project);
        let listed = |key: &&'static str| Some((*key, finding.key(&format!("{key}s"))?.as_array()?));
        let Some((key, members)) = finding.rule.naming_keys.last().and_then(listed).filter(|(_, all)| !all.is_empty())
        else {
            return vec![whole];
        };
        // With no line the members are files, and the finding points at whichever is first.
        if let (None, Some(directory)) = (finding.location.line, finding.location.path.parent()) {
            whole.path = project.relative(directory);
        }
        let of_member = |member| {
            let mut identity = whole.clone();
            identity.keys.insert(key.to_owned(), spelled(member));
            identity
        };
        members.iter().map(of_member).collect()
    }
}

fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Findings that were there before: how many of each identity.
#[derive(Debug, Default)]
pub struct Known(pub BTreeMap<Identity, usize>);

impl Known {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>, project: &Project) -> Self {
        let mut known = Self::default();
        let identities = findings.into_iter().flat_map(|finding| Identity::of_members(finding, project));
        for identity in identities {
            known.add(identity, 1);
        }
        known
    }

    pub fn add(&mut self, identity: Identity, count: usize) {
        let total = self.0.entry(identity).or_default();
        *total = total.saturating_add(count);
    }

    /// Takes out the known findings, no more of one identity than were counted.
    pub fn take_from(&mut self, findings: &mut Vec<Finding>, project: &Project) -> Vec<Finding> {
        if self.0.is_empty() {
            return Vec::new();
        }
        findings.extract_if(.., |finding| self.spend(&Identity::of_members(finding, project))).collect()
    }

    /// Counts off all of the identities, or none.
    fn spend(&mut self, identities: &[Identity]) -> bool {
        if !identities.iter().all(|identity| self.0.get(identity).is_some_and(|left| *left > 0)) {
            return false;
        }
        for identity in identities {
            if let Some(left) = self.0.get_mut(identity) {
                *left = left.saturating_sub(1);
            }
        }
        true
    }
}
