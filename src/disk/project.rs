//! The project: the git top level, or else the working directory.

use std::path::{Component, Path, PathBuf};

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

    /// The working directory and its ancestors, up to the git top level.
    pub fn upward(&self) -> impl Iterator<Item = &Path> {
        self.working_directory
            .ancestors()
            .take_while(|directory| !self.in_git || directory.starts_with(&self.root))
    }

    /// The nearest directory called `name`, from the working directory up to the git top level.
    pub fn find_upward(&self, name: &str) -> Option<PathBuf> {
        self.upward()
            .map(|directory| directory.join(name))
            .find(|candidate| candidate.is_dir())
    }

    /// The absolute form of a path that the user typed.
    pub fn resolve(&self, typed: &Path) -> PathBuf {
        let joined = self.working_directory.join(typed);
        dunce::canonicalize(&joined).unwrap_or(joined)
    }

    /// An absolute path as reports show it: relative to the root, with `/`.
    pub fn relative(&self, path: &Path) -> String {
        relative_to(&self.root, path)
    }

    /// An absolute path as the user would type it here.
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

/// The top of the nearest repository that `path` lies in.
pub fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| is_checkout(directory))
}

/// An absolute path as the user would type it in `directory`.
pub fn typed_in(directory: &Path, path: &Path) -> String {
    let typed = relative_to(directory, path);
    if typed.starts_with('-') {
        format!("./{typed}")
    } else {
        typed
    }
}

/// With `/` on every system.
pub fn relative_to(origin: &Path, path: &Path) -> String {
    let below = origin
        .ancestors()
        .enumerate()
        .find_map(|(up, base)| Some((up, path.strip_prefix(base).ok()?)));
    let Some((up, rest)) = below else {
        return path.to_string_lossy().replace('\\', "/");
    };
    let names = rest.components().filter(|part| *part != Component::CurDir);
    let parts: Vec<_> = std::iter::repeat_n("..".into(), up)
        .chain(names.map(|part| part.as_os_str().to_string_lossy()))
        .collect();
    if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    }
}
