//! `board`.
