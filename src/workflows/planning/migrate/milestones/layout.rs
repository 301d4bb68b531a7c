//! This module cuts a roadmap into `##` sections, and into blocks that belong to milestones. Lines count from 0 here.

use std::ops::Range;

use crate::disk::Source;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::words;
use crate::workflows::planning::model::MilestoneStage::{self, Current, Planned, Shipped};
use crate::workflows::planning::model::{
    DetailsBlock, EntryLine, MilestoneLabel, MilestoneScopes, Roadmap, details_blocks,
};

/// What a section's heading makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// It is the top of the file, or starts with the `##` heading of one milestone or phase.
    Untitled,
    Milestones,
    /// It is `## Current Milestone: NAME`, `## Completed Milestones` or `## Planned Milestones`.
    Stage(MilestoneStage),
    /// It is `## Phases`, `## Phase Details`, or a `## Current Milestone` that names none.
    Obsolete,
    Other,
}

/// The lines from one `#` or `##` heading to the next.
#[derive(Debug)]
pub struct RoadmapSection {
    pub kind: SectionKind,
    pub lines: Range<usize>,
}

/// Lines that belong to one milestone and move as one. Those at either end are not blank.
#[derive(Debug)]
pub struct MilestoneBlock {
    pub lines: Range<usize>,
    pub section: usize,
    /// This is the milestone that its heading or summary names, if any.
    pub label: Option<MilestoneLabel>,
    pub wrapping: Wrapping,
    /// It lies within a `<details>` of several milestones, which is never cut.
    pub is_nested: bool,
}

/// Whether a block is a `<details>` of its own, and how that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapping {
    Bare,
    Expanded,
    Collapsed,
}

/// A roadmap's lines, sections and blocks, each in file order.
pub struct RoadmapLayout<'a> {
    pub source: &'a Source,
    pub lines: Vec<Line<'a>>,
    /// Each line may declare a phase.
    pub entries: Vec<Option<&'a EntryLine>>,
    /// These tell which lines are history to every other command.
    pub scopes: MilestoneScopes,
    pub sections: Vec<RoadmapSection>,
    pub blocks: Vec<MilestoneBlock>,
    /// The footer starts at this line, which is the end of the file if there is none.
    pub footer: usize,
}

impl<'a> RoadmapLayout<'a> {
    pub fn read(roadmap: &'a Roadmap, markdown: &'a Markdown) -> Self {
        let lines: Vec<Line> = markdown.lines().collect();
        let mut entries = vec![None; lines.len()];
        for entry in &roadmap.lines {
            entries[entry.line - 1] = Some(entry.as_ref());
        }
        let details = details_blocks(markdown);
        let layout = Self {
            source: &roadmap.source,
            footer: footer_start(&lines, &entries, &details),
            lines,
            entries,
            scopes: MilestoneScopes::read(markdown),
            sections: Vec::new(),
            blocks: Vec::new(),
        };
        let mut reader = LayoutReader {
            layout,
            details: &details,
            segments: Vec::new(),
            is_nested: false,
        };
        reader.start_section(0, SectionKind::Untitled);
        reader.start_segment(0, SegmentKind::Text);
        reader.read_lines(0..reader.layout.footer);
        reader.finish()
    }

    /// Returns a line as it is in the file, with its comments.
    pub fn raw_line(&self, line: usize) -> &'a str {
        self.source.line_text(line + 1)
    }

    /// Returns the range without the blank lines at either end.
    pub fn trimmed(&self, mut lines: Range<usize>) -> Range<usize> {
        while !lines.is_empty() && self.raw_line(lines.start).trim().is_empty() {
            lines.start += 1;
        }
        while !lines.is_empty() && self.raw_line(lines.end - 1).trim().is_empty() {
            lines.end -= 1;
        }
        lines.start.min(lines.end)..lines.end
    }

    pub fn entries_in(&self, lines: &Range<usize>) -> impl Iterator<Item = &'a EntryLine> + use<'_, 'a> {
        self.entries[lines.clone()].iter().flatten().copied()
    }
}

/// Tells whether the line is a heading that the current format has no place for, and says nothing more.
pub fn is_obsolete_heading(line: &str) -> bool {
    match line.trim_end().strip_prefix("## Current Milestone") {
        Some(rest) => words::is_among(rest.trim_matches([' ', ':', '*', '_', '(', ')']), &["", "none"]),
        None => matches!(line.trim_end(), "## Phases" | "## Phase Details"),
    }
}

/// Lines that may become a block. A segment runs to the start of the next one.
struct LayoutSegment {
    start: usize,
    kind: SegmentKind,
    section: usize,
    is_nested: bool,
}

