//! A unified diff in colour, with the words that change marked.

use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use imara_diff::{Algorithm, Diff, InternedInput};
use regex::Regex;

use super::safe;

/// Longer lines are coloured whole, since comparing them takes the square of their length.
const MOST_MARKED_BYTES: usize = 1000;
/// Lines that share less than this are different lines, and marks in them would be noise.
const LEAST_ALIKE: f32 = 0.5;

pub fn coloured(diff: &str) -> String {
    let lines: Vec<String> = diff.lines().map(safe::line_start).collect();
    let mut out = String::new();
    let mut rest = lines.as_slice();
    while let Some(line) = rest.first() {
        let removed = rest.iter().take_while(|line| is_change(line, '-')).count();
        let added = rest[removed..].iter().take_while(|line| is_change(line, '+')).count();
        if removed + added == 0 {
            out += &painted(style(line), line);
            rest = &rest[1..];
            continue;
        }
        let (old, new) = rest[..removed + added].split_at(removed);
        out += &coloured_change(old, new);
        rest = &rest[removed + added..];
    }
    out
}

fn is_header(line: &str) -> bool {
    line.starts_with("--- a/") || line.starts_with("+++ b/") || matches!(line, "--- /dev/null" | "+++ /dev/null")
}

fn is_change(line: &str, sign: char) -> bool {
    line.starts_with(sign) && !is_header(line)
}

fn style(line: &str) -> Style {
    match line.as_bytes() {
        _ if is_header(line) => Style::new().bold(),
        [b'+', ..] => AnsiColor::Green.on_default(),
        [b'-', ..] => AnsiColor::Red.on_default(),
        [b'@', ..] => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    }
}

fn painted(style: Style, line: &str) -> String {
    format!("{style}{line}{style:#}\n")
}

/// Colours removed lines, and the added lines that follow them.
fn coloured_change(old: &[String], new: &[String]) -> String {
    // Only where each line has one counterpart is it clear what became of it.
    if old.len() != new.len() {
        return old.iter().chain(new).map(|line| painted(style(line), line)).collect();
    }
    let mut removed = String::new();
    let mut added = String::new();
    for (old_line, new_line) in old.iter().zip(new) {
        if let Some(diff) = word_diff(&old_line[1..], &new_line[1..]) {
            removed += &marked(old_line, |index| diff.is_removed(index));
            added += &marked(new_line, |index| diff.is_added(index));
        } else {
            removed += &painted(style(old_line), old_line);
            added += &painted(style(new_line), new_line);
        }
    }
    removed + &added
}

/// Returns `None` if marks would not help the reader.
fn word_diff(old: &str, new: &str) -> Option<Diff> {
    if old.len().max(new.len()) > MOST_MARKED_BYTES {
        return None;
    }
    let mut input = InternedInput::default();
    input.update_before(pieces(old));
    input.update_after(pieces(new));
    let diff = Diff::compute(Algorithm::MyersMinimal, &input);
    let changed = diff.count_removals() + diff.count_additions();
    let all = input.before.len() + input.after.len();
    let alike = 1.0 - changed as f32 / all as f32;
    (alike >= LEAST_ALIKE).then_some(diff)
}

/// Splits a line into its words and the single characters between them.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| Regex::new("[a-zA-Z0-9]+|.").expect("the pattern is valid"));
    PIECE.find_iter(line).map(|piece| piece.as_str())
}

/// Colours a line, and inverts its changed pieces, which are counted from the one after its sign.
fn marked(line: &str, is_changed: impl Fn(u32) -> bool) -> String {
    let style = style(line);
    let mut out = format!("{style}{}", &line[..1]);
    let mut is_marked = false;
    for (index, piece) in (0..).zip(pieces(&line[1..])) {
        if is_marked != is_changed(index) {
            is_marked = !is_marked;
            out += &format!("{style:#}{}", if is_marked { style.invert() } else { style });
        }
        out += piece;
    }
    format!("{out}{style:#}\n")
}
