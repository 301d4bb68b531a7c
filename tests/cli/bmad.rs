//! BMAD projects: a tracker against its stories.

use serde_json::{Value, json};

use crate::support::Sandbox;

const TRACKER: &str = "docs/sprint-status.yaml";

fn project(entries: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(TRACKER, format!("development_status:\n{entries}"));
    sandbox
}

fn story(id: &str, status: &str) -> String {
    format!("# Story {id}: Title\n\nStatus: {status}\n\n## Tasks\n\n- [x] Build it\n  - [X] Test it\n\n## Notes\n")
}

fn behind(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.json(arguments).finding("story_behind_tracker")["stories"].clone()
}

#[test]
fn forty_stories_read_as_one_and_the_next_is_new() {
    let entries: String = (1..=41).map(|number| format!("  1-{number}-part: done\n")).collect();
    let sandbox = project(&entries);
    for number in 1..=40 {
        sandbox.write(
            &format!("docs/1-{number}-part.md"),
            story(&format!("1.{number}"), "draft"),
        );
    }
    let run = sandbox.json("check");
    assert_eq!(run.rules(), ["story_behind_tracker"]);
    assert!(run.findings()[0]["message"].as_str().unwrap().starts_with("40 stories"));

    sandbox.run("check --write-baseline");
    sandbox.commit("forty").write("docs/1-1-part.md", story("1.1", "done"));
    assert_eq!(sandbox.json("check").rules(), [""; 0]);
    sandbox.write("docs/1-41-part.md", story("1.41", "draft"));
    for arguments in ["check", "check --no-baseline --base main"] {
        assert_eq!(behind(&sandbox, arguments), json!(["1-41-part"]));
    }
}

#[test]
fn entries_are_read_however_they_are_nested() {
    let sandbox = project(concat!(
        "  1-1-nested:\n    owner: Sam\n    status: done\n    review:\n      status: draft\n",
        "  epic-1:\n    status: in-progress\n    stories:\n      1-2-grouped: done\n",
        "# A comment: at the margin\n",
        "  1-3-q&a-(part:one): done # note: merged\n",
        "  epic-1-notes: |\n    1-4-quoted: done\n",
        "action_items:\n  1-5-elsewhere: done\n",
    ));
    for (stem, id) in [("1-1-nested", "1.1"), ("1-2-grouped", "1.2"), ("1.3.story", "1.3")] {
        sandbox.write(&format!("docs/{stem}.md"), story(id, "draft"));
    }
    sandbox
        .write("docs/1-4-quoted.md", "Status: draft\n")
        .write("docs/1-5-elsewhere.md", "Status: draft\n");
    assert_eq!(sandbox.json("check").rules(), ["story_behind_tracker"]);
    assert_eq!(
        behind(&sandbox, "check"),
        json!(["1-1-nested", "1-2-grouped", "1-3-q&a-(part:one)"])
    );
}

#[test]
fn an_entry_with_a_wide_colon_is_read_and_the_colon_is_named() {
    let sandbox = project("  epic-1: done\n  1-1-登录：done\n  1-2-退出: done\n");
    let run = sandbox.write("docs/1-1-登录.md", story("1.1", "draft")).json("check");
    assert_eq!(run.rules(), ["tracker_invalid_yaml", "story_behind_tracker"]);
    assert!(run.findings()[0]["fix"].as_str().unwrap().contains('：'));
}

#[test]
fn a_tracker_whose_lines_end_in_a_bare_cr_is_told_so() {
    let sandbox = Sandbox::new();
    sandbox
        .write(TRACKER, "development_status:\r  1-1-a: done\r")
        .write("docs/1-1-a.md", story("1.1", "done"));
    assert!(
        sandbox.json("check").finding("tracker_unreadable")["fix"]
            .as_str()
            .unwrap()
            .contains("bare CR")
    );
}

#[test]
fn a_file_of_another_name_counts_only_if_it_is_evidently_the_story() {
    for (stem, heading, counts) in [
        ("Story_01_02_Sign_In", "Anything", true),
        ("1-2-sign-in-form", "História 1.2 — Entrar", true),
        ("1-2-sign-in-form", "📝 Story 1-2", true),
        ("1-2-sign-in-form", "故事1.2：登录", true),
        ("1-2-sign-in-form", "Story 1.2 Validation Report", false),
        ("1-2-sign-in-form", "Notes from reviewing Story 1.2: Sign in", false),
        ("1-2-sign-in-form", "Story 1.2.1: Sign in", false),
        ("1-2-dark-mode", "Story 1.2: Dark mode", true),
    ] {
        let sandbox = project("  1-2-sign-in: done\n");
        sandbox.write(&format!("docs/{stem}.md"), format!("# {heading}\n\nStatus: draft\n"));
        assert_eq!(
            sandbox.json("check").findings().len(),
            usize::from(counts),
            "{stem}: {heading}"
        );
    }
}