/// What a segment begins with.
enum SegmentKind {
    /// A milestone's heading or `<details>` opens it.
    Milestone(MilestoneLabel, Wrapping),
    /// It follows a milestone's `</details>`, and belongs to that block unless it has entries.
    DetailsTrailer,
    /// A phase's heading of this level opens it.
    Phase(u8),
    /// It is a block only in an obsolete section.
    Text,
    /// It is a block in an obsolete section, or if it has entries.
    TextAfterDetails,
    /// It is never a block, and so stays where it is.
    Fixed,
}

/// Fills in a layout's sections and blocks.
struct LayoutReader<'a, 'd> {
    layout: RoadmapLayout<'a>,
    details: &'d [DetailsBlock],
    segments: Vec<LayoutSegment>,
    /// The reader is inside a `<details>` of several milestones.
    is_nested: bool,
}

impl<'a, 'd> LayoutReader<'a, 'd> {
    fn read_lines(&mut self, lines: Range<usize>) {
        let mut line = lines.start;
        while line < lines.end {
            if let Some(details) = self.details_opening_on(line).first()
                && (!self.is_nested || MilestoneLabel::from_heading(&details.summary).is_some())
            {
                let end = self.end_of_details(line);
                self.read_details(details, line..end.min(lines.end));
                line = end;
            } else {
                self.read_heading(line);
                line += 1;
            }
        }
    }

