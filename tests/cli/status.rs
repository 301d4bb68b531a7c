//! `status`.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn target(sandbox: &Sandbox, path: &str) -> Value {
    let report = sandbox.json("status").report();
    let found = report["targets"]
        .as_array()
        .unwrap()
        .iter()
        .find(|target| target["path"] == path);
    found.unwrap_or_else(|| panic!("no {path}: {report}")).clone()
}

fn ticket(sandbox: &Sandbox, path: &str, status: &str) {
    sandbox.write(path, format!("# A ticket\n\n**Status:** {status}\n"));
}

#[test]
fn it_finds_the_targets_of_check_counts_their_findings_and_writes_nothing() {
    let demos = Sandbox::from_fixture("");
    let before = demos.snapshot();
    let status = demos.json("status");
    let check = demos.json("check");
    assert_eq!((status.code, check.code), (0, 1));
    let targets = status.report()["targets"].as_array().unwrap().clone();
    let named: Value = targets
        .iter()
        .map(|each| json!({"workflow": each["workflow"], "path": each["path"]}))
        .collect();
    assert_eq!(named, check.report()["targets"]);
    for (key, severity) in [("errors", "error"), ("warnings", "warning")] {
        let counted: u64 = targets.iter().map(|target| target[key].as_u64().unwrap()).sum();
        assert_eq!(
            counted as usize,
            check
                .findings()
                .iter()
                .filter(|each| each["severity"] == severity)
                .count()
        );
    }
    assert!(
        targets
            .iter()
            .all(|target| target["unit"].is_string() && target["total"].as_u64() > Some(0)),
        "{status:?}"
    );
    assert_eq!(demos.snapshot(), before);
}

#[test]
fn a_cancelled_ticket_counts_in_neither_figure() {
    let sandbox = Sandbox::new();
    for (id, status) in ["Done", "Won't fix", "Awaiting Owner", "Open", "Closed"]
        .into_iter()
        .enumerate()
    {
        ticket(&sandbox, &format!("backlog/000{}-a.md", id + 1), status);
    }
    let board = target(&sandbox, "backlog");
    assert_eq!(
        [&board["done"], &board["total"], &board["next"]],
        [&json!(2), &json!(4), &json!("0004")]
    );
    assert!(sandbox.run("status").stdout.contains("1 awaits the owner"));
}

#[test]
fn a_ticket_whose_status_is_not_known_is_unread_and_never_next() {
    let sandbox = Sandbox::new();
    ticket(&sandbox, "backlog/0001-a.md", "Nearly there");
    ticket(&sandbox, "backlog/0002-a.md", "Open");
    let board = target(&sandbox, "backlog");
    assert_eq!([&board["unread"], &board["next"]], [&json!(1), &json!("0002")]);
}

