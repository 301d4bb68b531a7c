//! A status or a waiver means the same in every workflow that reads it.

use serde_json::Value;

use crate::support::Sandbox;

/// What the tables say that a word means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sense {
    Done,
    /// Open or blocked.
    Owed,
    Dropped,
    Unknown,
}

#[rustfmt::skip]
const STATUSES: &[(Sense, &[&str])] = &[
    (Sense::Done, &["Done", "Complete", "completed", "Finished", "Shipped", "Closed", "Resolved", "✅ Done", "✅"]),
    (Sense::Owed, &["Open", "TODO", "Pending", "Not started", "In Progress", "in-progress", "WIP", "Reopened"]),
    (Sense::Owed, &["Blocked", "On hold", "Paused", "awaiting-operator"]),
    (Sense::Dropped, &["Cancelled", "Canceled", "Deferred", "Skipped", "Superseded", "Won't do", "Out of scope"]),
    (Sense::Unknown, &["bloqueado", "Donegal"]),
];

#[rustfmt::skip]
const WAIVERS: &[&str] = &[
    "deferred", "skipped", "cancelled", "superseded", "dropped", "abandoned", "obsolete", "descoped", "out of scope",
    "won't do", "N/A", "not needed", "removed", "moved to v2", "optional", "可选",
];
const NO_WAIVERS: &[&str] = &["blocked", "on hold", "in progress", "not optional", "for the owner"];

/// Holds each word of the table against what `reads_as` says of the project, and names every disagreement at once.
fn assert_each_status(lay: impl Fn(&Sandbox, &str), reads_as: impl Fn(&Sandbox, Sense) -> bool) {
    let mut misread = Vec::new();
    for (sense, words) in STATUSES {
        for word in *words {
            let sandbox = Sandbox::new();
            lay(&sandbox, word);
            if !reads_as(&sandbox, *sense) {
                misread.push((word, sense));
            }
        }
    }
    assert_eq!(misread, []);
}

fn has(rules: &[String], rule: &str) -> bool {
    rules.iter().any(|found| found == rule)
}

/// Whether `status` counts the project's one item as the sense demands.
fn is_counted_as(sandbox: &Sandbox, sense: Sense) -> bool {
    let target = &sandbox.json("status").report()["targets"][0];
    target["done"] == usize::from(sense == Sense::Done) && target["total"] == usize::from(sense != Sense::Dropped)
}

fn lay_planning(sandbox: &Sandbox, roadmap: &str) {
    sandbox
        .write(".planning/PROJECT.md", "# Ledger\n")
        .write(".planning/ROADMAP.md", roadmap);
    sandbox.write(".planning/STATE.md", "## Current Position\n\nPhase: 1 of 1\n");
}

fn lay_lagging_phase(sandbox: &Sandbox, summary: &str) {
    lay_planning(sandbox, "- [ ] Phase 1: Store\n- [ ] Phase 2: Import\n");
    sandbox.write(".planning/STATE.md", "## Current Position\n\nPhase: 2 of 2\n");
    sandbox.write(".planning/phases/01-store/01-01-PLAN.md", "# Plan\n");
    sandbox.write(".planning/phases/01-store/01-01-SUMMARY.md", summary);
}

fn ticks_phase(sandbox: &Sandbox) -> bool {
    sandbox.run("fix . --yes");
    sandbox.read(".planning/ROADMAP.md").contains("[x] Phase 1")
}

fn lay_requirements(sandbox: &Sandbox, list: &str, status: &str) {
    lay_planning(sandbox, "- [ ] Phase 1: Store\n");
    let rows = format!("| AUTH-01 | Phase 1 | {status} |\n| AUTH-02 | Phase 1 | {status} |\n");
    sandbox.write(
        ".planning/REQUIREMENTS.md",
        format!("{list}\n| Requirement | Phase | Status |\n|---|---|---|\n{rows}"),
    );
}

fn conflicting_requirements(sandbox: &Sandbox) -> Vec<Value> {
    let findings = sandbox.json("check").findings();
    let conflict = findings
        .iter()
        .find(|finding| finding["rule"] == "requirement_status_conflict");
    conflict
        .map(|finding| finding["requirements"].as_array().unwrap().clone())
        .unwrap_or_default()
}

#[test]
fn in_a_roadmap_row() {
    let table = "### Phase 1: Store\n\n## Progress\n\n| Phase | Status |\n|---|---|\n";
    assert_each_status(
        |sandbox, word| lay_planning(sandbox, &format!("{table}| 1. Store | {word} |\n")),
        is_counted_as,
    );
}

#[test]
fn in_a_requirement_row() {
    assert_each_status(
        |sandbox, word| {
            lay_requirements(
                sandbox,
                "- [ ] **AUTH-01**: Sign up\n- [x] **AUTH-02**: Sign in\n",
                word,
            )
        },
        |sandbox, sense| match sense {
            Sense::Done => conflicting_requirements(sandbox) == ["AUTH-01"],
            // A row such as `Blocked` explains itself, so only some open rows contradict a tick.
            Sense::Owed => conflicting_requirements(sandbox).iter().all(|id| id == "AUTH-02"),
            Sense::Dropped | Sense::Unknown => conflicting_requirements(sandbox).is_empty(),
        },
    );
}

