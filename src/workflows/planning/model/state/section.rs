//! The lines of STATE.md that may state the position.

use crate::text::labels::{self, Labelled};
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::roadmap::PhaseTitle;

/// These labels are looked for inside a line. Most are here only because they end the value before them.
const LABELS: &[&str] = &[
    "phase",
    "plan",
    "status",
    "progress",
    "milestone",
    "current phase",
    "active phase",
    "current plan",
    "current status",
    "current milestone",
    "current focus",
    "next",
    "next phase",
    "next plan",
    "next milestone",
    "next action",
    "next step",
    "previous phase",
    "previous milestone",
    "last phase",
    "last completed",
    "last completed phase",
    "last completed plan",
    "last activity",
    "last updated",
    "overall progress",
    "milestone progress",
    "stopped at",
];

/// These follow `Phase` in the header of a table that lists phases.
const HEADERS: &[&str] = &[
    "status",
    "name",
    "plans",
    "count",
    "duration",
    "description",
    "progress",
    "goal",
];

/// One label with its value.
struct LabelledText {
    text: String,
    /// This is where `text` starts in the file.
    start: usize,
    form: LabelPlacement,
}

/// A label with a line of its own is the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LabelPlacement {
    OwnLine,
    Joined,
    Row,
}

/// This holds the labelled values in STATE.md's `## Current Position`, and those above it.
pub struct PositionSection {
    /// This is the line of `## Current Position` or `## Current Phase`.
    pub heading: Option<usize>,
    within: Vec<LabelledText>,
    /// With no such heading, these are the values of the whole body.
    above: Vec<LabelledText>,
    /// A line of the section may read `Phase 4 — Ready to plan`. This is its text from the number on.
    bare_phase: Option<Spanned<String>>,
}

impl PositionSection {
    pub fn read(markdown: &Markdown, body_start: usize) -> Self {
        let is_in_body = |line: &Line| line.start >= body_start && line.block != Block::Blank;
        let mut lines = markdown.prose().filter(is_in_body);
        let mut above = Vec::new();
        let mut within = Vec::new();
        for line in lines.by_ref() {
            if opens_section(&line) {
                within.push(line);
                break;
            }
            above.push(line);
        }
        let section_level = within.first().and_then(Line::heading).map_or(0, |(level, _)| level);
        let mut has_phase = false;
        for line in lines {
            // A subsection that follows the position is about something else.
            if let Some((level, _)) = line.heading()
                && (level <= section_level || has_phase)
                && !opens_section(&line)
            {
                break;
            }
            has_phase |= pairs(&[line]).iter().any(|pair| pair.value("phase").is_some());
            within.push(line);
        }
        Self {
            heading: within.first().map(|heading| heading.number),
            bare_phase: within.iter().find_map(bare_phase),
            within: pairs(&within),
            above: pairs(&above),
        }
    }

    /// Returns the value of each `LABEL:`, `Current LABEL:` or `Active LABEL:`, those in the section first.
    ///
    /// Above the section a label needs a line of its own, unless the section gave nothing. In a file with no section
    /// only the first value counts.
    pub fn values(&self, label: &str) -> Vec<Spanned<String>> {
        let any_placement = LabelPlacement::Row;
        let mut values = surest(&self.within, label, any_placement);
        let least_sure = if values.is_empty() {
            any_placement
        } else {
            LabelPlacement::OwnLine
        };
        values.extend(surest(&self.above, label, least_sure));
        if self.heading.is_none() {
            values.truncate(1);
        }
        values
    }

    pub fn value(&self, label: &str) -> Option<Spanned<String>> {
        self.values(label).into_iter().next()
    }

    /// Returns the [`Self::values`] of `Phase:`, led by a bare `Phase 4` if the section has no such label.
    pub fn phase_values(&self) -> Vec<Spanned<String>> {
        let is_labelled = self.within.iter().any(|pair| pair.value("phase").is_some());
        let mut values = self.values("phase");
        if !is_labelled && let Some(bare) = &self.bare_phase {
            values.insert(0, bare.clone());
        }
        values
    }
}

