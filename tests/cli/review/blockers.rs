//! A blocker that gave no P1 finding, or a plan that was never read, makes the reviewer incomplete.

use super::{column, finding, project};

/// The message that calls the reviewer incomplete, if one does.
fn complaint(answer: &str) -> Option<String> {
    let findings = project(&[answer]).json("review --from in").findings();
    let incomplete = findings.iter().find(|finding| finding["cause"] == "unparseable")?;
    Some(incomplete["message"].as_str().unwrap().to_owned())
}

/// What may make an answer look complete.
fn companions() -> [String; 3] {
    [
        "No findings on performance.".into(),
        "OPEN QUESTION: Which zone?".into(),
        finding("Slow export", "P3", "phase-2"),
    ]
}

#[test]
fn a_p1_in_any_form_is_published_or_quoted() {
    let forms = [
        "P1: the migration drops the table.",
        "Priority 1: the migration drops the table.",
        "- **Priority 1** — the migration drops the table",
        "## Priority 1\n\n- The migration drops the table.",
        "The migration drops the table (Priority 1).",
        "The migration drops the table, which is a priority 1 issue.",
        "P1 migration drops the table",
        "1. P1 phase-1 drops the table",
        "- P1 no backup before it drops the table",
        "- P1 — the migration drops the table",
        "- [ ] [P0] The migration drops the table",
        "1. **The migration drops the table** (P1)",
        "**Critical:** the migration drops the table.",
        "Blocker: no backup, and the migration drops the table.",
        "The migration drops the table (P1).",
        "The migration drops the table. This is a P1.",
        "No backup is taken and the migration drops the table, which is a P1 issue.",
        "There is no backup and the migration drops the table so this is a P1.",
        "Phase 2, P1: the migration drops the table",
        "P1 issue in phase-1: the migration drops the table",
        "P1: User Story 2 drops the table",
        "One blocker: the migration drops the table.",
        "The migration drops the table (high severity).",
        "### P1\n#### The migration drops the table",
        "The rest is sound. P1: the migration drops the table.",
        "The migration drops the table. Severity: P1.",
        "## P1 — must fix\n\n- The migration drops the table.",
        "| Finding | Severity | Where |\n|---|---|---|\n| The migration drops the table | High | phase-1 |",
        "## Blocking issues\n\n1. The migration drops the table.\n\n## Minor",
        "## Must fix before shipping\n\n1. The migration drops the table.",
        "**Must-fix:**\n- The migration drops the table.",
        "Blockers:\nThe migration drops the table.",
        "### 🚨 Showstoppers\n\nThe migration drops the table.",
        "## Critical security and data issues\n\n* The migration drops the table.",
        "## High priority\n\n- The migration drops the table.",
        "## Blocking\n\n- None in phase 1.\n- Phase 2 drops the table.",
        "## Blocking\n\nNone of the rows is copied before it drops the table.",
        "## That the migration drops the table is a blocker",
        "Blockers: none in phase 1, but phase 2 drops the table.",
        "However, the migration drops the table. Do not ship this.",
        "The migration drops the table, and this must be fixed first.",
        "No blockers, except that the migration drops the table, which is a blocker.",
        "There is no backup, this is a P1: it drops the table.",
        "I checked for races and found a blocker: it drops the table.",
        "BLOCKING - the migration drops the table",
        "[HIGH] the migration drops the table",
        "The migration drops the table — critical",
        "It has a critical data-loss bug, since it drops the table.",
        "P1 tasks lose data when it drops the table",
        "> **P0** the migration drops the table",
        "[{\"severity\": \"critical\", \"title\": \"It drops the table\"}]",
        "```\nP1: it drops the table\n```",
        "Verdict: REJECT. It drops the table.",
        "One thing blocks this: it drops the table.",
        "No P2 issues, one P1: it drops the table.",
        "It drops the table. 0 P2, 1 P1.",
        "It drops the table with no rollback and is a blocker.",
        "Not having a backup when it drops the table is a blocker.",
        "It drops the table and does not take a backup, a P1.",
        "It drops the table. That is a blocker until it is fixed.",
        "It drops the table. The blocker is not resolved.",
        "P1 coverage is missing where it drops the table.",
        "```\nBLOCKER: it drops the table\n```",
        "## Required changes\n\n- It drops the table.",
        "<details><summary>Blocker</summary>It drops the table.</details>",
        "{\"title\": \"The migration drops the table\", \"severity\": \"P1\"}",
    ];
    let mut dropped = Vec::new();
    for form in forms {
        for companion in companions() {
            for answer in [
                format!("{form}\n\n{companion}"),
                format!("{}\n\n{form}", companion.trim_end()),
            ] {
                let run = project(&[&answer]).json("review --from in");
                if run.code != 1 || !run.stdout.contains("drops the table") {
                    dropped.push(answer);
                }
            }
        }
    }
    assert!(dropped.is_empty(), "{dropped:#?}");
}

