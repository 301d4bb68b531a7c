//! `fix` finishes a phase only if everything in its reach is understood and finished.

use proptest::prelude::*;
use proptest::sample::select;

use crate::health::project::Project;
use crate::support::seeded;

const SUMMARY: &str = "phases/02-import/02-01-SUMMARY.md";
const PASS: &str = "status: passed";

/// Each `{place}` is where a test adds something.
const ROADMAP: &str = "\
# Roadmap

- [x] **Phase 1: Store**
- [ ] **Phase 2: Import**{name} - Read bank files (CSV, OFX) and retry failed ones{line}{item}
- [ ] **Phase 3: Reports**

### Phase 2: Import{heading}
**Goal**: A statement can be imported
**Depends on**: Phase 1
**Success Criteria** (what must be TRUE):
  1. Pending payments are shown
**Plans**: 1 plan

Plans:
- [ ] 02-01-PLAN.md — Read the files{plan}
{section}
## Progress

| Phase | Plans | Status | Completed |
|---|---|---|---|
| 2. Import{cell} | 0/1 | Not started{status} | -{last} |
";
const PLACES: [&str; 9] = [
    "name", "line", "item", "heading", "plan", "section", "cell", "status", "last",
];

/// Phase 2 has run and STATE.md has moved on, so only the roadmap lags. `text` is added at `place`.
fn lagging(place: &str, text: &str) -> Project {
    let mut roadmap = ROADMAP.replace(&format!("{{{place}}}"), text);
    for place in PLACES {
        roadmap = roadmap.replace(&format!("{{{place}}}"), "");
    }
    let project = Project::new();
    project
        .finished("02-import/02-01")
        .position("Phase: 3\nStatus: Ready to plan")
        .roadmap(&roadmap);
    if place == "summary" {
        project.file(SUMMARY, text);
    }
    project
}

fn is_finished_by_fix(project: &Project) -> bool {
    let before = project.snapshot();
    let run = project.json("fix . --likely --yes");
    assert_eq!(run.code, 0, "{}", run.stdout);
    project.snapshot() != before
}

fn addition() -> impl Strategy<Value = (&'static str, String)> {
    let filled = |forms: Vec<(&'static str, &'static str)>, words: Vec<&'static str>| {
        (select(forms), select(words)).prop_map(|((place, form), word)| (place, form.replace("{}", word)))
    };
    let boxes = vec![
        ("item", "\n  - {} Tell the bank"),
        ("section", "- {} Tell the bank\n"),
        ("section", "\n#### Tasks\n\n1. {} Tell the bank\n"),
        ("summary", "# Summary\n\n- [x] Read\n- {} Tell the bank\n"),
    ];
    let mut remarks = vec![
        ("item", "\n  - {}"),
        ("section", "\n{}\n"),
        ("section", "\n> {}\n"),
        ("last", " {}"),
    ];
    remarks.extend([("section", "\n**Note:** {}\n"), ("line", " <!-- {} -->")]);
    remarks.extend(["name", "line", "heading", "plan", "cell", "status"].map(|place| (place, " ({})")));
    remarks.extend([" — {}", " **{}**", " [{}]", "（{}）"].map(|form| ("line", form)));
    let statuses = vec![
        ("summary", "**Implementation status:** {}\n"),
        ("summary", "**Estado:** {}\n"),
        ("summary", "## Final Status\n\n- {}\n"),
        ("summary", "---\nresult:\n  status: {}\n---\n"),
        ("section", "\n**Status:** {}\n"),
        ("summary", "---\nstatus: {}\n---\n# Summary\n"),
        ("summary", "---\nstatus: complete\n---\n**Status:** {}\n"),
        ("summary", "# Summary\n\n## Status: {}\n"),
        ("summary", "# Summary\n\n## Status — {}\n"),
        ("summary", "# Summary\n\n## Status\n\n{}\n"),
        (
            "summary",
            "| Task | Status | Commit |\n|-|-|-|\n| 1 | Done | a1 |\n| 2 | {} | |\n",
        ),
        ("summary", "_____\n\n## phase: 02 status: {} tags: none\n\n# Summary\n"),
        ("summary", "# Summary\n\n## Self-Check: {}\n"),
    ];
    prop_oneof![
        filled(boxes, vec!["[ ]", "[~]", "[-]", "[?]"]),
        filled(
            remarks,
            vec![
                "REOPENED",
                "BLOCKED: no key",
                "ask Ana first",
                "falta la firma",
                "needs rework"
            ]
        ),
        filled(
            statuses,
            vec![
                "❌",
                "Reverted",
                "bloqueado",
                "Done except OFX",
                "~~Done~~",
                "On hold",
                "未完成"
            ]
        ),
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn an_open_box_a_remark_or_an_unknown_status_holds_the_tick((place, text) in addition(), is_verified: bool) {
        let project = lagging(place, &text);
        if is_verified {
            project.phase_file("02-import/02-VERIFICATION.md", PASS);
        }
        prop_assert!(!is_finished_by_fix(&project));
    }
}

