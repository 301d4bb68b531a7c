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
    let changes = json!([{"path": ".gemini/settings.json"}, {"path": ".git/hooks/pre-commit"}, {"path": ".git/hooks/pre-merge-commit"}, {"path": ".git/hooks/commit-msg"}]);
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

#[cfg(unix)]
#[test]
fn a_directory_that_the_user_adds_to_the_path_of_our_hook_stays() {
    let sandbox = Sandbox::new();
    let hook = ".git/hooks/pre-commit";
    sandbox.commit("start").run("init --git-hook --yes");
    let ours = "\nPATH=\"$PATH\":";
    let edited = sandbox.read(hook).replace(ours, &format!("{ours}/opt/tools{ours}"));
    assert!(edited.contains("/opt/tools"));
    let run = sandbox.write_executable(hook, &edited).run("init --git-hook --yes");
    assert_eq!((run.code, sandbox.read(hook)), (0, edited));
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
    assert!(passed.code == 0 && passed.stderr.is_empty(), "{passed:?}");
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

#[test]
fn a_hook_manager_gets_the_entry_in_its_own_file() {
    for (file, signature) in [
        ("lefthook.yml", "call_lefthook"),
        (".pre-commit-config.yaml", "hook-impl"),
    ] {
        let sandbox = Sandbox::new();
        let report = sandbox
            .write(file, "# plan-doctor\n")
            .commit("start")
            .json("init --yes")
            .report();
        let edit = &report["add_by_hand"][0];
        assert_eq!((&edit["path"], &report["changed"]), (&json!(file), &json!(false)));
        let uninstalled = sandbox.write(file, edit["text"].as_str().unwrap()).run("init").stdout;
        assert!(
            uninstalled.contains(" install") && !uninstalled.contains("in place"),
            "{uninstalled}"
        );
        for hook in ["pre-commit", "pre-merge-commit"] {
            sandbox.write_executable(&format!(".git/hooks/{hook}"), signature);
        }
        assert!(sandbox.run("init").stdout.contains("Nothing to add"));
    }
}

#[test]
fn husky_is_known_before_it_is_installed() {
    let sandbox = Sandbox::new();
    let report = sandbox
        .write(".husky/pre-commit", "npm test\n")
        .commit("start")
        .json("init --yes")
        .report();
    assert_eq!(report["add_by_hand"][0]["path"], ".husky/pre-commit");
    assert!(report["steps_left"][0].as_str().unwrap().contains("`npx husky`"));
    assert!(!sandbox.path(".git/hooks/pre-commit").exists());
    // A file that is committed names no place on this machine.
    assert!(!sandbox.read(".husky/pre-merge-commit").contains("PATH=\""));
}

#[cfg(unix)]
#[test]
fn a_hook_that_does_not_run_the_check_is_not_in_place() {
    let hook = ".git/hooks/pre-commit";
    for (line, runs) in [
        ("echo 'try plan-doctor check'", false),
        ("command -v plan-doctor # plan-doctor check", false),
        ("plan-doctor --version", false),
        ("exit 0\nplan-doctor check", false),
        ("make lint && npx --no plan-doctor check", true),
        ("if ! \"$HOME/bin/plan-doctor\" --base HEAD; then exit 1; fi", true),
    ] {
        let sandbox = Sandbox::new();
        let report = sandbox
            .commit("start")
            .write(hook, format!("#!/bin/sh\n{line}\n"))
            .json("init --yes")
            .report();
        assert_eq!(report["add_by_hand"].is_null(), runs, "{line}");
        assert!(
            report["steps_left"][0]
                .as_str()
                .unwrap()
                .contains("`chmod +x .git/hooks/pre-commit`")
        );
    }
}

#[test]
fn the_hooks_of_all_the_users_repositories_are_left_alone() {
    let sandbox = Sandbox::new();
    let home = Sandbox::new();
    let hooks = home.path("hooks").display().to_string().replace('\\', "/");
    let before = home
        .write("config", format!("[core]\nhooksPath = {hooks}\n"))
        .snapshot();
    let mut init = sandbox.commit("start").std_command("init --yes");
    let run = Run::from(init.env("GIT_CONFIG_GLOBAL", home.path("config")).output().unwrap());
    assert!(
        run.stdout.contains("core.hooksPath") && home.snapshot() == before,
        "{run:?}"
    );
}

#[cfg(unix)]
#[test]
fn a_copy_that_is_on_the_path_for_one_run_leaves_a_hook_that_runs() {
    let cache = Sandbox::new();
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "node_modules/\n").commit("start");
    let git_directory = which::which("git").unwrap().with_file_name("");
    let commit_with_bare_path = || {
        sandbox.git("add -A");
        let mut git = sandbox.program("git");
        git.env("PATH", &git_directory)
            .args(["commit", "--allow-empty", "-qm", "work"]);
        Run::from(git.output().unwrap())
    };
    let init_from = |owner: &Sandbox| {
        let directory = owner.mkdir("node_modules/.bin").path("node_modules/.bin");
        std::os::unix::fs::symlink(executable(), directory.join("plan-doctor")).unwrap();
        let mut init = sandbox.std_command("init --git-hook --agent claude --yes");
        init.env("PATH", std::env::join_paths([&directory, &git_directory]).unwrap());
        Run::from(init.output().unwrap())
    };
    assert!(init_from(&cache).stderr.contains("only for this run"));
    assert_eq!(commit_with_bare_path().code, 0);
    assert_eq!(init_from(&sandbox).stderr, "");
    assert!(sandbox.read(CLAUDE).contains("/node_modules/.bin/plan-doctor check"));
    assert_eq!(commit_with_bare_path().code, 0);
    sandbox.write("backlog/0001-login.md", "# Login\n\n**Status:** Open\n");
    assert!(commit_with_bare_path().stderr.contains("CHECK FAILED"));
}

