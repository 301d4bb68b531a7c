//! How checkouts relate, read from their `.git` entries, so that no `git` program is needed.

use std::path::{Path, PathBuf};

use crate::disk::Source;

/// The git directory of the checkout at `top_level`: its `.git`, or where that file points.
pub fn own_directory(top_level: &Path) -> Option<PathBuf> {
    let dot_git = top_level.join(".git");
    if dot_git.is_dir() {
        return Some(dot_git);
    }
    Some(top_level.join(Source::read(dot_git).ok()?.text().strip_prefix("gitdir:")?.trim()))
}

/// The git directory that a linked worktree shares with its main checkout.
pub fn common_directory(top_level: &Path) -> Option<PathBuf> {
    let own = own_directory(top_level)?;
    let common = Source::read(own.join("commondir")).map_or_else(|_| own.clone(), |file| own.join(file.text().trim()));
    dunce::canonicalize(common).ok()
}
