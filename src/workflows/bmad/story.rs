//! Reads a file that may be a story's. Stories are long and many, so only the head is parsed, and little is kept.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::name::CanonicalName;
use super::status::{self, SprintStage};
use crate::disk::Source;
use crate::repair::Grade;
use crate::report::Location;
use crate::report::text::shortened;
use crate::text::frontmatter::Frontmatter;
use crate::text::labels::Labelled;
use crate::text::markdown::{self, Block, Line, Markdown};
use crate::text::table::Row;
use crate::text::words::{range_in, skip_symbols, strip_phrase, strip_prefix};

/// A status further into the body is about something else.
const STATUS_LINES: usize = 30;
/// The body is parsed in up to two tries: first the lines that nearly always suffice, then all that can matter.
const HEAD_LENGTHS: [usize; 2] = [5, STATUS_LINES + 10];

/// A Markdown file whose name has a story's id or is a key of the tracker.
#[derive(Default)]
pub struct Story {
    pub path: PathBuf,
    pub name: CanonicalName,
    /// The file says that it is a story, and so is no report or note that shares a story's number.
    pub is_story_file: bool,
    /// Its title gives the id that its name has.
    pub is_announced: bool,
    is_read: bool,
    /// The status of the frontmatter comes before that of the body.
    pub statuses: Vec<StoryStatus>,
    pub conflict: Option<Location>,
    /// The text is kept only if the story is done on one side alone, and tells of no work that is left.
    pub finished_text: Option<FinishedText>,
}

/// The text of a story that a repair of this grade may call finished.
pub struct FinishedText {
    pub source: Arc<Source>,
    pub grade: Grade,
}

/// A status that a story's file states.
pub struct StoryStatus {
    /// The text is shortened to suit a message.
    pub text: String,
    pub stage: Option<SprintStage>,
    pub place: StatusPlace,
    pub span: Range<usize>,
    pub location: Location,
}

/// Where in its file a status stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatusPlace {
    Frontmatter,
    Body,
}

impl StoryStatus {
    fn new(source: &Source, span: Range<usize>, place: StatusPlace) -> Self {
        let text = source.text().get(span.clone()).unwrap_or_default();
        Self {
            text: shortened(text).into_owned(),
            stage: SprintStage::parse(text),
            place,
            location: Location::span(source, span.clone()),
            span,
        }
    }

    pub fn is_open(&self) -> bool {
        self.stage.is_some_and(SprintStage::is_open)
    }
}

impl Story {
    /// Returns a story that is not read yet. If its file cannot be read, the name is all that is known.
    pub fn named(path: PathBuf) -> Self {
        let name = CanonicalName::parse(&path.file_stem().unwrap_or_default().to_string_lossy());
        Self {
            path,
            name,
            ..Self::default()
        }
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn read(&mut self, source: &Source) {
        self.is_read = true;
        self.conflict = Location::merge_conflict(source);
        let frontmatter = Frontmatter::parse(source.text());
        self.statuses.extend(frontmatter_status(source, &frontmatter));
        let head = match self.conflict {
            // Only the whole text shows where a conflict's second side ends.
            Some(_) => StoryHead::parse(source),
            None => StoryHead::parse_first_lines(source, frontmatter.end),
        };
        self.statuses.extend(head.status);
        let is_spec = strip_prefix(&self.stem(), "spec-").is_some();
        self.is_announced = head.title.is_some_and(|title| self.name.is_announced_by(&title));
        self.is_story_file = self.name.id().is_some() && (is_spec || self.is_announced);
    }

    /// A file that cannot be read is judged by its name.
    pub fn may_be_story_file(&self) -> bool {
        self.is_story_file || (!self.is_read && self.name.id().is_some())
    }
}

fn frontmatter_status(source: &Source, frontmatter: &Frontmatter) -> Option<StoryStatus> {
    let mut fields = frontmatter.fields.iter();
    let field = fields.find(|field| field.key.value.eq_ignore_ascii_case("status"))?;
    let written = source.text().get(field.scalar.as_ref()?.span.clone())?;
    let unquoted = written.trim_matches(['"', '\'']).trim();
    if unquoted.is_empty() {
        return None;
    }
    let span = range_in(source.text(), unquoted);
    Some(StoryStatus::new(source, span, StatusPlace::Frontmatter))
}

/// The first `# ` heading and the status at the top of a story's body.
#[derive(Default)]
struct StoryHead {
    title: Option<String>,
    status: Option<StoryStatus>,
}

impl StoryHead {
    /// Parses no more of the body than it needs.
    fn parse_first_lines(source: &Source, body_start: usize) -> Self {
        let mut head = Self::default();
        for length in HEAD_LENGTHS {
            let body = source.lines().skip_while(|line| line.start < body_start);
            let end = body.take(length).last().map_or(body_start, |line| line.end());
            head = Self::parse(&markdown::prefix(source, end));
            if head.title.is_some() && head.status.as_ref().is_some_and(|status| status.stage.is_some()) {
                break;
            }
        }
        head
    }

