use crate::report::{Finding, Rule, Severity};
use crate::text::json::Invalid;
use crate::workflows::marshall::fault::Fault;
use crate::workflows::marshall::json_file::Unreadable;
use crate::workflows::marshall::plan::Plan;
use crate::workflows::marshall::task::Task;

pub static RULE: Rule = Rule {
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

pub fn check(plan: &Plan, task: &Task) -> Option<Fault> {
    let damage = task.content.as_ref().err()?;
    let name = task.name();
    let advice = match damage.cause {
        Unreadable::File(_) => "make it a readable file, or move it out of tasks/",
        Unreadable::ByteOrderMark(_) | Unreadable::NotUtf8 => "save it as UTF-8 without a byte-order mark",
        Unreadable::Json(Invalid::Syntax(_)) => "correct the JSON",
        Unreadable::Json(Invalid::NotObject | Invalid::TooDeep) => "put what it says into one plain JSON object",
        Unreadable::Json(Invalid::Empty) => "write the task again",
    };
    let finding = Finding::new(
        &RULE,
        damage.location.clone(),
        format!("cannot read {name}: {}", damage.cause),
        advice,
    )
    .unchecked()
    .with("plan_id", plan.id.as_str())
    .with("task_file", &*name);
    let detail = format!("Task file {name} is not a readable JSON object.");
    Some(Fault::new(finding).filed_in(
        plan.directory.as_deref(),
        format!("Unreadable task file: {name}"),
        detail,
    ))
}
