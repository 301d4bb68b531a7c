//! The workflow's `config.json`.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::disk::Source;
use crate::report::Location;
use crate::text::json::{self, Object};
use crate::text::markdown::{Markdown, conflict_line};
use crate::workflows::planning::model::profile::Mode;

/// This is the workflow's `config.json`, whether it parses or not.
#[derive(Debug)]
pub struct WorkflowConfig {
    pub source: Arc<Source>,
    /// This is a JSON object, or says why the file is none.
    pub parsed: Result<Value, SyntaxError>,
}

/// This tells why `config.json` is no JSON object, and where.
#[derive(Debug)]
pub struct SyntaxError {
    pub message: String,
    pub location: Location,
}

impl WorkflowConfig {
    pub fn parse(source: Arc<Source>, mode: Mode) -> Self {
        let text = match conflict_line(&source) {
            Some(_) if mode == Mode::Native => first_side(&source).into(),
            _ => Cow::Borrowed(source.text()),
        };
        let parsed = match serde_json::from_str::<Value>(&text) {
            Ok(value) if value.is_object() => Ok(value),
            Ok(_) => Err(SyntaxError {
                message: "expected an object".into(),
                location: Location::line(&source, 1),
            }),
            Err(error) => Err(SyntaxError::new(&source, &error)),
        };
        Self { parsed, source }
    }

    /// Returns the value of a dotted key such as `github.issue_mode`, if the file parses.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let mut value = self.parsed.as_ref().ok()?;
        for part in key.split('.') {
            value = value.get(part)?;
        }
        Some(value)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// Returns where a dotted key is written or, if it is absent, the nearest object that would hold it.
    pub fn locate(&self, key: &str) -> Location {
        let text = self.source.text();
        let start = text.find('{').unwrap_or(0);
        let mut span = start..start + 1;
        let mut object = Object::parse(text).ok();
        for part in key.split('.') {
            let members = object.as_ref().map_or(&[][..], Object::members);
            let Some(&(name, value)) = members.iter().rfind(|(name, _)| name.is_text(part)) else {
                break;
            };
            span = name.range_in(text);
            object = value.object();
        }
        Location::span(&self.source, span)
    }
}

impl SyntaxError {
    fn new(source: &Source, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default();
        let message = message.replace("recursion limit exceeded", "it is nested more than 128 levels deep");
        Self {
            message,
            location: Location::span(source, json::place_of_error(source, error)),
        }
    }
}

/// Returns the text with only the first side of each merge conflict.
fn first_side(source: &Source) -> String {
    let markdown = Markdown::parse(source);
    markdown.lines().flat_map(|line| [line.text, "\n"]).collect()
}
