//! `HANDOFF.json`, in which a paused session tells the next one where to resume.

use std::path::PathBuf;

use crate::disk::Source;
use crate::disk::reader::{Case, Listing, Reader};
use crate::report::Location;
use crate::text::json::{Invalid, Object};
use crate::text::words::{self, without_project_code};
use crate::workflows::planning::model::id::PhaseId;

pub const FILE_NAME: &str = "HANDOFF.json";
/// The same pause in prose, in the phase's directory.
pub const NOTE_NAME: &str = ".continue-here.md";

/// A handoff names the phase in which a session paused.
#[derive(Clone, Debug)]
pub struct Handoff {
    pub phase: PhaseId,
    pub location: Location,
}

impl Handoff {
    /// Returns `None` if the pause was in no phase.
    pub fn parse(source: &Source) -> Result<Option<Self>, Invalid> {
        let Some(node) = Object::parse(source.text())?.get("phase") else {
            return Ok(None);
        };
        let written = node.text().unwrap_or(node.written().into());
        let id = words::strip_phrase(&written, "phase").map_or(&*written, words::skip_symbols);
        let location = Location::span(source, node.range_in(source.text()));
        Ok(PhaseId::strip(without_project_code(id)).map(|(phase, _)| Self { phase, location }))
    }
}

/// A phase directory's note, unless it was emptied and so leads nowhere.
pub fn note_in(reader: &Reader, directory: &Listing) -> Option<PathBuf> {
    let note = reader.read(&directory.find(NOTE_NAME, Case::Any)?.path)?;
    (!note.text().trim().is_empty()).then(|| note.path().to_owned())
}
