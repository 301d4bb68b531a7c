//! The three headings by which Kata tells its current roadmap format from the old one.

use crate::text::markdown::Markdown;

/// This tells which of Kata's format headings a roadmap has.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoadmapFormat {
    pub has_milestones: bool,
    pub has_current_milestone: bool,
    /// The line of the old format's `## Phases`.
    pub phases_line: Option<usize>,
}

impl RoadmapFormat {
    pub fn read(markdown: &Markdown) -> Self {
        let mut format = Self::default();
        for line in markdown.prose() {
            format.has_milestones |= line.text.starts_with("## Milestones");
            format.has_current_milestone |= line.text.starts_with("## Current Milestone:");
            format.phases_line = format
                .phases_line
                .or((line.text.trim_end() == "## Phases").then_some(line.number));
        }
        format
    }

    pub fn is_current(&self) -> bool {
        self.has_milestones && self.has_current_milestone && self.phases_line.is_none()
    }
}
