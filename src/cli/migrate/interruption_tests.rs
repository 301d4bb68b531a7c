//! Stops a migration after each single file operation in turn, and has the next run finish it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::{MigrateArguments, MigrateRun};
use crate::cli::session::Session;
use crate::disk::{Project, write};
use crate::policy::Policy;
use crate::repair::journal::Operation;
use crate::report::Report;

/// This holds each file's bytes, and `None` for each directory.
type TreeContents = BTreeMap<PathBuf, Option<Vec<u8>>>;

const ROADMAP: &str = "# Roadmap\n\n## Phases\n\n### v1.0 Core\n\n- [x] Phase 1: Store\n\n### v1.1 Reports\n\n\
                       - [ ] Phase 1: Charts\n- [ ] Phase 2: Charts\n";

/// These need both repairs, a merge with a copy and a shared subdirectory, and a move to another's old name.
const FILES: &[(&str, &str)] = &[
    ("ROADMAP.md", ROADMAP),
    ("STATE.md", "## Current Position\n\nPhase: 1 of 2\n"),
    ("REQUIREMENTS.md", "| Id | Phase |\n|---|---|\n| REP-01 | 2 |\n"),
    ("phases/completed/01-store/01-01-SUMMARY.md", "stored"),
    ("phases/active/01-charts/01-01-PLAN.md", "---\nphase: 01-charts\n---\n"),
    ("phases/active/01-charts/01-CONTEXT.md", "a copy"),
    ("phases/active/01-charts/plans/01-02-PLAN.md", "second"),
    ("phases/pending/01-charts/01-CONTEXT.md", "a copy"),
    (
        "phases/pending/01-charts/plans/01-03-PLAN.md",
        "---\ndepends_on: [01-02]\n---\n",
    ),
    ("phases/pending/01-charts/notes/sketch.txt", "axes"),
    (
        "phases/active/02-charts/02-01-PLAN.md",
        "@.planning/phases/active/01-charts/01-01-SUMMARY.md\n",
    ),
];

fn new_project() -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, text) in FILES {
        let path = root.path().join(".planning").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn snapshot(root: &Path) -> TreeContents {
    let entries = WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    entries
        .map(|path| (path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).ok()))
        .collect()
}

/// Runs `migrate --yes`, and dies where it would make more than `allowed` operations. Returns how many it made.
fn migrate(root: &Path, allowed: usize) -> (Report, usize) {
    let project = Project::containing(root.canonicalize().unwrap());
    let policy = Policy::load(&project, None, &[]).unwrap();
    let session = Session {
        project,
        policy,
        verbose: false,
        format: None,
        entered: None,
        config: None,
        fail_on: None,
    };
    let made = Cell::new(0);
    let perform = |operation: Operation| {
        if made.get() < allowed {
            made.set(made.get() + 1);
            return operation.perform();
        }
        // A kill in the middle of a write leaves part of the temporary file.
        if let Operation::Write(path, bytes) = operation {
            fs::write(
                format!("{}{}", path.display(), write::TEMPORARY_SUFFIX),
                &bytes[..bytes.len() / 2],
            )?;
        }
        Err(io::Error::other("killed"))
    };
    let arguments = MigrateArguments {
        yes: true,
        no_commit: true,
        ..MigrateArguments::default()
    };
    let run = MigrateRun {
        arguments: &arguments,
        session: &session,
        perform: &perform,
    };
    (run.report(), made.get())
}

fn uninterrupted() -> (TreeContents, usize) {
    let root = new_project();
    let (report, operations) = migrate(root.path(), usize::MAX);
    assert_eq!(report.exit_code(), 0, "{report:?}");
    assert!(
        root.path()
            .join(".planning/phases/active/02-charts/plans/02-03-PLAN.md")
            .exists()
    );
    assert!(
        root.path()
            .join(".planning/phases/active/03-charts/03-01-PLAN.md")
            .exists()
    );
    (snapshot(root.path()), operations)
}

#[test]
fn the_next_run_finishes_one_that_died_after_any_operation() {
    let (expected, operations) = uninterrupted();
    for allowed in 0..operations {
        let root = new_project();
        let (stopped, _) = migrate(root.path(), allowed);
        assert_eq!(
            stopped.refusal.map(|failure| failure.code),
            Some("io_error"),
            "after {allowed}"
        );
        let (report, _) = migrate(root.path(), usize::MAX);
        assert_eq!(report.exit_code(), 0, "after {allowed}: {report:?}");
        assert_eq!(snapshot(root.path()), expected, "after {allowed}");
    }
}

#[test]
fn runs_that_each_die_after_one_operation_still_get_there() {
    let (expected, operations) = uninterrupted();
    let root = new_project();
    let runs = (1..=operations).find(|_| migrate(root.path(), 1).0.exit_code() == 0);
    assert_eq!(runs, Some(operations));
    assert_eq!(snapshot(root.path()), expected);
}
