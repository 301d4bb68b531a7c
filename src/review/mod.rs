//! Flywheel sessions.

mod audit;
mod session;

pub use audit::audit;

use crate::report::Rule;

pub static RULES: &[&Rule] = &[&audit::ACTIVE_SESSION_MISSING, &audit::SESSION_FILE_INVALID];
