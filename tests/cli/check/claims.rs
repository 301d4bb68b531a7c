//! `claimed_file_missing`: finished items against a real repository.

use crate::support::{Run, Sandbox};

const PHASE: &str = ".planning/phases/01-store";
const SUMMARY: &str = ".planning/phases/01-store/01-01-SUMMARY.md";
const NOTHING: [&str; 0] = [];

/// Its one commit is tagged `base`.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        &format!("{PHASE}/01-01-PLAN.md"),
        "---\nfiles_modified: [src/planned.py]\n---\n",
    );
    sandbox.write("src/main.py", "").write("tests/test_main.py", "");
    mark_base(&sandbox);
    sandbox
}

fn mark_base(sandbox: &Sandbox) {
    sandbox.commit("base").git("tag -f base");
}

fn summary(entries: &[&str]) -> String {
    let listed: String = entries.iter().map(|entry| format!("    - {entry}\n")).collect();
    format!("---\nkey-files:\n  created:\n{listed}---\n")
}

fn files_of(run: &Run) -> Vec<String> {
    let findings = run
        .findings()
        .into_iter()
        .filter(|finding| finding["rule"] == "claimed_file_missing");
    findings
        .map(|finding| finding["file"].as_str().unwrap().to_owned())
        .collect()
}

fn missing(sandbox: &Sandbox) -> Vec<String> {
    files_of(&sandbox.json("check --base base"))
}

#[test]
fn a_test_that_was_never_written_is_reported_once_and_only_under_a_base() {
    let sandbox = repository();
    let body = "## Files Created/Modified\n- `src/store_test.go` - six tests\n";
    sandbox
        .write("src/store.go", "")
        .write(SUMMARY, summary(&["src/store.go", "src/store_test.go"]) + body);
    assert_eq!(missing(&sandbox), ["src/store_test.go"]);
    let finding = sandbox
        .commit("work")
        .json("check --base base")
        .finding("claimed_file_missing");
    assert_eq!(
        finding["message"],
        "01-01-SUMMARY.md lists src/store_test.go, but this repository has no such file"
    );
    assert!(
        finding["severity"] == "warning" && finding["path"] == SUMMARY && finding["line"] == 5,
        "{finding}"
    );
    assert_eq!(files_of(&sandbox.json("check")), NOTHING);
}

