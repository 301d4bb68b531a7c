//! Works out which files `restore` takes from a snapshot, and how that can be undone.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::capture::mode;
use super::lost_files::{is_blank, is_named, moved_files};
use super::snapshot::{KeptFile, Snapshot, SnapshotEntry, SnapshotKind};
use super::store::SnapshotStore;
use crate::disk::{ReadError, is_absent, read_bytes, relative_to};
use crate::git::ObjectId;
use crate::repair::{Exclusions, Repair, Rewrite};

/// Returns where a file still lies, if only the link that led to it is gone. Its text may be private, and a copy in
/// the link's place would be committed.
fn behind_lost_link<'a>(entry: &'a SnapshotEntry, path: &Path) -> Option<&'a str> {
    let SnapshotEntry::File(file) = entry else { return None };
    let real = file.behind_link.as_deref()?;
    let still_leads_there = dunce::canonicalize(path).is_ok_and(|now| now == Path::new(real));
    (!still_leads_there && Path::new(real).is_file()).then_some(real)
}

/// The changes that bring files back from one snapshot.
#[derive(Default)]
pub struct Restoration {
    /// A file is deleted only to undo the `restore` that created it.
    pub rewrites: Vec<Rewrite>,
    /// These files are wanted and cannot come back. Each has its reason, which completes "FILE: ...".
    pub not_restored: Vec<(PathBuf, String)>,
    /// These files differ from the snapshot, and keep their text because they were not named with `--from`.
    pub kept: Vec<PathBuf>,
    modes: Vec<(PathBuf, u32)>,
    /// Each comes with the highest directory that is absent above it, and is created only if that one comes back.
    empty_directories: Vec<(PathBuf, PathBuf)>,
}

impl Restoration {
    /// Takes what is absent or blank at or below `paths`, and replaces the files that `paths` name themselves.
    /// With no path it takes all that has not moved.
    pub fn new(
        store: &SnapshotStore,
        snapshot: &Snapshot,
        now: &Snapshot,
        paths: &[String],
        exclusions: &dyn Exclusions,
    ) -> Self {
        let is_undo = snapshot.kind == SnapshotKind::Undo;
        let mut moved = HashSet::new();
        if paths.is_empty() && !is_undo {
            moved = moved_files(snapshot, now);
        }
        let mut restoration = Self::default();
        for (name, mode) in &snapshot.private_directories {
            let directory = store.root().join(name);
            if is_absent(&directory) {
                restoration.modes.push((directory, *mode));
            }
        }
        for (name, entry) in &snapshot.entries {
            let stays_in_project = Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            if !is_named(name, paths) || moved.contains(name) || !stays_in_project {
                continue;
            }
            let path = store.root().join(name);
            if *entry == SnapshotEntry::EmptyDirectory {
                if let Some(highest) = path.ancestors().take_while(|above| is_absent(above)).last() {
                    restoration.empty_directories.push((path.clone(), highest.to_owned()));
                }
                continue;
            }
            if let SnapshotEntry::Link(id) = entry {
                if is_absent(&path) {
                    let destination = store.content(id).unwrap_or_default();
                    let destination = String::from_utf8_lossy(&destination);
                    let reason = format!("it was a symbolic link to `{destination}`; make it again by hand");
                    restoration.not_restored.push((path, reason));
                }
                continue;
            }
            if let Some(real) = behind_lost_link(entry, &path) {
                if is_absent(&path) || paths.contains(name) {
                    let reason = format!("a symbolic link led to `{real}`, which is still there; link it again");
                    restoration.not_restored.push((path, reason));
                }
                continue;
            }
            // A target may itself be a link that leaves the project, but no link may take a file out of its target.
            let home = match snapshot.target_of(name) {
                Some(target) if target != name => store.root().join(target),
                _ => store.root().to_owned(),
            };
            let rewrite = match restoration.rewrite(store, entry, &home, &path, is_undo || paths.contains(name)) {
                Ok(Some(_)) if exclusions.excludes(&path) => Err("it is under `exclude` in plan-doctor.toml"),
                outcome => outcome,
            };
            match rewrite {
                Ok(rewrite) => restoration.rewrites.extend(rewrite),
                Err(reason) => restoration.not_restored.push((path, reason.to_owned())),
            }
        }
        restoration
    }

