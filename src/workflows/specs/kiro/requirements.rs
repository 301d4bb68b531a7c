//! Reads requirements.md and bugfix.md: which requirements there are, and how many criteria each has.

use std::collections::BTreeMap;

use super::requirement_id::{RequirementId, strip_label_before_number};
use crate::report::{Finding, Location};
use crate::text::item::{Item, indentation};
use crate::text::markdown::{Line, Markdown};
use crate::text::words::{self, starts_with_digit, starts_with_word};
use crate::workflows::specs::rules::RepeatedRequirements;

/// The numbered requirements of one feature.
#[derive(Default)]
pub struct KiroRequirements {
    /// This maps a requirement to its highest criterion, or to their count if that is greater, since Markdown
    /// renumbers a list.
    last_criteria: BTreeMap<u64, u64>,
    /// They are numbered in a way of the writer's own.
    pub is_uncertain: bool,
}

impl KiroRequirements {
    /// Adds the requirements of one file, and returns its findings.
    pub fn read(&mut self, markdown: &Markdown) -> Vec<Finding> {
        let has_headings = markdown.prose().any(|line| requirement_heading_number(&line).is_some());
        let mut parser = RequirementsParser {
            markdown,
            requirements: self,
            headings: Vec::new(),
            open_headings: Vec::new(),
            section: None,
            previous: None,
            repeated: RepeatedRequirements::default(),
        };
        if has_headings {
            parser.read_sections();
        } else {
            parser.read_clauses();
        }
        parser.repeated.into_findings()
    }

    pub fn can_be_cited(&self) -> bool {
        !self.last_criteria.is_empty() && !self.is_uncertain
    }

    /// Returns the number of a requirement's last criterion, or `None` if there is no such requirement.
    pub fn last_criterion(&self, requirement: u64) -> Option<u64> {
        self.last_criteria.get(&requirement).copied()
    }

    fn declare(&mut self, requirement: u64, criterion: u64) {
        let last = self.last_criteria.entry(requirement).or_default();
        *last = criterion.max(*last);
    }
}

/// The requirement whose section is being read.
struct RequirementSection {
    number: u64,
    level: u8,
    criteria: u64,
}

/// A heading that starts as `Requirement 2` does. It may declare the requirement, or only discuss it.
struct RequirementHeading<'a> {
    line: usize,
    level: u8,
    written_number: &'a str,
    /// This is the line of the heading that it stands under.
    parent_line: Option<usize>,
    has_criteria: bool,
}

/// A numbered line that declares an acceptance criterion.
#[derive(Clone, Copy)]
struct Criterion<'a> {
    id: RequirementId,
    line: Line<'a>,
    /// This is the number as it is written, such as `3.` or `2.3`.
    written: &'a str,
}

/// The state of one pass over a file of requirements.
struct RequirementsParser<'a> {
    markdown: &'a Markdown<'a>,
    requirements: &'a mut KiroRequirements,
    headings: Vec<RequirementHeading<'a>>,
    /// These are the level and the line of each heading that the next line stands under.
    open_headings: Vec<(u8, usize)>,
    section: Option<RequirementSection>,
    /// This is the last criterion since the last heading.
    previous: Option<Criterion<'a>>,
    repeated: RepeatedRequirements,
}

impl<'a> RequirementsParser<'a> {
    fn read_sections(&mut self) {
        for line in self.markdown.prose() {
            if let Some((level, title)) = line.heading() {
                self.read_heading(line, level, title);
            } else if let Some(section) = &mut self.section {
                let number = section.number;
                if let Some(criterion) = numbered_item(line, number).or_else(|| clause(line))
                    && criterion.id.requirement == number
                {
                    section.criteria += 1;
                    self.requirements.declare(number, section.criteria);
                    self.add(criterion);
                }
                let has_numbered = self.section.as_ref().is_some_and(|section| section.criteria > 0);
                if let Some(heading) = self.headings.last_mut() {
                    heading.has_criteria = heading.has_criteria || has_numbered || line.text.contains("SHALL");
                }
            }
        }
        self.report_repeated_headings();
    }

    /// A heading with no criteria, in another section than its namesake, only discusses the requirement.
    fn report_repeated_headings(&mut self) {
        let mut first_in_section = BTreeMap::new();
        let mut first_with_criteria = BTreeMap::new();
        for heading in &self.headings {
            let key = (heading.level, heading.written_number.trim_start_matches('0'));
            let mut first = *first_in_section
                .entry((key, heading.parent_line))
                .or_insert(heading.line);
            if heading.has_criteria {
                first = first.min(*first_with_criteria.entry(key).or_insert(heading.line));
            }
            if first != heading.line {
                let source = self.markdown.source();
                let later = Location::line(source, heading.line);
                self.repeated
                    .add(heading.written_number, Location::line(source, first), later);
            }
        }
    }

