//! What `check --base` says of archiving in an OpenSpec project.

use std::fs;

use serde_json::json;

use crate::support::{Run, Sandbox};

const SPEC: &str = "openspec/specs/loans/spec.md";
const LIVE: &str = "openspec/changes/add-fines";
const ARCHIVED: &str = "openspec/changes/archive/2026-03-02-add-fines";
const LEND: &str = "### Requirement: Lend a book\n#### Scenario: On the shelf\n";
const RENEW: &str = "### Requirement: Renew overdue loans\n#### Scenario: Nobody waits\n";
const FINE: &str = "### Requirement: Charge a fine\n#### Scenario: A late book\n";
const TASKS: &str = "- [x] 1.1 Count late days\n- [x] 1.2 Add them up\n- [x] 1.3 Print the sum\n- [ ] 1.4 Try it out\n";
const NOTHING: [&str; 0] = [];

/// Commits a spec of two requirements, and a live change that adds a third.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("openspec/config.yaml", "schema: spec-driven\n");
    sandbox.write("src/main.ts", "export {};\n");
    sandbox.write(SPEC, [LEND, RENEW].concat());
    sandbox.write(&format!("{LIVE}/tasks.md"), TASKS);
    write_delta(&sandbox, LIVE, "");
    sandbox.commit("Propose fines");
    sandbox
}

fn write_delta(sandbox: &Sandbox, change: &str, more: &str) {
    let delta = format!("## ADDED Requirements\n{FINE}{more}");
    sandbox.write(&format!("{change}/specs/loans/spec.md"), delta);
}

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    sandbox.mkdir("openspec/changes/archive");
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
}

/// Archives the change, and leaves the spec with these requirements.
fn archived(requirements: &[&str]) -> Sandbox {
    let sandbox = project();
    rename(&sandbox, LIVE, ARCHIVED);
    sandbox.write(SPEC, requirements.concat());
    sandbox
}

fn since_head(sandbox: &Sandbox) -> Run {
    sandbox.json("check --base HEAD")
}

#[test]
fn a_merged_change_is_quiet_even_in_other_words() {
    for added in [FINE, "### Requirement: Bill late readers\n"] {
        assert_eq!(since_head(&archived(&[LEND, RENEW, added])).rules(), NOTHING);
    }
}

#[test]
fn a_change_that_was_only_moved_is_named_until_it_skips_the_specs() {
    let sandbox = archived(&[LEND, RENEW]);
    let run = since_head(&sandbox);
    assert_eq!(run.rules(), ["change_not_merged"]);
    let finding = run.finding("change_not_merged");
    assert_eq!(
        [&finding["path"], &finding["specs"]],
        [&json!(ARCHIVED), &json!([SPEC])]
    );
    sandbox.write(&format!("{ARCHIVED}/.openspec.yaml"), "skip_specs: true # a trial\n");
    assert_eq!(since_head(&sandbox).rules(), NOTHING);
}

#[test]
fn a_change_that_is_merged_into_a_file_of_the_capabilitys_name_is_quiet() {
    let sandbox = archived(&[LEND, RENEW]);
    sandbox.write("openspec/specs/loans.md", FINE);
    assert_eq!(since_head(&sandbox).rules(), NOTHING);
}

#[test]
fn a_change_with_no_ticked_task_was_given_up() {
    let sandbox = archived(&[LEND, RENEW]);
    sandbox.write(&format!("{ARCHIVED}/tasks.md"), TASKS.replace("[x]", "[ ]"));
    assert!(!since_head(&sandbox).rules().contains(&"change_not_merged".to_owned()));
}

#[test]
fn a_new_date_does_not_make_a_change_new_but_its_name_may_be_used_again() {
    let sandbox = archived(&[LEND, RENEW]);
    sandbox.commit("Archive");
    rename(&sandbox, ARCHIVED, "openspec/changes/archive/2026-03-03-add-fines");
    assert_eq!(since_head(&sandbox).rules(), NOTHING);
    write_delta(&sandbox, LIVE, "");
    sandbox.commit("Propose fines again");
    rename(&sandbox, LIVE, "openspec/changes/archive/2026-04-01-add-fines");
    assert_eq!(since_head(&sandbox).rules(), ["change_not_merged"]);
}

#[test]
fn a_delta_written_over_the_spec_names_what_it_replaced() {
    let run = since_head(&archived(&[FINE]));
    assert_eq!(run.rules(), ["requirement_dropped"]);
    let finding = run.finding("requirement_dropped");
    assert_eq!(finding["path"], SPEC);
    assert_eq!(finding["ids"], json!(["Lend a book", "Renew overdue loans"]));
}

