//! Recognises `**Severity:** P1` and its many spellings.

use super::markup::{Marker, after_emoji, after_number, split_emphasis};
use super::rating::Rating;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Title,
    Severity,
    Location,
    Failure,
    Fix,
    Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub word: &'static str,
    pub field: Field,
    /// A word that ordinary prose uses too. It counts only in a finding that still lacks the field.
    pub is_loose: bool,
}

/// Each field's names, then its loose ones.
const NAMES: [(Field, &[&str], &[&str]); 6] = [
    (Field::Title, &["finding", "title", "finding title"], &[]),
    (Field::Severity, &["severity", "priority", "severity level"], &["level"]),
    (
        Field::Location,
        &["location", "where", "locations"],
        &["plan location", "affects", "phase/task"],
    ),
    (
        Field::Failure,
        &["failure", "issue", "problem", "flaw"],
        &["failure mode", "description", "details", "concern"],
    ),
    (
        Field::Fix,
        &[
            "fix",
            "recommendation",
            "suggested fix",
            "proposed fix",
            "recommended fix",
        ],
        &[
            "suggestion",
            "solution",
            "proposed solution",
            "remediation",
            "remedy",
            "resolution",
            "how to fix",
            "fixes",
        ],
    ),
    (Field::Question, &["open question", "open_question"], &[]),
];

/// Longer lines are not searched for a second label.
const MAX_SHARED_LINE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    pub name: Name,
    /// The label and its value, as written.
    pub written: &'a str,
    pub value: &'a str,
    /// What stood in brackets after the name: `Finding 1 (P2):`.
    pub remark: &'a str,
    pub is_emphasised: bool,
    pub is_numbered: bool,
    /// The emphasis runs on over the value: `**Severity: P1**`.
    pub open_emphasis: &'a str,
}

impl<'a> Label<'a> {
    /// `text` is a line without its marker.
    pub fn opening(text: &'a str) -> Option<Self> {
        Self::after_marker(Marker::None, text)
    }

    /// In a heading, a bare name is a label too.
    pub fn after_marker(marker: Marker, text: &'a str) -> Option<Self> {
        let (mark, rest) = split_emphasis(after_emoji(text));
        let (mut name, rest) = Name::opening(after_emoji(rest))?;
        let numbered = after_number(rest.trim_start_matches([' ', '#']));
        match name.field {
            Field::Failure if numbered.is_some() => {
                name = Name {
                    field: Field::Title,
                    ..name
                }
            }
            Field::Title | Field::Question => {}
            _ if numbered.is_some() => return None,
            _ => {}
        }
        let (remark, rest) = split_remark(numbered.unwrap_or(rest));
        let (early_closer, rest) = split_emphasis(rest);
        let (late_remark, rest) = split_remark(rest);
        let stands_out = marker.heading_level().is_some() || !mark.is_empty();
        let rest = match rest.trim_start() {
            "" if stands_out || numbered.is_some() => "",
            rest if rest.starts_with("::") => return None,
            rest => after_separator(rest, stands_out)?,
        };
        let is_open = !mark.is_empty() && early_closer.is_empty();
        let (late_closer, after) = split_emphasis(rest.trim_start());
        let closes_late = is_open && !late_closer.is_empty() && (!rest.starts_with(' ') || after.starts_with(' '));
        Some(Self {
            name,
            written: text,
            value: if closes_late { after } else { rest }.trim(),
            remark: if remark.is_empty() { late_remark } else { remark },
            is_emphasised: stands_out,
            is_numbered: numbered.is_some(),
            open_emphasis: if is_open && !closes_late { mark } else { "" },
        })
    }

    /// A table of two columns can hold one finding: `| Severity | P1 |`. Its head may only name the columns.
    pub fn of_table_row(row: &'a str, is_head: bool) -> Option<Self> {
        let (name, value) = row.trim_matches('|').split_once('|')?;
        let (name, rest) = Name::opening(name.trim_matches([' ', '*', ':']))?;
        if !rest.is_empty() || value.contains('|') || (is_head && Rating::alone_in(value).is_none()) {
            return None;
        }
        let value = value.trim();
        Some(Self {
            name,
            written: row,
            value,
            remark: "",
            is_emphasised: true,
            is_numbered: false,
            open_emphasis: "",
        })
    }

    pub fn is_capitalised(&self) -> bool {
        self.written
            .chars()
            .find(|c| c.is_alphabetic())
            .is_some_and(char::is_uppercase)
    }

    /// The value, without the end of the label's own emphasis.
    pub fn text(&self) -> String {
        self.value.replacen(self.open_emphasis, "", 1)
    }
}

impl Name {
    /// The longest name that opens `text` as whole words, and what follows it.
    pub fn opening(text: &str) -> Option<(Self, &str)> {
        if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let names = NAMES.iter().flat_map(|&(field, firm, loose)| {
            let named = move |is_loose| move |&word| Self { word, field, is_loose };
            firm.iter().map(named(false)).chain(loose.iter().map(named(true)))
        });
        let opening = names.filter_map(|name| {
            let (head, rest) = text.split_at_checked(name.word.len())?;
            (head.eq_ignore_ascii_case(name.word) && !rest.starts_with(char::is_alphabetic)).then_some((name, rest))
        });
        opening.min_by_key(|(_, rest)| rest.len())
    }
}

fn split_remark(text: &str) -> (&str, &str) {
    let inside = text.trim_start().strip_prefix(['(', '[']);
    inside
        .and_then(|inside| inside.split_once([')', ']']))
        .unwrap_or(("", text))
}

fn after_separator(text: &str, stands_out: bool) -> Option<&str> {
    let dashed = || {
        text.strip_prefix(['—', '–'])
            .or_else(|| text.strip_prefix("- "))
            .or_else(|| text.strip_prefix("-- "))
    };
    let stopped = || {
        text.strip_prefix('.')
            .filter(|rest| stands_out && rest.starts_with('*'))
    };
    text.strip_prefix([':', '：']).or_else(dashed).or_else(stopped)
}

/// The label, and the others that share its line.
pub fn with_those_after(first: Label<'_>) -> Vec<Label<'_>> {
    let mut labels = Vec::new();
    let mut label = first;
    while label.name.field != Field::Question
        && let Some((value, next)) = split_at_next(label.value, label.name.field)
    {
        labels.push(Label { value, ..label });
        label = next;
    }
    labels.push(label);
    labels
}

/// Parts a line where another label starts: `Severity: P1 | Location: phase-2`.
///
/// `field` is the one that `text` is a value of. After a short value, such as a severity, a comma is enough; in running
/// text it takes a bar or bold type.
pub fn split_at_next(text: &str, field: Field) -> Option<(&str, Label<'_>)> {
    let is_short_value = matches!(field, Field::Severity | Field::Location);
    if text.len() > MAX_SHARED_LINE_BYTES {
        return None;
    }
    let mut in_code = false;
    text.char_indices().find_map(|(at, c)| {
        in_code ^= c == '`';
        let after = &text[at + c.len_utf8()..];
        let is_bar = matches!(c, '|' | '·' | '•');
        let is_weak =
            (is_short_value && matches!(c, ',' | ';' | '—' | '–' | '.')) || (c == ' ' && after.starts_with("**"));
        if in_code || !(is_bar || is_weak) {
            return None;
        }
        let label = Label::opening(after.trim())?;
        let has_colon = label.written[..label.written.len() - label.value.len()].contains(':');
        (!label.name.is_loose && label.name.field != Field::Question && (is_bar || has_colon))
            .then(|| (text[..at].trim_end_matches([' ', '-', '—', '–']), label))
    })
}
