//! The text of a table cell: how it is compared with a ticket's, and how a ticket's is written into one.

use std::collections::HashSet;

use crate::text::words::{DASHES, skip_symbols, strip_phrase};

pub const EMPHASIS: [char; 4] = ['*', '_', '`', '~'];
/// What a cell with nothing to say holds.
pub const NOTHING: &str = "—";
const REMARK_MARKS: &[&str] = &[
    "(", "[", ";", ": ", ", ", ". ", " — ", " – ", " - ", " -- ", "<!--", "<br", "（", "；", "：", "，", "。", "——",
];

/// Nothing but dashes and blanks.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || DASHES.contains(&c))
}

/// A ticket's text as one cell. Its comments are gone already, so a `<!--` that remains must not open one here.
pub fn escaped(text: &str) -> String {
    let cell = with_pipes_escaped(text);
    let parts: Vec<&str> = cell.split('`').collect();
    let is_code = |at: usize| at % 2 == 1 && at + 1 < parts.len();
    let neutral = |(at, part): (usize, &&str)| {
        if is_code(at) {
            (*part).to_owned()
        } else {
            part.replace("<!--", r"<\!--")
        }
    };
    parts.iter().enumerate().map(neutral).collect::<Vec<_>>().join("`")
}

/// Each pipe is escaped once, and nothing ends the line.
pub fn with_pipes_escaped(text: &str) -> String {
    one_line(text).replace(r"\|", "|").replace('|', r"\|")
}

pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

/// The words alone, without emphasis, escapes or extra spacing.
pub fn plain(text: &str) -> String {
    let unmarked = one_line(text).replace(|c| c == '\\' || EMPHASIS.contains(&c), "");
    unmarked.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The runs of letters and digits, in lower case.
pub fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether `new` has every word of `old`.
pub fn keeps_words(old: &str, new: &str) -> bool {
    let kept: HashSet<String> = words(new).into_iter().collect();
    words(old).iter().all(|word| kept.contains(word))
}

/// Cuts a trailing `*(note)*` from a title. The note keeps the space before it.
pub fn split_title(text: &str) -> (&str, &str) {
    let opening = [("*(", ")*"), ("_(", ")_")]
        .into_iter()
        .find(|(_, closing)| text.ends_with(closing));
    let start = opening.and_then(|(opening, _)| text.find(opening));
    text.split_at(start.map_or(text.len(), |start| text[..start].trim_end().len()))
}

/// The title alone, or with a `*(note)*`.
pub fn is_title(cell: &str, title: &str) -> bool {
    cell == title || plain(cell) == plain(title) || {
        let (shown, wanted) = (plain(split_title(cell).0), plain(split_title(title).0));
        shown == wanted
            || cell
                .strip_prefix(&escaped(title))
                .is_some_and(|rest| split_title(rest).0.is_empty())
    }
}

/// Whatever follows the title is a remark, unless it only makes the last word longer.
pub fn shows_title(cell: &str, title: &str) -> bool {
    is_title(cell, title) || {
        let (shown, wanted) = (plain(cell), plain(split_title(title).0));
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let continues_word = |rest: &str| wanted.ends_with(is_word) && rest.starts_with(is_word);
        !wanted.is_empty() && shown.strip_prefix(&wanted).is_some_and(|rest| !continues_word(rest))
    }
}

/// Whether replacing `old` with `new` drops what looks like a remark: some text that punctuation sets off.
pub fn drops_remark(old: &str, new: &str) -> bool {
    REMARK_MARKS
        .iter()
        .any(|mark| old.find(mark).is_some_and(|at| !new.contains(&old[at..])))
}

/// Cuts a priority from the remark after it, as in `High — blocks the release`.
pub fn split_priority(text: &str) -> (&str, &str) {
    let starts_remark = |&at: &usize| {
        [" — ", " – ", " - ", " ("]
            .iter()
            .any(|cut| text[at..].starts_with(cut))
    };
    let cut = text.match_indices(' ').map(|(at, _)| at).find(starts_remark);
    text.split_at(cut.map_or(text.len(), |cut| text[..cut].trim_end().len()))
}

pub fn shows_priority(cell: &str, priority: &str) -> bool {
    let shown = split_priority(cell).0;
    shown == priority || plain(shown).to_lowercase() == plain(priority).to_lowercase()
}

/// What follows `phrase` at the start of `text`, after any symbols. A letter of any script makes it another word.
pub fn after_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    strip_phrase(skip_symbols(text), phrase).filter(|rest| !rest.starts_with(char::is_alphanumeric))
}
