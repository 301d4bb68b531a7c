//! Spec Kit and Kiro.

mod base;
mod discovery;
mod findings;
mod repair;
mod status;
