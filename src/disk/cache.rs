//! Finds our directory in the user's cache, for what must not be left in a project.

use std::io;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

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
