//! Shows the files that the next commit would have. It reads git's index, and writes neither that nor any object.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::history::{Against, BaseError, History};
use super::objects::{RawChange, StagedChange};
use super::paths::ignored_among;
use super::program::{GitError, output, output_text};
use super::revision::Revision;
use crate::disk::{Disk, Entry, Files, Project, ReadError, Source};

/// The files of git's index, which a loader reads as it reads the disk.
pub struct StagedFiles {
    history: History,
    revision: Revision,
    /// These are read from the disk, where git has undone its filters, such as encryption.
    same_on_disk: HashSet<PathBuf>,
    /// These have been changed or deleted on disk since they were staged.
    pub changed_on_disk: Vec<PathBuf>,
}

impl StagedFiles {
    pub fn read(top_level: &Path) -> Result<Self, BaseError> {
        let history = History::new(Some(top_level), Against::Ref("HEAD"))?;
        let (deleted, written) = staged_changes(top_level)?;
        // Deletions come first, since a file may have taken the place of a directory.
        let revision = history.merge_base()?.patched(&deleted).patched(&written);

        let mut same_on_disk = HashSet::new();
        let mut changed_on_disk = Vec::new();
        let mut unmerged = Vec::new();
        for line in output_text(top_level, &["ls-files", "-z", "-v", "--cached", "--modified"])?.split('\0') {
            // Git tags a file `H` if it is in the index, `C` as well if the disk differs, and `M` if it is unmerged.
            match line.split_once(' ') {
                Some(("H", file)) => {
                    same_on_disk.insert(top_level.join(file));
                }
                Some(("C", file)) => changed_on_disk.push(top_level.join(file)),
                Some(("M", file)) => unmerged.push(top_level.join(file)),
                _ => {}
            }
        }
        for file in &changed_on_disk {
            same_on_disk.remove(file);
        }
        // The index has no single version of a file with conflicts, and `git add` would take the one on disk.
        same_on_disk.extend(unmerged);
        Ok(Self {
            history,
            revision,
            same_on_disk,
            changed_on_disk,
        })
    }

    /// Whether the commit would hold what is at `path` itself, and not just a link to it.
    pub fn has(&self, path: &Path) -> bool {
        self.revision.has(path)
    }

    pub fn ensure_all_was_read(&self) -> Result<(), BaseError> {
        self.history.ensure_all_was_read()
    }

    /// Only the disk can tell what lies behind a link that leads out of the commit.
    fn files_for(&self, path: &Path) -> &dyn Files {
        if self.revision.is_behind_broken_link(path) {
            &Disk
        } else {
            &self.revision
        }
    }
}

/// Reads the staged version of a file at the project's root, if it has one. Git undoes its filters.
pub fn staged_source(project: &Project, name: &str) -> Option<Source> {
    let path = project.root().join(name);
    if path.is_symlink() {
        return None;
    }
    let bytes = output(
        project.git_top_level()?,
        &["cat-file", "--filters", &format!(":{name}")],
    )
    .ok()?;
    Some(Source::decode(path, &bytes))
}

/// Lists how the index differs from `HEAD`: first what is deleted, and then what is added or changed.
fn staged_changes(top_level: &Path) -> Result<(Vec<StagedChange>, Vec<StagedChange>), GitError> {
    let diff = ["diff", "--cached", "--raw", "-z", "--no-abbrev"];
    let against_settings = ["--no-renames", "--ignore-submodules=none"];
    let listed = output_text(top_level, &[&diff[..], &against_settings].concat())?;
    let mut deleted = Vec::new();
    let mut written = Vec::new();
    let mut fields = listed.split('\0');
    while let Some(header) = fields.next()
        && let Some(path) = fields.next()
    {
        match RawChange::parse(header) {
            Some(RawChange::Deleted) => deleted.push((path.to_owned(), None)),
            Some(RawChange::Written(entry)) => written.push((path.to_owned(), Some(entry))),
            None => {}
        }
    }
    // An owner who stops committing the plans keeps them on disk and has git ignore them, which loses nothing.
    let paths = deleted.iter().map(|(path, _)| path);
    let on_disk: Vec<&String> = paths.filter(|path| top_level.join(path).is_file()).collect();
    if !on_disk.is_empty() {
        let ignored = ignored_among(top_level, on_disk.into_iter())?;
        deleted.retain(|(path, _)| !ignored.contains(path));
    }
    Ok((deleted, written))
}

impl Files for StagedFiles {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        self.files_for(directory).list(directory)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if self.same_on_disk.contains(path) && !path.is_symlink() {
            return Disk.bytes(path);
        }
        self.files_for(path).bytes(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.files_for(path).is_dir(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.files_for(path).is_file(path)
    }
}
