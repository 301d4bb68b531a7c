//! Reads the ids with which tasks start. They are compared as written.

use crate::text::words::{self, before, starts_with_digit, starts_with_word};

/// These join the ids of an item that speaks of several tasks.
const JOINERS: &[&str] = &[
    "-", "–", "—", "~", "..", "/", ",", "，", "、", "&", "+", "→", "and ", "to ",
];

/// The form that a workflow's task ids have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskNumbering {
    /// Ids look like `T012`, `T-012`, `T012.1`, `T012a` or `T012-fix`.
    SpecKit,
    /// Ids look like `2.`, `2.1`, `2.1.3` or `2.1a`.
    Kiro,
}

impl TaskNumbering {
    /// Returns the id that `text` starts with, and the rest.
    pub fn split(self, text: &str) -> Option<(&str, &str)> {
        match self {
            Self::SpecKit => split_t_number(text).filter(|(_, rest)| !names_second_task(rest)),
            Self::Kiro => split_outline_number(text),
        }
    }

    /// Returns the id that `text` starts with, whatever follows it.
    pub fn first_id(self, text: &str) -> Option<&str> {
        let rest = match self {
            Self::SpecKit => skip_t_number(text)?,
            Self::Kiro => skip_dotted_number(text)?,
        };
        Some(before(text, rest))
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::SpecKit => "- [ ] T001 Create the table",
            Self::Kiro => "- [ ] 1. Create the table",
        }
    }
}

fn split_t_number(text: &str) -> Option<(&str, &str)> {
    let mut rest = skip_t_number(text)?;
    // `T012-fix` is an id of the writer's own, and not T012 again.
    while let Some(suffix) = rest.strip_prefix(['-', '_'])
        && starts_with_word(suffix)
    {
        if starts_with_digit(suffix) || skip_t_number(suffix).is_some() {
            return None;
        }
        rest = suffix.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    }
    Some((before(text, rest), rest))
}

fn skip_t_number(text: &str) -> Option<&str> {
    let after_t = text.strip_prefix('T')?;
    skip_dotted_number(after_t.strip_prefix('-').unwrap_or(after_t))
}

/// Returns whether the text after an id goes on to a second task, as in `T001-T004` or `T001/2`.
fn names_second_task(rest: &str) -> bool {
    if rest.strip_prefix(['–', '~', '/']).is_some_and(starts_with_digit) {
        return true;
    }
    let rest = rest.trim_start_matches(['*', ' ']);
    let after_joiner = JOINERS.iter().find_map(|joiner| words::strip_prefix(rest, joiner));
    after_joiner.is_some_and(|next| split_t_number(next.trim_start_matches(['*', ' ', '.'])).is_some())
}

fn split_outline_number(text: &str) -> Option<(&str, &str)> {
    let rest = skip_dotted_number(text)?;
    let id = before(text, rest);
    // Without a dot, the number is the first word of a sentence.
    (id.contains('.') || rest.starts_with('.')).then_some((id, rest))
}

/// Skips numbers joined by dots, each perhaps with a small letter. They must end a word.
fn skip_dotted_number(text: &str) -> Option<&str> {
    let mut rest = text;
    loop {
        rest = words::number(rest)?.1;
        rest = rest.strip_prefix(|c: char| c.is_ascii_lowercase()).unwrap_or(rest);
        match rest.strip_prefix('.') {
            Some(next) if starts_with_digit(next) => rest = next,
            _ if starts_with_word(rest) => return None,
            _ => return Some(rest),
        }
    }
}
