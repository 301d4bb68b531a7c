//! Adds a value to a JSON text in the text's own layout, or removes one, and keeps every other byte.

use std::ops::Range;

use serde_json::Value;

use crate::text::json::line_at;
use crate::text::words::range_in;

/// serde_json indents each level by this much.
const USUAL_STEP: &str = "  ";

/// Adds `value` at the end of `container`, the slice of `text` that holds a list or, with a `key`, an object.
pub fn append(text: &str, container: &str, key: Option<&str>, value: &Value, newline: &str) -> String {
    let inside = &container[1..container.len() - 1];
    let members = inside.trim_ascii_end();
    let span = range_in(text, inside);
    let (before, after) = text.split_at(span.start + members.len());
    let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
    if !members.is_empty() && !inside.contains('\n') {
        return format!("{before}, {key}{value}{after}");
    }

    let mut indents = text.lines().map(indentation);
    let step = indents.find(|indent| !indent.is_empty()).unwrap_or(USUAL_STEP);
    let (_, opening_line) = line_at(text, span.start);
    let outer = indentation(&text[opening_line]);
    let mut added = String::new();
    for line in format!("{key}{value:#}").lines() {
        let depth = 1 + indentation(line).len() / USUAL_STEP.len();
        added += &format!("{newline}{outer}{}{}", step.repeat(depth), line.trim_start());
    }
    if members.is_empty() {
        format!("{before}{added}{newline}{outer}{}", &text[span.end..])
    } else {
        format!("{before},{added}{after}")
    }
}

/// Removes a list's item, or an object's key and value, together with one comma.
pub fn remove(text: &str, span: Range<usize>) -> String {
    let before = &text[..span.start];
    let after = &text[span.end..];
    if let Some(next_member) = after.trim_ascii_start().strip_prefix(',') {
        return format!("{before}{}", next_member.trim_ascii_start());
    }
    let before = before.trim_ascii_end();
    format!("{}{after}", before.strip_suffix(',').unwrap_or(before))
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