#[test]
fn the_ways_in_which_a_summary_lists_files() {
    let text = "---\ntags: [ui, @State]\nkey_files:\n  created: [src/(shop)/[id]/a.tsx, \"src/b.ts (new)\"]\n  \
                modified:\n    - path: src/c.ts\n      exports:\n        - src/export.ts\n    - ./src/d.ts: totals\n    \
                - src/comment.ts # deleted\n  deleted:\n    - src/legacy.ts\n---\nNext comes `src/prose.ts`.\n\n\
                ## Key Files Changed\n\n| File | What |\n|---|---|\n| `src/e.ts` | rates |\n\n\
                ```\n- `src/sample.ts`\n```\n<!--\n- src/hidden.ts\n-->\n**Deleted:**\n- `src/scratch.ts`\n\n\
                ### New\n1. **src/delete_f.ts**\n2. See src/aside.ts\n3. src/wrapped.ts, which was\n   renamed\n\n\
                ## Next\n- `src/future.ts`\n";
    let sandbox = repository();
    sandbox.write(SUMMARY, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let expected = [
        "src/(shop)/[id]/a.tsx",
        "src/b.ts",
        "src/c.ts",
        "./src/d.ts",
        "src/e.ts",
        "src/delete_f.ts",
    ];
    assert_eq!(missing(&sandbox), expected);
}

#[test]
fn what_is_no_claim() {
    let sandbox = repository();
    #[rustfmt::skip]
    let entries = [
        "src/*.py", "src/{a,b}.py", "ghost.py", "src/logo.png", "src/XXXX_users.py", "../other/src/x.py",
        "src/../../x.py", "/srv/src/y.py", "~/src/run.sh", "https://example.invalid/src/z.py", "other-project/src/z.py",
        "src/.../deep.py", "src/a.py/b.py", "src/old.py (Deleted)", "src/first.py -> src/second.py",
        "src/helper.py (folded into main)", "src/older.py (УДАЛЁН)", "src/ghost.py",
    ];
    sandbox.write(SUMMARY, summary(&entries));
    assert_eq!(missing(&sandbox), ["src/ghost.py"]);
}

#[test]
fn an_item_finished_at_the_base_is_not_judged_when_edited_moved_or_revived() {
    let sandbox = repository();
    sandbox.write(SUMMARY, summary(&["src/ghost.py"]));
    sandbox.write(
        ".planning/milestones/v1.0-phases/00-start/00-01-SUMMARY.md",
        summary(&["src/shipped.py"]),
    );
    mark_base(&sandbox);
    sandbox
        .write(SUMMARY, summary(&["src/ghost.py", "src/reworded.py"]))
        .mkdir(".planning/phases/completed");
    sandbox.git(&format!(
        "mv {PHASE} .planning/milestones/v1.0-phases/00-start .planning/phases/completed"
    ));
    assert_eq!(missing(&sandbox), NOTHING);
}

#[test]
fn renumbering_makes_no_claim_new() {
    let sandbox = repository();
    sandbox.write(SUMMARY, summary(&["src/ghost.py"]));
    sandbox.write(".kiro/specs/store/tasks.md", "- [x] 1. Create src/shelf.py\n");
    sandbox.write(".kiro/specs/till/tasks.md", "- [x] 1. Create src/till.py\n");
    mark_base(&sandbox);
    sandbox.git(&format!("mv {SUMMARY} {PHASE}/01-02-SUMMARY.md"));
    sandbox.git("mv .kiro/specs/store .kiro/specs/02-store");
    assert_eq!(missing(&sandbox), NOTHING);
    // The task that named till.py is still there, so this one is no new name for it.
    sandbox.write(
        ".kiro/specs/02-store/tasks.md",
        "- [x] 1. Create src/shelf.py\n- [x] 2. Extend src/till.py\n",
    );
    assert_eq!(missing(&sandbox), ["src/till.py"]);
}

#[test]
fn only_live_and_finished_summaries_claim() {
    let sandbox = repository();
    let with_status = |status: &str| summary(&["src/paused.py"]).replacen('\n', &format!("\nstatus: {status}\n"), 1);
    sandbox.write(SUMMARY, with_status("partial"));
    sandbox.write(
        ".planning/milestones/v1.0-phases/00-start/00-01-SUMMARY.md",
        summary(&["src/shipped.py"]),
    );
    sandbox.write(
        ".planning/quick/3-typo/3-SUMMARY.md",
        "---\nkey-files: [src/quick.py]\n---\n",
    );
    assert_eq!(missing(&sandbox), ["src/quick.py"]);
    mark_base(&sandbox);
    sandbox.write(SUMMARY, with_status("Completed"));
    assert_eq!(missing(&sandbox), ["src/paused.py"]);
}

#[test]
fn a_file_that_any_commit_had_is_excused() {
    let sandbox = repository();
    sandbox.git("checkout -q -b worker");
    sandbox
        .write("src/waiting.py", "")
        .commit("worker")
        .git("checkout -q main");
    sandbox
        .write("src/draft.py", "")
        .commit("draft")
        .git("mv src/draft.py src/final.py");
    sandbox.git("rm -q tests/test_main.py");
    sandbox.git("config log.showRoot false");
    let known = ["src/waiting.py", "src/draft.py", "src/test_main.py"];
    assert_eq!(missing(sandbox.write(SUMMARY, summary(&known))), NOTHING);
    sandbox.write(SUMMARY, summary(&[&known[..], &["src/ghost.py"]].concat()));
    assert_eq!(missing(&sandbox), ["src/ghost.py"]);
}

#[test]
fn a_like_name_is_excused() {
    let sandbox = repository();
    for path in [
        "web/src/cart.ts",
        "src/price-list.vue",
        "src/schema.sql",
        "docs/ghost.md",
    ] {
        sandbox.write(path, "");
    }
    sandbox.write(
        SUMMARY,
        summary(&["src/cart.ts", "src/PriceList.tsx", "src/schema.py", "src/ghost.py"]),
    );
    assert_eq!(missing(&sandbox), ["src/ghost.py"]);
}

#[cfg(unix)]
#[test]
fn ignored_files_submodules_checkouts_and_links_are_excused() {
    let sandbox = repository();
    sandbox
        .write(".gitignore", "src/generated/\n")
        .mkdir("engine")
        .git("init -q tool");
    sandbox.git(&format!(
        "update-index --add --cacheinfo 160000,{},engine",
        "1".repeat(40)
    ));
    std::os::unix::fs::symlink("../tests", sandbox.path("src/linked")).unwrap();
    let entries = [
        "src/generated/client.ts",
        "engine/src/core.rs",
        "tool/cli.rs",
        "src/linked/a.ts",
        "src/ghost.ts",
    ];
    assert_eq!(missing(sandbox.write(SUMMARY, summary(&entries))), ["src/ghost.ts"]);
    assert_eq!(missing(sandbox.write(".gitignore", ".planning/\n")), NOTHING);
}

#[test]
fn a_project_below_the_top_level() {
    let sandbox = repository();
    sandbox.write("apps/shop/lib/cart.rb", "");
    sandbox.write(
        &format!("apps/shop/{SUMMARY}"),
        summary(&["lib/cart.rb", "lib/coupon.rb", "apps/shop/lib/refund.rb"]),
    );
    assert_eq!(missing(&sandbox), ["lib/coupon.rb", "apps/shop/lib/refund.rb"]);
}

#[test]
fn a_shallow_clone_is_judged_on_the_history_that_it_has() {
    let origin = repository();
    let clone = Sandbox::new();
    origin
        .commit("second")
        .write(SUMMARY, summary(&["src/main.py", "src/ghost.py"]))
        .commit("work");
    clone.git(&format!("clone -q --depth 2 'file://{}' .", origin.root().display()));
    assert_eq!(files_of(&clone.json("check --base HEAD~1")), ["src/ghost.py"]);
}

#[test]
fn claims_in_more_than_ten_documents_are_taken_for_an_import() {
    let sandbox = repository();
    sandbox.write(SUMMARY, summary(&["src/ghost.py"]));
    for number in 2..=11 {
        sandbox.write(&format!("{PHASE}/01-{number:02}-SUMMARY.md"), summary(&["src/main.py"]));
        let finding = sandbox.json("check --base base").finding("claimed_file_missing");
        assert_eq!(finding["severity"], if number > 10 { "info" } else { "warning" });
    }
}

#[test]
fn the_file_list_of_a_bmad_story_that_is_done_or_in_review() {
    let story = |status: &str, test: &str| {
        format!(
            "# Story\n\nStatus: {status}\n\n### File List\n\n- New:\n  - `lib/{test}.py` - 12 tests\n- Removed:\n  \
             - lib/starter.py\n\n## Change Log\n- lib/aside.py\n"
        )
    };
    let sandbox = repository();
    let folder = "app/_bmad-output/implementation-artifacts";
    let tracker = "development_status:\n  1-1-old: done\n  1-2-new: review\n  1-3-open: in-progress\n";
    sandbox
        .write("app/lib/app.py", "")
        .write(&format!("{folder}/sprint-status.yaml"), tracker);
    sandbox.write(&format!("{folder}/1-1-old.md"), story("review", "test_old"));
    mark_base(&sandbox);
    for (name, status) in [
        ("1-1-old", "done"),
        ("1-2-new", "review"),
        ("1-3-open", "draft"),
        ("1-4-other", "done"),
    ] {
        sandbox.write(
            &format!("{folder}/{name}.md"),
            story(status, &format!("test_{}", &name[4..])),
        );
    }
    assert_eq!(missing(&sandbox), ["lib/test_new.py"]);
}

#[test]
fn a_bmad_story_from_the_archive_is_new_only_if_it_was_open_there() {
    let story = |status: &str, name: &str| format!("Status: {status}\n\n### File List\n\n- src/{name}.py\n");
    let sandbox = repository();
    sandbox.write(
        "docs/sprint-status.yaml",
        "development_status:\n  1-1-old: done\n  1-2-new: done\n",
    );
    sandbox.write("docs/archive/epic-1/1-1-old.md", story("done", "old"));
    mark_base(sandbox.write("docs/archive/epic-1/1-2-new.md", story("draft", "new")));
    sandbox.git("mv docs/archive/epic-1 docs");
    assert_eq!(
        missing(sandbox.write("docs/epic-1/1-2-new.md", story("done", "new"))),
        ["src/new.py"]
    );
}

#[test]
fn the_first_path_of_a_newly_ticked_spec_kit_task() {
    let sandbox = repository();
    let tasks = "specs/001-store/tasks.md";
    let text = "- [x] T001 Create src/old.py\n- [?] T002 [P] Test read/write in `tests/contract/test_totals.py`\n\
                - [?] T003 Extend src/main.py, as src/pattern.py does\n- [?] T004 Add src/cache.py if it is slow\n\
                - [?] T005 Add src/limits.py\n  - merged into main\n- [ ] T006 Add src/export.py\n\
                - [?] T007 Fill src/models/ like src/sample.py\n  - Create src/step.py\n\n## Later\n\n\
                - [x] Add src/old_extra.py\n- [?] Add src/extra.py\n";
    sandbox
        .write(".specify/memory/constitution.md", "")
        .write("specs/001-store/spec.md", "# Store\n");
    sandbox.write(
        "specs/archive/000-start/tasks.md",
        "- [x] T001 Create src/archived.py\n",
    );
    mark_base(sandbox.write(tasks, text.replace('?', " ")));
    sandbox.write(tasks, text.replace('?', "X").replace("T001", "T009"));
    sandbox.git("mv specs/archive/000-start specs");
    assert_eq!(missing(&sandbox), ["tests/contract/test_totals.py", "src/extra.py"]);
}

#[test]
fn the_steps_of_a_kiro_task_whose_line_has_no_path() {
    let sandbox = repository();
    let text = "- [x] 1. Keep entries\n  - Create `src/journal.ts` with two calls\n  - Follow `src/pattern.ts`\n  \
                - Write a new test file: tests/journal.test.ts\n  - Add src/maybe.ts if needed\n\
                - [x] 2. 创建src/totals.ts\n  - Create src/second.ts\n- [-] 3. Write src/export.ts\n\
                - [x] 4. Import (skipped)\n  - Create src/import.ts\n\
                - [x] 5. Print\n  - [x] Create src/print.ts\n  - [ ] Create src/preview.ts\n";
    sandbox.write(".kiro/specs/store/tasks.md", text);
    assert_eq!(
        missing(&sandbox),
        [
            "src/journal.ts",
            "tests/journal.test.ts",
            "src/totals.ts",
            "src/print.ts"
        ]
    );
}

/// Runs with a `git` that notes each subcommand, and fails at the one called `failing`.
#[cfg(unix)]
fn watched(sandbox: &Sandbox, arguments: &str, failing: &str) -> (Run, Vec<String>) {
    let tools = Sandbox::new();
    let path = std::env::var("PATH").unwrap();
    let calls = tools.write("calls", "").path("calls");
    let script = format!(
        "echo \"$1\" >> '{}'\n[ \"$1\" = '{failing}' ] && exit 128\n",
        calls.display()
    );
    tools.write_executable("git", format!("#!/bin/sh\n{script}PATH='{path}' exec git \"$@\"\n"));
    let run = sandbox
        .command(arguments)
        .args(["--format", "json"])
        .env("PATH", tools.root())
        .output()
        .unwrap();
    let mut calls: Vec<String> = tools.read("calls").lines().map(str::to_owned).collect();
    calls.sort();
    (run.into(), calls)
}

#[cfg(unix)]
#[test]
fn git_is_asked_only_about_absent_paths_and_once_for_all_targets() {
    let sandbox = repository();
    let calls = |arguments: &str| watched(&sandbox, arguments, "").1;
    let mut expected = calls("check --base base");
    sandbox.write(SUMMARY, summary(&["src/main.py", "elsewhere/ghost.py"]));
    assert_eq!(calls("check --base base"), expected);

    sandbox
        .write(SUMMARY, summary(&["src/one.py"]))
        .write(&format!("app/{SUMMARY}"), summary(&["src/two.py"]));
    expected.extend(["check-ignore", "log", "ls-files"].map(str::to_owned));
    expected.sort();
    assert_eq!(calls("check --base base"), expected);
    assert_eq!(calls("check"), NOTHING);
}

#[cfg(unix)]
#[test]
fn when_git_fails_nothing_is_guessed() {
    let sandbox = repository();
    sandbox.write(SUMMARY, summary(&["src/ghost.py"]));
    for failing in ["ls-files", "check-ignore", "log"] {
        let (run, _) = watched(&sandbox, "check --base base", failing);
        let message = run.finding("target_failed")["message"].to_string();
        assert!(
            run.code == 1 && files_of(&run).is_empty() && message.contains(failing),
            "{run:?}"
        );
    }
}

#[test]
fn a_summary_that_is_finished_by_an_edit_is_new_however_deep_it_lies() {
    for folder in ["", "plans/", "wave-1/"] {
        let sandbox = repository();
        let path = format!("{PHASE}/{folder}01-01-SUMMARY.md");
        let with_status = |status| summary(&["src/ghost.py"]).replacen('\n', &format!("\nstatus: {status}\n"), 1);
        mark_base(sandbox.write(&path, with_status("blocked")));
        sandbox.write(&path, with_status("complete"));
        assert_eq!(missing(&sandbox), ["src/ghost.py"], "{path}");
    }
}

#[test]
fn a_copy_of_a_finished_phase_claims_nothing_new() {
    let sandbox = repository();
    let text = summary(&["src/ghost.py"]);
    mark_base(sandbox.write(SUMMARY, &text));
    sandbox.write(".planning/phases/completed/01-store/01-01-SUMMARY.md", &text);
    assert_eq!(missing(&sandbox), NOTHING);
}
