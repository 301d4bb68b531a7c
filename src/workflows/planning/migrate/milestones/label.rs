//! The words that name a milestone: `✅ v1.0 Core (Phases 1-2) — SHIPPED 2026-01-09`.

use std::fmt;

use crate::text::words::{self, DASHES};
use crate::workflows::planning::model::id::Version;

const SYMBOLS: [(char, Stage); 5] = [
    ('🔄', Stage::Current),
    ('🚧', Stage::Current),
    ('○', Stage::Planned),
    ('📋', Stage::Planned),
    ('✅', Stage::Shipped),
];
const WORDS: [(&str, Stage); 4] = [
    ("in progress", Stage::Current),
    ("current", Stage::Current),
    ("planned", Stage::Planned),
    ("shipped", Stage::Shipped),
];

/// In the order of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Shipped,
    Current,
    Planned,
}

#[derive(Clone, Debug, Default)]
pub struct Label {
    /// Only `## Current Milestone:` can name a milestone without one.
    pub version: Option<Version>,
    /// The version as it is spelled.
    pub spelling: String,
    pub name: String,
    pub mark: Option<Stage>,
    pub date: Option<String>,
}

impl Label {
    /// A heading or summary that starts with a version, after any symbols, tags and `Current Milestone:`.
    pub fn opener(text: &str) -> Option<Self> {
        let lead_words = ["current", "milestone"];
        let at_version = lead_words
            .iter()
            .fold(skip_decoration(text), |rest, word| words::strip_phrase(rest, word).map_or(rest, skip_decoration));
        Self::at(text, at_version)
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
        let named = || Self { name: name(start).to_owned(), ..Self::mentioned(text).unwrap_or_default() };
        Some(Self::opener(text).unwrap_or_else(named))
    }

    fn at(text: &str, at_version: &str) -> Option<Self> {
        let (version, rest) = Version::strip(at_version)?;
        // `v1.x` is no one version.
        if rest.strip_prefix('.').is_some_and(words::starts_with_word) {
            return None;
        }
        // The spelling takes in a suffix, as in `v2.0-beta` or `v0.1-v0.9`.
        let suffix = rest.strip_prefix('-').filter(|suffix| words::starts_with_word(suffix));
        let rest =
            suffix.map_or(rest, |suffix| suffix.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.'));
        let name =
            name(rest.trim_start_matches(|c: char| c.is_whitespace() || ":*_".contains(c) || DASHES.contains(&c)));
        Some(Self {
            version: Some(version),
            spelling: words::before(at_version, rest).to_owned(),
            name: name.to_owned(),
            mark: mark(text, name),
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
    words::tails(text).filter_map(|tail| tail.get(.."YYYY-MM-DD".len())).filter(is_date)
}

fn skip_decoration(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '<');
        match text.strip_prefix('<').and_then(|tag| tag.split_once('>')) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// Empty where only a status follows the version, as in `v1.0 — SHIPPED`.
fn name(text: &str) -> &str {
    let ends_name = |&(at, c): &(usize, char)| {
        let rest = &text[at..];
        let is_spaced_dash =
            || c == ' ' && rest[1..].starts_with(DASHES) && rest[1..].trim_start_matches(DASHES).starts_with(' ');
        [" (", " [", "](", "**", "<", "|"].iter().any(|end| rest.starts_with(end))
            || (at == 0 && c == '(')
            || symbol(c).is_some()
            || is_spaced_dash()
    };
    let name = text[..text.char_indices().find(ends_name).map_or(text.len(), |(at, _)| at)].trim();
    let is_status = word(name).is_some_and(|(_, rest)| !rest.contains(char::is_alphabetic));
    if is_status { &name[..0] } else { name }
}

/// The first mark. A word within the name, as in `Planned Maintenance (in progress)`, counts only if no other does.
fn mark(text: &str, name: &str) -> Option<Stage> {
    let name = words::range_in(text, name);
    let symbols = text.char_indices().filter_map(|(at, c)| Some((at, symbol(c)?)));
    let spelled = words::tails(text).filter_map(|tail| {
        let at = words::range_in(text, tail).start;
        let is_plain_word = name.contains(&at) && words::strip_phrase(tail, "current").is_some();
        word(tail).filter(|_| !is_plain_word).map(|(stage, _)| (at, stage))
    });
    symbols.chain(spelled).min_by_key(|(at, _)| (name.contains(at), *at)).map(|(_, stage)| stage)
}

fn symbol(c: char) -> Option<Stage> {
    SYMBOLS.iter().find(|(symbol, _)| *symbol == c).map(|(_, stage)| *stage)
}

fn word(text: &str) -> Option<(Stage, &str)> {
    WORDS.iter().find_map(|(word, stage)| Some((*stage, words::strip_phrase(text, word)?)))
}
