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

pub fn check<'a>(plan: &'a Plan, task: &'a Task, inventory: &'a Inventory) -> impl Iterator<Item = Fault> + 'a {
    let is_phantom = |it: &&Citation| !inventory.is_live(&it.lesson) && !plan.own_lessons.contains(&it.lesson);
    task.citations().iter().filter(is_phantom).map(|Citation { lesson, field, location }| {
        let name = task.name();
        let (state, fix) = diagnosis(inventory.fate(lesson), inventory);
        let message = format!("the {field} of {name} cites lesson {}, which {state}", shortened(lesson.as_str()));
        let finding = Finding::new(&RULE, location.clone(), message, fix)
            .with("plan_id", plan.id.as_str())
            .with("task_file", &*name)
            .with("token", lesson.as_str());
        let detail = format!(
            "Task file {name} references lesson-ID '{lesson}', which is not present in the live manage-lessons \
             inventory."
        );
        Fault::new(finding).filed_in(
            plan.directory.as_deref(),
            format!("Phantom lesson-ID reference: {lesson}"),
            detail,
        )
    })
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
