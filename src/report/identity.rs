//! What makes a finding the same one after lines move and messages are reworded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::finding::Finding;
use super::rule::Severity;
use crate::disk::Project;

/// A finding's file, rule and naming keys. Baselines store these.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Identity {
    pub path: String,
    pub rule: String,
    pub keys: BTreeMap<String, String>,
}

impl Identity {
    pub fn of(finding: &Finding, project: &Project) -> Self {
        let mut keys = BTreeMap::new();
        for &key in finding.rule.naming_keys {
            match finding.key(key) {
                None | Some(Value::Null) => {}
                Some(value) => _ = keys.insert(key.to_owned(), as_text(value)),
            }
        }
        Self {
            path: project.relative(&finding.location.path),
            rule: finding.rule.id.to_owned(),
            keys,
        }
    }

    /// Returns the identity of a finding that lists files of one directory, which stays however many there are.
    pub fn of_file_list(finding: &Finding, project: &Project) -> Option<Self> {
        if finding.location.line.is_some() || finding.plural_key.is_none() {
            return None;
        }
        let mut identity = Self::of_members(finding, project).pop()?;
        identity.keys.remove(*finding.rule.naming_keys.last()?);
        Some(identity)
    }

    /// Returns an identity for each thing that the finding stands for. See [`Finding::standing_for`].
    pub fn of_members(finding: &Finding, project: &Project) -> Vec<Self> {
        let mut identity = Self::of(finding, project);
        let members = finding.plural_key.and_then(|plural| finding.key(plural)?.as_array());
        let (key, members) = match (finding.rule.naming_keys.last(), members) {
            (Some(&key), Some(members)) if !members.is_empty() => (key, members),
            _ => return vec![identity],
        };
        // With no line the members are files, and the finding points at whichever is first.
        if let (None, Some(directory)) = (finding.location.line, finding.location.path.parent()) {
            identity.path = project.relative(directory);
        }
        let mut identities = vec![identity; members.len()];
        for (identity, member) in identities.iter_mut().zip(members) {
            identity.keys.insert(key.to_owned(), as_text(member));
        }
        identities
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// How many findings of one identity are accepted, and how bad they may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Allowance {
    pub count: usize,
    /// The size of a collision. `None` covers any size.
    pub size: Option<usize>,
    /// `None` covers any severity.
    pub severity: Option<Severity>,
}

impl Allowance {
    pub fn of(finding: &Finding) -> Self {
        Self {
            count: 1,
            size: finding.size,
            severity: Some(finding.severity),
        }
    }

    fn covers(&self, finding: &Finding) -> bool {
        self.count > 0
            && self.size.is_none_or(|size| finding.size <= Some(size))
            && self.severity.is_none_or(|severity| finding.severity <= severity)
    }
}

/// The findings that do not count as new, because they are in a baseline or were there at the merge base.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(from = "Vec<(Identity, Allowance)>", into = "Vec<(Identity, Allowance)>")]
pub struct AcceptedFindings(pub BTreeMap<Identity, Allowance>);

// The keys of a JSON object are text, so the entries are stored as a list of pairs.
impl From<Vec<(Identity, Allowance)>> for AcceptedFindings {
    fn from(entries: Vec<(Identity, Allowance)>) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl From<AcceptedFindings> for Vec<(Identity, Allowance)> {
    fn from(accepted: AcceptedFindings) -> Self {
        accepted.0.into_iter().collect()
    }
}

impl AcceptedFindings {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>, project: &Project) -> Self {
        let mut accepted = Self::default();
        accepted.include(findings, project);
        accepted
    }

    /// Accepts these findings too, except those that stand for something unchecked.
    pub fn include<'a>(&mut self, findings: impl IntoIterator<Item = &'a Finding>, project: &Project) {
        for finding in findings.into_iter().filter(|finding| !finding.is_unchecked) {
            for identity in Identity::of_members(finding, project) {
                self.add(identity, Allowance::of(finding));
            }
        }
    }

    pub fn add(&mut self, identity: Identity, more: Allowance) {
        let total = self.0.entry(identity).or_default();
        total.count = total.count.saturating_add(more.count);
        total.size = total.size.max(more.size);
        total.severity = total.severity.max(more.severity);
    }

    /// Takes out the accepted findings, no more of one identity than were counted. What could not be checked stays,
    /// since nobody knows what it hides.
    pub fn take_from(&mut self, findings: &mut Vec<Finding>, project: &Project) -> Vec<Finding> {
        if self.0.is_empty() {
            return Vec::new();
        }
        findings
            .extract_if(.., |finding| !finding.is_unchecked && self.spend(finding, project))
            .collect()
    }

    /// Uses up the entries of these findings, and leaves the findings where they are.
    pub fn spend_on(&mut self, findings: &[Finding], project: &Project) {
        if self.0.is_empty() {
            return;
        }
        for finding in findings {
            self.spend(finding, project);
        }
    }

    /// Drops the entries under the identities of these findings.
    pub fn forget(&mut self, findings: &[Finding], project: &Project) {
        if self.0.is_empty() {
            return;
        }
        for identity in findings
            .iter()
            .flat_map(|finding| Identity::of_members(finding, project))
        {
            self.0.remove(&identity);
        }
    }

    /// Uses up one allowance for each of the finding's identities, or returns false and uses up none.
    fn spend(&mut self, finding: &Finding, project: &Project) -> bool {
        let identities = Identity::of_members(finding, project);
        if !identities
            .iter()
            .all(|identity| self.0.get(identity).is_some_and(|left| left.covers(finding)))
        {
            return false;
        }
        for identity in &identities {
            if let Some(left) = self.0.get_mut(identity) {
                left.count = left.count.saturating_sub(1);
            }
        }
        true
    }
}
