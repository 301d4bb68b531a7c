//! `HANDOFF.json` and `.continue-here.md`, in which a paused session tells the next one where to resume.

use std::sync::Arc;

use crate::disk::Source;
use crate::disk::reader::{Case, Listing, Reader};
use crate::report::Location;
use crate::text::frontmatter::Frontmatter;
use crate::text::json::{Invalid, Object};
use crate::text::words::{self, without_project_code};
use crate::workflows::planning::model::id::PhaseId;

pub const FILE_NAME: &str = "HANDOFF.json";
/// This file tells of the same pause in prose, in the phase's directory or beside STATE.md.
pub const NOTE_NAME: &str = ".continue-here.md";

/// A handoff names the phase in which a session paused.
#[derive(Clone, Debug)]
pub struct Handoff {
    pub phase: PhaseId,
    /// This is what stands before the number, as the `OPS-` of `OPS-01`.
    pub code: String,
    pub location: Location,
    pub source: Arc<Source>,
}

impl Handoff {
    /// Returns `None` if the pause was in no phase.
    pub fn parse(source: &Arc<Source>) -> Result<Option<Self>, Invalid> {
        let Some(node) = Object::parse(source.text())?.get("phase") else {
            return Ok(None);
        };
        let written = node.text().unwrap_or(node.written().into());
        let location = Location::span(source, node.range_in(source.text()));
        Ok(Self::naming(&written, location, source))
    }

    /// Reads a note that lies beside STATE.md, whose frontmatter names the phase.
    pub fn parse_note(source: &Arc<Source>) -> Option<Self> {
        let frontmatter = Frontmatter::parse(source.text());
        let phase = frontmatter.scalar("phase")?;
        Self::naming(&phase.value, Location::span(source, phase.span.clone()), source)
    }

    fn naming(written: &str, location: Location, source: &Arc<Source>) -> Option<Self> {
        let with_code = words::strip_phrase(written, "phase").map_or(written, words::skip_symbols);
        let id = without_project_code(with_code);
        Some(Self {
            phase: PhaseId::strip(id)?.0,
            code: words::before(with_code, id).to_owned(),
            location,
            source: Arc::clone(source),
        })
    }
}

/// Returns a directory's note, unless it was emptied and so leads nowhere.
pub fn note_in(reader: &Reader, directory: &Listing) -> Option<Arc<Source>> {
    let note = reader.read(&directory.find(NOTE_NAME, Case::Any)?.path)?;
    (!note.is_blank()).then_some(note)
}
