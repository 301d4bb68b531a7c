//! Holds the rules that Spec Kit and Kiro share.

use std::collections::HashMap;

use super::other_lists::OtherTaskFile;
use super::task::{SpecTask, TaskList, UnreadTask};
use crate::disk::Source;
use crate::report::text::{agree, counted, listed, numbered};
use crate::report::{CHECK_BLOCKED, CappedFindings, Finding, List, Location, REQUIREMENT_ID_DUPLICATE, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::text::words::letters;

pub static RULES: &[&Rule] = &[
    &TASK_ID_DUPLICATE,
    &REQUIREMENT_ID_DUPLICATE,
    &REQUIREMENT_UNKNOWN,
    &TASKS_HIDDEN,
    &TASKS_NOT_READ,
    &DOCUMENT_EMPTY,
];

static TASK_ID_DUPLICATE: Rule = Rule {
    id: "task_id_duplicate",
    severity: Severity::Warning,
    naming_keys: &["task"],
    summary: "One task id stands for two tasks, or is both ticked and open.",
    why: "Agents, commits and other tasks name a task by its id, so the wrong one gets done or ticked. Exact copies \
          and struck tasks are fine. So are Spec Kit's repeats under a heading such as Parallel Example or Summary, \
          and a Kiro list that starts again at 1 under its own heading.",
    bad: "- [x] T002 Draw the hall\n- [ ] T002 Take the card",
    good: "- [x] T002 Draw the hall\n- [ ] T003 Take the card",
};

static REQUIREMENT_UNKNOWN: Rule = Rule {
    id: "requirement_unknown",
    severity: Severity::Warning,
    naming_keys: &["target"],
    summary: "A task or design cites a requirement that its feature does not have.",
    why: "The requirement was removed or renumbered, or never written, so the agent builds from a guess. In Spec Kit \
          this is info, because an unknown `FR-` id is usually another feature's. A Kiro feature is skipped if its \
          requirements have no numbers, or numbers such as `2.1` or `2a`.",
    bad: "requirements.md:  ### Requirement 1    (with two criteria)\ntasks.md:         - _Requirements: 1.4_",
    good: "requirements.md:  ### Requirement 1    (with two criteria)\ntasks.md:         - _Requirements: 1.2_",
};

static TASKS_HIDDEN: Rule = Rule {
    id: "tasks_hidden",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "Three or more tasks have a box and an id, but damage keeps them from being read.",
    why: "They lie in a code fence, stand behind a stray character or have lost their dash, so tools count the \
          progress without them. A fence that repeats tasks from elsewhere in the file is fine.",
    bad: "[x] T001 Create the seat table\n[x] T002 Draw the hall\n[ ] T003 Take the card",
    good: "- [x] T001 Create the seat table\n- [x] T002 Draw the hall\n- [ ] T003 Take the card",
};

static DOCUMENT_EMPTY: Rule = Rule {
    id: "document_empty",
    severity: Severity::Warning,
    naming_keys: &["file"],
    summary: "A spec, plan or design is blank, although a later document of its feature is written.",
    why: "A failed write leaves this, and the next agent builds without the document. Its text may be in git's history.",
    bad: "plan.md:\ntasks.md:  - [x] T001 Create the seat table",
    good: "plan.md:   One table holds every seat.\ntasks.md:  - [x] T001 Create the seat table",
};

static TASKS_NOT_READ: Rule = Rule {
    id: "tasks_not_read",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "Tasks of a feature could not be read, so they were not checked.",
    why: "A task is a checkbox item that starts with its id: `T001` in Spec Kit, `1.` or `1.1` in Kiro. Other forms \
          are no fault, but must not look as if they had passed. This is also reported when a code fence or comment \
          that is never closed hides tasks, and for a file such as tasks-phase2.md, since only tasks.md is read.",
    bad: "### T001: Create the seat table",
    good: "- [ ] T001 Create the seat table",
};

static DUPLICATE_TASKS: List = List {
    key: "task",
    plural: "tasks",
    words: |_, ids| {
        let advice = "give each later task an id of its own, or delete it if it is a stale copy";
        let message = format!("the task ids {} are each used more than once", listed(ids));
        (message, advice.to_owned())
    },
};

static DUPLICATE_REQUIREMENTS: List = List {
    key: "id",
    plural: "ids",
    words: |_, ids| {
        let advice = "give each later one a number of its own, and correct the tasks that cite it";
        let message = format!("{} are each declared more than once", numbered("requirement", ids));
        (message, advice.to_owned())
    },
};

static UNKNOWN_REQUIREMENTS: List = List {
    key: "target",
    plural: "targets",
    words: |_, targets| {
        let advice = "cite the requirements that are meant, or add the missing ones";
        let requirements = numbered("requirement", targets);
        let message = format!("{requirements} are cited, but this feature has none of them");
        (message, advice.to_owned())
    },
};

pub fn check_tasks(list: &TaskList) -> Vec<Finding> {
    let mut findings = duplicate_tasks(list);
    findings.extend(tasks_hidden(list).or_else(|| tasks_not_read(list)));
    findings
}

fn tasks_hidden(list: &TaskList) -> Option<Finding> {
    if !list.has_hidden_tasks() {
        return None;
    }
    let hidden: Vec<&UnreadTask> = list.unread.iter().filter(|task| task.is_hidden).collect();
    let mut ids = Vec::new();
    for task in &hidden {
        ids.extend(task.id.clone().map(|id| &list.source.text()[id]));
    }
    let message = format!("{} tasks have a box, but are not read: {}", ids.len(), listed(&ids));
    let advice = match list.hiding_block {
        Some(block) => format!("close the {} that opens on line {}", block.name(), block.line()),
        None => format!("write each as `{}`, outside any code fence", list.numbering.example()),
    };
    let location = Location::span(&list.source, hidden[0].line.clone());
    Some(Finding::new(&TASKS_HIDDEN, location, message, advice).with("count", ids.len()))
}

fn tasks_not_read(list: &TaskList) -> Option<Finding> {
    if let Some(unclosed) = list.hiding_block {
        let what = unclosed.name();
        let message = format!("this {what} is never closed, so the tasks below it were not checked");
        let location = Location::line(&list.source, unclosed.line());
        let advice = format!("close the {what}");
        return Some(Finding::new(&TASKS_NOT_READ, location, message, advice));
    }
    let advice = format!("to have them checked, write tasks as `{}`", list.numbering.example());
    if list.tasks.is_empty() {
        let message = "no task was recognised in tasks.md, so none was checked";
        let location = Location::path(list.source.path());
        return Some(Finding::new(&TASKS_NOT_READ, location, message, advice));
    }
    let location = Location::span(&list.source, list.unread.first()?.line.clone());
    let count = list.unread.len();
    let verbs = agree(count, "looks like a task, but was", "look like tasks, but were");
    let message = format!("{} of tasks.md {verbs} not read", counted(count, "line"));
    Some(Finding::new(&TASKS_NOT_READ, location, message, advice).with("count", count))
}

pub fn tasks_elsewhere(file: &OtherTaskFile) -> Finding {
    let count = file.tasks.len();
    let verbs = agree(
        count,
        "lies outside tasks.md, and was",
        "lie outside tasks.md, and were",
    );
    let message = format!("{} {verbs} not read", counted(count, "task"));
    let advice = "to have them checked and counted, move the tasks of this file into tasks.md";
    Finding::new(&TASKS_NOT_READ, Location::path(&file.path), message, advice).with("count", count)
}

/// `name` is the file name of `blank`, and `later` that of a document that was made from it.
pub fn document_empty(blank: &Source, name: &str, later: &str) -> Finding {
    let message = format!("{name} is empty, although {later} is written");
    let advice = "restore it from git's history; otherwise write it again, or delete it";
    Finding::new(&DOCUMENT_EMPTY, Location::path(blank.path()), message, advice).with("file", name)
}

/// A fence or comment that is never closed may hide requirements, so nothing can be said to be missing from the file.
pub fn requirements_hidden(markdown: &Markdown) -> Option<Finding> {
    let source = markdown.source();
    let unclosed = markdown.unclosed()?;
    let mut hidden_lines = source.lines().skip(unclosed.line());
    if hidden_lines.all(|line| line.text.trim().is_empty()) {
        return None;
    }
    let what = unclosed.name();
    let name = source.path().file_name()?.to_string_lossy();
    let message = format!("this {what} is never closed, so references to {name} were not checked");
    let location = Location::line(source, unclosed.line());
    let finding = Finding::new(&CHECK_BLOCKED, location, message, format!("close the {what}"));
    Some(finding.with("check", "references").with("needs", name))
}

fn duplicate_tasks(list: &TaskList) -> Vec<Finding> {
    let mut tasks: Vec<&SpecTask> = list.tasks.iter().filter(|task| !task.is_struck).collect();
    tasks.sort_by_key(|task| (task.list_number, list.id(task)));
    let mut findings = CappedFindings::default();
    for same_id in tasks.chunk_by(|a, b| a.list_number == b.list_number && list.id(a) == list.id(b)) {
        if same_id.len() > 1
            && let Some(finding) = duplicate_task(list, same_id[0], &same_id[1..])
        {
            findings.push(finding.of_size(same_id.len()));
        }
    }
    let mut findings = findings.into_vec();
    findings.sort_by_key(|finding| finding.location.line);
    findings
}

/// Reports the first of `repeats` that is no exact copy of `first`.
fn duplicate_task(list: &TaskList, first: &SpecTask, repeats: &[&SpecTask]) -> Option<Finding> {
    let id = list.id(first);
    let first_words = letters(&list.sentence(first));
    for later in repeats {
        let (message, advice) = if letters(&list.sentence(later)) != first_words {
            let advice = "give this task an id of its own, or delete it if it is a stale copy";
            (format!("the id {id} is used for different tasks"), advice)
        } else if later.is_done() != first.is_done() {
            let advice = "delete the copy that is out of date";
            (format!("task {id} is listed twice, once ticked and once not"), advice)
        } else {
            continue;
        };
        let finding = Finding::new(&TASK_ID_DUPLICATE, list.locate(later), message, advice)
            .related(list.locate(first), format!("{id} is first used here"));
        return Some(finding.member_of(&DUPLICATE_TASKS, list.source.path(), id));
    }
    None
}

/// Gathers the repeated requirement ids of one file, each as one finding.
#[derive(Default)]
pub struct RepeatedRequirements {
    findings: CappedFindings,
    /// This counts how often each repeated id is declared.
    sizes: HashMap<String, usize>,
}

impl RepeatedRequirements {
    pub fn add(&mut self, id: &str, first: Location, later: Location) {
        if let Some(size) = self.sizes.get_mut(id) {
            *size += 1;
            return;
        }
        let file = later.path.clone();
        let message = format!("requirement {id} is declared more than once");
        let advice = "give this one a number of its own, and correct the tasks that cite it";
        let finding = Finding::new(&REQUIREMENT_ID_DUPLICATE, later, message, advice)
            .related(first, format!("{id} is first declared here"))
            .member_of(&DUPLICATE_REQUIREMENTS, file, id);
        self.sizes.insert(id.to_owned(), 2);
        self.findings.push(finding);
    }

    pub fn into_findings(self) -> Vec<Finding> {
        let mut findings = self.findings.into_vec();
        for finding in &mut findings {
            if let Some(serde_json::Value::String(id)) = finding.key(DUPLICATE_REQUIREMENTS.key) {
                finding.size = self.sizes.get(id).copied();
            }
        }
        findings
    }
}

/// `contradiction` completes "requirement 3.1 is cited, but ...".
pub fn unknown_requirement(location: Location, target: &str, contradiction: &str) -> Finding {
    let file = location.path.clone();
    let message = format!("requirement {target} is cited, but {contradiction}");
    let advice = "cite the requirement that is meant, or add the missing one";
    Finding::new(&REQUIREMENT_UNKNOWN, location, message, advice).member_of(&UNKNOWN_REQUIREMENTS, file, target)
}
