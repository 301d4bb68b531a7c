//! Finds the targets of `check`: every directory or file that may belong to a workflow.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::target::Target;
use crate::disk::ReadError;
use crate::git;
use crate::policy::Policy;
use crate::report::Finding;
use crate::workflow::{Marker, Registered};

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
/// Usually build output, but also names that a checkout or a folder of documents can have.
const BUILD_DIRECTORIES: &[&str] = &["target", "build", "_build", ".build", "dist"];
/// Files that stand at the top of a checkout or a package, beside its build output.
const PACKAGE_FILES: &[&str] = &[
    ".git",
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "build.sbt",
    "CMakeLists.txt",
    "meson.build",
    "mix.exs",
    "dune-project",
    "Package.swift",
    "pubspec.yaml",
];
/// Files by which a cache or a Python environment of any name declares itself.
const CACHE_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Default)]
pub struct Discovery {
    pub targets: Vec<Target>,
    /// Directories that could not be listed, and may hide a target.
    pub unreadable: Vec<Finding>,
}

/// The one search, for every command that looks downward.
pub struct Search<'a> {
    workflows: &'static [Registered],
    policy: &'a Policy,
    enters_checkouts: bool,
}

impl<'a> Search<'a> {
    pub fn new(workflows: &'static [Registered], policy: &'a Policy) -> Self {
        Self { workflows, policy, enters_checkouts: true }
    }

    /// Stays out of the repositories that lie below a starting point.
    pub fn within_checkout(self) -> Self {
        Self { enters_checkouts: false, ..self }
    }

    /// Searches each absolute path and all below it. A path that the user names is searched even if it is excluded.
    pub fn run(&self, paths: &[PathBuf]) -> Discovery {
        let (workflows, file_markers) = (self.workflows, &file_markers(self.workflows));
        let found = Mutex::new(Discovery::default());
        for path in paths {
            let policy = (!self.policy.excludes(path)).then_some(self.policy);
            let (enters_checkouts, root) = (self.enters_checkouts, self.policy.project().root());
            let walk = Walk { workflows, file_markers, enters_checkouts, root, starts: paths, policy, found: &found };
            if let Some(target) = Target::around(path, workflows) {
                walk.record(|found| found.targets.push(target));
                continue;
            }
            walk.record(|found| found.targets.extend(Target::over_document(path, file_markers, workflows)));
            // A tree is only a candidate, and may hold targets of other workflows.
            walk.record(|found| found.targets.extend(Target::tree_around(path, workflows)));
            if path.is_dir() && !is_reserved(path.file_name().unwrap_or_default(), workflows) {
                rayon::scope(|scope| walk.visit(path, Depth::Start, scope));
            }
        }
        let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        // The targets of one project stand together, in the order of the list.
        found.targets.sort_by_cached_key(|target| {
            let rank = workflows.iter().position(|workflow| workflow.about.name == target.workflow.about.name);
            (target.holder.clone(), rank, target.path.clone())
        });
        found.targets.dedup_by(|a, b| a.path == b.path);
        found.unreadable.sort_by(|a, b| a.location.path.cmp(&b.location.path));
        found.unreadable.dedup_by(|a, b| a.location == b.location);
        found
    }

    /// Whether a search of `paths` would have come to a target that is no longer there.
    pub fn would_find(&self, target: &Target, paths: &[PathBuf]) -> bool {
        paths.iter().any(|start| {
            let is_excluded = self.policy.excludes(&target.path) && !self.policy.excludes(start);
            let mut way = target.holder.ancestors().take_while(|directory| directory.starts_with(start));
            target.path.starts_with(start)
                && !is_excluded
                && way.all(|directory| directory == start || self.enters(directory, target))
        })
    }

    fn enters(&self, directory: &Path, target: &Target) -> bool {
        let name = directory.file_name().unwrap_or_default();
        let is_hidden = target.has_ordinary_name() && name.as_encoded_bytes().starts_with(b".");
        !(is_hidden
            || is_one_of(name, NEVER_ENTERED)
            || is_reserved(name, self.workflows)
            || is_build_output(directory, self.policy.project().root()))
    }
}

fn file_markers(workflows: &[Registered]) -> Vec<&'static str> {
    let mut names = Vec::new();
    for marker in markers(workflows) {
        if let Marker::File(name) = marker {
            names.push(*name);
        }
    }
    names
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Start,
    Below,
    /// Inside a dot directory, where an ordinary name marks nothing.
    Hidden,
}

struct Walk<'a> {
    workflows: &'static [Registered],
    file_markers: &'a [&'static str],
    enters_checkouts: bool,
    root: &'a Path,
    starts: &'a [PathBuf],
    policy: Option<&'a Policy>,
    found: &'a Mutex<Discovery>,
}

