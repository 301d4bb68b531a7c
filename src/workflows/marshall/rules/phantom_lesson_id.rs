use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::workflows::marshall::fault::Fault;
use crate::workflows::marshall::inventory::{Fate, Inventory};
use crate::workflows::marshall::plan::Plan;
use crate::workflows::marshall::task::{Citation, Task};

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

/// Bounds the memory that findings take.
const FINDINGS_PER_RUN: usize = 100_000;
/// Past that bound a task still gets these, so that none passes in silence.
const FINDINGS_PER_LATER_TASK: usize = 3;

/// The phantoms of a run so far.
#[derive(Default)]
pub struct Tally {
    reported: usize,
    left_out: usize,
}

impl Tally {
    pub fn warning(&self) -> Option<String> {
        let total = self.reported + self.left_out;
        (self.left_out > 0).then(|| {
            format!(
                "there are {total} phantom citations; only {} are reported",
                self.reported
            )
        })
    }
}

pub fn check(plan: &Plan, task: &Task, inventory: &Inventory, tally: &mut Tally) -> Vec<Fault> {
    let is_phantom = |it: &&Citation| !inventory.is_live(&it.lesson) && !plan.own_lessons.contains(&it.lesson);
    let mut phantoms = task.citations().iter().filter(is_phantom);
    let room = FINDINGS_PER_RUN
        .saturating_sub(tally.reported)
        .max(FINDINGS_PER_LATER_TASK);
    let faults: Vec<Fault> = phantoms
        .by_ref()
        .take(room)
        .map(|it| fault(plan, task, it, inventory))
        .collect();
    tally.reported += faults.len();
    tally.left_out += phantoms.count();
    faults
}

fn fault(plan: &Plan, task: &Task, citation: &Citation, inventory: &Inventory) -> Fault {
    let Citation { lesson, field, .. } = citation;
    let name = task.name();
    let (state, advice) = diagnosis(inventory.fate(lesson), inventory);
    let message = format!(
        "the {field} of {name} cites lesson {}, which {state}",
        shortened(lesson.as_str())
    );
    let finding = Finding::new(&RULE, task.place_of(citation), message, advice)
        .with("plan_id", plan.id.as_str())
        .with("task_file", &*name)
        .with("token", lesson.as_str());
    let detail = format!(
        "Task file {name} references lesson-ID '{lesson}', which is not present in the live manage-lessons inventory."
    );
    Fault::new(finding).filed_in(
        plan.directory.as_deref(),
        format!("Phantom lesson-ID reference: {lesson}"),
        detail,
    )
}

/// What is wrong with the lesson, and what to do about it.
fn diagnosis(fate: Option<&Fate>, inventory: &Inventory) -> (String, String) {
    let state = match fate {
        None => {
            return (
                "is not in the lesson inventory".into(),
                "correct the id, or delete the reference".into(),
            );
        }
        Some(Fate::Superseded { by: Some(successor) }) if inventory.is_live(successor) => {
            return (
                "was superseded".into(),
                format!("cite its successor {successor}, or delete the reference"),
            );
        }
        Some(Fate::Superseded { by: Some(successor) }) => format!("was superseded by {successor}, itself not live"),
        Some(Fate::Superseded { by: None }) => "was superseded".into(),
        Some(Fate::Removed) => "was removed".into(),
        Some(Fate::ConvertedToPlan) => "was turned into another plan".into(),
        Some(Fate::Marked(status)) => format!("has the status `{}`, not `active`", shortened(status)),
    };
    (state, "cite a live lesson, or delete the reference".into())
}
