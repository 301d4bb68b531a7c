//! Keeps the snapshots of one checkout in the user's cache.
//!
//! `contents/` has each distinct file once, named by its hash, and `lists/` has a file for each snapshot. A list is
//! written after its contents and by a rename, so a kill leaves only whole snapshots. Contents are verified when read.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use serde::Deserialize;

use super::snapshot::{Snapshot, SnapshotEntry, SnapshotKind, VERSION};
use crate::disk::{cache, lock};
use crate::git::{self, ObjectId, SnapshotBase};

const MIB: u64 = 1024 * 1024;
/// The store is measured after this many snapshots, and after each that adds more than 1 MiB.
const MEASURED_EVERY: u64 = 16;
/// One stop may save the snapshot of the disk and two patched ones, so any of this many may be due.
const SAVED_PER_STOP: usize = 3;
/// This leaves room below 128 MiB for what may be added until the store is next measured.
const PRUNED_FROM: u64 = 112 * MIB;
/// Pruning reads every list, so it makes enough room not to be needed again soon.
const PRUNED_TO: u64 = 96 * MIB;
const ID_LENGTH: usize = 8;

/// The snapshots of one checkout. It is locked until it is dropped.
pub struct SnapshotStore {
    root: PathBuf,
    directory: PathBuf,
    added_bytes: AtomicU64,
    /// No snapshot is saved once a content could not be written, since it would not be whole.
    write_error: OnceLock<String>,
    _lock: Option<File>,
}

/// The file of one snapshot, which is named `NUMBER-ID.json`.
pub struct SnapshotFile {
    number: u64,
    pub id: String,
    path: PathBuf,
}

impl SnapshotFile {
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
        let (number, id) = name.split_once('-')?;
        Some(Self {
            number: number.parse().ok()?,
            id: id.to_owned(),
            path,
        })
    }

    /// The error is of the kind `Unsupported` if a later release wrote the file.
    pub fn load(&self) -> io::Result<Snapshot> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let bytes = fs::read(&self.path)?;
        if let Ok(mut snapshot) = serde_json::from_slice::<Snapshot>(&bytes)
            && snapshot.version == VERSION
        {
            snapshot.id = self.id.clone();
            return Ok(snapshot);
        }
        match serde_json::from_slice(&bytes) {
            Ok(Versioned { version }) if version != VERSION => {
                let cause = format!("snapshot {} is of version {version}; upgrade plan-doctor", self.id);
                Err(io::Error::new(io::ErrorKind::Unsupported, cause))
            }
            _ => Err(io::Error::other(format!("snapshot {} is damaged", self.id))),
        }
    }

    /// Returns when the files were last seen in this state.
    pub fn time(&self) -> io::Result<SystemTime> {
        fs::metadata(&self.path)?.modified()
    }
}

impl SnapshotStore {
    fn directory_for(root: &Path) -> io::Result<PathBuf> {
        Ok(cache::directory("snapshots")?.join(cache::name_for(root.as_os_str().as_encoded_bytes())))
    }

    pub fn exists(root: &Path) -> bool {
        Self::directory_for(root).is_ok_and(|directory| directory.is_dir())
    }

