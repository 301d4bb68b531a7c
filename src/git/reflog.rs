//! Learns from the reflog what has moved `HEAD` since an earlier time, and which files each move changed.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::checkout::{Head, common_directory, is_object_id, own_directory};
use super::merging::commits_in;
use super::objects::{ObjectId, RawChange, TreeEntry};
use super::program::{GitError, command, input_file, listed_paths, output_text, run};

/// Where a checkout stood at one time.
#[derive(Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct ReflogPosition {
    commit: Option<String>,
    branch: Option<String>,
    /// This is the length of the reflog's file.
    offset: u64,
    pub stash: Option<String>,
}

/// Why `HEAD` moved. A reset is none of these: it neither adds work nor excuses a loss.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MoveCause {
    Switch,
    /// This also stands for a rebase, and for a merge of a remote branch.
    Pull,
    /// This also stands for a cherry-pick, and for a merge of a local branch.
    Commit,
}

/// One move of `HEAD`, or all those of one rebase.
pub struct HeadMove {
    pub cause: MoveCause,
    pub top_level: PathBuf,
    /// This is `None` before the first commit.
    from: Option<String>,
    to: String,
    /// Each file that differs comes with its new content, which is `None` if it was deleted.
    pub changes: Vec<(String, Option<ObjectId>)>,
}

impl ReflogPosition {
    /// Returns `None` if `top_level` is no checkout.
    pub fn read(top_level: &Path) -> Option<Self> {
        let reflog = fs::metadata(own_directory(top_level)?.join("logs/HEAD"));
        let Head { commit, branch } = Head::read(top_level).ok()?;
        Some(Self {
            commit,
            branch,
            offset: reflog.map_or(0, |metadata| metadata.len()),
            stash: fs::read_to_string(common_directory(top_level)?.join("refs/stash")).ok(),
        })
    }

    /// Lists the moves from here to `now`, oldest first. A pull that has stopped at a conflict counts too.
    pub fn moves_until(&self, now: &Self, top_level: &Path) -> Result<Vec<HeadMove>, GitError> {
        let mut entries = Vec::new();
        if self != now {
            entries = match self.entries_in_file(now, top_level) {
                Some(entries) => entries,
                None => self.entries_from_git(now, top_level),
            };
        }
        let mut moves: Vec<HeadMove> = Vec::new();
        let mut from = self.commit.clone();
        for (to, message) in entries {
            match (cause_of(&message, top_level), moves.last_mut()) {
                // A rebase takes the local commits away and puts them back, so only its net change was brought.
                (Some(MoveCause::Pull), Some(last))
                    if last.cause == MoveCause::Pull && from.as_ref() == Some(&last.to) =>
                {
                    last.to = to.clone();
                }
                (Some(cause), _) => moves.push(HeadMove::new(top_level, cause, from, to.clone())),
                (None, _) => {}
            }
            from = Some(to);
        }
        moves.extend(unfinished_pull(top_level));
        moves.retain(|head_move| head_move.from.as_ref() != Some(&head_move.to));
        add_changes(&mut moves, top_level)?;
        Ok(moves)
    }

    /// Returns the commit and the message of each new entry, or `None` if the file does not lead from here to `now`.
    fn entries_in_file(&self, now: &Self, top_level: &Path) -> Option<Vec<(String, String)>> {
        let mut file = File::open(own_directory(top_level)?.join("logs/HEAD")).ok()?;
        file.seek(SeekFrom::Start(self.offset)).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let mut entries = Vec::new();
        let mut commit = self.commit.clone();
        // Each line is `OLD NEW WHO WHEN`, a tab and the message.
        for line in String::from_utf8_lossy(&bytes).lines() {
            let mut ids = line.split(' ').filter(|word| is_object_id(word));
            let new = ids.nth(1)?;
            let message = line.split_once('\t').map_or("", |(_, message)| message);
            entries.push((new.to_owned(), message.to_owned()));
            commit = Some(new.to_owned());
        }
        if commit == now.commit { Some(entries) } else { None }
    }

    /// Asks git, for a reflog that was pruned or is kept in another format. With none, a change of branch still shows.
    fn entries_from_git(&self, now: &Self, top_level: &Path) -> Vec<(String, String)> {
        let arguments = [
            "log",
            "-g",
            "-1000",
            "--no-show-signature",
            "--format=%H %gs",
            "HEAD",
            "--",
        ];
        let listed = output_text(top_level, &arguments).unwrap_or_default();
        let mut entries = Vec::new();
        for (commit, message) in listed.lines().filter_map(|line| line.split_once(' ')) {
            if self.commit.as_deref() == Some(commit) {
                entries.reverse();
                return entries;
            }
            entries.push((commit.to_owned(), message.to_owned()));
        }
        let message = if self.branch == now.branch {
            "commit"
        } else {
            "checkout"
        };
        Vec::from_iter(now.commit.clone().map(|commit| (commit, message.to_owned())))
    }

