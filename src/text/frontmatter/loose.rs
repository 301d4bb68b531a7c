//! Reads a block that is not valid YAML line by line, as the workflows themselves do.

use std::ops::Range;

use super::yaml::{Field, is_null};
use crate::text::words::{Spanned, leading_space, range_in};

const MAX_KEY_BYTES: usize = 200;

/// Reads the top-level keys of `text[block]`, their flow lists, and one level of items or keys below them.
pub fn fields(text: &str, block: Range<usize>) -> Vec<Field> {
    let mut fields = Vec::new();
    // These are the index of the last top-level field, and the indentation of the first line below it.
    let mut parent = None;
    let mut child_indent = None;
    for line in text[block].lines() {
        let content = line.trim();
        if declares_nothing(content) || is_stray(line) {
            continue;
        }
        let indent = leading_space(line).len();
        let pair = key_and_value(content);
        if indent == 0
            && let Some((key, value)) = pair
        {
            parent = Some(fields.len());
            child_indent = None;
            fields.push(field(text, key.to_owned(), key, value));
            continue;
        }
        let Some(parent) = parent else { continue };
        if indent > *child_indent.get_or_insert(indent) {
            continue;
        }
        if let Some(item) = item(content) {
            fields[parent].items.extend(scalar(text, item));
        } else if let Some((key, value)) = pair {
            let path = format!("{}.{key}", fields[parent].key.value);
            fields.push(field(text, path, key, value));
        }
    }
    fields
}

/// Tells whether a line is unindented, and is no key, item, comment or closing bracket.
pub fn is_stray(line: &str) -> bool {
    let content = line.trim_end();
    let is_indented = content.starts_with(char::is_whitespace);
    !is_indented && !declares_nothing(content) && item(content).is_none() && key_and_value(content).is_none()
}

fn declares_nothing(content: &str) -> bool {
    content.is_empty() || content.starts_with(['#', ']', '}'])
}

/// Returns the text of `- text`.
pub fn item(content: &str) -> Option<&str> {
    let rest = content.strip_prefix('-')?;
    (rest.is_empty() || rest.starts_with([' ', '\t'])).then_some(rest.trim())
}

pub fn key_and_value(content: &str) -> Option<(&str, &str)> {
    let (key, value) = content.split_once(':')?;
    let name = key.trim_matches(['"', '\'']);
    let is_key = name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.len() <= MAX_KEY_BYTES
        && name.chars().all(|c| c.is_alphanumeric() || "_-./ ".contains(c));
    is_key.then_some((name.trim_end(), value.trim()))
}

/// Returns the items of `[a, b]`. A comma within brackets, as in `logfire[fastapi,httpx]`, parts nothing.
pub fn flow_items(value: &str) -> Option<impl Iterator<Item = &str>> {
    let inside = without_comment(value).strip_prefix('[')?.strip_suffix(']')?;
    let mut depth = 0_usize;
    let mut is_quoted = false;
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

/// Reads `written`, a slice of `text`, without its quotes and its comment. Returns `None` for null.
pub fn scalar(text: &str, mut written: &str) -> Option<Spanned<String>> {
    if inside_quotes(written).is_none() {
        written = without_comment(written);
    }
    if is_null(written) {
        return None;
    }
    let value = inside_quotes(written).unwrap_or(written);
    Some(Spanned::new(value.to_owned(), range_in(text, written)))
}

fn inside_quotes(written: &str) -> Option<&str> {
    let quote = if written.starts_with('"') { '"' } else { '\'' };
    written.strip_prefix(quote)?.strip_suffix(quote)
}

pub fn without_comment(value: &str) -> &str {
    if value.starts_with('#') {
        return &value[..0];
    }
    value[..value.find(" #").unwrap_or(value.len())].trim_end()
}