#[test]
fn a_plan_s_tasks_are_counted_by_their_status() {
    let sandbox = Sandbox::new();
    sandbox.write(".plan/local/plans/one/tasks/TASK-001.json", r#"{"status": "done"}"#);
    sandbox.write(".plan/local/plans/one/tasks/TASK-002.json", r#"{"status": "pending"}"#);
    let report = sandbox.json("status").report();
    assert_eq!(report["targets"][0]["next"], "TASK-002");
    let item = json!({"target": ".plan/local", "id": "one", "title": "", "state": "active", "done": 1, "total": 2,
        "note": null});
    assert_eq!(report["items"], json!([item]));
}

#[test]
fn a_phase_with_gaps_or_a_blocked_plan_is_not_done() {
    for (file, status) in [("02-VERIFICATION.md", "gaps_found"), ("02-02-SUMMARY.md", "blocked")] {
        let demo = Sandbox::from_fixture("planning");
        assert_eq!(target(&demo, ".planning")["next"], "3");
        demo.write(
            &format!(".planning/phases/02-import/{file}"),
            format!("---\nstatus: {status}\n---\n"),
        );
        assert_eq!(target(&demo, ".planning")["next"], "2", "{file}");
    }
}

#[test]
fn where_nothing_can_be_counted_the_figures_are_null() {
    let sandbox = Sandbox::new();
    sandbox.write(".flywheel/plugin/active.json", "{");
    let expected = json!({"workflow": "flywheel", "path": ".flywheel", "unit": null, "done": null, "total": null,
        "unread": null, "next": null, "next_item": null, "next_title": null, "next_path": null, "next_line": null,
        "next_note": null, "earlier_open": null, "errors": 1, "warnings": 0});
    assert_eq!(target(&sandbox, ".flywheel"), expected);
    assert_eq!(Sandbox::new().json("status").report()["error"], "nothing_to_check");
}

#[test]
fn each_checkout_is_judged_by_its_own_configuration_and_baseline() {
    let sandbox = Sandbox::new();
    for checkout in ["plain", "configured", "baselined", "broken"] {
        ticket(&sandbox, &format!("{checkout}/backlog/0001-a.md"), "Open");
        sandbox.git(&format!("init -q {checkout}"));
    }
    sandbox.write(
        "configured/plan-doctor.toml",
        "[rules]\nmissing_index = 'error'\nunlisted_ticket = 'off'\n",
    );
    sandbox
        .write("broken/plan-doctor.toml", "nonsense")
        .run("-C baselined check --write-baseline");
    let faults = ["plain", "configured", "baselined", "broken"].map(|checkout| {
        let board = target(&sandbox, &format!("{checkout}/backlog"));
        (board["errors"].as_u64().unwrap(), board["warnings"].as_u64().unwrap())
    });
    assert_eq!(faults, [(0, 2), (1, 0), (0, 0), (1, 0)]);
    assert!(sandbox.run("status").stderr.contains("broken: plan-doctor.toml:1"));

    let check = sandbox.json("check");
    let expected = ["missing_index", "missing_index", "target_failed", "unlisted_ticket"];
    let mut rules = check.rules();
    rules.sort();
    assert_eq!(rules, expected);
    assert_eq!(check.report()["baselined"], 2);
    assert_eq!(sandbox.run("check baselined").code, 0);
    assert_eq!(sandbox.run("check baselined --no-baseline").code, 1);
}

#[cfg(target_os = "linux")]
#[test]
fn text_fits_the_terminal_and_lines_up_in_any_script() {
    use unicode_width::UnicodeWidthStr;

    let demos = Sandbox::from_fixture("").snapshot();
    let sandbox = Sandbox::new();
    for place in ["一个名字很长很长很长很长很长的计划项目", "short"] {
        sandbox.lay(
            &demos
                .iter()
                .map(|(path, bytes)| (format!("{place}/{path}"), bytes.clone()))
                .collect(),
        );
    }
    for columns in [80, 120] {
        for arguments in ["status", "status -v", "check short/board short/planning"] {
            let run = crate::support::terminal::run_at(columns, &sandbox, &format!("{arguments} --color never"), "");
            assert!(
                run.stdout.lines().all(|line| line.width() <= usize::from(columns)),
                "{}",
                run.stdout
            );
        }
        let table = crate::support::terminal::run_at(columns, &sandbox, "status --color never", "").stdout;
        let bars: Vec<usize> = table
            .lines()
            .filter_map(|line| Some(line[..line.find(['█', '░'])?].width()))
            .collect();
        assert!(
            bars.len() > 4 && bars.iter().all(|column| *column == bars[0]),
            "{table}"
        );
    }
}

#[test]
fn no_format_says_that_a_faulty_project_has_no_findings() {
    let demo = Sandbox::from_fixture("planning");
    assert!(
        demo.run("status --format markdown")
            .stdout
            .contains("2/4 phases  1 error")
    );
    let annotations = demo.run("status --format github").stdout;
    assert!(annotations.starts_with("::error file=.planning/"), "{annotations}");
    let results = |command: &str| {
        let log: Value = serde_json::from_str(&demo.run(&format!("{command} --format sarif")).stdout).unwrap();
        log["runs"][0]["results"].clone()
    };
    assert_eq!(results("status"), results("check"));
}

#[test]
fn every_format_names_what_is_next_with_its_item_title_and_file() {
    let sandbox = Sandbox::new();
    sandbox.write(".kiro/specs/map/tasks.md", "- [x] 1. Load\n- [ ] 2. Draw\n");
    for format in ["text", "markdown", "github", "sarif"] {
        let run = sandbox.run(&format!("status --format {format}"));
        let is_named = run.stdout.contains("next: map 2 Draw (.kiro/specs/map/tasks.md:2)");
        assert!(run.code == 0 && is_named, "{format}: {}", run.stdout);
    }
    let toon = sandbox.run("status --format toon").stdout;
    assert!(toon.contains("map,Draw,.kiro/specs/map/tasks.md,2"), "{toon}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_text_of_check_lines_up_in_any_script() {
    use unicode_width::UnicodeWidthStr;

    let sandbox = Sandbox::new();
    for project in ["看板项目", "short"] {
        ticket(&sandbox, &format!("{project}/backlog/0001-a.md"), "Open");
    }
    let text = sandbox.run("check").stdout;
    let tallies: Vec<usize> = text
        .lines()
        .take(2)
        .map(|line| line[..line.find("2 w").unwrap()].width())
        .collect();
    assert_eq!(tallies[0], tallies[1], "{text}");

    let screen = crate::support::terminal::run_at(60, &Sandbox::from_fixture("planning"), "check --color never", "");
    let second_line = screen
        .stdout
        .lines()
        .skip_while(|line| !line.starts_with("error["))
        .nth(1)
        .unwrap();
    assert_eq!(
        second_line.find(|c| c != ' '),
        Some("error[phase_collision]: ".len()),
        "{}",
        screen.stdout
    );
}

#[test]
fn a_finished_phase_does_not_hide_an_open_one_with_its_number() {
    let report = Sandbox::from_fixture("kata").json("status").report();
    let items = report["items"].as_array().unwrap().iter();
    let states: Value = items.map(|item| json!([item["title"], item["state"]])).collect();
    let expected = json!([
        ["Catalogue", "done"],
        ["Reminders", "active"],
        ["Loans", "done"],
        ["Waiting List", "todo"]
    ]);
    assert_eq!((states, &report["targets"][0]["earlier_open"]), (expected, &json!(1)));
}

#[test]
fn a_package_of_a_monorepo_is_named() {
    let demos = Sandbox::from_fixture("");
    demos.git("init -q");
    let text = demos.run("status").stdout;
    assert!(
        ["/bmad ", "/kiro ", "/marshall ", "/speckit/specs "]
            .iter()
            .all(|name| text.contains(name)),
        "{text}"
    );
}

#[test]
fn kiro_goes_on_in_the_feature_that_was_committed_last() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".kiro/specs/map/tasks.md",
        "- [x] 1. Load\n- [ ] 2. Draw\n- [ ] 3. Zoom\n",
    );
    sandbox.write(".kiro/specs/rain [*]/tasks.md", "- [ ] 1. Fetch\n- [ ] 2. Show\n");
    assert_eq!(target(&sandbox, ".kiro/specs")["next_item"], "map");
    sandbox.git("init -q");
    sandbox.commit("Plan both");
    assert_eq!(target(&sandbox, ".kiro/specs")["next_item"], "map");
    sandbox.write(".kiro/specs/rain [*]/tasks.md", "- [x] 1. Fetch\n- [ ] 2. Show\n");
    sandbox.commit("Fetch the forecast");
    assert_eq!(target(&sandbox, ".kiro/specs")["next_item"], "rain [*]");

    let without_git = sandbox.command("status").env("PATH", "").output().unwrap();
    let text = String::from_utf8_lossy(&without_git.stdout);
    assert!(text.contains("next: map 2 Draw (.kiro/specs/map/tasks.md:2)"), "{text}");
}

#[test]
fn the_text_says_what_is_unread_archived_or_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.write("old/.kiro/specs/archive/map/tasks.md", "- [x] 1. Load\n");
    sandbox.write("odd/.kiro/specs/map/tasks.md", "- [x] 1. Load\n");
    sandbox.write(
        "odd/.kiro/specs/rain/tasks.md",
        "Fetch the forecast, and then show it.\n",
    );
    sandbox.write(
        "busy/sprint-status.yaml",
        "development_status:\n  1-1-a: review\n  2-1-b: in-progress\n",
    );
    sandbox.write("later/.planning/ROADMAP.md", "- [ ] **Phase 2: Loans**\n");
    sandbox.write(
        "later/.planning/milestones/v1.0-ROADMAP.md",
        "- [x] **Phase 1: Books**\n",
    );
    sandbox.write("later/.planning/phases/02-loans/02-PLAN.md", "Lend a book.\n");
    sandbox.write("held/.planning/phases/01-books/01-01-PLAN.md", "List the books.\n");
    sandbox.write("held/.planning/phases/01-books/01-01-SUMMARY.md", "They are listed.\n");
    sandbox.write(
        "held/.planning/phases/01-books/01-VERIFICATION.md",
        "---\nstatus: human_needed\n---\n",
    );
    sandbox.write("held/.planning/phases/02-loans/02-01-SUMMARY.md", "They are lent.\n");
    sandbox.write("held/.planning/phases/03-fines/03-01-PLAN.md", "Charge a fine.\n");
    let text = sandbox.run("status -v").stdout;
    for expected in [
        "held: phase 1 books, awaits a person (held/.planning/phases/01-books/01-VERIFICATION.md:2)",
        "next: phase 3 fines, plan 1",
        "1 feature is archived",
        "unread: rain, no task with a box and an id was found (odd/.kiro/specs/rain/tasks.md:1)",
        "1 in review\n  next: 2-1-b, in progress (busy/sprint-status.yaml:3)\n  1 earlier item stays open",
        "0/1 phases of this milestone",
        "next: phase 2 Loans (later/.planning/phases/02-loans/02-PLAN.md:1)",
    ] {
        assert!(text.contains(expected), "{expected}: {text}");
    }
    assert!(!text.contains("all done"), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_of_80_columns_cuts_no_word_in_half() {
    let sandbox = Sandbox::new();
    let feature = format!(".kiro/specs/{}", ["timetable"; 9].join("-"));
    sandbox.write(
        &format!("{feature}/tasks.md"),
        format!("- [ ] 1. {}\n", "timetable ".repeat(20)),
    );
    let on_screen = |arguments: &str| {
        let screen = crate::support::terminal::run_at(80, &sandbox, arguments, "").stdout;
        let text = anstream::adapter::strip_str(&screen).to_string();
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        text
    };
    let status = on_screen("status");
    let mut words = status.split(|c: char| !c.is_alphabetic());
    assert!(
        words.all(|word| word == "timetable" || !word.starts_with("ti")),
        "{status}"
    );
    for command in
        "check status init health fix migrate board scan scan-task-file review explain completions".split(' ')
    {
        on_screen(&format!("{command} --help"));
    }
}

fn phase_counts(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.json("status").report();
    let describe = |item: &Value| format!("{} {} {}/{}", item["id"], item["state"], item["done"], item["total"]);
    let items = report["items"].as_array().unwrap();
    items.iter().map(|item| describe(item).replace('"', "")).collect()
}

#[test]
fn a_plan_without_a_number_counts_or_is_said_to_be_unread() {
    let sandbox = Sandbox::new();
    sandbox.write(".planning/ROADMAP.md", "# Roadmap\n\n- [ ] Phase 1: Store\n");
    for name in ["01-01-PLAN", "01-01-SUMMARY", "01-GAP-01-PLAN", "01-GAP-01-SUMMARY"] {
        sandbox.write(&format!(".planning/phases/01-store/{name}.md"), "# Store\n");
    }
    assert_eq!(phase_counts(&sandbox), ["1 done 2/2"]);
    let second_gap = ".planning/phases/01-store/01-GAP-02-PLAN.md";
    sandbox.write(second_gap, "---\nwave: 1\n---\n");
    assert_eq!(phase_counts(&sandbox), ["1 active 2/3"]);
    sandbox.write(second_gap, "# Ideas\n");
    assert_eq!(phase_counts(&sandbox), ["1 unread 2/3"]);
}

#[test]
fn a_shipped_phase_whose_heading_is_worded_otherwise_is_not_counted() {
    let sandbox = Sandbox::new();
    let roadmap = "# Roadmap\n\n- [x] **v1.0 Base** - Phases 1-1 (shipped 2026-03-01)\n\n\
        | Phase | Status |\n|---|---|\n| 1. Fix Types | Complete |\n\n\
        ### Phase 1: Fix the shared types\n\n- [x] 01-01-PLAN.md\n\n### Phase 2: Loans\n";
    sandbox.write(".planning/ROADMAP.md", roadmap);
    assert_eq!(phase_counts(&sandbox), ["2 todo 0/0"]);
    sandbox.write(".planning/ROADMAP.md", roadmap.replace("[x] 01-01", "[ ] 01-01"));
    assert_eq!(phase_counts(&sandbox).len(), 2);
}

#[test]
fn a_finished_directory_from_before_the_numbers_restarted_is_not_counted() {
    let sandbox = Sandbox::new();
    sandbox.write(".planning/ROADMAP.md", "# Roadmap\n\n- [ ] Phase 1: Sync\n");
    sandbox.write(".planning/milestones/v1.0-ROADMAP.md", "- [x] Phase 4: Store\n");
    for name in ["04-store/04-01-PLAN", "04-store/04-01-SUMMARY", "05-fines/05-01-PLAN"] {
        sandbox.write(&format!(".planning/phases/{name}.md"), "# Work\n");
    }
    assert_eq!(phase_counts(&sandbox), ["1 todo 0/0", "5 todo 0/1"]);
    sandbox.write(".planning/phases/05-fines/05-01-SUMMARY.md", "# Work\n");
    assert_eq!(phase_counts(&sandbox), ["1 todo 0/0"]);
}

#[test]
fn side_work_alone_is_no_project_that_lacks_its_files() {
    let sandbox = Sandbox::new();
    sandbox.write(".planning/debug/slow-start.md", "# Slow start\n");
    assert_eq!(target(&sandbox, ".planning")["warnings"], 0);
    assert_eq!(
        sandbox.json("check").finding("required_file_missing")["severity"],
        "info"
    );
    sandbox.write(".planning/REQUIREMENTS.md", "# Requirements\n");
    assert_eq!(target(&sandbox, ".planning")["warnings"], 3);
}

#[test]
fn outside_git_a_tracker_is_named_after_its_project() {
    let sandbox = Sandbox::new();
    let tracker = "shop/_bmad-output/implementation-artifacts/sprint-status.yaml";
    sandbox.write(tracker, "development_status:\n  epic-1: backlog\n  1-1-cart: backlog\n");
    let run = sandbox.run("status shop --format text");
    assert!(run.stdout.starts_with("shop  bmad"), "{run:?}");
}
