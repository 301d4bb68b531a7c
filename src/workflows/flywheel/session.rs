//! Flywheel's session directories, and the pointer to the active one.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::plugin::Plugin;
use crate::disk::{Files, ReadError, Source};
use crate::report::Location;
use crate::report::text::shortened;
use crate::text::json::Object;
use crate::text::words::starts_with_shape;

/// `.flywheel/plugin/sessions/ID`
#[derive(Clone, Debug)]
pub struct SessionDirectory {
    path: PathBuf,
    pub plugin: Plugin,
}

/// An `active.json` that leads to no session.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct BrokenPointer {
    pub location: Box<Location>,
    pub message: String,
    /// There may be a session behind it, which could not be reached.
    pub is_unread: bool,
}

impl SessionDirectory {
    /// `None` if there is no `active.json`.
    pub fn active(files: &dyn Files, home: &Path, plugin: Plugin) -> Result<Option<Self>, BrokenPointer> {
        let unread = |location, message| BrokenPointer {
            location: Box::new(location),
            message,
            is_unread: true,
        };
        let path = home.join("plugin").join("active.json");
        let source = match files.source(&path) {
            Ok(source) => source,
            Err(ReadError::NotFound) => return Ok(None),
            Err(cause) => {
                return Err(unread(
                    Location::path(path),
                    format!("cannot read active.json: {cause}"),
                ));
            }
        };
        let pointer: Value = serde_json::from_str(source.text()).map_err(|error| {
            unread(
                Location::line(&source, error.line()),
                format!("active.json is not valid JSON: {error}"),
            )
        })?;
        let location = Location::line(&source, line_of_session_id(&source).unwrap_or(1));
        let broken = |message| BrokenPointer {
            location: Box::new(location.clone()),
            message,
            is_unread: false,
        };
        let id = pointer["session_id"]
            .as_str()
            .ok_or_else(|| broken("active.json has no `session_id`".into()))?;
        let which = |fault: &str| format!("active.json names the session `{}`, which {fault}", shortened(id));
        if !is_plain_name(id) {
            return Err(broken(which("is not a plain directory name")));
        }
        let path = home.join("plugin").join("sessions").join(id);
        if files.is_dir(&path) {
            return Ok(Some(Self { path, plugin }));
        }
        match files.list(&path) {
            Ok(_) | Err(ReadError::NotFound) => Err(broken(which("has no directory under plugin/sessions"))),
            Err(cause) => Err(unread(location, which(&format!("cannot be opened: {cause}")))),
        }
    }

    /// The session that `file` lies in, whether or not it is the active one.
    pub fn holding(file: &Path) -> Option<Self> {
        file.ancestors().skip(1).find_map(|directory| {
            let sessions = directory
                .parent()
                .filter(|parent| parent.ends_with("plugin/sessions"))?;
            Some(Self {
                path: directory.to_owned(),
                plugin: Plugin::of(sessions.parent()?.parent()?)?,
            })
        })
    }

    /// Whether a link takes the directory out of `home`.
    pub fn leaves(&self, home: &Path) -> bool {
        !matches!((self.path.canonicalize(), home.canonicalize()), (Ok(own), Ok(home)) if own.starts_with(&home))
    }

    pub fn spec(&self) -> PathBuf {
        self.path.join("spec.json")
    }

    pub fn findings_file(&self) -> PathBuf {
        self.path.join("review.findings.json")
    }

    /// The `slug` of `session.json`, else the part of the id before its date.
    pub fn slug(&self) -> String {
        let recorded = Source::read(self.path.join("session.json")).ok().and_then(|source| {
            let session: Value = serde_json::from_str(source.text()).ok()?;
            session["slug"]
                .as_str()
                .filter(|slug| !slug.trim().is_empty())
                .map(str::to_owned)
        });
        recorded.unwrap_or_else(|| before_date(&self.path.file_name().unwrap_or_default().to_string_lossy()).to_owned())
    }
}

fn line_of_session_id(source: &Source) -> Option<usize> {
    let id = Object::parse(source.text()).ok()?.get("session_id")?;
    Some(source.line_of(id.range_in(source.text()).start))
}

fn is_plain_name(id: &str) -> bool {
    !id.contains(['/', '\\']) && matches!(Path::new(id).components().next(), Some(Component::Normal(_)))
}

fn before_date(id: &str) -> &str {
    const SHAPE: &[u8] = b"-0000-00-00";
    let is_date = |window: &[u8]| starts_with_shape(window, SHAPE);
    id.as_bytes()
        .windows(SHAPE.len())
        .rposition(is_date)
        .filter(|&at| at > 0)
        .map_or(id, |at| &id[..at])
}
