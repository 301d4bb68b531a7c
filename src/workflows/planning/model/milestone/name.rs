//! Takes a milestone's line apart: its lead, its version, its name, and the symbols and words that end the name.

use crate::text::vocabulary::Meaning;
use crate::text::words::{self, DASHES};
use crate::workflows::planning::model::id::Version;

/// These words are said of milestones alone.
const MILESTONE_WORDS: [(Meaning, &[&str]); 3] = [
    (Meaning::Done, &["archived"]),
    (Meaning::UnderWay, &["current"]),
    (Meaning::NotStarted, &["in planning", "upcoming"]),
];

/// Finds the name on a milestone's line. It is empty if neither a version nor `Milestone:` comes before it.
pub(super) fn name_in(text: &str) -> &str {
    match skip_lead(text) {
        (start, true) if Version::strip(start).is_none() => name(start),
        (start, _) => strip_version(start).map_or(&text[..0], |(_, rest)| name(rest)),
    }
}

/// Skips symbols, tags and `Current Milestone:`, and tells whether that names a milestone: `Milestone 2: Sync`.
pub(super) fn skip_lead(text: &str) -> (&str, bool) {
    let start = skip_decoration(text);
    let start = words::strip_phrase(start, "current").map_or(start, skip_decoration);
    let Some(rest) = words::strip_phrase(start, "milestone") else {
        return (start, false);
    };
    match rest
        .trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit())
        .strip_prefix(':')
    {
        Some(named) => (skip_decoration(named), true),
        None => (skip_decoration(rest), false),
    }
}

pub(super) fn strip_version(text: &str) -> Option<(Version, &str)> {
    let (version, rest) = Version::strip(text)?;
    // `v1.x` is no one version.
    if rest.strip_prefix('.').is_some_and(words::starts_with_word) {
        return None;
    }
    // The spelling takes in a suffix, as in `v2.0-beta` or `v0.1-v0.9`.
    match rest.strip_prefix('-').filter(|suffix| words::starts_with_word(suffix)) {
        Some(suffix) => Some((
            version,
            suffix.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.'),
        )),
        None => Some((version, rest)),
    }
}

pub(super) fn skip_decoration(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '<');
        match text.strip_prefix('<').and_then(|tag| tag.split_once('>')) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// Returns the name that `text` starts with. It is empty where only a status follows the version, as in `v1.0 — SHIPPED`.
pub(super) fn name(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || ":*_".contains(c) || DASHES.contains(&c));
    let mut name = text;
    for (offset, c) in text.char_indices() {
        let rest = &text[offset..];
        let is_spaced_dash =
            c == ' ' && rest[1..].starts_with(DASHES) && rest[1..].trim_start_matches(DASHES).starts_with(' ');
        let is_markup = [" (", " [", "](", "**", "<", "|"]
            .iter()
            .any(|end| rest.starts_with(end));
        if is_markup || is_spaced_dash || (offset == 0 && c == '(') || symbol(c).is_some() {
            name = &text[..offset];
            break;
        }
    }
    let name = name.trim();
    let is_status = strip_status(name).is_some_and(|(_, rest)| !rest.contains(char::is_alphabetic));
    if is_status { &name[..0] } else { name }
}

pub(super) fn symbol(c: char) -> Option<Meaning> {
    if matches!(c, '○' | '📋') {
        Some(Meaning::NotStarted)
    } else {
        Meaning::of_mark(c)
    }
}

/// Gives the meaning of the status word that `text` starts with, and the rest.
pub(super) fn strip_status(text: &str) -> Option<(Meaning, &str)> {
    if let Some(status) = Meaning::strip(text) {
        return Some(status);
    }
    for (meaning, phrases) in MILESTONE_WORDS {
        if let Some(rest) = words::strip_any(text, phrases) {
            return Some((meaning, rest));
        }
    }
    None
}
