//! One fault, at one place.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::advice::{Advice, OwnCommand};
use super::location::Location;
use super::rule::{Rule, Severity};
use crate::disk::Source;
use crate::repair::{Edit, FileFix, Fix, Grade};

pub(super) const FIXABLE: &str = "fixable";
const FIXABLE_LIKELY: &str = "fixable_likely";

/// One fault at one place, with what to do about it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub location: Location,
    /// What is wrong in the user's terms, naming both sides of a disagreement. It is one line, with no full stop.
    pub message: String,
    /// Reports call this `fix`.
    pub advice: Advice,
    /// A few words under the marked source.
    pub label: Option<String>,
    /// The other side of a disagreement, with its label.
    pub related: Vec<(Location, String)>,
    /// The rule's own keys, which stand beside the common ones.
    pub keys: Vec<(&'static str, Value)>,
    /// The key that lists the things that the finding stands for. See [`Self::standing_for`].
    pub plural_key: Option<&'static str>,
    pub fix: Option<Box<Fix>>,
    /// It stands for something that could not be checked, so neither a baseline nor a base accepts it.
    pub is_unchecked: bool,
    /// The workflow's own next step puts it right, so an agent that is at work is not sent back for it.
    pub is_transient: bool,
    /// The workflow may be between two writes of one step, so an agent hears of it only if it lasts another turn.
    pub may_be_mid_step: bool,
    /// How many things collide. A collision that has grown is a new fault.
    pub size: Option<usize>,
    pub membership: Option<ListMembership>,
    pub group: Option<FindingGroup>,
    /// Putting right the findings of that rule would put this one right too, so it is dropped beside them.
    pub consequence_of: Option<&'static Rule>,
}

/// How a rule's faults in one place read as one finding, as "phases 2, 3 and 5 are unticked".
#[derive(Debug)]
pub struct List {
    /// The naming key that tells the members apart, as `phase`.
    pub key: &'static str,
    /// The key that lists them all, as `phases`.
    pub plural: &'static str,
    /// Returns the message and the text of the advice for two or more members, which it is given with their names.
    pub words: fn(&[Finding], &[String]) -> (String, String),
}

/// The list that a finding is folded into. See [`Finding::member_of`].
#[derive(Clone, Debug)]
pub struct ListMembership {
    pub list: &'static List,
    pub path: PathBuf,
    /// The finding is the folded list, and some of its members have no fix.
    pub(super) lacks_fixes: bool,
}

/// The subject that a finding shares with those of other rules. See [`Finding::grouped_under`].
#[derive(Clone, Debug)]
pub struct FindingGroup {
    pub(super) subject: PathBuf,
    pub(super) rank: u8,
}

