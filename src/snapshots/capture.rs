//! Takes a snapshot: of what lies below each target, and of whatever else its loader reads.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use super::snapshot::{KeptFile, Snapshot, SnapshotEntry, SnapshotKind};
use super::store::SnapshotStore;
use crate::disk::write::TEMPORARY_SUFFIX;
use crate::disk::{Disk, Entry, EntryKind, Files, ReadError, read_bytes};
use crate::git::{Head, is_linked_worktree};
use crate::process::locked;

/// Of a larger file that no loader reads, only the name is kept.
const MAX_UNREAD_BYTES: u64 = 1024 * 1024;
/// One snapshot must leave room in the store for those before it. Past this, its largest files are left out.
const MAX_SNAPSHOT_BYTES: u64 = 64 * 1024 * 1024;
const READABLE_BY_ALL: u32 = 0o004;
const NEVER_KEPT: [&str; 2] = [".git", "node_modules"];

/// Gathers the paths of a snapshot. The threads that go through the targets share it.
pub struct Capture<'a> {
    store: &'a SnapshotStore,
    started: SystemTime,
    targets: Mutex<Vec<PathBuf>>,
    seen_paths: Mutex<Vec<(PathBuf, SeenAs)>>,
}

/// How a path was met.
enum SeenAs {
    /// A loader listed its directory.
    Listed(EntryKind),
    Link,
    Directory,
    EmptyDirectory,
    /// It is no directory, and lies below a target.
    Below(Metadata),
    /// A loader read it, through any links.
    Read(Metadata),
}

impl SeenAs {
    /// Where one path was met in two ways, the one with the higher rank counts.
    fn rank(&self) -> u8 {
        match self {
            Self::Listed(_) => 0,
            Self::Link => 1,
            Self::Directory | Self::Below(_) => 2,
            Self::EmptyDirectory | Self::Read(_) => 3,
        }
    }

    /// Returns where the file really lies, if a link led a loader to it.
    fn behind_link(&self, path: &Path) -> Option<String> {
        let Self::Read(_) = self else { return None };
        let real = dunce::canonicalize(path).ok()?;
        (real != path).then(|| real.to_string_lossy().into_owned())
    }

    fn bytes_to_keep(&self) -> Option<u64> {
        match self {
            Self::Below(metadata) if metadata.len() <= MAX_UNREAD_BYTES => Some(metadata.len()),
            Self::Read(metadata) => Some(metadata.len()),
            _ => None,
        }
    }
}

impl<'a> Capture<'a> {
    pub fn new(store: &'a SnapshotStore) -> Self {
        Self {
            store,
            started: SystemTime::now(),
            targets: Mutex::default(),
            seen_paths: Mutex::default(),
        }
    }

    /// Adds a target. `load` runs its loader on the files that it is given, and returns whether it is a target.
    ///
    /// The loader of a target that `is_self_contained` reads nothing outside it, so it is run only to learn which links
    /// and large files it reads.
    pub fn add_target(&self, target: &Path, is_self_contained: bool, load: impl Fn(&dyn Files) -> bool) {
        let disk = RecordingDisk::default();
        if !is_self_contained && !load(&disk) {
            return;
        }
        // A stranger's link could otherwise have a private directory copied.
        let is_in_project = dunce::canonicalize(target).is_ok_and(|real| real.starts_with(self.store.root()));
        let mut seen_paths = Vec::new();
        if is_in_project && target.is_dir() {
            seen_paths = walk(target, target);
        }
        let is_settled = |(_, seen_as): &(PathBuf, SeenAs)| {
            matches!(seen_as, SeenAs::Directory | SeenAs::EmptyDirectory) || seen_as.bytes_to_keep().is_some()
        };
        if is_self_contained && !(is_in_project && seen_paths.iter().all(is_settled)) {
            load(&disk);
        }
        seen_paths.append(&mut locked(&disk.0));
        locked(&self.seen_paths).append(&mut seen_paths);
        locked(&self.targets).push(target.to_owned());
    }

