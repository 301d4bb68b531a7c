//! Finds the targets of `check`: every directory that may belong to a workflow.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::disk::{Project, ReadError};
use crate::git;
use crate::policy::Policy;
use crate::report::Finding;
use crate::workflows::board::folder::Kind;

/// Version control, dependencies and caches. Whatever plans they hold are someone else's.
const NEVER_ENTERED: &[&str] = &[
    ".git",
    ".hg",
    ".jj",
    ".svn",
    "node_modules",
    "bower_components",
    ".pnpm-store",
    ".yarn",
    "vendor",
    "Pods",
    "site-packages",
    ".venv",
    "venv",
    ".tox",
    ".nox",
    "__pycache__",
    ".cache",
    ".gradle",
    ".terraform",
    ".direnv",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".dart_tool",
];
/// Usually build output, but also a name that a checkout can have.
const BUILD_DIRECTORIES: &[&str] = &["target", "build", "_build", ".build", "dist"];
/// Files by which a cache or a Python environment of any name declares itself.
const CACHE_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Workflow {
    Marshall,
    Planning,
    Board,
    Flywheel,
}

impl Workflow {
    pub fn name(self) -> &'static str {
        match self {
            Self::Marshall => "marshall",
            Self::Planning => "planning",
            Self::Board => "board",
            Self::Flywheel => "flywheel",
        }
    }
}

/// Ordered so that the targets of one project stand together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// The directory that holds the workflow's own.
    pub holder: PathBuf,
    pub workflow: Workflow,
    /// For a board this is a candidate: only loading it tells whether it is one.
    pub path: PathBuf,
}

impl Target {
    /// The target that a directory is, going by its name.
    fn at(directory: &Path) -> Option<Self> {
        let (workflow, path) = match directory.file_name()?.to_str()? {
            ".plan" => (Workflow::Marshall, directory.join("local")),
            ".planning" => (Workflow::Planning, directory.to_owned()),
            ".flywheel" => (Workflow::Flywheel, directory.to_owned()),
            _ if Kind::of_directory(directory).is_some() => (Workflow::Board, directory.to_owned()),
            _ => return None,
        };
        let holder = directory.parent()?.to_owned();
        // One that cannot be entered is still a target, so that its workflow says so.
        let present = fs::metadata(&path).map_or_else(
            |error| !matches!(ReadError::opening(&path, error), ReadError::NotFound),
            |metadata| metadata.is_dir(),
        );
        present.then_some(Self { holder, workflow, path })
    }

    /// The target that a file or directory is a part of, within its own checkout.
    fn around(path: &Path) -> Option<Self> {
        let within_checkout = path.ancestors().take_while(|directory| !directory.join(".git").exists());
        let owns = |target: &Self| {
            target.workflow != Workflow::Board || (path.is_file() && path.parent() == Some(&target.path))
        };
        within_checkout.filter_map(Self::at).find(owns)
    }
}

#[derive(Default)]
pub struct Discovery {
    pub targets: Vec<Target>,
    /// Directories that could not be listed, and may hide a target.
    pub unreadable: Vec<Finding>,
}

/// The absolute form of a PATH. A workflow's directory that is a link keeps its own name, by which it is known.
pub fn starting_point(typed: &Path, project: &Project) -> PathBuf {
    // With a trailing slash, a link would not be seen as one.
    let joined: PathBuf = project.working_directory().join(typed).components().collect();
    let is_linked_target = |path: &&Path| path.is_symlink() && Target::at(path).is_some();
    let resolved = project.resolve(typed);
    let link = joined.ancestors().find(is_linked_target).filter(|link| resolved.starts_with(project.resolve(link)));
    link.and_then(|link| Some(project.resolve(link.parent()?).join(link.file_name()?))).unwrap_or(resolved)
}

/// Searches each absolute path and all below it. A path that the user names is searched even if it is excluded.
pub fn targets(paths: &[PathBuf], policy: &Policy) -> Discovery {
    let found = Mutex::new(Discovery::default());
    for path in paths {
        let walk = Walk { starts: paths, policy: (!policy.excludes(path)).then_some(policy), found: &found };
        match Target::around(path) {
            Some(target) => walk.record(|found| found.targets.push(target)),
            None if path.is_dir() => rayon::scope(|scope| walk.visit(path, Depth::Start, scope)),
            None => {}
        }
    }
    let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    found.targets.sort();
    found.targets.dedup();
    found.unreadable.sort_by(|a, b| a.location.path.cmp(&b.location.path));
    found.unreadable.dedup_by(|a, b| a.location == b.location);
    found
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Start,
    Below,
    /// Inside a dot directory, where `board` does not look either.
    Hidden,
}

