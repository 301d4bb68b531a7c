//! Finds Flywheel's session directories, and follows the pointer to the active one.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::plugin::Plugin;
use crate::disk::{Files, ReadError, Source, file_name};
use crate::report::Location;
use crate::report::text::shortened;
use crate::text::json::Object;
use crate::text::words::leading_date;

/// This is the version of `review.findings.json` that we read and write.
pub const SCHEMA_VERSION: u8 = 1;

/// A session's directory, `.flywheel/plugin/sessions/ID`.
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
    /// Follows `active.json` to its session. Returns `None` if there is no such file.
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
                let message = format!("cannot read active.json: {cause}");
                return Err(unread(Location::path(path), message));
            }
        };
        let pointer: Value = serde_json::from_str(source.text()).map_err(|error| {
            let message = format!("active.json is not valid JSON: {error}");
            unread(Location::line(&source, error.line()), message)
        })?;
        let location = Location::line(&source, line_of_session_id(&source).unwrap_or(1));
        let broken = |message| BrokenPointer {
            location: Box::new(location.clone()),
            message,
            is_unread: false,
        };
        let Some(id) = pointer["session_id"].as_str() else {
            return Err(broken("active.json has no `session_id`".into()));
        };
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

    /// Returns the session that `file` lies in, whether or not it is the active one.
    pub fn holding(file: &Path) -> Option<Self> {
        for directory in file.ancestors().skip(1) {
            if directory.parent()?.ends_with("plugin/sessions")
                && let Some(plugin) = Plugin::from_home(directory.ancestors().nth(3)?)
            {
                let path = directory.to_owned();
                return Some(Self { path, plugin });
            }
        }
        None
    }

    /// Tells whether a link takes the directory out of `home`.
    pub fn leaves(&self, home: &Path) -> bool {
        !matches!((self.path.canonicalize(), home.canonicalize()), (Ok(path), Ok(home)) if path.starts_with(&home))
    }

    pub fn spec(&self) -> PathBuf {
        self.path.join("spec.json")
    }

    pub fn findings_file(&self) -> PathBuf {
        self.path.join("review.findings.json")
    }

    /// Returns the `slug` of `session.json`, or else the part of the id before its date.
    pub fn slug(&self) -> String {
        if let Ok(source) = Source::read(self.path.join("session.json"))
            && let Ok(session) = serde_json::from_str::<Value>(source.text())
            && let Some(slug) = session["slug"].as_str()
            && !slug.trim().is_empty()
        {
            return slug.to_owned();
        }
        before_date(&file_name(&self.path)).to_owned()
    }
}

/// Returns the version that a findings file states, if it is newer than ours or is no number.
pub fn unknown_version(document: &Value) -> Option<String> {
    let version = &document["schema_version"];
    let number = version.as_f64().or_else(|| version.as_str()?.parse().ok());
    let is_known = version.is_null() || number.is_some_and(|number| number <= SCHEMA_VERSION.into());
    (!is_known).then(|| shortened(&version.to_string()).into_owned())
}

fn line_of_session_id(source: &Source) -> Option<usize> {
    let id = Object::parse(source.text()).ok()?.get("session_id")?;
    Some(source.line_of(id.range_in(source.text()).start))
}

fn is_plain_name(id: &str) -> bool {
    !id.contains(['/', '\\']) && matches!(Path::new(id).components().next(), Some(Component::Normal(_)))
}

fn before_date(id: &str) -> &str {
    for (dash, _) in id.rmatch_indices('-') {
        if dash > 0 && leading_date(&id[dash + 1..]).is_some() {
            return &id[..dash];
        }
    }
    id
}
