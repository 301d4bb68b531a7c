//! What `status` counts.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn figures(sandbox: &Sandbox) -> Value {
    let report = sandbox.json("status").report();
    ["done", "total", "next"]
        .iter()
        .map(|key| report["targets"][0][key].clone())
        .collect()
}

#[test]
fn waived_and_open_optional_tasks_count_in_neither_figure() {
    let sandbox = Sandbox::new();
    let tasks = "- [x] T001 Draw\n- [x] T002 Zoom (optional)\n- [x] T003 Print (skipped)\n- [ ] T004 Pan (optional)\n";
    sandbox
        .mkdir(".specify")
        .write("specs/001-hall/tasks.md", tasks)
        .write("specs/003-mail/spec.md", "# Mail\n");
    sandbox.write(
        "specs/002-pay/tasks.md",
        "- [ ] ~~T001 Take cash~~\n- [ ] T002 Take a card\n",
    );
    sandbox.write("specs/archive/000-old/tasks.md", "- [ ] T001 Old\n");
    assert_eq!(figures(&sandbox), json!([2, 3, null]));
    let items = sandbox.json("status").report()["items"].clone();
    let states: Value = items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| json!([item["id"], item["state"]]))
        .collect();
    assert_eq!(
        states,
        json!([["001-hall", "done"], ["002-pay", "todo"], ["003-mail", "todo"]])
    );
}

#[test]
fn parents_that_only_serve_as_headings_are_not_counted() {
    let sandbox = Sandbox::new();
    let tasks = "- [ ] 1. Pins\n- [x] 1.1 Drop\n- [ ] 2. Routes\n- [ ]* 2.1 Test\n- [ ] 2.2 Draw\n";
    assert_eq!(
        figures(sandbox.write(".kiro/specs/map/tasks.md", tasks)),
        json!([1, 2, "2.2"])
    );
    let ticked = tasks.replace("[ ] 1.", "[x] 1.");
    assert_eq!(
        figures(sandbox.write(".kiro/specs/map/tasks.md", ticked)),
        json!([2, 4, "2.2"])
    );
}

#[test]
fn a_word_waives_a_task_only_as_a_remark() {
    let ordinary = [
        "Refund cancelled orders",
        "Add an optional filter to search",
        "[P] [US1] Log dropped packets (see `net.rs`)",
        "**Shop**: Refund Cancelled Orders",
        "Let user_id and 2 * 3 list skipped rows",
    ];
    let waived = [
        "Add export - deferred",
        "Add export (an optional extra)",
        "Add export _left as an optional extra_",
        "Add export **an optional extra**",
        "Optional: add export",
        "Add export deferred to v2",
        "Add export DEFERRED next year",
        "Export was dropped last week",
        "Refund cancelled orders, skipped",
        "Exportar datos opcional",
        "导出可选功能",
    ];
    let sandbox = Sandbox::new();
    sandbox.mkdir(".specify");
    for (texts, total) in [(&ordinary[..], 2), (&waived[..], 1)] {
        for text in texts {
            sandbox.write(
                "specs/001-shop/tasks.md",
                format!("- [x] T001 Sell\n- [ ] T002 {text}\n"),
            );
            assert_eq!(figures(&sandbox)[1], total, "{text}");
        }
    }
}