    fn read_heading(&mut self, line: Line<'a>, level: u8, title: &'a str) {
        self.previous = None;
        self.open_headings.retain(|(open_level, _)| *open_level < level);
        let parent_line = self.open_headings.last().map(|(_, number)| *number);
        self.open_headings.push((level, line.number));
        if let Some(written_number) = requirement_heading_number(&line) {
            self.headings.push(RequirementHeading {
                line: line.number,
                level,
                written_number,
                parent_line,
                has_criteria: false,
            });
            return self.open_section(level, written_number);
        }
        // A heading of the same level without a number, such as "Acceptance Criteria", stays in the section.
        let has_digit = title.contains(|c: char| c.is_ascii_digit());
        if let Some(section) = &self.section
            && (level < section.level || (level == section.level && has_digit))
        {
            self.section = None;
        }
        // A heading such as `2.3 Limits` is something that a task can cite.
        if let Some(Criterion { id, .. }) = clause(line) {
            self.requirements.declare(id.requirement, id.criterion.unwrap_or(0));
        }
    }

    fn open_section(&mut self, level: u8, written_number: &str) {
        let Ok(number) = written_number.parse() else {
            self.section = None;
            self.requirements.is_uncertain = true;
            return;
        };
        self.requirements.declare(number, 0);
        self.section = Some(RequirementSection {
            number,
            level,
            criteria: 0,
        });
    }

    /// A file with no heading for each requirement numbers its own lines, as bugfix.md does.
    fn read_clauses(&mut self) {
        let clauses: Vec<Criterion> = self.markdown.prose().filter_map(clause).collect();
        if clauses.iter().any(|clause| clause.line.heading().is_some()) {
            self.requirements.is_uncertain = true;
        }
        // A bullet that starts with a decimal is no sign that the file numbers its lines.
        if clauses.iter().any(|clause| Item::parse(clause.line).is_none()) {
            for clause in clauses {
                self.add(clause);
            }
        }
    }

    /// Declares a criterion, and reports it if it repeats the number before it. A list written `1. 1. 1.` is fine.
    fn add(&mut self, criterion: Criterion<'a>) {
        let number = criterion.id.criterion.unwrap_or(0);
        self.requirements.declare(criterion.id.requirement, number);
        let Some(previous) = self.previous.replace(criterion) else {
            return;
        };
        if number > 1
            && previous.written == criterion.written
            && !is_part_of_criterion(&previous)
            && !is_part_of_criterion(&criterion)
        {
            let id = criterion.id.to_string();
            self.repeated.add(&id, self.locate(&previous), self.locate(&criterion));
        }
    }

    fn locate(&self, criterion: &Criterion) -> Location {
        Location::span(self.markdown.source(), criterion.line.range_of(criterion.written))
    }
}

/// Returns the number of a heading such as `Requirement 2`, as it is written: it may also be `2.1`, `2-1` or `2a`.
fn requirement_heading_number<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (_, title) = line.heading()?;
    let from_number = strip_label_before_number(words::skip_symbols(title))?;
    let mut rest = from_number;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        match rest.strip_prefix(['.', '-']) {
            Some(next) if starts_with_digit(next) => rest = next,
            _ => return Some(words::before(from_number, rest)),
        }
    }
}

/// Reads a line that starts with an unindented `3.` or `3)`. One space may align it with `10.`.
fn numbered_item(line: Line<'_>, requirement: u64) -> Option<Criterion<'_>> {
    let text = line.text.trim_start();
    let (number, rest) = words::number(text)?;
    let rest = rest.strip_prefix(['.', ')'])?;
    if indentation(line.text) > 1 || starts_with_digit(rest) {
        return None;
    }
    let criterion = Some(number);
    let id = RequirementId { requirement, criterion };
    let written = words::before(text, rest);
    Some(Criterion { id, line, written })
}

/// Reads a line that starts with a number such as `2.3`.
fn clause(line: Line<'_>) -> Option<Criterion<'_>> {
    let is_markup = |c: char| c.is_whitespace() || matches!(c, '-' | '*' | '#');
    let text = line.text.trim_start_matches(is_markup);
    let (id, rest) = RequirementId::split(text)?;
    let written = words::before(text, rest);
    id.criterion.is_some().then_some(Criterion { id, line, written })
}

/// `2.3.1`, `2.3a` and an indented `2.3` belong to a criterion, and do not declare it again.
fn is_part_of_criterion(criterion: &Criterion) -> bool {
    let Criterion { line, written, .. } = criterion;
    let rest = &line.text[line.range_of(written).end - line.start..];
    let is_dotted = written.ends_with(|c: char| c.is_ascii_digit());
    indentation(line.text) > 1 || (is_dotted && starts_with_word(rest.strip_prefix('.').unwrap_or(rest)))
}