#[test]
fn a_finding_may_spell_its_priority_out() {
    let answer = finding("Ids are reused", "Priority 1", "phase-1") + &finding("Slow export", "priority 3", "phase-2");
    let sandbox = project(&[&answer]);
    sandbox.run("review --from in");
    assert_eq!(column(&sandbox, "severity"), ["P1", "P3"]);
}

#[test]
fn a_p1_does_not_hide_in_another_finding_or_behind_one() {
    let p1 = "P1: the migration drops the members table.";
    let answers = [
        format!("{}\n{p1}", finding("Slow export", "P3", "phase-2").trim_end()),
        format!("OPEN QUESTION: Which zone?\n{p1}"),
        format!("{}{p1}", finding("Ids are reused", "P1", "phase-1")),
        format!("No findings.\n<reasoning>\n{p1}"),
    ];
    for answer in answers {
        assert!(
            complaint(&answer).is_some_and(|message| message.contains(p1)),
            "{answer}"
        );
    }
}

#[test]
fn a_reviewer_that_never_saw_the_plan_has_not_cleared_it() {
    let excuses = [
        "I could not open the plan",
        "I couldn’t read the plan file, sorry.",
        "I was unable to access the spec.",
        "I don't have access to the plan.",
        "The plan could not be loaded.",
        "The plan appears to be empty.",
        "No plan was provided.",
        "I did not review it.",
        "I was not able to complete the review.",
    ];
    for excuse in excuses {
        assert!(
            complaint(&format!("No findings. {excuse}")).is_some_and(|message| message.contains(excuse)),
            "{excuse}"
        );
    }
}

#[test]
fn ordinary_remarks_beside_no_findings_are_no_fault() {
    let remarks = [
        "I could not find any problems in the plan.",
        "I could not open CLAUDE.md, and could not verify the version of the library.",
        "I could not read the plan's linked design notes.",
        "There is nothing here that I would rate as a P1.",
        "Nothing, in my view, is a P1.",
        "I see no P1 or P2 issues, and no critical flaw.",
        "P1: none\nP2: N/A\nP3: no minor issues either",
        "P1: 0, P2: 0, P3: 0",
        "| Severity | Count |\n|---|---|\n| P1 | 0 |",
        "| Area | Risk |\n|---|---|\n| Queries of the export | Low |",
        "Overall risk: low. Confidence — high.",
        "Severity: none",
        "- Coupling between the modules — low\n- Test coverage (high)",
        "I looked for a P1 and found none. The plan already fixes a critical bug.",
        "No findings at P1, P2, or P3.",
        "High-level design is sound, and the critical path is short. Idempotence is critical, and it is handled.",
        "User Story 1 (P1) is covered, and the P2 story can wait.",
        "P1 tickets are paged first, as the user asked.",
        "P1 coverage is complete. The P1 requirements are all covered.",
        "All P1 items from the last review are resolved. The earlier blocker has been fixed.",
        "P1 findings: zero",
        "I don't think this is a blocker. No issue is a P1. The lack of an index is not a blocker.",
        "P1 support tickets come first.",
        "These are suggestions rather than blockers.\n\n## Blocking\n\n—",
        "Let me know if you would like more detail.",
        "## Blocking issues\n\nNone.\n\n## Must fix before shipping\n\n- Nothing to report.\n\n## Non-blocking\n\nN/A",
        "## Critical security issues\n\nNone found.",
        "**Blockers:** none. There are no showstoppers, and I don't see any blocking issues.",
        "The handler avoids blocking I/O, and the remaining notes are non-blocking.",
        "Nothing in this plan is a blocker. I would not call the naming a P1.",
        "No security, data-loss or blocking issues were found.",
        "Verdict: ready to ship, with 0 blockers.",
        "P1 means that it blocks the plan.\nP1 not found",
        "Priority 1: none\nPriority 2 (should fix): none",
        "Priority 1 tickets are paged first.",
        "I looked for a priority 1 issue. User Story 1 (Priority 1) is covered.",
        "Important: I read only what bears on my focus.",
        "## Critical issues\nNone that I can see.\n## Minor\nNothing worth raising.",
    ];
    let alarms: Vec<_> = remarks
        .iter()
        .filter_map(|remark| complaint(&format!("No findings.\n\n{remark}")))
        .collect();
    assert!(alarms.is_empty(), "{alarms:#?}");
}

