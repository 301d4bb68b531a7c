//! Reads a file's bytes within the input limits, and never blocks on a pipe or device.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use super::limits::ShapeLimit;

pub const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;

/// Why a file could not be read. The text completes "cannot read FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    NotFound,
    #[error("it is a symbolic link that leads nowhere")]
    BrokenLink,
    #[error("it is a directory")]
    Directory,
    #[error("it is a pipe, socket or device, not a regular file")]
    NotRegular,
    #[error("it is larger than the limit of 16 MiB")]
    TooLarge,
    #[error("it is not text; it may be encrypted, damaged, or UTF-16 with no byte-order mark")]
    NotText,
    #[error(transparent)]
    Shape(#[from] ShapeLimit),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl ReadError {
    /// Tells an absent path from one that is there and cannot be opened.
    pub fn opening(path: &Path, error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound if path.is_symlink() => Self::BrokenLink,
            io::ErrorKind::NotFound => Self::NotFound,
            _ => Self::Io(error),
        }
    }
}

/// Whether nothing is at `path`, not even a broken link or something that cannot be looked at.
pub fn is_absent(path: &Path) -> bool {
    let is_missing = |error: io::Error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
    path.symlink_metadata().is_err_and(is_missing)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let file = open(path).map_err(|error| ReadError::opening(path, error))?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(ReadError::Directory);
    }
    if !metadata.is_file() {
        return Err(ReadError::NotRegular);
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    // Stopping at the known length saves a read call per file, and bounds a file that is growing.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true);
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        use std::os::unix::fs::OpenOptionsExt;
        // Opening a pipe that has no writer would otherwise wait for ever.
        options.custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32);
    }
    options.open(path)
}
