//! Reads a block that is not valid YAML line by line, as the workflows themselves do.

use std::ops::Range;

use super::field::{Field, is_null};
use crate::text::words::{Spanned, range_in};

const MAX_KEY_BYTES: usize = 200;

#[derive(Default)]
pub struct Reading {
    pub fields: Vec<Field>,
    /// The first unindented line that is no key, item, comment or closing bracket.
    pub stray: Option<Range<usize>>,
}

/// Top-level keys, flow lists, and one level of items or keys below.
pub fn read(text: &str, block: Range<usize>) -> Reading {
    let mut reading = Reading::default();
    let (mut parent, mut child_indent) = (None, None);
    for line in text[block].lines() {
        let content = line.trim();
        if declares_nothing(content) {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        match (item(content), key_and_value(content), parent) {
            (None, Some((key, value)), _) if indent == 0 => {
                (parent, child_indent) = (Some(reading.fields.len()), None);
                reading.fields.push(field(text, key.to_owned(), key, value));
            }
            _ if is_stray(line) => _ = reading.stray.get_or_insert(range_in(text, content)),
            _ if indent > *child_indent.get_or_insert(indent) => {}
            (Some(item), _, Some(parent)) => reading.fields[parent].items.extend(scalar(text, item)),
            (None, Some((key, value)), Some(parent)) => {
                let path = format!("{}.{key}", reading.fields[parent].key.value);
                reading.fields.push(field(text, path, key, value));
            }
            _ => {}
        }
    }
    reading
}

/// Whether a line is unindented, and is no key, item, comment or closing bracket.
pub fn is_stray(line: &str) -> bool {
    let content = line.trim_end();
    !(content.starts_with(char::is_whitespace) || declares_nothing(content))
        && item(content).is_none()
        && key_and_value(content).is_none()
}

fn declares_nothing(content: &str) -> bool {
    content.is_empty() || content.starts_with(['#', ']', '}'])
}

/// The text of `- text`.
pub fn item(content: &str) -> Option<&str> {
    content
        .strip_prefix('-')
        .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
        .map(str::trim)
}

pub fn key_and_value(content: &str) -> Option<(&str, &str)> {
    let (key, value) = content.split_once(':')?;
    let name = key.trim_matches(['"', '\'']);
    let is_key = name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.len() <= MAX_KEY_BYTES
        && name.chars().all(|c| c.is_alphanumeric() || "_-./ ".contains(c));
    is_key.then_some((name.trim_end(), value.trim()))
}

/// The items of `[a, b]`. A comma within brackets, as in `logfire[fastapi,httpx]`, parts nothing.
pub fn flow_items(value: &str) -> Option<impl Iterator<Item = &str>> {
    let inside = without_comment(value).strip_prefix('[')?.strip_suffix(']')?;
    let (mut depth, mut is_quoted) = (0_usize, false);
    let ends_item = move |c: char| {
        match c {
            '"' => is_quoted = !is_quoted,
            '[' | '{' | '(' => depth += 1,
            ']' | '}' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0 && !is_quoted
    };
    Some(inside.split(ends_item).map(str::trim))
}

fn field(text: &str, path: String, key: &str, value: &str) -> Field {
    let mut field = Field::new(path, range_in(text, key));
    match flow_items(value) {
        Some(items) => field.items.extend(items.filter_map(|item| scalar(text, item))),
        None => field.scalar = scalar(text, value),
    }
    field
}

/// `written` is a slice of `text`, and is read less its quotes and comment.
pub fn scalar(text: &str, written: &str) -> Option<Spanned<String>> {
    let unquote = |written: &'_ str| {
        ['"', '\'']
            .iter()
            .find_map(|&q| Some(written.strip_prefix(q)?.strip_suffix(q)?.to_owned()))
    };
    let written = if unquote(written).is_some() {
        written
    } else {
        without_comment(written)
    };
    (!is_null(written)).then(|| {
        Spanned::new(
            unquote(written).unwrap_or_else(|| written.to_owned()),
            range_in(text, written),
        )
    })
}

pub fn without_comment(value: &str) -> &str {
    let end = if value.starts_with('#') {
        Some(0)
    } else {
        value.find(" #")
    };
    value[..end.unwrap_or(value.len())].trim_end()
}
