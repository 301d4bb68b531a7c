use super::{add_unlisted_ticket, lay_planning};
use crate::support::Sandbox;

fn with_config(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "docs/backlog", "0001-login");
    sandbox.write("plan-doctor.toml", config);
    sandbox
}

#[test]
fn a_mistake_names_its_line_and_what_was_meant() {
    let mistakes = [
        ("[rules]\n\nlane-drfit = \"off\"\n", 3, "did you mean `lane_drift`?"),
        (
            "[rules]\nlane_drift = \"loud\"\n",
            2,
            "\"warning\" or \"error\", not `loud`",
        ),
        ("[rules]\nlane_drift = false\n", 2, "\"off\""),
        ("\nprofile = \"gds\"\n", 2, "`gsd`"),
        ("exclude = [\"a[\"]\n", 1, "glob"),
        ("excludes = []\n", 1, "`exclude`"),
        ("[[ignore]]\nrule = \"lane_drift\"\n", 1, "reason"),
        ("[[ignore]]\nrule = \"lane_drift\"\nreason = \" \"\n", 3, "reason"),
        ("version = 2\nfuture = true\n", 1, "upgrade"),
    ];
    for (config, line, hint) in mistakes {
        let run = with_config(config).json("board");
        let report = run.report();
        assert_eq!(
            (run.code, &report["error"], &report["line"]),
            (2, &"invalid_config".into(), &line.into()),
            "{config}"
        );
        assert!(report["message"].as_str().unwrap().contains(hint), "{report}");
    }
}

#[test]
fn an_ignore_covers_what_its_glob_matches_and_all_below() {
    let ignoring = |path: &str| {
        let config =
            format!("version = 1\n[[ignore]]\nrule = \"unlisted_ticket\"\npath = '{path}'\nreason = \"drafts\"\n");
        with_config(&config).json("check").rules()
    };
    for path in [
        "docs",
        "docs/",
        "./docs/**",
        "**/0001-*",
        "docs/*/0001-login.md",
        r"docs\backlog",
        ".",
    ] {
        assert_eq!(ignoring(path), [""; 0], "{path}");
    }
    for path in ["*.md", "doc", "backlog/**"] {
        assert_eq!(ignoring(path), ["unlisted_ticket", "unused_ignore"], "{path}");
    }
}

#[test]
fn an_ignore_is_called_unused_only_by_a_run_that_could_have_used_it() {
    let ignore = |rule: &str| with_config(&format!("[[ignore]]\nrule = \"{rule}\"\nreason = \"known\"\n"));
    assert_eq!(ignore("lane_drift").json("check").finding("unused_ignore")["line"], 2);
    assert_eq!(ignore("lane_drift").json("check docs").rules(), ["unlisted_ticket"]);
    assert_eq!(ignore("progress_regressed").json("check").rules(), ["unlisted_ticket"]);
    assert_eq!(ignore("reviewer_incomplete").json("check").rules(), ["unlisted_ticket"]);
}

#[test]
fn a_rule_that_is_off_is_neither_reported_nor_repaired() {
    let sandbox = with_config("[rules]\nunlisted_ticket = \"off\"\n");
    let before = sandbox.snapshot();
    let run = sandbox.json("board --write --yes");
    assert_eq!((run.code, run.rules().len(), sandbox.snapshot()), (0, 0, before));
}

#[test]
fn the_configured_profile_is_that_of_the_flag() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store")], 0);
    assert_eq!(sandbox.json("check").code, 0);
    sandbox.write("strict.toml", "profile = \"towline\"\n");
    assert_eq!(
        sandbox.json("check --config strict.toml").rules(),
        sandbox.json("health --profile towline").rules()
    );
    assert_eq!(sandbox.json("check --config strict.toml").code, 1);
    assert_eq!(
        sandbox.json("check --config absent.toml").report()["error"],
        "invalid_config"
    );
}

#[test]
fn fail_on_applies_to_every_command_and_yields_to_the_flag() {
    let sandbox = Sandbox::new();
    super::lay_planning(&sandbox, &[(1, "store")], 0);
    std::fs::remove_file(sandbox.path(".planning/PROJECT.md")).unwrap();
    let passed = sandbox.run("check").stdout;
    assert!(
        passed.contains("CHECK PASSED: 1 warning in 1 target; `--fail-on warning` would fail it"),
        "{passed}"
    );
    sandbox.write("plan-doctor.toml", "fail_on = 'warning'\n");
    let codes = ["check", "health", "check --fail-on error", "status"].map(|arguments| sandbox.run(arguments).code);
    assert_eq!(codes, [1, 1, 0, 0]);
}

#[test]
fn health_takes_a_path_and_check_a_profile() {
    let demos = Sandbox::from_fixture("");
    let inside = demos.json("-C planning health").rules();
    for path in ["planning", "planning/.planning", "planning/.planning/STATE.md"] {
        assert_eq!(demos.json(&format!("health {path}")).rules(), inside, "{path}");
    }
    assert_eq!(demos.json("health absent").report()["error"], "path_not_found");
    let strict = demos.json("health planning --profile towline").rules();
    assert!(strict != inside && demos.json("check planning --profile towline").rules() == strict);
}

/// The error for an unknown key lists the keys that the reader takes.
#[test]
fn the_schema_is_current_and_has_the_keys_that_are_read() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("explain --schema").stdout;
    let stored = std::fs::read_to_string(crate::support::repository().join("docs/plan-doctor.schema.json")).unwrap();
    assert!(
        printed == stored,
        "run `cargo run -q -- explain --schema > docs/plan-doctor.schema.json`"
    );
    let schema: serde_json::Value = serde_json::from_str(&printed).unwrap();
    for (table, schema) in [
        ("", &schema),
        ("[[ignore]]\n", &schema["properties"]["ignore"]["items"]),
    ] {
        let error = sandbox
            .write("plan-doctor.toml", format!("{table}unknown = 1\n"))
            .run("check")
            .stderr;
        let read: Vec<&str> = error
            .split_once("expected")
            .unwrap()
            .1
            .split('`')
            .skip(1)
            .step_by(2)
            .collect();
        assert_eq!(
            schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>(),
            read
        );
    }
}

#[test]
fn a_file_in_a_subfolder_is_named_once_as_not_read() {
    let sandbox = with_config("");
    sandbox
        .write("docs/plan-doctor.toml", "fail_on = \"never\"\n")
        .commit("start");
    for command in [
        "check",
        "check docs",
        "-C docs check",
        "-C docs/backlog board",
        "-C docs fix . --dry-run",
    ] {
        let run = sandbox.run(command);
        assert_eq!(
            run.stderr.matches("docs/plan-doctor.toml is not read").count(),
            1,
            "{command}: {run:?}"
        );
    }
    let run = sandbox.run("-C docs check --config plan-doctor.toml");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}
