//! `explain`, `completions`, `--help`, and the promises about rules.

use serde_json::Value;

use crate::support::{Sandbox, repository, snapshot};

fn rules() -> Vec<Value> {
    Sandbox::new().json("explain").report()["rules"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn one_rule_is_explained_with_its_examples() {
    let run = Sandbox::new().run("explain lane_drift");
    assert!(
        run.code == 0 && run.stdout.starts_with("warning[lane_drift]"),
        "{run:?}"
    );
    assert!(
        ["\nWhat it finds\n", "\nWhy it matters\n", "\nBad\n", "\nGood\n"]
            .iter()
            .all(|heading| run.stdout.contains(heading))
    );
}

#[test]
fn an_unknown_rule_gets_a_suggestion_even_beside_a_broken_configuration() {
    let run = Sandbox::new()
        .write("plan-doctor.toml", "nonsense")
        .run("explain Lane-Drift");
    assert!(
        run.code == 2 && run.stderr.contains("did you mean `lane_drift`?"),
        "{run:?}"
    );
}

#[test]
fn the_rule_reference_is_current() {
    let stored = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let stale = Sandbox::new().run("explain --markdown").stdout != stored;
    assert!(!stale, "run `cargo run -q -- explain --markdown > docs/rules.md`");
}

/// Configurations name the ids, and baselines hold the naming keys too.
#[test]
fn rule_ids_and_naming_keys_are_as_released() {
    let line = |rule: &Value| {
        let keys = rule["naming_keys"]
            .as_array()
            .unwrap()
            .iter()
            .map(|key| format!(" {}", key.as_str().unwrap()));
        rule["id"].as_str().unwrap().to_owned() + &keys.collect::<String>()
    };
    let mut declared: Vec<String> = rules().iter().map(line).collect();
    declared.sort();
    let released = std::fs::read_to_string(repository().join("tests/cli/released-rules.txt")).unwrap();
    assert_eq!(
        declared,
        released.lines().collect::<Vec<_>>(),
        "add a new rule to the file; never change a line of it"
    );
}

#[test]
fn every_rule_is_expected_by_some_test() {
    let files = snapshot(&repository().join("tests"));
    let tests: String = files
        .values()
        .flatten()
        .map(|bytes| String::from_utf8_lossy(bytes))
        .collect();
    for rule in rules() {
        let id = rule["id"].as_str().unwrap();
        let forms = [
            format!("\nfinding: {id}"),
            format!(".finding(\"{id}\")"),
            format!("[\"{id}\""),
        ];
        assert!(forms.iter().any(|form| tests.contains(form)), "no test triggers {id}");
        assert_ne!(rule["bad"], rule["good"], "{id}");
    }
}

#[test]
fn completions_know_the_commands_and_the_rules() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let run = Sandbox::new().run(&format!("completions {shell}"));
        assert!(run.code == 0 && run.stdout.contains("scan-task-file"), "{shell}");
    }
    assert!(Sandbox::new().run("completions bash").stdout.contains("lane_drift"));
}

#[test]
fn every_help_has_examples() {
    let commands = [
        "",
        "check",
        "status",
        "init",
        "health",
        "fix",
        "migrate",
        "board",
        "scan",
        "scan-task-file",
        "review",
        "explain",
        "completions",
    ];
    for command in commands {
        let run = Sandbox::new().run(&format!("{command} --help"));
        assert!(
            run.code == 0 && run.stdout.contains("Examples:\n  plan-doctor"),
            "{command}: {run:?}"
        );
    }
}

#[test]
fn a_check_s_id_lists_the_rules_that_it_gives() {
    let mut given = std::collections::BTreeSet::new();
    for case in crate::support::case::Case::all_in("tests/cases/health") {
        let findings = case.lay().json("health").findings();
        given.extend(
            findings
                .iter()
                .map(|finding| ["check", "rule"].map(|key| finding[key].as_str().unwrap().to_owned())),
        );
    }
    let common = Sandbox::new()
        .run("explain")
        .stdout
        .split_once("Any workflow")
        .unwrap()
        .1
        .to_owned();
    assert!(given.len() > 20, "{given:?}");
    for [check, rule] in given.iter().filter(|[_, rule]| !common.contains(rule)) {
        assert!(
            Sandbox::new().run(&format!("explain {check}")).stdout.contains(rule),
            "{check} gives {rule}"
        );
    }
    assert!(
        !Sandbox::new()
            .run("explain state_accuracy")
            .stdout
            .contains("lane_drift")
    );
}
