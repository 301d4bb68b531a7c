//! A file that may be a story's. Stories are long and many, so only the head of one is parsed, and little is kept.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::name::Name;
use super::status::{self, Stage};
use crate::disk::Source;
use crate::report::Location;
use crate::report::text::shortened;
use crate::text::frontmatter::Frontmatter;
use crate::text::labels::Labelled;
use crate::text::markdown::{self, Block, Line, Markdown};
use crate::text::table::Row;
use crate::text::words::{range_in, skip_symbols, strip_phrase, strip_prefix};

/// A status further into the body is about something else.
const STATUS_LINES: usize = 30;
/// How many lines of the body to parse: first those that nearly always suffice, then all that can matter.
const HEADS: [usize; 2] = [5, STATUS_LINES + 10];

pub struct Story {
    pub path: PathBuf,
    pub name: Name,
    /// It says that it is a story, and so is no report or note that shares a story's number.
    pub is_story_file: bool,
    is_read: bool,
    /// That of the frontmatter, then that of the body.
    pub statuses: Vec<Status>,
    pub conflict: Option<Location>,
    /// The text, kept only if nothing but a plain "review" stands between the story and done.
    pub ready_to_close: Option<Arc<Source>>,
}

pub struct Status {
    /// Cut to suit a message.
    pub text: String,
    pub stage: Option<Stage>,
    pub part: Part,
    pub span: Range<usize>,
    pub location: Location,
}

/// Where in its file a status stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Frontmatter,
    Body,
}

impl Status {
    fn at(source: &Source, span: Range<usize>, part: Part) -> Self {
        let text = source.text().get(span.clone()).unwrap_or_default();
        let location = Location::span(source, span.clone());
        Self {
            text: shortened(text).into_owned(),
            stage: Stage::of(text),
            part,
            span,
            location,
        }
    }

    pub fn is_open(&self) -> bool {
        self.stage.is_some_and(Stage::is_open)
    }
}

impl Story {
    /// Of a file that cannot be read, only the name is known.
    pub fn named(path: PathBuf) -> Self {
        let name = Name::parse(&path.file_stem().unwrap_or_default().to_string_lossy());
        Self {
            path,
            name,
            is_story_file: false,
            is_read: false,
            statuses: Vec::new(),
            conflict: None,
            ready_to_close: None,
        }
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn read(&mut self, source: &Source) {
        self.is_read = true;
        self.conflict = markdown::conflict_line(source).map(|line| Location::line(source, line));
        let frontmatter = Frontmatter::parse(source.text());
        self.statuses.extend(frontmatter_status(source, &frontmatter));
        let head = match self.conflict {
            // Only the whole text shows where a conflict's second side ends.
            Some(_) => Head::of(source),
            None => Head::within(source, frontmatter.end),
        };
        self.statuses.extend(head.status);
        let is_spec = strip_prefix(&self.stem(), "spec-").is_some();
        let is_announced = head.title.is_some_and(|title| self.name.is_announced_by(&title));
        self.is_story_file = self.name.id().is_some() && (is_spec || is_announced);
    }

    /// One that cannot be read is taken at its name.
    pub fn may_be_story_file(&self) -> bool {
        self.is_story_file || (!self.is_read && self.name.id().is_some())
    }

    pub fn open_statuses(&self) -> impl Iterator<Item = &Status> {
        self.statuses.iter().filter(|status| status.is_open())
    }
}

fn frontmatter_status(source: &Source, frontmatter: &Frontmatter) -> Option<Status> {
    let field = frontmatter
        .fields
        .iter()
        .find(|field| field.key.value.eq_ignore_ascii_case("status"))?;
    let written = source.text().get(field.scalar.as_ref()?.span.clone())?;
    let unquoted = written.trim_matches(['"', '\'']).trim();
    (!unquoted.is_empty()).then(|| Status::at(source, range_in(source.text(), unquoted), Part::Frontmatter))
}

#[derive(Default)]
struct Head {
    /// The first `# ` heading.
    title: Option<String>,
    status: Option<Status>,
}

impl Head {
    /// Parses no more than it needs of the body, which starts at offset `body`.
    fn within(source: &Source, body: usize) -> Self {
        let mut head = Self::default();
        for count in HEADS {
            let last = source.lines().skip_while(|line| line.start < body).take(count).last();
            head = Self::of(&source.prefix(last.map_or(body, |line| line.end())));
            if head.title.is_some() && head.status.is_some() {
                break;
            }
        }
        head
    }

    fn of(source: &Source) -> Self {
        let markdown = Markdown::parse(source);
        let body: Vec<Line> = markdown
            .lines()
            .filter(|line| line.block != Block::Frontmatter)
            .collect();
        let title = body.iter().filter_map(Line::heading).find(|(level, _)| *level == 1);
        Self {
            title: title.map(|(_, title)| title.to_owned()),
            status: status_span(&body).map(|span| Status::at(source, span, Part::Body)),
        }
    }
}

fn status_span(body: &[Line]) -> Option<Range<usize>> {
    let mut sections = 0;
    for (place, line) in body.iter().enumerate().take(STATUS_LINES) {
        let opens_section = line.block == Block::Heading(2);
        sections += usize::from(opens_section);
        if !line.is_prose() || line.text.starts_with([' ', '\t']) || (sections > 1 && !opens_section) {
            continue;
        }
        match stated_on(line) {
            Some("") => return stated_below(&body[place + 1..]),
            Some(status) => return Some(line.range_of(status)),
            None => {}
        }
    }
    None
}

/// Empty where the line has the label alone.
fn stated_on<'a>(line: &Line<'a>) -> Option<&'a str> {
    if line.text.starts_with('|') {
        let row = Row::split(*line);
        // A table may also have a column of this name, and then the next cell is another column's name.
        let is_field = row.cell(0).starts_with("**") || status::is_known(row.cell(1));
        return (is_label(row.cell(0)) && is_field).then(|| row.cell(1).trim_matches('*'));
    }
    match line.heading() {
        Some((_, heading)) if is_label(heading) => Some(""),
        _ => Labelled::parse(line.text)
            .filter(|labelled| labelled.is("status"))
            .map(|labelled| labelled.value),
    }
}

fn stated_below(lines: &[Line]) -> Option<Range<usize>> {
    let line = lines
        .iter()
        .find(|line| line.is_prose() && !skip_symbols(line.text).is_empty())?;
    let status = stated_on(line).unwrap_or(line.text.trim().trim_matches('*'));
    (line.heading().is_none() && !status.is_empty()).then(|| line.range_of(status))
}

fn is_label(text: &str) -> bool {
    strip_phrase(skip_symbols(text), "status").is_some_and(|rest| skip_symbols(rest).is_empty())
}
