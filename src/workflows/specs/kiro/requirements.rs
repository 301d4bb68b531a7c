//! Reads requirements.md and bugfix.md: which requirements there are, and how many criteria each has.

use std::collections::BTreeMap;

use super::label::{RequirementId, strip_label_before_number};
use crate::report::{Finding, Location};
use crate::text::item::{Item, indentation};
use crate::text::markdown::{Line, Markdown};
use crate::text::words::{self, starts_with_digit, starts_with_word};
use crate::workflows::specs::rules::{RepeatedRequirements, requirements_hidden};

/// Those of one feature.
#[derive(Default)]
pub struct Requirements {
    /// The size of each: the greater of its highest criterion and their count, since Markdown renumbers a list.
    sizes: BTreeMap<u64, u64>,
    /// They are numbered in a way of the writer's own, or an unclosed fence hides some.
    is_uncertain: bool,
}

impl Requirements {
    /// Adds the requirements of one file, and returns its faults.
    pub fn read(&mut self, markdown: &Markdown) -> Vec<Finding> {
        let has_headings = markdown.prose().any(|line| declaring_heading(&line).is_some());
        let mut scan = Scan {
            markdown,
            requirements: self,
            headings: BTreeMap::new(),
            open: None,
            previous: None,
            repeated: RepeatedRequirements::default(),
        };
        if has_headings {
            scan.read_sections();
        } else {
            scan.read_clauses();
        }
        let mut findings = scan.repeated.into_findings();
        if let Some(hidden) = requirements_hidden(markdown) {
            self.is_uncertain = true;
            findings.push(hidden);
        }
        findings
    }

    pub fn can_be_cited(&self) -> bool {
        !self.sizes.is_empty() && !self.is_uncertain
    }

    /// How many criteria it has; `None` if there is no such requirement.
    pub fn size_of(&self, requirement: u64) -> Option<u64> {
        self.sizes.get(&requirement).copied()
    }

    fn declare(&mut self, requirement: u64, size: u64) {
        let known = self.sizes.entry(requirement).or_default();
        *known = size.max(*known);
    }
}

/// The requirement whose section is being read.
struct Section {
    number: u64,
    level: u8,
    criteria: u64,
}

#[derive(Clone, Copy)]
struct Criterion<'a> {
    id: RequirementId,
    line: Line<'a>,
    /// `3.` or `2.3`.
    written: &'a str,
}

struct Scan<'a> {
    markdown: &'a Markdown<'a>,
    requirements: &'a mut Requirements,
    /// The first heading of each level and number.
    headings: BTreeMap<(u8, &'a str), Line<'a>>,
    open: Option<Section>,
    /// The last criterion since the last heading.
    previous: Option<Criterion<'a>>,
    repeated: RepeatedRequirements,
}

impl<'a> Scan<'a> {
    fn read_sections(&mut self) {
        for line in self.markdown.prose() {
            if let Some((level, title)) = line.heading() {
                self.read_heading(line, level, title);
            } else if let Some(section) = &mut self.open {
                let number = section.number;
                let own_clause = || clause(line).filter(|clause| clause.id.requirement == number);
                if let Some(criterion) = numbered_item(line, number).or_else(own_clause) {
                    section.criteria += 1;
                    self.requirements.declare(number, section.criteria);
                    self.add(criterion);
                }
            }
        }
    }

    fn read_heading(&mut self, line: Line<'a>, level: u8, title: &'a str) {
        self.previous = None;
        let Some(written) = declaring_heading(&line) else {
            let has_digit = title.contains(|c: char| c.is_ascii_digit());
            self.open
                .take_if(|open| level < open.level || (level == open.level && has_digit));
            // A heading such as `2.3 Limits` is something that a task can cite.
            if let Some(Criterion { id, .. }) = clause(line) {
                self.requirements.declare(id.requirement, id.criterion.unwrap_or(0));
            }
            return;
        };
        let first = *self
            .headings
            .entry((level, written.trim_start_matches('0')))
            .or_insert(line);
        if first.number != line.number {
            let source = self.markdown.source();
            self.repeated.add(
                written,
                Location::line(source, first.number),
                Location::line(source, line.number),
            );
        }
        self.open = written.parse().ok().map(|number| Section {
            number,
            level,
            criteria: 0,
        });
        match &self.open {
            Some(section) => self.requirements.declare(section.number, 0),
            None => self.requirements.is_uncertain = true,
        }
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

    fn add(&mut self, criterion: Criterion<'a>) {
        let number = criterion.id.criterion.unwrap_or(0);
        self.requirements.declare(criterion.id.requirement, number);
        let Some(previous) = self.previous.replace(criterion) else {
            return;
        };
        if number > 1 && previous.written == criterion.written && !is_part(&previous) && !is_part(&criterion) {
            let (first, later) = (self.locate(&previous), self.locate(&criterion));
            self.repeated.add(&criterion.id.to_string(), first, later);
        }
    }

    fn locate(&self, criterion: &Criterion) -> Location {
        Location::span(self.markdown.source(), criterion.line.range_of(criterion.written))
    }
}

/// The number of a heading such as `Requirement 2`, as it is written: it may also be `2.1`, `2-1` or `2a`.
fn declaring_heading<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (_, title) = line.heading()?;
    let from_number = strip_label_before_number(words::skip_symbols(title))?;
    let mut rest = from_number;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        match rest.strip_prefix(['.', '-']).filter(|next| starts_with_digit(next)) {
            Some(next) => rest = next,
            None => return Some(words::before(from_number, rest)),
        }
    }
}

/// An unindented `3.` or `3)`. One space may align it with `10.`.
fn numbered_item(line: Line<'_>, requirement: u64) -> Option<Criterion<'_>> {
    let text = line.text.trim_start();
    let (number, rest) = words::number(text).filter(|_| indentation(line.text) <= 1)?;
    let rest = rest.strip_prefix(['.', ')']).filter(|rest| !starts_with_digit(rest))?;
    Some(Criterion {
        id: RequirementId {
            requirement,
            criterion: Some(number),
        },
        line,
        written: words::before(text, rest),
    })
}

/// A line that starts with a number such as `2.3`.
fn clause(line: Line<'_>) -> Option<Criterion<'_>> {
    let text = line
        .text
        .trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '-' | '*' | '#'));
    let (id, rest) = RequirementId::split(text).filter(|(id, _)| id.criterion.is_some())?;
    Some(Criterion {
        id,
        line,
        written: words::before(text, rest),
    })
}

/// `2.3.1`, `2.3a` and an indented `2.3` belong to a criterion, and do not declare it again.
fn is_part(criterion: &Criterion) -> bool {
    let Criterion { line, written, .. } = criterion;
    let rest = &line.text[line.range_of(written).end - line.start..];
    let is_dotted = written.ends_with(|c: char| c.is_ascii_digit());
    indentation(line.text) > 1 || (is_dotted && starts_with_word(rest.strip_prefix('.').unwrap_or(rest)))
}
