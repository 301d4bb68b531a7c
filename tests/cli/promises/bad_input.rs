//! Under a 1 GiB memory cap, a file that cannot be read gets a finding that names it, and hides no other project.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;

use super::coverage::workflows;
use crate::support::{Run, Sandbox, executable};

/// One file of each kind that `check` reads.
const FILES: &[&str] = &[
    "marshall/.plan/local/plans/webhook-retries/tasks/TASK-001.json",
    "marshall/.plan/local/plans/webhook-retries/status.json",
    "marshall/.plan/local/lessons-learned/2026-03-04-10-001.md",
    "planning/.planning/config.json",
    "planning/.planning/ROADMAP.md",
    "planning/.planning/STATE.md",
    "planning/.planning/phases/90-extra/90-01-PLAN.md",
    "board/management/backlog/STATUS.md",
    "board/management/backlog/0090-extra.md",
    "review/.flywheel/plugin/active.json",
    "review/.flywheel/plugin/sessions/one/spec.json",
    "bmad/_bmad-output/implementation-artifacts/sprint-status.yaml",
    "bmad/_bmad-output/implementation-artifacts/1-1-shelves.md",
    "speckit/.specify/feature.json",
    "speckit/specs/001-seats/spec.md",
    "speckit/specs/001-seats/plan.md",
    "speckit/specs/001-seats/tasks.md",
    "kiro/.kiro/specs/map/requirements.md",
    "kiro/.kiro/specs/map/design.md",
    "kiro/.kiro/specs/map/tasks.md",
    "openspec/openspec/specs/loans/spec.md",
    "openspec/openspec/changes/raise-fines/proposal.md",
    "openspec/openspec/changes/raise-fines/specs/loans/spec.md",
    "openspec/openspec/changes/raise-fines/tasks.md",
];
const NOBODY: u32 = 65534;

fn demos() -> Sandbox {
    let sandbox = Sandbox::from_fixture("");
    sandbox.write(
        "review/.flywheel/plugin/active.json",
        r#"{"schema_version": 1, "session_id": "one"}"#,
    );
    sandbox.write(
        "review/.flywheel/plugin/sessions/one/spec.json",
        sandbox.read("review/spec.json"),
    );
    sandbox.write(
        "planning/.planning/phases/90-extra/90-01-PLAN.md",
        "---\nwave: 1\n---\n",
    );
    sandbox.write(
        "board/management/backlog/0090-extra.md",
        "# Extra\n\n**Status:** Open\n",
    );
    sandbox
}

fn capped_check(sandbox: &Sandbox) -> Run {
    let mut command = sandbox.program("sh");
    command
        .args(["-c", "ulimit -d 1048576 && exec \"$0\" check --format json"])
        .arg(executable());
    command.output().unwrap().into()
}

/// Whether a finding points at `path`, or at its directory and names it.
fn names(run: &Run, path: &str) -> bool {
    let (directory, name) = path.rsplit_once('/').unwrap();
    run.findings()
        .iter()
        .filter(|finding| finding["severity"] != "info")
        .any(|finding| {
            finding["path"] == path
                || (finding["path"] == directory && finding["message"].as_str().unwrap().contains(name))
        })
}

fn assert_each_is_named(files: impl Iterator<Item = &'static &'static str>, spoil: impl Fn(&Path)) {
    for file in files {
        let sandbox = demos();
        let targets = sandbox.json("check").report()["targets"].clone();
        fs::remove_file(sandbox.path(file)).unwrap();
        spoil(&sandbox.path(file));
        let run = capped_check(&sandbox);
        assert!(
            run.code == 1 && names(&run, file) && run.report()["targets"] == targets,
            "{file}: {run:?}"
        );
    }
}

