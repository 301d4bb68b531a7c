//! `review.findings.json`, whose schema is Flywheel's and admits no other keys.

use std::fs;
use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::priority::Priority;
use crate::disk::write;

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

pub struct Destination {
    pub path: PathBuf,
    /// The findings are of another plan than the session's, so an earlier file is not simply out of date.
    pub backs_up: bool,
}

impl<'a> FindingsFile<'a> {
    pub fn new(findings: impl Iterator<Item = &'a Entry>, open_questions: &'a [String]) -> Self {
        Self { schema_version: 1, findings: findings.collect(), open_questions }
    }

    /// Returns where an earlier file was moved to, if one was.
    pub fn write(&self, destination: &Destination) -> io::Result<Option<PathBuf>> {
        self.check_schema()?;
        let text = serde_json::to_string_pretty(self)? + "\n";
        let path = &destination.path;
        let backup = (destination.backs_up && path.is_file()).then(|| path.with_extension("json.bak"));
        backup.iter().try_for_each(|backup| fs::rename(path, backup))?;
        write::atomically_via(path, ".tmp", text.as_bytes()).inspect_err(|_| {
            let _ = backup.iter().try_for_each(|backup| fs::rename(backup, path));
        })?;
        Ok(backup)
    }

    /// The types hold the rest of the schema.
    fn check_schema(&self) -> io::Result<()> {
        let mut texts =
            self.findings.iter().flat_map(|entry| [&entry.title, &entry.location, &entry.failure, &entry.fix]);
        match texts.any(String::is_empty) {
            true => Err(io::Error::other("a finding has an empty field, which Flywheel's schema forbids")),
            false => Ok(()),
        }
    }
}
