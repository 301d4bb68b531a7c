//! Reads which files are new since the merge base, and which lines the others have gained.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::disk::{Files, Source};
use crate::text::words::{is_among, plain_words};

const TEXT_EXTENSIONS: &[&str] = &["md", "yaml", "yml"];
/// An id or a label of this many words may stand before an item's name on its new line.
const MOST_WORDS_BEFORE_NAME: usize = 3;

/// What some files have gained.
pub(super) struct FileGains {
    pub new_files: Vec<PathBuf>,
    /// The lines are in [`plain_words`].
    pub lines: HashSet<String>,
    /// These are the lines that are surely new, each also without its first words.
    pub line_ends: HashSet<String>,
}

impl FileGains {
    /// It uses one thread, since a thread that waited for others could take up a target that waits for it.
    pub fn read(current: &dyn Files, merge_base: &dyn Files, is_snapshot: bool, mut files: Vec<PathBuf>) -> Self {
        files.retain(|file| is_markdown_or_yaml(file));
        let mut lines = HashSet::new();
        let mut line_ends = HashSet::new();
        for file in &files {
            let gained = gained_lines(current, merge_base, file);
            if !gained.is_empty() && has_known_past(merge_base, is_snapshot, file) {
                for line in &gained {
                    line_ends.insert(line.clone());
                    for (space, _) in line.match_indices(' ').take(MOST_WORDS_BEFORE_NAME) {
                        line_ends.insert(line[space + 1..].to_owned());
                    }
                }
            }
            lines.extend(gained);
        }
        files.retain(|file| !merge_base.is_file(file) && current.is_file(file));
        Self {
            new_files: files,
            lines,
            line_ends,
        }
    }
}

/// A snapshot holds only the plan files, so any other looks new. An old note that names an item must not excuse
/// its loss.
fn has_known_past(merge_base: &dyn Files, is_snapshot: bool, file: &Path) -> bool {
    !is_snapshot || merge_base.bytes(file).is_ok_and(|bytes| !bytes.is_empty())
}

/// Returns the lines that say something, in [`plain_words`].
pub fn worded_lines(source: &Source) -> HashSet<String> {
    let lines = source.lines().map(|line| plain_words(line.text));
    lines.filter(|line| !line.is_empty()).collect()
}

pub fn is_markdown_or_yaml(file: &Path) -> bool {
    is_among(&file.extension().unwrap_or_default().to_string_lossy(), TEXT_EXTENSIONS)
}

fn gained_lines(current: &dyn Files, merge_base: &dyn Files, file: &Path) -> HashSet<String> {
    let Ok(new) = current.source(file) else {
        return HashSet::new();
    };
    match merge_base.source(file) {
        Ok(old) if old.text() == new.text() => HashSet::new(),
        Ok(old) => &worded_lines(&new) - &worded_lines(&old),
        Err(_) => worded_lines(&new),
    }
}
