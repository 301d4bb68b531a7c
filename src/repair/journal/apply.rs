//! Applies a journal. A fresh run and a resumed one take the same path: each step first looks whether it was made.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::merge::{Clash, Contents};
use super::operation::{Operation, occupied};
use super::record::{Invalid, Journal, MAX_BYTES, Move, Write, confine, read_regular};
use crate::disk::{EntryKind, write};

/// Nothing is undone after any of these, and the journal stays. Paths are relative to the journal's home.
#[derive(Debug, thiserror::Error)]
pub enum ApplyError {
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
    /// A link that came into a path with a moved directory.
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

type Perform<'a> = &'a mut dyn FnMut(Operation) -> io::Result<()>;

pub struct Application<'a> {
    home: &'a Path,
    /// The journal's file name.
    name: &'a str,
    /// Every change to the disk goes through here, to [`Operation::perform`].
    perform: Perform<'a>,
    /// The directories changed since the last [`Self::sync`].
    unsynced: BTreeSet<PathBuf>,
}

impl<'a> Application<'a> {
    pub fn new(home: &'a Path, name: &'a str, perform: Perform<'a>) -> Self {
        Self {
            home,
            name,
            perform,
            unsynced: BTreeSet::new(),
        }
    }

    pub fn save<R: Serialize>(&mut self, journal: &Journal<R>) -> Result<(), ApplyError> {
        let path = self.home.join(self.name);
        let mut bytes = serde_json::to_vec_pretty(journal).map_err(|error| self.failed(&path, error.into()))?;
        bytes.push(b'\n');
        if bytes.len() as u64 > MAX_BYTES {
            return Err(self.failed(&path, io::ErrorKind::FileTooLarge.into()));
        }
        self.run(Operation::Write {
            path: &path,
            bytes: &bytes,
        })
        .map(|()| self.sync())
    }

    /// Makes the changes of a saved journal that are not made yet.
    pub fn apply<R: Serialize>(&mut self, journal: &mut Journal<R>) -> Result<(), ApplyError> {
        if journal.pass == 1 {
            journal.changes.merges.iter().try_for_each(|merge| self.merge(merge))?;
            self.sync();
            for directory in &journal.changes.dirs {
                if !occupied(&self.place(&directory.via)?) {
                    self.rename(&directory.from, &directory.via)?;
                }
            }
            self.sync();
            journal.pass = 2;
            self.save(journal)?;
        }
        let changes = &journal.changes;
        changes
            .dirs
            .iter()
            .try_for_each(|directory| self.rename(&directory.via, &directory.to))?;
        self.sync();
        changes
            .files
            .iter()
            .try_for_each(|file| self.rename(&file.from, &file.to))?;
        self.sync();
        self.write_all(&changes.writes).map(|()| self.sync())
    }

    /// Deletes the journal, which ends the repair.
    pub fn close(&mut self) -> Result<(), ApplyError> {
        self.run(Operation::RemoveFile(&self.home.join(self.name)))
            .map(|()| self.sync())
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), ApplyError> {
        let (source, target) = (self.place(from)?, self.place(to)?);
        match (occupied(&source), occupied(&target)) {
            (true, false) => self.run(Operation::Rename {
                from: &source,
                to: &target,
            }),
            (false, true) => Ok(()),
            (true, true) => Err(ApplyError::BothExist(from.to_owned(), to.to_owned())),
            (false, false) => Err(ApplyError::NeitherExists(from.to_owned(), to.to_owned())),
        }
    }

    fn merge(&mut self, Move { from, to }: &Move) -> Result<(), ApplyError> {
        let (source, target) = (self.place(from)?, self.place(to)?);
        if !occupied(&source) {
            return Ok(());
        }
        // A directory merged with itself, under whatever spelling, would lose every file as a copy.
        let real = |path: &Path| path.canonicalize().ok().filter(|real| real.is_dir());
        let pair = real(&source).zip(real(&target));
        if pair.is_none_or(|(source, target)| source.starts_with(&target) || target.starts_with(&source)) {
            return Err(ApplyError::NothingToJoin(from.clone(), to.clone()));
        }
        Contents::of([target.as_path(), source.as_path()]).map_err(|clash| self.clashed(clash))?;
        let leaving = Contents::of([source.as_path()]).map_err(|clash| self.clashed(clash))?;
        for (within, entry) in leaving.iter() {
            let (from, to) = (entry.path.as_path(), target.join(within));
            if !occupied(&to) {
                self.run(Operation::Rename { from, to: &to })?;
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

    fn write_all(&mut self, writes: &[Write]) -> Result<(), ApplyError> {
        self.remove_leftovers(writes)?;
        let mut edited = Vec::new();
        for write in writes {
            let path = self.place(&write.path)?;
            let found = match read_regular(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                other => other.map_err(|error| self.failed(&path, error))?,
            };
            match found {
                Some(bytes) if bytes == write.after.as_bytes() => {}
                Some(bytes) if bytes == write.before.as_bytes() => {
                    self.run(Operation::Write {
                        path: &path,
                        bytes: write.after.as_bytes(),
                    })?;
                }
                _ => edited.push(write.path.clone()),
            }
        }
        if edited.is_empty() {
            Ok(())
        } else {
            Err(ApplyError::EditedSince(edited))
        }
    }

    /// What a killed run left half written must not go into the commit.
    fn remove_leftovers(&self, writes: &[Write]) -> Result<(), Invalid> {
        let mut directories = BTreeSet::from([self.home.to_owned()]);
        for each in writes {
            directories.extend(self.place(&each.path)?.parent().map(Path::to_owned));
        }
        for directory in directories {
            write::remove_leftovers(&directory);
        }
        Ok(())
    }

    fn place(&self, path: &str) -> Result<PathBuf, Invalid> {
        confine(self.home, path).map(|()| self.home.join(path))
    }

    fn run(&mut self, operation: Operation) -> Result<(), ApplyError> {
        self.unsynced.extend(operation.path().parent().map(Path::to_owned));
        (self.perform)(operation).map_err(|error| self.failed(operation.path(), error))
    }

    /// Ends a stage, so that a power cut keeps their order too. Not every system can, and a kill does not need it.
    fn sync(&mut self) {
        while let Some(directory) = self.unsynced.pop_first() {
            let _ = File::open(directory).and_then(|directory| directory.sync_all());
        }
    }

    fn failed(&self, path: &Path, source: io::Error) -> ApplyError {
        ApplyError::Io {
            path: self.within(path),
            source,
        }
    }

    fn clashed(&self, clash: Clash) -> ApplyError {
        match clash {
            Clash::Differ(one, other) => ApplyError::Differ(self.within(&one), self.within(&other)),
            Clash::Unreadable(path, error) => self.failed(&path, error),
        }
    }

    fn within(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.home).unwrap_or(path).to_owned()
    }
}
