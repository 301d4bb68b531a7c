//! `init`.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, executable};

const CLAUDE: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";

fn ours() -> Value {
    json!({"hooks": [{"type": "command", "command": "plan-doctor check --format agent-hook"}]})
}

fn ours_for_gemini() -> Value {
    json!({"hooks": [{"type": "command", "command": "plan-doctor check --format agent-hook; exit 0"}]})
}

fn settings(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(sandbox.read(path).trim_start_matches('\u{feff}')).unwrap()
}

/// Commits everything, with our executable on the PATH.
fn commit(sandbox: &Sandbox) -> Run {
    let inherited = std::env::var_os("PATH").unwrap();
    let directories = [executable().parent().unwrap().to_owned()]
        .into_iter()
        .chain(std::env::split_paths(&inherited));
    sandbox.git("add -A");
    let mut git = sandbox.program("git");
    git.env("PATH", std::env::join_paths(directories).unwrap())
        .args(["commit", "--allow-empty", "-qm", "work"]);
    git.output().unwrap().into()
}

#[test]
fn each_agent_gets_its_own_file_and_events() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .run("init --agent claude --agent codex --agent gemini --agent claude --yes")
            .code,
        0
    );
    let claude = json!({"hooks": {"SessionStart": [ours()], "Stop": [ours()]}});
    assert_eq!(sandbox.read(CLAUDE), format!("{claude:#}\n"));
    assert_eq!(settings(&sandbox, ".codex/hooks.json"), claude);
    let gemini = json!({"hooks": {"SessionStart": [ours_for_gemini()], "AfterAgent": [ours_for_gemini()]}});
    assert_eq!(settings(&sandbox, GEMINI), gemini);
}

#[cfg(unix)]
#[test]
fn gemini_is_let_go_where_we_are_not_installed() {
    let sandbox = Sandbox::new();
    sandbox.run("init --agent gemini --yes");
    let command = settings(&sandbox, GEMINI)["hooks"]["AfterAgent"][0]["hooks"][0]["command"].clone();
    let mut shell = sandbox.program("/bin/sh");
    let run = Run::from(
        shell
            .env("PATH", sandbox.root())
            .args(["-c", command.as_str().unwrap()])
            .output()
            .unwrap(),
    );
    assert!(run.code == 0 && run.stderr.contains("not found"), "{run:?}");
}

#[test]
fn an_entry_that_could_hold_gemini_is_mended_in_place() {
    let hooks = |ending: &str| {
        let own_flags = format!("npx plan-doctor --format agent-hook --base \"main\"{ending}");
        let after =
            json!([{"hooks": [{"command": "make lint"}, {"name": "plan-doctor agent-hook", "command": own_flags}]}]);
        let start = json!([{"hooks": [{"command": format!("plan-doctor check --format agent-hook{ending}")}]}]);
        format!("{:#}\n", json!({"hooks": {"SessionStart": start, "AfterAgent": after}}))
    };
    for ending in ["", " ", ";", "; exit 0"] {
        let sandbox = Sandbox::new();
        sandbox.write(GEMINI, hooks(ending)).run("init --agent gemini --yes");
        assert_eq!(sandbox.read(GEMINI), hooks("; exit 0"), "{ending}");
    }
}

#[test]
fn our_entry_for_subagents_is_removed_and_the_users_own_stay() {
    let our_hook = &ours()["hooks"][0];
    let their_hook = json!({"type": "command", "command": "make lint && plan-doctor check --format agent-hook"});
    let theirs = json!({"hooks": [their_hook]});
    let file = |groups: Value| {
        let mut events = json!({"SessionStart": [ours()], "Stop": [ours()]});
        if !groups.is_null() {
            events["SubagentStop"] = groups;
        }
        format!("{:#}\n", json!({"hooks": events}))
    };
    for (before, after) in [
        (json!([ours()]), Value::Null),
        (json!([ours(), theirs, ours()]), json!([theirs])),
        (json!([{"hooks": [our_hook, their_hook, our_hook]}]), json!([theirs])),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(CLAUDE, file(before)).run("init --agent claude --yes");
        assert_eq!(sandbox.read(CLAUDE), file(after));
    }
}

#[test]
fn it_previews_asks_and_offers_what_is_there() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("init").report()["error"], "no_repository");
    let before = sandbox.mkdir(".gemini").commit("start").snapshot();
    let preview = sandbox.run("init --dry-run");
    assert!(
        preview.code == 0 && preview.stdout.contains("+++ b/.gemini/settings.json"),
        "{preview:?}"
    );
    let unasked = sandbox.json("init");
    assert_eq!(
        (unasked.code, &unasked.report()["error"]),
        (1, &json!("confirmation_required"))
    );
    assert!(sandbox.snapshot() == before);
    let changes = json!([{"path": ".gemini/settings.json"}, {"path": ".git/hooks/pre-commit"}]);
    assert_eq!(sandbox.json("init --yes").report()["changes"], changes);
    let once = sandbox.snapshot();
    assert!(sandbox.json("init").report()["changed"] == false && sandbox.snapshot() == once);
}

