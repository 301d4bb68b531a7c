//! Loads the model of both workflows: features, each with its tasks and its findings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::folder::FeatureDirectory;
use super::other_lists::{self, OtherTaskFile};
use super::rules;
use super::task::{TaskList, TaskNumbering};
use crate::contract::{LoadPurpose, TargetContext};
use crate::disk::archives::{is_named_as_copy, is_put_away};
use crate::disk::reader::{Case, Reader};
use crate::disk::{EntryKind, Files, Source};
use crate::report::{Finding, Location, MOST_PER_TARGET, counts_only};
use crate::text::words::is_among;

/// Both workflows write their documents in this order.
pub const DOCUMENTS: &[&str] = &[
    "spec.md",
    "requirements.md",
    "bugfix.md",
    "plan.md",
    "design.md",
    "tasks.md",
];
const DOCUMENT_EXTENSIONS: [&str; 4] = ["md", "json", "yaml", "yml"];

/// One feature of a spec folder. It is checked as soon as it is read, so that only its tasks stay in memory.
pub struct Feature {
    pub path: PathBuf,
    pub name: String,
    /// This is `None` if tasks.md is absent, unreadable or a blank form, or if only findings are wanted.
    pub tasks: Option<TaskList>,
    pub has_unreadable_tasks: bool,
    pub other_task_files: Vec<OtherTaskFile>,
    /// Of the feature's documents, this is the one that its workflow writes last.
    pub latest_document: Option<PathBuf>,
    /// It shows that its project ticks the parents of subtasks.
    pub ticks_a_parent: bool,
    findings: Vec<Finding>,
}

/// The files of one feature, while it is being read.
pub struct FeatureFiles<'a> {
    files: &'a dyn Files,
    directory: &'a FeatureDirectory,
    root: &'a Path,
    already_read: Vec<PathBuf>,
    pub findings: Vec<Finding>,
    other_task_files: Vec<OtherTaskFile>,
}

impl FeatureFiles<'_> {
    /// Returns whether the feature is a copy, or lies in an archive or a backup. Such a name may also be a topic's, so
    /// the feature is still checked, but never repaired.
    pub fn is_put_away(&self) -> bool {
        let path = &self.directory.path;
        self.is_copy() || is_put_away(path.parent().unwrap_or(path), self.root, ".kiro")
    }

    /// `db-backup` and `db-copy` are named after their topics, unless a feature `db` lies beside them.
    fn is_copy(&self) -> bool {
        let FeatureDirectory { path, name, .. } = self.directory;
        let lies_beside = |original: &str| self.files.is_dir(&path.with_file_name(original));
        if let Some((original, "backup" | "backups" | "archive" | "archives")) = name.rsplit_once('-') {
            return lies_beside(original);
        }
        let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit() || " -_()".contains(c));
        let original = match unnumbered.rsplit_once(['-', '_', '.']) {
            Some((original, "copy" | "orig")) => Some(original),
            // Unpacking `map` a second time makes `map 2` or `map (1)`.
            _ => name[unnumbered.len()..].starts_with(' ').then_some(unnumbered),
        };
        is_named_as_copy(name) || original.is_some_and(lies_beside)
    }

    /// Reports the files that hold tasks which `main`, the feature's tasks.md, lacks.
    pub fn find_other_tasks(&mut self, main: Option<&TaskList>, numbering: TaskNumbering) {
        self.other_task_files = other_lists::find(self.files, &self.directory.listing, main, numbering);
        self.findings
            .extend(self.other_task_files.iter().map(rules::tasks_elsewhere));
    }

    pub fn has(&self, name: &str) -> bool {
        self.directory.listing.find(name, Case::Any).is_some()
    }

    /// Reads one of the feature's files, and adds a finding if it is unreadable or has a merge conflict.
    pub fn read(&mut self, name: &str) -> Option<Arc<Source>> {
        let path = &self.directory.listing.find(name, Case::Any)?.path;
        self.already_read.push(path.clone());
        match self.files.source(path) {
            Ok(source) => {
                let conflict = Location::merge_conflict(&source);
                self.findings.extend(conflict.map(Finding::merge_conflict));
                Some(Arc::new(source))
            }
            Err(cause) => {
                self.findings.push(Finding::unreadable(path, &cause));
                None
            }
        }
    }

    /// An agent reads the other documents too, such as a data model or a contract, so a merge conflict counts there.
    fn find_conflicts_in_other_documents(&mut self) {
        let listing = &self.directory.listing;
        let mut paths: Vec<PathBuf> = listing.files().map(|file| file.path.clone()).collect();
        for folder in listing.directories().filter(|folder| folder.kind != EntryKind::Link) {
            paths.extend(self.files.below(&folder.path));
        }
        for path in paths {
            let extension = path.extension().unwrap_or_default().to_string_lossy();
            let is_unread_document = is_among(&extension, &DOCUMENT_EXTENSIONS) && !self.already_read.contains(&path);
            // Git writes no conflict through a link, and a stranger's could have a private file put in a snapshot.
            if is_unread_document
                && !path.is_symlink()
                && let Ok(source) = self.files.source(&path)
                && let Some(conflict) = Location::merge_conflict(&source)
            {
                self.findings.push(Finding::merge_conflict(conflict));
            }
        }
    }
}

