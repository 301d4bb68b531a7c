//! Adds a value to a JSON text in the text's own layout, or removes one, and keeps every other byte.

use std::ops::Range;

use serde_json::Value;

use crate::text::json::line_at;
use crate::text::words::range_in;

/// As serde_json indents.
const USUAL_STEP: &str = "  ";

/// `container` is the slice of `text` that holds a list or, with a `key`, an object. The value comes last in it.
pub fn append(text: &str, container: &str, key: Option<&str>, value: &Value, newline: &str) -> String {
    let inside = &container[1..container.len() - 1];
    let (members, span) = (inside.trim_ascii_end(), range_in(text, inside));
    let (before, after) = (&text[..span.start + members.len()], &text[span.start + members.len()..]);
    let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
    if !members.is_empty() && !inside.contains('\n') {
        return format!("{before}, {key}{value}{after}");
    }

    let step = text
        .lines()
        .map(indentation)
        .find(|step| !step.is_empty())
        .unwrap_or(USUAL_STEP);
    let outer = indentation(&text[line_at(text, span.start).1]);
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

/// `span` is that of a list's item, or of an object's key and value. One comma goes with it.
pub fn remove(text: &str, span: Range<usize>) -> String {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    if let Some(later) = after.trim_ascii_start().strip_prefix(',') {
        return format!("{before}{}", later.trim_ascii_start());
    }
    let earlier = before.trim_ascii_end();
    format!("{}{after}", earlier.strip_suffix(',').unwrap_or(earlier))
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
