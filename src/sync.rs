//! Sharing a value between threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in another thread ends the run anyway, so the poison that it leaves is passed over.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
