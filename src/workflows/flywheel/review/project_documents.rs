//! Finds the documents that say how the project wants its code written.

use std::fmt::Write;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::disk::{self, Project, Source};

const MAX_INLINE_BYTES: usize = 32 * 1024;

/// The project's instructions, guides and decision records, which reviewers are pointed to.
pub struct ProjectDocuments {
    root: PathBuf,
    /// The paths are relative to the root, and sorted.
    paths: Vec<String>,
}

impl ProjectDocuments {
    pub fn find(project: &Project) -> Self {
        let root = project.root().to_owned();
        let mut files = Vec::new();
        for entry in disk::list(&root).unwrap_or_default() {
            if matches!(entry.name().to_lowercase().as_str(), "claude.md" | "agents.md") {
                files.push(entry.path);
            }
        }
        for entry in disk::list(&root.join("docs")).unwrap_or_default() {
            let name = entry.name();
            if name == "architecture.md" || (name.starts_with("coding-guidelines") && name.ends_with(".md")) {
                files.push(entry.path.clone());
            }
        }
        for entry in WalkDir::new(root.join("docs/adrs")).into_iter().flatten() {
            if entry.path().extension().unwrap_or_default() == "md" {
                files.push(entry.into_path());
            }
        }
        files.retain(|path| path.is_file());
        let mut paths: Vec<String> = files.iter().map(|path| project.relative(path)).collect();
        paths.sort();
        Self { root, paths }
    }

    pub fn listing(&self) -> String {
        if self.paths.is_empty() {
            "none".to_owned()
        } else {
            self.paths.join("\n")
        }
    }

    /// Returns the documents for a model that cannot open files. Short ones come whole, and long ones share the rest.
    pub fn texts(&self) -> String {
        let mut documents = Vec::new();
        for path in &self.paths {
            if let Some(text) = self.read(path) {
                documents.push((path, text));
            }
        }
        documents.sort_by_key(|(_, text)| text.len());
        let count = documents.len();
        let mut budget = MAX_INLINE_BYTES;
        for (done, (_, text)) in documents.iter_mut().enumerate() {
            let share = budget / (count - done);
            let is_cut = text.len() > share;
            while text.len() > share {
                text.pop();
            }
            budget -= text.len();
            if is_cut {
                text.push_str("\n[the rest is left out]");
            }
        }
        documents.sort();
        let mut all = String::new();
        for (path, text) in documents {
            let _ = write!(all, "\n\n<document path=\"{path}\">\n{}\n</document>", text.trim_end());
        }
        all
    }

    /// The text is about to leave the machine, so a link is followed only to Markdown in the project.
    fn read(&self, path: &str) -> Option<String> {
        let path = dunce::canonicalize(self.root.join(path)).ok()?;
        if !path.starts_with(&self.root) || !path.extension()?.eq_ignore_ascii_case("md") {
            return None;
        }
        let source = Source::read(path).ok()?;
        Some(source.text().chars().take(MAX_INLINE_BYTES + 1).collect())
    }
}
