//! A finding together with the Q-Gate record that it leads to.

use std::path::Path;

use super::qgate::{Filing, Record};
use crate::disk::ReadError;
use crate::report::Finding;

pub struct Fault {
    pub finding: Finding,
    /// `None` for a fault that has no plan to be filed under by its nature.
    pub filing: Option<Filing>,
}

impl Fault {
    pub(super) fn new(finding: Finding) -> Self {
        // plan-marshall's callers read the rule from `reason`.
        let reason = finding.rule.id;
        Self {
            finding: finding.with("reason", reason),
            filing: None,
        }
    }

    /// A directory or lesson that could not be read, so that something went unchecked.
    pub(super) fn unreadable(path: &Path, cause: &ReadError) -> Self {
        Self::new(Finding::unreadable(path, cause))
    }

    /// `title` and `detail` are what plan-marshall de-duplicates on, so their wording is fixed.
    pub(super) fn filed_in(self, plan_directory: Option<&Path>, title: String, detail: String) -> Self {
        let file_path = self
            .finding
            .key("task_file")
            .and_then(|name| name.as_str())
            .map(str::to_owned);
        let record = Record {
            title,
            detail,
            file_path,
            severity: self.finding.rule.severity,
        };
        Self {
            filing: Some(Filing {
                plan_directory: plan_directory.map(Path::to_owned),
                record,
            }),
            ..self
        }
    }
}

impl AsMut<Finding> for Fault {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}
