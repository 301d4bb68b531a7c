mod command;
mod every_workflow;
mod likely;
mod outweighed;
mod quoting;
mod remarks;
mod roadmap;
mod scope;
mod state;
mod unfinished;
#[cfg(unix)]
mod writing;

use crate::health::project::Project;

/// Asserts that `health` marks the rule fixable, and that `fix` leaves no finding and then nothing to do.
#[track_caller]
fn mend(project: &Project, rule: &str) {
    assert_eq!(project.only(rule)["fixable"], true);
    let run = project.json("fix --yes");
    assert_eq!(
        (run.code, run.rules(), &run.report()["changes"][0]["rule"]),
        (0, Vec::new(), &rule.into())
    );
    project.finds(&[]);
    assert_untouched(project, "fix --yes");
}

/// Asserts that the rule is found, and left to the user.
#[track_caller]
fn leave(project: &Project, rule: &str) {
    assert!(project.json("health").finding(rule)["fixable"].is_null());
    assert_untouched(project, "fix --yes");
}

#[track_caller]
fn assert_untouched(project: &Project, arguments: &str) {
    let before = project.snapshot();
    assert_eq!(project.json(arguments).report()["changes"], serde_json::json!([]));
    assert_eq!(project.snapshot(), before);
}
