//! Applies a journal. A fresh run and a resumed one take the same path: each step first looks whether it was made.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::merge::{Clash, MergedContents};
use super::occupied;
use super::record::{InvalidJournal, Journal, MAX_BYTES, Move, Write, confine, read_regular};
use crate::disk::{EntryKind, write};

/// Why a journal could not be applied. Nothing is undone, and the journal stays.
/// Paths are relative to the journal's home.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("cannot change {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("cannot rename {0} to {1}: both exist")]
    BothExist(String, String),
    #[error("cannot move {0} to {1}: neither exists")]
    NeitherExists(String, String),
    #[error("cannot merge {0} into {1}, which is not another directory")]
    NothingToJoin(String, String),
    #[error("cannot merge {} and {}: they differ", .0.display(), .1.display())]
    Differ(PathBuf, PathBuf),
    #[error("left as edited since the repair began: {}", .0.join(", "))]
    EditedSince(Vec<String>),
    /// A link came into a path with a moved directory.
    #[error(transparent)]
    Invalid(#[from] InvalidJournal),
}

/// One of the file operations that a journal is applied by. Each happens whole or not at all.
#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    /// The first path gets the second as its name.
    Rename(&'a Path, &'a Path),
    Write(&'a Path, &'a [u8]),
    RemoveFile(&'a Path),
    RemoveEmptyDirectory(&'a Path),
}

impl<'a> Operation<'a> {
    pub fn path(self) -> &'a Path {
        match self {
            Self::Rename(path, _)
            | Self::Write(path, _)
            | Self::RemoveFile(path)
            | Self::RemoveEmptyDirectory(path) => path,
        }
    }

    pub fn perform(self) -> io::Result<()> {
        match self {
            Self::Rename(_, to) if occupied(to) => Err(io::ErrorKind::AlreadyExists.into()),
            Self::Rename(from, to) => fs::rename(from, to),
            Self::Write(path, bytes) => write::atomically(path, bytes),
            Self::RemoveFile(path) => fs::remove_file(path),
            Self::RemoveEmptyDirectory(path) => fs::remove_dir(path),
        }
    }
}

/// Every change to the disk goes through such a function, so that a test can stop a run at any one of them.
pub type Perform<'a> = &'a dyn Fn(Operation) -> io::Result<()>;

/// Saves, applies and deletes the journal of one directory.
pub struct JournalDriver<'a> {
    home: &'a Path,
    journal_path: PathBuf,
    perform: Perform<'a>,
    /// The directories that have changed since the last [`Self::sync`].
    unsynced: BTreeSet<PathBuf>,
    /// This tells whether any file but the journal was touched.
    pub has_changed_files: bool,
}

impl<'a> JournalDriver<'a> {
    pub fn new(home: &'a Path, journal_name: &str, perform: Perform<'a>) -> Self {
        let journal_path = home.join(journal_name);
        Self {
            home,
            journal_path,
            perform,
            unsynced: BTreeSet::new(),
            has_changed_files: false,
        }
    }

    pub fn save<R: Serialize>(&mut self, journal: &Journal<R>) -> Result<(), JournalError> {
        let path = self.journal_path.clone();
        let mut bytes = serde_json::to_vec_pretty(journal).map_err(|error| self.failed(&path, error.into()))?;
        bytes.push(b'\n');
        if bytes.len() as u64 > MAX_BYTES {
            return Err(self.failed(&path, io::ErrorKind::FileTooLarge.into()));
        }
        self.run(Operation::Write(&path, &bytes))?;
        self.sync();
        Ok(())
    }

    /// Makes the changes of a saved journal that are not made yet.
    pub fn apply<R: Serialize>(&mut self, journal: &mut Journal<R>) -> Result<(), JournalError> {
        if journal.pass == 1 {
            for merge in &journal.changes.merges {
                self.merge(merge)?;
            }
            self.sync();
            for directory in &journal.changes.dirs {
                if !occupied(&self.confined_path(&directory.via)?) {
                    self.rename(&directory.from, &directory.via)?;
                }
            }
            self.sync();
            journal.pass = 2;
            self.save(journal)?;
        }
        let changes = &journal.changes;
        for directory in &changes.dirs {
            self.rename(&directory.via, &directory.to)?;
        }
        self.sync();
        for file in &changes.files {
            self.rename(&file.from, &file.to)?;
        }
        self.sync();
        self.write_all(&changes.writes)?;
        self.sync();
        Ok(())
    }

