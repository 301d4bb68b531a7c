//! Holds finished work against the repository. A claim is a source file that a finished item names.
//!
//! Only items finished since the merge base are judged: the files of older ones are often gone for good reasons that a
//! squashed history no longer shows. Knows no workflow.

mod excuses;
mod finished;
mod hedge;
mod lists;
mod path;
mod verdict;

pub use finished::{Claim, Finished, Item, NewClaims, Text};
pub use verdict::{CLAIMED_FILE_MISSING, Verdict};
