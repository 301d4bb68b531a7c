//! The text report.

use super::{FINDINGS, SPEC, finding, project};

#[test]
fn the_summary_counts_what_is_published_and_lists_five() {
    let first =
        [("Aa", "P3"), ("Bb", "P2"), ("Cc", "P1"), ("Dd", "P3")].map(|(title, rated)| finding(title, rated, "phase-1"));
    let run = project(&[
        &first.concat(),
        &finding("Ee", "P2", "src/a.rs"),
        "",
        &finding("Bb", "P2", "phase-1"),
    ])
    .run("review --from in");
    let expected = format!(
        "Plan Review — loans
Reviewers: 6 ran (reviewer-architecture, reviewer-code-quality, reviewer-patterns, reviewer-performance, \
reviewer-data-integrity, reviewer-elegance)
Findings: 8 total → 7 dedup groups (2 about the reviewers)
Severity: P1=3, P2=2, P3=2
Wrong-location-tier violations: 1
Incomplete reviewer outputs: 1
Top findings:
- Cc (P1)
- Reviewer output incomplete: reviewer-patterns (P1)
- Wrong location tier: reviewer-code-quality emitted code-scope location in plan-review (P1)
- Bb (P2)
- Ee (P2)
No judge ran: only near-verbatim duplicates were merged, and nothing was tagged or trimmed.
Taken to be of this plan: 6 saved reviews with no record of one.
Failed: reviewer-patterns gave an empty answer
To run only the failed reviewers, add `--retry` and `--agent NAME` or `--reviewer-cmd CMD`.
Findings written to: {FINDINGS}
Next step: /plan-consolidation
"
    );
    assert_eq!((run.code, run.stdout, run.stderr), (1, expected, String::new()));
}

#[test]
fn three_failed_reviewers_are_called_out_under_the_recorded_slug() {
    let sandbox = project(&["", "", "Hello"]);
    let run = sandbox
        .write(&SPEC.replace("spec", "session"), r#"{"slug": "tool-loans"}"#)
        .run("review --from in");
    assert!(
        run.stdout.contains("\nPlan Review — tool-loans\n") && run.stdout.contains("3 of 6 reviewers failed"),
        "{run:?}"
    );
}

#[test]
fn the_total_accounts_for_what_is_not_published() {
    let sandbox = project(&["", &finding("Leak", "P2", "phase-1")]);
    let run = sandbox
        .write("plan-doctor.toml", "[rules]\nreview_finding = \"off\"\n")
        .run("review --from in");
    let counts = "Findings: 2 total → 2 dedup groups (1 about the reviewers) → 1 left after trims and plan-doctor.toml\n\
                  Severity: P1=1, P2=0, P3=0\n";
    assert!(run.stdout.contains(counts), "{}", run.stdout);
}
