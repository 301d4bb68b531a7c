//! Over generated projects: no finding hides another, and `fix` ticks only what the files prove finished.

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use serde_json::{Value, json};

use super::project::Project;
use crate::support::seeded;

/// A fault that can be put into the project by itself.
#[derive(Clone, Copy, Debug)]
struct Fault {
    rule: &'static str,
    /// Its file below `.planning/`.
    path: &'static str,
    keys: &'static [(&'static str, &'static str)],
    /// Words of its message.
    words: &'static str,
    /// The line of that file that causes it, and the sound one.
    lines: [&'static str; 2],
}

const STATE: &str = "STATE.md";
const ROADMAP: &str = "ROADMAP.md";
const FAULTS: [Fault; 7] = [
    Fault {
        rule: "state_conflict",
        path: STATE,
        keys: &[("field", "milestone")],
        words: "both in milestone",
        lines: ["Milestone: v2.0", "Milestone: v1.0"],
    },
    Fault {
        rule: "state_counter_impossible",
        path: STATE,
        keys: &[("field", "completed_plans")],
        words: "`completed_plans: 90`",
        lines: ["completed_plans: 90", "completed_plans: 3"],
    },
    Fault {
        rule: "state_counter_impossible",
        path: STATE,
        keys: &[("field", "phase")],
        words: "at phase 3 of only 2",
        lines: ["Phase: 3 of 2", "Phase: 3 of 4"],
    },
    Fault {
        rule: "state_behind_disk",
        path: STATE,
        keys: &[("phase", "3")],
        words: "has phase 3 not started",
        lines: ["Status: Ready to plan", "Status: In progress"],
    },
    Fault {
        rule: "state_plan_stale",
        path: STATE,
        keys: &[("phase", "3"), ("plan", "9")],
        words: "at plan 9",
        lines: ["Plan: 03-09", "Plan: 03-02"],
    },
    Fault {
        rule: "roadmap_behind_disk",
        path: ROADMAP,
        keys: &[("phase", "1")],
        words: "phase 1 is not started",
        lines: ["- [ ] Phase 1: Store", "- [x] Phase 1: Store"],
    },
    Fault {
        rule: "roadmap_status_conflict",
        path: ROADMAP,
        keys: &[("phase", "2")],
        words: "whether phase 2 is done",
        lines: ["| 2. Import | Planned |", "| 2. Import | Complete |"],
    },
];

fn project_with(faults: &[Fault]) -> Project {
    let has = |fault: &Fault| faults.iter().any(|other| other.words == fault.words);
    let [milestone, counter, phase, status, plan, item, row] =
        FAULTS.map(|fault| fault.lines[usize::from(!has(&fault))]);
    let project = Project::bare();
    project
        .finished("01-store/01-01")
        .finished("02-import/02-01")
        .finished("03-reports/03-01");
    project.plan("03-reports/03-02", "wave: 1");
    project.state(
        &format!("milestone: v1.0\nprogress:\n  total_plans: 4\n  {counter}"),
        &[milestone, phase, plan, status].join("\n"),
    );
    let later = "- [x] Phase 2: Import\n- [ ] Phase 3: Reports\n- [ ] Phase 4: Export";
    project.roadmap(&format!("{item}\n{later}\n\n| Phase | Status |\n|---|---|\n{row}\n"));
    project
}

#[derive(Clone, Copy, Debug)]
enum Hiding {
    Off,
    Ignore,
    Baseline,
}

/// Hides the fault, and returns the others that this leaves alone.
fn hide(project: &Project, hidden: Fault, how: Hiding, mut faults: Vec<Fault>) -> Vec<Fault> {
    let Fault {
        rule,
        path,
        keys,
        words,
        ..
    } = hidden;
    let keys: Value = keys.iter().copied().collect();
    let entry = json!({"path": format!(".planning/{path}"), "rule": rule, "keys": keys, "count": 1});
    match how {
        Hiding::Off => project.write("plan-doctor.toml", format!("[rules]\n{rule} = \"off\"\n")),
        Hiding::Ignore => project.write(
            "plan-doctor.toml",
            format!("[[ignore]]\nrule = \"{rule}\"\nreason = \"old\"\n"),
        ),
        Hiding::Baseline => project.write(
            "plan-doctor.baseline.json",
            json!({"version": 1, "findings": [entry]}).to_string(),
        ),
    };
    faults.retain(|fault| {
        if matches!(how, Hiding::Baseline) {
            fault.words != words
        } else {
            fault.rule != rule
        }
    });
    faults
}

/// Files that keep a phase open. No pass settles these.
const OBSTACLES: &[(&str, &[u8])] = &[
    ("01-SUMMARY.md", b"---\nstatus: blocked\n---\n"),
    ("01-SUMMARY.md", b"---\r\nStatus: \"HALTED\" # for now\r\n---\r\n"),
    ("01-SUMMARY.md", b"# Summary\n\n**Status:** Failed\n"),
    ("01-SUMMARY.md", b"---\nstatus: complete\n"),
    ("01-SUMMARY.md", b"\0GITCRYPT\0\x01\x02"),
    ("01-PLAN.md", b"<<<<<<< HEAD\nOne\n=======\nTwo\n>>>>>>> other\n"),
    ("02-PLAN.md", b"# Not run\n"),
    ("VERIFICATION.md", b"---\nstatus: gaps_found\n---\n"),
    ("VERIFICATION.md", b"---\nstatus: human_needed\n---\n"),
    ("VERIFICATION.md", b"# Report\n\n**Status:** gaps_found\n"),
    ("VERIFICATION.md", b"# Report\n\nStatus: Not yet verified\n"),
    ("VERIFICATION.md", b"---\rstatus: passed\r---\r"),
    ("VERIFICATION.md", b""),
    ("VERIFICATION-2.md", b"---\nstatus: failed\n---\n"),
    ("SCHEMA-VERIFICATION.md", b"---\nstatus: gaps_found\n---\n"),
    ("UAT.md", b"---\nstatus: diagnosed\n---\nseverity: blocker\n"),
    ("01-SUMMARY.md", b"---\nstatus: partial\n---\n"),
    ("01-SUMMARY.md", b"---\nstatus: checkpoint\n---\n"),
    ("01-SUMMARY.md", b"---\nstatus: 80% complete\n---\n"),
    (
        "01-SUMMARY.md",
        b"# Summary\n\n## Result\n\n**Status:** Complete, awaiting the owner\n",
    ),
];

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn hiding_one_finding_removes_no_other(
        faults in subsequence(&FAULTS, 2..=FAULTS.len()),
        which: Index,
        how in select(&[Hiding::Off, Hiding::Ignore, Hiding::Baseline]),
    ) {
        let project = project_with(&faults);
        let hidden = *which.get(&faults);
        let before = project.json("check").stdout;
        for fault in &faults {
            prop_assert!(before.contains(fault.words), "{fault:?} in {before}");
        }
        let others = hide(&project, hidden, how, faults);
        let after = project.json("check").stdout;
        prop_assert!(!after.contains(hidden.words), "{after}");
        for fault in others {
            prop_assert!(after.contains(fault.words), "{fault:?} in {after}");
        }
    }

    #[test]
    fn fix_ticks_just_the_phases_that_nothing_keeps_open(
        phases in prop::collection::vec((any::<bool>(), prop::option::weighted(0.7, select(OBSTACLES))), 1..6),
    ) {
        let project = Project::bare();
        let mut roadmap = String::new();
        let mut expected = String::new();
        for (number, (has_passed, file)) in (1..).zip(&phases) {
            let stem = format!("0{number}-part/0{number}");
            project.finished(&format!("{stem}-01"));
            if *has_passed {
                project.phase_file(&format!("{stem}-VERIFICATION.md"), "status: passed");
            }
            if let Some((name, content)) = file {
                project.file(&format!("phases/{stem}-{name}"), content);
            }
            let is_finished = file.is_none();
            roadmap += &format!("- [ ] Phase {number}: Part\n");
            expected += &format!("- [{}] Phase {number}: Part\n", if is_finished { 'x' } else { ' ' });
        }
        project.roadmap(&roadmap).position(&format!("Phase: {}", phases.len() + 1)).json("fix --yes");
        prop_assert_eq!(project.text("ROADMAP.md"), expected);
    }
}
