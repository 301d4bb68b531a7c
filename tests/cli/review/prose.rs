//! The ways in which models drift from the format.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{column, finding, project, written};
use crate::support::seeded;

const HEAD: &str = "**Finding:** Ids are reused\n**Severity:** P1\n**Location:** phase-1/t2\n";

fn reviewed(answer: &str) -> Value {
    let sandbox = project(&[answer]);
    sandbox.run("review --from in");
    written(&sandbox)
}

fn cause(answer: &str) -> Option<String> {
    let findings = project(&[answer]).json("review --from in").findings();
    findings
        .iter()
        .find_map(|finding| finding["cause"].as_str().map(str::to_owned))
}

fn styles() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("styles.txt")
        .split("\n===== ")
        .skip(1)
        .map(|style| style.split_once('\n').unwrap())
}

fn meant() -> Value {
    json!([
        {"title": "Ids are reused", "severity": "P1", "location": "phase-1/t2",
         "failure": "Lost Update. Ids repeat.", "fix": "Keep a counter."},
        {"title": "High flag count", "severity": "P3", "location": "phase-2",
         "failure": "Parallel State. It drifts.", "fix": "Drop it."},
    ])
}

#[test]
fn every_style_gives_the_same_findings_however_it_is_wrapped() {
    let wrappings: [fn(&str) -> String; 4] = [
        |text| text.to_owned(),
        |text| format!("\u{feff}{}", text.replace('\n', "  \r\n")),
        |text| text.lines().map(|line| format!("\x1b[1m{line}\x1b[0m\n")).collect(),
        |text| match text.contains("```") || text.contains("</think>") {
            true => text.to_owned(),
            false => format!("<think>\nFinding: not yet\n</think>\nHere it is:\n```markdown\n{text}\n```\nThanks!"),
        },
    ];
    let mut misread = Vec::new();
    for (name, text) in styles() {
        let mut readings = wrappings
            .iter()
            .map(|wrap| reviewed(&wrap(text))["findings"].clone())
            .enumerate();
        misread.extend(
            readings
                .find(|(_, read)| *read != meant())
                .map(|(at, read)| format!("{name} ({at}): {read}")),
        );
    }
    assert!(misread.is_empty(), "{}", misread.join("\n\n"));
}

#[test]
fn a_saved_review_may_be_utf_16() {
    let (_, text) = styles().next().unwrap();
    let bytes: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let sandbox = project(&[]);
    sandbox.write("in/reviewer-patterns.md", bytes).run("review --from in");
    assert_eq!(written(&sandbox)["findings"], meant());
}

#[test]
fn the_last_field_keeps_its_code_and_lists_but_not_a_sign_off() {
    let fixes = [
        "Write:\n\n```yaml\nSeverity: P3\n\nFinding: no\n---\n# Fix: no\n```",
        "Write:\n```\nTitle: no\n```",
        "Do both:\n\n1. **Lock** the row\n2. Retry\n- and log it",
        "Add two columns:\n- title: text\n- Location: text",
        "Use `a | b`, and read `<think>` as text; the issue: none",
    ];
    for fix in fixes {
        let answer = format!(
            "{HEAD}**Failure:** A. B.\n**Fix:** {fix}\n\nGood luck!\n\n{}",
            finding("Next", "P2", "phase-2")
        );
        for answer in [format!("```markdown\n{answer}```"), answer] {
            let findings = &reviewed(&answer)["findings"];
            assert_eq!(
                (&findings[0]["fix"], &findings[1]["fix"]),
                (&json!(fix), &json!("Mend Next")),
                "{findings}"
            );
            assert_eq!(findings.as_array().unwrap().len(), 2);
        }
    }
}

#[test]
fn an_earlier_field_runs_over_blank_lines_lists_and_unknown_labels() {
    let failure = "A. B.\n\n**Impact:** wide\n1. **First** step\n\nSecond paragraph";
    let findings = &reviewed(&format!(
        "{HEAD}**Failure:** {failure}\n\n**Fix:** Send the\nlocation: header"
    ))["findings"];
    assert_eq!(
        (&findings[0]["failure"], &findings[0]["fix"]),
        (&json!(failure), &json!("Send the location: header"))
    );
    assert_eq!(findings.as_array().unwrap().len(), 1);
}

