use proptest::prelude::*;
use regex::Regex;
use serde_json::json;

use super::{ALPHA, LIVE, PHANTOM, SWEEP, TASK, add_plan, assert_mentions, column, project, project_citing, task};
use crate::support::seeded;

#[test]
fn tokens_are_found_in_the_decoded_title_and_description() {
    let sandbox = project();
    for (content, expected) in [
        (r#"{"title": "\u0032099\u002d01-01-00-001"}"#, vec![PHANTOM]),
        (r#"{"\u0074itle": "\u20142099-01-01-00-001"}"#, vec![PHANTOM]),
        (r#"{"title": "\u00312099-01-01-00-001"}"#, vec![]),
        (
            r#"{"title": "\ud83d 2099-01-01-00-001", "\ud83d": 1e999}"#,
            vec![PHANTOM],
        ),
        (
            r#"{"title": "٣2099-01-01-00-002 2099-01-01-00-003３ ²2099-01-01-00-001½"}"#,
            vec![PHANTOM],
        ),
        (
            r#"{"title": "1-2099-01-01-00-001 2099-01-01-10-30-45"}"#,
            vec![PHANTOM, "2099-01-01-10-30"],
        ),
        (
            r#"{"title": "2099-01-01-00-002", "title": "2099-01-01-00-001"}"#,
            vec![PHANTOM],
        ),
        (
            r#"{"description": "2099-01-01-00-2", "title": "2099-01-01-00-001"}"#,
            vec![PHANTOM, "2099-01-01-00-2"],
        ),
        (
            r#"{"title": [1, {"2099-01-01-00-001": ["2099-01-01-00-2"]}]}"#,
            vec![PHANTOM, "2099-01-01-00-2"],
        ),
        (
            r#"{"title": {"a\"": "2099-01-01-", "b\\": ["00-002", "2099-01-01-00-001"]}}"#,
            vec![PHANTOM],
        ),
        (
            r#"{"title": 7, "description": true, "steps": {"title": "2099-01-01-00-001"}}"#,
            vec![],
        ),
    ] {
        assert_eq!(
            column(&sandbox.write(TASK, content).json(SWEEP), "token"),
            expected,
            "{content}"
        );
    }
}

#[test]
fn the_line_is_where_the_value_starts() {
    let content = format!("{{\r\n\"title\":\r\n\"{PHANTOM}\",\r\n\"description\": [\r\n\"é\",\r\n\"{PHANTOM}\"]}}");
    assert_eq!(column(&project().write(TASK, content).json(SWEEP), "line"), [3, 4]);
}

#[test]
fn an_unreadable_task_names_its_cause_and_line() {
    let sandbox = project();
    let deep = format!("{{\"steps\": {}{}}}", "[".repeat(128), "]".repeat(128));
    for (content, cause, line) in [
        (&b"\xef\xbb\xbf{}"[..], "UTF-8 byte-order mark", 1),
        (b"\xff\xfe{\0}\0", "UTF-16LE byte-order mark", 1),
        (b"{\n\"steps\": \"caf\xe9\"}", "not valid UTF-8", 1),
        (b"\n[]", "not a JSON object", 1),
        (b"", "it is empty", 1),
        (b"{\n\"title\": \"cut\"\n", "ends before the JSON is complete", 2),
        (b"{\n\"a\": 1,\n<<<<<<< HEAD\n}", "not valid JSON", 3),
        (b"{\n\"title\": \"cut\n}", "not valid JSON", 2),
        (b"{}\n{}", "not valid JSON", 2),
        (deep.as_bytes(), "128 levels", 1),
    ] {
        let run = sandbox.write(TASK, content).json(SWEEP);
        let finding = run.finding("task_file_unreadable");
        assert_mentions(&finding["message"], cause);
        assert_eq!(
            (&finding["line"], &run.report()["checked_files"]),
            (&json!(line), &json!(0)),
            "{finding}"
        );
    }
}

#[test]
fn brackets_in_strings_and_nesting_at_the_limit_are_fine() {
    let content = format!(
        r#"{{"title": "\"{}", "steps": {}{}}}"#,
        "[".repeat(200),
        "[".repeat(127),
        "]".repeat(127)
    );
    assert_eq!(project().write(TASK, content).run(SWEEP).code, 0);
}

#[test]
fn task_files_are_picked_by_exact_name_and_ordered_by_bytes() {
    let sandbox = project();
    for name in [
        "TASK-2.json",
        "TASK-10.json",
        "TASK-.json",
        "task-1.json",
        "TASK-1.JSON",
        "old/TASK-1.json",
    ] {
        sandbox.write(&format!("{ALPHA}/tasks/{name}"), task(PHANTOM));
    }
    sandbox.mkdir(&format!("{ALPHA}/tasks/TASK-11.json"));
    let run = sandbox.json(SWEEP);
    assert_eq!(
        column(&run, "task_file"),
        ["TASK-.json", "TASK-10.json", "TASK-11.json", "TASK-2.json"]
    );
    assert_mentions(&run.finding("task_file_unreadable")["message"], "it is a directory");
}

#[test]
fn a_plan_in_both_places_is_two_plans_and_its_id_means_the_one_with_a_status() {
    let sandbox = project_citing(PHANTOM);
    let moved = ".plan/local/worktrees/alpha/.plan/local/plans/alpha";
    add_plan(&sandbox, moved);
    sandbox.write(&format!("{moved}/tasks/TASK-000.json"), task(PHANTOM));
    sandbox.write(".plan/local/plans/beta/tasks/TASK-002.json", task(PHANTOM));
    let run = sandbox.json(SWEEP);
    assert_eq!(
        column(&run, "task_file")[..3],
        ["TASK-001.json", "TASK-000.json", "TASK-002.json"]
    );
    assert_eq!(run.report()["summary"]["plans_scanned"], 3);

    let by_id = || column(&sandbox.json("scan --plan-id alpha --no-emit"), "task_file");
    assert_eq!(by_id(), ["TASK-001.json"]);
    std::fs::remove_file(sandbox.path(&format!("{ALPHA}/status.json"))).unwrap();
    assert_eq!(by_id(), ["TASK-000.json"]);
}

#[test]
fn a_lone_task_may_cite_the_lesson_that_its_plan_came_from() {
    let sandbox = project();
    sandbox
        .write(&format!("{ALPHA}/lesson-{PHANTOM}.md"), "")
        .write("draft", task(&format!("{PHANTOM} {LIVE}")));
    assert_eq!(sandbox.run("scan-task-file --plan-id alpha --task-file draft").code, 0);
    assert_eq!(
        column(
            &sandbox.json("scan-task-file --plan-id beta --task-file draft"),
            "token"
        ),
        [PHANTOM]
    );
}

/// The grammar, said another way: try each position in turn.
fn reference_tokens(text: &str) -> Vec<String> {
    let id = Regex::new("^[0-9]{4}-[0-9]{2}-[0-9]{2}-[0-9]{2}-[0-9]+").unwrap();
    let is_digit = |c: char| c.is_ascii_digit() || c == '٣';
    let mut tokens = Vec::new();
    let mut next = 0;
    for (at, _) in text.char_indices() {
        if let Some(found) = id
            .find(&text[at..])
            .filter(|_| at >= next && !text[..at].ends_with(is_digit))
            && !text[at + found.end()..].starts_with(is_digit)
        {
            tokens.push(found.as_str().to_owned());
            next = at + found.end();
        }
    }
    tokens
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn tokens_agree_with_a_plain_reading_of_the_grammar(
        title in "(2099-01-01-00-|2099|-01|-|7|7|x|٣|²|\n|\\\\|\u{1}){300}"
    ) {
        prop_assert_eq!(column(&project_citing(&title).json(SWEEP), "token"), reference_tokens(&title));
    }
}