#[test]
fn ordinary_remarks_beside_findings_are_no_fault() {
    let findings = finding("Reminders repeat", "P2", "phase-1") + &finding("Slow export", "P3", "phase-2");
    let remarks = [
        "One flaw and a nit. Neither is a P1.",
        "I found 2 issues: 0 P1, 1 P2 and 1 P3.",
        "## Summary\n\n- P2: mend before shipping\n- P3: whenever there is time",
        "- P2: the repeated reminder mails\n- Low: exporting takes long",
        "| # | Title | Severity |\n|---|---|---|\n| 1 | Reminders repeat | Medium |\n| 2 | Slow export | P3 |",
        "**P1 (must fix):** None",
        "Severities: P1 = blocks the plan, P2 = should be fixed.",
        "OPEN QUESTION: Is a late reminder a P1 for you?",
        "Finding: Tickets starve\nSeverity: P2\nLocation: phase-1\nFailure: A. Each is a P1.\nFix: Rank them:\n- High: page\n- Low: mail",
    ];
    let answers = remarks
        .iter()
        .flat_map(|remark| [format!("{findings}{remark}"), format!("{remark}\n\n{findings}")]);
    let alarms: Vec<_> = answers.filter_map(|answer| complaint(&answer)).collect();
    assert!(alarms.is_empty(), "{alarms:#?}");
}

#[test]
fn a_corrected_severity_is_read_as_the_one_that_stands() {
    let severities = [
        ("~~P3~~ P1", "P1"),
        ("P3 → P1", "P1"),
        ("P3 -> P1", "P1"),
        ("P2 (raised to P1)", "P1"),
        ("raised from P3 to P1", "P1"),
        ("P2/P1", "P1"),
        ("Low, actually critical", "P1"),
        ("Blocking", "P1"),
        ("~~P1~~ P3", "P3"),
        ("P2 (not P1)", "P2"),
        ("P2 (would be P1 at scale)", "P2"),
        ("Medium (high likelihood)", "P2"),
        ("Non-blocking", "P3"),
        ("Low\nConfidence: high", "P3"),
    ];
    for (written, meant) in severities {
        let sandbox = project(&[&finding("Leak", written, "phase-1")]);
        sandbox.run("review --from in");
        assert_eq!(column(&sandbox, "severity"), [meant], "{written}");
    }
}

#[test]
fn a_line_with_too_many_mentions_to_weigh_is_not_passed() {
    assert_eq!(complaint(&format!("No findings.\n{}", "P1: none. ".repeat(20))), None);
    assert!(complaint(&format!("No findings.\n{}", "P1: none. ".repeat(21))).is_some());
}

#[test]
fn a_remark_on_a_lesser_severity_may_name_a_blocker() {
    assert!(complaint(&finding("Leak", "P3 (on reflection, a blocker)", "phase-1")).is_some());
}

#[test]
fn a_blocking_heading_over_a_lesser_finding_fails() {
    let answer = format!("## Blocking issues\n\n{}", finding("Leak", "P3", "phase-1"));
    assert!(complaint(&answer).is_some_and(|message| message.contains("## Blocking issues")));
    assert_eq!(complaint(&answer.replace("P3", "P1")), None);
}
