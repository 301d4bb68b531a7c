//! Reads, locks and writes one plan's store, which other tools share.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::ledger::{Change, CorruptLine};
use super::record::{Key, Record};
use crate::disk::{Disk, MAX_FILE_BYTES, ReadError, write};
use crate::repair::Refusal;
use crate::workflows::marshall::json_file::{self, Unreadable};

const DIRECTORIES: [&str; 2] = ["artifacts", "findings"];
const STORE: &str = "qgate-5-execute.jsonl";
const LOCK: &str = ".plan-doctor.lock";

#[derive(Default)]
pub struct Written {
    pub appended: usize,
    pub reopened: usize,
}

pub struct NotWritten {
    message: String,
    /// The records that needed a write; `None` when the store could not even be read.
    affected: Option<HashSet<Key>>,
}

impl NotWritten {
    /// `None` for a record that was pending already, and so is filed all the same.
    pub fn message_for(&self, record: &Record) -> Option<String> {
        self.affected
            .as_ref()
            .is_none_or(|affected| affected.contains(&record.key()))
            .then(|| self.message.clone())
    }
}

#[derive(Debug, thiserror::Error)]
enum StoreError {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    Corrupt(#[from] CorruptLine),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("a symbolic link leads it out of the plan's directory")]
    LeavesHome,
    #[error("its lock {LOCK} is not a regular file")]
    OddLock,
    #[error("it changed after it was read; run the command again")]
    ChangedSinceRead,
    #[error("it would grow past the limit of 16 MiB")]
    Full,
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn store_of(plan: &Path) -> PathBuf {
    plan.join(DIRECTORIES.join("/")).join(STORE)
}

pub fn file(plan: &Path, base: Option<&Path>, records: &[&Record]) -> Result<Written, NotWritten> {
    let not_written = |cause: StoreError, affected| {
        let name = plan.file_name().unwrap_or_default().display();
        NotWritten {
            message: format!("cannot update {STORE} of plan {name}: {cause}"),
            affected,
        }
    };
    // Most runs change nothing, and those leave no lock file and no directory behind.
    let store = store_of(plan);
    let affected = match read(&store, records) {
        Ok((_, change)) if change.affected.is_empty() => return Ok(Written::default()),
        Ok((_, change)) => Some(change.affected),
        // What looks like a torn line may be another scan's append, which the lock waits for.
        Err(StoreError::Corrupt(_)) if store.with_file_name(LOCK).exists() => None,
        Err(cause) => return Err(not_written(cause, None)),
    };
    update(plan, base, records).map_err(|cause| not_written(cause, affected))
}

fn read(store: &Path, records: &[&Record]) -> Result<(String, Change), StoreError> {
    let text = match json_file::read_text(&Disk, store) {
        Err(Unreadable::File(ReadError::NotFound)) => String::new(),
        read => read?,
    };
    let change = Change::of(&text, records)?;
    Ok((text, change))
}

fn update(plan: &Path, base: Option<&Path>, records: &[&Record]) -> Result<Written, StoreError> {
    let store = prepare(plan, base)?;
    let _lock = lock(&store.with_file_name(LOCK))?;
    let (text, change) = read(&store, records)?;
    if (text.len() + change.tail.len()) as u64 > MAX_FILE_BYTES {
        return Err(StoreError::Full);
    }
    if change.reopened > 0 {
        replace(&store, &text, &change.applied_to(&text)?)?;
    } else {
        append(&store, &change.tail)?;
    }
    Ok(Written {
        appended: change.affected.len() - change.reopened,
        reopened: change.reopened,
    })
}

fn replace(store: &Path, before: &str, after: &str) -> Result<(), StoreError> {
    write::remove_leftovers(store.parent().unwrap_or(store));
    let staged = write::Staged::new(store, after.as_bytes())?;
    // plan-marshall takes no lock, so it may have filed or resolved a record in the meantime.
    if json_file::read_text(&Disk, store)? != before {
        return Err(StoreError::ChangedSinceRead);
    }
    Ok(staged.install()?)
}

fn append(store: &Path, lines: &str) -> io::Result<()> {
    write::require_writable(store)?;
    let mut file = File::options().append(true).create(true).open(store)?;
    let length = file.metadata()?.len();
    // A full disk must not leave half a line, which would make the store unreadable.
    file.write_all(lines.as_bytes())
        .inspect_err(|_| _ = file.set_len(length))
}

/// Creates the directories below the plan's own, and returns the store's path with links resolved.
fn prepare(plan: &Path, base: Option<&Path>) -> Result<PathBuf, StoreError> {
    let mut directory = dunce::canonicalize(plan)?;
    let homes = [
        Some(directory.clone()),
        base.and_then(|base| dunce::canonicalize(base).ok()),
    ];
    let resolve = |path: PathBuf| {
        let resolved = if path.is_symlink() {
            dunce::canonicalize(path)?
        } else {
            path
        };
        let is_home = homes.iter().flatten().any(|home| resolved.starts_with(home));
        if is_home {
            Ok(resolved)
        } else {
            Err(StoreError::LeavesHome)
        }
    };
    for name in DIRECTORIES {
        directory = resolve(directory.join(name))?;
        match fs::create_dir(&directory) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error.into()),
            _ => {}
        }
    }
    resolve(directory.join(STORE))
}

/// A file of its own, because a lock on the store would not follow a rename.
fn lock(path: &Path) -> Result<File, StoreError> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(StoreError::OddLock);
    }
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    Ok(file)
}
