//! Cuts a roadmap into `##` sections, and into the blocks that belong to milestones. Lines count from 0 here.

use std::ops::Range;

use crate::disk::Source;
use crate::text::markdown::{self, Line, Markdown};
use crate::text::words;
use crate::workflows::planning::model::{
    DetailsBlock, EntryLine, MilestoneLabel, MilestoneScopes, MilestoneStage, Roadmap, details_blocks,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// The top of the file, or what a `##` milestone or phase heading starts.
    Untitled,
    Milestones,
    /// `## Current Milestone: NAME`, `## Completed Milestones` or `## Planned Milestones`.
    Gathering(MilestoneStage),
    /// `## Phases`, `## Phase Details`, or a `## Current Milestone` that names none.
    Obsolete,
    Other,
}

#[derive(Debug)]
pub struct Section {
    pub kind: SectionKind,
    pub lines: Range<usize>,
}

#[derive(Debug)]
pub struct Block {
    /// Without blank lines at either end.
    pub lines: Range<usize>,
    pub section: usize,
    /// What its heading or summary says. A block without one is loose.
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

pub struct Outline<'a> {
    pub source: &'a Source,
    pub lines: Vec<Line<'a>>,
    /// What each line declares.
    pub entries: Vec<Option<&'a EntryLine>>,
    /// Tells which lines are history to every other command.
    pub scopes: MilestoneScopes,
    pub sections: Vec<Section>,
    /// In file order.
    pub blocks: Vec<Block>,
    /// Where the footer starts; the end of the file if there is none.
    pub footer: usize,
}

/// How a stretch of lines begins. It runs to the next one.
enum Start {
    Opener(MilestoneLabel),
    Summary(MilestoneLabel, Wrapping),
    AfterDetails,
    Phase(u8),
    Text {
        follows_details: bool,
    },
    /// Lines that are no block's.
    Fixed,
}

struct Stretch {
    line: usize,
    start: Start,
    section: usize,
    is_nested: bool,
}

impl<'a> Outline<'a> {
    pub fn of(roadmap: &'a Roadmap, markdown: &'a Markdown) -> Self {
        let lines: Vec<Line> = markdown.lines().collect();
        let mut entries = vec![None; lines.len()];
        for entry in roadmap.lines.iter() {
            entries[entry.line - 1] = Some(entry.as_ref());
        }
        let details = details_blocks(markdown);
        let (source, footer) = (roadmap.source.as_ref(), footer(&lines, &entries, &details));
        let scopes = MilestoneScopes::read(markdown);
        let mut outline = Self {
            source,
            lines,
            entries,
            scopes,
            sections: Vec::new(),
            blocks: Vec::new(),
            footer,
        };
        let mut walk = Walk {
            outline: &outline,
            details: &details,
            sections: Vec::new(),
            stretches: Vec::new(),
            is_nested: false,
        };
        walk.section(0, SectionKind::Untitled);
        walk.cut(0, Start::Text { follows_details: false });
        walk.over(0..footer);
        let Walk {
            sections, stretches, ..
        } = walk;
        outline.sections = sections;
        outline.blocks = outline.blocks_of(stretches);
        outline
    }