    /// Lists the files of the latest stash, if it was made between here and `now`.
    pub fn stashed_until(&self, now: &Self, top_level: &Path) -> Vec<PathBuf> {
        if now.stash.is_none() || now.stash == self.stash {
            return Vec::new();
        }
        let arguments = [
            "stash",
            "show",
            "--include-untracked",
            "--no-renames",
            "--name-only",
            "-z",
        ];
        let files = listed_paths(top_level, &arguments).unwrap_or_default();
        files.iter().map(|file| top_level.join(file)).collect()
    }
}

impl HeadMove {
    fn new(top_level: &Path, cause: MoveCause, from: Option<String>, to: String) -> Self {
        Self {
            cause,
            top_level: top_level.to_owned(),
            from,
            to,
            changes: Vec::new(),
        }
    }
}

/// Reads a reflog's message, as `pull --rebase (pick): SUBJECT` or `merge origin/main: Fast-forward`.
fn cause_of(message: &str, top_level: &Path) -> Option<MoveCause> {
    let (action, subject) = message.split_once(": ").unwrap_or((message, ""));
    let mut words = action.split(' ');
    let cause = match words.next()? {
        "reset" => return None,
        "checkout" => MoveCause::Switch,
        "pull" | "rebase" => MoveCause::Pull,
        "merge" if words.any(|name| is_remote(name, top_level)) => MoveCause::Pull,
        _ if action == "commit (merge)" && is_merge_of_remote(subject) => MoveCause::Pull,
        _ => MoveCause::Commit,
    };
    Some(cause)
}

fn is_remote(name: &str, top_level: &Path) -> bool {
    let arguments = [
        "rev-parse",
        "--verify",
        "--symbolic-full-name",
        "--end-of-options",
        name,
    ];
    name == "FETCH_HEAD" || output_text(top_level, &arguments).is_ok_and(|full| full.starts_with("refs/remotes/"))
}

/// Git words these `Merge remote-tracking branch 'origin/main'` and `Merge branch 'main' of URL`, in every language.
fn is_merge_of_remote(subject: &str) -> bool {
    subject.starts_with("Merge remote-tracking ") || (subject.starts_with("Merge ") && subject.contains("' of "))
}

/// A pull that stops at a conflict has changed the files, and has not moved `HEAD`.
fn unfinished_pull(top_level: &Path) -> Option<HeadMove> {
    let theirs = commits_in(top_level, "MERGE_HEAD").into_iter().next()?;
    let message = fs::read_to_string(own_directory(top_level)?.join("MERGE_MSG")).ok()?;
    if !is_merge_of_remote(message.lines().next()?) {
        return None;
    }
    let merge_base = output_text(top_level, &["merge-base", "HEAD", &theirs]).ok()?;
    let from = Some(merge_base.trim().to_owned());
    Some(HeadMove::new(top_level, MoveCause::Pull, from, theirs))
}

/// Asks one git process for the files that each move changed.
fn add_changes(moves: &mut [HeadMove], top_level: &Path) -> Result<(), GitError> {
    if moves.is_empty() {
        return Ok(());
    }
    let mut pairs = String::new();
    for head_move in moves.iter() {
        let from = head_move.from.as_deref().unwrap_or_default();
        pairs += format!("{} {from}", head_move.to).trim_end();
        pairs.push('\n');
    }
    let mut git = command(top_level);
    git.args(["diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--no-renames"]);
    let output = run(git.stdin(input_file(pairs.as_bytes())?))?;
    let output = String::from_utf8_lossy(&output);
    // Each move begins with its commit. Each of its files has a header, and then its path.
    let mut fields = output.split('\0');
    let mut remaining = moves.iter_mut();
    let mut current = None;
    while let Some(field) = fields.next() {
        if !field.starts_with(':') {
            current = remaining.find(|head_move| head_move.to == field.trim());
            continue;
        }
        let path = fields.next().unwrap_or_default().to_owned();
        let Some(head_move) = &mut current else { continue };
        match RawChange::parse(field) {
            Some(RawChange::Deleted) => head_move.changes.push((path, None)),
            Some(RawChange::Written(TreeEntry::File(id))) => head_move.changes.push((path, Some(id))),
            _ => {}
        }
    }
    Ok(())
}
