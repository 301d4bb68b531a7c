//! The model of both workflows: features, each with its tasks and its faults.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::folder::FeatureDirectory;
use super::task::TaskList;
use crate::contract::{LoadPurpose, TargetContext};
use crate::disk::archives::{is_named_as_copy, is_put_away};
use crate::disk::reader::{Case, Reader};
use crate::disk::{Files, Source};
use crate::report::{Finding, Location, counts_only};
use crate::text::markdown;

/// Once the features of a target have given this many findings, those of the later features are only counted.
const MOST_FINDINGS: usize = 25_000;

/// A feature is judged as soon as it is read, so that only its tasks stay in memory.
pub struct Feature {
    pub path: PathBuf,
    pub name: String,
    /// `None` if tasks.md is absent, unreadable or a blank form, or if only findings are wanted.
    pub tasks: Option<TaskList>,
    findings: Vec<Finding>,
}

/// The files of one feature, while it is being read.
pub struct FeatureFiles<'a> {
    files: &'a dyn Files,
    directory: &'a FeatureDirectory,
    root: &'a Path,
    pub findings: Vec<Finding>,
}

impl FeatureFiles<'_> {
    /// Whether the feature is a copy, or lies in an archive or a backup. Such a name may also be a topic's, so the
    /// feature is still checked, but never repaired.
    pub fn is_put_away(&self) -> bool {
        let path = &self.directory.path;
        is_named_as_copy(&self.directory.name) || is_put_away(path.parent().unwrap_or(path), self.root, ".kiro")
    }

    pub fn has(&self, name: &str) -> bool {
        self.directory.listing.find(name, Case::Any).is_some()
    }

    /// Reports a file that cannot be read, or that has a merge conflict.
    pub fn read(&mut self, name: &str) -> Option<Arc<Source>> {
        let path = &self.directory.listing.find(name, Case::Any)?.path;
        match self.files.source(path) {
            Ok(source) => {
                self.findings.extend(merge_conflict(&source));
                Some(Arc::new(source))
            }
            Err(cause) => {
                self.findings.push(Finding::unreadable(path, &cause));
                None
            }
        }
    }
}

pub fn merge_conflict(source: &Source) -> Option<Finding> {
    markdown::conflict_line(source).map(|line| Finding::merge_conflict(Location::line(source, line)))
}

/// Neighbouring features. Findings are cut as runs are joined, so that they never all are in memory at once.
#[derive(Default)]
struct FeatureRun {
    features: Vec<Feature>,
    /// How many findings each had before any cut, so that the order of the joins does not matter.
    found: Vec<usize>,
}

impl FeatureRun {
    fn of(feature: Feature) -> Self {
        Self {
            found: vec![feature.findings.len()],
            features: vec![feature],
        }
    }

    fn followed_by(mut self, later: Self) -> Self {
        let mut total: usize = self.found.iter().sum();
        for (mut feature, found) in later.features.into_iter().zip(later.found) {
            if total >= MOST_FINDINGS {
                feature.findings = counts_only(feature.findings);
            }
            total += found;
            self.features.push(feature);
            self.found.push(found);
        }
        self
    }
}

pub struct Specs {
    /// Those that are not archived, in the order of their paths.
    pub features: Vec<Feature>,
    pub archived: Vec<FeatureDirectory>,
    /// The directories that could not be listed.
    unreadable: Vec<Finding>,
}

impl Specs {
    /// `None` if there is no feature, live or archived, and nothing unreadable that might be one.
    /// `reader` has listed the `directories`.
    pub fn read(
        files: &dyn Files,
        context: &TargetContext,
        reader: Reader,
        directories: Vec<FeatureDirectory>,
        read_feature: fn(&mut FeatureFiles) -> Option<TaskList>,
    ) -> Option<Self> {
        let has_features = !directories.is_empty();
        let (archived, live): (Vec<_>, Vec<_>) = directories.into_iter().partition(|directory| directory.is_archived);
        // Handed out singly, so that no thread is left with a long run of them at the end.
        let live = live.into_par_iter().with_max_len(1);
        let runs = live.map(|directory| FeatureRun::of(Feature::read(files, context, directory, read_feature)));
        let features = runs.reduce(FeatureRun::default, FeatureRun::followed_by).features;
        let unreadable = reader.into_unreadable().into_iter();
        let unreadable: Vec<Finding> = unreadable
            .map(|file| Finding::unreadable(&file.path, &file.cause))
            .collect();
        (has_features || !unreadable.is_empty()).then_some(Self {
            features,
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
            findings: Vec::new(),
        };
        let tasks = read_feature(&mut files).filter(|_| context.purpose != LoadPurpose::Check);
        let findings = files.findings;
        Self {
            path: directory.path,
            name: directory.name,
            tasks,
            findings,
        }
    }
}
