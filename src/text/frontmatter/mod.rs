//! The YAML block at the top of a plan, a summary or STATE.md.

mod block;
mod field;
pub mod loose;
pub mod quoting;
mod yaml;

pub use block::{Flaw, Frontmatter, may_be_broken};
