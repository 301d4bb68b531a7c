//! The directories that hold dependencies, caches or build output, going by their names.

use std::ffi::OsStr;
use std::path::Path;

use crate::disk::is_checkout;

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

/// Whether the search stays out of `directory`, in the project at `root`.
pub fn is_skipped(directory: &Path, root: &Path) -> bool {
    is_one_of(directory.file_name().unwrap_or_default(), NEVER_ENTERED) || is_build_output(directory, root)
}

pub fn marks_cache(file_name: &OsStr) -> bool {
    is_one_of(file_name, CACHE_MARKERS)
}

/// Builds write at the top of a project or a package. Elsewhere, as in `docs/build`, the name is a topic's.
fn is_build_output(directory: &Path, root: &Path) -> bool {
    let Some(parent) = directory.parent() else { return false };
    let name = directory.file_name().unwrap_or_default();
    if !is_one_of(name, BUILD_DIRECTORIES) || is_checkout(directory) {
        return false;
    }
    parent == root || PACKAGE_FILES.iter().any(|file| parent.join(file).exists())
}

fn is_one_of(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|listed| name == *listed)
}
