//! A repair that also moves things. It is written down before it starts, so that the next run can finish it.

mod apply;
mod merge;
mod operation;
mod record;

pub use apply::{Application, ApplyError};
pub use merge::{Clash, Contents};
pub use operation::{Operation, occupied};
pub use record::{Changes, DirectoryMove, Invalid, Journal, Move, Write};
