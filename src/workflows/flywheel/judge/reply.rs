//! Finds the JSON in the judge's answer.

use serde_json::{Deserializer, Value};

/// The last object that is not part of another value. A piece of a broken or unfinished object does not count.
pub fn last_object(text: &str) -> Option<Value> {
    let (mut last, mut from) = (None, 0);
    while let Some(start) = text[from..].find('{').map(|at| from + at) {
        from = start + 1;
        if is_nested(&text[..start]) || !text[from..].trim_start().starts_with(['"', '}']) {
            continue;
        }
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        if let Some(Ok(object)) = values.next() {
            (last, from) = (Some(object), start + values.byte_offset());
        }
    }
    last
}

fn is_nested(before: &str) -> bool {
    let before = before.trim_end();
    let follows_item = before
        .strip_suffix(',')
        .is_some_and(|rest| rest.trim_end().ends_with(['}', ']']));
    before.ends_with('[') || before.ends_with("\":") || follows_item
}
