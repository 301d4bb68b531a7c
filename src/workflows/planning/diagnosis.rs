//! A finding, with the edits that would mend it.

use std::sync::Arc;

use super::model::profile::Profile;
use crate::disk::Source;
use crate::disk::repair::Edit;
use crate::report::Finding;

#[derive(Debug)]
pub struct Diagnosis {
    pub finding: Finding,
    /// Present only where there is exactly one right repair.
    pub mend: Option<Mend>,
}

#[derive(Debug)]
pub struct Mend {
    pub source: Arc<Source>,
    pub edits: Vec<Edit>,
}

impl Diagnosis {
    /// With edits, the finding is marked `fixable` and its advice points to the command.
    pub fn new(finding: Finding, source: &Arc<Source>, edits: Option<Vec<Edit>>, profile: &Profile) -> Self {
        let Some(edits) = edits.filter(|edits| !edits.is_empty()) else { return finding.into() };
        let fix = format!("{}; `{}` does this", finding.fix, fix_command(profile));
        Self {
            finding: Finding { fix, ..finding }.with("fixable", true),
            mend: Some(Mend { source: Arc::clone(source), edits }),
        }
    }
}

pub fn fix_command(profile: &Profile) -> &'static str {
    if profile.is_strict() { "plan-doctor fix --profile towline" } else { "plan-doctor fix" }
}

impl From<Finding> for Diagnosis {
    fn from(finding: Finding) -> Self {
        Self { finding, mend: None }
    }
}

impl AsMut<Finding> for Diagnosis {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}