    /// Copies the files into the store. One whose stamp is as in `latest` is not read.
    pub fn finish(self, latest: Option<&Snapshot>) -> Snapshot {
        let root = self.store.root();
        let mut best: HashMap<String, SeenAs> = HashMap::new();
        for (path, seen_as) in locked(&self.seen_paths).drain(..) {
            if let Some(name) = name_in_snapshot(&path, root)
                && best.get(&name).is_none_or(|other| other.rank() < seen_as.rank())
            {
                best.insert(name, seen_as);
            }
        }
        let size_limit = size_limit(best.values().filter_map(SeenAs::bytes_to_keep).collect());
        let entries = best.into_par_iter().filter_map(|(name, seen_as)| {
            let known = latest.and_then(|latest| latest.entries.get(&name));
            let entry = self.entry(&name, &seen_as, known, size_limit)?;
            Some((name, entry))
        });
        let mut snapshot = Snapshot::new(SnapshotKind::Taken);
        snapshot.entries = entries.collect::<Vec<_>>().into_iter().collect();
        for (name, entry) in &snapshot.entries {
            if *entry == SnapshotEntry::Directory
                && let Some(mode) = fs::metadata(root.join(name)).ok().as_ref().and_then(mode)
                && mode & READABLE_BY_ALL == 0
            {
                snapshot.private_directories.insert(name.clone(), mode);
            }
        }
        for target in locked(&self.targets).iter() {
            snapshot.targets.extend(name_in_snapshot(target, root));
        }
        snapshot.targets.sort();
        snapshot.branch = Head::branch_of(root);
        snapshot
    }

    /// Returns `None` for a file that has been deleted since it was met.
    fn entry(
        &self,
        name: &str,
        seen_as: &SeenAs,
        known: Option<&SnapshotEntry>,
        size_limit: u64,
    ) -> Option<SnapshotEntry> {
        let path = || self.store.root().join(name);
        let metadata = match seen_as {
            SeenAs::Directory | SeenAs::Listed(EntryKind::Directory) => return Some(SnapshotEntry::Directory),
            SeenAs::EmptyDirectory => return Some(SnapshotEntry::EmptyDirectory),
            SeenAs::Listed(_) => return Some(SnapshotEntry::Listed),
            SeenAs::Link => {
                let text = fs::read_link(path()).ok()?;
                let id = self.store.keep(text.as_os_str().as_encoded_bytes());
                return Some(SnapshotEntry::Link(id));
            }
            SeenAs::Below(metadata) | SeenAs::Read(metadata) => metadata,
        };
        if seen_as.bytes_to_keep().is_none_or(|size| size > size_limit) {
            return Some(SnapshotEntry::TooLarge);
        }
        let stamp = stamp(metadata, self.started);
        if matches!(known, Some(SnapshotEntry::File(file)) if stamp.is_some() && file.stamp == stamp) {
            return known.cloned();
        }
        match read_bytes(&path()) {
            Ok(bytes) => Some(SnapshotEntry::File(KeptFile {
                id: self.store.keep(&bytes),
                size: bytes.len() as u64,
                mode: mode(metadata),
                stamp,
                behind_link: seen_as.behind_link(&path()),
            })),
            Err(ReadError::NotFound) => None,
            Err(ReadError::TooLarge) => Some(SnapshotEntry::TooLarge),
            Err(_) => Some(SnapshotEntry::Unreadable),
        }
    }
}