#[test]
fn the_untouched_phase_and_innocent_lag_are_finished() {
    let innocent = [
        ("line", ""),
        ("name", " (INSERTED)"),
        ("heading", " (1 plan)"),
        ("section", "\n**Status:** Planned\n"),
        ("section", "\n**Wave 2** *(blocked on Wave 1 completion)*\n"),
        (
            "summary",
            "# Summary\n\n**Status:** Complete\n\n- [x] Read\n\n## Open Questions\n\n## Self-Check: PASSED\n",
        ),
        (
            "summary",
            "| Task | Status |\n|-|-|\n| 1 | ✅ Done |\n\n| File | Status |\n|-|-|\n| a.rs | Created |\n",
        ),
        ("summary", "# Summary\n\n```\n- [ ] an example\n```\n"),
    ];
    for (place, text) in innocent {
        let project = lagging(place, text);
        assert!(is_finished_by_fix(&project), "{text}");
        assert!(project.text("ROADMAP.md").contains("- [x] **Phase 2"), "{text}");
    }
    assert!(is_finished_by_fix(
        lagging("line", "").phase_file("02-import/02-VERIFICATION.md", PASS)
    ));
}

#[test]
fn other_signs_of_unfinished_work_hold_the_tick() {
    let signs = [
        ("line", " REOPENED"),
        ("line", " — waiting for the bank"),
        ("status", " Pending phase 3"),
        ("summary", "**Status:** WIP\n"),
        ("summary", "**Status:** Backend complete\n"),
        ("summary", "**Status:** Done once the bank replies\n"),
        ("line", " (50%)"),
        ("line", " (ask Ana)"),
        ("summary", "**Status:** ✅ bloqueado\n"),
        ("section", "\n---\n\n- [ ] Tell the bank\n"),
        ("summary", "# Summary\n\n**BLOCKED** on the key\n"),
        ("summary", "---\ntasks_completed: 2\ntasks_total: 3\n---\n"),
        ("summary", "# Import (WIP)\n"),
        ("summary", "# Summary\n\n- **Tasks:** 2 of 3\n"),
        ("summary", "# Summary\n\n- **Tasks:** 2 auto + 1 checkpoint (pending)\n"),
        ("summary", "# Summary\n\n## Self-check\n\nFAILED\n"),
        ("summary", "---\ncompleted: false\n---\n"),
    ];
    for (place, text) in signs {
        assert!(!is_finished_by_fix(&lagging(place, text)), "{text}");
    }
    for (old, new) in [
        ("[ ] **Phase 2", "[-] **Phase 2"),
        ("Not started", "Needs fixes"),
        ("Not started", "Hmm"),
    ] {
        let project = lagging("line", "");
        project.roadmap(&project.text("ROADMAP.md").replace(old, new));
        assert!(!is_finished_by_fix(&project), "{new}");
    }
    for status in ["In progress", "Blocked", "Pending (needs a device)", "bloqueado"] {
        let table = format!("| Requirement | Phase | Status |\n|-|-|-|\n| CSV-01 | Phase 2 | {status} |\n");
        assert!(
            !is_finished_by_fix(lagging("line", "").file("REQUIREMENTS.md", table)),
            "{status}"
        );
    }
    assert!(!is_finished_by_fix(
        lagging("line", "").plan("02-import/02-01", "status: blocked")
    ));
}

