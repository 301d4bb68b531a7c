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
        "\u{feff}- [x] 1. Load\r\n- [x] 1.1 Fetch\r\n- [-] **2. Draw**  \r\n\t- [] 2.1 Join\r\n\t\t- [X] 2.1.1 Sort";
    let after = before.replace("[-]", "[x]").replace("[]", "[x]");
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
    ] {
        let text = format!("{TICKED_PARENT}- [ ] 2. Draw\n  - [x] 2.1 Join\n{rest}");
        assert_eq!(repaired(&text), text);
    }
}

#[test]
fn a_box_that_is_no_subtask_holds_no_parent_back() {
    for rest in ["    - [ ] A check of 2.1\n", "- [ ] Tell the team\n", "## Review\n  - [ ] Read it\n"] {
        let text = |mark: &str| format!("{TICKED_PARENT}- [{mark}] 2. Draw\n  - [x] 2.1 Join\n{rest}");
        assert_eq!(repaired(&text(" ")), text("x"));
    }
}

#[test]
fn a_mark_of_the_writers_own_is_not_written_over() {
    let text = format!("{TICKED_PARENT}- [!] 2. Draw\n  - [x] 2.1 Join\n- [✓] 3. Share\n  - [x] 3.1 Send\n");
    assert_eq!(repaired(&text), text);
}

#[test]
fn an_accepted_parent_hides_no_new_one() {
    let sandbox = Sandbox::new();
    let text = format!("{TICKED_PARENT}- [ ] 2. Draw\n  - [x] 2.1 Join\n");
    sandbox.write(TASKS, &text).run("check --write-baseline");
    let run = sandbox.write(TASKS, text + "- [ ] 3. Share\n  - [x] 3.1 Send\n").json("check");
    assert_eq!(run.finding("parent_task_open")["tasks"], serde_json::json!(["3"]));
}
