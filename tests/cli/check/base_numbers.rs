use super::{add_ticket, diverge, edit_roadmap, lay_planning};
use crate::support::Sandbox;

fn one_ticket() -> Sandbox {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "backlog", "0001-login");
    sandbox
}

fn one_phase() -> Sandbox {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store")], 0);
    sandbox
}

#[test]
fn a_ticket_id_taken_on_both_sides_gets_the_next_that_is_free_on_every_branch() {
    let sandbox = one_ticket();
    diverge(&sandbox, || add_ticket(&sandbox, "backlog", "0002-search"), || {});
    sandbox.git("checkout -q -b other");
    add_ticket(&sandbox, "backlog", "0005-elsewhere");
    sandbox.commit("other").git("update-ref refs/remotes/origin/other HEAD");
    sandbox.git("checkout -q feature");
    sandbox.git("branch -q -D other");
    // Uncommitted work is part of the branch.
    add_ticket(&sandbox, "backlog", "0002-export");
    let run = sandbox.json("check --base main");
    let finding = run.finding("number_taken_on_base");
    assert_eq!((run.code, run.rules().len()), (1, 1));
    let keys = ["id", "other", "next_free", "path"].map(|key| finding[key].as_str().unwrap().to_owned());
    assert_eq!(keys, ["0002", "0002-search.md", "0006", "backlog/0002-export.md"]);
}

#[test]
fn a_ticket_cherry_picked_to_both_sides_is_one_ticket() {
    let sandbox = one_ticket();
    diverge(&sandbox, || add_ticket(&sandbox, "backlog", "0002-search"), || {});
    sandbox.git("cherry-pick main");
    assert_eq!(sandbox.json("check --base main").rules(), [""; 0]);
}

#[test]
fn ids_are_per_board_and_a_rename_takes_none() {
    let sandbox = one_ticket();
    let rename = |stem| {
        std::fs::remove_dir_all(sandbox.path("backlog")).unwrap();
        add_ticket(&sandbox, "backlog", stem);
    };
    let on_main = || (rename("0001-signin"), add_ticket(&sandbox, "bugs", "0002-crash")).0;
    diverge(&sandbox, on_main, || {
        (rename("0001-logon"), add_ticket(&sandbox, "backlog", "0002-export")).0
    });
    assert_eq!(sandbox.json("check --base main").rules(), [""; 0]);
}

#[test]
fn a_phase_number_taken_on_both_sides() {
    let sandbox = one_phase();
    let on_main = || lay_planning(&sandbox, &[(1, "store"), (2, "search"), (3, "sync")], 0);
    diverge(&sandbox, on_main, || {
        lay_planning(&sandbox, &[(1, "store"), (2, "export")], 0)
    });
    let run = sandbox.json("check --base main");
    let finding = run.finding("number_taken_on_base");
    assert_eq!((run.code, run.rules().len()), (1, 1));
    assert_eq!(
        ["phase", "other", "next_free"].map(|key| finding[key].as_str().unwrap().to_owned()),
        ["2", "02-search", "4"]
    );
}

#[test]
fn a_phase_that_is_only_on_the_roadmap_takes_its_number_too() {
    let sandbox = one_phase();
    let append = |line: &str| {
        sandbox.write(".planning/ROADMAP.md", sandbox.read(".planning/ROADMAP.md") + line);
    };
    diverge(
        &sandbox,
        || append("- [ ] Phase 2: Search\n"),
        || append("- [ ] Phase 02: Export\n"),
    );
    let finding = sandbox.json("check --base main").finding("number_taken_on_base");
    assert_eq!(
        (finding["path"].as_str(), finding["other"].as_str()),
        (Some(".planning/ROADMAP.md"), Some("Search"))
    );
}

#[test]
fn the_same_phase_on_both_sides_and_a_renamed_one_take_nothing() {
    let sandbox = one_phase();
    let on_main = || lay_planning(&sandbox, &[(1, "storage"), (2, "search")], 0);
    diverge(&sandbox, on_main, || {
        lay_planning(&sandbox, &[(1, "database"), (2, "Search")], 0)
    });
    assert_eq!(sandbox.json("check --base main").rules(), [""; 0]);
}

#[test]
fn numbers_that_a_planned_milestone_reserves_are_not_free() {
    let sandbox = one_phase();
    let on_main = || {
        lay_planning(&sandbox, &[(1, "store"), (2, "search")], 0);
        edit_roadmap(
            &sandbox,
            "## Phases",
            "## Milestones\n\n- **v2.0 Sync** - Phases 4-6 (planned)\n\n## Phases",
        );
    };
    diverge(&sandbox, on_main, || {
        lay_planning(&sandbox, &[(1, "store"), (2, "export")], 0)
    });
    assert_eq!(
        sandbox.json("check --base main").finding("number_taken_on_base")["next_free"],
        "7"
    );
}

#[test]
fn an_old_fault_is_followed_into_a_renamed_phase_whatever_its_project_code() {
    for code in ["LED", "B2B", "MY_APP"] {
        let sandbox = Sandbox::new();
        lay_planning(&sandbox, &[(1, "store")], 0);
        let old = format!(".planning/phases/{code}-02-import");
        let conflict = "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other\n";
        sandbox.write(&format!("{old}/02-01-PLAN.md"), conflict).commit("start");
        std::fs::rename(sandbox.path(&old), sandbox.path(&old.replace("import", "load"))).unwrap();
        let rule = "merge_conflict_marker".to_owned();
        assert!(sandbox.json("check").rules().contains(&rule), "{code}");
        assert!(!sandbox.json("check --base HEAD").rules().contains(&rule), "{code}");
    }
}
