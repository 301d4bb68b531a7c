//! What the judge may and may not decide.

use serde_json::{Value, json};

use super::{SPEC, column, finding, project, written};
use crate::support::Sandbox;

/// Findings 1 to 4 are whole, and only 1 is a P1; 5 has a code location, and 6 has no severity.
fn panel() -> Sandbox {
    let answers = [
        finding("Aa", "P1", "phase-1"),
        finding("Bb", "P2", "phase-1/t1"),
        finding("Cc", "P3", "phase-2"),
        finding("Dd", "P3", "phase-2/t1"),
        finding("Ee", "P3", "src/a.rs"),
        finding("Ff", "", "phase-1"),
    ];
    project(&answers.each_ref().map(String::as_str))
}

fn judge(sandbox: &Sandbox, reply: &str) -> Value {
    sandbox
        .write("reply", reply)
        .json("review --from in --judge-cmd 'cat > prompt; cat reply'")
        .report()
}

#[test]
fn each_invalid_decision_is_rejected_with_a_notice_and_changes_nothing() {
    let sandbox = panel();
    judge(&sandbox, "{}");
    let untouched = written(&sandbox);
    let groups = [
        "[1, 7]",
        "[0, 1]",
        "[2]",
        "[2, 2]",
        "[4, 5]",
        "[4, 6]",
        "[1, 2], \"lead\": 9",
        "[1, 2.5]",
        "3",
    ];
    let trims = [(1, "style"), (5, "style"), (6, "style"), (3, "wrong"), (-1, "style")];
    let quotes = ["", " ", "waiting list", "Stay on Postgres"];
    let replies = (groups
        .iter()
        .map(|members| format!(r#"{{"groups": [{{"members": {members}}}]}}"#)))
    .chain(trims.map(|(number, reason)| json!({"trim": [{"finding": number, "reason": reason}]}).to_string()))
    .chain(quotes.map(|quote| json!({"contradicts": [{"finding": 2, "quote": quote}]}).to_string()))
    .chain([json!([[1, 1]]), json!([[1, 8]]), json!("none")].map(|pairs| json!({"conflicts": pairs}).to_string()));
    for reply in replies {
        let report = judge(&sandbox, &reply);
        assert_eq!(
            (&report["judge"], report["notices"].as_array().unwrap().len()),
            (&json!("ok"), 1),
            "{reply}"
        );
        assert_eq!(written(&sandbox), untouched, "{reply}");
    }
}

#[test]
fn a_decision_yields_to_the_ones_it_contradicts() {
    let trim = |number: u8| json!([{"finding": number, "reason": "style"}]);
    let replies = [
        (json!({"groups": [{"members": [2, 3]}], "conflicts": [[3, 2]]}), 6),
        (json!({"groups": [{"members": [2, 3]}, {"members": [3, 4]}]}), 5),
        (json!({"groups": [{"members": [1, 3]}], "trim": trim(3)}), 5),
        (json!({"conflicts": [[2, 3]], "trim": trim(3)}), 6),
        (
            json!({"contradicts": [{"finding": 3, "quote": "cron"}], "trim": trim(3)}),
            6,
        ),
    ];
    for (reply, groups) in replies {
        let report = judge(&panel(), &reply.to_string());
        assert_eq!(
            (&report["groups"], &report["trimmed"]),
            (&json!(groups), &json!([])),
            "{reply}"
        );
        assert_eq!(report["notices"].as_array().unwrap().len(), 1, "{reply}");
    }
}

#[test]
fn a_whole_group_can_be_trimmed_and_the_report_lists_each_member() {
    let sandbox = panel();
    let reply = r#"{"groups": [{"members": [3, 4]}], "trim": [{"finding": 3, "reason": "style"}, {"finding": 4, "reason": "scale"}]}"#;
    let trimmed = json!([{"title": "Cc", "priority": "P3", "reason": "style"}, {"title": "Dd", "priority": "P3", "reason": "scale"}]);
    assert_eq!(judge(&sandbox, reply)["trimmed"], trimmed);
    assert_eq!(column(&sandbox, "title")[..4], ["Aa", "Bb", "Ff", "Ee"]);
}

#[test]
fn a_group_splits_at_a_contradiction_and_the_quote_is_the_users_spelling() {
    let sandbox = panel();
    let reply = r#"{"groups": [{"members": [1, 2, 3], "lead": 2}], "contradicts": [{"finding": 3, "quote": " STAY  on\nsqlite"}]}"#;
    judge(&sandbox, reply);
    assert_eq!(column(&sandbox, "title")[..3], ["Bb", "Ff", "[Contradicts user] Cc"]);
    assert_eq!(column(&sandbox, "severity")[..3], ["P1", "P2", "P3"]);
    let deferred =
        "Cc. Cc Deferred: contradicts constraints[0] ('Stay on SQLite'); record the pushback, do not auto-integrate.";
    assert_eq!(column(&sandbox, "failure")[2], deferred);

    sandbox.write(SPEC, sandbox.read(SPEC).replace("(verbatim, authoritative)", ""));
    judge(&sandbox, reply);
    assert!(!written(&sandbox).to_string().contains("Contradicts"));
}

#[test]
fn a_conflict_asks_the_user_with_both_sides() {
    let sandbox = panel();
    judge(&sandbox, r#"{"conflicts": [[2, 3], [3, 2]]}"#);
    let question = "Which advice should the plan follow? (a) reviewer-code-quality (\"Bb\") advises: Mend Bb \
                    (b) reviewer-patterns (\"Cc\") advises: Mend Cc";
    assert_eq!(written(&sandbox)["open_questions"], json!([question]));
}

#[test]
fn the_last_whole_object_is_the_reply() {
    let merge = r#"{"groups": [{"members": [2, 3]}], "note": "a } brace"}"#;
    for reply in [
        format!("{{}} or {{so}}, then: {merge} Done {{."),
        format!("<think>{{\"groups\": [</think>```json\n{merge}\n```"),
    ] {
        assert_eq!(judge(&panel(), &reply)["groups"], 5, "{reply}");
    }
    for reply in [
        "No changes.",
        "[1, 2]",
        r#"{"groups": [{"members": [2, 3]}, {"members": [1, 4]}"#,
    ] {
        assert_eq!(judge(&panel(), reply)["judge"], "failed", "{reply}");
    }
}

#[test]
fn the_judge_sees_numbered_findings_but_no_synthetic() {
    let sandbox = panel();
    judge(&sandbox, "{}");
    let prompt = sandbox.read("prompt");
    assert!(prompt.contains("Finding 4 (reviewer-performance)\nTitle: Dd") && prompt.contains("Remind members"));
    assert!(prompt.contains("<user_words>\nMembers can reserve") && !prompt.contains("Reviewer output incomplete"));
}

#[test]
fn the_judge_is_the_reviewer_command_unless_there_is_nothing_to_judge() {
    let review = "review --reviewer-cmd 'cat in/$PLAN_DOCTOR_REVIEWER.md'";
    assert_eq!(panel().write("in/judge.md", "{}").json(review).report()["judge"], "ok");
    assert_eq!(
        panel()
            .write("in/judge.md", "{}")
            .json(&format!("{review} --no-judge"))
            .report()["judge"],
        "off"
    );
    assert_eq!(project(&[]).json(review).report()["judge"], "off");
    assert_eq!(
        panel()
            .json("review --from in --judge-cmd 'echo {}; sleep 60' --timeout 0.2")
            .report()["judge"],
        "failed"
    );
}

#[test]
fn one_disagreement_is_one_question() {
    let replies = [
        (json!({"conflicts": [[1, 2], [1, 3]]}), 1),
        (json!({"conflicts": [[1, 3], [2, 4]], "groups": [[1, 2], [3, 4]]}), 1),
        (json!({"conflicts": [[1, 3], [2, 4]]}), 2),
    ];
    for (reply, count) in replies {
        let questions = judge(&panel(), &reply.to_string())["open_questions"].clone();
        assert_eq!(questions.as_array().unwrap().len(), count, "{reply}");
        assert!(
            ["Mend Aa", "Mend Bb", "Mend Cc"]
                .iter()
                .all(|fix| questions.to_string().contains(fix)),
            "{questions}"
        );
    }
}

const QUESTIONS: [&str; 2] = [
    "OPEN QUESTION: How long?\nOPEN QUESTION: Who?",
    "OPEN QUESTION: Who?\nOPEN QUESTION: For how many days?",
];

#[test]
fn questions_are_grouped_by_number_and_keep_every_wording() {
    let sandbox = project(&QUESTIONS);
    judge(&sandbox, r#"{"questions": [{"members": [1, 3], "lead": 3}]}"#);
    assert!(
        sandbox
            .read("prompt")
            .contains("Question 2: Who?\nQuestion 3: For how many days?")
    );
    assert_eq!(
        written(&sandbox)["open_questions"],
        json!(["Who?", "For how many days?\n\nAlso asked: How long?"])
    );
}

#[test]
fn a_question_about_a_conflict_joins_it() {
    let sandbox = panel();
    sandbox.write("in/reviewer-elegance.md", "OPEN QUESTION: Bb or Cc?");
    let report = judge(
        &sandbox,
        r#"{"conflicts": [[2, 3]], "questions": [{"members": [1], "conflict": [3, 2]}]}"#,
    );
    let questions = report["open_questions"].as_array().unwrap();
    assert!(
        questions.len() == 1
            && questions[0]
                .as_str()
                .unwrap()
                .ends_with("Mend Cc\n\nAlso asked: Bb or Cc?"),
        "{report}"
    );
}

#[test]
fn an_invalid_group_of_questions_loses_none() {
    for members in [
        "[1]",
        "[]",
        "[1, 1]",
        "[1, 4]",
        "[1, 2], \"lead\": 9",
        "[1, 2], \"conflict\": [1, 2]",
    ] {
        let report = judge(
            &project(&QUESTIONS),
            &format!(r#"{{"questions": [{{"members": {members}}}]}}"#),
        );
        assert_eq!(
            report["open_questions"],
            json!(["How long?", "Who?", "For how many days?"]),
            "{members}"
        );
        assert_eq!(report["notices"].as_array().unwrap().len(), 1, "{members}");
    }
}
