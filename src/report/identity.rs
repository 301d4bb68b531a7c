//! What makes a finding the same one after lines move and messages are reworded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::finding::Finding;
use super::rule::Severity;
use crate::disk::Project;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Identity {
    pub path: String,
    pub rule: String,
    pub keys: BTreeMap<String, String>,
}

impl Identity {
    pub fn of(finding: &Finding, project: &Project) -> Self {
        let keys = finding
            .rule
            .naming_keys
            .iter()
            .filter_map(|&key| match finding.key(key)? {
                Value::Null => None,
                value => Some((key.to_owned(), spelled(value))),
            });
        Self {
            path: project.relative(&finding.location.path),
            rule: finding.rule.id.to_owned(),
            keys: keys.collect(),
        }
    }

    /// Of a finding that lists files of one directory, the identity that stays however many there are.
    pub fn of_file_list(finding: &Finding, project: &Project) -> Option<Self> {
        let key = finding
            .rule
            .naming_keys
            .last()
            .filter(|_| finding.location.line.is_none())?;
        finding.key(&format!("{key}s"))?;
        let mut list = Self::of_members(finding, project).pop()?;
        list.keys.remove(*key);
        Some(list)
    }

    /// One identity for each thing that the finding stands for, so that mending one does not make the others new, and
    /// one more is not hidden. It lists them under the plural of its last naming key, as `phases` beside `phase`.
    pub fn of_members(finding: &Finding, project: &Project) -> Vec<Self> {
        let mut whole = Self::of(finding, project);
        let listed = |key: &&'static str| Some((*key, finding.key(&format!("{key}s"))?.as_array()?));
        let Some((key, members)) = finding
            .rule
            .naming_keys
            .last()
            .and_then(listed)
            .filter(|(_, all)| !all.is_empty())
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

/// What was there before under one identity.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Extent {
    pub count: usize,
    /// The size of a collision. `None` covers any size.
    pub size: Option<usize>,
    /// `None` covers any severity.
    pub severity: Option<Severity>,
}

impl Extent {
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

/// Findings that were there before, in a baseline or at the merge base.
#[derive(Clone, Debug, Default)]
pub struct Known(pub BTreeMap<Identity, Extent>);

impl Known {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>, project: &Project) -> Self {
        let mut known = Self::default();
        known.include(findings, project);
        known
    }

    /// Leaves out what stands for something unchecked.
    pub fn include<'a>(&mut self, findings: impl IntoIterator<Item = &'a Finding>, project: &Project) {
        for finding in findings.into_iter().filter(|finding| !finding.is_unchecked) {
            for identity in Identity::of_members(finding, project) {
                self.add(identity, Extent::of(finding));
            }
        }
    }

    pub fn add(&mut self, identity: Identity, more: Extent) {
        let total = self.0.entry(identity).or_default();
        total.count = total.count.saturating_add(more.count);
        total.size = total.size.max(more.size);
        total.severity = total.severity.max(more.severity);
    }

    /// Takes out the known findings, no more of one identity than were counted. What could not be checked stays,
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

    /// Counts off all of the finding's identities, or none.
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
