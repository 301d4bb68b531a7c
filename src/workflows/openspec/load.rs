//! Loads an `openspec` directory: its specs, its live changes, and the names of the archived ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::requirements::SpecFile;
use crate::contract::{LoadPurpose, TargetContext};
use crate::disk::archives::is_archive_folder;
use crate::disk::reader::{Case, Listing, Reader};
use crate::disk::{Entry, EntryKind, Files, Source, file_name, relative_to};
use crate::process::locked;
use crate::report::{Finding, Location};
use crate::text::frontmatter::loose;
use crate::text::markdown::Markdown;
use crate::text::words::leading_date;

/// Any of these tells OpenSpec's directory from source code of the same name.
pub const KNOWN_ENTRIES: &[&str] = &["config.yaml", "config.yml", "project.md", "changes"];

/// The specs and changes of one `openspec` directory.
pub struct OpenSpec {
    pub(super) specs_directory: PathBuf,
    pub(super) specs: Capabilities,
    pub(super) changes: Vec<LiveChange>,
    /// These are the directories of the archived changes. Only a comparison with a base opens them.
    pub(super) archived: Vec<PathBuf>,
    /// These files and directories could not be read, and these files have a merge conflict.
    pub(super) file_findings: Vec<Finding>,
}

/// The spec.md files below a `specs` directory, each under its capability: the path of its own directory from there.
pub type Capabilities = BTreeMap<String, SpecFile>;

/// A change that is not archived.
pub struct LiveChange {
    pub path: PathBuf,
    pub deltas: Capabilities,
    pub tasks: TasksFile,
}

/// A change's tasks.md. It is parsed only when its tasks are asked for.
pub enum TasksFile {
    /// The change has none, or only findings are wanted.
    Absent,
    Unreadable,
    Read(Arc<Source>),
}

/// Reads the files of one target from many threads, and keeps account of those that are unreadable or in conflict.
pub struct OpenSpecReader<'a> {
    reader: Reader<'a>,
    wants_scenarios: bool,
    conflicts: Mutex<Vec<Location>>,
}

/// Returns `None` if the directory is not OpenSpec's.
pub fn load(files: &dyn Files, context: &TargetContext) -> Option<OpenSpec> {
    let reader = OpenSpecReader::new(files, context.purpose);
    let top = reader.list(context.path);
    let mut live = Vec::new();
    let mut archived = Vec::new();
    for entry in reader.reader.list_child(&top, "changes").directories() {
        if is_archive_folder(&entry.name()) {
            archived.extend(reader.list(&entry.path).directories().map(|change| change.path.clone()));
        } else {
            live.push(entry.path.clone());
        }
    }
    let read_change = |path| reader.live_change(path, context.purpose);
    let (specs, changes) = rayon::join(
        || reader.capabilities(&top),
        || live.into_par_iter().map(read_change).collect(),
    );
    let file_findings = reader.into_findings();
    if file_findings.is_empty() && !KNOWN_ENTRIES.iter().any(|name| top.find(name, Case::Any).is_some()) {
        return None;
    }
    let specs_entry = top.find("specs", Case::Any);
    Some(OpenSpec {
        specs_directory: specs_entry.map_or(context.path.join("specs"), |entry| entry.path.clone()),
        specs,
        changes,
        archived,
        file_findings,
    })
}

impl<'a> OpenSpecReader<'a> {
    pub fn new(files: &'a dyn Files, purpose: LoadPurpose) -> Self {
        Self {
            reader: Reader::new(files),
            wants_scenarios: purpose == LoadPurpose::CompareOrRepair,
            conflicts: Mutex::default(),
        }
    }

    pub fn list(&self, directory: &Path) -> Listing {
        self.reader.list(directory)
    }

    /// Reads every spec.md below the `specs` in `parent`, which is the target or a change.
    pub fn capabilities(&self, parent: &Listing) -> Capabilities {
        let mut capabilities = Capabilities::new();
        let Some(specs) = parent.find("specs", Case::Any) else {
            return capabilities;
        };
        let mut level: Vec<Entry> = self.list(&specs.path).directories().cloned().collect();
        while !level.is_empty() {
            let results: Vec<_> = level.par_iter().map(|entry| self.capability(entry)).collect();
            let mut next_level = Vec::new();
            for (entry, (file, subdirectories)) in level.iter().zip(results) {
                if let Some(file) = file {
                    capabilities.insert(relative_to(&specs.path, &entry.path), file);
                }
                next_level.extend(subdirectories);
            }
            level = next_level;
        }
        capabilities
    }

    pub fn tasks(&self, change: &Listing) -> TasksFile {
        let Some(entry) = change.find("tasks.md", Case::Any) else {
            return TasksFile::Absent;
        };
        self.read(entry).map_or(TasksFile::Unreadable, TasksFile::Read)
    }

    /// Returns whether the change's .openspec.yaml says `skip_specs: true`.
    pub fn skips_specs(&self, change: &Listing) -> bool {
        let entry = change.find(".openspec.yaml", Case::Any);
        let Some(source) = entry.and_then(|entry| self.read(entry)) else {
            return false;
        };
        for (key, value) in source.text().lines().filter_map(loose::key_and_value) {
            if key == "skip_specs" {
                return loose::without_comment(value).trim().eq_ignore_ascii_case("true");
            }
        }
        false
    }

    /// Returns the findings in the order of their paths, whichever thread came first.
    pub fn into_findings(self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for file in self.reader.into_unreadable() {
            findings.push(Finding::unreadable(&file.path, &file.cause));
        }
        findings.extend(locked(&self.conflicts).drain(..).map(Finding::merge_conflict));
        findings.sort_by(|a, b| a.location.path.cmp(&b.location.path));
        findings
    }

    fn live_change(&self, path: PathBuf, purpose: LoadPurpose) -> LiveChange {
        let listing = self.list(&path);
        // No rule judges the words of these, but an agent would read both sides of a conflict in them.
        for name in ["proposal.md", "design.md"] {
            if let Some(entry) = listing.find(name, Case::Any) {
                self.read(entry);
            }
        }
        let mut tasks = self.tasks(&listing);
        if purpose == LoadPurpose::Check {
            tasks = TasksFile::Absent;
        }
        let deltas = self.capabilities(&listing);
        LiveChange { path, deltas, tasks }
    }

    /// Returns a directory's spec.md, and the directories in it that may hold more.
    fn capability(&self, directory: &Entry) -> (Option<SpecFile>, Vec<Entry>) {
        let listing = self.list(&directory.path);
        let source = listing.find("spec.md", Case::Any).and_then(|entry| self.read(entry));
        let file = source.map(|source| SpecFile::parse(&Markdown::parse(&source), self.wants_scenarios));
        // Going on below a link could lead in a circle.
        if directory.kind == EntryKind::Link {
            return (file, Vec::new());
        }
        (file, listing.directories().cloned().collect())
    }

    fn read(&self, entry: &Entry) -> Option<Arc<Source>> {
        let source = self.reader.read(&entry.path)?;
        if let Some(conflict) = Location::merge_conflict(&source) {
            locked(&self.conflicts).push(conflict);
        }
        Some(source)
    }
}

/// Returns the name of a change, without the date that archiving puts before it.
pub fn change_name(directory: &Path) -> String {
    let name = file_name(directory);
    match leading_date(&name) {
        Some(date) => name[date.len()..].trim_start_matches(['-', '_']).to_owned(),
        None => name.into_owned(),
    }
}
