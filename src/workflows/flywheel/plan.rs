//! The plan under review: a Flywheel spec, read leniently, or any text.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::place::{PhaseId, Places};
use crate::disk::{ReadError, Source};
use crate::report::Location;
use crate::text::json::Object;
use crate::text::words::Spanned;

const USER_WORDS_PREFIX: &str = "User feature description (verbatim, authoritative): ";

pub struct Plan {
    source: Source,
    pub user_words: Option<String>,
    pub places: Places,
    /// Where each phase is first declared.
    phase_spans: HashMap<PhaseId, Range<usize>>,
}

/// The text completes "cannot review FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("it is empty")]
    Empty,
    #[error("it is not valid JSON: {0}")]
    NotJson(serde_json::Error),
}

impl Plan {
    pub fn load(path: &Path) -> Result<Self, PlanError> {
        let source = Source::read(path)?;
        if source.text().trim().is_empty() {
            return Err(PlanError::Empty);
        }
        let must_be_json = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let spec = match serde_json::from_str::<Value>(source.text()) {
            Ok(spec) => spec,
            Err(error) if must_be_json => return Err(PlanError::NotJson(error)),
            Err(_) => Value::Null,
        };
        let user_words = spec["context"]["constraints"][0]
            .as_str()
            .and_then(|first| first.strip_prefix(USER_WORDS_PREFIX));
        let user_words = user_words
            .map(str::trim)
            .filter(|words| !words.is_empty())
            .map(str::to_owned);
        let (places, names) = match spec["phases"].as_array() {
            Some(phases) => (spec_places(phases), ids_in_spec(source.text()).unwrap_or_default()),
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
            user_words,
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

    /// The phase's line if it is known, else the file.
    pub fn location(&self, phase: Option<&PhaseId>) -> Location {
        match phase.and_then(|phase| self.phase_spans.get(phase)) {
            Some(span) => Location::span(&self.source, span.clone()),
            None => Location::path(self.path()),
        }
    }
}

fn spec_places(phases: &[Value]) -> Places {
    fn id(item: &Value) -> Option<&str> {
        item["id"].as_str()
    }
    let with_tasks = |phase| {
        Some((
            id(phase)?,
            Value::as_array(&phase["tasks"]).into_iter().flatten().filter_map(id),
        ))
    };
    Places::declared(phases.iter().filter_map(with_tasks))
}

/// The `id` of each phase, placed without its quotes.
fn ids_in_spec(text: &str) -> Option<Vec<Spanned<String>>> {
    let phases = Object::parse(text).ok()?.get("phases")?.items()?;
    let ids = phases.into_iter().filter_map(|phase| {
        let id = phase.object()?.get("id")?;
        let quoted = id.range_in(text);
        Some(Spanned::new(id.text()?.into_owned(), quoted.start + 1..quoted.end - 1))
    });
    Some(ids.collect())
}

/// Each `Phase N` that starts a line, after any marks.
fn numbered_headings(text: &str) -> Vec<Spanned<String>> {
    let pattern = Regex::new(r"(?m)^[#*0-9. -]*((?i-u:phase)[ -]?[0-9]+)").expect("the pattern is valid");
    let names = pattern.captures_iter(text).filter_map(|captures| captures.get(1));
    names
        .map(|name| Spanned::new(name.as_str().to_owned(), name.range()))
        .collect()
}
