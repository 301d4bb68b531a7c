//! `work_vanished`, and the findings of files that have only moved.

use std::fs;

use serde_json::json;

use super::{add_ticket, add_unlisted_ticket, edit_roadmap, lay_planning, remove};
use crate::support::{Run, Sandbox};

const PHASES: &[(u32, &str)] = &[(1, "store"), (2, "import"), (3, "export"), (4, "sync"), (5, "share")];
const NONE: [&str; 0] = [];

/// Phases 1 to 3 are done, and all is committed.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, PHASES, 3);
    sandbox.commit("start");
    sandbox
}

fn since_head(sandbox: &Sandbox) -> Run {
    sandbox.json("check --base HEAD")
}

fn has_vanished(sandbox: &Sandbox) -> bool {
    since_head(sandbox).rules().contains(&"work_vanished".to_owned())
}

/// Runs the command that the advice of `work_vanished` quotes.
pub fn follow_advice(sandbox: &Sandbox, run: &Run, directory: &str) {
    let advice = run.finding("work_vanished")["fix"].as_str().unwrap().to_owned();
    let command = advice.split('`').nth(1).unwrap();
    sandbox.git(&format!("-C {directory} {}", command.strip_prefix("git ").unwrap()));
}

pub fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::create_dir_all(sandbox.path(to).parent().unwrap()).unwrap();
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
}

fn ship_two(sandbox: &Sandbox) {
    sandbox.write(
        ".planning/MILESTONES.md",
        "## v1.0 (Shipped: 2026-03-01)\n\nPhases 1-2\n",
    );
    let entries = "- [x] **Phase 1: store**\n- [x] **Phase 2: import**\n";
    edit_roadmap(sandbox, entries, "- ✅ **v1.0** - Phases 1-2 (shipped)\n\n");
}

#[test]
fn deleted_phases_are_one_error_whose_advice_brings_them_back() {
    let sandbox = project();
    remove(&sandbox, ".planning/phases");
    sandbox.mkdir("src").commit("an accident");
    let run = sandbox.json("-C src check --base HEAD~1");
    assert_eq!((run.code, run.rules()), (1, vec!["work_vanished".to_owned()]));
    let finding = run.finding("work_vanished");
    assert_eq!(
        (&finding["phase"], &finding["phases"]),
        (&json!("1"), &json!(["1", "2", "3"]))
    );
    follow_advice(&sandbox, &run, "src");
    sandbox.commit("restore");
    assert_eq!(sandbox.git("diff HEAD~2"), "");
}

#[test]
fn the_advice_touches_nothing_that_is_there_and_other_faults_stay() {
    let sandbox = project();
    remove(&sandbox, ".planning/phases/01-store/01-01-SUMMARY.md");
    remove(&sandbox, ".planning/phases/02-import");
    sandbox.write(
        ".planning/phases/01-store/01-01-PLAN.md",
        "---\nwave: 1\n---\nNew notes.\n",
    );
    sandbox
        .write(".planning/phases/05-other/05-01-PLAN.md", "---\nwave: 1\n---\n")
        .git("add -A");
    let run = since_head(&sandbox);
    assert_eq!(run.rules(), ["work_vanished", "phase_collision"]);
    follow_advice(&sandbox, &run, ".");
    assert_eq!(since_head(&sandbox).rules(), ["phase_collision"]);
    assert!(
        sandbox
            .read(".planning/phases/01-store/01-01-PLAN.md")
            .contains("New notes")
    );
}

#[test]
fn ignoring_it_lets_its_consequences_show() {
    let sandbox = project();
    remove(&sandbox, ".planning/phases/01-store/01-01-SUMMARY.md");
    remove(&sandbox, ".planning/phases/02-import/02-01-SUMMARY.md");
    assert_eq!(since_head(&sandbox).rules(), ["work_vanished"]);
    sandbox.write(
        "plan-doctor.toml",
        "[[ignore]]\nrule = \"work_vanished\"\nreason = \"they run again\"\n",
    );
    assert!(!has_vanished(&sandbox) && since_head(&sandbox).finding("progress_regressed")["phase"] == "1");
}

