//! The lines in which REQUIREMENTS.md counts its own table: `- Complete: 24`, `- Pending: 2 (CSV-01, CSV-02)`.

use std::ops::Range;

use crate::text::item::Item;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::id::leading_requirement_id;

/// A tally says how many requirements are met, or how many are open.
#[derive(Debug)]
pub struct RequirementTally {
    pub counts_done: bool,
    pub stated: u64,
    /// This covers the number, and the list of ids if one follows.
    pub span: Range<usize>,
    pub lists_ids: bool,
}

/// Reads the tallies that follow a `Coverage` label. If two count the same thing, each counts a part, and none is returned.
pub fn read(markdown: &Markdown) -> Vec<RequirementTally> {
    let mut tallies: Vec<RequirementTally> = Vec::new();
    let mut is_in_coverage = false;
    let mut seen = Vec::new();
    for line in markdown.prose().filter(|line| !line.text.trim().is_empty()) {
        let Some(item) = Item::parse(line) else {
            is_in_coverage = words::letters(line.text) == "coverage";
            continue;
        };
        let Some((label, value)) = item.text.split_once(": ").filter(|_| is_in_coverage) else {
            continue;
        };
        let counts_done = words::is_among(label, &["complete", "completed", "satisfied", "done"]);
        if !counts_done && words::strip_phrase(label, "pending").is_none() {
            continue;
        }
        if seen.contains(&counts_done) {
            return Vec::new();
        }
        seen.push(counts_done);
        let value = value.trim();
        if let Some((stated, rest)) = words::number(value)
            && (rest.is_empty() || is_list_of_ids(rest))
        {
            tallies.push(RequirementTally {
                counts_done,
                stated,
                span: line.range_of(value),
                lists_ids: !rest.is_empty(),
            });
        }
    }
    tallies
}

fn is_list_of_ids(text: &str) -> bool {
    let inside = text.strip_prefix(" (").and_then(|rest| rest.strip_suffix(')'));
    inside.is_some_and(|ids| ids.split(", ").all(|id| leading_requirement_id(id) == Some(id)))
}