impl LabelledText {
    fn value(&self, label: &str) -> Option<Spanned<String>> {
        let parse = if self.form == LabelPlacement::Row {
            Labelled::parse_row
        } else {
            Labelled::parse
        };
        let labelled = parse(&self.text)?;
        let within = words::range_in(&self.text, labelled.value);
        let is_header = self.form == LabelPlacement::Row && words::strip_any(labelled.value, HEADERS) == Some("");
        let mut prefixes = ["", "current ", "active "].iter();
        if is_header || !prefixes.any(|prefix| labelled.is(&format!("{prefix}{label}"))) {
            return None;
        }
        let span = self.start + within.start..self.start + within.end;
        Some(Spanned::new(labelled.value.to_owned(), span))
    }
}

/// Returns the label's values in the surest form that it has.
fn surest(pairs: &[LabelledText], label: &str, least_sure: LabelPlacement) -> Vec<Spanned<String>> {
    let mut best = least_sure;
    let mut values = Vec::new();
    for pair in pairs {
        if pair.form <= best
            && let Some(value) = pair.value(label)
        {
            if pair.form < best {
                best = pair.form;
                values.clear();
            }
            values.push(value);
        }
    }
    values
}

/// Returns each label of the lines with its value.
fn pairs(lines: &[Line]) -> Vec<LabelledText> {
    let mut pairs = Vec::new();
    for paragraph in lines.chunk_by(continues) {
        let first = &paragraph[0];
        if is_row(first) {
            pairs.push(LabelledText {
                text: first.text.to_owned(),
                start: first.start,
                form: LabelPlacement::Row,
            });
        } else if is_reflowed(paragraph) {
            for mut pair in split(&joined(paragraph), first.start) {
                if paragraph.binary_search_by_key(&pair.start, |line| line.start).is_ok() {
                    pair.form = LabelPlacement::OwnLine;
                }
                pairs.push(pair);
            }
        } else if first.heading().is_none() || opens_section(first) {
            pairs.extend(paragraph.iter().flat_map(|line| split(line.text, line.start)));
        }
    }
    pairs
}

/// Tells whether two lines belong to one paragraph.
fn continues(line: &Line, next: &Line) -> bool {
    let is_text = |line: &Line| line.block == Block::Text && !is_row(line);
    next.number == line.number + 1 && is_text(line) && is_text(next)
}

/// A formatter runs labels together with nothing but a space between them, and breaks lines anywhere.
fn is_reflowed(paragraph: &[Line]) -> bool {
    let [first, _, ..] = paragraph else { return false };
    let text = joined(&paragraph[..2]);
    let parts = labels::split(&text, LABELS);
    let [one, two, ..] = parts.as_slice() else { return false };
    let gap = words::range_in(&text, one).end..words::range_in(&text, two).start;
    let second_line_start = paragraph[1].start - first.start + words::leading_space(paragraph[1].text).len();
    gap.end != second_line_start && text[gap].trim().is_empty()
}

/// Spaces take the place of the line endings, so that offsets stay those of the file.
fn joined(paragraph: &[Line]) -> String {
    let mut text = String::new();
    for line in paragraph {
        text += &" ".repeat(line.start - paragraph[0].start - text.len());
        text += line.text;
    }
    text
}

fn split(text: &str, start: usize) -> Vec<LabelledText> {
    let mut pairs = Vec::new();
    for part in labels::split(text, LABELS) {
        let form = if pairs.is_empty() {
            LabelPlacement::OwnLine
        } else {
            LabelPlacement::Joined
        };
        pairs.push(LabelledText {
            text: part.to_owned(),
            start: start + words::range_in(text, part).start,
            form,
        });
    }
    pairs
}

fn is_row(line: &Line) -> bool {
    line.text.trim_start().starts_with('|')
}

fn bare_phase(line: &Line) -> Option<Spanned<String>> {
    if matches!(line.block, Block::Item(_)) || is_row(line) {
        return None;
    }
    let text = line.text.trim_end();
    let at_id = words::strip_phrase(words::skip_symbols(text), "phase")?.trim_start();
    let is_counter = words::number(at_id).is_some_and(|(_, rest)| rest.starts_with(" of "));
    if !is_counter && PhaseTitle::parse(text).is_none() {
        return None;
    }
    Some(Spanned::new(at_id.to_owned(), line.range_of(at_id)))
}

fn opens_section(line: &Line) -> bool {
    let Some((_, text)) = line.heading() else { return false };
    let rest = words::strip_any(words::skip_symbols(text), &["current position", "current phase"]);
    rest.is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphabetic))
}
