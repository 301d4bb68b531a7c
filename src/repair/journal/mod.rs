//! A repair that also moves things. It is written down before it starts, so that the next run can finish it.

mod driver;
mod merge;
mod record;

pub use driver::{JournalDriver, JournalError, Operation, Perform};
pub use merge::{Clash, MergedContents};
pub use record::{Changes, DirectoryMove, InvalidJournal, Journal, Move, Write};

/// Tells whether anything has this name, be it a link that leads nowhere.
pub fn occupied(path: &std::path::Path) -> bool {
    path.symlink_metadata().is_ok()
}
