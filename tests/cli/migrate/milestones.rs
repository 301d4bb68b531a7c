//! Which milestones have shipped, by `migrate` and by `status`.

use super::{ROADMAP, STATE, migrate};
use crate::support::Sandbox;

const STORE: &str = "#### Phase 1: Store";
const REPORTS: &str = "### v1.1 Reports\n\n#### Phase 2: Charts\n";

/// `first` is the text of the first milestone, which v1.1 follows.
fn project(first: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write(".planning/config.json", r#"{"pr_workflow": false}"#)
        .write(STATE, "");
    sandbox.write(ROADMAP, format!("# Roadmap\n\n## Phases\n\n{first}\n\n{REPORTS}"));
    sandbox
}

fn is_store_live(sandbox: &Sandbox) -> bool {
    sandbox.json("status").stdout.contains("Store")
}

#[track_caller]
fn assert_current(sandbox: &Sandbox, version: &str) {
    let run = migrate(sandbox);
    let roadmap = sandbox.read(ROADMAP);
    assert!(
        roadmap.contains(&format!("## Current Milestone: {version}")),
        "{roadmap}\n{run:?}"
    );
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, cause: &str) {
    let before = sandbox.snapshot();
    let run = migrate(sandbox);
    assert_eq!(
        run.report()["error"],
        "ambiguous_milestone",
        "{}",
        sandbox.read(ROADMAP)
    );
    assert!(run.code == 1 && run.stdout.contains(cause), "{run:?}");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn both_commands_read_a_heading_as_shipped() {
    for heading in [
        "v1.0 Core — COMPLETE",
        "v1.0 Core - Done",
        "v1.0 Core (Completed)",
        "v1.0 Core: done",
        "v1.0 Core DONE",
        "v1.0 Core Complete",
        "v1.0 Core [archived]",
        "v1.0 Core (Released 2026-01-09)",
        "v1.0 Core (Shipped: 2026-01-09)",
        "v1.0 Core — Complete January 2026",
        "v1.0 Core (started 2025-12-01, shipped 2026-01-09)",
        "✅ v1.0 Core",
        "v1.0 Core ✓",
        "v1.0 Current Sensing — SHIPPED",
        "✅ v1.0 Pending Orders",
        "Milestone: Core (v1.0) -- COMPLETED",
    ] {
        let sandbox = project(&format!("### {heading}\n\n{STORE}"));
        assert!(!is_store_live(&sandbox), "{heading}");
        assert_current(&sandbox, "v1.1");
        assert!(!is_store_live(&sandbox), "{heading}");
    }
}

#[test]
fn both_commands_read_a_heading_as_not_shipped() {
    for heading in [
        "v1.0 Core (not complete)",
        "v1.0 Core — almost done",
        "v1.0 Core (1/2 complete)",
        "v1.0 Core (WIP)",
        "v1.0 Complete Rewrite",
        "v1.0 — Complete rewrite",
        "v1.0 The Complete Guide",
        "v1.0 Archived Items",
        "v1.0 Done Right",
        "Milestone: Complete Rewrite (v1.0)",
    ] {
        let sandbox = project(&format!("### {heading}\n\n{STORE}"));
        assert!(is_store_live(&sandbox), "{heading}");
        assert_current(&sandbox, "v1.0");
    }
}

#[test]
fn a_folded_milestone_has_shipped_unless_it_is_marked_otherwise() {
    for (summary, is_live) in [
        ("v1.0 Core", false),
        ("v1.0 Core — Done", false),
        ("📋 v1.0 Core", true),
    ] {
        let sandbox = project(&format!(
            "<details>\n<summary>{summary}</summary>\n\n{STORE}\n\n</details>"
        ));
        assert_eq!(is_store_live(&sandbox), is_live, "{summary}");
        assert_current(&sandbox, "v1.1");
        assert_eq!(is_store_live(&sandbox), is_live, "{summary}");
    }
}

#[test]
fn a_record_elsewhere_ships_a_milestone() {
    let core = format!("### v1.0 Core\n\n{STORE}");
    for (file, text) in [
        ("MILESTONES.md", "## v1.0 Core (Shipped: 2026-01-09)\n"),
        (
            "milestones/v1.0-ROADMAP.md",
            "# Core\n\n**Status:** ✅ SHIPPED 2026-01-09\n",
        ),
        ("phases/completed/01-store/01-01-SUMMARY.md", "Stored.\n"),
    ] {
        assert_current(project(&core).write(&format!(".planning/{file}"), text), "v1.1");
    }
    for line in ["- v1.0 Core — Done", "- [x] v1.0 Core", "| v1.0 Core | Complete |"] {
        assert_current(
            &project(&format!("## Milestones\n\n{line}\n\n## Phases\n\n{core}")),
            "v1.1",
        );
    }
    assert_current(
        &project(&format!("### v1.0 Core\n\n**Status:** Complete\n\n{STORE}")),
        "v1.1",
    );
}

#[test]
fn status_reads_a_record_as_migrate_does() {
    let summary = "## v1.0 Core (Shipped: 2026-01-09)\r\n";
    for (first, summary, is_live) in [
        (format!("### v1.0 Core\n\n{STORE}"), summary, false),
        (format!("### v1.0 Core\n\n**Status:** Complete\n\n{STORE}"), "", false),
        (
            format!("### v1.0 Core\n\nStatus: in progress\n\n{STORE}"),
            summary,
            true,
        ),
        (format!("### 🚧 v1.0 Core\n\n{STORE}"), summary, true),
        ("### v1.0 Core\n\n- [ ] Phase 1: Store".to_owned(), summary, true),
    ] {
        let sandbox = project(&first);
        sandbox.write(".planning/MILESTONES.md", summary);
        assert_eq!(is_store_live(&sandbox), is_live, "{first}");
        if is_live {
            assert_refused(&sandbox, "correct the one that is wrong");
        } else {
            assert_current(&sandbox, "v1.1");
        }
    }
}

#[test]
fn loose_phases_never_take_the_version_of_an_archived_milestone() {
    let sandbox = project("");
    sandbox
        .write(ROADMAP, "## Phases\n\n- [ ] Phase 2: Charts\n")
        .write(STATE, "Milestone: v1.0 Core\n");
    assert_current(
        sandbox.write(".planning/MILESTONES.md", "## v1.0 Core (Shipped: 2026-01-09)\n"),
        "v1.1",
    );
}

#[test]
fn what_is_not_understood_or_disagrees_is_refused() {
    let open = "- [ ] Phase 1: Store";
    let ticked = "- [x] Phase 1: Store";
    for (first, cause) in [
        (
            format!("### v1.0 Core — FERTIG\n\n{STORE}"),
            "line 5 of ROADMAP.md has words that are no known status",
        ),
        (format!("### v1.0 Core (needs audit)\n\n{ticked}"), "no known status"),
        (format!("### v1.0 Core Done\n\n{STORE}"), "no known status"),
        (format!("### v1.0 Core\n\nStatus: fertig\n\n{STORE}"), "line 7"),
        (format!("### v1.0 Core (cancelled)\n\n{open}"), "blocked or dropped"),
        (format!("### v1.0 Core ✅\n\n{open}"), "phase 1 as unfinished"),
        (format!("### 🚧 v1.0 Core — SHIPPED\n\n{ticked}"), "says both"),
        (
            format!("### v1.0 Core — Complete, UAT pending\n\n{ticked}"),
            "says both",
        ),
        (
            format!("## Milestones\n\n- 🚧 v1.0\n\n## Phases\n\n### v1.0 ✅\n\n{ticked}"),
            "line 7 of ROADMAP.md says",
        ),
        (
            format!("### Milestone 1: Core — COMPLETE\n\n{STORE}"),
            "has shipped, and would join",
        ),
        (
            format!("### Core (v1.0) — SHIPPED\n\n{STORE}"),
            "has shipped, and would join",
        ),
        (
            format!("### v1.0 ✅\n\n{ticked}\n\n### Up next\n\n#### Phase 3: Tax"),
            "is not finished, and would join",
        ),
    ] {
        assert_refused(&project(&first), cause);
    }
    assert_refused(
        project(&format!("### v1.0 Core\n\n{STORE}")).write(STATE, "Milestone: v1.1\n"),
        "STATE.md is at",
    );
    let archived = project(&format!("### v1.0 Core\n\n{open}"));
    assert_refused(
        archived.write(
            ".planning/milestones/v1.0-ROADMAP.md",
            "# Core\n\n**Status:** ✅ SHIPPED 2026-01-09\n",
        ),
        "milestones/v1.0-ROADMAP.md",
    );
}

#[test]
fn a_roadmap_in_the_archive_may_be_that_of_the_milestone_under_way() {
    let sandbox = project("### 🔄 v1.0 Core\n\n- [ ] Phase 1: Store");
    assert_current(
        sandbox.write(".planning/milestones/v1.0-ROADMAP.md", "# Core\n"),
        "v1.0",
    );
}

#[test]
fn a_subtitle_is_no_obstacle_where_a_phase_is_open() {
    assert_current(&project("### v1.0 Core — the basics\n\n- [ ] Phase 1: Store"), "v1.0");
}

#[test]
fn a_doubt_stops_a_renumbering_but_no_merge() {
    let sandbox = project("");
    sandbox.write(
        ROADMAP,
        "## Milestones\n\n## Current Milestone: v1.1\n\n- [ ] Phase 2: Charts\n\n### v1.0 ✅\n\n- [ ] Phase 1: Store\n",
    );
    sandbox
        .write(".planning/phases/pending/02-charts/a.md", "")
        .write(".planning/phases/active/02-charts/b.md", "");
    assert_eq!(migrate(&sandbox).report()["phases"], "migrated");
    assert_refused(
        sandbox.write(".planning/phases/completed/02-store/a.md", ""),
        "v1.0 has shipped",
    );
}
