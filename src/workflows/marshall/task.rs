//! Reads a task file, and finds the lessons that it cites.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::lesson_id::LessonId;
use super::reading::{self, JsonFileError};
use crate::disk::{Files, Source, file_name};
use crate::report::Location;
use crate::text::json::{self, Invalid, Node, Object};
use crate::work::WorkState;

const SCANNED_FIELDS: [&str; 2] = ["title", "description"];
/// An excerpt costs a pass over its line, so later citations of a field carry only the line's number.
const EXCERPTS_PER_FIELD: usize = 50;

/// A `TASK-*.json` file, reduced to the lessons that it cites, its title and its state.
pub struct TaskFile {
    pub path: PathBuf,
    pub content: Result<Vec<LessonCitation>, Box<TaskFileError>>,
    pub title: String,
    pub state: WorkState,
}

/// One occurrence of a lesson's id in a task.
pub struct LessonCitation {
    pub lesson: LessonId,
    pub field: &'static str,
    /// The field's value starts on this line.
    line: usize,
    /// This is boxed, because one file can hold a million citations.
    excerpt: Option<Box<Location>>,
}

/// Why a task file could not be read.
pub struct TaskFileError {
    pub cause: JsonFileError,
    /// This is the place of the syntax error, or else line 1.
    pub location: Location,
}

impl TaskFile {
    pub fn is_task_name(name: &str) -> bool {
        name.starts_with("TASK-") && name.ends_with(".json")
    }

    pub fn load(files: &dyn Files, path: PathBuf) -> Self {
        let bytes = match files.bytes(&path) {
            Ok(bytes) => bytes,
            Err(cause) => return Self::unreadable(path, "", cause.into()),
        };
        let text = match reading::decode(&bytes) {
            Ok(text) => text,
            Err(cause) => return Self::unreadable(path, "", cause),
        };
        match Object::parse(&text) {
            Ok(task) => Self {
                content: Ok(citations(&path, &text, &task)),
                title: task.get("title").and_then(Node::text).unwrap_or_default().into(),
                state: WorkState::done_if(task.get("status").is_some_and(|status| status.is_text("done"))),
                path,
            },
            Err(cause) => Self::unreadable(path, &text, cause.into()),
        }
    }

    fn unreadable(path: PathBuf, text: &str, cause: JsonFileError) -> Self {
        let location = if let JsonFileError::Json(Invalid::Syntax(error)) = &cause {
            let source = Source::decode(&path, text.as_bytes());
            Location::span(&source, json::place_of_error(&source, error))
        } else {
            line_without_excerpt(&path, 1)
        };
        Self {
            path,
            content: Err(Box::new(TaskFileError { cause, location })),
            title: String::new(),
            state: WorkState::Unread,
        }
    }

    pub fn name(&self) -> Cow<'_, str> {
        file_name(&self.path)
    }

    pub fn citations(&self) -> &[LessonCitation] {
        self.content.as_deref().unwrap_or_default()
    }

    pub fn locate(&self, citation: &LessonCitation) -> Location {
        match citation.excerpt.as_deref() {
            Some(excerpt) => excerpt.clone(),
            None => line_without_excerpt(&self.path, citation.line),
        }
    }
}

fn line_without_excerpt(path: &Path, line: usize) -> Location {
    let mut location = Location::path(path);
    location.line = Some(line);
    location
}

fn citations(path: &Path, text: &str, task: &Object) -> Vec<LessonCitation> {
    let mut citations = Vec::new();
    for field in SCANNED_FIELDS {
        let Some(value) = task.get(field) else { continue };
        let ids: Vec<_> = value.strings().flat_map(|string| ids_in_string(string, text)).collect();
        if ids.is_empty() {
            continue;
        }
        let value_start = value.range_in(text).start;
        let (number, line) = json::line_at(text, value_start);
        for (index, (lesson, mut range)) in ids.into_iter().enumerate() {
            // The excerpt is the value's first line. For an id further down, it marks the value itself.
            if range.start >= line.end {
                range = value_start..line.end;
            }
            let mut excerpt = None;
            if index < EXCERPTS_PER_FIELD {
                let marked = range.start - line.start..range.end - line.start;
                excerpt = Some(Box::new(Location::in_line(path, number, &text[line.clone()], marked)));
            }
            citations.push(LessonCitation {
                lesson,
                field,
                line: number,
                excerpt,
            });
        }
    }
    citations
}

/// Returns the ids in a JSON string once it is decoded, each with its range in `text`. An id that is written with
/// escapes gets the range of the whole string.
fn ids_in_string(string: Node, text: &str) -> Vec<(LessonId, Range<usize>)> {
    let written_ids = LessonId::find_all(string.written());
    // Only a `\u` escape can hide an id, so most strings need no decoding.
    if written_ids.is_empty() && !string.written().contains("\\u") {
        return Vec::new();
    }
    let string_range = string.range_in(text);
    let mut written_ids = written_ids.into_iter().peekable();
    let mut ids = LessonId::find_all(&string.text().unwrap_or_default());
    for (id, range) in &mut ids {
        *range = match written_ids.next_if(|(written_id, _)| written_id == id) {
            Some((_, written)) => string_range.start + written.start..string_range.start + written.end,
            None => string_range.clone(),
        };
    }
    ids
}
