//! The lines not yet read, which settle what a doubtful label is.

use std::str::Lines;

use super::label::{Field, Label};
use super::markup;

/// Keeps the work for one label constant.
const MAX_LINES_AHEAD: usize = 16;

pub struct Ahead<'a>(Lines<'a>);

impl<'a> Ahead<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.lines())
    }

    pub fn advance(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    pub fn next_line(&self) -> &'a str {
        self.0.clone().next().unwrap_or_default()
    }

    /// The fields that are labelled before the next blank line.
    pub fn paragraph(&self) -> impl Iterator<Item = Field> {
        self.lines().take_while(|line| !line.trim().is_empty()).filter_map(label_of).map(|label| label.name.field)
    }

    /// Whether the real label is still to come, and this is a word, such as `fix:`, that wrapping put first on its line.
    pub fn has_better_label_than(&self, label: &Label) -> bool {
        let stands_out = |label: &Label| label.is_emphasised || label.is_capitalised();
        let next = || self.lines().filter_map(label_of).find(stands_out);
        !stands_out(label) && next().is_some_and(|next| next.name.field == label.name.field)
    }

    fn lines(&self) -> impl Iterator<Item = &'a str> {
        self.0.clone().take(MAX_LINES_AHEAD)
    }
}

fn label_of(line: &str) -> Option<Label<'_>> {
    Label::opening(markup::split_marker(line).1)
}
