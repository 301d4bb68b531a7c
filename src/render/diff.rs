//! A unified diff in colour, with the characters that change marked.

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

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
        // Only where each line has one counterpart is it clear what became of it.
        let counterpart = |index: usize| (removed == added).then(|| (old[index].as_str(), new[index].as_str()));
        for (index, line) in old.iter().enumerate() {
            out += &marked(line, counterpart(index), ChangeTag::Delete);
        }
        for (index, line) in new.iter().enumerate() {
            out += &marked(line, counterpart(index), ChangeTag::Insert);
        }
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

/// Colours `line`, which is one side of `pair`, and inverts its characters that have `changed_tag`.
fn marked(line: &str, pair: Option<(&str, &str)>, changed_tag: ChangeTag) -> String {
    let style = style(line);
    let Some((old, new)) = pair.filter(|(old, new)| old.len().max(new.len()) <= MOST_MARKED_BYTES) else {
        return painted(style, line);
    };
    let characters = TextDiff::from_chars(&old[1..], &new[1..]);
    if characters.ratio() < LEAST_ALIKE {
        return painted(style, line);
    }
    let mut out = format!("{style}{}", &line[..1]);
    let mut is_marked = false;
    for change in characters.iter_all_changes() {
        if change.tag() != changed_tag && change.tag() != ChangeTag::Equal {
            continue;
        }
        if is_marked != (change.tag() == changed_tag) {
            is_marked = !is_marked;
            out += &format!("{style:#}{}", if is_marked { style.invert() } else { style });
        }
        out += change.value();
    }
    format!("{out}{style:#}\n")
}