    fn parse(source: &Source) -> Self {
        let markdown = Markdown::parse(source);
        let mut body: Vec<Line> = markdown.lines().collect();
        body.retain(|line| line.block != Block::Frontmatter);
        let title = body.iter().filter_map(Line::heading).find(|(level, _)| *level == 1);
        Self {
            title: title.map(|(_, title)| title.to_owned()),
            status: status_span(&body).map(|span| StoryStatus::new(source, span, StatusPlace::Body)),
        }
    }
}

/// Finds the story's status in its body. From the second `##` section on, only a heading can announce it.
fn status_span(body: &[Line]) -> Option<Range<usize>> {
    let mut sections = 0;
    for (index, line) in body.iter().enumerate().take(STATUS_LINES) {
        let opens_section = line.block == Block::Heading(2);
        sections += usize::from(opens_section);
        if !line.is_prose() || line.text.starts_with([' ', '\t']) || (sections > 1 && !opens_section) {
            continue;
        }
        match stated_on(line) {
            Some("") => return stated_below(&body[index + 1..]),
            Some(status) => return Some(line.range_of(status)),
            None => {}
        }
    }
    None
}

/// Returns the status that the line states, which is empty where the line has the label alone.
fn stated_on<'a>(line: &Line<'a>) -> Option<&'a str> {
    if line.text.starts_with('|') {
        let row = Row::split(*line);
        // A table may also have a column of this name, and then the next cell is another column's name.
        let is_field = row.cell(0).starts_with("**") || status::is_known(row.cell(1));
        return (is_status_label(row.cell(0)) && is_field).then_some(row.cell(1).trim_matches('*'));
    }
    if line.heading().is_some_and(|(_, heading)| is_status_label(heading)) {
        return Some("");
    }
    let labelled = Labelled::parse(line.text)?;
    labelled.is("status").then_some(labelled.value)
}

/// Finds the status in the lines under a label that stands alone. It is the first of them, unless they are a table or
/// a list of fields that has a status of its own.
fn stated_below(lines: &[Line]) -> Option<Range<usize>> {
    let mut section: Vec<&Line> = lines.iter().take_while(|line| line.heading().is_none()).collect();
    section.retain(|line| line.is_prose() && !skip_symbols(line.text).is_empty());
    let first = section.first()?;
    let first_text = first.text.trim().trim_matches('*');
    if !status::is_known(first_text) {
        for line in &section {
            if let Some(status) = stated_on(line)
                && !status.is_empty()
            {
                return Some(line.range_of(status));
            }
        }
    }
    if first_text.starts_with('|')
        && let Some(column) = Row::split(**first).cells.iter().position(|cell| is_status_label(cell))
        && let [_, row] = section[..]
    {
        return Some(row.range_of(Row::split(*row).cell(column).trim_matches('*')));
    }
    Some(first.range_of(first_text))
}

fn is_status_label(text: &str) -> bool {
    strip_phrase(skip_symbols(text), "status").is_some_and(|rest| skip_symbols(rest).is_empty())
}
