//! `fix PATH`.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::Value;

use crate::promises::coverage::workflows;
use crate::support::{Run, Sandbox, Snapshot, seeded};

const TICKET: &str = "# Login\n\n**Status:** Open\n";

/// The command in the last backticks of `text`, less the program's name.
pub(super) fn command_in(text: &str) -> &str {
    text.rsplit('`').nth(1).unwrap().strip_prefix("plan-doctor ").unwrap()
}

#[test]
fn the_closing_line_of_check_names_a_command_that_repairs_all_that_it_counts() {
    for (place, arguments) in [
        (".", "check"),
        ("board/management", "check"),
        (".", "check board planning"),
    ] {
        let demos = Sandbox::from_fixture("");
        demos.git("init -q");
        let text = demos.run(&format!("-C {place} {arguments}")).stdout;
        let fix = demos.json(&format!("{} --yes", command_in(text.lines().last().unwrap())));
        let check = demos.json(arguments);
        assert_eq!(
            (&fix.report()["changed"], fix.code, fix.rules()),
            (&true.into(), check.code, check.rules())
        );
        assert!(
            check.findings().iter().all(|finding| finding["fixable"] != true),
            "{check:?}"
        );
    }
}

#[test]
fn nothing_is_written_without_consent() {
    let demos = Sandbox::from_fixture("");
    let before = demos.snapshot();
    assert_eq!(demos.json("fix .").report()["error"], "confirmation_required");
    assert_eq!(demos.run("fix . --dry-run --yes").code, 0);
    assert!(
        demos.json("board --write --yes --dry-run").report()["diff"]
            .as_str()
            .unwrap()
            .contains("+++")
    );
    assert!(
        demos
            .json("-C marshall scan --all --dry-run")
            .rules()
            .contains(&"phantom_lesson_id".to_owned())
    );
    assert_eq!(demos.snapshot(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn one_preview_and_one_question_cover_every_workflow_and_mark_what_changes() {
    let demos = Sandbox::from_fixture("");
    let screen = crate::support::terminal::run(&demos, "fix . --likely --color always", "y\n").stdout;
    let (preview, rest) = screen.split_once("[y/N]").unwrap();
    assert!(
        preview.contains("ROADMAP.md") && preview.contains("STATUS.md") && !rest.contains("[y/N]"),
        "{screen}"
    );
    assert!(preview.contains("\u{1b}[7m\u{1b}[32mx\u{1b}[0m"), "{preview:?}");
    assert_eq!(demos.json("fix . --yes").report()["changed"], false);
}

#[test]
fn a_refused_project_does_not_hold_back_the_others() {
    let demos = Sandbox::from_fixture("");
    let roadmap = "planning/.planning/ROADMAP.md";
    let damaged = [demos.read(roadmap).as_bytes(), b"caf\xe9\n"].concat();
    let run = demos.write(roadmap, &damaged).json("fix . --yes");
    assert_eq!(
        (run.code, &run.report()["error"], &run.report()["changed"]),
        (1, &"unsafe_input".into(), &true.into())
    );
    assert_eq!(std::fs::read(demos.path(roadmap)).unwrap(), damaged);
}

#[test]
fn what_a_checkout_has_turned_off_is_not_repaired_from_outside() {
    let sandbox = Sandbox::new();
    for checkout in ["one", "two"] {
        sandbox
            .write(&format!("{checkout}/backlog/0001-login.md"), TICKET)
            .git(&format!("init -q {checkout}"));
    }
    let run = sandbox
        .write("two/plan-doctor.toml", "[rules]\nmissing_index = 'off'\n")
        .run("fix . --yes");
    assert_eq!(
        ["one", "two"].map(|each| sandbox.path(each).join("backlog/STATUS.md").exists()),
        [true, false]
    );
    assert!(run.stderr.contains("a checkout's own plan-doctor.toml"), "{run:?}");
}

#[test]
fn what_this_project_ignores_is_not_repaired_in_a_checkout_with_a_configuration_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox
        .write("theirs/backlog/0001-login.md", TICKET)
        .write("theirs/plan-doctor.toml", "")
        .git("init -q theirs");
    sandbox.write(
        "plan-doctor.toml",
        "[[ignore]]\nrule = 'missing_index'\npath = 'theirs'\nreason = 'not ours'\n",
    );
    assert_eq!(sandbox.json("fix . --yes").report()["changed"], false);
    assert_eq!(
        sandbox.write("plan-doctor.toml", "").json("fix . --yes").report()["changed"],
        true
    );
}

#[test]
fn a_refusal_names_the_checkout_that_it_is_about() {
    let demos = Sandbox::from_fixture("");
    let roadmap = "planning/.planning/ROADMAP.md";
    demos.write(roadmap, [demos.read(roadmap).as_bytes(), b"caf\xe9\n"].concat());
    demos.write("planning/plan-doctor.toml", "").git("init -q planning");
    assert!(
        demos.json("fix planning --yes").report()["message"]
            .as_str()
            .unwrap()
            .contains(roadmap)
    );
}

#[cfg(unix)]
#[test]
fn more_projects_are_repaired_than_files_may_be_open() {
    for arguments in ["fix . --yes", "board --write --yes"] {
        let sandbox = Sandbox::new();
        for project in 0..70 {
            sandbox.write(&format!("{project}/backlog/0001-login.md"), TICKET);
        }
        let script = format!("ulimit -n 64; RAYON_NUM_THREADS=2 exec \"$0\" {arguments}");
        let run = Run::from(
            sandbox
                .program("sh")
                .args(["-c", &script])
                .arg(crate::support::executable())
                .output()
                .unwrap(),
        );
        assert_eq!((run.code, sandbox.json("check").findings().len()), (0, 0), "{run:?}");
    }
}

/// Each finding that a user must act on, with those that are folded into it.
fn faults(run: &Run) -> BTreeSet<String> {
    let mut faults = BTreeSet::new();
    for finding in run.findings().iter().filter(|finding| finding["severity"] != "info") {
        faults.insert(format!("{} {}", finding["workflow"], finding["rule"].as_str().unwrap()));
        for related in finding["related"].as_array().into_iter().flatten() {
            let folded = related["message"]
                .as_str()
                .unwrap()
                .strip_prefix("also ")
                .and_then(|rest| rest.split_once(':'));
            faults.extend(folded.map(|(rule, _)| format!("{} {rule}", finding["workflow"])));
        }
    }
    faults
}

/// Small slips of the kinds that agents make, in any file of any demo.
fn spoil(files: &mut Snapshot, slips: &[(prop::sample::Index, prop::sample::Index, usize)]) {
    const SWAPS: [(&str, &str); 6] = [
        ("[x]", "[ ]"),
        ("[ ]", "[x]"),
        ("done", "review"),
        ("review", "done"),
        ("Open", "Done"),
        ("1", "2"),
    ];
    for (file, line, kind) in slips {
        let mut texts: Vec<&mut Vec<u8>> = files.values_mut().flatten().filter(|bytes| !bytes.is_empty()).collect();
        let bytes = file.get_mut(&mut texts);
        let mut lines: Vec<String> = String::from_utf8_lossy(bytes)
            .split_inclusive('\n')
            .map(str::to_owned)
            .collect();
        let at = line.index(lines.len());
        match SWAPS.get(*kind) {
            Some((from, to)) => {
                if let Some(line) = lines[at..].iter_mut().find(|line| line.contains(from)) {
                    *line = line.replacen(from, to, 1);
                }
            }
            None => _ = lines.remove(at),
        }
        **bytes = lines.concat().into_bytes();
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn it_adds_no_finding_and_changes_nothing_the_second_time(
        slips in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..7usize), 0..40),
    ) {
        let sandbox = Sandbox::new();
        let mut files = Sandbox::from_fixture("").snapshot();
        spoil(&mut files, &slips);
        sandbox.lay(&files).write("review/.flywheel/plugin/active.json", "{}");

        let before = sandbox.json("check");
        let targets = before.report()["targets"].as_array().unwrap().clone();
        let covered: BTreeSet<String> = targets.iter().map(|each| each["workflow"].as_str().unwrap().to_owned()).collect();
        prop_assert_eq!(covered, workflows());
        let first = sandbox.json("fix . --yes");
        prop_assert_eq!(&first.report()["error"], &Value::Null);
        prop_assert_eq!(faults(&first).difference(&faults(&before)).cloned().collect::<Vec<_>>(), [""; 0]);
        let repaired = sandbox.snapshot();
        prop_assert_eq!(&sandbox.json("fix . --yes").report()["changed"], &false);
        prop_assert!(sandbox.snapshot() == repaired);
    }
}
