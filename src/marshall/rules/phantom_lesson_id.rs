use crate::marshall::fault::Fault;
use crate::marshall::inventory::{Fate, Inventory};
use crate::marshall::plan::Plan;
use crate::marshall::task::{Citation, Task};
use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};

pub static RULE: Rule = Rule {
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

/// Bounds the memory that one file can take. Those that are reported fail the run all the same.
const MAX_FINDINGS_PER_TASK: usize = 100_000;

pub fn check(plan: &Plan, task: &Task, inventory: &Inventory, warnings: &mut Vec<String>) -> Vec<Fault> {
    let is_phantom = |it: &&Citation| !inventory.is_live(&it.lesson) && !plan.own_lessons.contains(&it.lesson);
    let mut phantoms = task.citations().iter().filter(is_phantom);
    let faults = phantoms.by_ref().take(MAX_FINDINGS_PER_TASK).map(|it| fault(plan, task, it, inventory)).collect();
    let left_out = phantoms.count();
    if left_out > 0 {
        let (name, id, total) = (task.name(), &plan.id, MAX_FINDINGS_PER_TASK + left_out);
        warnings.push(format!(
            "{name} of plan {id} has {total} phantom citations; only the first {MAX_FINDINGS_PER_TASK} are reported"
        ));
    }
    faults
}

fn fault(plan: &Plan, task: &Task, citation: &Citation, inventory: &Inventory) -> Fault {
    let Citation { lesson, field, .. } = citation;
    let name = task.name();
    let (state, fix) = diagnosis(inventory.fate(lesson), inventory);
    let message = format!("the {field} of {name} cites lesson {}, which {state}", shortened(lesson.as_str()));
    let finding = Finding::new(&RULE, task.place_of(citation), message, fix)
        .with("plan_id", plan.id.as_str())
        .with("task_file", &*name)
        .with("token", lesson.as_str());
    let detail = format!(
        "Task file {name} references lesson-ID '{lesson}', which is not present in the live manage-lessons inventory."
    );
    Fault::new(finding).filed_in(plan.directory.as_deref(), format!("Phantom lesson-ID reference: {lesson}"), detail)
}

/// What is wrong with the lesson, and what to do about it.
fn diagnosis(fate: Option<&Fate>, inventory: &Inventory) -> (String, String) {
    let state = match fate {
        None => return ("is not in the lesson inventory".into(), "correct the id, or delete the reference".into()),
        Some(Fate::Superseded { by: Some(successor) }) if inventory.is_live(successor) => {
            return ("was superseded".into(), format!("cite its successor {successor}, or delete the reference"));
        }
        Some(Fate::Superseded { by: Some(successor) }) => format!("was superseded by {successor}, itself not live"),
        Some(Fate::Superseded { by: None }) => "was superseded".into(),
        Some(Fate::Removed) => "was removed".into(),
        Some(Fate::ConvertedToPlan) => "was turned into another plan".into(),
        Some(Fate::Marked(status)) => format!("has the status `{}`, not `active`", shortened(status)),
    };
    (state, "cite a live lesson, or delete the reference".into())
}
