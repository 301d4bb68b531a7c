//! Finds the main checkout of a linked git worktree from git's own files, so no `git` program is needed.

use std::path::{Path, PathBuf};

use crate::disk::Source;

/// The place in the main checkout that matches `directory`, if that lies in a linked worktree.
pub fn counterpart_in_main(directory: &Path) -> Option<PathBuf> {
    let top_level = directory.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
    // In a main checkout `.git` is a directory, which does not read.
    let pointer = Source::read(top_level.join(".git")).ok()?;
    let git_directory = top_level.join(pointer.line(1)?.text.strip_prefix("gitdir:")?.trim());
    let common = match Source::read(git_directory.join("commondir")) {
        Ok(commondir) => git_directory.join(commondir.text().trim()),
        Err(_) => git_directory,
    };
    Some(dunce::canonicalize(common).ok()?.parent()?.join(directory.strip_prefix(top_level).ok()?))
}
