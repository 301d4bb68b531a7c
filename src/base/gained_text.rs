//! Tells text that has moved to another file, anywhere in the project, from text that is gone.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::file_gains::{FileGains, is_markdown_or_yaml, worded_lines};
use super::revisions::Base;
use crate::disk::Source;
use crate::git::paths::each_listed;
use crate::text::markdown::{Block, Markdown};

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

impl<'a> GainedText<'a> {
    /// Reads the files that git does not ignore, once for all targets, and all that lie in `home`.
    pub fn read(base: &'a Base, home: &Path) -> Self {
        let gains_of = |files| FileGains::read(base.current, &base.merge_base, base.snapshot().is_some(), files);
        let read_project = || gains_of(listed_files(base.project.root()));
        Self {
            in_project: base.gains.get_or_init(read_project),
            in_home: gains_of(base.current.below(home)),
        }
    }

    pub fn new_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.in_project.new_files.iter().chain(&self.in_home.new_files)
    }

    /// `line` is one of [`worded_lines`].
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
