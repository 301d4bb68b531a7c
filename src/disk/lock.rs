//! Makes runs take turns in a directory. A lock lasts until it is dropped, and leaves no file there.
//!
//! The lock is `None` where it cannot be had, as on some network file systems.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use super::cache;

const MAX_BRIEF_WAIT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Takes the lock, and waits for it as long as it takes.
pub fn patiently(directory: &Path, before_waiting: impl FnOnce()) -> Option<File> {
    let directory = open(directory).ok()?;
    if is_held_elsewhere(&directory) {
        before_waiting();
        directory.lock().ok()?;
    }
    Some(directory)
}

/// Takes the lock or gives up, since its holder may be a `migrate` that waits at a prompt or for the hook that runs us.
pub fn briefly(directory: &Path) -> io::Result<Option<File>> {
    let Ok(directory) = open(directory) else {
        return Ok(None);
    };
    let start = Instant::now();
    while is_held_elsewhere(&directory) {
        if start.elapsed() > MAX_BRIEF_WAIT {
            let cause = "another plan-doctor is changing these files; let it end, then run the command again";
            return Err(io::Error::new(io::ErrorKind::WouldBlock, cause));
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(Some(directory))
}

fn open(directory: &Path) -> io::Result<File> {
    if cfg!(windows) {
        open_lock_file(directory, &cache::directory("locks")?)
    } else {
        File::open(directory)
    }
}

/// Windows cannot lock a directory, so an empty file in `locks` stands for it. The files that are repaired will not
/// do, because a lock does not follow a rename. It is never deleted, since another run may be waiting for it.
fn open_lock_file(directory: &Path, locks: &Path) -> io::Result<File> {
    let name = cache::name_for(directory.canonicalize()?.as_os_str().as_encoded_bytes());
    fs::create_dir_all(locks)?;
    File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(locks.join(name))
}

/// Tries to take the lock, and returns true if another run has it.
fn is_held_elsewhere(directory: &File) -> bool {
    matches!(directory.try_lock(), Err(TryLockError::WouldBlock))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_file_stands_for_one_directory_however_it_is_spelled() {
        let [home, other, locks] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let open = |directory: &Path| open_lock_file(directory, &locks.path().join("new")).unwrap();
        let first = open(home.path());
        assert!(!is_held_elsewhere(&first));
        assert!(is_held_elsewhere(&open(&home.path().join("."))));
        assert!(!is_held_elsewhere(&open(other.path())));
        first.unlock().unwrap();
        assert!(!is_held_elsewhere(&open(home.path())));
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }
}
