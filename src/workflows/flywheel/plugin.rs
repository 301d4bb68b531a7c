//! Flywheel's plugin and Ixion, its fork, which keep the same files under different names.

use std::path::{Path, PathBuf};

use crate::disk::{EntryKind, Files, ReadError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Flywheel,
    Ixion,
}

/// A directory that may hold sessions, and cannot be looked into.
#[derive(Debug)]
pub struct Closed {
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

    pub fn of(home: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|plugin| home.ends_with(plugin.directory()))
    }

    /// One of its slash commands, as the user types it.
    pub fn command(self, name: &str) -> String {
        match self {
            Self::Flywheel => format!("/{name}"),
            Self::Ixion => format!("/ixion:{name}"),
        }
    }
}

/// Whether `home` holds `plugin/`. Standalone programs of the same names keep other state there.
pub fn is_installed(files: &dyn Files, home: &Path) -> Result<bool, Closed> {
    let plugin = home.join("plugin");
    if files.is_dir(&plugin) {
        return Ok(true);
    }
    let entries = match files.list(home) {
        Ok(entries) => entries,
        Err(ReadError::NotFound) => return Ok(false),
        Err(_) if files.is_file(home) => return Ok(false),
        Err(cause) => {
            return Err(Closed {
                path: home.to_owned(),
                cause,
            });
        }
    };
    if !entries
        .iter()
        .any(|entry| entry.path == plugin && entry.kind != EntryKind::File)
    {
        return Ok(false);
    }
    files
        .list(&plugin)
        .map(|_| true)
        .map_err(|cause| Closed { path: plugin, cause })
}
