//! The words that name a milestone: `✅ v1.0 Core (Phases 1-2) — SHIPPED 2026-01-09`.

use std::fmt;

use super::mark::Mark;
use super::name::{name, name_in, skip_decoration, skip_lead, strip_version};
use crate::text::words;
use crate::workflows::planning::model::id::Version;

/// A milestone as one line has it.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// Only `## Current Milestone:` can name a milestone without one.
    pub version: Option<Version>,
    /// The version as it is spelled.
    pub spelling: String,
    pub name: String,
    pub mark: Mark,
    pub date: Option<String>,
}

impl Label {
    /// A heading or summary that starts with a version, after any symbols, tags and `Current Milestone:`.
    /// After `Milestone`, the version may also follow the name.
    pub fn opener(text: &str) -> Option<Self> {
        let (start, says_milestone) = skip_lead(text);
        if says_milestone && Version::strip(start).is_none() {
            let name = name_in(text);
            let label = Self::mentioned(text)?;
            let name = name.strip_suffix(&label.spelling).unwrap_or(name).trim_end().to_owned();
            return Some(Self { name, ..label });
        }
        Self::at(text, start)
    }

    /// The first version anywhere in a line.
    pub fn mentioned(text: &str) -> Option<Self> {
        let (_, spelling) = Version::mentions(text).next()?;
        Self::at(text, &text[words::range_in(text, spelling).start..])
    }

    /// What follows `## Current Milestone:`.
    pub fn current(text: &str) -> Option<Self> {
        let start = skip_decoration(text);
        if start.is_empty() || words::strip_phrase(start, "none").is_some() {
            return None;
        }
        let named = || Self {
            name: name(start).to_owned(),
            ..Self::mentioned(text).unwrap_or_default()
        };
        Some(Self::opener(text).unwrap_or_else(named))
    }

    fn at(text: &str, at_version: &str) -> Option<Self> {
        let (version, rest) = strip_version(at_version)?;
        Some(Self {
            version: Some(version),
            spelling: words::before(at_version, rest).to_owned(),
            name: name(rest).to_owned(),
            mark: Mark::of(text),
            date: dates(text).max().map(str::to_owned),
        })
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(format!("{} {}", self.spelling, self.name).trim())
    }
}

/// Each `YYYY-MM-DD` in a text.
pub fn dates(text: &str) -> impl Iterator<Item = &str> {
    let is_date = |date: &&str| date.get(4..5) == Some("-") && date.parse::<jiff::civil::Date>().is_ok();
    words::tails(text)
        .filter_map(|tail| tail.get(.."YYYY-MM-DD".len()))
        .filter(is_date)
}
