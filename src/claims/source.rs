//! Reads the files that a finished item names.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::hedge::is_hedged;
use super::{lists, path};
use crate::disk::{Files, ReadError, Source};
use crate::text::item::Item;
use crate::text::words::{skip_symbols, strip_any};

/// The text in which a finished item names files. It is read only if the item is new.
pub enum ClaimSource {
    /// Each entry of some lists in this document starts with a file.
    Lists(PathBuf, &'static FileLists),
    /// The first path on a task's line is its file. If there is none, each step in its body may create one.
    Task {
        source: Arc<Source>,
        line: Range<usize>,
        body: Vec<Range<usize>>,
        has_steps: bool,
    },
}

/// Where a workflow's documents keep their lists of files.
pub struct FileLists {
    /// A list stands under one of these keys of the frontmatter, each written `key` or `parent.key`.
    pub keys: &'static [&'static str],
    pub is_section: fn(heading: &str) -> bool,
}

impl ClaimSource {
    pub fn document(&self) -> &Path {
        match self {
            Self::Lists(document, _) => document,
            Self::Task { source, .. } => source.path(),
        }
    }

    pub fn read(&self, files: &dyn Files) -> Result<Arc<Source>, ReadError> {
        match self {
            Self::Lists(document, _) => files.source(document).map(Arc::new),
            Self::Task { source, .. } => Ok(Arc::clone(source)),
        }
    }

    /// Returns the claimed paths as slices of `source`, which [`Self::read`] gave.
    pub fn claimed_files<'a>(&self, source: &'a Source) -> Vec<&'a str> {
        let text = source.text();
        let mut paths = Vec::new();
        match self {
            Self::Lists(_, file_lists) => {
                let mut entries = lists::in_frontmatter(text, file_lists.keys);
                entries.extend(lists::in_sections(source, file_lists.is_section));
                for entry in entries {
                    if let Some(path) = path::leading(&text[entry.clone()])
                        && !is_hedged(&text[entry])
                    {
                        paths.push(path);
                    }
                }
            }
            Self::Task {
                line, body, has_steps, ..
            } => {
                let body: Vec<&str> = body.iter().map(|line| &text[line.clone()]).collect();
                paths = named_by_task(&text[line.clone()], &body, *has_steps);
            }
        }
        paths.retain(|path| path::can_be_claimed(path));
        paths
    }
}

fn named_by_task<'a>(line: &'a str, body: &[&'a str], has_steps: bool) -> Vec<&'a str> {
    match path::find_all(line).next() {
        Some(_) if is_hedged(line) || body.iter().any(|line| is_hedged(line)) => Vec::new(),
        Some(path) => vec![path],
        None if has_steps => body.iter().filter_map(|line| created_by_step(line)).collect(),
        None => Vec::new(),
    }
}

/// Returns the path of `- Create the test file PATH`.
fn created_by_step(line: &str) -> Option<&str> {
    let step = Item::parse_text(line)?;
    if step.is_numbered() || step.is_unticked() {
        return None;
    }
    let mut rest = strip_any(skip_symbols(step.text), &["create", "write", "add"])?;
    loop {
        if let Some(path) = path::leading(rest.trim_start_matches(['*', ':'])) {
            return if is_hedged(line) { None } else { Some(path) };
        }
        rest = strip_any(rest.trim_start(), &["new", "the", "a", "test", "file"])?;
    }
}
