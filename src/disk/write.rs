//! Replaces a file so that a reader, a kill or a full disk sees the old bytes or the new, never a mix.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub const TEMPORARY_SUFFIX: &str = ".plan-doctor-tmp";

/// Makes a write past the file size limit fail like any other, where it would end the process with no word.
pub fn survive_size_limit() {
    // Registration fails only for signals that cannot be caught, and this one can.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

/// Keeps the file's mode. A link at `path` is replaced, not followed.
pub fn atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    atomically_via(path, TEMPORARY_SUFFIX, bytes)
}

/// As [`atomically`], for a format that fixes the temporary file's suffix.
pub fn atomically_via(path: &Path, suffix: &str, bytes: &[u8]) -> io::Result<()> {
    let mut temporary = path.as_os_str().to_owned();
    temporary.push(suffix);
    let temporary = PathBuf::from(temporary);
    // A killed run may have left one. Creating it anew also means that no link planted there is followed.
    match fs::remove_file(&temporary) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let file = File::create_new(&temporary)?;
    fill(file, path, bytes).and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| {
        let _ = fs::remove_file(&temporary);
    })
}

fn fill(mut file: File, replaced: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Ok(metadata) = fs::metadata(replaced) {
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()
}