#[test]
fn the_advice_names_the_line_that_holds_the_tick() {
    let finding = lagging("item", "\n  - Ask Ana first").only("roadmap_behind_disk");
    assert_eq!(
        finding["fix"],
        "mark phase 2 done in ROADMAP.md if its line 5 leaves nothing open"
    );
}

#[test]
fn gaps_stand_unless_a_pass_is_known_to_be_later() {
    let is_finished = |gaps: &str, name: &str, pass: &str| {
        let project = lagging("line", "");
        project.phase_file("02-import/VERIFICATION.md", &format!("status: gaps_found\n{gaps}"));
        is_finished_by_fix(project.phase_file(&format!("02-import/{name}"), &format!("{PASS}\n{pass}")))
    };
    assert!(!is_finished("", "02-VERIFICATION.md", ""));
    assert!(!is_finished(
        "verified: 2026-01-09",
        "02-VERIFICATION.md",
        "verified: 2026-01-09T10:00:00Z"
    ));
    assert!(is_finished(
        "verified: 2026-01-09",
        "02-VERIFICATION.md",
        "verified: 2026-01-10"
    ));
    assert!(is_finished("", "02-RE-VERIFICATION.md", ""));
}

#[test]
fn no_figure_is_raised_for_a_summary_in_doubt() {
    for (status, is_raised) in [("Complete", true), ("bloqueado", false)] {
        let project = Project::new();
        project
            .roadmap("- [x] Phase 1: Store\n- [x] Phase 2: Import\n")
            .position("Phase: 2 of 2\nProgress: 50%");
        assert_eq!(
            is_finished_by_fix(project.file(SUMMARY, format!("**Status:** {status}\n"))),
            is_raised
        );

        let project = Project::new();
        project
            .finished("02-import/02-02")
            .position("Phase: 2 of 3\nPlan: 1 of 1 complete");
        assert_eq!(
            is_finished_by_fix(project.file(SUMMARY, format!("**Status:** {status}\n"))),
            is_raised
        );
    }
}

#[test]
fn every_waiver_excuses_a_requirement_and_blocked_does_not() {
    for (remark, is_excused) in [
        ("skipped", true),
        ("won't do", true),
        ("optional", true),
        ("blocked", false),
    ] {
        let project = Project::new();
        let table = "| Requirement | Phase | Status |\n|-|-|-|\n| CSV-01 | Phase 1 | Finished |\n";
        project.file(
            "REQUIREMENTS.md",
            format!("- [ ] **CSV-01**: Read files ({remark})\n\n{table}"),
        );
        project.finds(if is_excused {
            &[]
        } else {
            &["requirement_status_conflict"]
        });
    }
}

#[test]
fn an_open_stage_that_a_tick_would_leave_standing_holds_it() {
    for (place, text) in [
        ("name", " (TBD)"),
        ("line", " (in progress)"),
        ("line", " — in progress"),
        ("heading", " (TBD)"),
        ("cell", " (in progress)"),
    ] {
        assert!(!is_finished_by_fix(&lagging(place, text)), "{place}: {text}");
    }
}

#[test]
fn an_open_box_in_a_passed_verification_holds_the_tick_unless_it_is_for_a_person() {
    for (heading, is_finished) in [("Gaps", false), ("Human Verification", true)] {
        let project = lagging("line", "");
        let report = format!("---\nstatus: passed\n---\n## {heading}\n\n- [ ] Try an OFX file\n");
        project.file("phases/02-import/02-VERIFICATION.md", report);
        assert_eq!(is_finished_by_fix(&project), is_finished, "{heading}");
    }
}
