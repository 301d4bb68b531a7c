//! Writes `review.findings.json`, whose schema is Flywheel's and admits no other keys.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use anyhow::Context;
use serde::Serialize;
use serde_json::{Value, json};

use crate::disk::{ReadError, Source, write};
use crate::report::{Failure, Severity};
use crate::workflows::flywheel::plugin::Plugin;
use crate::workflows::flywheel::session::{SCHEMA_VERSION, unknown_version};

/// The location of a finding about a reviewer begins with this.
pub const ABOUT_A_REVIEWER: &str = "flywheel/agents/";

/// A finding's severity in Flywheel's terms. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Priority {
    P1,
    P2,
    P3,
}

impl Priority {
    pub const ALL: [Self; 3] = [Self::P1, Self::P2, Self::P3];

    pub fn severity(self) -> Severity {
        match self {
            Self::P1 => Severity::Error,
            Self::P2 => Severity::Warning,
            Self::P3 => Severity::Info,
        }
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// One finding in the file. The schema forbids an empty text, and the reader of answers gives none.
#[derive(Debug, Serialize)]
pub struct FindingEntry {
    pub title: String,
    pub severity: Priority,
    pub location: String,
    pub failure: String,
    pub fix: String,
}

/// The findings file of a session.
pub struct FindingsFile {
    pub path: PathBuf,
    /// This is the path as messages give it.
    pub name: String,
    pub plugin: Plugin,
    /// The findings are of another plan than the session's, so an existing file is not simply out of date.
    pub is_of_another_plan: bool,
}

impl FindingsFile {
    /// Finds out whether the file could be written, before any model is paid for.
    pub fn probe(&self) -> Result<(), Failure> {
        self.read_replaceable()?;
        write::Staged::new(&self.path, b"{}").with_context(|| format!("cannot write {}", self.name))?;
        Ok(())
    }

    /// Writes the file, and returns where an existing one was moved to, if one was.
    ///
    /// Only a review of the same plan that `is_whole`, with no reviewer failed, supersedes the existing file.
    pub fn write(
        &self,
        entries: &[&FindingEntry],
        questions: &[String],
        is_whole: bool,
    ) -> Result<Option<PathBuf>, Failure> {
        let cannot_write = || format!("cannot write {}", self.name);
        let document = json!({"schema_version": SCHEMA_VERSION, "findings": entries, "open_questions": questions});
        let text = format!("{document:#}\n");
        let mut backup = None;
        if let Some(existing) = self.read_replaceable()? {
            let loses_nothing = is_whole || holds_only_failures(&existing) || existing.text() == text;
            if self.is_of_another_plan || !loses_nothing {
                backup = Some(back_up(&self.path).with_context(cannot_write)?);
            }
        }
        let written = write::atomically_via(&self.path, ".tmp", text.as_bytes());
        if written.is_err()
            && let Some(backup) = &backup
        {
            let _ = fs::rename(backup, &self.path);
        }
        written.with_context(cannot_write)?;
        Ok(backup)
    }

    /// Returns the existing file, if there is one. Fails if it is one that must not be replaced.
    fn read_replaceable(&self) -> Result<Option<Source>, Failure> {
        let name = &self.name;
        let source = match Source::read(&self.path) {
            Ok(source) => source,
            Err(ReadError::NotFound) => return Ok(None),
            Err(cause) => {
                let message = format!("cannot read {name}, so it is not replaced: {cause}; move it away first");
                return Err(Failure::new("io_error", message));
            }
        };
        let document = serde_json::from_str(source.text()).unwrap_or_default();
        if let Some(version) = unknown_version(&document) {
            let message = format!(
                "{name} has `schema_version` {version}, and this release writes {SCHEMA_VERSION}; \
                 upgrade plan-doctor, or move the file away"
            );
            return Err(Failure::new("unknown_version", message));
        }
        Ok(Some(source))
    }
}

/// Tells whether a findings file says only that reviewers failed, and nothing about the plan.
fn holds_only_failures(file: &Source) -> bool {
    let document: Value = serde_json::from_str(file.text()).unwrap_or_default();
    let Some(findings) = document["findings"].as_array() else {
        return false;
    };
    let mut locations = findings.iter().map(|it| it["location"].as_str().unwrap_or_default());
    let has_questions = !document["open_questions"][0].is_null();
    !findings.is_empty() && !has_questions && locations.all(|location| location.starts_with(ABOUT_A_REVIEWER))
}

/// The latest backup is `.bak`. The one before it moves to the first free `.bak.N`, so none is ever lost.
fn back_up(path: &Path) -> io::Result<PathBuf> {
    let backup = path.with_extension("json.bak");
    let mut free = backup.clone();
    let mut number = 0;
    while free.symlink_metadata().is_ok() {
        number += 1;
        free = path.with_extension(format!("json.bak.{number}"));
    }
    if free != backup {
        fs::rename(&backup, free)?;
    }
    fs::rename(path, &backup)?;
    Ok(backup)
}