#[test]
fn the_path_of_a_story_means_the_tracker_above_it() {
    let sandbox = project("  1-1-a: done\n");
    sandbox
        .write("docs/stories/1-1-a.md", story("1.1", "draft"))
        .write("README.md", "");
    assert_eq!(behind(&sandbox, "check docs/stories/1-1-a.md"), json!(["1-1-a"]));
    assert_eq!(sandbox.json("check README.md").report()["error"], "nothing_to_check");
}

#[test]
fn a_story_with_two_files_is_not_compared() {
    let sandbox = project("  1-1-a: done\n");
    sandbox
        .write("docs/1-1-a.md", story("1.1", "draft"))
        .write("docs/old/1-1-a.md", story("1.1", "draft"));
    assert_eq!(sandbox.json("check").rules(), [""; 0]);
}

#[test]
fn a_status_is_found_only_where_a_story_states_its_own() {
    let open = Some("story_behind_tracker");
    let unread = Some("story_status_unread");
    for (body, rule) in [
        ("> **Status**: Pending", open),
        ("- Status: review <!-- was done -->", open),
        (
            "## Story\n\n## Notes\n\n## Status\n\n<!-- Draft or Done -->\n**Draft**",
            open,
        ),
        ("| Status | Owner |\n|---|---|\n| draft | Sam |", None),
        ("- Task\n  Status: draft", None),
        (&format!("{}Status: draft", "text\n".repeat(28)), None),
        ("Status: Ready for Done", None),
        ("Status: cancelled", None),
        ("Status: Pending sign-off", unread),
        ("Status: ~~done~~ in-progress", open),
        ("## Status\n\n- [ ] Draft\n- [x] Done", unread),
        ("Status: done, awaiting review", unread),
    ] {
        let sandbox = project("  1-1-a: done\n");
        sandbox.write("docs/1-1-a.md", format!("# Story 1.1: A\n\n{body}\n"));
        assert_eq!(sandbox.json("check").rules(), Vec::from_iter(rule), "{body}");
    }
}

#[test]
fn stories_are_not_sought_outside_the_checkout_or_under_another_tracker() {
    let sandbox = Sandbox::new();
    let tracker = "story_location: docs/stories\ndevelopment_status:\n  1-1-a: done\n";
    sandbox.mkdir("app/.git").write("app/sprint-status.yaml", tracker);
    sandbox.write(
        "app/web/sprint-status.yaml",
        "development_status:\n  1-1-a: ready-for-dev\n",
    );
    for directory in ["docs/stories", "stories", "app/web", "app/a/b/c"] {
        sandbox.write(&format!("{directory}/1-1-a.md"), story("1.1", "draft"));
    }
    assert_eq!(sandbox.json("check").rules(), ["check_blocked"]);
    sandbox.write("app/docs/stories/1-1-a.md", story("1.1", "draft"));
    assert_eq!(behind(&sandbox, "check"), json!(["1-1-a"]));
}

