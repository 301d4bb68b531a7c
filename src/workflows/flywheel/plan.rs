//! The plan under review: a Flywheel spec, read leniently, or any text.

use std::collections::HashMap;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::place::{PhaseId, Places};
use crate::disk::{ReadError, Source};
use crate::report::Location;

const USER_WORDS_PREFIX: &str = "User feature description (verbatim, authoritative): ";

pub struct Plan {
    source: Source,
    pub user_words: Option<String>,
    pub places: Places,
    phase_locations: HashMap<PhaseId, Location>,
}

/// The text completes "cannot review FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("it is empty")]
    Empty,
    #[error("it holds NUL bytes, so it is not text; save it as UTF-8")]
    NotText,
    #[error("it is not valid JSON: {0}")]
    NotJson(serde_json::Error),
}

impl Plan {
    pub fn load(path: &Path) -> Result<Self, PlanError> {
        let source = Source::read(path)?;
        if source.text().trim().is_empty() {
            return Err(PlanError::Empty);
        }
        if source.text().contains('\0') {
            return Err(PlanError::NotText);
        }
        let must_be_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let spec = match serde_json::from_str::<Value>(source.text()) {
            Ok(spec) => spec,
            Err(error) if must_be_json => return Err(PlanError::NotJson(error)),
            Err(_) => Value::Null,
        };
        let user_words =
            spec["context"]["constraints"][0].as_str().and_then(|first| first.strip_prefix(USER_WORDS_PREFIX));
        let user_words = user_words.map(str::trim).filter(|words| !words.is_empty()).map(str::to_owned);
        let (places, mentions) = match spec["phases"].as_array() {
            Some(phases) => (spec_places(phases), ID_IN_JSON),
            None => (Places::Numbered, NUMBERED_HEADING),
        };
        Ok(Self { phase_locations: first_mentions(&source, mentions, &places), source, user_words, places })
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn path(&self) -> &Path {
        self.source.path()
    }

    /// The phase's line if it is known, else the file.
    pub fn location(&self, phase: Option<&PhaseId>) -> Location {
        let known = phase.and_then(|phase| self.phase_locations.get(phase));
        known.cloned().unwrap_or_else(|| Location::path(self.path()))
    }
}

const ID_IN_JSON: &str = r#""id"[ \t\r\n]*:[ \t\r\n]*"([^"\n]+)""#;
const NUMBERED_HEADING: &str = r"(?m)^[#*0-9. -]*((?i-u:phase)[ -]?[0-9]+)";
/// Finding a line's excerpt takes time in proportion to the line, and a spec may be one line.
const MAX_LOCATED_PHASES: usize = 200;

fn spec_places(phases: &[Value]) -> Places {
    fn id(item: &Value) -> Option<&str> {
        item["id"].as_str()
    }
    let with_tasks = |phase| Some((id(phase)?, Value::as_array(&phase["tasks"]).into_iter().flatten().filter_map(id)));
    Places::declared(phases.iter().filter_map(with_tasks))
}

fn first_mentions(source: &Source, pattern: &str, places: &Places) -> HashMap<PhaseId, Location> {
    let mut locations = HashMap::new();
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    for mention in pattern.captures_iter(source.text()).filter_map(|captures| captures.get(1)) {
        if let Some(phase) = places.phase_named(mention.as_str()) {
            locations.entry(phase).or_insert_with(|| Location::span(source, mention.range()));
        }
        if locations.len() == MAX_LOCATED_PHASES {
            break;
        }
    }
    locations
}
