//! Rules that hold a task's checkbox to those of its subtasks.

use std::cell::LazyCell;

use super::reach::{Evidence, TaskReach};
use crate::repair::Edit;
use crate::report::text::{agree, numbered};
use crate::report::{CappedFindings, Finding, List, OwnCommand, Rule, Severity};
use crate::text::markdown::Markdown;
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
    why: "The next agent would start work that is finished. A task that has steps of its own or an open box below it, \
          or says that it is blocked, is not reported. Neither is a file that ticks no parent at all, where they only \
          serve as headings. `plan-doctor fix .` ticks the task, unless it or a subtask has a remark, a note or a mark \
          such as `[-]`.",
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
            format!(
                "{} are ticked, but each has a required subtask that is not",
                numbered("task", ids)
            ),
            advice.to_owned(),
        )
    },
};

static LEFT_UNTICKED: List = List {
    key: "task",
    plural: "tasks",
    words: |_, ids| {
        let message = format!(
            "{} are not ticked, but all of their subtasks are",
            numbered("task", ids)
        );
        (message, "tick each, unless it has work left".to_owned())
    },
};

/// `markdown` is that of the list's file.
pub fn check(list: &TaskList, markdown: &Markdown, may_repair: bool) -> Vec<Finding> {
    // Both rules need a ticked task beside an unticked one, and most features are finished or not begun.
    if list.tasks.iter().all(Task::is_done) || !list.tasks.iter().any(Task::is_done) {
        return Vec::new();
    }
    let outline = Outline::of(list);
    let reach = LazyCell::new(|| TaskReach::new(&outline, markdown));
    let uses_stars = list.tasks.iter().any(|task| task.is_starred);
    let ticks_parents = outline.ticks_parents();
    let mut findings = CappedFindings::default();
    for task in list.tasks.iter().filter(|task| !outline.is_repeated(task)) {
        if task.is_done() {
            findings.extend(subtask_open(&outline, task, uses_stars));
        } else if ticks_parents && lags_behind_subtasks(&outline, task) {
            findings.extend(parent_open(&outline, task, reach.evidence(task), may_repair));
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
    let (id, open_ids) = (
        list.id(parent),
        open.iter().map(|subtask| list.id(subtask)).collect::<Vec<_>>(),
    );
    let subtasks = numbered("subtask", &open_ids);
    let message = format!(
        "task {id} is ticked, but its {subtasks} {} not",
        agree(open.len(), "is", "are")
    );
    let advice = format!("tick what is done; otherwise untick task {id}, or mark the subtask optional as `[ ]*`");
    let finding = Finding::new(&SUBTASK_OPEN, list.locate(parent), message, advice);
    Some(
        finding
            .related(list.locate(first), "still open")
            .member_of(&TICKED_TOO_SOON, list.source.path(), id),
    )
}

fn is_test(text: &str) -> bool {
    says(text, &["test", "tests"]) || text.contains("测试") || text.contains("テスト")
}

fn lags_behind_subtasks(outline: &Outline, task: &Task) -> bool {
    let list = outline.list;
    // The hidden part of a file may hold more subtasks.
    if task.checkbox == Checkbox::Other || task.has_body || list.cut_short.is_some() {
        return false;
    }
    outline.is_parent(task) && outline.is_all_done_below(task) && !list.is_waived(task)
}

fn parent_open(outline: &Outline, parent: &Task, evidence: Evidence, may_repair: bool) -> Option<Finding> {
    let list = outline.list;
    let last = outline.subtasks(parent).last()?;
    let advice = match evidence {
        Evidence::Finished => "tick it",
        Evidence::Unclear => "tick it, unless a mark, remark or note on it or below it means that work is left",
        Evidence::WorkLeft => return None,
    };
    let id = list.id(parent);
    let message = format!("task {id} is not ticked, but all of its subtasks are");
    let finding = Finding::new(&PARENT_TASK_OPEN, list.locate(parent), message, advice)
        .related(list.locate(last), "its last subtask")
        .member_of(&LEFT_UNTICKED, list.source.path(), id);
    if evidence != Evidence::Finished || !may_repair {
        return Some(finding);
    }
    let tick = Edit::replace(parent.checkbox_span.clone(), "[x]");
    Some(finding.repaired_by(OwnCommand::FixHere, &list.source, vec![tick]))
}
