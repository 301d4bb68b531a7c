//! The lines in which REQUIREMENTS.md counts its own table: `- Complete: 24`, `- Pending: 2 (CSV-01, CSV-02)`.

use std::ops::Range;

use crate::text::item::Item;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::id::leading_requirement_id;

/// What a tally counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TallyKind {
    Complete,
    Pending,
    /// It counts all requirements of the milestone.
    Total,
    /// It counts those that have a row.
    Mapped,
}

/// A tally says how many requirements there are of one kind.
#[derive(Debug)]
pub struct RequirementTally {
    pub kind: TallyKind,
    pub stated: u64,
    /// This covers the number, and the list of ids if one follows.
    pub span: Range<usize>,
    pub lists_ids: bool,
}

impl TallyKind {
    fn of_label(label: &str) -> Option<Self> {
        if words::is_among(label, &["complete", "completed", "satisfied", "done"]) {
            Some(Self::Complete)
        } else if words::strip_phrase(label, "pending").is_some() {
            Some(Self::Pending)
        } else if words::is_among(label, &["mapped", "mapped to phases"]) {
            Some(Self::Mapped)
        } else {
            (label.ends_with(" requirements") || words::is_among(label, &["total"])).then_some(Self::Total)
        }
    }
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
        if !is_in_coverage {
            continue;
        }
        let Some((label, value)) = item.text.split_once(": ") else {
            continue;
        };
        let Some(kind) = TallyKind::of_label(label) else {
            continue;
        };
        if seen.contains(&kind) {
            return Vec::new();
        }
        seen.push(kind);
        let value = value.trim();
        let Some((stated, rest)) = words::number(value) else {
            continue;
        };
        let lists_ids = is_list_of_ids(rest);
        if lists_ids || words::is_among(&words::letters(rest), &["", "total"]) {
            tallies.push(RequirementTally {
                kind,
                stated,
                span: line.range_of(if lists_ids { value } else { words::before(value, rest) }),
                lists_ids,
            });
        }
    }
    tallies
}

fn is_list_of_ids(text: &str) -> bool {
    let inside = text.strip_prefix(" (").and_then(|rest| rest.strip_suffix(')'));
    inside.is_some_and(|ids| ids.split(", ").all(|id| leading_requirement_id(id) == Some(id)))
}