/// Lists a directory and all below it, and follows no link.
///
/// A linked worktree is a whole checkout with snapshots of its own, so it is entered only if it is the `target` itself.
fn walk(directory: &Path, target: &Path) -> Vec<(PathBuf, SeenAs)> {
    let mut seen_paths = vec![(directory.to_owned(), SeenAs::Directory)];
    let mut directories = Vec::new();
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name == ".git" && directory != target && is_linked_worktree(directory) {
            return vec![(directory.to_owned(), SeenAs::Listed(EntryKind::Directory))];
        }
        if NEVER_KEPT.iter().any(|never| name == *never) || name.to_string_lossy().ends_with(TEMPORARY_SUFFIX) {
            continue;
        }
        match entry.file_type().map(EntryKind::from) {
            Ok(EntryKind::Directory) => directories.push(entry.path()),
            Ok(EntryKind::Link) => seen_paths.push((entry.path(), SeenAs::Link)),
            _ => {
                if let Ok(metadata) = entry.metadata() {
                    seen_paths.push((entry.path(), SeenAs::Below(metadata)));
                }
            }
        }
    }
    if seen_paths.len() == 1 && directories.is_empty() {
        return vec![(directory.to_owned(), SeenAs::EmptyDirectory)];
    }
    let below: Vec<_> = directories
        .par_iter()
        .map(|directory| walk(directory, target))
        .collect();
    seen_paths.extend(below.into_iter().flatten());
    seen_paths
}

/// Returns the size of the largest file that a snapshot has room for, if the smallest are kept first.
fn size_limit(mut sizes: Vec<u64>) -> u64 {
    sizes.sort_unstable();
    let mut total = 0;
    for size in sizes {
        total += size;
        if total > MAX_SNAPSHOT_BYTES {
            return size.saturating_sub(1);
        }
    }
    u64::MAX
}

/// Returns `None` for the root, for a path outside it, and for a name that is not UTF-8.
fn name_in_snapshot(path: &Path, root: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for component in path.strip_prefix(root).ok()?.components() {
        match component {
            Component::Normal(name) => parts.push(name.to_str()?),
            Component::ParentDir => _ = parts.pop()?,
            _ => {}
        }
    }
    if parts.is_empty() { None } else { Some(parts.join("/")) }
}

/// Returns `None` for a file that changed so lately that another change could leave its times as they are.
fn stamp(metadata: &Metadata, now: SystemTime) -> Option<u64> {
    let modified = metadata.modified().ok()?;
    let changed = change_time(metadata)?;
    // Some file systems count only every other second.
    let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 50 });
    if changed.saturating_add(tick) > now.duration_since(SystemTime::UNIX_EPOCH).ok()? {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    (metadata.len(), modified, changed, inode(metadata)).hash(&mut hasher);
    Some(hasher.finish())
}

/// Returns when the file or its attributes last changed, as the time since the epoch.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> Option<Duration> {
    use std::os::unix::fs::MetadataExt;
    let seconds = metadata.ctime().try_into().ok()?;
    Some(Duration::new(seconds, metadata.ctime_nsec() as u32))
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> Option<Duration> {
    metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

#[cfg(not(unix))]
fn inode(_metadata: &Metadata) -> u64 {
    0
}

#[cfg(unix)]
pub(super) fn mode(metadata: &Metadata) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o777)
}

#[cfg(not(unix))]
pub(super) fn mode(_metadata: &Metadata) -> Option<u32> {
    None
}

/// The disk, which notes what a loader asks of it.
#[derive(Default)]
struct RecordingDisk(Mutex<Vec<(PathBuf, SeenAs)>>);

impl RecordingDisk {
    fn note(&self, path: &Path, seen_as: SeenAs) {
        locked(&self.0).push((path.to_owned(), seen_as));
    }
}

impl Files for RecordingDisk {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let entries = Disk.list(directory)?;
        self.note(directory, SeenAs::Directory);
        for entry in &entries {
            self.note(&entry.path, SeenAs::Listed(entry.kind));
        }
        Ok(entries)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if let Ok(metadata) = fs::metadata(path)
            && !metadata.is_dir()
        {
            self.note(path, SeenAs::Read(metadata));
        }
        Disk.bytes(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        let is_dir = Disk.is_dir(path);
        if is_dir {
            self.note(path, SeenAs::Directory);
        }
        is_dir
    }

    fn is_file(&self, path: &Path) -> bool {
        let is_file = Disk.is_file(path);
        if is_file {
            self.note(path, SeenAs::Listed(EntryKind::File));
        }
        is_file
    }
}
