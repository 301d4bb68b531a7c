//! `review.findings.json`, whose schema is Flywheel's and admits no other keys.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use serde::Serialize;
use serde_json::Value;

use super::plugin::Plugin;
use super::priority::Priority;
use crate::disk::{ReadError, Source, write};
use crate::report::Failure;
use crate::report::text::shortened;

const SCHEMA_VERSION: u8 = 1;
/// How the location of a finding about a reviewer begins.
pub const ABOUT_A_REVIEWER: &str = "flywheel/agents/";

#[derive(Debug, Serialize)]
pub struct Entry {
    pub title: String,
    pub severity: Priority,
    pub location: String,
    pub failure: String,
    pub fix: String,
}

#[derive(Debug, Serialize)]
pub struct FindingsFile<'a> {
    schema_version: u8,
    findings: Vec<&'a Entry>,
    open_questions: &'a [String],
}

/// Whether every reviewer was heard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    Partial,
}

pub struct Destination {
    pub path: PathBuf,
    pub plugin: Plugin,
    /// The findings are of another plan than the session's, so an earlier file is not simply out of date.
    pub is_of_another_plan: bool,
}

impl Destination {
    /// Finds out whether the file could be written, before any model is paid for. `name` is its path in messages.
    pub fn probe(&self, name: &str) -> Result<(), Failure> {
        self.earlier(name)?;
        write::Staged::new(&self.path, b"{}").with_context(|| format!("cannot write {name}"))?;
        Ok(())
    }

    /// The file that would be replaced, unless it is one that must not be.
    fn earlier(&self, name: &str) -> Result<Option<Earlier>, Failure> {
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
        Ok(Some(Earlier { source, document }))
    }
}

struct Earlier {
    source: Source,
    /// Null if it does not parse.
    document: Value,
}

impl Earlier {
    fn holds_only_failures(&self) -> bool {
        let is_failure = |finding: &Value| {
            finding["location"]
                .as_str()
                .is_some_and(|at| at.starts_with(ABOUT_A_REVIEWER))
        };
        let findings = self.document["findings"].as_array();
        findings.is_some_and(|findings| !findings.is_empty() && findings.iter().all(is_failure))
            && self.document["open_questions"][0].is_null()
    }
}

/// The version that a findings file states, if it is not ours.
pub fn unknown_version(document: &Value) -> Option<String> {
    let version = &document["schema_version"];
    let number = version.as_f64().or_else(|| version.as_str()?.parse().ok());
    let is_known = version.is_null() || number.is_some_and(|number| number <= SCHEMA_VERSION.into());
    (!is_known).then(|| shortened(&version.to_string()).into_owned())
}

impl<'a> FindingsFile<'a> {
    pub fn new(findings: impl Iterator<Item = &'a Entry>, open_questions: &'a [String]) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            findings: findings.collect(),
            open_questions,
        }
    }

    /// Returns where an earlier file was moved to, if one was. Only a whole review of the same plan supersedes it.
    pub fn write(&self, destination: &Destination, name: &str, coverage: Coverage) -> Result<Option<PathBuf>, Failure> {
        let cannot_write = || format!("cannot write {name}");
        self.check_schema().with_context(cannot_write)?;
        let text = serde_json::to_string_pretty(self).with_context(cannot_write)? + "\n";
        let needs_backup = destination.earlier(name)?.is_some_and(|earlier| {
            let loses_nothing =
                coverage == Coverage::Whole || earlier.holds_only_failures() || earlier.source.text() == text;
            destination.is_of_another_plan || !loses_nothing
        });
        let backup = if needs_backup {
            Some(back_up(&destination.path).with_context(cannot_write)?)
        } else {
            None
        };
        write_or_restore(&destination.path, &text, backup.as_deref()).with_context(cannot_write)?;
        Ok(backup)
    }

    /// The types hold the rest of the schema.
    fn check_schema(&self) -> io::Result<()> {
        let mut texts = self
            .findings
            .iter()
            .flat_map(|entry| [&entry.title, &entry.location, &entry.failure, &entry.fix]);
        match texts.any(String::is_empty) {
            true => Err(io::Error::other(
                "a finding has an empty field, which Flywheel's schema forbids",
            )),
            false => Ok(()),
        }
    }
}

fn write_or_restore(path: &Path, text: &str, backup: Option<&Path>) -> io::Result<()> {
    let written = write::atomically_via(path, ".tmp", text.as_bytes());
    if let (Err(_), Some(backup)) = (&written, backup) {
        let _ = fs::rename(backup, path);
    }
    written
}

/// The latest backup is `.bak`. The one before it moves to the first free `.bak.N`, so none is ever lost.
fn back_up(path: &Path) -> io::Result<PathBuf> {
    let is_taken = |path: &Path| path.symlink_metadata().is_ok();
    let backup = path.with_extension("json.bak");
    if is_taken(&backup) {
        let mut numbered = (1..u32::MAX).map(|number| path.with_extension(format!("json.bak.{number}")));
        fs::rename(
            &backup,
            numbered
                .find(|name| !is_taken(name))
                .ok_or(io::ErrorKind::AlreadyExists)?,
        )?;
    }
    fs::rename(path, &backup)?;
    Ok(backup)
}
