//! `plan-doctor restore` brings back plan files from the agent hook's snapshots.

use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::offer::{Offer, WriteMode};
use super::session::Session;
use crate::check::take_snapshot;
use crate::disk::{Project, relative_to};
use crate::process::shell;
use crate::report::text::{PageLine, Tone, agree, counted, listed};
use crate::report::{Failure, Report, Severity};
use crate::snapshots::{Restoration, Snapshot, SnapshotKind, SnapshotStore, latest_loss};
use crate::workflows::WORKFLOWS;

const NO_SNAPSHOT: &str = "no_snapshot";

/// Bring back plan files that were deleted or overwritten
///
/// Takes them, byte for byte, from one of the snapshots that the agent hook keeps, whether or not git ever had them.
/// It shows the change and asks first, and prints the command that undoes it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor restore                                         The files that went or were emptied last
  plan-doctor restore --list                                  The snapshots, with their ids
  plan-doctor restore --from 3f9a1c07 .planning/ROADMAP.md    Replace a file that was overwritten")]
pub struct RestoreArguments {
    /// Restore only at or below PATH
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the files from this snapshot, and replace a file that is named as PATH
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// List the snapshots, newest first
    #[arg(long, conflicts_with_all = ["from", "paths", "dry_run", "yes"])]
    list: bool,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Apply the change without asking
    #[arg(short, long)]
    yes: bool,
}

pub fn run(arguments: &RestoreArguments, session: &Session) -> Result<Report, Failure> {
    let project = &session.project;
    let store = open_store(project)?;
    if arguments.list {
        return Ok(list(&store));
    }
    let paths: Vec<String> = arguments
        .paths
        .iter()
        .map(|typed| name_in(&store, typed, project))
        .collect();
    let latest = store.latest().context("cannot read the snapshots")?;
    let mut now = take_snapshot(WORKFLOWS, &session.policy, &store, latest.as_ref());
    let (source, restoration) = match &arguments.from {
        Some(id) => {
            let source = named_snapshot(&store, id, &paths)?;
            let restoration = Restoration::new(&store, &source, &now, &paths, &session.policy);
            (Some(source), restoration)
        }
        None => match latest_loss(&store, &now, &paths) {
            Some(lost) => {
                // Only the lost files are left in it. Naming the root takes them all, and replaces no file with text.
                let root = [".".to_owned()];
                let restoration = Restoration::new(&store, &lost, &now, &root, &session.policy);
                (Some(lost), restoration)
            }
            None => (None, Restoration::default()),
        },
    };

    let mut undo = None;
    if let Some(source) = &source
        && !arguments.dry_run
        && !restoration.rewrites.is_empty()
    {
        let saved = store.save_if_changed(&mut now, latest.as_ref());
        match saved.and_then(|()| restoration.save_undo(&store, source)) {
            Ok(id) => undo = Some(undo_command(&id, session)),
            Err(error) if restoration.removes_text() => {
                let message = format!("nothing was restored, since the text to be replaced cannot be kept: {error}");
                return Err(Failure::new("io_error", message));
            }
            Err(error) => session.notice(&format!("cannot take a snapshot, so this cannot be undone: {error}")),
        }
    }
    // The agent hook must not wait for the lock while a person reads the question.
    let root = store.root().to_owned();
    drop(store);

    let repair = restoration.repair();
    let question = format!("Restore {}?", counted(repair.file_count(), "file"));
    let mode = match WriteMode::from_flags(arguments.dry_run, arguments.yes, question) {
        WriteMode::Write => WriteMode::WriteWithoutDiff,
        mode => mode,
    };
    let offer = Offer::carry_out(&repair, mode, project);
    if offer.files_written > 0 {
        restoration.tidy_up(&root);
    } else {
        undo = None;
    }
    let from = source.map(|source| source.id);
    Ok(report(&restoration, offer, from, undo, arguments.yes, project))
}

/// Outside git, the project's root is wherever the agent was started, which may be above the working directory.
fn open_store(project: &Project) -> Result<SnapshotStore, Failure> {
    let Some(root) = project.upward().find(|directory| SnapshotStore::exists(directory)) else {
        let message =
            "there are no snapshots of this project; the agent hook takes them, and `plan-doctor init` adds it";
        return Err(Failure::new(NO_SNAPSHOT, message));
    };
    Ok(SnapshotStore::open(root).context("cannot open the snapshots")?)
}

/// Writes a PATH as snapshots do. It need not exist, and a link within the project keeps its own name.
fn name_in(store: &SnapshotStore, typed: &Path, project: &Project) -> String {
    let mut path = project.working_directory().to_owned();
    for component in typed.components() {
        match component {
            Component::ParentDir => _ = path.pop(),
            _ => path.push(component),
        }
        if !path.starts_with(store.root()) {
            path = project.resolve(&path);
        }
    }
    relative_to(store.root(), &path)
}

