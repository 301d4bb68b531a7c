//! Reads how far an archived plan got and how sure it was, and the confidence that `marshal.json` asks for.

use std::fmt;
use std::path::Path;

use super::layout::STATUS_FILE;
use super::reading;
use crate::disk::{Entry, Files, ReadError};
use crate::report::Location;
use crate::report::text::shortened;
use crate::text::json::{self, Node, Object};

const DEFAULT_THRESHOLD: Confidence = Confidence(95.0);

/// How sure a plan is of its request, in percent. The number is always finite.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Confidence(pub f64);

/// Keeps a fraction, as plan-marshall prints it: `47.0`.
impl fmt::Display for Confidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.0, if self.0.fract() == 0.0 { ".0" } else { "" })
    }
}

/// What the `status.json` of a plan in `archived-plans/` says.
pub struct ArchivedPlan {
    pub name: String,
    pub confidence: Confidence,
    /// This is where `status.json` states the confidence.
    pub location: Location,
    pub has_reason: bool,
    pub stopped_at_refine: bool,
}

impl ArchivedPlan {
    /// Returns `None` if `status.json` is missing, unreadable or states no confidence: old archives come in many shapes.
    pub fn load(files: &dyn Files, directory: &Entry) -> Option<Self> {
        let path = directory.path.join(STATUS_FILE);
        let text = reading::read_text(files, &path).ok()?;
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

/// Returns whether phases follow refinement, and none of them has begun.
fn stopped_at_refine(phases: &[Node]) -> bool {
    let Some(refine) = phases.iter().position(|phase| has_field(phase, "name", "2-refine")) else {
        return false;
    };
    let later = &phases[refine + 1..];
    !later.is_empty() && later.iter().all(|phase| has_field(phase, "status", "pending"))
}

fn has_field(phase: &Node, key: &str, text: &str) -> bool {
    let Some(fields) = phase.object() else { return false };
    fields.get(key).is_some_and(|value| value.is_text(text))
}

/// Falls back to the default, with a warning if the file sets something unusable.
pub fn confidence_threshold(files: &dyn Files, config: &Path, warnings: &mut Vec<String>) -> Confidence {
    configured_threshold(files, config).unwrap_or_else(|cause| {
        let default = DEFAULT_THRESHOLD.0;
        warnings.push(format!(
            "cannot use marshal.json: {cause}; the confidence threshold is taken to be {default}"
        ));
        DEFAULT_THRESHOLD
    })
}

fn configured_threshold(files: &dyn Files, config: &Path) -> Result<Confidence, Box<dyn std::error::Error>> {
    let source = match files.source(config) {
        Err(ReadError::NotFound) => return Ok(DEFAULT_THRESHOLD),
        read => read?,
    };
    let mut section = Object::parse(source.text())?;
    for key in ["plan", "phase-2-refine"] {
        let Some(inner) = section.get(key) else {
            return Ok(DEFAULT_THRESHOLD);
        };
        section = inner.object().ok_or(format!("`{key}` is not an object"))?;
    }
    let Some(value) = section.get("confidence_threshold") else {
        return Ok(DEFAULT_THRESHOLD);
    };
    match value.number() {
        Some(number) => Ok(Confidence(number)),
        None => Err(format!("`confidence_threshold` is {}, not a number", shortened(value.written())).into()),
    }
}
