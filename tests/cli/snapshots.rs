//! The whole report on each demo project, and in each format.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test snapshots` and read the diff.

use insta::assert_snapshot;

use crate::support::Sandbox;

/// Runs a command that only reads in `fixtures/DEMO`. Returns its output and exit code.
fn report(demo: &str, arguments: &str) -> String {
    let sandbox = Sandbox::from_fixture(demo);
    let files = sandbox.snapshot();
    let run = sandbox.run(arguments);
    assert_eq!(run.stderr, "");
    assert_eq!(sandbox.snapshot(), files);
    format!("$ plan-doctor {arguments}\n{}[exit {}]", run.stdout, run.code)
}

#[test]
fn check_on_each_demo() {
    for demo in [
        "bmad", "board", "kata", "kiro", "marshall", "openspec", "planning", "speckit",
    ] {
        assert_snapshot!(format!("check_{demo}"), report(demo, "check"));
    }
}

#[test]
fn check_in_each_format() {
    for format in ["json", "toon", "markdown", "github"] {
        assert_snapshot!(
            format!("format_{format}"),
            report("board", &format!("check --format {format}"))
        );
    }
}

/// The log lists every rule, so most of them are left out here, with all else that a new rule or release would change.
#[test]
fn check_as_sarif() {
    let mut log = Sandbox::from_fixture("board").run("check --format sarif").report();
    let driver = &mut log["runs"][0]["tool"]["driver"];
    assert_eq!(driver["semanticVersion"], env!("CARGO_PKG_VERSION"));
    driver["semanticVersion"] = "[version]".into();
    driver["rules"]
        .as_array_mut()
        .unwrap()
        .retain(|rule| rule["id"] == "id_collision");
    for result in log["runs"][0]["results"].as_array_mut().unwrap() {
        result["ruleIndex"] = "[index]".into();
    }
    assert_snapshot!("format_sarif", format!("{log:#}"));
}

#[test]
fn health() {
    assert_snapshot!(report("planning", "health"));
}

#[test]
fn scan() {
    assert_snapshot!(report("marshall", "scan --all --no-emit --format text"));
}

#[test]
fn review() {
    assert_snapshot!(report("review", "review spec.json --from reviews"));
}
