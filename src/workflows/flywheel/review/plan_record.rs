//! Reads and writes `reviewer-NAME.plan.json`, which says what plan a saved review is of.

use std::path::Path;
use std::{fmt::Write, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::answer::Answer;
use super::plan::ReviewedPlan;
use crate::disk::{ReadError, Source, write};
use crate::report::Failure;

const VERSION: u64 = 1;

/// A record that ties one answer to one plan. It stops applying when the answer is replaced by hand.
#[derive(Debug, Deserialize, Serialize)]
pub struct PlanRecord {
    version: u64,
    /// The plan's file name is for messages. Only the plan's text is compared.
    pub plan: String,
    plan_sha256: String,
    answer_sha256: String,
}

impl PlanRecord {
    pub fn new(plan: &ReviewedPlan, answer: &Answer) -> Self {
        let file_name = plan.path().file_name().unwrap_or_default();
        Self {
            version: VERSION,
            plan: file_name.to_string_lossy().into_owned(),
            plan_sha256: digest(plan.text()),
            answer_sha256: digest(&answer.text()),
        }
    }

    /// Returns `None` if there is no record at `path`, or if it is of another answer.
    pub fn read(path: &Path, answer: &Answer) -> Result<Option<Self>, Failure> {
        let name = path.display();
        let unreadable = |cause: String| Failure::new("io_error", format!("cannot read {name}: {cause}; move it away"));
        let source = match Source::read(path) {
            Ok(source) => source,
            Err(ReadError::NotFound) => return Ok(None),
            Err(cause) => return Err(unreadable(cause.to_string())),
        };
        let document: Value = serde_json::from_str(source.text()).map_err(|cause| unreadable(cause.to_string()))?;
        let version = &document["version"];
        if version != VERSION {
            let message = format!(
                "{name} has `version` {version}, and this release reads {VERSION}; \
                 upgrade plan-doctor, or move the file away"
            );
            return Err(Failure::new("unknown_version", message));
        }
        let record: Self = serde_json::from_value(document).map_err(|cause| unreadable(cause.to_string()))?;
        if record.answer_sha256 == digest(&answer.text()) {
            Ok(Some(record))
        } else {
            Ok(None)
        }
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        write::atomically(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }

    pub fn is_of(&self, plan: &ReviewedPlan) -> bool {
        self.plan_sha256 == digest(plan.text())
    }
}

/// Line endings and spaces at the end of a line do not count, since git and editors change them.
fn digest(text: &str) -> String {
    let mut hasher = Sha256::new();
    for line in text.trim_end().lines() {
        hasher.update(line.trim_end());
        hasher.update("\n");
    }
    let mut hex = String::new();
    for byte in hasher.finalize() {
        let _ = write!(hex, "{byte:02x}");
    }
    hex
}