#[test]
fn only_a_plain_review_with_every_task_ticked_is_fixable() {
    let ticked = story("1.1", "review");
    for (text, is_fixable) in [
        (ticked.clone(), true),
        (format!("{ticked}\n- [ ] In another section\n"), false),
        (
            format!("{ticked}\n```\n- [ ] A sample\nstatus: 404\n```\nIt shows `status: pending`.\n"),
            true,
        ),
        (format!("{ticked}\nStory status: Ready for Review\n"), true),
        (format!("{ticked}\n**Blocked by:** the bank\n"), false),
        (format!("{ticked}\n| AC | Status |\n|---|---|\n| 1 | ✅ |\n"), true),
        (
            format!("{ticked}\n| AC | Status |\n|---|---|\n| 1 | Missing |\n"),
            false,
        ),
        (format!("{ticked}\n## Review\n\n### Outcome\n\n✅ **Approved**\n"), true),
        (
            format!("{ticked}\n## Review\n\n- [x] [Review][Defer] No paging — deferred, pre-existing\n"),
            true,
        ),
        (
            format!("{ticked}\n## Review\n\n### Outcome\n\nRejected\n\n- [x] Read it\n"),
            false,
        ),
        (
            format!("{ticked}\n## Review\n\n**Outcome:** Changes Requested\n\n- [x] Rename it\n"),
            false,
        ),
        (
            format!("{ticked}\n## Review\n\nOutcome: Approved once the tests pass\n"),
            false,
        ),
        (
            format!("{ticked}\n## QA Results\n\nStatus: done **Gate:** CONCERNS\n"),
            false,
        ),
        (format!("{ticked}\n### Second review\n\nDecision: rejected\n"), false),
        (format!("{ticked}\n## Code Review\n\nPasswords are logged.\n"), false),
        (format!("---\nstatus: done\n---\n{ticked}"), true),
        (format!("---\nstatus: bloqueado\n---\n{ticked}"), false),
        (format!("---\nstatus: review # ask Ana\n---\n{ticked}"), false),
        (format!("---\nqa_status: rejected\n---\n{ticked}"), false),
        (ticked.replace("Status: review", "## Status\n\nreview"), true),
        (
            ticked.replace("Status: review", "## Status\n\nreview\n\nAsk Ana first."),
            false,
        ),
        (ticked.replace("Title", "Title (REOPENED)"), false),
        (ticked.replace("## Notes", "Ask Ana first."), false),
        (format!("{ticked}\n## Tasks added later\n\n- [ ] More\n"), false),
        (ticked.replace("## Notes", "```\n## Sample\n```\n\n- [ ] More"), false),
        (ticked.replace("[X]", "[ ]"), false),
        (ticked.replace("## Notes", "### [ ] Task 2: Ship it"), false),
        (ticked.replace("## Notes", "> - [ ] Ship it"), false),
        (ticked.replace("## Notes", "- [ ](AC 2) Ship it"), false),
        (ticked.replace("## Tasks", "## Steps"), false),
        (story("1.1", "review (two findings left)"), false),
        (format!("---\nstatus: draft\n---\n{ticked}"), false),
    ] {
        let sandbox = project("  1-1-a: done\n");
        let finding = sandbox
            .write("docs/1-1-a.md", &text)
            .json("check")
            .finding("story_behind_tracker");
        assert_eq!(finding["fixable"] == true, is_fixable, "{text}");
    }
}

#[test]
fn only_an_entry_that_says_done_and_no_more_closes_its_story() {
    for (entries, is_fixable) in [
        ("  # Epic 1\n  1-1-a: 'done'\n  # Epic 2\n", true),
        ("  1-1-a:\n    status: done\n", true),
        ("  1-1-a: done # ask Ana\n", false),
        ("  1-1-a: done (Ana)\n", false),
        ("  # Reopened on Monday\n  1-1-a: done\n", false),
        ("  1-1-a:\n    status: done\n    note: ask Ana\n", false),
    ] {
        let run = project(entries)
            .write("docs/1-1-a.md", story("1.1", "review"))
            .json("check");
        assert_eq!(
            run.finding("story_behind_tracker")["fixable"] == true,
            is_fixable,
            "{entries}"
        );
    }
}

#[test]
fn a_tracker_or_a_story_that_was_put_away_is_not_written_to() {
    for (tracker, stories, is_live) in [
        (".bmad-ephemeral", ".bmad-ephemeral", true),
        ("web-archive-viewer/docs", "web-archive-viewer/docs", true),
        ("docs/archive-v6", "docs/archive-v6", false),
        ("_bmad-output.bak/sprint", "_bmad-output.bak/sprint", false),
        (".bmad-backup-2026", ".bmad-backup-2026", false),
        (".history/docs", ".history/docs", false),
        ("docs", "docs/backup", false),
    ] {
        let sandbox = Sandbox::new();
        let path = format!("{stories}/1-1-a.md");
        sandbox.write(
            &format!("{tracker}/sprint-status.yaml"),
            "development_status:\n  1-1-a: done\n",
        );
        sandbox
            .write(&path, story("1.1", "review"))
            .run(&format!("fix . {tracker} --yes"));
        assert_eq!(sandbox.read(&path) == story("1.1", "done"), is_live, "{stories}");
    }
}

#[test]
fn a_project_that_is_about_backups_is_checked() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "backup-service/docs/sprint-status.yaml",
        "development_status:\n  1-1-a: done\n",
    );
    sandbox.write("backup-service/docs/1-1-a.md", story("1.1", "review"));
    assert_eq!(sandbox.json("check").rules(), ["story_behind_tracker"]);
}

