//! Reads the requirements of a spec.md, which is either a spec or a change's delta to one.

use std::ops::Range;
use std::path::PathBuf;

use crate::report::Location;
use crate::text::item::Item;
use crate::text::labels::COLONS;
use crate::text::markdown::{Block, Markdown, split_heading};
use crate::text::words::{letters, range_in, skip_symbols, starts_with_word, strip_phrase};

const SECTIONS: &[(&str, DeltaOperation)] = &[
    ("added requirements", DeltaOperation::Added),
    ("modified requirements", DeltaOperation::Modified),
    ("removed requirements", DeltaOperation::Removed),
    ("renamed requirements", DeltaOperation::RenamedFrom),
];

/// What a delta does to a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeltaOperation {
    Added,
    Modified,
    Removed,
    RenamedFrom,
    RenamedTo,
}

/// A line that names a requirement: its heading, or an item that removes or renames it.
#[derive(Debug)]
pub struct TitleLine {
    /// Titles are compared by this, their letters and digits in lower case.
    pub key: String,
    /// This is `None` outside the sections of a delta.
    pub operation: Option<DeltaOperation>,
    /// These are the keys of its scenarios' titles, if they were asked for.
    pub scenarios: Vec<String>,
    pub is_heading: bool,
    /// An unclosed fence or a merge conflict may be all that hides it, so it is never missing, and never at fault.
    pub is_hidden: bool,
    number: usize,
    text: String,
    title: Range<usize>,
}

impl TitleLine {
    pub fn title(&self) -> &str {
        &self.text[self.title.clone()]
    }

    /// Returns whether the line is in plain sight, in a section of a delta that does this.
    pub fn does(&self, operation: DeltaOperation) -> bool {
        !self.is_hidden && self.operation == Some(operation)
    }
}

/// The requirements that one spec.md names, in the order of the file.
pub struct SpecFile {
    pub path: PathBuf,
    pub requirements: Vec<TitleLine>,
    /// This is the first heading such as `## ADDED Requirements`.
    pub delta_heading: Option<Location>,
    /// It has no requirement, and no text but headings.
    pub is_blank: bool,
}

impl SpecFile {
    pub fn parse(markdown: &Markdown, wants_scenarios: bool) -> Self {
        let source = markdown.source();
        let reads_hidden_lines = markdown.may_hide_prose();
        let mut parser = SpecFileParser {
            wants_scenarios,
            ..SpecFileParser::default()
        };
        for line in markdown.lines() {
            let is_hidden = !line.is_prose();
            if is_hidden && !reads_hidden_lines {
                continue;
            }
            let text = if is_hidden {
                source.line_text(line.number)
            } else {
                line.text
            };
            parser.read(line.number, text, is_hidden);
        }
        let has_only_headings = || {
            markdown
                .lines()
                .all(|line| matches!(line.block, Block::Blank | Block::Heading(_)))
        };
        Self {
            is_blank: parser.requirements.is_empty() && has_only_headings(),
            path: source.path().to_owned(),
            requirements: parser.requirements,
            delta_heading: parser.first_section_line.map(|line| Location::line(source, line)),
        }
    }

    /// Returns the requirements that the file, read as a spec, plainly declares.
    pub fn declared(&self) -> impl Iterator<Item = &TitleLine> {
        self.requirements
            .iter()
            .filter(|line| line.is_heading && !line.is_hidden && line.operation != Some(DeltaOperation::Removed))
    }

    /// Returns the key of every title that the file names, however it does so.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.requirements.iter().map(|line| line.key.as_str())
    }

    pub fn locate(&self, line: &TitleLine) -> Location {
        Location::in_line(&self.path, line.number, &line.text, line.title.clone())
    }
}

/// The state of one pass over the lines of a spec.md.
#[derive(Default)]
struct SpecFileParser {
    wants_scenarios: bool,
    requirements: Vec<TitleLine>,
    section: Option<DeltaOperation>,
    first_section_line: Option<usize>,
    is_in_requirement: bool,
}

impl SpecFileParser {
    fn read(&mut self, number: usize, text: &str, is_hidden: bool) {
        let mut operation = self.section;
        let heading = split_heading(text.trim_start());
        let title = match heading {
            Some((1 | 2, words)) => return self.enter_section(number, words, is_hidden),
            Some((3, words)) => {
                self.is_in_requirement = false;
                after_label(words, "requirement")
            }
            Some((4, words)) => return self.add_scenario(words),
            None if operation == Some(DeltaOperation::Removed) => {
                Item::parse_text(text).and_then(|item| after_label(unquoted(item.text), "requirement"))
            }
            None if operation == Some(DeltaOperation::RenamedFrom) => {
                let new_title = after_label(text, "to");
                if new_title.is_some() {
                    operation = Some(DeltaOperation::RenamedTo);
                }
                let value = new_title.or(after_label(text, "from")).map(unquoted);
                value.map(|value| after_label(value, "requirement").unwrap_or(value))
            }
            _ => None,
        };
        let Some(title) = title else { return };
        let key = letters(title);
        if key.is_empty() {
            return;
        }
        self.is_in_requirement = true;
        self.requirements.push(TitleLine {
            key,
            operation,
            scenarios: Vec::new(),
            is_heading: heading.is_some(),
            is_hidden,
            number,
            text: text.to_owned(),
            title: range_in(text, title),
        });
    }

    fn enter_section(&mut self, number: usize, heading: &str, is_hidden: bool) {
        self.is_in_requirement = false;
        self.section = None;
        for &(phrase, operation) in SECTIONS {
            // A spec may well have a section on the "Added requirements for phones".
            if strip_phrase(skip_symbols(heading), phrase).is_some_and(|rest| !starts_with_word(rest.trim_start())) {
                self.section = Some(operation);
            }
        }
        if self.section.is_some() && !is_hidden {
            self.first_section_line.get_or_insert(number);
        }
    }

    fn add_scenario(&mut self, heading: &str) {
        if self.wants_scenarios
            && self.is_in_requirement
            && let Some(requirement) = self.requirements.last_mut()
        {
            let title = after_label(heading, "scenario").unwrap_or(heading);
            requirement.scenarios.push(letters(title));
        }
    }
}

/// Returns what follows `label` and its colon, whatever marks come before the label.
fn after_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let is_padding = |c: char| c.is_whitespace() || c == '*';
    let rest = strip_phrase(skip_symbols(text), label)?.trim_start_matches(is_padding);
    Some(rest.strip_prefix(COLONS)?.trim_matches(is_padding))
}

/// Returns the code span that `text` starts with, since a reason may follow it. Other text is returned whole.
fn unquoted(text: &str) -> &str {
    let Some(inside) = text.strip_prefix('`') else {
        return text;
    };
    // A title may have code spans of its own.
    match inside.strip_suffix('`') {
        Some(span) => span,
        None => inside.split('`').next().unwrap_or(inside),
    }
}
