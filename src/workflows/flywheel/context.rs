//! The documents that say how the project wants its code written.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::disk::{self, Project, Source};

const MAX_INLINE_BYTES: usize = 32 * 1024;

pub struct Context {
    root: PathBuf,
    /// Relative to the root, and sorted.
    paths: Vec<String>,
}

impl Context {
    pub fn find(project: &Project) -> Self {
        let root = project.root();
        let named = |directory: &Path, is_wanted: fn(&str) -> bool| {
            let entries = disk::list(directory).unwrap_or_default().into_iter();
            entries
                .filter(move |entry| is_wanted(&entry.name()))
                .map(|entry| entry.path)
        };
        let instructions = named(root, |name| {
            ["claude.md", "agents.md"].contains(&name.to_lowercase().as_str())
        });
        let guides = named(&root.join("docs"), |name| {
            name == "architecture.md" || (name.starts_with("coding-guidelines") && name.ends_with(".md"))
        });
        let decisions = WalkDir::new(root.join("docs/adrs"))
            .into_iter()
            .flatten()
            .map(walkdir::DirEntry::into_path);
        let decisions = decisions.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
        let files = instructions
            .chain(guides)
            .chain(decisions)
            .filter(|path| path.is_file());
        let mut paths: Vec<String> = files.map(|path| project.relative(&path)).collect();
        paths.sort();
        Self {
            root: root.to_owned(),
            paths,
        }
    }

    pub fn listing(&self) -> String {
        if self.paths.is_empty() {
            "none".to_owned()
        } else {
            self.paths.join("\n")
        }
    }

    /// The documents themselves, for a model that cannot open files. Short ones come whole; long ones share the rest.
    pub fn texts(&self) -> String {
        let mut documents: Vec<(&str, String)> = self
            .paths
            .iter()
            .filter_map(|path| Some((path.as_str(), self.read(path)?)))
            .collect();
        documents.sort_by_key(|(_, text)| text.len());
        let (count, mut budget) = (documents.len(), MAX_INLINE_BYTES);
        for (done, (_, text)) in documents.iter_mut().enumerate() {
            let is_cut = cut(text, budget / (count - done));
            budget -= text.len();
            text.push_str(if is_cut { "\n[the rest is left out]" } else { "" });
        }
        documents.sort();
        documents.iter().fold(String::new(), |mut all, (path, text)| {
            let _ = write!(all, "\n\n<document path=\"{path}\">\n{}\n</document>", text.trim_end());
            all
        })
    }

    /// The text is about to leave the machine, so a link is followed only to Markdown in the project.
    fn read(&self, path: &str) -> Option<String> {
        let path = dunce::canonicalize(self.root.join(path))
            .ok()
            .filter(|path| path.starts_with(&self.root))?;
        if !path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        {
            return None;
        }
        Some(
            Source::read(path)
                .ok()?
                .text()
                .chars()
                .take(MAX_INLINE_BYTES + 1)
                .collect(),
        )
    }
}

fn cut(text: &mut String, limit: usize) -> bool {
    let is_over = text.len() > limit;
    if is_over {
        text.truncate((0..=limit).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0));
    }
    is_over
}
