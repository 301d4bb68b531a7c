//! Our directory in the user's cache, for what must not be left in a project.

use std::io;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

/// It may not exist yet.
pub fn directory(name: &str) -> io::Result<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let cache = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    match cache.or_else(|| Some(variable("HOME")?.join(".cache"))) {
        Some(cache) => Ok(cache.join("plan-doctor").join(name)),
        None => Err(io::Error::other("neither HOME nor XDG_CACHE_HOME is set")),
    }
}

/// A file name that stands for any bytes.
pub fn name_for(key: &[u8]) -> String {
    Sha256::digest(key)
        .iter()
        .take(16)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
