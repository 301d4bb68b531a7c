//! Towline's logs: what its hooks did, and what was decided.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::disk::reader::{Case, Listing, Reader};
use crate::disk::{Entry, Source};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::limits::MAX_JSON_BYTES;
use crate::workflows::planning::model::profile::Mode;

pub const RECENT_HOOK_LINES: usize = 20;
const RECENT_DECISIONS: usize = 5;

/// The hook log tells which of Towline's recent hooks failed.
#[derive(Clone, Debug, Default)]
pub enum HookLog {
    #[default]
    Absent,
    /// This holds the file's name.
    Unreadable(String),
    Read {
        source: Arc<Source>,
        failures: Vec<HookFailure>,
    },
}

/// A failure is a line of the hook log that reports an error.
#[derive(Clone, Debug)]
pub struct HookFailure {
    pub line: usize,
    pub message: Option<String>,
}

/// A decision is one record of `logs/decisions.jsonl`.
#[derive(Clone, Debug)]
pub struct Decision {
    pub date: Option<String>,
    pub summary: String,
    pub phase: Option<String>,
}

/// Yields the files `hooks*.jsonl`, oldest first.
pub fn hook_files(logs: &Listing) -> impl Iterator<Item = &Entry> {
    logs.files()
        .filter(|file| file.name().starts_with("hooks") && file.name().ends_with(".jsonl"))
}

impl HookLog {
    pub fn load(reader: &Reader, logs: &Listing, mode: Mode) -> Self {
        let is_dated = |file: &&Entry| file.name().starts_with("hooks-2");
        let mut file = logs.find("hooks.jsonl", mode.case());
        if file.is_none() && mode == Mode::Native {
            file = hook_files(logs).filter(is_dated).last();
        }
        let Some(file) = file else { return Self::Absent };
        let Some(source) = reader.read(&file.path) else {
            return Self::Unreadable(file.name().into_owned());
        };
        let mut recent = VecDeque::new();
        for line in source.lines().filter(|line| !line.text.trim().is_empty()) {
            if recent.len() == RECENT_HOOK_LINES {
                recent.pop_front();
            }
            recent.push_back(line);
        }
        let failures = recent
            .iter()
            .filter_map(|line| hook_failure(line.number, &object(line.text)?))
            .collect();
        Self::Read { source, failures }
    }
}

/// Returns the last few decisions, in file order.
pub fn decisions(reader: &Reader, logs: &Listing) -> Vec<Decision> {
    let file = logs.find("decisions.jsonl", Case::Any);
    let Some(source) = file.and_then(|file| reader.read(&file.path)) else {
        return Vec::new();
    };
    let newest_first = source.text().lines().rev().filter_map(|line| decision(&object(line)?));
    let mut recent: Vec<_> = newest_first.take(RECENT_DECISIONS).collect();
    recent.reverse();
    recent
}

fn hook_failure(line: usize, record: &Map<String, Value>) -> Option<HookFailure> {
    let failed = |key: &str| matches!(text(record, key).as_deref(), Some("error" | "unlink-failed"));
    let message = ["error", "message", "reason"].iter().find_map(|key| text(record, key));
    let has_failed = failed("result") || failed("decision");
    has_failed.then_some(HookFailure { line, message })
}

fn decision(record: &Map<String, Value>) -> Option<Decision> {
    let phase = text(record, "phase").map(|phase| PhaseId::parse(&phase).map_or(phase, |id| id.to_string()));
    Some(Decision {
        date: text(record, "date"),
        summary: text(record, "summary")?,
        phase,
    })
}

/// A line that was torn by a crash, or runs on past all reason, is no record.
fn object(line: &str) -> Option<Map<String, Value>> {
    if line.len() > MAX_JSON_BYTES || !line.trim_start().starts_with('{') {
        return None;
    }
    serde_json::from_str(line).ok()
}

fn text(record: &Map<String, Value>, key: &str) -> Option<String> {
    match record.get(key)? {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