#[test]
fn a_requirement_that_the_delta_removes_or_renames_is_not_lost() {
    for section in [
        "## REMOVED Requirements\n### Requirement: Lend a book\n",
        "## REMOVED Requirements\n- `### Requirement: Lend a book` since the desk is closed\n",
        "## RENAMED Requirements\n- FROM: `### Requirement: Lend a book`\n- TO: `### Requirement: 借书`\n",
        "## MODIFIED Requirements\n### Requirement: 借书\n",
        "## REMOVED Requirements\n### Requirement: Lending at the desk\n",
    ] {
        let sandbox = archived(&["### Requirement: 借书\n", RENEW, FINE]);
        assert_eq!(since_head(&sandbox).rules(), ["requirement_dropped"]);
        write_delta(&sandbox, ARCHIVED, section);
        assert_eq!(since_head(&sandbox).rules(), NOTHING, "{section}");
    }
}

#[test]
fn a_requirement_that_is_retitled_hidden_or_in_another_spec_is_not_lost() {
    for last in [
        "### Requirement: Extend overdue loans\n",
        "### Requirement: Keep it longer\n#### Scenario: Nobody waits\n",
        &format!("```\n{RENEW}"),
    ] {
        assert_eq!(since_head(&archived(&[LEND, FINE, last])).rules(), NOTHING, "{last}");
    }
    let sandbox = archived(&[LEND, FINE]);
    sandbox.write("openspec/specs/renewals/spec.md", RENEW);
    assert_eq!(since_head(&sandbox).rules(), NOTHING);
}

#[test]
fn a_spec_with_new_titles_from_no_delta_was_rewritten() {
    let (first, second) = ("### Requirement: Hand out\n", "### Requirement: Keep longer\n");
    assert_eq!(since_head(&archived(&[first])).rules(), ["requirement_dropped"]);
    let sandbox = archived(&[FINE, first, second]);
    assert_eq!(since_head(&sandbox).rules(), NOTHING);
    write_delta(&sandbox, ARCHIVED, &[first, second].concat());
    assert_eq!(since_head(&sandbox).rules(), ["requirement_dropped"]);
}

#[test]
fn a_spec_that_is_mostly_retitled_has_lost_nothing_unless_it_is_the_delta() {
    let sandbox = project();
    let recall = "### Requirement: Recall a loan\n";
    sandbox.write(SPEC, [LEND, RENEW, recall].concat()).commit("Recall");
    rename(&sandbox, LIVE, ARCHIVED);
    let retitled = [LEND, RENEW].concat().replace("Requirement:", "Requirement: Quickly");
    write_delta(&sandbox, ARCHIVED, &retitled);
    sandbox.write(SPEC, [FINE, &retitled].concat());
    assert_eq!(since_head(&sandbox).rules(), NOTHING);
    write_delta(&sandbox, "openspec", &retitled);
    assert_eq!(
        since_head(&sandbox).finding("requirement_dropped")["id"],
        "Recall a loan"
    );
}

#[test]
fn a_title_that_is_renamed_and_modified_excuses_no_other_requirement() {
    let title = "### Requirement: Hand out\n";
    let sandbox = archived(&[title, FINE]);
    let rename = "## RENAMED Requirements\n- FROM: `### Requirement: Lend a book`\n- TO: `### Requirement: Hand out`\n";
    write_delta(
        &sandbox,
        ARCHIVED,
        &format!("{rename}## MODIFIED Requirements\n{title}"),
    );
    let run = since_head(&sandbox);
    assert_eq!(run.finding("requirement_dropped")["id"], "Renew overdue loans");
}

#[test]
fn apart_from_archiving_only_a_blank_spec_has_lost_requirements() {
    let sandbox = project();
    assert_eq!(since_head(sandbox.write(SPEC, LEND)).rules(), NOTHING);
    assert_eq!(
        since_head(sandbox.write(SPEC, "# Loans\n\nRetired.\n")).rules(),
        NOTHING
    );
    for blank in ["\n", "# Loans\n\n## Requirements\n"] {
        assert_eq!(since_head(sandbox.write(SPEC, blank)).rules(), ["requirement_dropped"]);
    }
}

#[test]
fn nothing_is_missing_from_a_spec_that_cannot_be_read() {
    let sandbox = archived(&["\0\0\0\0"]);
    let delta = format!("## MODIFIED Requirements\n{LEND}");
    sandbox.write("openspec/changes/shorten/specs/loans/spec.md", delta);
    assert_eq!(since_head(&sandbox).rules(), ["file_unreadable"]);
}

