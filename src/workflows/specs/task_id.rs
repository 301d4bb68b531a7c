//! The ids with which tasks start. They are compared as written.

use crate::text::words::{self, before, starts_with_digit, starts_with_word};

/// What joins the ids of an item that speaks of several tasks.
const JOINERS: &[&str] = &[
    "-", "–", "—", "~", "..", "/", ",", "，", "、", "&", "+", "→", "and ", "to ",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// `T012`, `T-012`, `T012.1`, `T012a`.
    SpecKit,
    /// `2.`, `2.1`, `2.1.3`, `2.1a`.
    Kiro,
}

impl Numbering {
    /// The id that `text` starts with, and the rest.
    pub fn split(self, text: &str) -> Option<(&str, &str)> {
        match self {
            Self::SpecKit => split_t_number(text).filter(|(_, rest)| !names_another(rest)),
            Self::Kiro => split_outline_number(text),
        }
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::SpecKit => "- [ ] T001 Create the table",
            Self::Kiro => "- [ ] 1. Create the table",
        }
    }
}

fn split_t_number(text: &str) -> Option<(&str, &str)> {
    let after_t = text.strip_prefix('T')?;
    let rest = skip_dotted_number(after_t.strip_prefix('-').unwrap_or(after_t))?;
    // `T012-fix` is an id of the writer's own, and not T012 again.
    let goes_on = rest.strip_prefix(['-', '_']).is_some_and(starts_with_word);
    (!goes_on).then_some((before(text, rest), rest))
}

fn names_another(rest: &str) -> bool {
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
        match rest.strip_prefix('.').filter(|next| starts_with_digit(next)) {
            Some(next) => rest = next,
            None => return (!starts_with_word(rest)).then_some(rest),
        }
    }
}
