//! Writes several files, so that a failure or another writer loses as little as it can.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;

use super::rewrite::{Refusal, RepairError, Rewrite};
use crate::disk::write::{self, Staged};
use crate::disk::{Project, lock};

/// Each lock is an open file, and macOS allows a process 256.
const HOMES_AT_ONCE: usize = 32;

/// The rewrites that are shown, confirmed and written together.
#[derive(Clone, Debug, Default)]
pub struct Repair {
    rewrites: Vec<Rewrite>,
}

impl Repair {
    /// A rewrite that changes nothing is left out, so its file is not touched.
    pub fn add(&mut self, rewrite: Rewrite) {
        if rewrite.changes_something() {
            self.rewrites.push(rewrite);
        }
    }

    pub fn append(&mut self, mut other: Self) {
        self.rewrites.append(&mut other.rewrites);
    }

    pub fn file_count(&self) -> usize {
        self.rewrites.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty()
    }

    pub fn diff(&self, project: &Project) -> String {
        self.rewrites.iter().map(|rewrite| rewrite.diff(project)).collect()
    }

    /// Returns where each file really lies, if all are still as they were read.
    pub fn verify(&self) -> Result<Vec<PathBuf>, RepairError> {
        verify_all(&self.rewrites)
    }

    /// Writes the files in their order. A kill leaves each of them either as it was or as it should be.
    pub fn apply(&self) -> Result<(), RepairError> {
        self.verify()?;
        self.create_folders()?;
        let by_home: Vec<&[Rewrite]> = self.rewrites.chunk_by(|a, b| a.home == b.home).collect();
        let mut files_written = 0;
        for homes in by_home.chunks(HOMES_AT_ONCE) {
            let count = homes.iter().map(|rewrites| rewrites.len()).sum();
            if let Err(error) = write_batch(&self.rewrites[files_written..][..count], &mut files_written) {
                return Err(RepairError { files_written, ..error });
            }
        }
        Ok(())
    }

    fn create_folders(&self) -> Result<(), RepairError> {
        for rewrite in &self.rewrites {
            if rewrite.before.is_none()
                && let Some(folder) = rewrite.path.parent()
            {
                fs::create_dir_all(folder)
                    .map_err(|error| RepairError::new(folder, Refusal::FolderNotCreated(error)))?;
            }
        }
        Ok(())
    }
}

fn verify_all(rewrites: &[Rewrite]) -> Result<Vec<PathBuf>, RepairError> {
    let mut real_paths = Vec::new();
    for rewrite in rewrites {
        real_paths.push(
            rewrite
                .verify()
                .map_err(|cause| RepairError::new(&rewrite.path, cause))?,
        );
    }
    Ok(real_paths)
}

/// Has every new text complete on disk before it replaces the first file.
fn write_batch(rewrites: &[Rewrite], files_written: &mut usize) -> Result<(), RepairError> {
    let _locks = lock_homes(rewrites)?;
    let real_paths = verify_all(rewrites)?;
    let folders: BTreeSet<_> = real_paths.iter().filter_map(|path| path.parent()).collect();
    for folder in folders {
        write::remove_leftovers(folder);
    }
    let mut staged_files = Vec::new();
    for (rewrite, real_path) in rewrites.iter().zip(&real_paths) {
        let staged = rewrite.after.as_ref().map(|bytes| Staged::new(real_path, bytes));
        staged_files.push(
            staged
                .transpose()
                .map_err(|error| RepairError::new(&rewrite.path, error))?,
        );
    }
    // Editors and agents take no lock, and syncing the new texts may have taken a while.
    verify_all(rewrites)?;
    for (rewrite, staged) in rewrites.iter().zip(staged_files) {
        let outcome = match staged {
            Some(staged) => staged.install(),
            None => fs::remove_file(&rewrite.path),
        };
        outcome.map_err(|error| RepairError::new(&rewrite.path, error))?;
        *files_written += 1;
    }
    Ok(())
}

/// Locks each home once and in order, so that no run waits for itself or for one that waits for it.
fn lock_homes(rewrites: &[Rewrite]) -> Result<Vec<Option<File>>, RepairError> {
    let homes: BTreeSet<PathBuf> = rewrites
        .iter()
        .filter_map(|rewrite| rewrite.home.canonicalize().ok())
        .collect();
    homes
        .iter()
        .map(|home| lock::briefly(home).map_err(|error| RepairError::new(home, error)))
        .collect()
}