    /// A line with its comments.
    pub fn raw(&self, line: usize) -> &'a str {
        self.source.line(line + 1).map_or("", |line| line.text)
    }

    pub fn trimmed(&self, lines: Range<usize>) -> Range<usize> {
        let has_text = |line: &usize| !self.raw(*line).trim().is_empty();
        let start = lines.clone().find(has_text).unwrap_or(lines.end);
        start..lines.rev().find(has_text).map_or(start, |last| last + 1)
    }

    pub fn entries_in(&self, lines: &Range<usize>) -> impl Iterator<Item = &'a EntryLine> + use<'_, 'a> {
        self.entries[lines.clone()].iter().flatten().copied()
    }

    /// Whether the line is a heading that the current format has no place for, and says nothing more.
    pub fn is_dispensable(line: &str) -> bool {
        match line.trim_end().strip_prefix("## Current Milestone") {
            Some(rest) => words::is_among(rest.trim_matches([' ', ':', '*', '_', '(', ')']), &["", "none"]),
            None => matches!(line.trim_end(), "## Phases" | "## Phase Details"),
        }
    }

    fn blocks_of(&self, stretches: Vec<Stretch>) -> Vec<Block> {
        let ends: Vec<usize> = stretches
            .iter()
            .skip(1)
            .map(|next| next.line)
            .chain([self.footer])
            .collect();
        let mut blocks: Vec<Block> = Vec::new();
        for (
            Stretch {
                line,
                start,
                section,
                is_nested,
            },
            end,
        ) in stretches.into_iter().zip(ends)
        {
            let lines = self.trimmed(line..end);
            let has_entry = self.entries_in(&lines).next().is_some();
            let is_obsolete = self.sections[section].kind == SectionKind::Obsolete;
            let (label, wrapping) = match start {
                _ if lines.is_empty() => continue,
                Start::Opener(label) => (Some(label), Wrapping::Bare),
                Start::Summary(label, wrapping) => (Some(label), wrapping),
                Start::AfterDetails if !has_entry => {
                    if let Some(block) = blocks.last_mut() {
                        block.lines.end = lines.end;
                    }
                    continue;
                }
                Start::AfterDetails | Start::Phase(_) => (None, Wrapping::Bare),
                Start::Text { follows_details } if is_obsolete || (follows_details && has_entry) => {
                    (None, Wrapping::Bare)
                }
                Start::Text { .. } | Start::Fixed => continue,
            };
            blocks.push(Block {
                lines,
                section,
                label,
                wrapping,
                is_nested,
            });
        }
        blocks
    }
}

struct Walk<'w> {
    outline: &'w Outline<'w>,
    details: &'w [DetailsBlock],
    sections: Vec<Section>,
    stretches: Vec<Stretch>,
    /// The walk is inside a `<details>` of several milestones.
    is_nested: bool,
}

impl<'w> Walk<'w> {
    fn over(&mut self, lines: Range<usize>) {
        let mut at = lines.start;
        while at < lines.end {
            match self.details_at(at) {
                Some((details, end)) if !self.is_nested || MilestoneLabel::from_heading(&details.summary).is_some() => {
                    self.details(details, at..end.min(lines.end));
                    at = end;
                }
                _ => {
                    self.heading(at);
                    at += 1;
                }
            }
        }
    }

    /// The `<details>` that opens on a line, and its end. One that opens on that last line is taken with it.
    fn details_at(&self, line: usize) -> Option<(&'w DetailsBlock, usize)> {
        let first_on = |number: usize| self.details.partition_point(|details| details.first_line < number);
        let opening_on = |number: usize| self.details[first_on(number)..first_on(number + 1)].iter();
        let details = opening_on(line + 1).next()?;
        let mut last = line + 1;
        while let Some(later) = opening_on(last)
            .filter_map(|each| each.last_line)
            .max()
            .filter(|later| *later > last)
        {
            last = later;
        }
        Some((details, last))
    }

    fn details(&mut self, details: &DetailsBlock, lines: Range<usize>) {
        if let Some(label) = MilestoneLabel::from_heading(&details.summary) {
            let wrapping = if details.is_expanded {
                Wrapping::Expanded
            } else {
                Wrapping::Collapsed
            };
            self.cut(lines.start, Start::Summary(label, wrapping));
            self.cut(lines.end, Start::AfterDetails);
        } else if lines.clone().skip(1).any(|line| self.opens_milestone(line)) {
            self.is_nested = true;
            self.cut(lines.start, Start::Fixed);
            self.over(lines.start + 1..lines.end);
            self.is_nested = false;
            self.cut(lines.end, Start::Text { follows_details: true });
        } else if matches!(self.open(), Start::AfterDetails | Start::Text { .. }) {
            let phase_heading = self.outline.entries_in(&lines).find(|entry| entry.is_heading());
            match phase_heading.and_then(|entry| self.outline.lines[entry.line - 1].heading()) {
                Some((level, _)) => self.cut(lines.start, Start::Phase(level)),
                None => self.end_details_text(lines.start),
            }
        }
    }