#[test]
fn in_a_summary() {
    for form in ["---\nstatus: WORD\n---\n# Summary\n", "# Summary\n\n**Status:** WORD\n"] {
        assert_each_status(
            |sandbox, word| lay_lagging_phase(sandbox, &form.replace("WORD", word)),
            |sandbox, sense| ticks_phase(sandbox) == (sense == Sense::Done),
        );
    }
}

#[test]
fn in_a_requirement_of_a_finished_phase() {
    assert_each_status(
        |sandbox, word| {
            lay_requirements(sandbox, "", word);
            lay_lagging_phase(sandbox, "# Summary\n");
        },
        |sandbox, sense| {
            // A requirement that is only open has gone stale along with the roadmap.
            let row = sandbox.read(".planning/REQUIREMENTS.md");
            let lags = ["Open", "TODO", "Pending", "Not started"]
                .iter()
                .any(|word| row.contains(&format!("| {word} |")));
            ticks_phase(sandbox) == (lags || matches!(sense, Sense::Done | Sense::Dropped))
        },
    );
}

#[test]
fn in_a_sprint_tracker() {
    assert_each_status(
        |sandbox, word| {
            _ = sandbox.write(
                "docs/sprint-status.yaml",
                format!("development_status:\n  1-1-a: {word}\n"),
            )
        },
        |sandbox, sense| {
            let is_unread = has(&sandbox.json("check").rules(), "story_status_unread");
            is_counted_as(sandbox, sense) && is_unread == (sense == Sense::Unknown)
        },
    );
}

#[test]
fn in_a_story_file() {
    assert_each_status(
        |sandbox, word| {
            sandbox.write(
                "docs/sprint-status.yaml",
                "development_status:\n  1-1-a: done\n  1-2-b: backlog\n",
            );
            sandbox.write("docs/1-1-a.md", format!("Status: {word}\n"));
            sandbox.write("docs/1-2-b.md", format!("Status: {word}\n"));
        },
        |sandbox, sense| {
            let rule = match sense {
                Sense::Done => Some("tracker_behind_story"),
                Sense::Owed => Some("story_behind_tracker"),
                Sense::Dropped => None,
                Sense::Unknown => Some("story_status_unread"),
            };
            sandbox.json("check").rules() == Vec::from_iter(rule)
        },
    );
}

#[test]
fn in_a_board_ticket() {
    let index = "## Open\n\n## Closed\n\n| ID | Title |\n|---|---|\n| [0001](0001-login.md) | Login |\n";
    assert_each_status(
        |sandbox, word| {
            sandbox.write(
                "backlog/0001-login.md",
                format!("# Backlog 0001: Login\n\n**Status:** {word}\n"),
            );
            sandbox.write("backlog/STATUS.md", index);
        },
        |sandbox, sense| {
            let rule = match sense {
                Sense::Done | Sense::Dropped => None,
                Sense::Owed => Some("lane_drift"),
                Sense::Unknown => Some("unknown_status"),
            };
            sandbox.json("check").rules() == Vec::from_iter(rule)
        },
    );
}

#[test]
fn below_an_open_task() {
    for (path, id) in [
        (".kiro/specs/map/tasks.md", "1."),
        (".specify/specs/001-map/tasks.md", "T001"),
        ("openspec/changes/add-map/tasks.md", "1.1"),
    ] {
        assert_each_status(
            |sandbox, word| _ = sandbox.write(path, format!("- [ ] {id} Load\n  - Status: {word}\n")),
            // Only its box makes a task done.
            |sandbox, sense| is_counted_as(sandbox, if sense == Sense::Done { Sense::Owed } else { sense }),
        );
    }
}

#[test]
fn below_a_ticked_subtask() {
    let path = ".kiro/specs/map/tasks.md";
    let tasks = "- [x] 1. Load\n  - [x] 1.1 Fetch\n- [ ] 2. Draw\n  - [x] 2.1 Join\n";
    assert_each_status(
        |sandbox, word| _ = sandbox.write(path, format!("{tasks}    - Status: {word}\n")),
        |sandbox, sense| {
            sandbox.run("fix . --yes");
            sandbox.read(path).contains("[x] 2. ") == (sense == Sense::Done)
        },
    );
}

#[test]
fn a_waiver_excuses_a_requirement_and_a_task_alike() {
    for word in WAIVERS.iter().chain(NO_WAIVERS) {
        let planning = Sandbox::new();
        let kiro = Sandbox::new();
        let speckit = Sandbox::new();
        lay_requirements(&planning, &format!("- [ ] **AUTH-01**: Sign up ({word})\n"), "Complete");
        kiro.write(
            ".kiro/specs/map/tasks.md",
            format!("- [x] 1. Load\n  - [ ] 1.1 Cache them ({word})\n"),
        );
        speckit.write(
            ".specify/specs/001-map/tasks.md",
            format!("- [ ] T001 Cache them ({word})\n"),
        );
        let excused = [
            conflicting_requirements(&planning).is_empty(),
            !has(&kiro.json("check").rules(), "subtask_open"),
            is_counted_as(&speckit, Sense::Dropped),
        ];
        assert_eq!(excused, [WAIVERS.contains(word); 3], "{word}");
    }
}
