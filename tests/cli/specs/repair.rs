//! `fix` ticks a parent whose subtasks are all done.

use crate::support::Sandbox;

const TASKS: &str = ".kiro/specs/map/tasks.md";
const TICKED_PARENT: &str = "- [x] 1. Load\n  - [x] 1.1 Fetch\n";

fn repaired(text: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(TASKS, text).run("fix . --yes");
    sandbox.read(TASKS)
}

#[test]
fn only_the_boxes_change_from_the_inside_out() {
    let before =
        "\u{feff}- [x] 1. Load\r\n- [x] 1.1 Fetch\r\n- [ ] **2. Draw**  \r\n\t- [] 2.1 Join\r\n\t\t- [X] 2.1.1 Sort";
    let after = before.replace("[ ]", "[x]").replace("[]", "[x]");
    assert_eq!(repaired(before), after);
    assert_eq!(repaired(&after), after);
}

#[test]
fn a_parent_that_may_have_work_left_is_not_ticked() {
    for rest in [
        "<<<<<<< HEAD\n=======\n  - [ ] 2.2 Smooth\n>>>>>>> other\n",
        "```\n  - [ ] 2.2 Smooth\n",
        "  - [?] 2.2 Smooth\n",
        "    - [ ] 2.1.1 Sort\n",
        "  - [ ] Smooth\n",
        "  - [ ] [P] 2.2 Smooth\n",
        "- [x] 2.2 Smooth\n- [ ] 2.2B Smooth again\n",
        "    - [ ] A check of 2.1\n",
        "    - [ ] 2.2.1 Its parent is missing\n",
        "  - [ ] 3.1 Misnumbered\n",
        "- [ ] Tell the team\n",
        "## Review\n  - [ ] Read it\n",
        "  - Ask the surveyor first\n",
        "\nAsk the surveyor first.\n",
        "  <!-- Ask the surveyor first -->\n",
        "    - _Blocked: the map key is late_\n",
        "    - Note: only tried on one phone\n",
        "    - TODO smooth the corners\n",
        "  - [x] ~~2.2 Smooth~~\n",
        "  - [x] 2.2 Smooth PENDIENTE\n",
        "  - [x] 2.2 Smooth (3/5)\n",
        "  - [x] 2.2 Smooth the\n    corners (ask Ana)\n",
        "  - [x] 2.2 Checkpoint - falta la firma\n",
        "  - [✓] 2.2 Smooth\n",
        "  - _Requirements: 2.1, the rest is left_\n",
    ] {
        let text = format!("{TICKED_PARENT}- [ ] 2. Draw\n  - [x] 2.1 Join\n{rest}");
        assert_eq!(repaired(&text), text);
    }
}

#[test]
fn a_description_or_a_citation_holds_no_parent_back() {
    for rest in [
        "    - Open the file (if any), and retry failed requests\n    - _Requirements: 2.1_\n",
        "  - _Requirements: 2.1, 2.2_\n",
        "    - **Status:** Done\n    - [x] Try it\n",
        "    ```\n    - [ ] A sample\n    ```\n",
        "  - [x] 2.2 (P) Test the JSON API for `draw(route: Route)` (Property 3)\n",
        "  - [x] 2.2 Show blocked roads\n",
        "  - [x] 2.2 Checkpoint - Ensure all tests pass\n",
        "\n---\n\n## Notes\n\nTasks with a star are optional.\n",
    ] {
        let text = |mark: &str| format!("{TICKED_PARENT}- [{mark}] 2. Draw\n  - [x] 2.1 Join\n{rest}");
        assert_eq!(repaired(&text(" ")), text("x"));
    }
}

#[test]
fn a_mark_of_the_writers_own_is_not_written_over() {
    let text = format!("{TICKED_PARENT}- [!] 2. Draw\n  - [x] 2.1 Join\n- [✓] 3. Share\n  - [x] 3.1 Send\n");
    assert_eq!(repaired(&text), text);
    let text = text.replace('!', "~").replace('✓', "-");
    assert_eq!(repaired(&text), text);
}

#[test]
fn doubt_leaves_the_finding_and_plain_work_takes_it_away() {
    for (title, rules) in [
        ("Draw (ask Ana)", vec!["parent_task_open"]),
        ("Draw (BLOCKED: no key)", vec![]),
    ] {
        let sandbox = Sandbox::new();
        let run = sandbox
            .write(TASKS, format!("{TICKED_PARENT}- [ ] 2. {title}\n  - [x] 2.1 Join\n"))
            .json("check");
        assert_eq!(run.rules(), rules);
        assert!(run.findings().iter().all(|finding| finding["fixable"] != true));
    }
}

#[test]
fn a_feature_that_was_put_away_is_not_written_to() {
    let text = format!("{TICKED_PARENT}- [ ] 2. Draw\n  - [x] 2.1 Join\n");
    for (feature, is_live) in [
        (".kiro/specs/backup-restore", true),
        (".kiro/specs/db-backup", true),
        (".kiro/specs/tiles-backup", false),
        (".kiro/specs/deep-copy", true),
        (".kiro/specs/tiles-2", true),
        (".kiro/specs/tiles-copy", false),
        (".kiro/specs/tiles (1)", false),
        (".kiro/specs/m copy", false),
        (".kiro/specs/m - Copy (2)", false),
        (".kiro/specs/Copy of m", false),
        ("web-archive-viewer/.kiro/specs/map", true),
        (".kiro/specs/archive/map", false),
        (".kiro/specs/Archive-2025/map", false),
        (".kiro/specs/map.bak", false),
        ("backups/may/.kiro/specs/map", false),
        (".snapshot/.kiro/specs/map", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.mkdir(".kiro/specs/tiles");
        let path = format!("{feature}/tasks.md");
        sandbox.write(&path, &text).run("fix . --yes");
        assert_eq!(sandbox.read(&path) != text, is_live, "{feature}");
    }
}

#[test]
fn an_accepted_parent_hides_no_new_one() {
    let sandbox = Sandbox::new();
    let text = format!("{TICKED_PARENT}- [ ] 2. Draw\n  - [x] 2.1 Join\n");
    sandbox.write(TASKS, &text).run("check --write-baseline");
    let run = sandbox
        .write(TASKS, text + "- [ ] 3. Share\n  - [x] 3.1 Send\n")
        .json("check");
    assert_eq!(run.finding("parent_task_open")["tasks"], serde_json::json!(["3"]));
}