    /// Deletes the journal, which ends the repair.
    pub fn close(&mut self) -> Result<(), JournalError> {
        self.run(Operation::RemoveFile(&self.journal_path.clone()))?;
        self.sync();
        Ok(())
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), JournalError> {
        let source = self.confined_path(from)?;
        let target = self.confined_path(to)?;
        match (occupied(&source), occupied(&target)) {
            (true, false) => self.run(Operation::Rename(&source, &target)),
            (false, true) => Ok(()),
            (true, true) => Err(JournalError::BothExist(from.to_owned(), to.to_owned())),
            (false, false) => Err(JournalError::NeitherExists(from.to_owned(), to.to_owned())),
        }
    }

    fn merge(&mut self, Move { from, to }: &Move) -> Result<(), JournalError> {
        let source = self.confined_path(from)?;
        let target = self.confined_path(to)?;
        if !occupied(&source) {
            return Ok(());
        }
        if !are_separate_directories(&source, &target) {
            return Err(JournalError::NothingToJoin(from.clone(), to.clone()));
        }
        MergedContents::of([target.as_path(), source.as_path()]).map_err(|clash| self.clashed(clash))?;
        let leaving = MergedContents::of([source.as_path()]).map_err(|clash| self.clashed(clash))?;
        for (within, entry) in leaving.iter() {
            let to = target.join(within);
            if !occupied(&to) {
                self.run(Operation::Rename(&entry.path, &to))?;
            }
        }
        // What is left has its like in the target.
        for (_, entry) in leaving.iter().rev().filter(|(_, entry)| occupied(&entry.path)) {
            self.run(match entry.kind {
                EntryKind::Directory => Operation::RemoveEmptyDirectory(&entry.path),
                _ => Operation::RemoveFile(&entry.path),
            })?;
        }
        self.run(Operation::RemoveEmptyDirectory(&source))
    }

    fn write_all(&mut self, writes: &[Write]) -> Result<(), JournalError> {
        self.remove_leftovers(writes)?;
        let mut edited = Vec::new();
        for write in writes {
            let path = self.confined_path(&write.path)?;
            let found = match read_regular(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                other => other.map_err(|error| self.failed(&path, error))?,
            };
            match found {
                Some(bytes) if bytes == write.after.as_bytes() => {}
                Some(bytes) if bytes == write.before.as_bytes() => {
                    self.run(Operation::Write(&path, write.after.as_bytes()))?;
                }
                _ => edited.push(write.path.clone()),
            }
        }
        if edited.is_empty() {
            Ok(())
        } else {
            Err(JournalError::EditedSince(edited))
        }
    }

    /// What a killed run left half written must not go into the commit.
    fn remove_leftovers(&self, writes: &[Write]) -> Result<(), InvalidJournal> {
        let mut directories = BTreeSet::from([self.home.to_owned()]);
        for written in writes {
            directories.extend(self.confined_path(&written.path)?.parent().map(Path::to_owned));
        }
        for directory in directories {
            write::remove_leftovers(&directory);
        }
        Ok(())
    }

    fn confined_path(&self, path: &str) -> Result<PathBuf, InvalidJournal> {
        confine(self.home, path)?;
        Ok(self.home.join(path))
    }

    fn run(&mut self, operation: Operation) -> Result<(), JournalError> {
        self.unsynced.extend(operation.path().parent().map(Path::to_owned));
        (self.perform)(operation).map_err(|error| self.failed(operation.path(), error))?;
        self.has_changed_files |= operation.path() != self.journal_path;
        Ok(())
    }

    /// Ends a stage, so that a power cut keeps their order too. Not every system can, and a kill does not need it.
    fn sync(&mut self) {
        while let Some(directory) = self.unsynced.pop_first() {
            let _ = File::open(directory).and_then(|directory| directory.sync_all());
        }
    }

    fn failed(&self, path: &Path, source: io::Error) -> JournalError {
        JournalError::Io {
            path: self.within(path),
            source,
        }
    }

    fn clashed(&self, clash: Clash) -> JournalError {
        match clash {
            Clash::Differ(one, other) => JournalError::Differ(self.within(&one), self.within(&other)),
            Clash::Unreadable(path, error) => self.failed(&path, error),
        }
    }

    fn within(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.home).unwrap_or(path).to_owned()
    }
}

/// A directory that is merged with itself, under whatever spelling, would lose every file as a copy.
fn are_separate_directories(one: &Path, other: &Path) -> bool {
    let (Ok(one), Ok(other)) = (one.canonicalize(), other.canonicalize()) else {
        return false;
    };
    one.is_dir() && other.is_dir() && !one.starts_with(&other) && !other.starts_with(&one)
}
