//! What stays of a plan file's path when it is filed elsewhere or renumbered.

use std::path::Path;

use crate::text::words::{starts_with_digit, without_project_code};

/// Returns the part of a path that survives a move and a new number: `phases/active/03-api/03-01-PLAN.md` gives
/// `api/01-PLAN.md`.
pub fn name_without_number(path: &Path, target: &Path) -> String {
    let parts = identifying_parts(path, target);
    let words = parts
        .iter()
        .map(|part| split_number(part).map_or(part.as_str(), |(_, words)| words));
    words.collect::<Vec<_>>().join("/")
}

/// Returns the path from its last numbered directory on. The folders above that only say where it is filed.
pub fn identifying_parts(path: &Path, target: &Path) -> Vec<String> {
    let below = path.strip_prefix(target).unwrap_or(path);
    let mut parts: Vec<String> = below.iter().map(|part| part.to_string_lossy().into_owned()).collect();
    let start = parts.iter().rposition(|part| is_numbered_directory(part));
    parts.split_off(start.unwrap_or(0))
}

fn is_numbered_directory(name: &str) -> bool {
    let is_file = matches!(name.rsplit_once('.'), Some((_, end)) if end.chars().all(char::is_alphabetic));
    split_number(name).is_some() && !is_file
}

/// Splits `03.1-api` into `03.1` and `api`. A project's code, such as `B2B-`, may come first.
pub fn split_number(name: &str) -> Option<(&str, &str)> {
    let name = without_project_code(name);
    if !starts_with_digit(name) {
        return None;
    }
    name.split_once(['-', '_'])
}
