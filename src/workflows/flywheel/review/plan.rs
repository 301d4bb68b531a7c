//! Loads the plan under review: a Flywheel spec, read leniently, or any text.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{bail, ensure};
use regex::Regex;
use serde_json::Value;

use super::place::{Places, PlanPhaseId};
use crate::disk::Source;
use crate::report::Location;
use crate::text::json::Object;
use crate::text::words::Spanned;

const USER_WORDS_PREFIX: &str = "User feature description (verbatim, authoritative): ";

/// The text of the plan under review, and the places in it.
pub struct ReviewedPlan {
    source: Source,
    pub user_words: Option<String>,
    pub places: Places,
    /// These say where each phase is first declared.
    phase_spans: HashMap<PlanPhaseId, Range<usize>>,
}

impl ReviewedPlan {
    /// Reads the plan. The text of an error completes "cannot review FILE: ...".
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let source = Source::read(path)?;
        ensure!(!source.is_blank(), "it is empty");
        let must_be_json = path.extension().unwrap_or_default().eq_ignore_ascii_case("json");
        let spec = match serde_json::from_str::<Value>(source.text()) {
            Ok(spec) => spec,
            Err(error) if must_be_json => bail!("it is not valid JSON: {error}"),
            Err(_) => Value::Null,
        };
        let (places, names) = match spec["phases"].as_array() {
            Some(phases) => (Places::declared(phases), ids_in_spec(source.text()).unwrap_or_default()),
            None => (Places::Numbered, numbered_headings(source.text())),
        };
        let mut phase_spans = HashMap::new();
        for name in names {
            if let Some(phase) = places.phase_named(&name.value) {
                phase_spans.entry(phase).or_insert(name.span);
            }
        }
        Ok(Self {
            source,
            user_words: user_words(&spec),
            places,
            phase_spans,
        })
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn path(&self) -> &Path {
        self.source.path()
    }

    /// Returns the phase's line if it is known, or else the file.
    pub fn location(&self, phase: Option<&PlanPhaseId>) -> Location {
        match phase.and_then(|phase| self.phase_spans.get(phase)) {
            Some(span) => Location::span(&self.source, span.clone()),
            None => Location::path(self.path()),
        }
    }
}

/// Returns the user's own description of the feature, which Flywheel keeps as the first constraint.
fn user_words(spec: &Value) -> Option<String> {
    let constraint = spec["context"]["constraints"][0].as_str()?;
    let words = constraint.strip_prefix(USER_WORDS_PREFIX)?.trim();
    if words.is_empty() { None } else { Some(words.to_owned()) }
}

/// Returns the `id` of each phase, with a span that leaves out its quotes.
fn ids_in_spec(text: &str) -> Option<Vec<Spanned<String>>> {
    let phases = Object::parse(text).ok()?.get("phases")?.items()?;
    let ids = phases.into_iter().filter_map(|phase| {
        let id = phase.object()?.get("id")?;
        let quoted = id.range_in(text);
        Some(Spanned::new(id.text()?.into_owned(), quoted.start + 1..quoted.end - 1))
    });
    Some(ids.collect())
}

/// Returns each `Phase N` that starts a line, after any marks.
fn numbered_headings(text: &str) -> Vec<Spanned<String>> {
    let pattern = Regex::new(r"(?m)^[#*0-9. -]*((?i-u:phase)[ -]?[0-9]+)").expect("the pattern is valid");
    let names = pattern.captures_iter(text).filter_map(|captures| captures.get(1));
    names
        .map(|name| Spanned::new(name.as_str().to_owned(), name.range()))
        .collect()
}
