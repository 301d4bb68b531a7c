use std::path::Path;

use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::marshall::fault::Fault;
use crate::workflows::marshall::plan_id::PlanId;

pub static RULE: Rule = Rule {
    id: "dangling_worktree",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A worktree belongs to no live plan.",
    why: "Usually `git worktree remove` failed when the plan was finalized, often because of uncommitted changes, \
          which are then forgotten there. A plan is live if its directory is in plans/ or has moved into the worktree \
          to execute; an archive does not count.",
    bad: "worktrees/retry/\narchived-plans/2026-05-18-retry/",
    good: "archived-plans/2026-05-18-retry/",
};

pub fn check(id: &PlanId, worktree: &Path, plan_directory: Option<&Path>) -> Option<Fault> {
    plan_directory.is_none().then(|| {
        let message = format!("worktree {id} belongs to no live plan");
        let advice = "save its work first: `git status --ignored` in it lists what is in no commit, and \
                      `git worktree remove` deletes ignored files, such as plans, without asking";
        Fault::new(Finding::new(&RULE, Location::path(worktree), message, advice).with("plan_id", id.as_str()))
    })
}
