//! A folder of Markdown tickets and its index, `STATUS.md`.
//!
//! The folder says which tickets exist, a ticket's Status says which lane it is in, and the index alone holds the
//! Owner's notes. Only the index is ever written.

mod cell;
mod fault;
pub mod folder;
pub mod id;
mod index;
mod lane;
mod rebuild;
mod roster;
mod rules;
mod search;
mod status;
pub mod summary;
pub mod ticket;

pub use fault::Fault;
pub use rebuild::Rebuild;
pub use rules::{RULES, check};
pub use search::search;