struct Walk<'a> {
    starts: &'a [PathBuf],
    policy: Option<&'a Policy>,
    found: &'a Mutex<Discovery>,
}

impl Walk<'_> {
    fn visit<'s>(&'s self, directory: &Path, depth: Depth, scope: &rayon::Scope<'s>) {
        let listing = match Listing::of(directory) {
            Ok(listing) => listing,
            // It was deleted while we were searching.
            Err(ReadError::NotFound) => return,
            Err(cause) => return self.record(|found| found.unreadable.push(unsearchable(directory, &cause))),
        };
        if depth != Depth::Start
            && (listing.is_cache || (listing.has_git_file && self.is_worktree_of_checked(directory)))
        {
            return;
        }
        if depth != Depth::Hidden
            && let Some(board) = Target::at(directory).filter(|target| target.workflow == Workflow::Board)
        {
            self.record(|found| found.targets.push(board));
        }
        for (child, is_link) in listing.directories {
            let name = child.file_name().unwrap_or_default();
            if is_skipped(&child, name) || self.is_excluded(&child) {
                continue;
            }
            let hidden = name.as_encoded_bytes().starts_with(b".");
            match hidden.then(|| Target::at(&child)).flatten() {
                Some(target) if self.is_excluded(&target.path) => {}
                Some(target) => self.record(|found| found.targets.push(target)),
                None if is_link => {}
                None => {
                    let depth = if hidden || depth == Depth::Hidden { Depth::Hidden } else { Depth::Below };
                    scope.spawn(move |scope| self.visit(&child, depth, scope));
                }
            }
        }
    }

    fn is_excluded(&self, path: &Path) -> bool {
        self.policy.is_some_and(|policy| policy.excludes(path))
    }

    /// Whether `checkout` is a linked worktree, and another checkout of its repository is being searched whole.
    fn is_worktree_of_checked(&self, checkout: &Path) -> bool {
        let Some(common) = git::common_directory(checkout) else { return false };
        let main = common.parent().filter(|main| self.starts.iter().any(|start| main.starts_with(start)));
        let others = main.into_iter().chain(self.starts.iter().map(PathBuf::as_path));
        // A bare repository has no files of its own that would stand for its worktrees.
        let has_files = |other: &Path| git::own_directory(other).is_some_and(|own| own.join("index").exists());
        others
            .filter(|other| *other != checkout && !self.is_excluded(other))
            .any(|other| has_files(other) && git::common_directory(other).as_ref() == Some(&common))
    }

    fn record(&self, add: impl FnOnce(&mut Discovery)) {
        add(&mut self.found.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

fn is_skipped(directory: &Path, name: &OsStr) -> bool {
    let is_one_of = |names: &[&str]| names.iter().any(|each| name == *each);
    is_one_of(NEVER_ENTERED) || (is_one_of(BUILD_DIRECTORIES) && !directory.join(".git").exists())
}

fn unsearchable(directory: &Path, cause: &ReadError) -> Finding {
    let advice = "make it readable, or list it under `exclude` in plan-doctor.toml if it holds no plans".to_owned();
    Finding { advice, ..Finding::unreadable(directory, cause) }
}

/// Only what the search needs of a directory, since most of a repository's entries are other files.
#[derive(Default)]
struct Listing {
    /// With whether each is a link, which may lead to anything.
    directories: Vec<(PathBuf, bool)>,
    has_git_file: bool,
    is_cache: bool,
}

impl Listing {
    fn of(directory: &Path) -> Result<Self, ReadError> {
        let mut listing = Self::default();
        for entry in fs::read_dir(directory).map_err(|error| ReadError::opening(directory, error))? {
            let entry = entry?;
            let kind = entry.file_type()?;
            if kind.is_dir() || kind.is_symlink() {
                listing.directories.push((entry.path(), kind.is_symlink()));
            } else {
                let name = entry.file_name();
                listing.has_git_file |= name == ".git";
                listing.is_cache |= CACHE_MARKERS.iter().any(|marker| name == *marker);
            }
        }
        Ok(listing)
    }
}
