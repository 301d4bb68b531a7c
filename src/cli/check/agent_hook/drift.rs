//! Keeps the hook from speaking again each time that a drift grows or changes its shape.
//!
//! An agent that was told that the roadmap lags, and left it so, learns nothing when it lags by one more phase. Once it
//! has mended the roadmap, the next lag is news again. Only warnings drift: an error is always said.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::checker::is_loss;
use crate::disk::Project;
use crate::report::{Finding, Identity, Severity};

/// The drifts that the agent has been told of, and that it has not been seen to mend.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Drifts(BTreeSet<Identity>);

impl Drifts {
    /// Forgets the drifts that none of the session's faults, said or not, belongs to any more.
    pub fn forget_mended<'a>(&mut self, findings: impl Iterator<Item = &'a Finding>, project: &Project) {
        let lasting: BTreeSet<Identity> = findings.flat_map(|finding| drifts_of(finding, project)).collect();
        self.0.retain(|drift| lasting.contains(drift));
    }

    /// Takes out the findings of these drifts.
    pub fn take_known(&self, findings: &mut Vec<Finding>, project: &Project) -> Vec<Finding> {
        let is_known = |finding: &mut Finding| drifts_of(finding, project).any(|drift| self.0.contains(&drift));
        findings.extract_if(.., is_known).collect()
    }

    /// Notes the drifts of findings that are about to be said.
    pub fn note(&mut self, findings: &[Finding], project: &Project) {
        let drifts = findings.iter().filter_map(|finding| drift_of(finding, project));
        self.0.extend(drifts);
    }

    /// A warning may be left standing for good, so in later sessions it silences only its own rule in its file.
    pub fn note_from_earlier_session(&mut self, findings: &[Finding], project: &Project) {
        let drifts = findings.iter().filter_map(|finding| drift_of_rule(finding, project));
        self.0.extend(drifts);
    }
}

fn drifts_of(finding: &Finding, project: &Project) -> impl Iterator<Item = Identity> + use<> {
    drift_of(finding, project)
        .into_iter()
        .chain(drift_of_rule(finding, project))
}

fn drift_of_rule(finding: &Finding, project: &Project) -> Option<Identity> {
    Some(Identity {
        rule: finding.rule.id.to_owned(),
        ..drift_of(finding, project)?
    })
}

/// What the warnings have in common that a reader sees as one: a stale file, or a list.
fn drift_of(finding: &Finding, project: &Project) -> Option<Identity> {
    if finding.severity != Severity::Warning || is_loss(finding) {
        return None;
    }
    let file = Identity {
        path: project.relative(&finding.location.path),
        ..Identity::default()
    };
    if finding.group.is_some() {
        Some(file)
    } else if let Some(list) = Identity::of_file_list(finding, project) {
        Some(list)
    } else if finding.membership.is_some() {
        Some(Identity {
            rule: finding.rule.id.to_owned(),
            ..file
        })
    } else {
        None
    }
}
