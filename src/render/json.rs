//! JSON that is also safe to print on a terminal or in a CI log.

use serde::Serialize;

use super::safe;

pub fn encode(document: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(document)? + "\n";
    let mut safe = String::with_capacity(json.len());
    // Neither case can occur outside a string, where an escape reads back as the same character.
    for c in json.chars() {
        if (c != '\n' && safe::is_hazard(c)) || (c == '[' && safe.ends_with("##")) {
            safe::push_escape(&mut safe, c);
        } else {
            safe.push(c);
        }
    }
    Ok(safe)
}
