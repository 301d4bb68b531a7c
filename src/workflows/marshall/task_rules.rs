//! Holds the rules that judge a plan's task files.

use super::finding::ScanFinding;
use super::inventory::{LessonInventory, Retirement};
use super::plan::MarshallPlan;
use super::reading::JsonFileError;
use super::task::{LessonCitation, TaskFile};
use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::text::json::Invalid;

pub static RULES: &[&Rule] = &[&PHANTOM_LESSON_ID, &TASK_FILE_UNREADABLE];

static PHANTOM_LESSON_ID: Rule = Rule {
    id: "phantom_lesson_id",
    severity: Severity::Warning,
    naming_keys: &["token"],
    summary: "A task cites a lesson that is not live.",
    why: "The agent that runs the task will look the lesson up and find nothing, or advice that was withdrawn. An id \
          such as 2026-03-04-10-001 in a task's title or description must name a lesson whose status is active, or one \
          that was turned into this very plan and lies in its directory as lesson-ID.md. Each occurrence is a finding.",
    bad: "lessons-learned/2026-03-04-10-001.md\n\
          plans/retry/tasks/TASK-001.json    {\"title\": \"Apply lesson 2026-03-04-10-007\"}",
    good: "lessons-learned/2026-03-04-10-001.md\n\
           plans/retry/tasks/TASK-001.json    {\"title\": \"Apply lesson 2026-03-04-10-001\"}",
};

pub static TASK_FILE_UNREADABLE: Rule = Rule {
    id: "task_file_unreadable",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A task file is not a readable JSON object.",
    why: "The task could not be checked, and plan-marshall cannot run it either. The usual causes are a write that was \
          cut short, a merge conflict, and an editor that adds a byte-order mark or saves in another encoding than \
          UTF-8. The other task files are still checked.",
    bad: "plans/retry/tasks/TASK-001.json    {\"title\": \"Add a retry bud",
    good: "plans/retry/tasks/TASK-001.json    {\"title\": \"Add a retry budget\"}",
};

/// This bounds the memory that findings take.
const PHANTOMS_PER_RUN: usize = 100_000;
/// Past that bound a task still gets this many, so that none passes in silence.
const PHANTOMS_PER_LATER_TASK: usize = 3;

/// Checks the tasks of `plans`, and adds a warning if there are too many phantom citations to report.
pub fn check(plans: &[MarshallPlan], inventory: &LessonInventory, warnings: &mut Vec<String>) -> Vec<ScanFinding> {
    let mut findings = Vec::new();
    let mut phantoms = 0;
    let mut reported = 0;
    for plan in plans {
        for task in &plan.tasks_to_check {
            findings.extend(task_file_unreadable(plan, task));
            let limit = PHANTOMS_PER_RUN.max(reported + PHANTOMS_PER_LATER_TASK);
            for citation in task.citations() {
                if inventory.is_live(&citation.lesson) || plan.converted_lessons.contains(&citation.lesson) {
                    continue;
                }
                phantoms += 1;
                if reported < limit {
                    reported += 1;
                    findings.push(phantom_lesson_id(plan, task, citation, inventory));
                }
            }
        }
        if let Some((directory, cause)) = &plan.unreadable_directory {
            let finding = Finding::unreadable(directory, cause).with("plan_id", plan.id.as_str());
            findings.push(ScanFinding::new(finding));
        }
    }
    if reported < phantoms {
        warnings.push(format!(
            "there are {phantoms} phantom citations; only {reported} are reported"
        ));
    }
    findings
}

fn phantom_lesson_id(
    plan: &MarshallPlan,
    task: &TaskFile,
    citation: &LessonCitation,
    inventory: &LessonInventory,
) -> ScanFinding {
    let LessonCitation { lesson, field, .. } = citation;
    let mut advice = "cite a live lesson, or delete the reference".to_owned();
    let state = match inventory.retirement(lesson) {
        None => {
            advice = "correct the id, or delete the reference".into();
            "is not in the lesson inventory".into()
        }
        Some(Retirement::Superseded(Some(successor))) if inventory.is_live(successor) => {
            advice = format!("cite its successor {successor}, or delete the reference");
            "was superseded".into()
        }
        Some(Retirement::Superseded(Some(successor))) => format!("was superseded by {successor}, itself not live"),
        Some(Retirement::Superseded(None)) => "was superseded".into(),
        Some(Retirement::Removed) => "was removed".into(),
        Some(Retirement::ConvertedToPlan) => "was turned into another plan".into(),
        Some(Retirement::Inactive(status)) => format!("has the status `{}`, not `active`", shortened(status)),
    };
    let name = task.name();
    let short_id = shortened(lesson.as_str());
    let message = format!("the {field} of {name} cites lesson {short_id}, which {state}");
    let finding = Finding::new(&PHANTOM_LESSON_ID, task.locate(citation), message, advice)
        .with("plan_id", plan.id.as_str())
        .with("task_file", &*name)
        .with("token", lesson.as_str());
    let title = format!("Phantom lesson-ID reference: {lesson}");
    let detail = format!(
        "Task file {name} references lesson-ID '{lesson}', which is not present in the live manage-lessons inventory."
    );
    ScanFinding::with_record(finding, plan.directory.as_deref(), title, detail)
}

fn task_file_unreadable(plan: &MarshallPlan, task: &TaskFile) -> Option<ScanFinding> {
    let error = task.content.as_ref().err()?;
    let name = task.name();
    let message = format!("cannot read {name}: {}", error.cause);
    let advice = match error.cause {
        JsonFileError::File(_) => "make it a readable file, or move it out of tasks/",
        JsonFileError::ByteOrderMark(_) | JsonFileError::NotUtf8 => "save it as UTF-8 without a byte-order mark",
        JsonFileError::Json(Invalid::Syntax(_)) => "correct the JSON",
        JsonFileError::Json(Invalid::NotObject | Invalid::TooDeep) => "put what it says into one plain JSON object",
        JsonFileError::Json(Invalid::Empty) => "write the task again",
    };
    let finding = Finding::new(&TASK_FILE_UNREADABLE, error.location.clone(), message, advice)
        .unchecked()
        .with("plan_id", plan.id.as_str())
        .with("task_file", &*name);
    let title = format!("Unreadable task file: {name}");
    let detail = format!("Task file {name} is not a readable JSON object.");
    Some(ScanFinding::with_record(
        finding,
        plan.directory.as_deref(),
        title,
        detail,
    ))
}
