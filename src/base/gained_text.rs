//! Tells text that has moved to another file, anywhere in the project, from text that is gone.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::Base;
use crate::disk::{Files, Source};
use crate::git::paths::each_listed;
use crate::text::markdown::{Block, Markdown};
use crate::text::words::{is_among, plain_words};

const TEXT_EXTENSIONS: &[&str] = &["md", "yaml", "yml"];
/// An id or a label of this many words may stand before an item's name on its new line.
const MOST_WORDS_BEFORE_NAME: usize = 3;
/// A shorter name ends other lines by chance.
const FEWEST_WORDS_IN_NAME: usize = 3;
/// Any two tickets or stories share this many lines of their form.
const SHARED_BY_CHANCE: usize = 2;

/// The files that are new since the merge base, and the lines that Markdown and YAML files have gained.
pub struct GainedText<'a> {
    in_project: &'a FileGains,
    /// Git may ignore a target's own files, or there may be no git.
    in_home: FileGains,
}

/// What some files have gained.
pub(super) struct FileGains {
    new_files: Vec<PathBuf>,
    /// The lines are in [`plain_words`].
    lines: HashSet<String>,
    /// These are the lines that are surely new, each also without its first words.
    line_ends: HashSet<String>,
}

impl<'a> GainedText<'a> {
    /// Reads the files that git does not ignore, once for all targets, and all that lie in `home`.
    pub fn read(base: &'a Base, home: &Path) -> Self {
        let read_project = || FileGains::read(base, listed_files(base.project.root()));
        Self {
            in_project: base.gains.get_or_init(read_project),
            in_home: FileGains::read(base, base.current.below(home)),
        }
    }

    pub fn new_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.in_project.new_files.iter().chain(&self.in_home.new_files)
    }

    /// `line` is in [`plain_words`].
    pub fn has_line(&self, line: &str) -> bool {
        self.in_project.lines.contains(line) || self.in_home.lines.contains(line)
    }

    /// Whether a line ends in this name, as when a task has become a plain item of a list.
    pub fn has_name(&self, name: &str) -> bool {
        let ends_a_line = self.in_project.line_ends.contains(name) || self.in_home.line_ends.contains(name);
        name.split(' ').count() >= FEWEST_WORDS_IN_NAME && ends_a_line
    }

    /// Whether half the lines of a file of the merge base have turned up in other files.
    pub fn has_half_of(&self, old: &Source) -> bool {
        is_half_found(old, |line| self.has_line(line))
    }
}

impl FileGains {
    /// It uses one thread, since a thread that waited for others could take up a target that waits for it.
    fn read(base: &Base, mut files: Vec<PathBuf>) -> Self {
        files.retain(|file| is_markdown_or_yaml(file));
        let mut lines = HashSet::new();
        let mut line_ends = HashSet::new();
        for file in &files {
            let gained = gained_lines(base, file);
            if !gained.is_empty() && has_known_past(base, file) {
                for line in &gained {
                    line_ends.insert(line.clone());
                    for (space, _) in line.match_indices(' ').take(MOST_WORDS_BEFORE_NAME) {
                        line_ends.insert(line[space + 1..].to_owned());
                    }
                }
            }
            lines.extend(gained);
        }
        files.retain(|file| !base.merge_base.is_file(file) && base.current.is_file(file));
        Self {
            new_files: files,
            lines,
            line_ends,
        }
    }
}

/// A snapshot holds only the plan files, so any other looks new. An old note that names an item must not excuse its loss.
fn has_known_past(base: &Base, file: &Path) -> bool {
    base.snapshot().is_none() || base.merge_base.bytes(file).is_ok_and(|bytes| !bytes.is_empty())
}

/// Outside git there are none.
fn listed_files(root: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let _ = each_listed(root, |file| {
        if is_markdown_or_yaml(Path::new(file)) {
            files.push(root.join(file));
        }
        ControlFlow::Continue(())
    });
    files
}

/// Returns the lines that say something, in [`plain_words`].
pub fn worded_lines(source: &Source) -> HashSet<String> {
    let lines = source.lines().map(|line| plain_words(line.text));
    lines.filter(|line| !line.is_empty()).collect()
}

/// Whether `copy` has half the lines of `old`.
pub fn holds_half_of(copy: &Source, old: &Source) -> bool {
    let lines = worded_lines(copy);
    is_half_found(old, |line| lines.contains(line))
}

fn is_half_found(old: &Source, is_found: impl Fn(&str) -> bool) -> bool {
    let old_lines = worded_lines(old);
    let found = old_lines.iter().filter(|line| is_found(line)).count();
    found == old_lines.len() || (found > SHARED_BY_CHANCE && found * 2 >= old_lines.len())
}

/// Whether a document is left with under a tenth of its characters, or with nothing but headings.
pub fn is_gutted(old: &Source, new: &Source) -> bool {
    let length = |source: &Source| source.text().chars().filter(|c| !c.is_whitespace()).count();
    old.text() != new.text() && (length(new) * 10 < length(old) || (!has_body(new) && has_body(old)))
}

fn has_body(source: &Source) -> bool {
    let markdown = Markdown::parse(source);
    let mut blocks = markdown.lines().map(|line| line.block);
    blocks.any(|block| matches!(block, Block::Text | Block::Item(_) | Block::Code))
}

pub fn is_markdown_or_yaml(file: &Path) -> bool {
    is_among(&file.extension().unwrap_or_default().to_string_lossy(), TEXT_EXTENSIONS)
}

fn gained_lines(base: &Base, file: &Path) -> HashSet<String> {
    let Ok(new) = base.current.source(file) else {
        return HashSet::new();
    };
    match base.merge_base.source(file) {
        Ok(old) if old.text() == new.text() => HashSet::new(),
        Ok(old) => &worded_lines(&new) - &worded_lines(&old),
        Err(_) => worded_lines(&new),
    }
}
