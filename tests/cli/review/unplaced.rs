//! Every line of an answer is placed in a finding or a question, or is kept word for word.

use proptest::prelude::*;
use serde_json::json;

use super::{finding, project};
use crate::support::seeded;

const REMARK: &str = "However, cancelling deletes every loan.";

#[test]
fn every_format_keeps_a_line_that_was_not_placed() {
    let sandbox = project(&[&format!("No findings.\n\n{REMARK}")]);
    for format in ["text", "json", "toon", "sarif", "github", "markdown"] {
        let run = sandbox.run(&format!("review --from in --format {format}"));
        assert!(run.code == 0 && run.stdout.contains(REMARK), "{run:?}");
    }
}

#[test]
fn an_answer_in_the_asked_form_leaves_nothing_over() {
    let answer = finding("Leak", "P2", "phase-1/t1") + "OPEN QUESTION: Who?";
    assert_eq!(
        project(&[&answer]).json("review --from in").report()["unplaced"],
        json!([])
    );
}

#[cfg(unix)]
#[test]
fn the_judge_may_raise_a_finding_that_quotes_unplaced_lines() {
    use super::{column, written};
    let sandbox = project(&[&format!("No findings.\n\n{REMARK}"), "LGTM. Good luck!"]);
    let judge = |raise: serde_json::Value| {
        sandbox.write("reply", json!({"raise": raise}).to_string());
        sandbox.json("review --from in --judge-cmd 'cat > prompt; cat reply'")
    };
    let run = judge(json!([{"lines": [2], "severity": "P1", "location": "phase-2", "title": "Invented"}]));
    assert!(
        sandbox
            .read("prompt")
            .contains(&format!("Line 2 (reviewer-architecture): {REMARK}"))
    );
    assert_eq!(
        (run.code, column(&sandbox, "title"), column(&sandbox, "location")),
        (1, vec![REMARK.into()], vec!["phase-2".into()])
    );
    assert!(!written(&sandbox).to_string().contains("Invented"));

    for (lines, severity) in [
        (json!([]), "P1"),
        (json!([4]), "P1"),
        (json!([2, 3]), "P1"),
        (json!([2]), "high"),
    ] {
        let run = judge(json!([{"lines": lines, "severity": severity}]));
        assert_eq!(
            (run.code, run.report()["notices"].as_array().unwrap().len()),
            (0, 1),
            "{run:?}"
        );
    }
}

/// Each `@` becomes a word that no other line has.
#[rustfmt::skip]
const LINES: &[&str] = &[
    "", "", "", "---", "```", "```@", "@", "@ @.", "- @", "1. @", "  - @", "> @", "# @", "## @", "### [P2] @", "**@**",
    "**@:** @", "1. **@** (P3)", "@ (P2, @)", "### @ (P2, @)", "| @ | @ |", "|---|---|", "| Fix | @ |", "## Finding 1",
    "**Finding:** @", "Title: @", "Finding 2 (@): @", "**Finding:** None", "Severity: P2", "Severity: P3 (@)",
    "Severity:", "Location: phase-1", "Location: phase-1 @", "Location: phase-2,@", "Location: @", "Failure: @",
    "Issue: @", "Details: @", "Fix: @", "**Fix (@):** @", "Recommendation: @", "Severity: P2 | Location: phase-1 | Fix: @",
    "OPEN QUESTION: @?", "Open question (@): @", "OPEN QUESTION: none", "## Open questions", "@:", "## Summary",
    "## Minor", "No findings.", "No findings. @", "None. @", "<think>", "</think>", "<think>@</think> @",
];

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_line_is_lost(answers in prop::collection::vec(prop::collection::vec(prop::sample::select(LINES), 1..40), 6)) {
        let mut marks = Vec::new();
        let mut texts = Vec::new();
        for lines in answers {
            let mut text = lines.join("\n");
            while text.contains('@') {
                marks.push(format!("mark{}end", marks.len()));
                text = text.replacen('@', &marks[marks.len() - 1], 1);
            }
            texts.push(text);
        }
        let run = project(&texts.iter().map(String::as_str).collect::<Vec<_>>()).json("review --from in");
        for mark in marks {
            let answer = texts.iter().find(|text| text.contains(&mark));
            prop_assert!(run.stdout.contains(&mark), "{mark} of {answer:?} is lost");
        }
    }
}