#[test]
fn a_ticked_task_claims_its_file_once_whether_live_or_newly_archived() {
    let tasks = format!("{TASKS}- [x] 2.1 Create `src/fines/ledger.ts`\n");
    let sandbox = archived(&[LEND, RENEW, FINE]);
    sandbox.write(&format!("{ARCHIVED}/tasks.md"), &tasks);
    assert_eq!(since_head(&sandbox).rules(), ["claimed_file_missing"]);

    let sandbox = project();
    sandbox.write(&format!("{LIVE}/tasks.md"), &tasks);
    assert_eq!(since_head(&sandbox).rules(), ["claimed_file_missing"]);
    sandbox.commit("Tick").write(SPEC, [LEND, RENEW, FINE].concat());
    rename(&sandbox, LIVE, ARCHIVED);
    assert_eq!(since_head(&sandbox).rules(), NOTHING);
}

#[cfg(unix)]
#[test]
fn a_link_among_the_specs_is_not_followed_in_a_circle() {
    let sandbox = project();
    for name in ["up", "again"] {
        std::os::unix::fs::symlink("..", sandbox.path("openspec/specs/loans").join(name)).unwrap();
    }
    assert_eq!(sandbox.json("check").rules(), NOTHING);
}

#[test]
fn a_change_that_loses_tasks_or_its_proposal_has_lost_work() {
    let tasks = format!("{LIVE}/tasks.md");
    let sandbox = project();
    sandbox.write(&tasks, TASKS.replace("- [ ] 1.4 Try it out\n", ""));
    assert_eq!(since_head(&sandbox).rules(), ["work_vanished"]);
    sandbox.write(&tasks, TASKS.replace("[x]", "[ ]"));
    assert_eq!(since_head(&sandbox).rules(), ["progress_regressed"]);

    let proposal = format!("{LIVE}/proposal.md");
    sandbox
        .write(&proposal, "## Why\n\nBooks come back late.\n")
        .commit("Why");
    fs::remove_file(sandbox.path(&proposal)).unwrap();
    assert_eq!(since_head(&sandbox).finding("work_vanished")["path"], proposal);
}

#[test]
fn a_live_delta_that_is_emptied_is_lost_work() {
    let delta = format!("{LIVE}/specs/loans/spec.md");
    let sandbox = project();
    assert_eq!(
        since_head(sandbox.write(&delta, "")).finding("work_vanished")["path"],
        delta
    );
}

#[test]
fn a_commit_is_judged_by_what_is_staged() {
    let sandbox = archived(&[LEND, RENEW, FINE]);
    let staged = || sandbox.json("check --base HEAD --tracked-only").rules();
    sandbox.git("add -A openspec/changes");
    assert_eq!(staged(), ["change_not_merged"]);
    sandbox.git("add -A");
    fs::remove_dir_all(sandbox.path("openspec")).unwrap();
    assert_eq!(staged(), NOTHING);
}

#[test]
fn the_agent_hook_notices_an_overwritten_spec_that_git_never_had() {
    let sandbox = project();
    let recall = "### Requirement: Recall a loan\n";
    let uncommitted = [LEND, RENEW, recall].concat();
    sandbox.write(SPEC, &uncommitted);
    let hook = |event: &str| {
        let event = json!({"hook_event_name": event, "session_id": "one"}).to_string();
        let output = sandbox.command("check --format agent-hook").write_stdin(event).output();
        Run::from(output.unwrap()).stdout
    };
    assert_eq!(hook("SessionStart"), "");
    rename(&sandbox, LIVE, ARCHIVED);
    sandbox.write(SPEC, FINE);
    let reply = hook("Stop");
    assert!(reply.contains("Recall a loan"), "{reply}");
    let (_, command) = reply.split_once("`plan-doctor ").unwrap();
    sandbox.run(command.split('`').next().unwrap());
    assert_eq!(sandbox.read(SPEC), uncommitted);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_directory_that_is_not_there_is_named() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("../shared-specs", sandbox.path("openspec")).unwrap();
    assert_eq!(sandbox.json("check").rules(), ["file_unreadable"]);
}

#[test]
fn a_ticked_task_with_deeply_nested_remarks_is_read_in_time() {
    let nested = format!("{}{}", "(skipped ".repeat(100_000), ")".repeat(100_000));
    let tasks = format!("- [x] 1.1 Count {nested} days\n- [x] 1.2 Add {nested} up (deferred)\n");
    let sandbox = project();
    let report = sandbox
        .write(&format!("{LIVE}/tasks.md"), tasks)
        .json("status")
        .report();
    let target = &report["targets"][0];
    assert_eq!((&target["done"], &target["total"]), (&json!(1), &json!(1)));
}