/// Neighbouring features. Findings are cut as batches are joined, so that they never all are in memory at once.
#[derive(Default)]
struct FeatureBatch {
    /// Each feature comes with its number of findings before any cut, so that the order of joins does not matter.
    features: Vec<(Feature, usize)>,
}

impl FeatureBatch {
    fn single(feature: Feature) -> Self {
        let count = feature.findings.len();
        let features = vec![(feature, count)];
        Self { features }
    }

    fn followed_by(mut self, later: Self) -> Self {
        let mut total: usize = self.features.iter().map(|(_, count)| count).sum();
        for (mut feature, count) in later.features {
            if total >= MOST_PER_TARGET {
                feature.findings = counts_only(feature.findings);
            }
            total += count;
            self.features.push((feature, count));
        }
        self
    }
}

/// A `specs` directory, with its features.
pub struct SpecFolder {
    /// These are not archived, in the order of their paths.
    pub features: Vec<Feature>,
    pub archived: Vec<FeatureDirectory>,
    /// These findings are of directories that could not be listed.
    unreadable: Vec<Finding>,
}

impl SpecFolder {
    /// Reads and checks the features in `directories`, which `reader` has listed. Returns `None` if there is no
    /// feature, live or archived, and nothing unreadable that might be one.
    pub fn read(
        files: &dyn Files,
        context: &TargetContext,
        reader: Reader,
        directories: Vec<FeatureDirectory>,
        read_feature: fn(&mut FeatureFiles) -> Option<TaskList>,
    ) -> Option<Self> {
        let mut unreadable = Vec::new();
        for file in reader.into_unreadable() {
            unreadable.push(Finding::unreadable(&file.path, &file.cause));
        }
        if directories.is_empty() && unreadable.is_empty() {
            return None;
        }
        let (archived, live): (Vec<_>, Vec<_>) = directories.into_iter().partition(|directory| directory.is_archived);
        // Features are handed out singly, so that no thread is left with a long run of them at the end.
        let live = live.into_par_iter().with_max_len(1);
        let batch = live
            .map(|directory| FeatureBatch::single(Feature::read(files, context, directory, read_feature)))
            .reduce(FeatureBatch::default, FeatureBatch::followed_by);
        Some(Self {
            features: batch.features.into_iter().map(|(feature, _)| feature).collect(),
            archived,
            unreadable,
        })
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.unreadable.clone();
        for feature in &self.features {
            for finding in &feature.findings {
                findings.push(finding.clone().with("feature", feature.name.as_str()));
            }
        }
        findings
    }
}

impl Feature {
    fn read(
        files: &dyn Files,
        context: &TargetContext,
        directory: FeatureDirectory,
        read_feature: fn(&mut FeatureFiles) -> Option<TaskList>,
    ) -> Self {
        let mut files = FeatureFiles {
            files,
            directory: &directory,
            root: context.root,
            already_read: Vec::new(),
            findings: Vec::new(),
            other_task_files: Vec::new(),
        };
        let mut tasks = read_feature(&mut files);
        files.find_conflicts_in_other_documents();
        let ticks_a_parent = tasks.as_ref().is_some_and(TaskList::ticks_a_parent);
        if context.purpose == LoadPurpose::Check {
            tasks = None;
        }
        let findings = files.findings;
        let other_task_files = files.other_task_files;
        let find = |name: &str| Some(directory.listing.find(name, Case::Any)?.path.clone());
        let tasks_file = find("tasks.md");
        let is_on_tasks_file = |finding: &Finding| Some(&finding.location.path) == tasks_file.as_ref();
        let has_unreadable_tasks = findings
            .iter()
            .any(|finding| finding.is_unchecked && is_on_tasks_file(finding));
        let latest_document = DOCUMENTS.iter().rev().find_map(|name| find(name));
        Self {
            path: directory.path,
            name: directory.name,
            tasks,
            has_unreadable_tasks,
            other_task_files,
            latest_document,
            ticks_a_parent,
            findings,
        }
    }
}