#[test]
fn comments_in_the_settings_stay_where_they_are() {
    for text in [
        "// ours\n{\n  \"url\": \"a//b\\\"\" // the mirror\n}\n",
        "{\n  // ours\n}\n",
        "{\"hooks\": { /* } */ \"AfterAgent\": [ // none\n]}}",
    ] {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.write(GEMINI, text).run("init --agent gemini --yes").code, 0);
        let after = sandbox.read(GEMINI);
        let comments = ["// ours\n", ", // the mirror\n", "/* } */", "// none\n"];
        for comment in comments
            .iter()
            .filter(|comment| text.contains(comment.trim_start_matches(',')))
        {
            assert!(after.contains(comment), "{after}");
        }
        assert_eq!(after.matches("agent-hook").count(), 2);
        assert!(sandbox.run("init --agent gemini").stdout.contains("Nothing to add"));
    }
}

#[test]
fn the_nearest_folder_of_an_agent_gets_the_hook() {
    let sandbox = Sandbox::new();
    sandbox
        .mkdir(".claude")
        .mkdir("app/.claude")
        .mkdir("app/src")
        .commit("start");
    let report = sandbox.json("-C app/src init --yes").report();
    assert_eq!(report["changes"][0]["path"], "app/.claude/settings.json");
}

#[test]
fn kiro_and_copilot_get_a_file_of_our_own() {
    let kiro = ".kiro/hooks/plan-doctor.json";
    let copilot = ".github/hooks/plan-doctor.json";
    let sandbox = Sandbox::new();
    sandbox.mkdir(".kiro/specs").mkdir(".github/workflows");
    assert_eq!(sandbox.json("init --yes").report()["changes"], json!([{"path": kiro}]));
    sandbox.run("init --agent copilot --yes");

    let action = &ours()["hooks"][0];
    let hooks = json!([
        {"name": "plan-doctor-SessionStart", "trigger": "SessionStart", "action": action},
        {"name": "plan-doctor-Stop", "trigger": "Stop", "action": action},
    ]);
    assert_eq!(settings(&sandbox, kiro), json!({"version": "v1", "hooks": hooks}));
    let hooks = json!({"SessionStart": [action], "Stop": [action]});
    assert_eq!(settings(&sandbox, copilot), json!({"version": 1, "hooks": hooks}));

    sandbox.write(
        kiro,
        sandbox.read(kiro).replace("agent-hook", "agent-hook --fail-on error"),
    );
    assert!(sandbox.run("init").stdout.contains("Nothing to add"));
    let taken = sandbox.write(copilot, "{}").json("init --yes");
    assert_eq!(taken.report()["error"], "invalid_settings");
}

#[test]
fn settings_that_keep_the_check_from_running_are_named() {
    let sandbox = Sandbox::new();
    let report = sandbox
        .write("lefthook.yml", "pre-push:\n  jobs:\n    - run: plan-doctor check\n")
        .write(CLAUDE, r#"{"disableAllHooks": true}"#)
        .commit("start")
        .json("init --yes")
        .report();
    assert_eq!(report["add_by_hand"][0]["path"], "lefthook.yml");
    assert!(report["steps_left"][0].as_str().unwrap().contains("disableAllHooks"));
}

#[test]
fn no_message_hook_replaces_another_or_overrules_the_users_own_check() {
    for (hook, line) in [
        ("commit-msg", "commitlint"),
        ("pre-commit", "plan-doctor check --fail-on never"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .commit("start")
            .write_executable(&format!(".git/hooks/{hook}"), line);
        let run = sandbox.json("init --yes");
        assert!(run.code == 0 && !run.stdout.contains("commit-msg"), "{run:?}");
    }
}
