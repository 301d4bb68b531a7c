//! Files, Markdown blocks, repairs and subprocesses. Knows no workflow.

mod files;
pub mod git;
pub mod journal;
mod limits;
mod listing;
pub mod markdown;
pub mod process;
mod project;
mod read;
pub mod repair;
pub mod shell;
mod source;
pub mod table;
pub mod write;

pub use files::{Disk, Files};
pub use listing::{Entry, EntryKind, list};
pub use project::Project;
pub use read::{MAX_FILE_BYTES, ReadError, read_bytes};
pub use source::{Source, range_in};
