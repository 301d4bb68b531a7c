//! The single file operations that a journal is applied by. Each happens whole or not at all.

use std::fs;
use std::io;
use std::path::Path;

use crate::disk::write;

#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    Rename { from: &'a Path, to: &'a Path },
    Write { path: &'a Path, bytes: &'a [u8] },
    RemoveFile(&'a Path),
    RemoveEmptyDirectory(&'a Path),
}

impl<'a> Operation<'a> {
    pub fn path(self) -> &'a Path {
        match self {
            Self::Rename { from: path, .. }
            | Self::Write { path, .. }
            | Self::RemoveFile(path)
            | Self::RemoveEmptyDirectory(path) => path,
        }
    }

    pub fn perform(self) -> io::Result<()> {
        match self {
            Self::Rename { to, .. } if occupied(to) => Err(io::ErrorKind::AlreadyExists.into()),
            Self::Rename { from, to } => fs::rename(from, to),
            Self::Write { path, bytes } => write::atomically(path, bytes),
            Self::RemoveFile(path) => fs::remove_file(path),
            Self::RemoveEmptyDirectory(path) => fs::remove_dir(path),
        }
    }
}

/// Whether anything has this name, be it a link that leads nowhere.
pub fn occupied(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}
