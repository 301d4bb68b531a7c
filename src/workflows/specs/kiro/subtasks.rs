//! Holds the rules that compare a task's checkbox with those of its subtasks.

use std::cell::LazyCell;
use std::sync::Arc;

use super::evidence::{CompletionEvidence, CompletionReader};
use crate::repair::{Edit, FileFix, Fix};
use crate::report::text::{agree, numbered};
use crate::report::{CappedFindings, Finding, List, OwnCommand, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::text::words::says;
use crate::workflows::specs::task::{SpecTask, TaskCheckbox, TaskList, TaskOutline};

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
          or says that it is blocked, is not reported. In a file that ticks no parent it is info, once the file is \
          finished and if another feature does tick them. `plan-doctor fix .` ticks the task, unless it or a subtask \
          has a remark, a note or a mark such as `[~]`. After Kiro's `[-]`, or if a title has a subtitle, the repair \
          is likely.",
    bad: "- [ ] 2. Draw the route\n  - [x] 2.1 Join the points",
    good: "- [x] 2. Draw the route\n  - [x] 2.1 Join the points",
};

static TICKED_TOO_SOON: List = List {
    key: "task",
    plural: "tasks",
    words: |_, ids| {
        let advice =
            "tick each subtask that is done; otherwise untick its parent, or mark the subtask optional as `[ ]*`";
        let tasks = numbered("task", ids);
        let message = format!("{tasks} are ticked, but each has a required subtask that is not");
        (message, advice.to_owned())
    },
};

static LEFT_UNTICKED: List = List {
    key: "task",
    plural: "tasks",
    words: |_, ids| {
        let tasks = numbered("task", ids);
        let message = format!("{tasks} are not ticked, but all of their subtasks are");
        (message, "tick each, unless it has work left".to_owned())
    },
};

/// Runs both rules on `list`, which was read from `markdown`. `may_repair` looks at the disk, so it is asked late.
pub fn check(list: &TaskList, markdown: &Markdown, may_repair: impl FnOnce() -> bool) -> Vec<Finding> {
    // Both rules need a ticked task beside an unticked one, and most features are finished or not begun.
    if list.tasks.iter().all(SpecTask::is_done) || !list.tasks.iter().any(SpecTask::is_done) {
        return Vec::new();
    }
    let outline = TaskOutline::new(list);
    let evidence_reader = LazyCell::new(|| CompletionReader::new(&outline, markdown));
    let uses_stars = list.tasks.iter().any(|task| task.is_starred);
    let ticks_parents = outline.ticks_parents();
    if !ticks_parents && !is_finished(&outline) {
        return Vec::new();
    }
    let mut findings = CappedFindings::default();
    let mut lagging = Vec::new();
    for task in list.tasks.iter().filter(|task| !outline.is_repeated(task)) {
        if task.is_done() {
            findings.extend(subtask_open(&outline, task, uses_stars));
        } else if lags_behind_subtasks(&outline, task) {
            lagging.push((task, evidence_reader.read(task)));
        }
    }
    lagging.retain(|(_, evidence)| *evidence != CompletionEvidence::WorkLeft);
    let may_repair = !lagging.is_empty() && may_repair();
    let weakest = lagging.iter().map(|(_, evidence)| *evidence).max();
    for (task, evidence) in lagging {
        if ticks_parents {
            findings.extend(parent_open(&outline, task, evidence, may_repair));
        } else {
            // Ticking only some would turn the others into warnings.
            let finding = parent_open(&outline, task, weakest.unwrap_or(evidence), may_repair);
            findings.extend(finding.map(|finding| finding.severity(Severity::Info)));
        }
    }
    findings.into_vec()
}

/// Whether a finding is of a file that ticks no parent. It stands only if another feature of the project does.
pub fn rests_on_other_features(finding: &Finding) -> bool {
    finding.rule.id == PARENT_TASK_OPEN.id && finding.severity == Severity::Info
}

/// Whether no task is owed, except for the parents.
fn is_finished(outline: &TaskOutline) -> bool {
    let list = outline.list;
    let is_settled =
        |task: &SpecTask| task.is_done() || task.is_starred || outline.is_parent(task) || list.is_waived(task);
    list.unread.is_empty() && list.tasks.iter().all(is_settled)
}

fn subtask_open(outline: &TaskOutline, parent: &SpecTask, uses_stars: bool) -> Option<Finding> {
    let list = outline.list;
    let mut open = Vec::new();
    for &subtask in outline.subtasks(parent) {
        if subtask.checkbox != TaskCheckbox::Empty || outline.is_repeated(subtask) {
            continue;
        }
        let is_optional = subtask.is_starred || (uses_stars && is_test(&list.sentence(subtask)));
        if !is_optional && !list.is_waived(subtask) {
            open.push(subtask);
        }
    }
    if open.is_empty() || list.is_waived(parent) {
        return None;
    }
    let id = list.id(parent);
    let open_ids: Vec<&str> = open.iter().map(|subtask| list.id(subtask)).collect();
    let subtasks = numbered("subtask", &open_ids);
    let verb = agree(open.len(), "is", "are");
    let message = format!("task {id} is ticked, but its {subtasks} {verb} not");
    let advice = format!("tick what is done; otherwise untick task {id}, or mark the subtask optional as `[ ]*`");
    let finding = Finding::new(&SUBTASK_OPEN, list.locate(parent), message, advice)
        .related(list.locate(open[0]), "still open")
        .member_of(&TICKED_TOO_SOON, list.source.path(), id);
    Some(finding)
}

fn is_test(text: &str) -> bool {
    says(text, &["test", "tests"]) || text.contains("测试") || text.contains("テスト")
}

fn lags_behind_subtasks(outline: &TaskOutline, task: &SpecTask) -> bool {
    let list = outline.list;
    // The hidden part of a file may hold more subtasks.
    if task.checkbox == TaskCheckbox::Other || task.has_body || list.hiding_block.is_some() {
        return false;
    }
    outline.is_parent(task) && outline.is_all_done_below(task) && !list.is_waived(task)
}

fn parent_open(
    outline: &TaskOutline,
    parent: &SpecTask,
    evidence: CompletionEvidence,
    may_repair: bool,
) -> Option<Finding> {
    let list = outline.list;
    let last = outline.subtasks(parent).last()?;
    let advice = match evidence {
        CompletionEvidence::Finished | CompletionEvidence::SeemsFinished => "tick it",
        CompletionEvidence::Unclear => {
            "tick it, unless a mark, remark or note on it or below it means that work is left"
        }
        CompletionEvidence::WorkLeft => return None,
    };
    let id = list.id(parent);
    let message = format!("task {id} is not ticked, but all of its subtasks are");
    let finding = Finding::new(&PARENT_TASK_OPEN, list.locate(parent), message, advice)
        .related(list.locate(last), "its last subtask")
        .member_of(&LEFT_UNTICKED, list.source.path(), id);
    if evidence == CompletionEvidence::Unclear || !may_repair {
        return Some(finding);
    }
    let tick = Edit::replace(parent.checkbox_span.clone(), "[x]");
    let files = vec![FileFix::Edit(Arc::clone(&list.source), vec![tick])];
    let fix = match evidence {
        CompletionEvidence::Finished => Fix::sure(files),
        _ => Fix::likely("every subtask is ticked, and no title has a word for open work", files),
    };
    Some(finding.with_fix(OwnCommand::FixHere, fix))
}
