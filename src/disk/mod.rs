//! Reads files within the limits, and changes them safely. It knows no workflow.

pub mod archives;
pub mod cache;
mod files;
mod limits;
mod listing;
pub mod lock;
mod project;
mod read;
pub mod reader;
mod source;
pub mod write;

pub use files::{Disk, Files, Fingerprint};
pub use listing::{Entry, EntryKind, file_name, list};
pub use project::{Project, checkout_of, is_checkout, relative_to, typed_in};
pub use read::{MAX_FILE_BYTES, ReadError, is_absent, read_bytes};
pub use source::{Source, SourceLine};
