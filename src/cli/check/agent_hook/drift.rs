//! Keeps the hook from speaking again each time that a drift grows or changes its shape.
//!
//! An agent that was told that the roadmap lags, and left it so, learns nothing when it lags by one more phase. Once it
//! has mended the roadmap, the next lag is news again. Only warnings drift: an error is always said.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::check::PipelineOutcome;
use crate::disk::Project;
use crate::report::{Finding, Identity, Severity};

/// The drifts that the agent has been told of, and that it has not been seen to mend.
#[derive(Default, Deserialize, Serialize)]
pub struct Drifts(BTreeSet<Identity>);

impl Drifts {
    /// Forgets the drifts that are gone. `outcome` must hold all of the session's faults, reported or not.
    pub fn forget_mended(&mut self, outcome: &PipelineOutcome, project: &Project) {
        let findings = outcome.sections.iter().flat_map(|section| &section.findings);
        let lasting: BTreeSet<Identity> = findings.filter_map(|finding| drift_of(finding, project)).collect();
        self.0.retain(|drift| lasting.contains(drift));
    }

    /// Leaves out the findings of these drifts, and notes the drifts of the others, which are about to be said.
    pub fn keep_only_news(&mut self, findings: &mut Vec<Finding>, project: &Project) {
        findings.retain(|finding| drift_of(finding, project).is_none_or(|drift| !self.0.contains(&drift)));
        self.0
            .extend(findings.iter().filter_map(|finding| drift_of(finding, project)));
    }
}

/// What the warnings have in common that a reader sees as one: a stale file, or a list.
fn drift_of(finding: &Finding, project: &Project) -> Option<Identity> {
    if finding.severity != Severity::Warning {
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
