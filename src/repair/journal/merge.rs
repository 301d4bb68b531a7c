//! What directories would hold once merged, and what stands in the way.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::disk::{Entry, EntryKind};

/// Everything below one or more directories, by its path within them. A directory comes before what it holds.
#[derive(Debug, Default)]
pub struct MergedContents(BTreeMap<PathBuf, Entry>);

/// Why directories cannot be merged.
#[derive(Debug)]
pub enum Clash {
    /// Two things of one name are neither both directories nor byte for byte the same file.
    Differ(PathBuf, PathBuf),
    Unreadable(PathBuf, io::Error),
}

impl MergedContents {
    /// Of several copies, the first directory's is the one that stays. Links are not followed.
    pub fn of<'a>(directories: impl IntoIterator<Item = &'a Path>) -> Result<Self, Clash> {
        let mut contents = Self::default();
        for directory in directories {
            for found in WalkDir::new(directory).min_depth(1).sort_by_file_name() {
                let found = found.map_err(|error| {
                    let path = error.path().unwrap_or(directory).to_owned();
                    Clash::Unreadable(
                        path,
                        error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into()),
                    )
                })?;
                let within = found.path().strip_prefix(directory).unwrap_or(found.path()).to_owned();
                contents.add(
                    within,
                    Entry {
                        kind: EntryKind::from(found.file_type()),
                        path: found.into_path(),
                    },
                )?;
            }
        }
        Ok(contents)
    }

    /// Returns each path within the merged directory, with what lies there, at the place where it lies now.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Path, &Entry)> {
        self.0.iter().map(|(within, entry)| (within.as_path(), entry))
    }

    pub fn get(&self, within: &Path) -> Option<&Entry> {
        self.0.get(within)
    }

    fn add(&mut self, within: PathBuf, entry: Entry) -> Result<(), Clash> {
        match self.0.entry(within) {
            Slot::Vacant(slot) => _ = slot.insert(entry),
            Slot::Occupied(kept) if are_alike(kept.get(), &entry)? => {}
            Slot::Occupied(kept) => return Err(Clash::Differ(kept.remove().path, entry.path)),
        }
        Ok(())
    }
}

fn are_alike(kept: &Entry, copy: &Entry) -> Result<bool, Clash> {
    match (kept.kind, copy.kind) {
        (EntryKind::Directory, EntryKind::Directory) => Ok(true),
        (EntryKind::File, EntryKind::File) => {
            have_same_bytes(&kept.path, &copy.path).map_err(|error| Clash::Unreadable(copy.path.clone(), error))
        }
        _ => Ok(false),
    }
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let mut one = BufReader::new(File::open(one)?);
    let mut other = BufReader::new(File::open(other)?);
    if one.get_ref().metadata()?.len() != other.get_ref().metadata()?.len() {
        return Ok(false);
    }

    loop {
        let left = one.fill_buf()?;
        let right = other.fill_buf()?;
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}
