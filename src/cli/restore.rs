//! `plan-doctor restore` brings back plan files from the agent hook's snapshots.

use std::collections::HashSet;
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
            Ok(id) => undo = Some(restore_command(&id, session)),
            Err(error) if restoration.removes_text() => {
                let message = format!("nothing was restored, since the text to be replaced cannot be kept: {error}");
                return Err(Failure::new("io_error", message));
            }
            Err(error) => session.notice(&format!("cannot take a snapshot, so this cannot be undone: {error}")),
        }
    }
    let mut also_missing = None;
    if let Some(source) = &source
        && arguments.from.is_some()
        && !paths.is_empty()
    {
        let whole = Restoration::new(&store, source, &now, &[], &session.policy);
        also_missing = also_missing_line(&whole, &restoration, &source.id, session);
    }
    // The agent hook must not wait for the lock while a person reads the question.
    let root = store.root().to_owned();
    drop(store);

    let repair = restoration.repair();
    let mode = match WriteMode::from_flags(arguments.dry_run, arguments.yes, question(&restoration, project)) {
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
    let mut report = report(&restoration, offer, from, undo, arguments.yes, project);
    report.text.closing.extend(also_missing);
    Ok(report)
}

fn question(restoration: &Restoration, project: &Project) -> String {
    let (restored, removed) = restored_and_removed(restoration, project);
    let files = |paths: &[String]| counted(paths.len(), "file");
    match (restored.is_empty(), removed.is_empty()) {
        (_, true) => format!("Restore {}?", files(&restored)),
        (true, false) => format!("Remove {}?", files(&removed)),
        (false, false) => format!("Restore {}, and remove {}?", files(&restored), files(&removed)),
    }
}

/// Lists the files that are written, and those that are removed to undo an earlier `restore`.
fn restored_and_removed(restoration: &Restoration, project: &Project) -> (Vec<String>, Vec<String>) {
    let mut restored = Vec::new();
    let mut removed = Vec::new();
    for rewrite in &restoration.rewrites {
        let list = if rewrite.after.is_some() {
            &mut restored
        } else {
            &mut removed
        };
        list.push(project.relative(&rewrite.path));
    }
    (restored, removed)
}

/// The hook's advice names only lost work, so this names the notes and other files that went with it.
fn also_missing_line(whole: &Restoration, named: &Restoration, id: &str, session: &Session) -> Option<PageLine> {
    let named: HashSet<&PathBuf> = named.rewrites.iter().map(|rewrite| &rewrite.path).collect();
    let mut paths = Vec::new();
    for rewrite in &whole.rewrites {
        if rewrite.before.is_none() && !named.contains(&rewrite.path) {
            paths.push(session.project.relative(&rewrite.path));
        }
    }
    if paths.is_empty() {
        return None;
    }
    Some(PageLine::plain(format!(
        "Also gone since then: {}. Unless that was meant, run `{}`",
        listed(&paths),
        restore_command(id, session)
    )))
}

/// Outside git, the project's root is wherever the agent was started, which may be above the working directory.
fn open_store(project: &Project) -> Result<SnapshotStore, Failure> {
    let Some(root) = project.upward().find(|directory| SnapshotStore::exists(directory)) else {
        let message = "there are no snapshots of this project yet; the agent hook that `plan-doctor init` adds takes \
                       them while an agent works. Until then, `git restore` brings back what was committed";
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

fn restore_command(id: &str, session: &Session) -> String {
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
        done_line(restoration, from, project)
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

fn done_line(restoration: &Restoration, from: &str, project: &Project) -> PageLine {
    let (restored, removed) = restored_and_removed(restoration, project);
    let removal = format!("{} that `restore` had brought back", counted(removed.len(), "file"));
    if restored.is_empty() {
        return PageLine::new(Tone::Good, format!("Removed {removal}"))
            .then(Tone::Plain, format!(": {}", listed(&removed)));
    }
    let files = counted(restored.len(), "file");
    let summary = format!(
        "Put {files} back as snapshot {from} has {}",
        agree(restored.len(), "it", "them")
    );
    let mut details = format!(": {}", listed(&restored));
    if !removed.is_empty() {
        details += &format!("; removed {removal}: {}", listed(&removed));
    }
    PageLine::new(Tone::Good, summary).then(Tone::Plain, details)
}
