//! Compares the text of a table cell with a ticket's, and writes a ticket's text as a cell.

use std::collections::HashSet;

use crate::text::words::{self, DASHES, skip_symbols, strip_phrase};

pub const EMPHASIS: [char; 4] = ['*', '_', '`', '~'];
/// A cell with nothing to say holds this.
pub const NOTHING: &str = "—";
/// These open and close a note in italics and brackets.
pub const ITALIC_NOTE_MARKS: [(&str, &str); 2] = [("*(", ")*"), ("_(", ")_")];
const REMARK_MARKS: &[&str] = &[
    "(", "[", ";", ": ", ", ", ". ", " — ", " – ", " - ", " -- ", "<!--", "<br", "（", "；", "：", "，", "。", "——",
];

/// Whether the text is nothing but dashes and blanks.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || DASHES.contains(&c))
}

/// Writes a ticket's text as one cell. Its comments are gone already, so a `<!--` that remains must not open one here.
pub fn escaped(text: &str) -> String {
    let mut parts: Vec<String> = with_pipes_escaped(text).split('`').map(str::to_owned).collect();
    let last = parts.len() - 1;
    for (position, part) in parts.iter_mut().enumerate() {
        let is_between_backticks = position % 2 == 1 && position < last;
        if !is_between_backticks {
            *part = part.replace("<!--", r"<\!--");
        }
    }
    parts.join("`")
}

/// Returns the text on one line, with each pipe escaped once.
pub fn with_pipes_escaped(text: &str) -> String {
    one_line(text).replace(r"\|", "|").replace('|', r"\|")
}

pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

/// Returns the words alone, without emphasis, escapes or extra spacing.
pub fn plain(text: &str) -> String {
    let unmarked = one_line(text).replace(|c| c == '\\' || EMPHASIS.contains(&c), "");
    unmarked.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Returns the runs of letters and digits, in lower case.
pub fn words(text: &str) -> Vec<String> {
    words::words(text).map(str::to_lowercase).collect()
}

/// Whether `new` has every word of `old`.
pub fn keeps_words(old: &str, new: &str) -> bool {
    let kept: HashSet<String> = words(new).into_iter().collect();
    words(old).iter().all(|word| kept.contains(word))
}

/// Cuts a trailing `*(note)*` from a title. The note keeps the space before it.
pub fn split_title(text: &str) -> (&str, &str) {
    for (opening, closing) in ITALIC_NOTE_MARKS {
        if text.ends_with(closing)
            && let Some(start) = text.find(opening)
        {
            return text.split_at(text[..start].trim_end().len());
        }
    }
    text.split_at(text.len())
}

/// Whether the cell holds the title alone, or with a `*(note)*`.
pub fn is_title(cell: &str, title: &str) -> bool {
    if cell == title || plain(cell) == plain(title) || plain(split_title(cell).0) == plain(split_title(title).0) {
        return true;
    }
    let after_title = cell.strip_prefix(&escaped(title));
    after_title.is_some_and(|rest| split_title(rest).0.is_empty())
}

/// Whether the cell starts with the title. Whatever follows is a remark, unless it only makes the last word longer.
pub fn shows_title(cell: &str, title: &str) -> bool {
    if is_title(cell, title) {
        return true;
    }
    let shown = plain(cell);
    let wanted = plain(split_title(title).0);
    let Some(rest) = shown.strip_prefix(&wanted) else {
        return false;
    };
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let continues_word = wanted.ends_with(is_word) && rest.starts_with(is_word);
    !wanted.is_empty() && !continues_word
}

/// Whether replacing `old` with `new` drops what looks like a remark: some text that punctuation sets off.
pub fn drops_remark(old: &str, new: &str) -> bool {
    let mut remark_starts = REMARK_MARKS.iter().filter_map(|mark| old.find(mark));
    remark_starts.any(|start| !new.contains(&old[start..]))
}

/// Cuts a priority from the remark after it, as in `High — blocks the release`.
pub fn split_priority(text: &str) -> (&str, &str) {
    for (space, _) in text.match_indices(' ') {
        let rest = &text[space..];
        if [" — ", " – ", " - ", " ("].iter().any(|mark| rest.starts_with(mark)) {
            return text.split_at(text[..space].trim_end().len());
        }
    }
    text.split_at(text.len())
}

pub fn shows_priority(cell: &str, priority: &str) -> bool {
    let shown = split_priority(cell).0;
    shown == priority || plain(shown).to_lowercase() == plain(priority).to_lowercase()
}

/// Returns what follows `phrase` at the start of `text`, after any symbols. A letter of any script continues a word.
pub fn after_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    strip_phrase(skip_symbols(text), phrase).filter(|rest| !rest.starts_with(char::is_alphanumeric))
}
