//! Pairs a finding with the Q-Gate record that it leads to.

use std::path::Path;

use serde_json::Value;

use super::qgate::QGateRecord;
use crate::report::Finding;

/// A finding of a scan, with the record that is filed for it unless the policy drops it.
pub struct ScanFinding {
    pub finding: Finding,
    /// This is `None` for a kind of finding that belongs to no plan.
    pub record: Option<QGateRecord>,
}

impl ScanFinding {
    pub(super) fn new(finding: Finding) -> Self {
        // plan-marshall's callers read the rule from `reason`.
        let reason = finding.rule.id;
        Self {
            finding: finding.with("reason", reason),
            record: None,
        }
    }

    /// plan-marshall de-duplicates on `title` and `detail`, so their wording is fixed.
    pub(super) fn with_record(finding: Finding, plan_directory: Option<&Path>, title: String, detail: String) -> Self {
        let record = Some(QGateRecord {
            plan_directory: plan_directory.map(Path::to_owned),
            title,
            detail,
            file_path: finding.key("task_file").and_then(Value::as_str).map(str::to_owned),
            severity: finding.rule.severity,
        });
        Self {
            record,
            ..Self::new(finding)
        }
    }
}

impl AsMut<Finding> for ScanFinding {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}
