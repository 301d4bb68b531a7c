//! Recognises Flywheel's plugin and Ixion, its fork, which keep the same files under different names.

use std::path::{Path, PathBuf};

use crate::disk::{EntryKind, Files, ReadError};

/// The plugin that a session belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Flywheel,
    Ixion,
}

/// A directory that may hold sessions, and cannot be looked into.
#[derive(Debug)]
pub struct UnreadableHome {
    pub path: PathBuf,
    pub cause: ReadError,
}

impl Plugin {
    pub const ALL: [Self; 2] = [Self::Flywheel, Self::Ixion];

    pub const fn directory(self) -> &'static str {
        match self {
            Self::Flywheel => ".flywheel",
            Self::Ixion => ".ixion",
        }
    }

    pub fn from_home(home: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|plugin| home.ends_with(plugin.directory()))
    }

    /// Returns one of its slash commands, as the user types it.
    pub fn command(self, name: &str) -> String {
        match self {
            Self::Flywheel => format!("/{name}"),
            Self::Ixion => format!("/ixion:{name}"),
        }
    }
}

/// Tells whether `home` holds `plugin/`. Standalone programs of the same names keep other state there.
pub fn is_installed(files: &dyn Files, home: &Path) -> Result<bool, UnreadableHome> {
    let plugin = home.join("plugin");
    if files.is_dir(&plugin) {
        return Ok(true);
    }
    let unreadable = |path, cause| Err(UnreadableHome { path, cause });
    let entries = match files.list(home) {
        Ok(entries) => entries,
        Err(ReadError::NotFound) => return Ok(false),
        Err(_) if files.is_file(home) => return Ok(false),
        Err(cause) => return unreadable(home.to_owned(), cause),
    };
    let entry = entries.iter().find(|entry| entry.path == plugin);
    if entry.is_none_or(|entry| entry.kind == EntryKind::File) {
        return Ok(false);
    }
    match files.list(&plugin) {
        Ok(_) => Ok(true),
        Err(cause) => unreadable(plugin, cause),
    }
}
