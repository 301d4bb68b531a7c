//! The labels of a ticket's header.

use std::ops::Range;

use crate::text::labels::{self, Labelled};
use crate::text::words::range_in;

const KNOWN: [&str; 3] = ["status", "priority", "severity"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Status,
    Priority,
    Severity,
    Other,
}

pub struct Label {
    pub name: Name,
    pub value: String,
    /// Where the value stands in the line.
    pub range: Range<usize>,
}

/// The label that the line starts with.
pub fn leading(line: &str) -> Option<Label> {
    labels::leading(line, &KNOWN).map(|labelled| label(line, labelled))
}

pub fn all(line: &str) -> impl Iterator<Item = Label> {
    labels::all(line, &KNOWN).map(|labelled| label(line, labelled))
}

fn label(line: &str, labelled: Labelled) -> Label {
    let mut names = KNOWN.into_iter().zip([Name::Status, Name::Priority, Name::Severity]);
    let name = names
        .find(|(known, _)| labelled.is(known))
        .map_or(Name::Other, |(_, name)| name);
    Label {
        name,
        value: labelled.plain_value(),
        range: range_in(line, labelled.value),
    }
}
