//! `marshall`.
