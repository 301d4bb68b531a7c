//! Replaces a file so that a reader, a kill or a full disk sees the old bytes or the new, never a mix.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::lock;

pub const TEMPORARY_SUFFIX: &str = ".plan-doctor-tmp";

/// Makes a write past the file size limit fail like any other, where it would end the process with no word.
pub fn survive_size_limit() {
    // Registration fails only for signals that cannot be caught, and this one can.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

/// Replaces a file unless it is write-protected, and keeps its mode and owner. A link is replaced, not followed.
pub fn atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Staged::new(path, bytes)?.install()
}

/// Works as [`atomically`] does, for a format that fixes the temporary file's suffix. Runs take turns with that name.
pub fn atomically_via(path: &Path, suffix: &str, bytes: &[u8]) -> io::Result<()> {
    let _turn = lock::briefly(directory_of(path))?;
    let name = path.file_name().unwrap_or_default();
    // A killed run may have left one. Creating it anew also means that no link planted there is followed.
    let _ = fs::remove_file(path.with_file_name(format!("{}{suffix}", name.display())));
    let mut naming = tempfile::Builder::new();
    naming.prefix(name).rand_bytes(0).suffix(suffix);
    Staged::named(&naming, path, bytes)?.install()
}

/// A file's next bytes, complete on disk beside it. Dropping this deletes them.
pub struct Staged {
    temporary: TempPath,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let mut naming = tempfile::Builder::new();
        Self::named(naming.prefix(".").suffix(TEMPORARY_SUFFIX), path, bytes)
    }

    fn named(naming: &tempfile::Builder, path: &Path, bytes: &[u8]) -> io::Result<Self> {
        require_writable(path)?;
        // It is created as any other file is, so that a new file gets the user's usual mode and not a private one.
        let created: NamedTempFile = naming.make_in(directory_of(path), |path| File::create_new(path))?;
        let (mut file, temporary) = created.into_parts();
        if let Ok(replaced) = fs::metadata(path) {
            keep_owner(&file, &replaced)?;
            file.set_permissions(replaced.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(Self {
            temporary,
            path: path.to_owned(),
        })
    }

    pub fn install(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.path)?)
    }
}

/// A rename would replace a write-protected file all the same. The mode is asked too, because nothing stops root.
pub fn require_writable(path: &Path) -> io::Result<()> {
    let Some(metadata) = fs::metadata(path).ok().filter(Metadata::is_file) else {
        return Ok(());
    };
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if metadata.permissions().readonly() || File::options().append(true).open(path).is_err_and(is_denied) {
        let cause = "it is write-protected; make it writable first";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
    }
    Ok(())
}

/// Deletes the temporary files of killed runs. The caller holds the lock under which `directory` is written.
pub fn remove_leftovers(directory: &Path) {
    let Ok(entries) = fs::read_dir(directory) else { return };
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().ends_with(TEMPORARY_SUFFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(unix)]
fn keep_owner(file: &File, replaced: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only a member may choose a group, and an owner who is none must still be able to repair their file.
    let _ = fchown(file, None, Some(replaced.gid()));
    if file.metadata()?.uid() == replaced.uid() {
        return Ok(());
    }
    let cause = "it belongs to another user, who would lose it; run the command as its owner";
    fchown(file, Some(replaced.uid()), None).map_err(|error| io::Error::new(error.kind(), cause))
}

#[cfg(not(unix))]
fn keep_owner(_file: &File, _replaced: &Metadata) -> io::Result<()> {
    Ok(())
}
