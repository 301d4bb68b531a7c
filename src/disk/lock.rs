//! Makes runs take turns in a directory. A lock lasts until it is dropped, and leaves no file behind.
//!
//! Not every system can lock a directory; there the lock is `None`.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(5);

/// Waits for as long as it takes.
pub fn patiently(directory: &Path, before_waiting: impl FnOnce()) -> Option<File> {
    let directory = File::open(directory).ok()?;
    if is_taken(&directory) {
        before_waiting();
        directory.lock().ok()?;
    }
    Some(directory)
}

/// Gives up in the end, because the holder may be a `migrate` that waits at its prompt, or for the hook that runs us.
pub fn briefly(directory: &Path) -> io::Result<Option<File>> {
    let Ok(directory) = File::open(directory) else { return Ok(None) };
    let start = Instant::now();
    while is_taken(&directory) {
        if start.elapsed() > PATIENCE {
            let cause = "another plan-doctor is changing these files; let it end, then run the command again";
            return Err(io::Error::new(io::ErrorKind::WouldBlock, cause));
        }
        thread::sleep(PAUSE);
    }
    Ok(Some(directory))
}

/// Takes the lock if it is free.
fn is_taken(directory: &File) -> bool {
    matches!(directory.try_lock(), Err(TryLockError::WouldBlock))
}
