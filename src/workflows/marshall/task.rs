//! A task file, reduced to the lessons that it cites.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::json_file::{self, Unreadable};
use super::lesson_id::LessonId;
use crate::disk::{Files, Source};
use crate::report::Location;
use crate::text::json::{self, Invalid, Node, Object};

const SCANNED_FIELDS: [&str; 2] = ["title", "description"];
/// An excerpt costs a pass over its line, so later citations of a field carry only the line's number.
const EXCERPTS_PER_FIELD: usize = 50;

pub struct Task {
    pub path: PathBuf,
    pub content: Result<Vec<Citation>, Box<Damage>>,
    pub is_done: bool,
}

pub struct Citation {
    pub lesson: LessonId,
    pub field: &'static str,
    /// Where the field's value starts.
    line: usize,
    /// Boxed, because one file can hold a million citations.
    shown: Option<Box<Location>>,
}

pub struct Damage {
    pub cause: Unreadable,
    /// The syntax error, or else line 1.
    pub location: Location,
}

type Mention = (LessonId, Range<usize>);

impl Task {
    pub fn is_named_like_one(name: &str) -> bool {
        name.starts_with("TASK-") && name.ends_with(".json")
    }

    pub fn load(files: &dyn Files, path: PathBuf) -> Self {
        let text = match json_file::read_text(files, &path) {
            Ok(text) => text,
            Err(cause) => {
                return Self {
                    content: Err(Damage::new(&path, "", cause)),
                    is_done: false,
                    path,
                };
            }
        };
        match Object::parse(&text) {
            Ok(task) => {
                let is_done = task.get("status").is_some_and(|status| status.is_text("done"));
                Self {
                    content: Ok(citations(&path, &text, &task)),
                    is_done,
                    path,
                }
            }
            Err(cause) => Self {
                content: Err(Damage::new(&path, &text, cause.into())),
                is_done: false,
                path,
            },
        }
    }

    pub fn name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    pub fn citations(&self) -> &[Citation] {
        self.content.as_deref().unwrap_or_default()
    }

    pub fn place_of(&self, citation: &Citation) -> Location {
        let line_only = || Location {
            line: Some(citation.line),
            ..Location::path(&self.path)
        };
        citation.shown.as_deref().cloned().unwrap_or_else(line_only)
    }
}

impl Damage {
    fn new(path: &Path, text: &str, cause: Unreadable) -> Box<Self> {
        let location = match &cause {
            Unreadable::Json(Invalid::Syntax(error)) => place_of_error(path, text, error),
            _ => Location {
                line: Some(1),
                ..Location::path(path)
            },
        };
        Box::new(Self { cause, location })
    }
}

fn place_of_error(path: &Path, text: &str, error: &serde_json::Error) -> Location {
    let source = Source::decode(path, text.as_bytes());
    Location::span(&source, json::place_of_error(&source, error))
}

fn citations(path: &Path, text: &str, task: &Object) -> Vec<Citation> {
    let mut citations = Vec::new();
    for field in SCANNED_FIELDS {
        let Some(value) = task.get(field) else { continue };
        let mentions: Vec<Mention> = value.strings().flat_map(|string| mentions_in(string, text)).collect();
        if mentions.is_empty() {
            continue;
        }
        let value_start = value.range_in(text).start;
        let (number, line) = json::line_at(text, value_start);
        citations.extend(mentions.into_iter().enumerate().map(|(index, (lesson, range))| {
            let marked = if range.start < line.end {
                range
            } else {
                value_start..line.end
            };
            let marked = marked.start - line.start..marked.end - line.start;
            let show = || Box::new(Location::in_line(path, number, &text[line.clone()], marked));
            Citation {
                lesson,
                field,
                line: number,
                shown: (index < EXCERPTS_PER_FIELD).then(show),
            }
        }));
    }
    citations
}

/// The ids in a string once it is decoded, each with its range in `text`: its own, or else the whole string's.
fn mentions_in(string: Node, text: &str) -> Vec<Mention> {
    let written = string.written();
    let mut as_written = LessonId::find_all(written).peekable();
    // Only a `\u` escape can hide an id, so most strings need no decoding.
    if as_written.peek().is_none() && !written.contains("\\u") {
        return Vec::new();
    }
    let (whole, decoded) = (string.range_in(text), string.text().unwrap_or_default());
    let place = |(lesson, _): Mention| {
        let twin = as_written.next_if(|(twin, _)| *twin == lesson);
        (
            lesson,
            twin.map_or(whole.clone(), |(_, range)| {
                whole.start + range.start..whole.start + range.end
            }),
        )
    };
    LessonId::find_all(&decoded).map(place).collect()
}