impl Finding {
    pub fn new(rule: &'static Rule, location: Location, message: impl Into<String>, advice: impl Into<Advice>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            location,
            message: message.into(),
            advice: advice.into(),
            label: None,
            related: Vec::new(),
            keys: Vec::new(),
            plural_key: None,
            fix: None,
            is_unchecked: false,
            is_transient: false,
            may_be_mid_step: false,
            size: None,
            membership: None,
            group: None,
            consequence_of: None,
        }
    }

    /// Whether an agent at work should hear of it. A project that has not begun lacks files as a matter of course.
    pub fn is_due(&self, has_begun: bool, is_file_there: impl FnOnce() -> bool) -> bool {
        if self.severity == Severity::Error {
            return has_begun || is_file_there();
        }
        has_begun && !self.is_transient
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn related(mut self, location: Location, label: impl Into<String>) -> Self {
        self.related.push((location, label.into()));
        self
    }

    pub fn unchecked(mut self) -> Self {
        self.is_unchecked = true;
        self
    }

    pub fn of_size(mut self, size: usize) -> Self {
        self.size = Some(size);
        self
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
        let (_, value) = self.keys.iter().find(|(name, _)| *name == key)?;
        Some(value)
    }

    /// Returns the rule's own keys as reports give them. `fixable` is stored as null to keep its place among them, and
    /// is filled in here because a fix may be withdrawn.
    pub fn reported_keys(&self) -> Vec<(&'static str, Value)> {
        let mut keys = self.keys.clone();
        for (key, value) in &mut keys {
            if *key == FIXABLE {
                *value = self.is_fixable().into();
            }
        }
        if self.fix_grade() == Some(Grade::Likely) {
            keys.push((FIXABLE_LIKELY, true.into()));
        }
        keys
    }

    /// Has reports give `fixable` as the next key. Its value follows from `fix`.
    pub fn reporting_fixable(self) -> Self {
        self.with(FIXABLE, Value::Null)
    }

    /// Ends the advice with a command of ours, between the words `before` and `after`.
    pub fn mentioning(mut self, before: &'static str, command: OwnCommand, after: &str) -> Self {
        self.advice.mention(before, command, after);
        self
    }

    /// Attaches a fix, and says in the advice that `command` makes it.
    pub fn with_fix(mut self, command: OwnCommand, fix: Fix) -> Self {
        self.advice.mention("; ", command, " does this");
        if let Some(mention) = &mut self.advice.mention {
            mention.call.is_likely = fix.grade == Grade::Likely;
        }
        self.fix = Some(Box::new(fix));
        self.reporting_fixable()
    }

    /// Attaches a sure fix that edits one file. With no edits, the finding stays as it is.
    pub fn repaired_by(self, command: OwnCommand, source: &Arc<Source>, edits: Vec<Edit>) -> Self {
        if edits.is_empty() {
            return self;
        }
        self.with_fix(command, Fix::sure(vec![FileFix::Edit(Arc::clone(source), edits)]))
    }

    /// Undoes [`Self::with_fix`], and leaves the advice for a person to follow.
    pub fn withdraw_fix(&mut self) {
        self.fix = None;
        self.advice.mention = None;
    }

    /// Returns the grade of repair that puts the whole finding right, if any does.
    pub fn fix_grade(&self) -> Option<Grade> {
        if matches!(&self.membership, Some(membership) if membership.lacks_fixes) {
            return None;
        }
        Some(self.fix.as_ref()?.grade)
    }

    /// Tells whether it has a sure fix.
    pub fn is_fixable(&self) -> bool {
        self.fix_grade() == Some(Grade::Sure)
    }

    /// Returns the files that its fix writes.
    pub fn fixed_files(&self) -> impl Iterator<Item = &Path> {
        self.fix.iter().flat_map(|fix| &fix.files).map(FileFix::path)
    }

    /// Lists under `plural` the values of the rule's last naming key that the finding stands for. Each gets an entry of
    /// its own in a baseline, so that putting one right does not make the others new, and one more is not hidden.
    pub fn standing_for(mut self, plural: &'static str, names: Vec<String>) -> Self {
        self.plural_key = Some(plural);
        self.with(plural, names)
    }

    /// Makes this the member `name` of a list of its rule's findings with the same `path`. That is the file or
    /// directory that holds them all or, in a list of files, the first file. An ignore of it covers the whole list.
    pub fn member_of(mut self, list: &'static List, path: impl Into<PathBuf>, name: impl Into<String>) -> Self {
        let name: String = name.into();
        self.membership = Some(ListMembership {
            list,
            path: path.into(),
            lacks_fixes: false,
        });
        if self.rule.naming_keys.last() == Some(&list.key) {
            self.plural_key = Some(list.plural);
        }
        self.with(list.key, name.as_str()).with(list.plural, vec![name])
    }

    /// Has this read as one with the findings, of any rule, that have the same `subject`, such as a stale file. The
    /// reader sees the most severe, or of those the one with the lowest `rank`, and the others as its related places.
    pub fn grouped_under(mut self, subject: impl Into<PathBuf>, rank: u8) -> Self {
        let subject = subject.into();
        self.group = Some(FindingGroup { subject, rank });
        self
    }
}

/// The policy can thus screen findings together with whatever travels beside them, such as the move of a row.
impl AsMut<Finding> for Finding {
    fn as_mut(&mut self) -> &mut Finding {
        self
    }
}

/// Returns how many of the findings take a repair of this grade.
pub fn count_fixable<'a>(findings: impl IntoIterator<Item = &'a Finding>, grade: Grade) -> usize {
    let grades = findings.into_iter().map(Finding::fix_grade);
    grades.filter(|found| *found == Some(grade)).count()
}

/// Returns errors, then warnings, then info, each in the report's own order.
pub fn worst_first(findings: &[Finding]) -> Vec<&Finding> {
    let mut ordered: Vec<&Finding> = findings.iter().collect();
    ordered.sort_by_key(|finding| Reverse(finding.severity));
    ordered
}
