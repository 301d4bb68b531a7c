//! `migrate`.

#[cfg(unix)]
mod bad_input;
mod commits;
mod git_states;
mod journal;
mod milestones;
mod properties;
mod reach;
mod report;
mod roadmap;

use crate::support::{Run, Sandbox};

const ROADMAP: &str = ".planning/ROADMAP.md";
const STATE: &str = ".planning/STATE.md";
const JOURNAL: &str = ".planning/.plan-doctor-journal.json";

/// An old roadmap, a split phase and two collisions.
fn demo() -> Sandbox {
    Sandbox::from_fixture("kata")
}

fn migrate(sandbox: &Sandbox) -> Run {
    sandbox.json("migrate --yes --no-commit --profile kata")
}
