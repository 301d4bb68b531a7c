//! The lesson store on disk: one Markdown file a lesson, and a tombstone for each that is gone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::disk::{Entry, EntryKind, Files, ReadError, Source};
use crate::text::json::Object;
use crate::workflows::marshall::json_file;
use crate::workflows::marshall::layout::leads_to_directory;
use crate::workflows::marshall::lesson_id::LessonId;

pub struct Store<'a> {
    files: &'a dyn Files,
    /// By file name.
    tombstones: HashMap<String, PathBuf>,
    /// As written, so not always well-formed.
    pub live_ids: Vec<String>,
    /// The status of each lesson whose file is there but not active.
    retired: HashMap<String, String>,
    pub unreadable: Vec<(PathBuf, ReadError)>,
}

/// Why a lesson is no longer live. It improves the advice and never changes the verdict.
pub enum Fate {
    Superseded {
        by: Option<LessonId>,
    },
    Removed,
    ConvertedToPlan,
    /// Its file is there, with this status.
    Marked(String),
}

#[derive(Default)]
struct Header {
    id: Option<String>,
    status: Option<String>,
}

/// An absent store is an empty one. A file in its place is an error, or every lesson would be called a phantom.
pub fn read<'a>(files: &'a dyn Files, directory: &Path) -> Result<Store<'a>, ReadError> {
    let mut lessons = match files.list(directory) {
        Err(ReadError::NotFound) => Vec::new(),
        listed => listed?,
    };
    lessons.retain(|file| file.name().ends_with(".md") && !is_editor_lock(file) && !leads_to_directory(files, file));
    let headers: Vec<_> = lessons.par_iter().map(|file| Header::read(files, file)).collect();

    let (mut live_ids, mut retired, mut unreadable) = (Vec::new(), HashMap::new(), Vec::new());
    for (file, header) in lessons.iter().zip(headers) {
        let stem = file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        match header {
            Ok(Header {
                id,
                status: Some(status),
            }) if status != "active" => {
                retired.insert(id.unwrap_or(stem), status);
            }
            Ok(Header { id, .. }) => live_ids.push(id.unwrap_or(stem)),
            Err(cause) => {
                // Any other stem is no evidence that the form of ids has drifted: the id may be inside.
                live_ids.extend(LessonId::new(&stem).map(|_| stem));
                unreadable.push((file.path.clone(), cause));
            }
        }
    }
    let tombstones = files.list(&directory.join(".tombstones")).unwrap_or_default();
    let tombstones = tombstones
        .into_iter()
        .map(|file| (file.name().into_owned(), file.path))
        .collect();
    Ok(Store {
        files,
        tombstones,
        live_ids,
        retired,
        unreadable,
    })
}

/// Emacs marks a file that is being edited with a link beside it that leads nowhere.
fn is_editor_lock(file: &Entry) -> bool {
    file.kind == EntryKind::Link && file.name().starts_with(".#")
}

impl Store<'_> {
    pub fn fate(&self, lesson: &LessonId) -> Option<Fate> {
        self.fate_on_tombstone(lesson)
            .or_else(|| self.retired.get(lesson.as_str()).cloned().map(Fate::Marked))
    }

    fn fate_on_tombstone(&self, lesson: &LessonId) -> Option<Fate> {
        let text = json_file::read_text(self.files, self.tombstones.get(&format!("{lesson}.json"))?).ok()?;
        let tombstone = Object::parse(&text).ok()?;
        let field = |key| tombstone.get(key)?.text();
        match &*field("status")? {
            "superseded" => Some(Fate::Superseded {
                by: field("superseded_by").and_then(|id| LessonId::new(&id)),
            }),
            "removed" => Some(Fate::Removed),
            "converted-to-plan" => Some(Fate::ConvertedToPlan),
            _ => None,
        }
    }
}

impl Header {
    /// `key=value` lines, up to the first blank line or heading.
    fn read(files: &dyn Files, file: &Entry) -> Result<Self, ReadError> {
        // The body is never parsed, so the limits on Markdown do not apply.
        let source = Source::decode(&file.path, &files.bytes(&file.path)?);
        let lines = source.text().lines().flat_map(|line| line.split('\r')).map(str::trim);
        let lines = lines.take_while(|line| !line.is_empty() && !line.starts_with('#'));
        let mut header = Self::default();
        for (key, value) in lines.filter_map(|line| line.split_once('=')) {
            match key.trim() {
                "id" => header.id = Some(value.trim().to_owned()).filter(|id| !id.is_empty()),
                "status" => header.status = Some(value.trim().to_owned()),
                _ => {}
            }
        }
        Ok(header)
    }
}
