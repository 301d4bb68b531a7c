//! Repairs invalid YAML whose only fault is prose that needs quotes.

use std::ops::Range;

use super::{loose, yaml};
use crate::repair::{Edit, edited};
use crate::text::words::{leading_space, range_in, starts_with_digit};

/// Returns the edits that quote the prose of `text[block]`, if it then parses and the prose reads back unchanged.
pub fn edits(text: &str, block: Range<usize>) -> Option<Vec<Edit>> {
    let original = &text[block];
    let scalars = unquoted_prose(original);
    let repaired = edited(original, quoting_edits(original, &scalars))?;
    if scalars.is_empty() || !matches!(yaml::fields(&repaired, 0..repaired.len()), Ok(Some(_))) {
        return None;
    }
    let read_back = yaml::scalars(&repaired)?;
    let mut added_bytes = 0;
    for scalar in &scalars {
        if read_back.get(&(range_in(original, scalar).start + added_bytes))? != scalar {
            return None;
        }
        added_bytes += quote(scalar).len() - scalar.len();
    }
    Some(quoting_edits(text, &scalars))
}

/// Each scalar must be a slice of `text`, since its address tells where it stands.
fn quoting_edits(text: &str, scalars: &[&str]) -> Vec<Edit> {
    let quoting = |scalar: &&str| Edit::replace(range_in(text, scalar), quote(scalar));
    scalars.iter().map(quoting).collect()
}

/// Finds the values that do not parse as they stand, and that can be quoted in only one way.
fn unquoted_prose(block: &str) -> Vec<&str> {
    let is_anchor = |word: &str| word.starts_with('&') && word.contains(char::is_alphanumeric);
    let has_anchors = block.split_whitespace().any(is_anchor);
    let mut prose = Vec::new();
    // The lines that are indented below a `key: |` or `key: >` are its text.
    let mut literal_indent = None;
    for line in block.lines() {
        let indent = leading_space(line).len();
        if line.trim().is_empty() || literal_indent.is_some_and(|opener| indent > opener) {
            continue;
        }
        let value = value_of(line.trim()).unwrap_or_default();
        let is_valid = parses(&format!("key: {value}\n"));
        literal_indent = (is_valid && value.starts_with(['|', '>'])).then_some(indent);
        if is_valid || (has_anchors && value.starts_with('*')) {
            continue;
        }
        if let Some(items) = loose::flow_items(value) {
            prose.extend(items.filter(|item| !parses(&format!("[{item}]")) && has_one_reading(item)));
        } else if has_one_reading(value) {
            prose.push(value);
        }
    }
    prose
}

/// Returns the value of `key: value` or `- value`. In `- a: b: c` it is unclear whether `a` is a key, so it has none.
fn value_of(content: &str) -> Option<&str> {
    let Some(item) = loose::item(content) else {
        return Some(loose::key_and_value(content)?.1);
    };
    match loose::key_and_value(item) {
        Some((_, value)) if !item.starts_with(['"', '\'']) => (!value.contains(": ")).then_some(value),
        _ => Some(item),
    }
}

/// A bracket or quote left open, quotes within quotes and a possible comment can each be repaired in two ways.
fn has_one_reading(scalar: &str) -> bool {
    let starts_with_tag = scalar.split_once("] ").is_some_and(|(tag, _)| !tag.contains(',')) && !scalar.ends_with(']');
    let may_be_collection = scalar.starts_with('{') || (scalar.starts_with('[') && !starts_with_tag);
    let may_have_comment = scalar.split(" #").skip(1).any(|after| !starts_with_digit(after));
    !(may_be_collection || may_have_comment || has_unclear_quote(scalar, '"') || has_unclear_quote(scalar, '\''))
}

/// The second quote of `"Save" is now "Saved"` closes the first, but that of `"say "hi""` does not.
fn has_unclear_quote(scalar: &str, quote: char) -> bool {
    let Some(rest) = scalar.strip_prefix(quote) else {
        return false;
    };
    match rest.split_once(quote) {
        Some((quoted, after)) => rest.ends_with(quote) && (quoted.ends_with(' ') || !after.starts_with(' ')),
        None => true,
    }
}

fn parses(yaml: &str) -> bool {
    yaml::fields(yaml, 0..yaml.len()).is_ok()
}

pub fn quote(scalar: &str) -> String {
    if scalar.contains(['"', '\\']) {
        format!("'{}'", scalar.replace('\'', "''"))
    } else {
        format!("\"{scalar}\"")
    }
}
