//! `check --base`.

use crate::check::diverge;
use crate::support::Sandbox;

fn add(sandbox: &Sandbox, feature: &str) {
    sandbox.write(&format!("specs/{feature}/spec.md"), "# A feature\n");
}

fn one_feature() -> Sandbox {
    let sandbox = Sandbox::new();
    add(
        sandbox.write(".specify/memory/constitution.md", "# Rules\n"),
        "001-seats",
    );
    sandbox
}

#[test]
fn a_number_taken_on_both_sides_gets_the_next_that_is_free_on_every_branch() {
    let sandbox = one_feature();
    diverge(
        &sandbox,
        || add(&sandbox, "002-search"),
        || add(&sandbox, "0002-export"),
    );
    sandbox.git("checkout -q -b other main");
    add(&sandbox, "007-elsewhere");
    sandbox.commit("other").git("checkout -q feature");
    let run = sandbox.json("check --base main");
    let finding = run.finding("number_taken_on_base");
    assert_eq!((run.code, run.rules().len()), (1, 1));
    let keys = ["id", "other", "next_free", "path"].map(|key| finding[key].as_str().unwrap().to_owned());
    assert_eq!(keys, ["0002", "002-search", "0008", "specs/0002-export"]);
}

#[test]
fn it_stands_for_the_collision_of_that_number() {
    let sandbox = one_feature();
    diverge(&sandbox, || add(&sandbox, "002-search"), || add(&sandbox, "002-export"));
    sandbox.git("cherry-pick main");
    assert_eq!(sandbox.json("check").rules(), ["feature_collision"]);
    assert_eq!(sandbox.json("check --base main").rules(), ["number_taken_on_base"]);
}

#[test]
fn one_name_another_group_and_a_folder_with_no_feature_take_nothing() {
    let sandbox = one_feature();
    let on_main = || {
        for feature in ["002-search", "api/003-keys", "004-mail"] {
            add(&sandbox, feature);
        }
    };
    let on_branch = || {
        add(sandbox.write("specs/004-left/notes.txt", "left over"), "002-search");
        add(&sandbox, "web/003-menu");
    };
    diverge(&sandbox, on_main, on_branch);
    assert_eq!(sandbox.json("check --base main").rules(), [""; 0]);
}

#[test]
fn only_the_faults_that_the_branch_adds_are_reported() {
    let sandbox = one_feature();
    let tasks = "specs/001-seats/tasks.md";
    let old = "- [x] T001 Draw\n- [ ] T001 Hold\n- [x] T002 Pay\n";
    sandbox.write(tasks, old);
    diverge(
        &sandbox,
        || add(&sandbox, "002-search"),
        || _ = sandbox.write(tasks, format!("{old}- [ ] T002 Mail\n")),
    );
    assert_eq!(
        sandbox.json("check --base main").finding("task_id_duplicate")["tasks"],
        serde_json::json!(["T002"])
    );
}