impl Walk<'_> {
    fn visit<'s>(&'s self, directory: &Path, depth: Depth, scope: &rayon::Scope<'s>) {
        let listing = match Listing::of(directory, self.file_markers) {
            Ok(listing) => listing,
            // It was deleted while we were searching.
            Err(ReadError::NotFound) => return,
            Err(cause) => return self.record(|found| found.unreadable.push(unsearchable(directory, &cause))),
        };
        if depth != Depth::Start && self.passes_over(directory, &listing) {
            return;
        }
        if depth != Depth::Hidden
            && let Some(target) = Target::marked_by(directory, self.workflows).filter(Target::has_ordinary_name)
        {
            self.record(|found| found.targets.push(target));
        }
        for file in listing.marked_files.iter().filter(|file| !self.is_excluded(file)) {
            self.record(|found| found.targets.extend(Target::marked_by(file, self.workflows)));
        }
        for (child, is_link) in listing.directories {
            let name = child.file_name().unwrap_or_default();
            if is_one_of(name, NEVER_ENTERED) || is_build_output(&child, self.root) || self.is_excluded(&child) {
                continue;
            }
            // A directory with an ordinary name is judged on its own visit, once it is known to be no cache or worktree.
            match Target::marked_by(&child, self.workflows).filter(|target| !target.has_ordinary_name()) {
                Some(target) if self.is_excluded(&target.path) => {}
                Some(target) => self.record(|found| found.targets.push(target)),
                None if is_link && is_reserved(name, self.workflows) && !child.exists() => {
                    self.record(|found| found.unreadable.push(unsearchable(&child, &ReadError::BrokenLink)));
                }
                None if is_link || is_reserved(name, self.workflows) => {}
                None if depth != Depth::Hidden && !name.as_encoded_bytes().starts_with(b".") => {
                    scope.spawn(move |scope| self.visit(&child, Depth::Below, scope));
                }
                None if self.looks_in_dot_directories() => {
                    scope.spawn(move |scope| self.visit(&child, Depth::Hidden, scope));
                }
                None => {}
            }
        }
    }

    fn passes_over(&self, directory: &Path, listing: &Listing) -> bool {
        listing.is_cache
            || (listing.has_git_file && self.is_worktree_of_checked(directory))
            || (!self.enters_checkouts && directory.join(".git").exists())
    }

    fn looks_in_dot_directories(&self) -> bool {
        markers(self.workflows).any(|marker| !matches!(marker, Marker::Ordinary(_) | Marker::Tree { .. }))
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

/// Builds write at the top of a project or a package. Elsewhere, as in `docs/build`, the name is a topic's.
fn is_build_output(directory: &Path, root: &Path) -> bool {
    let (Some(name), Some(parent)) = (directory.file_name(), directory.parent()) else { return false };
    if !is_one_of(name, BUILD_DIRECTORIES) || directory.join(".git").exists() {
        return false;
    }
    parent == root || PACKAGE_FILES.iter().any(|file| parent.join(file).exists())
}

pub fn markers(workflows: &[Registered]) -> impl Iterator<Item = &Marker> {
    workflows.iter().flat_map(|workflow| workflow.about.markers)
}

fn is_reserved(directory: &OsStr, workflows: &[Registered]) -> bool {
    markers(workflows).any(|marker| matches!(marker, Marker::Reserved { name, .. } if directory == *name))
}

fn is_one_of(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|each| name == *each)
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
    /// The files that have a marker's name.
    marked_files: Vec<PathBuf>,
    has_git_file: bool,
    is_cache: bool,
}

impl Listing {
    fn of(directory: &Path, file_markers: &[&str]) -> Result<Self, ReadError> {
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
                if file_markers.iter().any(|marker| name == *marker) {
                    listing.marked_files.push(entry.path());
                }
            }
        }
        Ok(listing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::Project;
    use crate::report::Threshold;
    use crate::workflow::About;

    static UNDOTTED: &[Registered] = &[Registered {
        about: About {
            name: "undotted",
            title: "",
            known_by: "",
            markers: &[Marker::Reserved { name: "_plans", inside: None }, Marker::File("tracker.yaml")],
            fails_on: Threshold::Error,
            rules: &[],
            command_rules: &[],
            branch_rules: &[],
        },
        audit: |_, _| Ok(None),
        propose: |_, _| Ok(Default::default()),
        is_target: |_, _| false,
    }];

    #[test]
    fn a_marker_may_be_a_file_or_have_no_dot() {
        let scratch = tempfile::tempdir().unwrap();
        let project = Project::containing(scratch.path().to_owned());
        for file in ["_plans/tracker.yaml", ".hidden/tracker.yaml", "docs/tracker.yaml/note", "src/_plans"] {
            let path = scratch.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let policy = Policy::load(&project, None, &[]).unwrap();
        let found = Search::new(UNDOTTED, &policy).run(&[scratch.path().to_owned()]).targets;
        let paths: Vec<String> = found.iter().map(|target| project.relative(&target.path)).collect();
        assert_eq!(paths, ["_plans", ".hidden/tracker.yaml"]);
    }
}
