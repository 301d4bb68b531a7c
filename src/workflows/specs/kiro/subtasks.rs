//! Rules that hold a task's checkbox to those of its subtasks.

use crate::disk::repair::Edit;
use crate::report::text::{agree, numbered};
use crate::report::{CappedFindings, Finding, List, OwnCommand, Rule, Severity};
use crate::text::words::says;
use crate::workflows::specs::outline::Outline;
use crate::workflows::specs::task::{Checkbox, Task, TaskList};

pub static RULES: &[&Rule] = &[&SUBTASK_OPEN, &PARENT_TASK_OPEN];

static SUBTASK_OPEN: Rule = Rule {
    id: "subtask_open",
    severity: Severity::Warning,
    naming_keys: &["task"],
    summary: "A task is ticked, but one of its required subtasks is not.",
    why: "The next agent passes over the ticked task, so the subtask is never done. A subtask is not required if it \
          is starred or struck, or says that it is optional, deferred or the like. In a file that uses stars, a test \
          is not required either, because the star gets lost when a box is changed.",
    bad: "- [x] 1. Load the tiles\n  - [ ] 1.1 Cache them",
    good: "- [ ] 1. Load the tiles\n  - [ ] 1.1 Cache them",
};

static PARENT_TASK_OPEN: Rule = Rule {
    id: "parent_task_open",
    severity: Severity::Warning,
    naming_keys: &["task"],
    summary: "A task is not ticked, although all of its subtasks are.",
    why: "The next agent would start work that is finished. A task with notes or steps of its own is not reported. \
          Neither is a file that ticks no parent at all, where they only serve as headings. `plan-doctor fix .` ticks \
          the task, unless the file has a merge conflict.",
    bad: "- [ ] 2. Draw the route\n  - [x] 2.1 Join the points",
    good: "- [x] 2. Draw the route\n  - [x] 2.1 Join the points",
};

static TICKED_TOO_SOON: List = List {
    key: "task",
    plural: "tasks",
    words: |_, ids| {
        let advice =
            "tick each subtask that is done; otherwise untick its parent, or mark the subtask optional as `[ ]*`";
        (
            format!("{} are ticked, but each has a required subtask that is not", numbered("task", ids)),
            advice.to_owned(),
        )
    },
};

static LEFT_UNTICKED: List = List {
    key: "task",
    plural: "tasks",
    words: |_, ids| {
        (format!("{} are not ticked, but all of their subtasks are", numbered("task", ids)), "tick them".to_owned())
    },
};

pub fn check(list: &TaskList) -> Vec<Finding> {
    // Both rules need a ticked task beside an unticked one, and most features are finished or not begun.
    if list.tasks.iter().all(Task::is_done) || !list.tasks.iter().any(Task::is_done) {
        return Vec::new();
    }
    let outline = Outline::of(list);
    let uses_stars = list.tasks.iter().any(|task| task.is_starred);
    let ticks_parents = outline.ticks_parents();
    let mut findings = CappedFindings::default();
    for task in list.tasks.iter().filter(|task| !outline.is_repeated(task)) {
        if task.is_done() {
            findings.extend(subtask_open(&outline, task, uses_stars));
        } else if ticks_parents && task.checkbox != Checkbox::Other {
            findings.extend(parent_open(&outline, task));
        }
    }
    findings.into_vec()
}

fn subtask_open(outline: &Outline, parent: &Task, uses_stars: bool) -> Option<Finding> {
    let list = outline.list;
    let mut open = outline.subtasks(parent).to_vec();
    open.retain(|subtask| {
        let is_optional =
            || subtask.is_starred || (uses_stars && is_test(list.text(subtask))) || list.is_waived(subtask);
        subtask.checkbox == Checkbox::Empty && !outline.is_repeated(subtask) && !is_optional()
    });
    let first = open.first().filter(|_| !list.is_waived(parent))?;
    let (id, open_ids) = (list.id(parent), open.iter().map(|subtask| list.id(subtask)).collect::<Vec<_>>());
    let subtasks = numbered("subtask", &open_ids);
    let message = format!("task {id} is ticked, but its {subtasks} {} not", agree(open.len(), "is", "are"));
    let advice = format!("tick what is done; otherwise untick task {id}, or mark the subtask optional as `[ ]*`");
    let finding = Finding::new(&SUBTASK_OPEN, list.locate(parent), message, advice);
    Some(finding.related(list.locate(first), "still open").member_of(&TICKED_TOO_SOON, list.source.path(), id))
}

fn is_test(text: &str) -> bool {
    says(text, &["test", "tests"]) || text.contains("测试") || text.contains("テスト")
}

fn parent_open(outline: &Outline, parent: &Task) -> Option<Finding> {
    let list = outline.list;
    let last = outline.subtasks(parent).last()?;
    // The hidden part of a file may hold more subtasks.
    if parent.has_body || list.cut_short.is_some() || !outline.is_all_done_below(parent) || list.is_waived(parent) {
        return None;
    }
    let id = list.id(parent);
    let message = format!("task {id} is not ticked, but all of its subtasks are");
    let edits = if list.has_conflict { Vec::new() } else { vec![Edit::replace(parent.checkbox_span.clone(), "[x]")] };
    let finding = Finding::new(&PARENT_TASK_OPEN, list.locate(parent), message, "tick it")
        .related(list.locate(last), "its last subtask")
        .member_of(&LEFT_UNTICKED, list.source.path(), id);
    Some(finding.repaired_by(OwnCommand::FixHere, &list.source, edits))
}
