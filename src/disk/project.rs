//! Finds the project's root, and writes paths relative to it.

use std::path::{Component, Path, PathBuf};

/// The directory that a run looks at: the git top level, or else the working directory.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    working_directory: PathBuf,
    in_git: bool,
}

impl Project {
    /// `working_directory` is absolute, with links resolved.
    pub fn containing(working_directory: PathBuf) -> Self {
        let top_level = checkout_of(&working_directory);
        Self {
            root: top_level.unwrap_or(&working_directory).to_owned(),
            in_git: top_level.is_some(),
            working_directory,
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    pub fn git_top_level(&self) -> Option<&Path> {
        self.in_git.then_some(&self.root)
    }

    /// Returns the working directory and its ancestors, up to the git top level.
    pub fn upward(&self) -> impl Iterator<Item = &Path> {
        self.working_directory
            .ancestors()
            .take_while(|directory| !self.in_git || directory.starts_with(&self.root))
    }

    /// Returns the nearest directory called `name`, from the working directory up to the git top level.
    pub fn find_upward(&self, name: &str) -> Option<PathBuf> {
        let mut candidates = self.upward().map(|directory| directory.join(name));
        candidates.find(|candidate| candidate.is_dir())
    }

    /// Returns the absolute form of a path that the user typed.
    pub fn resolve(&self, typed: &Path) -> PathBuf {
        let joined = self.working_directory.join(typed);
        dunce::canonicalize(&joined).unwrap_or(joined)
    }

    /// Writes an absolute path as reports show it: relative to the root, with `/`.
    pub fn relative(&self, path: &Path) -> String {
        relative_to(&self.root, path)
    }

    /// Writes an absolute path as the user would type it here.
    pub fn typed(&self, path: &Path) -> String {
        typed_in(&self.working_directory, path)
    }

    /// Whether `directory` is in this project, and not in a checkout nested in it.
    pub fn owns(&self, directory: &Path) -> bool {
        let mut below_root = directory.ancestors().take_while(|ancestor| *ancestor != self.root);
        directory.starts_with(&self.root) && !below_root.any(is_checkout)
    }
}

/// Whether `directory` is the top of a repository's working tree.
pub fn is_checkout(directory: &Path) -> bool {
    directory.join(".git").exists()
}

/// Returns the top of the nearest repository that `path` lies in.
pub fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| is_checkout(directory))
}

/// Writes an absolute path as the user would type it in `directory`.
pub fn typed_in(directory: &Path, path: &Path) -> String {
    let typed = relative_to(directory, path);
    if typed.starts_with('-') {
        format!("./{typed}")
    } else {
        typed
    }
}

/// Writes the way from `origin` to `path`, with `/` on every system.
pub fn relative_to(origin: &Path, path: &Path) -> String {
    let mut parts = Vec::new();
    for ancestor in origin.ancestors() {
        let Ok(rest) = path.strip_prefix(ancestor) else {
            parts.push("..".into());
            continue;
        };
        let names = rest.components().filter(|part| *part != Component::CurDir);
        parts.extend(names.map(|name| name.as_os_str().to_string_lossy()));
        if parts.is_empty() {
            return ".".to_owned();
        }
        return parts.join("/");
    }
    path.to_string_lossy().replace('\\', "/")
}