#[test]
fn every_workflow_has_a_file_in_the_list() {
    let report = demos().json("check").report();
    let targets = report["targets"].as_array().unwrap().iter();
    let spoiled = targets.filter(|target| {
        FILES
            .iter()
            .any(|file| file.starts_with(target["path"].as_str().unwrap()))
    });
    let covered: BTreeSet<String> = spoiled
        .map(|target| target["workflow"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(covered, workflows());
}

#[test]
fn a_4_gb_file() {
    assert_each_is_named(FILES.iter(), |path| {
        File::create(path).unwrap().set_len(4 << 30).unwrap()
    });
}

#[test]
fn a_pipe() {
    assert_each_is_named(FILES.iter(), |path| {
        nix::unistd::mkfifo(path, nix::sys::stat::Mode::S_IRWXU).unwrap()
    });
}

#[test]
fn a_link_to_a_device() {
    assert_each_is_named(FILES.iter(), |path| symlink("/dev/zero", path).unwrap());
}

#[test]
fn a_link_loop() {
    assert_each_is_named(FILES.iter(), |path| symlink(path.file_name().unwrap(), path).unwrap());
}

#[test]
fn deep_json() {
    let deep = format!(r#"{{"title": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert_each_is_named(FILES.iter().filter(|file| file.ends_with(".json")), |path| {
        fs::write(path, &deep).unwrap()
    });
}

#[test]
fn deep_yaml_and_expanding_aliases() {
    let aliases = (1..30).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    for yaml in [
        format!("a: {}{}\n", "[".repeat(50_000), "]".repeat(50_000)),
        format!("a0: &a0 [x]\n{}", aliases.collect::<String>()),
    ] {
        let plans = FILES.iter().filter(|file| file.ends_with("PLAN.md"));
        assert_each_is_named(plans, |path| {
            fs::write(path, format!("---\nwave: 1\n{yaml}---\n")).unwrap()
        });
    }
}

/// Of a lesson only the header is read, and that is no Markdown.
fn markdown_files() -> impl Iterator<Item = &'static &'static str> {
    FILES
        .iter()
        .filter(|file| file.ends_with(".md") && !file.contains("lessons"))
}

#[test]
fn deep_markdown() {
    assert_each_is_named(markdown_files(), |path| {
        fs::write(path, "> - ".repeat(20_000) + "x\n").unwrap()
    });
}

#[test]
fn one_10_mb_line() {
    assert_each_is_named(markdown_files(), |path| {
        fs::write(path, "x".repeat(10_000_000)).unwrap()
    });
}

#[test]
fn a_file_that_is_not_text() {
    let scrambled: Vec<u8> = (0..=255_u8).map(|byte| byte.wrapping_mul(167)).collect();
    for bytes in [vec![0; 512], scrambled] {
        assert_each_is_named(markdown_files(), |path| fs::write(path, &bytes).unwrap());
    }
}

#[test]
fn lines_that_end_in_a_bare_cr() {
    assert_each_is_named(markdown_files(), |path| {
        fs::write(path, "# Title\r\r## Open\r").unwrap()
    });
}

#[test]
fn millions_of_short_lines() {
    assert_each_is_named(markdown_files().take(1), |path| {
        fs::write(path, "a\n".repeat(2_000_000)).unwrap()
    });
}

#[test]
fn json_and_yaml_with_millions_of_values() {
    let json = format!(r#"{{"phases": [{}0]}}"#, r#"{"a":[1]},"#.repeat(1_500_000));
    let of_review = FILES.iter().filter(|file| file.starts_with("review/"));
    assert_each_is_named(of_review, |path| fs::write(path, &json).unwrap());
    let yaml = format!("development_status:\n{}", " 1-1: a\n".repeat(2_000_000));
    assert_each_is_named(FILES.iter().filter(|file| file.ends_with(".yaml")), |path| {
        fs::write(path, &yaml).unwrap()
    });
}

#[test]
fn an_index_with_more_rows_than_there_are_ids() {
    let index = format!(
        "## Open\n\n| ID | Title |\n|---|---|\n{}",
        "| 0090 | a | b |\n".repeat(20_001)
    );
    let run = capped_check(demos().write("board/management/backlog/STATUS.md", index));
    assert!(
        run.finding("unreadable_index")["message"]
            .as_str()
            .unwrap()
            .contains("rows")
    );
}

#[test]
fn faults_past_a_thousand_in_a_file_are_counted_and_never_accepted() {
    let sandbox = Sandbox::new();
    let lines = |line: fn(u32) -> String| (2..1007).map(line).collect::<String>();
    let spec = lines(|n| format!("- **FR-{n}**: a\n- **FR-{n}**: b\n"));
    sandbox.write("specs/001-a/spec.md", format!("### User Story 1\n{spec}"));
    sandbox.write(
        "specs/001-a/tasks.md",
        lines(|n| format!("- [x] T{n:04} [US{n}] a\n- [x] T{n:04} b\n")),
    );
    sandbox.write(".kiro/specs/a/requirements.md", "### Requirement 1\n\n1. It draws\n");
    sandbox.write(
        ".kiro/specs/a/tasks.md",
        lines(|n| format!("- [x] {n}. a\n  - [ ] {n}.1 b\n    - _Requirements: {n}_\n")),
    );
    sandbox.run("check --write-baseline");
    let run = capped_check(&sandbox);
    let mut rules = run.rules();
    rules.sort();
    let cut = [
        "requirement_id_duplicate",
        "requirement_unknown",
        "story_unknown",
        "subtask_open",
        "task_id_duplicate",
    ];
    assert_eq!(rules, cut);
    assert!(run.findings().iter().all(|finding| finding["left_out"] == 5), "{run:?}");
}

#[test]
fn the_faults_of_later_features_are_only_counted_once_there_are_25_000() {
    let sandbox = Sandbox::new();
    let tasks: String = (1..=1005)
        .map(|task| format!("- [x] {task}. a\n  - [ ] {task}.1 b\n"))
        .collect();
    for feature in 0..27 {
        sandbox.write(&format!(".kiro/specs/{feature:02}/tasks.md"), &tasks);
    }
    let findings = capped_check(&sandbox).findings();
    let left_out: Vec<u64> = findings
        .iter()
        .filter_map(|finding| finding["left_out"].as_u64())
        .collect();
    assert_eq!(left_out, [vec![5; 25], vec![1005; 2]].concat());
}

#[test]
fn an_embedded_image_and_open_brackets_change_no_finding() {
    let sandbox = demos();
    let clean = sandbox.json("check").rules();
    for file in markdown_files() {
        let notes = format!("![a](data:{})\n\n{}", "A".repeat(100_000), "[<div>".repeat(5_000));
        sandbox.write(file, format!("{}\n\n## Notes\n\n{notes}\n", sandbox.read(file)));
    }
    assert_eq!(capped_check(&sandbox).rules(), clean);
}

#[test]
fn a_name_that_is_not_utf_8_is_still_checked() {
    let sandbox = demos();
    let name = OsStr::from_bytes(b"0091-caf\xe9.md");
    fs::write(
        sandbox.path("board/management/backlog").join(name),
        "# Caf\n\n**Status:** Open\n",
    )
    .unwrap();
    assert!(names(
        &capped_check(&sandbox),
        "board/management/backlog/0091-caf\u{fffd}.md"
    ));
}

#[test]
fn an_unreadable_directory() {
    let directories = [
        "marshall/.plan/local/plans/webhook-retries/tasks",
        "marshall/.plan/local/plans",
        "marshall/.plan/local",
        "planning/.planning/phases/90-extra",
        "planning/.planning/phases",
        "planning/.planning",
        "board/management/backlog",
        "board/management",
        "bmad/_bmad-output/implementation-artifacts",
        "speckit/specs/001-seats",
        "speckit/specs",
        "kiro/.kiro/specs/map",
        "kiro/.kiro/specs",
        "kiro/.kiro",
        "openspec/openspec/changes/raise-fines",
        "openspec/openspec/specs/loans",
        "openspec/openspec",
    ];
    let sandbox = demos();
    // Root reads everything, so root runs a copy of the executable as nobody.
    fs::copy(executable(), sandbox.path("plan-doctor")).unwrap();
    fs::set_permissions(sandbox.root(), Permissions::from_mode(0o755)).unwrap();
    for directory in directories {
        let mut command = sandbox.program("sh");
        command.args(["-c", "./plan-doctor check --format json"]);
        if nix::unistd::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        fs::set_permissions(sandbox.path(directory), Permissions::from_mode(0o000)).unwrap();
        let run = Run::from(command.output().unwrap());
        fs::set_permissions(sandbox.path(directory), Permissions::from_mode(0o755)).unwrap();
        let is_named = run.findings().iter().any(|finding| {
            let path = Path::new(finding["path"].as_str().unwrap());
            (path.starts_with(directory) || Path::new(directory).starts_with(path))
                && finding["message"].as_str().unwrap().contains("ermission denied")
        });
        assert!(run.code == 1 && is_named, "{directory}: {run:?}");
    }
}
