//! Flywheel's session directories, and the pointer to the active one.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::disk::{Files, ReadError, Source};
use crate::report::Location;
use crate::report::text::shortened;

pub const FLYWHEEL_DIRECTORY: &str = ".flywheel";

/// `.flywheel/plugin/sessions/ID`
#[derive(Clone, Debug)]
pub struct SessionDirectory(PathBuf);

/// An `active.json` that leads to no session.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct BrokenPointer {
    pub location: Location,
    pub message: String,
}

impl SessionDirectory {
    /// `None` if there is no `active.json`.
    pub fn active(files: &dyn Files, flywheel: &Path) -> Result<Option<Self>, BrokenPointer> {
        let path = flywheel.join("plugin").join("active.json");
        let source = match files.source(&path) {
            Ok(source) => source,
            Err(ReadError::NotFound) => return Ok(None),
            Err(cause) => {
                let message = format!("cannot read active.json: {cause}");
                return Err(BrokenPointer { location: Location::path(path), message });
            }
        };
        let broken = |line: usize, message: String| BrokenPointer { location: Location::line(&source, line), message };
        let pointer: Value = serde_json::from_str(source.text())
            .map_err(|error| broken(error.line(), format!("active.json is not valid JSON: {error}")))?;
        let line = source.line_of(source.text().find("\"session_id\"").unwrap_or(0));
        let id =
            pointer["session_id"].as_str().ok_or_else(|| broken(line, "active.json has no `session_id`".into()))?;
        let directory = flywheel.join("plugin").join("sessions").join(id);
        let fault = match () {
            () if !is_plain_name(id) => "is not a plain directory name",
            () if !files.is_dir(&directory) => "has no directory under plugin/sessions",
            () => return Ok(Some(Self(directory))),
        };
        Err(broken(line, format!("active.json names the session `{}`, which {fault}", shortened(id))))
    }

    /// The session that `file` lies in, whether or not it is the active one.
    pub fn holding(file: &Path) -> Option<Self> {
        let sessions = Path::new(FLYWHEEL_DIRECTORY).join("plugin").join("sessions");
        let is_session = |directory: &&Path| directory.parent().is_some_and(|parent| parent.ends_with(&sessions));
        file.ancestors().skip(1).find(is_session).map(|directory| Self(directory.to_owned()))
    }

    /// Whether a link takes the directory out of `flywheel`.
    pub fn leaves(&self, flywheel: &Path) -> bool {
        !matches!((self.0.canonicalize(), flywheel.canonicalize()), (Ok(own), Ok(home)) if own.starts_with(&home))
    }

    pub fn spec(&self) -> PathBuf {
        self.0.join("spec.json")
    }

    pub fn findings_file(&self) -> PathBuf {
        self.0.join("review.findings.json")
    }

    /// The `slug` of `session.json`, else the part of the id before its date.
    pub fn slug(&self) -> String {
        let recorded = Source::read(self.0.join("session.json")).ok().and_then(|source| {
            let session: Value = serde_json::from_str(source.text()).ok()?;
            session["slug"].as_str().filter(|slug| !slug.trim().is_empty()).map(str::to_owned)
        });
        recorded.unwrap_or_else(|| before_date(&self.0.file_name().unwrap_or_default().to_string_lossy()).to_owned())
    }
}

fn is_plain_name(id: &str) -> bool {
    !id.contains(['/', '\\']) && matches!(Path::new(id).components().next(), Some(Component::Normal(_)))
}

fn before_date(id: &str) -> &str {
    const SHAPE: &[u8] = b"-0000-00-00";
    let is_date = |window: &[u8]| {
        window.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(SHAPE.iter().copied())
    };
    id.as_bytes().windows(SHAPE.len()).rposition(is_date).filter(|&at| at > 0).map_or(id, |at| &id[..at])
}