#[test]
fn an_overwritten_or_deleted_roadmap_is_an_error() {
    let sandbox = project();
    sandbox.write(
        ".planning/ROADMAP.md",
        "### Phase 4: sync\n\nGoal: keep two copies alike.\n",
    );
    assert_eq!(
        since_head(&sandbox).finding("work_vanished")["phases"],
        json!(["1", "2", "3", "5"])
    );
    remove(&sandbox, ".planning/ROADMAP.md");
    let run = since_head(&sandbox);
    assert_eq!(run.rules(), ["work_vanished"]);
    follow_advice(&sandbox, &run, ".");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn shipping_archiving_and_clearing_lose_nothing() {
    for archives in [true, false] {
        let sandbox = project();
        ship_two(&sandbox);
        for name in ["01-store", "02-import"] {
            rename(
                &sandbox,
                &format!(".planning/phases/{name}"),
                &format!(".planning/milestones/v1.0-phases/{name}"),
            );
        }
        if !archives {
            remove(&sandbox, ".planning/milestones");
        }
        assert_eq!(since_head(&sandbox).rules(), NONE);
    }
    let sandbox = project();
    ship_two(&sandbox);
    remove(sandbox.commit("ship"), ".planning/phases/01-store");
    remove(&sandbox, ".planning/phases/02-import");
    assert_eq!(since_head(&sandbox).rules(), NONE);
}

#[test]
fn a_shipped_number_that_is_in_use_again_excuses_nothing() {
    let sandbox = project();
    sandbox.write(
        ".planning/milestones/v0.9-ROADMAP.md",
        "- [x] Phase 1: Spike\n- [x] Phase 2: Demo\n",
    );
    remove(sandbox.commit("an earlier milestone"), ".planning/phases/01-store");
    remove(&sandbox, ".planning/phases/02-import");
    assert!(has_vanished(&sandbox));
}

#[test]
fn replanning_cancelling_and_renumbering_lose_nothing() {
    let sandbox = project();
    remove(&sandbox, ".planning/phases/04-sync/04-01-PLAN.md");
    sandbox.write(".planning/phases/04-sync/04-02-PLAN.md", "Another way.\n");
    remove(&sandbox, ".planning/phases/05-share");
    edit_roadmap(&sandbox, "- [ ] **Phase 5: share**\n", "");
    assert!(!has_vanished(&sandbox));
    lay_planning(
        &sandbox,
        &[(11, "store"), (12, "import"), (13, "export"), (14, "sync")],
        3,
    );
    assert_eq!(since_head(&sandbox).rules(), NONE);
}

#[test]
fn summaries_that_are_kept_elsewhere_have_moved() {
    let sandbox = project();
    rename(
        &sandbox,
        ".planning/phases/01-store/01-01-SUMMARY.md",
        ".planning/notes/store.md",
    );
    rename(
        &sandbox,
        ".planning/phases/02-import/02-01-SUMMARY.md",
        ".planning/notes/import.md",
    );
    assert!(!has_vanished(&sandbox));
}

#[test]
fn a_whole_target_of_any_workflow_is_a_warning_unless_git_ignores_it() {
    let sandbox = Sandbox::from_fixture("");
    sandbox.git("init -q -b main");
    sandbox.git("add --force .");
    let targets = sandbox.commit("start").json("check").report()["targets"]
        .as_array()
        .unwrap()
        .clone();
    for path in targets.iter().map(|target| target["path"].as_str().unwrap()) {
        remove(&sandbox, path);
        let run = since_head(&sandbox);
        let finding = run.finding("work_vanished");
        assert_eq!(
            (&finding["path"], &finding["severity"]),
            (&json!(path), &json!("warning"))
        );
        sandbox.write(
            ".git/info/exclude",
            format!("/{path}{}\n", if path.ends_with(".yaml") { "" } else { "/" }),
        );
        assert!(!has_vanished(&sandbox), "{path}");
        follow_advice(sandbox.write(".git/info/exclude", ""), &run, ".");
        assert_eq!(sandbox.git("status --porcelain"), "");
    }
}

#[test]
fn a_target_is_gone_even_if_its_folder_remains() {
    let sandbox = project();
    add_ticket(&sandbox, "backlog", "0001-login");
    sandbox
        .write("backlog/README.md", "Tickets.\n")
        .commit("a board")
        .git("rm -q backlog/STATUS.md backlog/0001-*");
    remove(&sandbox, ".planning");
    let run = since_head(sandbox.mkdir(".planning/phases"));
    assert_eq!(run.rules(), ["work_vanished"; 2]);
    assert!(run.findings().iter().all(|finding| finding["severity"] == "warning"));
}

#[test]
fn what_is_not_searched_or_not_checked_out_is_not_gone() {
    let sandbox = project();
    for board in ["vendor/x/backlog", "examples/backlog", "app/backlog", "web/backlog"] {
        add_ticket(&sandbox, board, "0001-login");
    }
    sandbox
        .write("src/bugs/mod.rs", "")
        .write("plan-doctor.toml", "exclude = [\"examples/**\"]\n")
        .commit("more");
    sandbox.git("rm -rq vendor examples src app");
    assert_eq!(sandbox.json("check web --base HEAD").rules(), NONE);
    assert_eq!(since_head(&sandbox).rules(), ["work_vanished"]);
    sandbox
        .commit("tidy")
        .git("sparse-checkout set .planning/phases/04-sync");
    assert!(!has_vanished(&sandbox));
}

#[test]
fn a_finding_stays_old_when_its_file_moves() {
    let sandbox = project();
    sandbox.write(
        ".planning/phases/04-sync/04-01-PLAN.md",
        "---\nwave: 1\ndepends_on: [\"04-07\"]\n---\n",
    );
    add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    sandbox.write("plan-doctor.toml", "[rules]\nroadmap_old_format = \"off\"\n");
    let preexisting = since_head(sandbox.commit("two faults")).report()["preexisting"].clone();
    let moves = [
        (".planning/phases/04-sync", ".planning/phases/active/04-sync"),
        (".planning/phases/active/04-sync", ".planning/phases/active/04-sync-all"),
        ("backlog/0001-login.md", "backlog/0002-login.md"),
        (".planning", "app/.planning"),
        ("backlog", "app/backlog"),
    ];
    for (from, to) in moves {
        rename(&sandbox, from, to);
        let run = since_head(&sandbox);
        assert!(
            run.findings().iter().all(|finding| finding["severity"] == "info"),
            "{to}: {}",
            run.stdout
        );
        assert!(
            run.report()["preexisting"].as_u64() >= preexisting.as_u64().max(Some(2)),
            "{to}"
        );
        sandbox.commit("move");
    }
    remove(&sandbox, "app/backlog/0002-login.md");
    add_unlisted_ticket(&sandbox, "app/backlog", "0003-export");
    assert_eq!(since_head(&sandbox).rules(), ["unlisted_ticket"]);
}

#[test]
fn a_project_that_moves_is_still_compared_with_its_past() {
    let sandbox = project();
    rename(&sandbox, ".planning", "app/.planning");
    remove(&sandbox, "app/.planning/phases/01-store/01-01-SUMMARY.md");
    assert_eq!(since_head(&sandbox).finding("progress_regressed")["phase"], "1");
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let sandbox = Sandbox::new();
    sandbox.git("init -q");
    lay_planning(&sandbox, PHASES, 3);
    assert_eq!((since_head(&sandbox).code, since_head(&sandbox).rules().len()), (0, 0));
    add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    assert_eq!(since_head(&sandbox).rules(), ["unlisted_ticket"]);
}

#[test]
fn work_lost_in_a_submodule_is_restored_there() {
    let library = project();
    let sandbox = Sandbox::new();
    sandbox.commit("start");
    sandbox.git(&format!(
        "-c protocol.file.allow=always submodule add -q '{}' library",
        library.root().display()
    ));
    remove(sandbox.commit("add it"), "library/.planning/phases");
    follow_advice(&sandbox, &since_head(&sandbox), ".");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn a_roadmap_that_was_emptied_has_lost_its_phases() {
    let sandbox = project();
    let run = since_head(sandbox.write(".planning/ROADMAP.md", "\n"));
    assert_eq!(run.rules(), ["work_vanished"]);
    follow_advice(&sandbox, &run, ".");
    assert_eq!(since_head(&sandbox).rules(), NONE);
}

#[test]
fn the_advice_also_undoes_a_deletion_that_is_staged() {
    let sandbox = project();
    sandbox.git("rm -rq .planning/phases");
    let run = since_head(&sandbox);
    assert!(
        run.finding("work_vanished")["fix"]
            .as_str()
            .unwrap()
            .contains("stage the files")
    );
    follow_advice(&sandbox, &run, ".");
    sandbox.git("add .planning/phases");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn only_a_real_archive_accounts_for_phases_that_left_the_roadmap() {
    let old = project().read(".planning/ROADMAP.md");
    let new_files = [
        ("ROADMAP-NOTES.md", "Thoughts on phases 1-5.\n", true),
        (
            "research/roadmap-ideas.md",
            "- [ ] Phase 1: Spike\n- [ ] Phase 2: Demo\n- [ ] Phase 3: Polish\n",
            true,
        ),
        ("archive-policy.md", "Archive each milestone.\n", true),
        ("milestones/.gitkeep", "", true),
        ("archive/old-logo-ideas.md", "A heron, perhaps.\n", true),
        ("archive/2026.md", "We built the store, import and export.\n", false),
        ("ROADMAP-v1.md", &old, false),
        ("archive/v1.md", "The first five phases are over.\n", false),
    ];
    for (path, text, is_lost) in new_files {
        let sandbox = project();
        sandbox
            .write(".planning/ROADMAP.md", "### Phase 4: sync\n")
            .write(&format!(".planning/{path}"), text);
        assert_eq!(has_vanished(&sandbox), is_lost, "{path}");
    }
}

#[test]
fn a_summary_that_was_emptied_is_lost_as_one_that_was_deleted() {
    let sandbox = project();
    sandbox.write(".planning/phases/01-store/01-01-SUMMARY.md", "");
    assert_eq!(since_head(&sandbox).rules(), ["progress_regressed"]);
    let run = since_head(sandbox.write(".planning/phases/02-import/02-01-SUMMARY.md", "\u{feff} \r\n"));
    assert_eq!(
        (run.rules().len(), &run.finding("work_vanished")["phases"]),
        (1, &json!(["1", "2"]))
    );
    follow_advice(&sandbox, &run, ".");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn a_summary_that_was_always_empty_has_lost_nothing() {
    let sandbox = project();
    for text in ["", "\n"] {
        sandbox
            .commit("before")
            .write(".planning/phases/01-store/01-01-SUMMARY.md", text);
        sandbox.write(".planning/phases/02-import/02-01-SUMMARY.md", text);
    }
    assert_eq!(since_head(&sandbox).rules(), NONE);
}

#[test]
fn work_lost_while_the_project_moved_is_restored_in_its_new_place() {
    for (from, to) in [(".planning", "my app/.planning"), ("old app/.planning", ".planning")] {
        let sandbox = project();
        rename(&sandbox, ".planning", from);
        rename(sandbox.commit("where it was"), from, to);
        let whole = sandbox.mkdir("src").commit("move it").git("rev-parse HEAD^{tree}");
        remove(&sandbox, &format!("{to}/phases/01-store"));
        remove(&sandbox, &format!("{to}/phases/02-import/02-01-SUMMARY.md"));
        follow_advice(
            &sandbox,
            &sandbox.commit("an accident").json("-C src check --base HEAD~2"),
            "src",
        );
        assert_eq!(sandbox.git("diff --cached"), "");
        assert_eq!(sandbox.commit("restore").git("rev-parse HEAD^{tree}"), whole, "{to}");
    }
}

#[test]
fn files_that_were_restored_and_not_staged_again_stop_the_commit() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store"), (2, "import"), (3, "export")], 2);
    sandbox.commit("start");
    sandbox.git("rm -rq --cached .planning/phases");
    let hook = "check --base HEAD --tracked-only";
    let run = sandbox.json(hook);
    let advice = run.finding("work_vanished")["fix"].clone();
    assert_eq!(run.code, 1);
    assert!(advice.as_str().unwrap().contains("restore --staged"), "{advice}");

    sandbox.write(".gitignore", "01-01-PLAN.md\n");
    assert_eq!(sandbox.json(hook).rules(), ["work_vanished"]);
    sandbox.write(".gitignore", ".planning/phases/\n");
    assert_eq!(sandbox.json(hook).rules(), [""; 0]);
    follow_advice(sandbox.write(".gitignore", ""), &run, ".");
    assert_eq!(sandbox.json(hook).rules(), [""; 0]);
}

/// Expects one warning, and that its advice undoes the change.
fn expect_warning(sandbox: &Sandbox) {
    let run = since_head(sandbox);
    assert_eq!(run.rules(), ["work_vanished"]);
    assert_eq!(run.finding("work_vanished")["severity"], "warning");
    follow_advice(sandbox, &run, ".");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn requirements_are_lost_in_mid_milestone_unless_the_archive_has_them() {
    let sandbox = project();
    let requirements = "# Requirements\n\nA member can export a list.\n";
    sandbox.write(".planning/REQUIREMENTS.md", requirements).commit("more");
    expect_warning(sandbox.write(".planning/REQUIREMENTS.md", "# Requirements\n"));
    remove(&sandbox, ".planning/REQUIREMENTS.md");
    expect_warning(&sandbox);
    sandbox.write(".planning/milestones/v1.0-REQUIREMENTS.md", requirements);
    remove(sandbox.commit("archive them"), ".planning/REQUIREMENTS.md");
    assert!(!has_vanished(&sandbox));
}

#[test]
fn requirements_are_needed_until_the_milestone_ships_whatever_its_ticks_and_ids() {
    let requirements = ".planning/REQUIREMENTS.md";
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, PHASES, PHASES.len());
    sandbox.write(requirements, "# Requirements\n\nA member can export a list.\n");
    remove(sandbox.commit("all is ticked"), requirements);
    expect_warning(&sandbox);
    sandbox.write(
        ".planning/ROADMAP.md",
        "### Phase 1-01: Store\n\n### Phase 1-02: Import\n",
    );
    remove(sandbox.commit("other ids"), requirements);
    assert_eq!(since_head(&sandbox).finding("work_vanished")["path"], requirements);
}

#[test]
fn a_summary_cut_to_its_heading_and_a_phase_without_its_plans_are_warnings() {
    let sandbox = project();
    expect_warning(sandbox.write(".planning/phases/01-store/01-01-SUMMARY.md", "# Summary\n"));
    remove(&sandbox, ".planning/phases/04-sync/04-01-PLAN.md");
    expect_warning(&sandbox);
}

#[test]
fn summaries_are_lost_under_ids_that_are_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".planning/ROADMAP.md",
        "### Phase 1-01: Store\n\n### Phase 1-02: Import\n",
    );
    sandbox.write(".planning/phases/01-01-store/01-01-01-SUMMARY.md", "It stores.\n");
    sandbox.write(".planning/phases/01-02-import/01-02-01-SUMMARY.md", "It imports.\n");
    remove(sandbox.commit("start"), ".planning/phases");
    follow_advice(&sandbox, &since_head(&sandbox), ".");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn phases_that_shipped_are_not_counted_as_removed() {
    let sandbox = project();
    ship_two(&sandbox);
    remove(&sandbox, ".planning/phases/01-store");
    remove(&sandbox, ".planning/phases/02-import");
    remove(&sandbox, ".planning/phases/05-share");
    edit_roadmap(&sandbox, "- [ ] **Phase 5: share**\n", "");
    let target = &since_head(&sandbox).report()["targets"][0];
    assert_eq!((&target["removed"], &target["removed_open"]), (&json!(1), &json!(1)));
}
