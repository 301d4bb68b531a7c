//! Remarks as people write them hold a repair in each workflow, and harmless words do not.

use crate::support::Sandbox;

/// Puts each text in place of the `@` in `files`, and names all on which `fix` does the wrong thing.
#[track_caller]
fn assert_holds_only(files: &[(&str, &str)], holding: &[&str], harmless: &[&str]) {
    let mut wrong = Vec::new();
    for text in holding.iter().chain(harmless) {
        let sandbox = Sandbox::new();
        for (path, content) in files {
            sandbox.write(path, content.replace('@', text));
        }
        let before = sandbox.snapshot();
        sandbox.run("fix . --yes");
        if (sandbox.snapshot() == before) != holding.contains(text) {
            wrong.push(text);
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn on_a_task() {
    let tasks = "- [x] 1. Load\n  - [x] 1.1 Fetch\n- [ ] 2. Draw@\n  - [x] 2.1 Join\n";
    let holding = [
        " 👀",
        " on hold",
        " in progress",
        " (REDO)",
        " `BLOCKED`",
        " | redo",
        " 未完成",
        ", not finished",
        " (NeedsRework)",
        " - InProgress",
        " (`on_hold`)",
        " (RouteLayer is late)",
        " (ask Ana): RouteLayer",
        ": falta la firma",
    ];
    assert_holds_only(
        &[(".kiro/specs/map/tasks.md", tasks)],
        &holding,
        &[
            "",
            " the README",
            " blocked users",
            " (RouteLayer, `route.ts`)",
            " — RouteLayer",
            ": src/route.ts",
        ],
    );
}

#[test]
fn on_a_subtask() {
    let tasks = "- [x] 1. Load\n  - [x] 1.1 Fetch\n- [ ] 2. Draw\n  - [x] 2.1 Edit `api.ts`@\n";
    assert_holds_only(
        &[(".kiro/specs/map/tasks.md", tasks)],
        &[" - partial", " (FAIL)"],
        &[" - fix the routes"],
    );
}

#[test]
fn in_a_story() {
    let files = [
        (
            "sprint/sprint-status.yaml",
            "development_status:\n  epic-1: done\n  1-1-shelf: done\n",
        ),
        (
            "sprint/1-1-shelf.md",
            "# Story 1.1: Shelf\n\nStatus: review\n\n## Tasks\n\n- [x] Build\n@\n",
        ),
    ];
    let holding = [
        "- [x] Paint 🚫",
        "  - Note: ask Ana",
        "## Notes\nDo not close this",
        "## Notes\nEstado: parado",
        "## Remaining work\n- Paint",
        "## Review\nRejected.\n- [x] Rename",
        "## Blockers\n- The key is late",
        "## Action Items\n1. Hide passwords",
        "## Record\n### Completion Notes\n- AC3 not implemented",
    ];
    assert_holds_only(
        &files,
        &holding,
        &["", "## Notes\nRejected requests are logged.", "## Blockers\n- None"],
    );
}

fn lagging_phase<'a>(roadmap: &'a str, summary: &'a str) -> [(&'a str, &'a str); 5] {
    [
        (".planning/PROJECT.md", "# Ledger\n"),
        (".planning/STATE.md", "## Current Position\n\nPhase: 2 of 2\n"),
        (".planning/ROADMAP.md", roadmap),
        (".planning/phases/01-store/01-01-PLAN.md", "# Plan\n"),
        (".planning/phases/01-store/01-01-SUMMARY.md", summary),
    ]
}

#[test]
fn on_a_phase() {
    let files = lagging_phase("- [ ] **Phase 1: Store**@\n- [ ] **Phase 2: Import**\n", "Built.\n");
    let holding = [" 🚫", " 👀", " (WIP)", " ask Ana", " `BLOCKED`", " — en attente"];
    assert_holds_only(&files, &holding, &["", " - Keep the entries", " (1 plan)"]);
}

#[test]
fn in_a_summary() {
    let files = lagging_phase("- [ ] Phase 1: Store\n- [ ] Phase 2: Import\n", "# Summary\n\n@\n");
    let holding = [
        "Статус: стоп",
        "状態: 保留",
        "Status = WIP",
        "<b>Status:</b> WIP",
        "Task 2 status: parado",
        "Progress: 50%",
        "Duration: 5m. Status: WIP",
        "Status: Complete (2 of 3 tasks)",
        "Status: done (stub)",
        "blocked: true",
        "- [] Paint",
        "- [o] Paint",
        "<!-- by hand --> Status: WIP",
        "## Status\n\n<!-- one word -->\nblocked",
    ];
    let harmless = [
        "- [x] Return a `Row[]`",
        "Status: Complete with no deviations",
        "Status: Complete — ready for Phase 2",
        "HTTP status: 200",
    ];
    assert_holds_only(&files, &holding, &harmless);
}

#[test]
fn in_a_ticket() {
    let index = "## Open\n\n| ID | Title |\n|---|---|\n| [0001](0001-holds.md) | Holds |\n";
    let files = [
        ("backlog/STATUS.md", index),
        ("backlog/0001-holds.md", "# Holds\n\n**Status:** Closed\n\n@\n"),
    ];
    assert_holds_only(
        &files,
        &["REOPENED: it broke", "## Update\n\nStatus: Reopened"],
        &["It works."],
    );
}