fn named_snapshot(store: &SnapshotStore, id: &str, paths: &[String]) -> Result<Snapshot, Failure> {
    let snapshot = store.load(id).map_err(|error| {
        Failure::new(
            NO_SNAPSHOT,
            format!("{error}; `plan-doctor restore --list` shows those of this checkout"),
        )
    })?;
    match paths.iter().find(|path| !snapshot.has(path)) {
        Some(path) => Err(Failure::new("path_not_found", format!("snapshot {id} has no {path}"))),
        None => Ok(snapshot),
    }
}

fn undo_command(id: &str, session: &Session) -> String {
    let mut command = format!("plan-doctor restore --from {id}");
    if let Some(directory) = &session.entered {
        command += &format!(" -C {}", shell::quote(&directory.to_string_lossy()));
    }
    command
}

fn list(store: &SnapshotStore) -> Report {
    let mut report = Report::default();
    let mut snapshots = Vec::new();
    for file in store.files() {
        let Ok(snapshot) = file.load() else { continue };
        let time = file.time().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
        let time = format!("{:.0}", time.unwrap_or_default());
        let origin = match (snapshot.kind, &snapshot.branch) {
            (SnapshotKind::Patched, _) => "  with files from git".to_owned(),
            (SnapshotKind::Undo, _) => "  undoes a restore".to_owned(),
            (SnapshotKind::Taken, Some(branch)) => format!("  on {branch}"),
            (SnapshotKind::Taken, None) => String::new(),
        };
        let files = snapshot.file_count();
        let rest = format!("  {time}  {}{origin}", counted(files, "file"));
        report
            .text
            .closing
            .push(PageLine::new(Tone::Strong, &file.id).then(Tone::Plain, rest));
        snapshots.push(
            json!({"id": file.id, "time": time, "kind": snapshot.kind, "branch": snapshot.branch, "files": files}),
        );
    }
    report.set("snapshots", snapshots);
    report
}

fn report(
    restoration: &Restoration,
    offer: Offer,
    from: Option<String>,
    undo: Option<String>,
    is_unattended: bool,
    project: &Project,
) -> Report {
    let mut report = Report::default();
    let mut diff = offer.unshown_diff.clone();
    let mut changes = Vec::new();
    for (index, rewrite) in restoration.rewrites.iter().enumerate() {
        let action = match (&rewrite.before, &rewrite.after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "replace",
        };
        // An agent reads this. It needs the text that was replaced, but not the whole of each file that came back.
        if is_unattended && action == "replace" && index < offer.files_written {
            diff += &rewrite.diff(project);
        }
        changes.push(json!({"path": project.relative(&rewrite.path), "action": action}));
    }
    let closing = &mut report.text.closing;
    closing.extend(verdict(restoration, &offer, from.as_deref(), project));
    if let Some(undo) = &undo {
        closing.push(PageLine::plain(format!("To undo this, run `{undo}`")));
    }
    let mut not_restored = Vec::new();
    for (file, reason) in &restoration.not_restored {
        let path = project.relative(file);
        closing.push(PageLine::new(
            Tone::Of(Severity::Warning),
            format!("Not restored: {path}: {reason}"),
        ));
        not_restored.push(json!({"path": path, "message": reason}));
    }
    report.failed = !not_restored.is_empty();
    report.set("snapshot", from);
    report.set("changes", changes);
    report.set("changed", offer.files_written > 0);
    report.set("not_restored", Value::Array(not_restored));
    report.set("undo", undo);
    report.text.diff = Some(diff);
    report.refusal = offer.refusal;
    report
}

/// Returns the line that sums up the run, or `None` if the refusal says it all.
fn verdict(restoration: &Restoration, offer: &Offer, from: Option<&str>, project: &Project) -> Option<PageLine> {
    let count = restoration.rewrites.len();
    let files = counted(count, "file");
    let Some(from) = from else {
        return Some(PageLine::plain(
            "Nothing to restore: no file went or was emptied on this branch. --list shows the snapshots, and \
             --from ID takes what is missing from one, or replaces a file that is named after it",
        ));
    };
    let line = if count > 0 && offer.files_written == count {
        let paths: Vec<String> = restoration
            .rewrites
            .iter()
            .map(|rewrite| project.relative(&rewrite.path))
            .collect();
        let summary = format!("Put {files} back as snapshot {from} has {}", agree(count, "it", "them"));
        PageLine::new(Tone::Good, summary).then(Tone::Plain, format!(": {}", listed(&paths)))
    } else if offer.files_written > 0 {
        PageLine::plain(format!("Restored only {} of {files}", offer.files_written))
    } else if offer.refusal.is_some() {
        return None;
    } else if count > 0 {
        PageLine::plain(format!(
            "Would restore {files} from snapshot {from}; run without --dry-run to apply"
        ))
    } else if restoration.kept.is_empty() {
        PageLine::plain(format!("Nothing to restore from snapshot {from}"))
    } else {
        let paths: Vec<String> = restoration.kept.iter().map(|path| project.relative(path)).collect();
        PageLine::plain(format!(
            "Nothing is missing from snapshot {from}. To replace a file that differs, name it after --from {from}: {}",
            listed(&paths)
        ))
    };
    Some(line)
}
