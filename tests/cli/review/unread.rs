//! A severity that gave no finding, or a plan that was never read, makes the reviewer incomplete.

use super::{column, finding, project};

/// The message that calls the reviewer incomplete, if one does.
fn complaint(answer: &str) -> Option<String> {
    let findings = project(&[answer]).json("review --from in").findings();
    let incomplete = findings.iter().find(|finding| finding["cause"] == "unparseable")?;
    Some(incomplete["message"].as_str().unwrap().to_owned())
}

/// What may make an answer look complete.
fn companions() -> [String; 3] {
    ["No findings on performance.".into(), "OPEN QUESTION: Which zone?".into(), finding("Slow export", "P3", "phase-2")]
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
        "{\"title\": \"The migration drops the table\", \"severity\": \"P1\"}",
    ];
    let mut dropped = Vec::new();
    for form in forms {
        for companion in companions() {
            for answer in [format!("{form}\n\n{companion}"), format!("{}\n\n{form}", companion.trim_end())] {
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
        assert!(complaint(&answer).is_some_and(|message| message.contains(p1)), "{answer}");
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
        "P1 support tickets come first. P1 coverage is complete. P1 would be too harsh.",
        "P1 and P2 are both clear.\nP1 means that it blocks the plan.\nP1 not found",
        "Priority 1: none\nPriority 2 (should fix): none",
        "Priority 1 tickets are paged first. Urgent jobs get priority 1.",
        "I looked for a priority 1 issue. User Story 1 (Priority 1) is covered.",
        "Important: I read only what bears on my focus.",
        "## Critical issues\nNone that I can see.\n## Minor\nNothing worth raising.",
    ];
    let alarms: Vec<_> = remarks.iter().filter_map(|remark| complaint(&format!("No findings.\n\n{remark}"))).collect();
    assert!(alarms.is_empty(), "{alarms:#?}");
}

#[test]
fn ordinary_remarks_beside_findings_are_no_fault() {
    let findings = finding("Reminders repeat", "P2", "phase-1") + &finding("Slow export", "P3", "phase-2");
    let remarks = [
        "One critical flaw and a nit. Neither is a P1.",
        "I found 2 issues: 0 P1, 1 P2 and 1 P3.",
        "## Summary\n\n- P2: mend before shipping\n- P3: whenever there is time",
        "- P2: the repeated reminder mails\n- Low: exporting takes long",
        "| # | Title | Severity |\n|---|---|---|\n| 1 | Reminders repeat | Medium |\n| 2 | Slow export | P3 |",
        "**P1 (must fix):** None",
        "Severities: P1 = blocks the plan, P2 = should be fixed.",
        "OPEN QUESTION: Is a late reminder a P1 for you?",
        "Finding: Tickets starve\nSeverity: P2\nLocation: phase-1\nFailure: A. Each is a P1.\nFix: Rank them:\n- High: page\n- Low: mail",
    ];
    let answers = remarks.iter().flat_map(|remark| [format!("{findings}{remark}"), format!("{remark}\n\n{findings}")]);
    let alarms: Vec<_> = answers.filter_map(|answer| complaint(&answer)).collect();
    assert!(alarms.is_empty(), "{alarms:#?}");
}
