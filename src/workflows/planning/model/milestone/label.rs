//! The words that name a milestone: `✅ v1.0 Core (Phases 1-2) — SHIPPED 2026-01-09`.

use std::fmt;

use super::name::{name, name_in, skip_decoration, skip_lead, strip_version};
use super::status::MilestoneStatus;
use crate::text::words;
use crate::workflows::planning::model::id::Version;

/// A milestone as one line has it.
#[derive(Clone, Debug, Default)]
pub struct MilestoneLabel {
    /// Only `## Current Milestone:` can name a milestone without one.
    pub version: Option<Version>,
    /// The version as it is spelled.
    pub spelling: String,
    pub name: String,
    pub mark: MilestoneStatus,
    pub date: Option<String>,
}

impl MilestoneLabel {
    /// Reads a heading or summary that starts with a version, after any symbols, tags and `Current Milestone:`.
    /// After `Milestone`, the version may also follow the name.
    pub fn from_heading(text: &str) -> Option<Self> {
        let (start, says_milestone) = skip_lead(text);
        if says_milestone && Version::strip(start).is_none() {
            let name = name_in(text);
            let label = Self::first_in(text)?;
            let name = name.strip_suffix(&label.spelling).unwrap_or(name).trim_end().to_owned();
            return Some(Self { name, ..label });
        }
        Self::from_version(text, start)
    }

    /// Reads the first version anywhere in a line.
    pub fn first_in(text: &str) -> Option<Self> {
        let (_, spelling) = Version::mentions(text).next()?;
        Self::from_version(text, &text[words::range_in(text, spelling).start..])
    }

    /// Reads what follows `## Current Milestone:`.
    pub fn from_current_heading(text: &str) -> Option<Self> {
        let start = skip_decoration(text);
        if start.is_empty() || words::strip_phrase(start, "none").is_some() {
            return None;
        }
        let named = || Self {
            name: name(start).to_owned(),
            ..Self::first_in(text).unwrap_or_default()
        };
        Some(Self::from_heading(text).unwrap_or_else(named))
    }

    fn from_version(text: &str, at_version: &str) -> Option<Self> {
        let (version, rest) = strip_version(at_version)?;
        Some(Self {
            version: Some(version),
            spelling: words::before(at_version, rest).to_owned(),
            name: name(rest).to_owned(),
            mark: MilestoneStatus::from_line(text),
            date: dates_in(text).max().map(str::to_owned),
        })
    }
}

impl fmt::Display for MilestoneLabel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(format!("{} {}", self.spelling, self.name).trim())
    }
}

/// Yields each `YYYY-MM-DD` in a text.
pub fn dates_in(text: &str) -> impl Iterator<Item = &str> {
    let is_date = |date: &&str| date.get(4..5) == Some("-") && date.parse::<jiff::civil::Date>().is_ok();
    words::tails(text)
        .filter_map(|tail| tail.get(.."YYYY-MM-DD".len()))
        .filter(is_date)
}
