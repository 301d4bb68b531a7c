//! What stays of a plan file's path when it is filed elsewhere or renumbered.

use std::path::Path;

/// `phases/active/03-api/03-01-PLAN.md` is `api/01-PLAN.md`, in whichever folder and under whichever number.
pub fn name_without_number(path: &Path, target: &Path) -> String {
    let parts = own_parts(path, target);
    let words = parts
        .iter()
        .map(|part| split_number(part).map_or(part.as_str(), |(_, words)| words));
    words.collect::<Vec<_>>().join("/")
}

/// The path from its last numbered directory on. The folders above that only say where it is filed.
pub fn own_parts(path: &Path, target: &Path) -> Vec<String> {
    let below = path.strip_prefix(target).unwrap_or(path);
    let mut parts: Vec<String> = below.iter().map(|part| part.to_string_lossy().into_owned()).collect();
    let is_file = |part: &str| {
        part.rsplit_once('.')
            .is_some_and(|(_, end)| end.chars().all(char::is_alphabetic))
    };
    let start = parts
        .iter()
        .rposition(|part| split_number(part).is_some() && !is_file(part));
    parts.split_off(start.unwrap_or(0))
}

/// `03.1-api` is `03.1` and `api`. A project's code in capitals may come first.
pub fn split_number(name: &str) -> Option<(&str, &str)> {
    let name = name
        .trim_start_matches(|c: char| c.is_ascii_uppercase())
        .strip_prefix('-')
        .unwrap_or(name);
    name.split_once(['-', '_'])
        .filter(|_| name.starts_with(|c: char| c.is_ascii_digit()))
}
