//! What a migration must not write to.

use serde_json::json;

use super::{demo, migrate};

#[test]
fn a_repair_that_would_write_or_move_an_excluded_path_is_refused() {
    for (glob, repair) in [
        (".planning/ROADMAP.md", "roadmap"),
        (".planning/STATE.md", "phases"),
        (".planning/phases/pending/**", "phases"),
        ("**/private.txt", "phases"),
    ] {
        let sandbox = demo();
        sandbox.write("plan-doctor.toml", format!("exclude = [\"{glob}\"]\n"));
        let mut before = sandbox
            .write(".planning/phases/pending/01-reminders/private.txt", "")
            .snapshot();
        let run = migrate(&sandbox);
        assert_eq!(
            (&run.report()["error"], &run.report()[repair]),
            (&json!("unsafe_input"), &json!("failed"))
        );
        assert!(run.stdout.contains("`exclude`"), "{run:?}");
        let mut after = sandbox.snapshot();
        if repair == "phases" {
            before.remove(super::ROADMAP);
            after.remove(super::ROADMAP);
        }
        assert_eq!(after, before, "{glob}");
    }
}

#[test]
fn copies_that_a_phase_has_put_away_keep_their_text() {
    let sandbox = demo();
    let plan = "---\nphase: 01-reminders\n---\n";
    let folders = ["archive", ".old", "backup-2026", "research"];
    for folder in folders {
        sandbox.write(&format!(".planning/phases/pending/01-reminders/{folder}/plan.md"), plan);
    }
    assert_eq!(migrate(&sandbox).code, 0);
    for folder in folders {
        let text = sandbox.read(&format!(".planning/phases/active/03-reminders/{folder}/plan.md"));
        assert_eq!(text == plan, folder != "research", "{folder}");
    }
}
