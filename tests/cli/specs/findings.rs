//! What the cases cannot show: one project as it changes.

use crate::support::Sandbox;

const BASELINE: &str = "plan-doctor.baseline.json";

#[test]
fn a_baseline_accepts_no_more_open_questions_than_it_saw() {
    let ask = |count: usize| "- Hold a seat for [NEEDS CLARIFICATION: how long?]\n".repeat(count);
    let sandbox = Sandbox::new();
    sandbox
        .mkdir(".specify")
        .write("specs/001-hall/tasks.md", "- [x] T001 Hold\n");
    sandbox
        .write("specs/001-hall/spec.md", ask(2))
        .run("check --write-baseline");
    for (count, reported) in [(1, 0), (2, 0), (3, 1)] {
        assert_eq!(
            sandbox
                .write("specs/001-hall/spec.md", ask(count))
                .json("check")
                .rules()
                .len(),
            reported
        );
    }

    let without_size = sandbox.read(BASELINE).replace(r#""size": 2, "#, "");
    assert_eq!(sandbox.write(BASELINE, without_size).json("check").rules(), [""; 0]);
}

#[test]
fn a_subtask_about_cancelled_things_is_still_required() {
    let sandbox = Sandbox::new();
    let tasks = "- [x] 1. Orders\n- [x] 1.1 Place one\n- [ ] 1.2 Refund cancelled orders\n";
    assert_eq!(
        sandbox.write(".kiro/specs/shop/tasks.md", tasks).json("check").rules(),
        ["subtask_open"]
    );
    let waived = tasks.replace("cancelled orders", "orders - cancelled");
    assert_eq!(
        sandbox.write(".kiro/specs/shop/tasks.md", waived).json("check").rules(),
        [""; 0]
    );
}
