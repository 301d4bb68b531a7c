//! Mends invalid YAML whose only fault is prose that wants quoting.

use std::ops::Range;

use super::{loose, yaml};
use crate::repair::{Edit, edited};
use crate::text::words::{range_in, starts_with_digit};

/// The edits that quote each such scalar of `text[block]`, if the block then parses and each reads back as written.
pub fn edits(text: &str, block: Range<usize>) -> Option<Vec<Edit>> {
    let original = &text[block.clone()];
    let scalars = unquoted_prose(original);
    let edits_within = |whole: &str| -> Vec<Edit> {
        scalars
            .iter()
            .map(|scalar| Edit::replace(range_in(whole, scalar), quote(scalar)))
            .collect()
    };
    let mended = edited(original, edits_within(original))?;
    yaml::fields(&mended, 0..mended.len()).ok()??;
    let read_back = yaml::scalars(&mended)?;
    let mut growth = 0;
    let all_survive = scalars.iter().all(|scalar| {
        let start = range_in(original, scalar).start + growth;
        growth += quote(scalar).len() - scalar.len();
        read_back.get(&start).is_some_and(|value| value == scalar)
    });
    (all_survive && !scalars.is_empty()).then(|| edits_within(text))
}

fn unquoted_prose(block: &str) -> Vec<&str> {
    let has_anchors = block
        .split_whitespace()
        .any(|word| word.starts_with('&') && word.contains(char::is_alphanumeric));
    let (mut found, mut literal_below) = (Vec::new(), None);
    for line in block.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        if literal_below.is_some_and(|opener| indent > opener) {
            continue;
        }
        let value = value_of(line.trim()).unwrap_or_default();
        literal_below = (value.starts_with(['|', '>']) && parses(&format!("key: {value}\n"))).then_some(indent);
        if parses(&format!("key: {value}\n")) || (has_anchors && value.starts_with('*')) {
            continue;
        }
        match loose::flow_items(value) {
            Some(items) => found.extend(items.filter(|item| !parses(&format!("[{item}]")) && has_one_reading(item))),
            None => found.extend(Some(value).filter(|value| has_one_reading(value))),
        }
    }
    found
}

/// The value of `key: value` or `- value`. In `- a: b: c` the first word may or may not be a key, so it has none.
fn value_of(content: &str) -> Option<&str> {
    let Some(item) = loose::item(content) else {
        return loose::key_and_value(content).map(|(_, value)| value);
    };
    match loose::key_and_value(item) {
        Some((_, value)) if !item.starts_with(['"', '\'']) => Some(value).filter(|value| !value.contains(": ")),
        _ => Some(item),
    }
}

/// A bracket or quote left open, quotes within quotes and a possible comment can each be mended in two ways.
fn has_one_reading(scalar: &str) -> bool {
    // The second quote of `"Save" is now "Saved"` closes the first; that of `"say "hi""` does not.
    let quote_is_in_doubt = |mark: char| {
        scalar
            .strip_prefix(mark)
            .is_some_and(|rest| match rest.split_once(mark) {
                Some((quoted, after)) => rest.ends_with(mark) && (quoted.ends_with(' ') || !after.starts_with(' ')),
                None => true,
            })
    };
    let starts_with_tag = scalar.split_once("] ").is_some_and(|(tag, _)| !tag.contains(',')) && !scalar.ends_with(']');
    let may_be_collection = scalar.starts_with('{') || (scalar.starts_with('[') && !starts_with_tag);
    let may_have_comment = scalar.split(" #").skip(1).any(|after| !starts_with_digit(after));
    !(may_be_collection || may_have_comment || quote_is_in_doubt('"') || quote_is_in_doubt('\''))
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
