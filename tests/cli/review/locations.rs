//! Where a finding points.

use serde_json::{Value, json};

use super::{ACTIVE, FINDINGS, SPEC, column, finding, project};

/// Each location as published, and the report.
fn resolved(plan: Option<(&str, &str)>, locations: &[&str]) -> (Vec<String>, Value) {
    let sandbox = project(&[&locations
        .iter()
        .map(|location| finding("Leak", "P2", location))
        .collect::<String>()]);
    let (name, _) = plan
        .inspect(|(name, text)| _ = sandbox.write(name, text))
        .unwrap_or((SPEC, ""));
    let report = sandbox.json(&format!("review {name} --from in")).report();
    (column(&sandbox, "location"), report)
}

#[test]
fn a_phase_id_is_normalised_even_beside_a_path() {
    let (written, meant): (Vec<_>, Vec<_>) = [
        ("`phase-1` / `t2`", "phase-1/t2"),
        ("**Phase 1**, task t2 (the view)", "phase-1/t2"),
        ("task t2 of phase-1", "phase-1/t2"),
        ("phase-1.t2", "phase-1/t2"),
        ("Phase 01 > Task 2", "phase-1/t2"),
        ("library/views.py:42 (phase-1/t2)", "phase-1/t2"),
        ("phase-1/t1 and t2", "phase-1/t1"),
        ("phase-2, phase-1/t2", "phase-2"),
        ("phase-10 or phase-2.", "phase-2"),
        ("phase-2/t7", "phase-2"),
    ]
    .into_iter()
    .unzip();
    let (published, report) = resolved(None, &written);
    assert_eq!(published, meant);
    assert_eq!(
        (&report["notices"], &report["findings"][0]["line"]),
        (&json!([]), &json!(14))
    );
}

#[test]
fn file_paths_give_one_synthetic_that_names_them_all() {
    let paths = [
        "src/auth.ts:42",
        "phase-1.md",
        "docs/phase-1/notes.md",
        "views.py, line 3",
        "Makefile",
        "src/auth",
        "C:\\app\\a.cs",
    ];
    let (published, report) = resolved(None, &paths);
    assert_eq!(published[..paths.len()], paths);
    assert_eq!(published[paths.len()..], ["flywheel/agents/reviewer-architecture.md"]);
    let message = report["findings"][paths.len()]["message"].as_str().unwrap();
    assert!(paths.iter().all(|path| message.contains(path)), "{message}");
}

#[test]
fn anything_else_is_kept_with_a_notice() {
    let others = [
        "phase-9",
        "phase-10/t1",
        "context.patterns[0]",
        "context.constraints",
        "overall",
        "N/A",
        "Tool.is_reserved",
    ];
    let (published, report) = resolved(None, &others);
    assert_eq!(published, others);
    assert_eq!(report["notices"].as_array().unwrap().len(), others.len());
    assert_eq!(report["findings"][0]["line"], Value::Null);
}

#[test]
fn ids_are_free_text() {
    let spec = r#"{"phases": [{"id": "api"}, {"id": "api-docs", "tasks": [{"id": "Übersicht"}]}, {"id": "3"}, 7]}"#;
    let (published, _) = resolved(
        Some(("other.json", spec)),
        &["API", "api-docs/übersicht", "phase 3", "phase-1", "a.py:3"],
    );
    assert_eq!(published[..5], ["api", "api-docs/Übersicht", "3", "phase-1", "a.py:3"]);
}

#[test]
fn any_numbered_phase_is_an_id_of_a_plain_text_plan() {
    let (published, report) = resolved(
        Some(("PLAN.md", "# Plan\n\n## Phase 7: ship\n")),
        &["Phase 7, task 3", "phase-12"],
    );
    assert_eq!(published, ["phase-7/t3", "phase-12"]);
    assert_eq!(
        (&report["findings"][0]["path"], &report["findings"][0]["line"]),
        (&json!("PLAN.md"), &json!(3))
    );
}

#[test]
fn a_phase_is_located_by_its_own_id_however_late_it_comes() {
    let phases: Vec<String> = (1..=300)
        .map(|id| format!(r#"{{"id": "{id}", "tasks": [{{"id": "1"}}, {{"id": "2"}}]}}"#))
        .collect();
    let spec = format!("{{\"phases\": [\n{}\n]}}", phases.join(",\n"));
    for (phase, line) in [("2", 3), ("300", 301)] {
        let (_, report) = resolved(Some((SPEC, &spec)), &[phase]);
        assert_eq!(report["findings"][0]["line"], line);
    }
}

#[test]
fn check_points_at_the_value_itself_and_not_at_the_same_words_elsewhere() {
    let sandbox = project(&[]);
    sandbox.write(
        FINDINGS,
        "{\"open_questions\": [\"P1\"],\n\"findings\": [{\"severity\": \"P1\"}]}",
    );
    assert_eq!(sandbox.json("check").finding("review_blocks_plan")["line"], 2);
    sandbox.write(
        ACTIVE,
        "{\"previous\": {\"session_id\": \"old\"},\n\"session_id\": \"gone\"}",
    );
    assert_eq!(sandbox.json("check").finding("active_session_missing")["line"], 2);
}
