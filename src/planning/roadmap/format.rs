//! The three headings by which Kata tells its current roadmap format from the old one.

use crate::disk::markdown::Markdown;

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub has_milestones: bool,
    pub has_current_milestone: bool,
    /// The line of the old format's `## Phases`.
    pub phases_line: Option<usize>,
}

impl Format {
    pub fn of(markdown: &Markdown) -> Self {
        let has = |heading: &str| markdown.prose().any(|line| line.text.starts_with(heading));
        Self {
            has_milestones: has("## Milestones"),
            has_current_milestone: has("## Current Milestone:"),
            phases_line: markdown.prose().find(|line| line.text.trim_end() == "## Phases").map(|line| line.number),
        }
    }

    pub fn is_current(&self) -> bool {
        self.has_milestones && self.has_current_milestone && self.phases_line.is_none()
    }
}