#[test]
fn every_other_byte_of_the_settings_stays() {
    let theirs = r#"{"hooks": [{"type": "command", "command": "make lint"}]}"#;
    let texts = [
        format!(r#"{{"z": 1.50, "hooks": {{"Stop": [{theirs}]}}, "a": "\u00e9"}}"#),
        format!("\u{feff}{{\r\n\t\"hooks\": {{\r\n\t\t\"Stop\": [\r\n\t\t\t{theirs}\r\n\t\t]\r\n\t}}\r\n}}"),
    ];
    for text in texts {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.write(CLAUDE, &text).run("init --agent claude --yes").code, 0);
        let after = sandbox.read(CLAUDE);
        let mut rest = after.chars();
        assert!(text.chars().all(|old| rest.any(|new| new == old)), "{after}");
        assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
        let stop = json!([serde_json::from_str::<Value>(theirs).unwrap(), ours()]);
        assert_eq!(settings(&sandbox, CLAUDE)["hooks"]["Stop"], stop);
    }
}

#[test]
fn a_hook_of_ours_with_the_users_own_flags_is_not_added_twice() {
    let sandbox = Sandbox::new();
    let stop = json!([{"hooks": [{"type": "command", "command": "npx plan-doctor --format agent-hook --base main"}]}]);
    sandbox
        .write(CLAUDE, json!({"hooks": {"Stop": stop}}).to_string())
        .run("init --agent claude --yes");
    let hooks = &settings(&sandbox, CLAUDE)["hooks"];
    assert_eq!((&hooks["Stop"], &hooks["SessionStart"]), (&stop, &json!([ours()])));
}

#[test]
fn settings_that_do_not_parse_are_refused_and_nothing_is_written() {
    for text in [
        "{\"model\": \"any\",}",
        "[]",
        "{\"hooks\": []}",
        "{\"hooks\": {\"Stop\": {}}}",
    ] {
        let sandbox = Sandbox::new();
        let before = sandbox.write(CLAUDE, text).commit("start").snapshot();
        let run = sandbox.json("init --agent codex --agent claude --git-hook --yes");
        assert_eq!(
            (run.code, &run.report()["error"]),
            (1, &json!("invalid_settings")),
            "{text}"
        );
        assert!(sandbox.snapshot() == before);
    }
}

#[test]
fn the_git_hook_passes_without_plans_and_stops_a_commit_that_loses_work() {
    let sandbox = Sandbox::new();
    sandbox.git("init -q");
    sandbox.git("config core.hooksPath tools/hooks");
    assert_eq!(
        sandbox.json("init --git-hook --yes").report()["changes"][0]["path"],
        "tools/hooks/pre-commit"
    );
    assert_eq!(commit(&sandbox).code, 0);
    sandbox
        .write(".planning/STATE.md", "Phase: 2\n")
        .write(".planning/PROJECT.md", "# Project\n");
    assert_eq!(
        commit(sandbox.write(
            ".planning/ROADMAP.md",
            "- [ ] Phase 2: A\n- [ ] Phase 3: B\n- [ ] Phase 4: C\n"
        ))
        .code,
        0
    );
    let refused = commit(sandbox.write(".planning/ROADMAP.md", "- [ ] Phase 2: A\n"));
    assert!(
        refused.code != 0 && refused.stderr.contains("work_vanished"),
        "{refused:?}"
    );
}

#[test]
fn another_pre_commit_hook_is_left_and_the_line_to_add_works() {
    let sandbox = Sandbox::new();
    let hook = ".git/hooks/pre-commit";
    let run = sandbox
        .commit("start")
        .write_executable(hook, "#!/bin/sh\n")
        .run("init --git-hook --yes");
    assert_eq!((run.code, sandbox.read(hook).as_str()), (0, "#!/bin/sh\n"));
    sandbox.write(
        hook,
        format!("#!/bin/sh\n{}\ntrue\n", run.stdout.lines().last().unwrap()),
    );
    assert_eq!(commit(&sandbox).code, 0);
    assert_eq!(
        commit(sandbox.write("backlog/0001-login.md", "# Login\n\n**Status:** Open\n")).code,
        1
    );
    assert!(sandbox.run("init --git-hook").stdout.contains("Nothing to add"));
}

#[test]
fn the_git_hook_lets_a_commit_pass_whose_faulty_plans_git_does_not_track() {
    let sandbox = Sandbox::new();
    sandbox.commit("start").run("init --git-hook --yes");
    sandbox
        .write(".gitignore", ".planning/\n")
        .write(".planning/ROADMAP.md", "- [ ] Phase 1: A\n");
    let passed = commit(&sandbox);
    assert!(
        passed.code == 0 && passed.stderr.contains("git does not track"),
        "{passed:?}"
    );
    let refused = commit(sandbox.write(".gitignore", ""));
    assert!(
        refused.code != 0 && refused.stderr.contains("STATE.md is missing"),
        "{refused:?}"
    );
}

#[test]
fn with_husky_the_hook_goes_where_an_install_leaves_it() {
    let sandbox = Sandbox::new();
    sandbox.commit("start").git("config core.hooksPath .husky/_");
    sandbox.write_executable(".husky/_/pre-commit", "#!/bin/sh\n");
    assert_eq!(
        sandbox.json("init --git-hook --yes").report()["changes"][0]["path"],
        ".husky/pre-commit"
    );
}