#[test]
fn a_tree_of_tickets_is_a_target_only_if_it_is_bmads() {
    let sandbox = Sandbox::new();
    sandbox.write("config/tickets.toml", "price = 3\n");
    assert_eq!(sandbox.json("check").report()["error"], "nothing_to_check");
    let run = sandbox.write("plans/tickets.toml", "[[epic]]\nid = 1\n").json("check");
    assert_eq!(run.rules(), ["tickets_not_read"]);
    assert_eq!(run.code, 0);
}

#[test]
fn a_location_is_fixable_only_if_quoting_it_makes_the_tracker_valid() {
    for (more, is_fixable) in [("", true), ("  1-1-a: review\n", false)] {
        let sandbox = Sandbox::new();
        sandbox.write(
            TRACKER,
            format!("story_location: {{project-root}}/x\ndevelopment_status:\n  1-1-a: done\n{more}"),
        );
        assert_eq!(
            sandbox.json("check").finding("tracker_invalid_yaml")["fixable"] == true,
            is_fixable
        );
    }
}

#[test]
fn fix_changes_only_the_words_that_it_must_and_no_status_in_the_tracker() {
    let tracker = |location: &str| {
        format!("story_location: {location} # ours\r\ndevelopment_status:\r\n  1-1-a: done\r\n  1-2-b: backlog\r\n")
    };
    let first = |front: &str, body: &str| {
        format!(
            "\u{feff}---\nstatus: '{front}' # draft | in-review | done\n---\n{}",
            story("1.1", body)
        )
        .replace('\n', "\r\n")
    };
    let sandbox = Sandbox::new();
    sandbox
        .write(TRACKER, tracker("{project-root}/work"))
        .write("work/1-2-b.md", story("1.2", "done"));
    sandbox.write("work/1-1-a.md", first("in-review", "**Ready for Review**"));
    let before = sandbox.snapshot();
    assert_eq!(sandbox.run("fix . --dry-run").code, 0);
    assert_eq!(sandbox.snapshot(), before);

    assert_eq!(sandbox.json("fix . --yes").rules(), ["tracker_behind_story"]);
    assert_eq!(sandbox.read(TRACKER), tracker("\"{project-root}/work\""));
    assert_eq!(sandbox.read("work/1-1-a.md"), first("done", "**Done**"));
    let repaired = sandbox.snapshot();
    sandbox.run("fix . --yes");
    assert_eq!(sandbox.snapshot(), repaired);
}

#[cfg(unix)]
#[test]
fn fix_does_not_follow_a_link_away_from_the_stories() {
    let sandbox = project("  1-1-a: done\n");
    sandbox.write("README.md", story("1.1", "review"));
    std::os::unix::fs::symlink("../README.md", sandbox.path("docs/1-1-a.md")).unwrap();
    assert_eq!(sandbox.run("fix . --yes").code, 1);
    assert_eq!(sandbox.read("README.md"), story("1.1", "review"));
}

#[test]
fn status_counts_the_stories_of_each_epic() {
    let sandbox = project(concat!(
        "  epic-1: done\n  1-1-a: done\n  1-2-404-page: done\n  1-3-c: cancelled\n  epic-1-retrospective: optional\n",
        "  epic-2: deferred\n  2-1-a: backlog\n",
        "  epic-3: in-progress\n  3-1-a: review\n  spike-search: backlog\n",
    ));
    let report = sandbox.json("status").report();
    let values = |row: &Value, keys: [&str; 4]| json!(keys.map(|key| &row[key]));
    assert_eq!(
        values(&report["targets"][0], ["unit", "done", "total", "next"]),
        json!(["stories", 2, 4, "3-1-a"])
    );
    let epics = report["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|epic| values(epic, ["id", "state", "done", "total"]));
    assert_eq!(
        Value::from_iter(epics),
        json!([["1", "done", 2, 2], ["2", "dropped", 0, 1], ["3", "active", 0, 2]])
    );
}

#[test]
fn a_damaged_story_beside_an_emptied_tracker_fails() {
    let sandbox = Sandbox::new();
    sandbox.write(TRACKER, "").write("docs/1-1-a.md", [0; 200]);
    let run = sandbox.json("check");
    let mut rules = run.rules();
    rules.sort();
    assert_eq!(rules, ["file_unreadable", "tracker_unreadable"]);
    assert_eq!(run.code, 1);

    sandbox.write(TRACKER, "sprints:\n  first: over\n");
    let run = sandbox.json("check");
    assert_eq!(run.rules(), ["check_blocked"]);
    assert_eq!(run.code, 0);
}
