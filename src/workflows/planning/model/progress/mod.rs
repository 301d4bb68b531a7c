//! This folder works out how far the work is from a whole tree: its position, its counts, and what is proved finished.

pub mod counts;
pub mod position;
pub mod proof;
pub mod verdict;