    /// Returns the change to one file, `None` if it needs none, or the reason why it cannot be made.
    fn rewrite(
        &mut self,
        store: &SnapshotStore,
        entry: &SnapshotEntry,
        home: &Path,
        path: &Path,
        may_replace: bool,
    ) -> Result<Option<Rewrite>, &'static str> {
        let is_wanted = may_replace || is_absent(path);
        let id = match entry {
            SnapshotEntry::File(KeptFile { id, .. }) | SnapshotEntry::Absent(id) => id,
            SnapshotEntry::TooLarge if is_wanted => return Err("it was too large to keep"),
            SnapshotEntry::Unreadable if is_wanted => return Err("it could not be read when the snapshot was taken"),
            _ => return Ok(None),
        };
        let before = match read_bytes(path) {
            Ok(bytes) => Some(bytes),
            Err(ReadError::NotFound) => None,
            Err(_) => return Err("something that cannot be read is in its place"),
        };
        let has_that_content = before.as_ref().is_some_and(|bytes| ObjectId::new(id).names_blob(bytes));
        let mut after = None;
        if let SnapshotEntry::File(file) = entry {
            if has_that_content {
                return Ok(None);
            }
            if !may_replace && before.as_ref().is_some_and(|bytes| !is_blank(bytes)) {
                self.kept.push(path.to_owned());
                return Ok(None);
            }
            after = Some(store.content(id).ok_or("its copy in the cache is damaged")?);
            if let (None, Some(mode)) = (&before, file.mode) {
                self.modes.push((path.to_owned(), mode));
            }
        } else if before.is_none() {
            return Ok(None);
        } else if !has_that_content {
            return Err("it has been edited since it was restored, so it is not deleted");
        }
        Ok(Some(Rewrite {
            home: home.to_owned(),
            path: path.to_owned(),
            before,
            after,
        }))
    }

    pub fn repair(&self) -> Repair {
        let mut repair = Repair::default();
        for rewrite in &self.rewrites {
            repair.add(rewrite.clone());
        }
        repair
    }

    /// Whether some text would be in no file any more.
    pub fn removes_text(&self) -> bool {
        let mut texts = self.rewrites.iter().filter_map(|rewrite| rewrite.before.as_ref());
        texts.any(|bytes| !is_blank(bytes))
    }

    /// Saves the snapshot that undoes these changes, and returns its id. `source` is the one that they come from.
    pub fn save_undo(&self, store: &SnapshotStore, source: &Snapshot) -> io::Result<String> {
        let mut undo = Snapshot::new(SnapshotKind::Undo);
        undo.targets = source.targets.clone();
        for rewrite in &self.rewrites {
            let entry = match (&rewrite.before, &rewrite.after) {
                (Some(bytes), _) => SnapshotEntry::File(KeptFile {
                    id: store.keep(bytes),
                    size: bytes.len() as u64,
                    mode: mode(&fs::metadata(&rewrite.path)?),
                    stamp: None,
                    behind_link: None,
                }),
                (None, after) => {
                    let id = ObjectId::of_content(after.as_deref().unwrap_or_default());
                    SnapshotEntry::Absent(id.as_str().to_owned())
                }
            };
            undo.entries.insert(relative_to(store.root(), &rewrite.path), entry);
        }
        store.save(&mut undo)?;
        store.sync(&undo)?;
        Ok(undo.id)
    }

    /// Gives what is new its old mode and the new folders their empty ones, and removes those that an undo emptied.
    pub fn tidy_up(&self, root: &Path) {
        for (directory, highest) in &self.empty_directories {
            if highest.is_dir() {
                let _ = fs::create_dir_all(directory);
            }
        }
        #[cfg(unix)]
        for (path, mode) in &self.modes {
            let _ = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(*mode));
        }
        for rewrite in self.rewrites.iter().filter(|rewrite| rewrite.after.is_none()) {
            for folder in rewrite.path.ancestors().skip(1) {
                if folder == root || fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
    }
}
