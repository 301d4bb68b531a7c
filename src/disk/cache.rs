//! Our directory in the user's cache, for what must not be left in a project. Only the user may read it.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A session can be resumed for weeks.
const KEPT_FOR_DAYS: u32 = 30;

/// Returns the path of one of our directories in the cache. It may not exist yet.
pub fn directory(name: &str) -> io::Result<PathBuf> {
    for (variable, below) in [("XDG_CACHE_HOME", ""), ("LOCALAPPDATA", ""), ("HOME", ".cache")] {
        let base = PathBuf::from(std::env::var_os(variable).unwrap_or_default());
        if base.is_absolute() {
            return Ok(base.join(below).join("plan-doctor").join(name));
        }
    }
    Err(io::Error::other("neither HOME nor XDG_CACHE_HOME is set"))
}

/// Makes a file name that stands for any bytes.
pub fn name_for(key: &[u8]) -> String {
    let digest = Sha256::digest(key);
    digest[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Creates a directory, and those above it, that only the user may enter. The error names it.
pub fn create_private_directory(directory: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(directory);
    created.map_err(|error| io::Error::other(format!("{}: {error}", directory.display())))
}

/// Returns the options for writing a file that only the user may read.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// A directory that cannot be listed reads as empty.
pub fn paths_in(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// Whether a file has not been used for 30 days.
pub fn is_expired(path: &Path) -> bool {
    age(path) > DAY * KEPT_FOR_DAYS
}

pub fn is_nearly_expired(path: &Path) -> bool {
    age(path) > DAY * (KEPT_FOR_DAYS - 1)
}

/// Returns the time since a file was last written.
pub fn age(path: &Path) -> Duration {
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

/// Marks a file as used. If that fails, it only expires sooner.
pub fn touch(path: &Path) {
    if let Ok(file) = File::options().write(true).open(path) {
        let _ = file.set_modified(SystemTime::now());
    }
}
