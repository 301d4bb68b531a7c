//! Which part of the answer a line stands in, and what the text outside the findings says.

use super::line::Section;
use super::markup::Marker;
use super::nothing;
use super::rating::Rating;
use super::title::Title;

#[derive(Default)]
pub struct Outline {
    /// The open sections, outermost first, with their heading levels. A bold line has no level.
    sections: Vec<(Option<usize>, Section)>,
    /// A severity heading has been read, and nothing under it yet.
    awaits_content: bool,
    has_verdict: bool,
    /// Something stood under a severity heading, so `None.` under another is not the whole answer.
    has_rated_content: bool,
}

impl Outline {
    pub fn enter(&mut self, marker: Marker, section: Section) {
        self.sections.pop_if(|(level, _)| level.is_none());
        self.close_to(marker);
        self.sections.push((marker.heading_level(), section));
        self.awaits_content = matches!(section, Section::Rated(_));
    }

    /// A heading that is no section's. One with a severity may still have findings under it.
    pub fn pass_heading(&mut self, title: &Title) {
        self.leave_questions();
        self.close_to(title.marker);
        let is_verdict = nothing::is_said_in(&title.text);
        self.has_verdict |= is_verdict;
        self.has_rated_content |= self.rating().is_some() && !is_verdict;
        self.awaits_content = false;
        self.sections.extend(title.rating.map(|rating| (title.marker.heading_level(), Section::Rated(rating))));
    }

    pub fn pass_prose(&mut self, line: &str) {
        // Once it is settled, a long answer is spared the search.
        if self.awaits_content || !self.has_verdict {
            let is_verdict = nothing::is_said_in(line);
            self.has_verdict |= is_verdict;
            self.has_rated_content |= self.awaits_content && !is_verdict && !nothing::denies(line);
        }
        self.awaits_content = false;
    }

    fn close_to(&mut self, marker: Marker) {
        let closed = |level: usize| self.sections.iter().position(|(open, _)| open.is_some_and(|open| open >= level));
        if let Some(at) = marker.heading_level().and_then(closed) {
            self.sections.truncate(at);
        }
    }

    pub fn leave_questions(&mut self) {
        self.sections.pop_if(|(_, section)| *section == Section::Questions);
    }

    pub fn is_in_questions(&self) -> bool {
        matches!(self.sections.last(), Some((_, Section::Questions)))
    }

    pub fn is_in_recap(&self) -> bool {
        self.sections.iter().any(|(_, section)| *section == Section::Recap)
    }

    pub fn rating(&self) -> Option<Rating> {
        self.sections.iter().rev().find_map(|(_, section)| match section {
            Section::Rated(rating) => Some(*rating),
            _ => None,
        })
    }

    pub fn says_nothing_found(&self) -> bool {
        self.has_verdict && !self.has_rated_content
    }
}
