//! An archived plan, reduced to how far it got and how sure it was.

use std::fmt;

use super::json_file;
use super::status::{Phase, STATUS_FILE};
use crate::disk::{Entry, Files};
use crate::report::Location;
use crate::text::json::{self, Node, Object};

/// How sure a plan is of its request, in percent. Always finite.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Confidence(pub f64);

/// Keeps a fraction, as plan-marshall prints it: `47.0`.
impl fmt::Display for Confidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.0, if self.0.fract() == 0.0 { ".0" } else { "" })
    }
}

pub struct Archive {
    pub name: String,
    pub confidence: Confidence,
    /// Where `status.json` states the confidence.
    pub location: Location,
    pub has_reason: bool,
    pub stopped_at_refine: bool,
}

impl Archive {
    /// `None` when `status.json` is missing, unreadable or states no confidence: old archives come in many shapes.
    pub fn load(files: &dyn Files, directory: &Entry) -> Option<Self> {
        let path = directory.path.join(STATUS_FILE);
        let text = json_file::read_text(files, &path).ok()?;
        let status = Object::parse(&text).ok()?;
        let metadata = status.get("metadata")?.object()?;
        let confidence = metadata.get("confidence")?;
        let range = confidence.range_in(&text);
        let (number, line) = json::line_at(&text, range.start);
        let marked = range.start - line.start..range.end - line.start;
        Some(Self {
            name: directory.name().into_owned(),
            confidence: Confidence(confidence.number()?),
            location: Location::in_line(path, number, &text[line], marked),
            has_reason: metadata.get("archived_reason").is_some_and(|reason| !reason.is_falsy()),
            stopped_at_refine: stopped_at_refine(&status.get("phases")?.items()?),
        })
    }
}

/// Phases follow refinement, and none of them has begun.
fn stopped_at_refine(phases: &[Node]) -> bool {
    let says = |phase: &Node, key, text| {
        phase
            .object()
            .and_then(|it| it.get(key))
            .is_some_and(|it| it.is_text(text))
    };
    let refine = phases
        .iter()
        .position(|phase| says(phase, "name", Phase::Refine.name()));
    let later = refine.map(|at| &phases[at + 1..]).unwrap_or_default();
    !later.is_empty() && later.iter().all(|phase| says(phase, "status", "pending"))
}