    /// Opens the store of the project at `root`, and creates it if need be.
    pub fn open(root: &Path) -> io::Result<Self> {
        let directory = Self::directory_for(root)?;
        for part in ["contents", "lists"] {
            cache::create_private_directory(&directory.join(part))?;
        }
        Ok(Self {
            root: root.to_owned(),
            _lock: lock::briefly(&directory)?,
            directory,
            added_bytes: AtomicU64::new(0),
            write_error: OnceLock::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn contents(&self) -> PathBuf {
        self.directory.join("contents")
    }

    /// Lists the snapshots, newest first.
    pub fn files(&self) -> Vec<SnapshotFile> {
        let paths = cache::paths_in(&self.directory.join("lists"));
        let mut files: Vec<SnapshotFile> = paths.into_iter().filter_map(SnapshotFile::at).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.number));
        files
    }

    fn file(&self, id: &str) -> io::Result<SnapshotFile> {
        let found = self.files().into_iter().find(|file| file.id == id);
        found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("there is no snapshot {id}")))
    }

    pub fn load(&self, id: &str) -> io::Result<Snapshot> {
        self.file(id)?.load()
    }

    /// Keeps a snapshot that is about to expire for another 30 days, as the base of a session that was paused for weeks.
    pub fn keep_longer(&self, id: &str) {
        if let Ok(file) = self.file(id)
            && cache::is_nearly_expired(&file.path)
        {
            cache::touch(&file.path);
        }
    }

    /// Returns the newest snapshot that was taken of the disk. Damaged ones are passed over.
    pub fn latest(&self) -> io::Result<Option<Snapshot>> {
        for file in self.files() {
            match file.load() {
                Ok(snapshot) if snapshot.kind == SnapshotKind::Taken => return Ok(Some(snapshot)),
                Err(error) if error.kind() == io::ErrorKind::Unsupported => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Keeps a content, or mends the copy that is there, and returns its id. [`Self::save`] reports a failure.
    pub(super) fn keep(&self, bytes: &[u8]) -> String {
        let id = ObjectId::of_content(bytes);
        let path = self.contents().join(id.as_str());
        let written = match cache::private_file().create_new(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                if fs::read(&path).is_ok_and(|kept| kept == bytes) {
                    return id.as_str().to_owned();
                }
                fs::write(&path, bytes)
            }
            opened => opened.and_then(|mut file| file.write_all(bytes)),
        };
        self.added_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        if let Err(error) = written {
            self.write_error.get_or_init(|| error.to_string());
        }
        id.as_str().to_owned()
    }

    /// Returns `None` if the copy is gone or damaged.
    pub(super) fn content(&self, id: &str) -> Option<Vec<u8>> {
        git::read_kept_content(&self.contents(), &ObjectId::new(id))
    }

    /// Saves a snapshot under a new id.
    pub fn save(&self, snapshot: &mut Snapshot) -> io::Result<()> {
        let number = self.files().first().map_or(0, |file| file.number).saturating_add(1);
        // Numbers begin anew when the cache is cleared, so a command that names one could find another snapshot.
        let id = cache::name_for(format!("{number} {:?}", SystemTime::now()).as_bytes());
        let id = &id[..ID_LENGTH];
        self.write_list(snapshot, &self.directory.join(format!("lists/{number}-{id}.json")))?;
        snapshot.id = id.to_owned();
        Ok(())
    }

    /// Saves a snapshot of the disk. If nothing has changed since `latest`, it takes the place and the id of that one.
    pub fn save_if_changed(&self, snapshot: &mut Snapshot, latest: Option<&Snapshot>) -> io::Result<()> {
        let is_same = |latest: &&Snapshot| latest.branch == snapshot.branch && latest.has_same_files(snapshot);
        let Some(latest) = latest.filter(is_same) else {
            return self.save(snapshot);
        };
        let path = self.file(&latest.id)?.path;
        if latest.entries == snapshot.entries && latest.private_directories == snapshot.private_directories {
            cache::touch(&path);
        } else {
            self.write_list(snapshot, &path)?;
        }
        snapshot.id = latest.id.clone();
        Ok(())
    }

    fn write_list(&self, snapshot: &Snapshot, path: &Path) -> io::Result<()> {
        let naming =
            |cause: &dyn ToString| io::Error::other(format!("{}: {}", self.directory.display(), cause.to_string()));
        if let Some(cause) = self.write_error.get() {
            return Err(naming(cause));
        }
        let bytes = serde_json::to_vec(snapshot)?;
        self.added_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let unfinished = self.directory.join("unfinished");
        let opened = cache::private_file().create(true).truncate(true).open(&unfinished);
        let written = opened.and_then(|mut file| file.write_all(&bytes));
        let renamed = written.and_then(|()| fs::rename(&unfinished, path));
        renamed.map_err(|error| naming(&error))
    }

    /// Makes a saved snapshot survive a power cut, as it must where it holds the only copy of a text.
    pub fn sync(&self, snapshot: &Snapshot) -> io::Result<()> {
        let mut paths = vec![self.file(&snapshot.id)?.path];
        for id in snapshot.entries.values().filter_map(SnapshotEntry::content_id) {
            paths.push(self.contents().join(id));
        }
        for path in paths {
            File::options().write(true).open(path)?.sync_all()?;
        }
        Ok(())
    }

    /// Shows a snapshot to the code that compares the disk with a base.
    pub fn as_base(&self, snapshot: &Snapshot) -> SnapshotBase {
        SnapshotBase::new(&snapshot.id, &self.root, self.contents(), snapshot.tree_entries())
    }

    /// Prunes the store if this run may have taken it past its size.
    pub fn prune_if_due(&self) {
        let added = self.added_bytes.load(Ordering::Relaxed);
        let is_due = |file: &SnapshotFile| file.number.is_multiple_of(MEASURED_EVERY);
        if added > MIB || (added > 0 && self.files().iter().take(SAVED_PER_STOP).any(is_due)) {
            self.prune();
        }
    }

    /// Drops the snapshots that are too old or do not fit, and the stores of checkouts that are no longer used.
    pub fn prune(&self) {
        self.remove_unused_stores();
        let files = self.files();
        let contents = cache::paths_in(&self.contents());
        let paths = contents.iter().chain(files.iter().map(|file| &file.path));
        let size: u64 = paths.map(|path| size_of(path)).sum();
        if size <= PRUNED_FROM && !files.iter().any(|file| cache::is_expired(&file.path)) {
            return;
        }
        let mut needed = HashSet::new();
        let mut size = 0;
        for (index, file) in files.iter().enumerate() {
            let is_kept = match file.load() {
                Err(error) if error.kind() == io::ErrorKind::Unsupported => return,
                Ok(snapshot) if !cache::is_expired(&file.path) => {
                    let added = self.contents_beyond(&needed, &snapshot);
                    size += size_of(&file.path) + added.iter().map(|path| size_of(path)).sum::<u64>();
                    let fits = size <= PRUNED_TO || index == 0;
                    if fits {
                        needed.extend(added);
                    }
                    fits
                }
                _ => false,
            };
            if !is_kept {
                let _ = fs::remove_file(&file.path);
            }
        }
        for path in contents.iter().filter(|path| !needed.contains(*path)) {
            let _ = fs::remove_file(path);
        }
    }

    fn contents_beyond(&self, known: &HashSet<PathBuf>, snapshot: &Snapshot) -> HashSet<PathBuf> {
        let contents = self.contents();
        let ids = snapshot.entries.values().filter_map(SnapshotEntry::content_id);
        let paths = ids.map(|id| contents.join(id));
        paths.filter(|path| !known.contains(path)).collect()
    }

    fn remove_unused_stores(&self) {
        let Some(stores) = self.directory.parent() else { return };
        for store in cache::paths_in(stores) {
            let lists = store.join("lists");
            let is_unused = store != self.directory
                && cache::is_expired(&lists)
                && cache::paths_in(&lists).iter().all(|list| cache::is_expired(list));
            if is_unused {
                let _ = fs::remove_dir_all(store);
            }
        }
    }
}

fn size_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}