    fn details_opening_on(&self, line: usize) -> &'d [DetailsBlock] {
        let start = self.details.partition_point(|details| details.first_line <= line);
        let end = self.details.partition_point(|details| details.first_line <= line + 1);
        &self.details[start..end]
    }

    /// Returns the line after the `<details>` that opens on `line`. One that opens on its last line is taken with it.
    fn end_of_details(&self, line: usize) -> usize {
        let mut end = line + 1;
        loop {
            let opening = self.details_opening_on(end - 1);
            match opening.iter().filter_map(|details| details.last_line).max() {
                Some(later) if later > end => end = later,
                _ => return end,
            }
        }
    }

    fn read_details(&mut self, details: &DetailsBlock, lines: Range<usize>) {
        if let Some(label) = MilestoneLabel::from_heading(&details.summary) {
            let wrapping = if details.is_expanded {
                Wrapping::Expanded
            } else {
                Wrapping::Collapsed
            };
            self.start_segment(lines.start, SegmentKind::Milestone(label, wrapping));
            self.start_segment(lines.end, SegmentKind::DetailsTrailer);
        } else if lines.clone().skip(1).any(|line| self.opens_milestone(line)) {
            self.is_nested = true;
            self.start_segment(lines.start, SegmentKind::Fixed);
            self.read_lines(lines.start + 1..lines.end);
            self.is_nested = false;
            self.start_segment(lines.end, SegmentKind::TextAfterDetails);
        } else if let SegmentKind::DetailsTrailer | SegmentKind::Text | SegmentKind::TextAfterDetails =
            self.open_segment()
        {
            let phase_heading = self.layout.entries_in(&lines).find(|entry| entry.is_heading());
            match phase_heading.and_then(|entry| self.layout.lines[entry.line - 1].heading()) {
                Some((level, _)) => self.start_segment(lines.start, SegmentKind::Phase(level)),
                None => self.end_details_trailer(lines.start),
            }
        }
    }

    fn opens_milestone(&self, line: usize) -> bool {
        if let Some((2..=4, text)) = self.layout.lines[line].heading() {
            return MilestoneLabel::from_heading(text).is_some();
        }
        let details = self.details_opening_on(line).first();
        details.is_some_and(|details| MilestoneLabel::from_heading(&details.summary).is_some())
    }

    fn read_heading(&mut self, line: usize) {
        let Some((level, text)) = self.layout.lines[line].heading() else {
            return;
        };
        let is_entry = self.layout.entries[line].is_some();
        let label = match level {
            2..=4 => MilestoneLabel::from_heading(text),
            _ => None,
        };
        match (label, self.open_segment()) {
            // A phase below a milestone's heading is part of that block, whatever its level.
            (None, SegmentKind::Milestone(_, Wrapping::Bare)) if is_entry => {}
            (label, _) if level <= 2 && !self.is_nested => self.read_section_heading(line, level, text, label),
            (Some(label), _) => self.start_segment(line, SegmentKind::Milestone(label, Wrapping::Bare)),
            (None, _) if is_entry => self.start_segment(line, SegmentKind::Phase(level)),
            (None, SegmentKind::Phase(above)) if level <= *above => self.start_segment(line, SegmentKind::Text),
            (None, _) => self.end_details_trailer(line),
        }
    }

    fn read_section_heading(&mut self, line: usize, level: u8, text: &str, label: Option<MilestoneLabel>) {
        let mut segment = SegmentKind::Text;
        let mut section = SectionKind::Untitled;
        if let Some(name) = self.layout.lines[line].text.strip_prefix("## Current Milestone:") {
            section = SectionKind::Obsolete;
            if let Some(label) = MilestoneLabel::from_current_heading(name) {
                section = SectionKind::Stage(Current);
                segment = SegmentKind::Milestone(label, Wrapping::Bare);
            }
        } else if let Some(label) = label {
            segment = SegmentKind::Milestone(label, Wrapping::Bare);
        } else if self.layout.entries[line].is_some() {
            segment = SegmentKind::Phase(level);
        } else if level > 1 {
            section = section_kind(text);
        }
        self.start_section(line, section);
        if is_obsolete_heading(self.layout.raw_line(line)) {
            self.start_segment(line, SegmentKind::Fixed);
            self.start_segment(line + 1, segment);
        } else {
            self.start_segment(line, segment);
        }
    }

    fn end_details_trailer(&mut self, line: usize) {
        if let SegmentKind::DetailsTrailer = self.open_segment() {
            self.start_segment(line, SegmentKind::TextAfterDetails);
        }
    }

    fn open_segment(&self) -> &SegmentKind {
        &self.segments[self.segments.len() - 1].kind
    }

    fn start_segment(&mut self, start: usize, kind: SegmentKind) {
        let section = self.layout.sections.len() - 1;
        self.segments.push(LayoutSegment {
            start,
            kind,
            section,
            is_nested: self.is_nested,
        });
    }

    fn start_section(&mut self, line: usize, kind: SectionKind) {
        if let Some(previous) = self.layout.sections.last_mut() {
            previous.lines.end = line;
        }
        let lines = line..self.layout.footer;
        self.layout.sections.push(RoadmapSection { kind, lines });
    }

    /// Turns the segments into blocks.
    fn finish(self) -> RoadmapLayout<'a> {
        let mut layout = self.layout;
        let mut segments = self.segments.into_iter().peekable();
        while let Some(segment) = segments.next() {
            let end = segments.peek().map_or(layout.footer, |next| next.start);
            let lines = layout.trimmed(segment.start..end);
            if lines.is_empty() {
                continue;
            }
            let has_entry = layout.entries_in(&lines).next().is_some();
            let is_obsolete = layout.sections[segment.section].kind == SectionKind::Obsolete;
            let (label, wrapping) = match segment.kind {
                SegmentKind::Milestone(label, wrapping) => (Some(label), wrapping),
                SegmentKind::DetailsTrailer if !has_entry => {
                    if let Some(block) = layout.blocks.last_mut() {
                        block.lines.end = lines.end;
                    }
                    continue;
                }
                SegmentKind::Fixed => continue,
                SegmentKind::Text if !is_obsolete => continue,
                SegmentKind::TextAfterDetails if !is_obsolete && !has_entry => continue,
                _ => (None, Wrapping::Bare),
            };
            layout.blocks.push(MilestoneBlock {
                lines,
                section: segment.section,
                label,
                wrapping,
                is_nested: segment.is_nested,
            });
        }
        layout
    }
}

fn section_kind(heading: &str) -> SectionKind {
    let text = words::skip_symbols(heading);
    let after_obsolete = words::strip_any(text, &["phases", "phase details", "current milestone"]);
    if after_obsolete.map(words::skip_symbols) == Some("") {
        SectionKind::Obsolete
    } else if words::strip_phrase(text, "completed milestones").is_some() {
        SectionKind::Stage(Shipped)
    } else if words::strip_phrase(text, "planned milestones").is_some() {
        SectionKind::Stage(Planned)
    } else if words::strip_prefix(text, "milestones").is_some() {
        SectionKind::Milestones
    } else {
        SectionKind::Other
    }
}

/// The footer starts at the last `---`, if no heading, entry or `<details>` follows it.
fn footer_start(lines: &[Line], entries: &[Option<&EntryLine>], details: &[DetailsBlock]) -> usize {
    let details_ends = details.iter().map(|details| details.last_line.unwrap_or(lines.len()));
    for index in (details_ends.max().unwrap_or(0)..lines.len()).rev() {
        if lines[index].heading().is_some() || entries[index].is_some() {
            break;
        }
        if lines[index].block == Block::Rule && lines[index].text.trim() == "---" {
            return index;
        }
    }
    lines.len()
}
