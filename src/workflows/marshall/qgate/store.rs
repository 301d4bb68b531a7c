//! Reads, locks and writes one plan's store, which other tools share.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::change::{CorruptLine, StoreChange};
use super::record::{QGateRecord, RecordKey};
use crate::disk::{Disk, MAX_FILE_BYTES, ReadError, write};
use crate::repair::Refusal;
use crate::workflows::marshall::reading::{self, JsonFileError};

const DIRECTORIES: [&str; 2] = ["artifacts", "findings"];
const STORE: &str = "qgate-5-execute.jsonl";
const LOCK: &str = ".plan-doctor.lock";

/// How many records were filed in one store.
#[derive(Default)]
pub struct FiledCounts {
    pub appended: usize,
    pub reopened: usize,
}

/// Why a store could not be updated.
pub struct StoreFailure {
    pub message: String,
    /// These records needed a write. It is `None` when the store could not even be read.
    affected: Option<HashSet<RecordKey>>,
}

impl StoreFailure {
    /// Returns false for a record that was pending already, and so is filed all the same.
    pub fn affects(&self, record: &QGateRecord) -> bool {
        self.affected.as_ref().is_none_or(|keys| keys.contains(&record.key()))
    }
}

#[derive(Debug, thiserror::Error)]
enum StoreError {
    #[error(transparent)]
    Unreadable(#[from] JsonFileError),
    #[error(transparent)]
    Corrupt(#[from] CorruptLine),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("a symbolic link leads it out of the plan's directory")]
    LinkLeadsOut,
    #[error("its lock {LOCK} is not a regular file")]
    LockNotAFile,
    #[error("it changed after it was read; run the command again")]
    ChangedSinceRead,
    #[error("it would grow past the limit of 16 MiB")]
    Full,
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn store_path(plan: &Path) -> PathBuf {
    plan.join(DIRECTORIES.join("/")).join(STORE)
}

pub fn file(plan: &Path, base: Option<&Path>, records: &[&QGateRecord]) -> Result<FiledCounts, StoreFailure> {
    let not_written = |cause: StoreError, affected| {
        let name = plan.file_name().unwrap_or_default().display();
        StoreFailure {
            message: format!("cannot update {STORE} of plan {name}: {cause}"),
            affected,
        }
    };
    // Most runs change nothing, and those leave no lock file and no directory behind.
    let store = store_path(plan);
    let affected = match read(&store, records) {
        Ok((_, change)) if change.affected.is_empty() => return Ok(FiledCounts::default()),
        Ok((_, change)) => Some(change.affected),
        // What looks like a torn line may be another scan's append, which the lock waits for.
        Err(StoreError::Corrupt(_)) if store.with_file_name(LOCK).exists() => None,
        Err(cause) => return Err(not_written(cause, None)),
    };
    update(plan, base, records).map_err(|cause| not_written(cause, affected))
}

fn read(store: &Path, records: &[&QGateRecord]) -> Result<(String, StoreChange), StoreError> {
    let text = match reading::read_text(&Disk, store) {
        Err(JsonFileError::File(ReadError::NotFound)) => String::new(),
        read => read?,
    };
    let change = StoreChange::to_file(records, &text)?;
    Ok((text, change))
}

fn update(plan: &Path, base: Option<&Path>, records: &[&QGateRecord]) -> Result<FiledCounts, StoreError> {
    let store = create_directories(plan, base)?;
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
    Ok(FiledCounts {
        appended: change.affected.len() - change.reopened,
        reopened: change.reopened,
    })
}

fn replace(store: &Path, before: &str, after: &str) -> Result<(), StoreError> {
    write::remove_leftovers(store.parent().unwrap_or(store));
    let staged = write::Staged::new(store, after.as_bytes())?;
    // plan-marshall takes no lock, so it may have filed or resolved a record in the meantime.
    if reading::read_text(&Disk, store)? != before {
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
fn create_directories(plan: &Path, base: Option<&Path>) -> Result<PathBuf, StoreError> {
    let mut directory = dunce::canonicalize(plan)?;
    let mut allowed = vec![directory.clone()];
    if let Some(Ok(base)) = base.map(dunce::canonicalize) {
        allowed.push(base);
    }
    for name in DIRECTORIES {
        directory = resolve_within(directory.join(name), &allowed)?;
        if let Err(error) = fs::create_dir(&directory)
            && error.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(error.into());
        }
    }
    resolve_within(directory.join(STORE), &allowed)
}

/// Follows `path` if it is a link, and refuses it if it then lies in none of the `allowed` directories.
fn resolve_within(mut path: PathBuf, allowed: &[PathBuf]) -> Result<PathBuf, StoreError> {
    if path.is_symlink() {
        path = dunce::canonicalize(path)?;
    }
    if !allowed.iter().any(|directory| path.starts_with(directory)) {
        return Err(StoreError::LinkLeadsOut);
    }
    Ok(path)
}

/// The lock is a file of its own, because a lock on the store would not follow a rename.
fn lock(path: &Path) -> Result<File, StoreError> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(StoreError::LockNotAFile);
    }
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    Ok(file)
}
