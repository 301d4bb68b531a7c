//! The lines of STATE.md that may state the position.

use crate::text::markdown::{Block, Line, Markdown};
use crate::text::words::{self, Labelled, Spanned};
use crate::workflows::planning::model::roadmap::Title;

pub struct Section<'a> {
    /// The line of `## Current Position` or `## Current Phase`.
    pub heading: Option<usize>,
    within: Vec<Line<'a>>,
    /// With no such heading, the whole body.
    above: Vec<Line<'a>>,
}

impl<'a> Section<'a> {
    pub fn of(markdown: &'a Markdown, body_start: usize) -> Self {
        let mut lines =
            markdown.prose().filter(|line| line.start >= body_start && line.block != Block::Blank).peekable();
        let above = std::iter::from_fn(|| lines.next_if(|line| !opens_section(line))).collect();
        let Some(heading) = lines.next() else { return Self { heading: None, within: Vec::new(), above } };
        let level = heading.heading().map_or(0, |(level, _)| level);
        let (mut within, mut has_phase) = (vec![heading], false);
        // A subsection that follows the position is about something else.
        for line in lines {
            if line.heading().is_some_and(|(below, _)| (below <= level || has_phase) && !opens_section(&line)) {
                break;
            }
            has_phase |= value(&line, "phase").is_some();
            within.push(line);
        }
        Self { heading: Some(heading.number), within, above }
    }

    /// The value of each line labelled `LABEL:` or `Current LABEL:`, those in the section first.
    pub fn values(&self, label: &'static str) -> impl Iterator<Item = Spanned<String>> {
        let limit = if self.heading.is_some() { usize::MAX } else { 1 };
        self.within.iter().chain(&self.above).filter_map(move |line| value(line, label)).take(limit)
    }

    /// [`Self::values`] of `Phase:`, led by a bare `Phase 4` if the section has no such label.
    pub fn phase_values(&self) -> Vec<Spanned<String>> {
        let is_labelled = self.within.iter().any(|line| value(line, "phase").is_some());
        (!is_labelled).then(|| self.bare_phase()).flatten().into_iter().chain(self.values("phase")).collect()
    }

    /// A line of the section that reads `Phase 4 — Ready to plan`, from the number on.
    fn bare_phase(&self) -> Option<Spanned<String>> {
        self.within.iter().filter(|line| !matches!(line.block, Block::Item(_))).find_map(|line| {
            let text = line.text.trim_end();
            let at_id = words::strip_phrase(words::skip_symbols(text), "phase")?.trim_start();
            let is_counter = words::number(at_id).is_some_and(|(_, rest)| rest.starts_with(" of "));
            (is_counter || Title::parse(text).is_some()).then(|| spanned(line, at_id))
        })
    }
}

fn opens_section(line: &Line) -> bool {
    line.heading().is_some_and(|(_, text)| {
        let rest = words::strip_any(words::skip_symbols(text), &["current position", "current phase"]);
        rest.is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphabetic))
    })
}

fn value(line: &Line, label: &str) -> Option<Spanned<String>> {
    if line.text.trim_start().starts_with('|') || (line.heading().is_some() && !opens_section(line)) {
        return None;
    }
    let labelled = Labelled::parse(line.text)?;
    (labelled.is(label) || labelled.is(&format!("current {label}"))).then(|| spanned(line, labelled.value))
}

fn spanned(line: &Line, part: &str) -> Spanned<String> {
    Spanned::new(part.to_owned(), line.range_of(part))
}
