//! One fault, at one place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::command::{Call, OwnCommand};
use super::location::Location;
use super::rule::{Rule, Severity};
use crate::disk::Source;
use crate::disk::repair::{Edit, Patch};

/// A message names this many things of a list, and counts the rest.
pub(super) const LISTED: usize = 5;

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
    /// The file that its repair writes.
    pub repaired_file: Option<PathBuf>,
    /// The command of ours that the advice names last, to which `check` adds `-C` for a project elsewhere.
    pub command: Option<Call>,
    /// It stands for something that could not be checked, so neither a baseline nor a base excuses it.
    pub is_unchecked: bool,
    /// The workflow's own next step puts it right, so an agent that is at work is not sent back for it.
    pub is_passing: bool,
    /// For a member of a list of files, the file that the whole list points at. An ignore of that covers them all.
    pub list_path: Option<PathBuf>,
    /// How many things collide. A collision that has grown is a new fault.
    pub size: Option<usize>,
    pub folding: Folding,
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
            repaired_file: None,
            command: None,
            is_unchecked: false,
            is_passing: false,
            list_path: None,
            size: None,
            folding: Folding::default(),
        }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self {
            label: Some(label.into()),
            ..self
        }
    }

    pub fn related(mut self, location: Location, label: impl Into<String>) -> Self {
        self.related.push((location, label.into()));
        self
    }

    /// Gives `fix` the edits that repair the finding, and names that `command` in the advice. With no edits, the
    /// finding stays as it is.
    pub fn repaired_by(self, command: OwnCommand, source: &Arc<Source>, edits: Vec<Edit>) -> Self {
        if edits.is_empty() {
            return self;
        }
        let patch = Some(Box::new(Patch {
            source: Arc::clone(source),
            edits,
        }));
        Self { patch, ..self }.repaired_in(source.path(), command)
    }

    /// Says that `command` does what the advice asks, by writing `file`.
    pub fn repaired_in(self, file: &Path, command: OwnCommand) -> Self {
        let advice = format!("{}; `{command}` does this", self.advice);
        Self {
            advice,
            repaired_file: Some(file.to_owned()),
            ..self
        }
        .names_command(command)
        .with("fixable", true)
    }

    /// Undoes [`Self::repaired_in`], and leaves the advice for a person to follow.
    pub fn withdraw_repair(&mut self) {
        let Some(call) = self.command.take() else { return };
        self.advice = self.advice.replace(&format!("; `{call}` does this"), "");
        self.patch = None;
        self.repaired_file = None;
        if let Some((_, fixable)) = self.keys.iter_mut().find(|(key, _)| *key == "fixable") {
            *fixable = false.into();
        }
    }

    pub fn is_fixable(&self) -> bool {
        self.key("fixable") == Some(&Value::Bool(true))
    }

    pub fn names_command(self, command: OwnCommand) -> Self {
        Self {
            command: Some(command.into()),
            ..self
        }
    }

    /// Changes the command that the advice names, in the advice too.
    pub fn respell_command(&mut self, change: impl FnOnce(&mut Call)) {
        let Some(call) = &mut self.command else { return };
        let old = format!("`{call}`");
        // The last mention is ours. An earlier one may be among the user's quoted words.
        if let Some(start) = self.advice.rfind(&old) {
            change(call);
            self.advice
                .replace_range(start..start + old.len(), &format!("`{call}`"));
        }
    }

    pub fn own_command(&self) -> Option<OwnCommand> {
        self.command.as_ref().map(|call| call.command)
    }

    pub fn unchecked(self) -> Self {
        Self {
            is_unchecked: true,
            ..self
        }
    }

    pub fn of_size(self, size: usize) -> Self {
        Self {
            size: Some(size),
            ..self
        }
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

/// A rule whose faults in one place read as one finding, as "phases 2, 3 and 5 are unticked".
#[derive(Debug)]
pub struct List {
    /// The naming key that tells the members apart, as `phase`.
    pub key: &'static str,
    /// The key that lists them all, as `phases`.
    pub plural: &'static str,
    /// The message and the advice for two or more members, given with their names.
    pub words: fn(&[Finding], &[String]) -> (String, String),
}

/// Which findings another one may be folded with.
#[derive(Clone, Debug, Default)]
pub struct Folding {
    pub(super) member_of: Option<(&'static List, PathBuf)>,
    pub(super) sign_of: Option<(PathBuf, u8)>,
    pub(super) consequence_of: Option<&'static Rule>,
}

impl Finding {
    /// Makes this the member `name` of a list: its rule's findings in the file or directory `scope`.
    pub fn member_of(mut self, list: &'static List, scope: impl Into<PathBuf>, name: impl Into<String>) -> Self {
        let name: String = name.into();
        self.folding.member_of = Some((list, scope.into()));
        self.with(list.key, name.as_str()).with(list.plural, vec![name])
    }

    /// Makes this one of several signs, of any rules, that `file` is stale. The reader sees the most severe, or of
    /// those the one with the lowest `rank`, and the others as its related places.
    pub fn sign_of(mut self, file: impl Into<PathBuf>, rank: u8) -> Self {
        self.folding.sign_of = Some((file.into(), rank));
        self
    }

    pub fn is_member(&self) -> bool {
        self.folding.member_of.is_some()
    }

    /// The plural key and the names of a list, if there are more than its message gives.
    pub fn long_list(&self) -> Option<(&'static str, Vec<&str>)> {
        let (list, _) = self.folding.member_of.as_ref()?;
        let names = self.key(list.plural)?.as_array().filter(|names| names.len() > LISTED)?;
        Some((list.plural, names.iter().filter_map(Value::as_str).collect()))
    }

    pub fn is_sign(&self) -> bool {
        self.folding.sign_of.is_some()
    }

    /// Says that mending the findings of `cause` would mend this one too.
    pub fn consequence_of(mut self, cause: &'static Rule) -> Self {
        self.folding.consequence_of = Some(cause);
        self
    }
}
