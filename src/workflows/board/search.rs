//! Finds the boards in a directory and below it.

use std::path::Path;

use super::folder::Board;
use crate::disk::{Disk, Entry, EntryKind, Files};
use crate::report::Finding;

const DEPENDENCY_DIRECTORIES: [&str; 3] = ["node_modules", "target", "vendor"];

#[derive(Default)]
pub struct Search {
    /// In order of path.
    pub boards: Vec<Board>,
    /// Directories that could not be listed, and may hide a board.
    pub unreadable: Vec<Finding>,
}

/// `top` is searched whatever its name; below it, links and nested repositories are not entered.
pub fn search(top: &Path, is_excluded: impl Fn(&Path) -> bool) -> Search {
    let mut found = Search::default();
    let mut pending = vec![top.to_owned()];
    while let Some(directory) = pending.pop() {
        match Disk.list(&directory) {
            Err(error) => found.unreadable.push(Finding::unreadable(&directory, &error)),
            Ok(entries) if directory != top && entries.iter().any(|entry| entry.name() == ".git") => {}
            Ok(entries) => {
                found.boards.extend(Board::read(&Disk, &directory, &entries));
                let below = entries.into_iter().rev().filter(is_searched).map(|entry| entry.path);
                pending.extend(below.filter(|path| !is_excluded(path)));
            }
        }
    }
    found
}

fn is_searched(entry: &Entry) -> bool {
    entry.kind == EntryKind::Directory && {
        let name = entry.name();
        !name.starts_with('.') && !DEPENDENCY_DIRECTORIES.iter().any(|skipped| name.eq_ignore_ascii_case(skipped))
    }
}
