//! What every command returns. It knows no workflow, and prints nothing.

mod advice;
mod capped;
mod common_rules;
mod failure;
mod finding;
mod fold;
mod identity;
mod location;
mod rule;
pub mod text;

use serde_json::{Map, Value};

pub use advice::{Advice, AdviceKind, OwnCommand};
pub use capped::{CappedFindings, MOST_PER_TARGET, counts_only};
pub use common_rules::{CHECK_BLOCKED, FILE_UNREADABLE, MERGE_CONFLICT_MARKER, REQUIREMENT_ID_DUPLICATE};
pub use failure::{COULD_NOT_RUN, Failure};
pub use finding::{Finding, List, count_fixable, worst_first};
pub use fold::{drop_consequences, fold, folded_count, long_list};
pub use identity::{AcceptedFindings, Allowance, Identity};
pub use location::Location;
pub use rule::{Rule, Severity, Threshold};

/// The outcome of a command, which every format is rendered from.
#[derive(Debug, Default)]
pub struct Report {
    /// Their order is the same in every run.
    pub findings: Vec<Finding>,
    /// The command's own keys, which stand beside the common ones in JSON and TOON.
    pub fields: Map<String, Value>,
    /// Text that is no finding, for the formats that show neither `fields` nor `text`.
    pub notes: Vec<String>,
    /// How many findings an `[[ignore]]` hid.
    pub ignored: usize,
    /// The commit that the findings are new since.
    pub merge_base: Option<String>,
    /// Whether the run exits 1.
    pub failed: bool,
    /// A repair that was refused or failed. The run exits 1, and the rest of the report stands.
    pub refusal: Option<Failure>,
    /// The refusal is an I/O error that came too late to stop the work, so the run exits as that error does.
    pub could_not_finish: bool,
    /// What the text format prints around the findings.
    pub text: text::Page,
    /// The whole TOON document, for a command whose callers fix its keys and their order.
    pub toon_layout: Option<Map<String, Value>>,
}

impl Report {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }

    pub fn exit_code(&self) -> u8 {
        if self.could_not_finish {
            COULD_NOT_RUN
        } else {
            u8::from(self.failed || self.refusal.is_some())
        }
    }
}
