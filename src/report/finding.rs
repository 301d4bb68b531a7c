//! One fault, at one place.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::location::Location;
use super::rule::{Rule, Severity};
use crate::disk::Source;
use crate::disk::repair::{Edit, Patch};

pub static FILE_UNREADABLE: Rule = Rule {
    id: "file_unreadable",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "A file or directory could not be read.",
    why: "What was not read was not checked, so the run cannot pass. The cause is named: permissions, a broken link, \
          a pipe or device, or a file over 16 MiB. The other files are still checked.",
    bad: "backlog/0007-export.md -> /dev/zero",
    good: "backlog/0007-export.md    (a regular file)",
};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub location: Location,
    /// What is wrong in the user's terms, naming both sides of a disagreement. One line, with no final full stop.
    pub message: String,
    /// The next thing to do. Reports call it `fix`.
    pub advice: String,
    /// A few words under the marked source.
    pub label: Option<String>,
    /// The other side of a disagreement, with its label.
    pub related: Vec<(Location, String)>,
    /// The rule's own keys, which stand beside the common ones.
    pub keys: Vec<(&'static str, Value)>,
    /// Present only where there is exactly one right repair.
    pub patch: Option<Box<Patch>>,
}

impl Finding {
    pub fn new(rule: &'static Rule, location: Location, message: impl Into<String>, advice: impl Into<String>) -> Self {
        let (message, advice) = (message.into(), advice.into());
        Self {
            rule,
            severity: rule.severity,
            location,
            message,
            advice,
            label: None,
            related: Vec::new(),
            keys: Vec::new(),
            patch: None,
        }
    }

    pub fn unreadable(path: &Path, cause: &impl Display) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let advice = "make it readable, then run the command again";
        Self::new(&FILE_UNREADABLE, Location::path(path), format!("cannot read {name}: {cause}"), advice)
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn related(mut self, location: Location, label: impl Into<String>) -> Self {
        self.related.push((location, label.into()));
        self
    }

    /// Gives `fix` edits that repair all of the finding, and names that `command` in the advice. With no edits,
    /// the finding stays as it is.
    pub fn repaired_by(self, command: &str, source: &Arc<Source>, edits: Vec<Edit>) -> Self {
        if edits.is_empty() {
            return self;
        }
        let advice = format!("{}; `{command}` does this", self.advice);
        Self { advice, ..self }.with("fixable", true).with_patch(source, edits)
    }

    /// Gives `fix` edits without calling the finding `fixable`, for those that repair only a part of it.
    pub fn with_patch(self, source: &Arc<Source>, edits: Vec<Edit>) -> Self {
        Self { patch: Some(Box::new(Patch { source: Arc::clone(source), edits })), ..self }
    }

    /// Adds a key, or replaces its value.
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        match self.keys.iter_mut().find(|(name, _)| *name == key) {
            Some((_, slot)) => *slot = value.into(),
            None => self.keys.push((key, value.into())),
        }
        self
    }

    pub fn key(&self, key: &str) -> Option<&Value> {
        self.keys.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }
}

/// Errors, then warnings, then info, each in the report's own order.
pub fn worst_first(findings: &[Finding]) -> Vec<&Finding> {
    let mut ordered: Vec<&Finding> = findings.iter().collect();
    ordered.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    ordered
}

/// Lets the policy screen findings together with whatever travels beside them, such as the move of a row.
impl AsMut<Finding> for Finding {
    fn as_mut(&mut self) -> &mut Finding {
        self
    }
}