#[test]
fn a_fence_that_is_never_closed_hides_no_finding() {
    let sandbox = project(&[&format!(
        "{HEAD}Failure: A\nFix: Run\n```sh\nmake\n\n{}",
        finding("Next", "P2", "phase-2")
    )]);
    sandbox.run("review --from in");
    assert_eq!(column(&sandbox, "title"), ["Ids are reused", "Next"]);
}

#[test]
fn a_title_keeps_words_that_only_look_like_numbering_or_severity() {
    let titles = [
        "404 is returned",
        "3.5 s per request",
        "Low-level calls leak",
        "P99 is unmeasured",
        "`__init__` takes **kwargs",
        "Memory use (high water mark)",
        "Issue tracker is polled",
        "No findings are cached",
        "Fix-up step runs twice",
        "Summary page is slow",
        "Location header is missing",
        "Größe fehlt",
    ];
    for title in titles {
        let body = "Severity: P2\nLocation: phase-1\nFailure: A. B\nFix: C\n";
        let sandbox = project(&[&format!("Finding: {title}\n{body}\n### {title}\n{body}")]);
        sandbox.run("review --from in");
        assert_eq!(column(&sandbox, "title"), [title, title]);
    }
}

#[test]
fn questions_are_read_in_every_form_and_without_repeats() {
    let answer = format!(
        "{HEAD}Failure: A\nFix: B\nOPEN QUESTION: One,\nwrapped?\n**Open question:** Two?\n- **Open Question 3**: Three?\n\n\
         ## Open questions\n\n- Four\n  too?\n1. **Five** (P1)?\n- OPEN QUESTION: Two?\n\nThanks for reading.\n\n\
         **Open questions:**\nNone.\n\nOPEN QUESTION:\nSix?\n"
    );
    let file = reviewed(&answer);
    assert_eq!(
        file["open_questions"],
        json!(["One, wrapped?", "Two?", "Three?", "Four too?", "Five (P1)?", "Six?"])
    );
    assert_eq!(file["findings"][0]["fix"], "B");
    assert_eq!(file["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn nothing_found_is_a_complete_answer() {
    let answers = [
        "No findings.",
        "**No issues found**",
        "None",
        "LGTM 👍",
        "I read the plan. I found no performance issues.",
        "## Findings\n\nNone.",
        "Findings: none",
        "**Finding:** None",
        "## No findings",
        "```\nNo findings.\n```",
        "## P1 — must fix\nNone.\n## P2\n- None\n\nThanks!",
        "Looks sound — no findings.",
        "OPEN QUESTION: Which zone?",
        "No findings.\n\nRecommendation: proceed.",
        "No P1, P2 or P3 findings.",
        "I have reviewed the plan and found no issues.",
        "The plan is sound, no findings.",
        "No findings.\n\n**P1:** 0\n**P2:** 0 findings",
    ];
    for answer in answers {
        assert_eq!(reviewed(answer)["findings"], json!([]), "{answer}");
    }
}

#[test]
fn an_answer_that_was_not_understood_never_passes() {
    let answers = [
        "None of the files could be opened.",
        "No findings could be produced because the plan is cut off.",
        "The lock is missing. No other issues.",
        "## P1\nThe lock is missing.\n## P2\nNone.",
        "Not LGTM.",
        "{\n  \"title\": \"Ids are reused\",\n  \"severity\": \"P1\"\n}",
        "The lock is missing.\n## Open questions\nNone.",
        "Error: rate limit. Retry-After: none",
    ];
    for answer in answers {
        assert_eq!(cause(answer).as_deref(), Some("unparseable"), "{answer}");
    }
    assert_eq!(cause(" \n<think>No findings, I think").as_deref(), Some("empty"));
    let failure = reviewed(&"é".repeat(400))["findings"][0]["failure"].to_string();
    assert_eq!(failure.matches('é').count(), 300);
}

#[test]
fn each_missing_field_is_named_and_its_finding_kept() {
    let whole = finding("Leak", "P3", "phase-1");
    for (line, label) in whole.lines().zip(["Title", "Severity", "Location", "Failure", "Fix"]) {
        let findings = &reviewed(&format!("Some remarks.\n\n{}", whole.replace(&format!("{line}\n"), "")))["findings"];
        assert_eq!(
            findings[0][label.to_lowercase()],
            if label == "Severity" { "P2" } else { "(not provided)" }
        );
        assert!(
            findings[1]["failure"]
                .as_str()
                .unwrap()
                .contains(&format!("the {label} of")),
            "{findings}"
        );
    }
    for cut_off in ["**Finding:** Cut", "### [P1] Cut", "### Cut\nSeverity: P1"] {
        assert_eq!(
            cause(&format!("{whole}{cut_off}")).as_deref(),
            Some("missing_field"),
            "{cut_off}"
        );
    }
}

#[test]
fn a_finding_without_a_title_does_not_take_the_next_ones() {
    let untitled = finding("Leak", "P2", "phase-1").replace("Finding: Leak\n", "");
    let sandbox = project(&[&(untitled + &finding("Next", "P2", "phase-2"))]);
    sandbox.run("review --from in");
    assert_eq!(column(&sandbox, "title")[..2], ["(not provided)", "Next"]);
}

#[test]
fn a_model_in_a_loop_is_read_only_so_far() {
    let run = project(&[&finding("Again", "P3", "phase-1").repeat(1200)]).json("review --from in");
    assert_eq!(
        (&run.report()["total"], &run.finding("reviewer_incomplete")["cause"]),
        (&json!(1000), &json!("unparseable"))
    );
}

#[test]
fn a_flood_of_lines_is_read_only_so_far() {
    assert_eq!(
        cause(&format!("No findings.{}Finding: Late", "\n".repeat(200_000))).as_deref(),
        Some("unparseable")
    );
}

fn junk() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\n",
        "\n\n",
        " ",
        "**",
        "*",
        "_",
        "`",
        "```",
        "### ",
        "- ",
        "1. ",
        "|",
        ":",
        "—",
        "(",
        ")",
        "[",
        "]",
        "Finding",
        "Severity:",
        "Location:",
        "Failure:",
        "Fix:",
        "Issue",
        "OPEN QUESTION",
        "P1",
        "phase-1",
        "/",
        ".",
        "é",
        "🔴",
        "：",
        "None",
        "<think>",
        "</think>",
        "---",
        "\x1b[",
        "İ",
        "99999999999999999999",
    ];
    proptest::collection::vec(proptest::sample::select(pieces.to_vec()), 0..200).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_answers_end_in_a_valid_file(answers in proptest::collection::vec(junk(), 6)) {
        let sandbox = project(&answers.iter().map(String::as_str).collect::<Vec<_>>());
        let run = sandbox.run("review --from in");
        prop_assert_eq!(run.code, i32::from(column(&sandbox, "severity").contains(&"P1".to_owned())), "{:?}", run);
    }
}

