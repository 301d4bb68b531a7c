//! JSON that is also safe to print on a terminal or in a CI log.

use serde_json::Value;

use super::safe;

pub fn encode(document: &Value) -> String {
    let json = format!("{document:#}\n");
    let mut safe = String::with_capacity(json.len());
    // Neither case can occur outside a string, where an escape reads back as the same character.
    for c in json.chars() {
        if (c != '\n' && safe::is_hazard(c)) || (c == '[' && safe.ends_with("##")) {
            safe::push_escape(&mut safe, c);
        } else {
            safe.push(c);
        }
    }
    safe
}
