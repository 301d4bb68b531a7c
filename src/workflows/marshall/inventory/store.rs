//! Reads the lesson store on disk, which has a Markdown file for each lesson, and a tombstone for each that is gone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::disk::{Entry, EntryKind, Files, ReadError, Source};
use crate::text::json::Object;
use crate::workflows::marshall::lesson_id::LessonId;
use crate::workflows::marshall::reading::{self, leads_to_directory};

/// What `lessons-learned/` holds.
pub struct LessonStore<'a> {
    files: &'a dyn Files,
    /// This maps the file name of each tombstone to its path.
    tombstones: HashMap<String, PathBuf>,
    /// The ids are as written, so they are not always well-formed.
    pub live_ids: Vec<String>,
    /// This has the status of each lesson whose file is there but not active.
    inactive: HashMap<String, String>,
    pub unreadable: Vec<(PathBuf, ReadError)>,
}

/// Why a lesson is no longer live. It improves the advice and never changes the verdict.
pub enum Retirement {
    /// It holds the successor, if the tombstone names one.
    Superseded(Option<LessonId>),
    Removed,
    ConvertedToPlan,
    /// Its file is there, with this status.
    Inactive(String),
}

#[derive(Default)]
struct LessonHeader {
    id: Option<String>,
    status: Option<String>,
}

/// An absent store is an empty one. A file in its place is an error, or every lesson would be called a phantom.
pub fn read<'a>(files: &'a dyn Files, directory: &Path) -> Result<LessonStore<'a>, ReadError> {
    let mut lessons = match files.list(directory) {
        Err(ReadError::NotFound) => Vec::new(),
        listed => listed?,
    };
    lessons.retain(|file| file.name().ends_with(".md") && !is_editor_lock(file) && !leads_to_directory(files, file));
    let headers: Vec<_> = lessons.par_iter().map(|file| LessonHeader::read(files, file)).collect();

    let mut store = LessonStore {
        files,
        tombstones: HashMap::new(),
        live_ids: Vec::new(),
        inactive: HashMap::new(),
        unreadable: Vec::new(),
    };
    for (file, header) in lessons.into_iter().zip(headers) {
        let stem = file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        match header {
            Ok(header) => {
                let id = header.id.unwrap_or(stem);
                if let Some(status) = header.status
                    && status != "active"
                {
                    store.inactive.insert(id, status);
                } else {
                    store.live_ids.push(id);
                }
            }
            Err(cause) => {
                // Any other stem is no evidence that the form of ids has drifted: the id may be inside.
                if LessonId::new(&stem).is_some() {
                    store.live_ids.push(stem);
                }
                store.unreadable.push((file.path, cause));
            }
        }
    }
    for file in files.list(&directory.join(".tombstones")).unwrap_or_default() {
        store.tombstones.insert(file.name().into_owned(), file.path);
    }
    Ok(store)
}

/// Emacs marks a file that is being edited with a link beside it that leads nowhere.
fn is_editor_lock(file: &Entry) -> bool {
    file.kind == EntryKind::Link && file.name().starts_with(".#")
}

impl LessonStore<'_> {
    pub fn retirement(&self, lesson: &LessonId) -> Option<Retirement> {
        let status = self.inactive.get(lesson.as_str()).cloned();
        self.read_tombstone(lesson).or(status.map(Retirement::Inactive))
    }

    fn read_tombstone(&self, lesson: &LessonId) -> Option<Retirement> {
        let path = self.tombstones.get(&format!("{lesson}.json"))?;
        let text = reading::read_text(self.files, path).ok()?;
        let tombstone = Object::parse(&text).ok()?;
        match &*tombstone.get("status")?.text()? {
            "superseded" => {
                let successor = tombstone.get("superseded_by").and_then(|id| LessonId::new(&id.text()?));
                Some(Retirement::Superseded(successor))
            }
            "removed" => Some(Retirement::Removed),
            "converted-to-plan" => Some(Retirement::ConvertedToPlan),
            _ => None,
        }
    }
}

impl LessonHeader {
    /// Reads the `key=value` lines up to the first blank line or heading.
    fn read(files: &dyn Files, file: &Entry) -> Result<Self, ReadError> {
        // The body is never parsed, so the limits on Markdown do not apply.
        let source = Source::decode(&file.path, &files.bytes(&file.path)?);
        let mut header = Self::default();
        for line in source.text().lines().flat_map(|line| line.split('\r')).map(str::trim) {
            if line.is_empty() || line.starts_with('#') {
                break;
            }
            let Some((key, value)) = line.split_once('=') else {
                continue;
            };
            match (key.trim(), value.trim()) {
                ("id", "") => header.id = None,
                ("id", id) => header.id = Some(id.to_owned()),
                ("status", status) => header.status = Some(status.to_owned()),
                _ => {}
            }
        }
        Ok(header)
    }
}