    fn opens_milestone(&self, line: usize) -> bool {
        let heading = self.outline.lines[line]
            .heading()
            .filter(|(level, _)| (2..=4).contains(level));
        let summary = || self.details_at(line).map(|(details, _)| details.summary.as_str());
        heading
            .map(|(_, text)| text)
            .or_else(summary)
            .and_then(MilestoneLabel::from_heading)
            .is_some()
    }

    fn heading(&mut self, line: usize) {
        let Some((level, text)) = self.outline.lines[line].heading() else {
            return;
        };
        let is_entry = self.outline.entries[line].is_some();
        let label = MilestoneLabel::from_heading(text).filter(|_| (2..=4).contains(&level));
        match (label, self.open()) {
            (None, Start::Opener(_)) if is_entry => {}
            (label, _) if level <= 2 && !self.is_nested => self.top_heading(line, level, text, label),
            (Some(label), _) => self.cut(line, Start::Opener(label)),
            (None, _) if is_entry => self.cut(line, Start::Phase(level)),
            (None, Start::Phase(above)) if level <= *above => self.cut(line, Start::Text { follows_details: false }),
            (None, _) => self.end_details_text(line),
        }
    }

    fn top_heading(&mut self, line: usize, level: u8, text: &str, label: Option<MilestoneLabel>) {
        let current = self.outline.lines[line]
            .text
            .strip_prefix("## Current Milestone:")
            .map(MilestoneLabel::from_current_heading);
        let plain = Start::Text { follows_details: false };
        let (kind, start) = match (current, label) {
            (Some(Some(label)), _) => (SectionKind::Gathering(MilestoneStage::Current), Start::Opener(label)),
            (Some(None), _) => (SectionKind::Obsolete, plain),
            (_, Some(label)) => (SectionKind::Untitled, Start::Opener(label)),
            _ if self.outline.entries[line].is_some() => (SectionKind::Untitled, Start::Phase(level)),
            _ if level == 1 => (SectionKind::Untitled, plain),
            _ => (kind_of(text), plain),
        };
        self.section(line, kind);
        if Outline::is_dispensable(self.outline.raw(line)) {
            self.cut(line, Start::Fixed);
            self.cut(line + 1, start);
        } else {
            self.cut(line, start);
        }
    }

    fn end_details_text(&mut self, line: usize) {
        if matches!(self.open(), Start::AfterDetails) {
            self.cut(line, Start::Text { follows_details: true });
        }
    }

    fn open(&self) -> &Start {
        self.stretches.last().map_or(&Start::Fixed, |stretch| &stretch.start)
    }

    fn cut(&mut self, line: usize, start: Start) {
        self.stretches.push(Stretch {
            line,
            start,
            section: self.sections.len() - 1,
            is_nested: self.is_nested,
        });
    }

    fn section(&mut self, line: usize, kind: SectionKind) {
        if let Some(previous) = self.sections.last_mut() {
            previous.lines.end = line;
        }
        self.sections.push(Section {
            kind,
            lines: line..self.outline.footer,
        });
    }
}

fn kind_of(heading: &str) -> SectionKind {
    let text = words::skip_symbols(heading);
    let starts = |phrase: &str| words::strip_phrase(text, phrase).is_some();
    match words::strip_any(text, &["phases", "phase details", "current milestone"]) {
        Some(rest) if words::skip_symbols(rest).is_empty() => SectionKind::Obsolete,
        _ if starts("completed milestones") => SectionKind::Gathering(MilestoneStage::Shipped),
        _ if starts("planned milestones") => SectionKind::Gathering(MilestoneStage::Planned),
        _ if words::strip_prefix(text, "milestones").is_some() => SectionKind::Milestones,
        _ => SectionKind::Other,
    }
}

/// The last `---`, if no heading, entry or `<details>` follows it.
fn footer(lines: &[Line], entries: &[Option<&EntryLine>], details: &[DetailsBlock]) -> usize {
    let after_details = details
        .iter()
        .map(|details| details.last_line.unwrap_or(lines.len()))
        .max()
        .unwrap_or(0);
    let mut tail = (after_details..lines.len())
        .rev()
        .take_while(|&at| lines[at].heading().is_none() && entries[at].is_none());
    tail.find(|&at| lines[at].block == markdown::Block::Rule && lines[at].text.trim() == "---")
        .unwrap_or(lines.len())
}
