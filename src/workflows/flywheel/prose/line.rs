//! What one line of an answer is, taken alone.

use super::label::{Field, Label, Name};
use super::markup::{self, Marker, words};
use super::rating::Rating;
use crate::text::words::is_among;

pub enum Line<'a> {
    Blank,
    /// `---`, or the head of a table.
    Rule,
    Label(Marker, Label<'a>),
    Section(Marker, Section),
    /// Prose, or a title.
    Text(Marker, &'a str),
}

/// A heading that names a part of the answer, not a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Findings,
    Rated(Rating),
    Questions,
    /// A summary, which may name the findings again.
    Recap,
}

#[rustfmt::skip]
const RECAP_WORDS: &[&str] = &[
    "summary", "conclusion", "conclusions", "verdict", "overall", "overview", "recap", "assessment", "recommendations",
    "next", "steps", "final", "tl", "dr",
];
#[rustfmt::skip]
const FINDINGS_WORDS: &[&str] = &[
    "review", "reviewer", "findings", "issues", "problems", "concerns", "plan", "detailed", "results", "of", "the",
    "my", "key", "found", "other", "additional", "executive", "table", "architecture", "code", "quality", "patterns",
    "performance", "data", "integrity", "elegance",
];
#[rustfmt::skip]
const QUESTION_WORDS: &[&str] = &[
    "open", "question", "questions", "for", "the", "user", "you", "author", "and", "outstanding", "remaining",
    "unresolved",
];

impl<'a> Line<'a> {
    pub fn of(line: &'a str, next: &str) -> Self {
        let (marker, text) = markup::split_marker(line);
        if text.is_empty() {
            return Self::Blank;
        }
        if is_rule(line) {
            return Self::Rule;
        }
        if text.starts_with('|') {
            return Self::of_table_row(text, next);
        }
        let label = Label::after_marker(marker, text);
        match (label, Section::of(marker, text)) {
            (Some(label), Some(Section::Questions)) if !label.value.is_empty() => Self::Label(marker, label),
            (_, Some(Section::Questions)) => Self::Section(marker, Section::Questions),
            (Some(label), section) if marker.heading_level().is_none() || section.is_none() => {
                Self::Label(marker, label)
            }
            (_, Some(section)) => Self::Section(marker, section),
            (_, None) => Self::Text(marker, text),
        }
    }

    /// A table of two columns can hold one finding: `| Severity | P1 |`. Any other is text.
    fn of_table_row(row: &'a str, next: &str) -> Self {
        let cells = row.trim_matches('|').split_once('|').filter(|(_, value)| !value.contains('|'));
        let bare = |cell: &'a str| {
            let named = Name::opening(cell.trim_matches([' ', '*', ':']));
            named.filter(|(_, rest)| rest.is_empty()).map(|(name, _)| name)
        };
        let label = cells.filter(|(_, value)| bare(value).is_none()).and_then(|(name, value)| {
            let (name, value) = (bare(name)?, value.trim());
            Some(Label {
                name,
                written: row,
                value,
                remark: "",
                is_emphasised: true,
                is_numbered: false,
                open_emphasis: "",
            })
        });
        let is_head = is_rule(next) && next.contains('|');
        match label {
            Some(label)
                if !is_head || (label.name.field == Field::Severity && Rating::alone_in(label.value).is_some()) =>
            {
                Self::Label(Marker::None, label)
            }
            _ if is_head => Self::Rule,
            _ => Self::Text(Marker::Bullet, row),
        }
    }
}

impl Section {
    fn of(marker: Marker, text: &str) -> Option<Self> {
        let is_heading = marker.heading_level().is_some();
        let text = markup::after_emoji(text);
        let stands_out = is_heading || text.ends_with(':') || (text.starts_with("**") && text.ends_with("**"));
        if marker == Marker::Bullet && !stands_out {
            return None;
        }
        let named = || words(text).filter(|word| word.parse::<u8>().is_err());
        let has = |list: &[&str]| named().any(|word| is_among(word, list));
        if named().all(|word| is_among(word, QUESTION_WORDS))
            && has(&["question", "questions"])
            && (stands_out || has(&["open"]))
        {
            return Some(Self::Questions);
        }
        if !stands_out {
            return None;
        }
        if let Some(rating) = Rating::alone_in(text) {
            return Some(Self::Rated(rating));
        }
        if !named().all(|word| is_among(word, RECAP_WORDS) || is_among(word, FINDINGS_WORDS)) {
            return None;
        }
        if has(RECAP_WORDS) {
            return Some(Self::Recap);
        }
        has(&["review", "findings", "issues", "problems", "concerns"]).then_some(Self::Findings)
    }
}

fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| matches!(c, '-' | '*' | '_' | '=' | '─' | '━' | '═' | '—');
    line.chars().all(|c| is_stroke(c) || matches!(c, ' ' | '\t' | '|' | ':'))
        && line.matches(is_stroke).nth(2).is_some()
}
