//! Journals that a run finds.

use serde_json::{Value, json};

use super::{JOURNAL, demo, migrate};
use crate::support::Sandbox;

const REMINDERS: &str = "phases/active/01-reminders";

fn journal(pass: u8, key: &str, change: Value) -> String {
    json!({"version": 1, "repair": "phases", "pass": pass, "commit": null, key: [change]}).to_string()
}

fn assert_stops(sandbox: &Sandbox, journal: &str, error: &str) {
    let before = sandbox.write(JOURNAL, journal).snapshot();
    let run = migrate(sandbox);
    assert_eq!(
        (run.code, &run.report()["error"]),
        (1, &json!(error)),
        "{journal}: {run:?}"
    );
    assert_eq!(run.rules()[0], "migration_interrupted");
    assert_eq!(sandbox.snapshot(), before, "{journal}");
}

#[test]
fn an_invalid_journal_touches_nothing() {
    let sandbox = demo();
    let moving_to = |to: &str| journal(1, "files", json!({"from": "STATE.md", "to": to}));
    let absolute = sandbox.path("STATE.md").to_string_lossy().into_owned();
    let other_version = moving_to("OTHER.md").replace(r#""version":1"#, r#""version":2"#);
    for text in [
        "",
        "[]",
        &other_version,
        &moving_to(&absolute),
        &moving_to("phases/../../x"),
        &moving_to(""),
        &moving_to(".git/x"),
    ] {
        assert_stops(&sandbox, text, "journal_invalid");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(sandbox.root(), sandbox.path(".planning/out")).unwrap();
        assert_stops(&sandbox, &moving_to("out/STATE.md"), "journal_invalid");
    }
}

#[test]
fn a_move_that_would_overwrite_or_has_lost_its_source_is_a_conflict() {
    let sandbox = demo();
    sandbox.write(
        ".planning/phases/pending/01-reminders/01-01-SUMMARY.md",
        "another summary",
    );
    for text in [
        journal(2, "files", json!({"from": "STATE.md", "to": "PROJECT.md"})),
        journal(2, "files", json!({"from": "GONE.md", "to": "ABSENT.md"})),
        journal(
            2,
            "dirs",
            json!({"from": "phases/a", "via": REMINDERS, "to": "phases/completed/02-loans"}),
        ),
        journal(
            1,
            "dirs",
            json!({"from": "phases/a", "via": "phases/b", "to": "phases/c"}),
        ),
        journal(
            1,
            "merges",
            json!({"from": "phases/pending/01-reminders", "to": REMINDERS}),
        ),
        journal(1, "merges", json!({"from": REMINDERS, "to": format!("{REMINDERS}/")})),
    ] {
        assert_stops(&sandbox, &text, "journal_conflict");
    }
}

#[cfg(unix)]
#[test]
fn runs_started_together_take_turns() {
    let expected = demo();
    let sandbox = demo();
    migrate(&expected);
    let runs: Vec<_> = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| migrate(&sandbox)))
            .map(|run| run.join().unwrap())
            .into()
    });
    assert!(runs.iter().all(|run| run.code == 0), "{runs:?}");
    assert_eq!(runs.iter().filter(|run| run.report()["changed"] == true).count(), 1);
    assert_eq!(sandbox.snapshot(), expected.snapshot());
}
