//! An error that a caller branches on by its code.

use std::io;
use std::path::Path;

use serde_json::Value;

use crate::disk::Project;
use crate::repair::{Refusal, RepairError};

/// The exit code for usage, configuration and I/O errors.
pub const COULD_NOT_RUN: u8 = 2;

/// Why a command could not run, or could not make a repair.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// The code is part of the public contract, and the message is not.
    pub code: &'static str,
    pub message: String,
    pub keys: Vec<(&'static str, Value)>,
    pub exit_code: u8,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            keys: Vec::new(),
            exit_code: COULD_NOT_RUN,
        }
    }

    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.keys.push((key, value.into()));
        self
    }

    /// The callers of some commands expect an error to exit as findings do.
    pub fn exiting_like_findings(self) -> Self {
        Self { exit_code: 1, ..self }
    }

    pub fn path_not_found(typed: &Path, cause: &io::Error) -> Self {
        Self::new("path_not_found", format!("cannot check {}: {cause}", typed.display()))
    }

    pub fn of_repair(error: &RepairError, project: &Project) -> Self {
        let (code, verb) = match error.cause {
            Refusal::NotUtf8(_) | Refusal::InvalidBytes | Refusal::LeavesHome => ("unsafe_input", "repair"),
            Refusal::ChangedSinceRead => ("file_changed", "repair"),
            Refusal::TooLarge | Refusal::OverlappingEdits | Refusal::Unloadable => ("verify_failed", "repair"),
            Refusal::FolderNotCreated(_) => ("io_error", "create"),
            Refusal::Io(_) => ("io_error", "repair"),
        };
        let path = project.relative(&error.path);
        Self::new(code, format!("cannot {verb} {path}: {}", error.cause))
    }
}

/// No caller branches on such an I/O error, so its chain of context becomes the message.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::new("io_error", format!("{error:#}"))
    }
}
