//! Adds a value to a JSON text in the text's own layout, or removes one, and keeps every other byte.

use std::ops::Range;

use serde_json::Value;

use crate::text::json::line_at;

/// serde_json indents each level by this much.
const USUAL_STEP: &str = "  ";

/// Returns the text with spaces in place of its comments, so that it parses and each value keeps its place.
pub fn without_comments(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    let mut in_string = false;
    let mut is_escaped = false;
    while let Some(character) = rest.chars().next() {
        if !in_string && let Some(length) = comment_length(rest) {
            for byte in rest[..length].bytes() {
                plain.push(if byte == b'\n' { '\n' } else { ' ' });
            }
            rest = &rest[length..];
            continue;
        }
        if character == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = character == '\\' && !is_escaped;
        plain.push(character);
        rest = &rest[character.len_utf8()..];
    }
    plain
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\r', '\n']).unwrap_or(text.len()));
    }
    // A comment that never ends takes the rest, so that no search is repeated.
    let end = text.strip_prefix("/*")?.find("*/");
    Some(end.map_or(text.len(), |end| end + 4))
}

/// Adds `value` at the end of `container`, the part of `text` that holds a list or, with a `key`, an object.
pub fn append(text: &str, container: Range<usize>, key: Option<&str>, value: &Value, newline: &str) -> String {
    let plain = without_comments(text);
    let span = container.start + 1..container.end - 1;
    let inside = &plain[span.clone()];
    let members = inside.trim_ascii_end();
    let (before, after) = text.split_at(span.start + members.len());
    let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
    if !members.is_empty() && !inside.contains('\n') {
        return format!("{before}, {key}{value}{after}");
    }

    // A comment after the last member stays with that member.
    let (comments, after) = after.split_at(text[before.len()..span.end].trim_ascii_end().len());
    let mut indents = plain.lines().filter(|line| !line.trim().is_empty()).map(indentation);
    let step = indents.find(|indent| !indent.is_empty()).unwrap_or(USUAL_STEP);
    let (_, opening_line) = line_at(text, span.start);
    let outer = indentation(&text[opening_line]);
    let mut added = String::new();
    for line in format!("{key}{value:#}").lines() {
        let depth = 1 + indentation(line).len() / USUAL_STEP.len();
        added += &format!("{newline}{outer}{}{}", step.repeat(depth), line.trim_start());
    }
    if members.is_empty() {
        format!("{before}{comments}{added}{newline}{outer}{}", &text[span.end..])
    } else {
        format!("{before},{comments}{added}{after}")
    }
}

/// Removes a list's item, or an object's key and value, together with one comma.
pub fn remove(text: &str, span: Range<usize>) -> String {
    let plain = without_comments(text);
    let before = &text[..span.start];
    let after = &text[span.end..];
    let next = text.len() - plain[span.end..].trim_ascii_start().len();
    if plain[next..].starts_with(',') {
        let rest = format!("{}{}", &text[span.end..next], &text[next + 1..]);
        return format!("{before}{}", rest.trim_ascii_start());
    }
    let (members, gap) = before.split_at(plain[..span.start].trim_ascii_end().len());
    // The line break after a comment must stay, or the comment would take in what follows.
    let comments = if gap.trim_ascii().is_empty() { "" } else { gap };
    format!("{}{comments}{after}", members.strip_suffix(',').unwrap_or(members))
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