#[test]
fn a_label_word_that_wrapping_put_first_on_its_line_is_text() {
    let findings = &reviewed(&format!(
        "{HEAD}**Failure:** A. There is no\nfix: it is lost.\n**Fix:** Lock."
    ))["findings"];
    assert_eq!(
        (&findings[0]["failure"], &findings[0]["fix"]),
        (&json!("A. There is no fix: it is lost."), &json!("Lock."))
    );
    assert_eq!(findings.as_array().unwrap().len(), 1);
}

#[test]
fn clearing_one_phase_does_not_clear_the_plan() {
    assert_eq!(
        cause("No issues found in phase 1. But phase 2 loses data.").as_deref(),
        Some("unparseable")
    );
    assert_eq!(cause("No issues found in any phase."), None);
}

#[test]
fn advice_under_a_question_belongs_to_the_question() {
    let answers = [
        "OPEN QUESTION: How long?\nRecommendation: a week.\nOPEN QUESTION: Who?",
        "## Open questions\n- How long?\n  - Recommendation: a week.\n- Who?",
    ];
    for answer in answers {
        let file = reviewed(&format!(
            "{HEAD}**Failure:** __Atomicity__. B.\n**Fix:** Lock.\n\n{answer}"
        ));
        assert_eq!(
            (&file["findings"][0]["fix"], &file["open_questions"][1]),
            (&json!("Lock."), &json!("Who?"))
        );
        assert!(
            file["open_questions"][0]
                .as_str()
                .unwrap()
                .ends_with("Recommendation: a week."),
            "{file}"
        );
        assert_eq!(file["findings"][0]["failure"], "Atomicity. B.");
    }
}
