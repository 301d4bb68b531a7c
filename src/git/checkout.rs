//! Finds a checkout's git directories and its `HEAD`. It reads them from files where it can, since starting git takes
//! as long as checking a small project.

use std::path::{Path, PathBuf};

use super::program::{GitError, output_text};
use crate::disk::Source;

/// The commit and the branch that are checked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    /// This is `None` before the first commit.
    pub(super) commit: Option<String>,
    /// This is `None` if `HEAD` is detached.
    pub(super) branch: Option<String>,
}

impl Head {
    pub fn read(top_level: &Path) -> Result<Self, GitError> {
        if let Some(head) = Self::from_files(top_level) {
            return Ok(head);
        }
        let arguments = ["rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD"];
        let answer = output_text(top_level, &arguments)?;
        let mut lines = answer.lines().map(str::to_owned);
        let commit = lines.next();
        let branch = lines.next().filter(|name| name != "HEAD");
        Ok(Self { commit, branch })
    }

    /// Returns the short name of the branch that is checked out, `HEAD` if none is, or `None` if `root` is no checkout.
    pub fn branch_of(root: &Path) -> Option<String> {
        let head = read_trimmed(own_directory(root)?.join("HEAD"))?;
        let mut branch = head.strip_prefix("ref: ").map(str::to_owned);
        // The reftable format leaves this name in the file.
        if branch.as_deref() == Some("refs/heads/.invalid") {
            branch = Self::read(root).ok()?.branch;
        }
        let name = branch.as_deref().unwrap_or("HEAD");
        Some(name.trim_start_matches("refs/heads/").to_owned())
    }

    /// Returns `None` where only git can tell, as for a packed ref.
    fn from_files(top_level: &Path) -> Option<Self> {
        let head = read_trimmed(own_directory(top_level)?.join("HEAD"))?;
        let branch = head.strip_prefix("ref: ").map(str::to_owned);
        let commit = match &branch {
            Some(branch) => read_trimmed(common_directory(top_level)?.join(branch))?,
            None => head,
        };
        is_object_id(&commit).then_some(Self {
            commit: Some(commit),
            branch,
        })
    }
}

pub fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Returns the git directory of the checkout at `top_level`: its `.git`, or where that file points.
pub fn own_directory(top_level: &Path) -> Option<PathBuf> {
    let dot_git = top_level.join(".git");
    if dot_git.is_dir() {
        return Some(dot_git);
    }
    let pointer = Source::read(dot_git).ok()?;
    Some(top_level.join(pointer.text().strip_prefix("gitdir:")?.trim()))
}

/// Returns the git directory that a linked worktree shares with its main checkout.
pub fn common_directory(top_level: &Path) -> Option<PathBuf> {
    let mut directory = own_directory(top_level)?;
    if let Some(common) = read_trimmed(directory.join("commondir")) {
        directory.push(common);
    }
    dunce::canonicalize(directory).ok()
}

pub fn is_linked_worktree(directory: &Path) -> bool {
    own_directory(directory).is_some_and(|own| own.join("commondir").is_file())
}

/// Asks git where the hooks are, since its configuration can move them.
pub fn hooks_directory(top_level: &Path) -> Result<PathBuf, GitError> {
    let answer = output_text(top_level, &["rev-parse", "--git-path", "hooks"])?;
    Ok(top_level.join(answer.trim_end_matches(['\r', '\n'])))
}

/// Whether the hooks' directory is set for all of the user's repositories, and not for this one.
pub fn has_global_hooks(top_level: &Path) -> bool {
    let answer = output_text(top_level, &["config", "--show-scope", "core.hooksPath"]).unwrap_or_default();
    answer.starts_with("global") || answer.starts_with("system")
}

fn read_trimmed(path: PathBuf) -> Option<String> {
    Some(Source::read(path).ok()?.text().trim().to_owned())
}
