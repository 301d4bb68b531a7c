//! The model of both workflows: features, each with its tasks and its faults.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::folder::FeatureDirectory;
use super::task::TaskList;
use crate::disk::Source;
use crate::disk::reader::{Case, Reader};
use crate::report::{Finding, Location};
use crate::text::markdown;

/// A feature is judged as soon as it is read, so that only its tasks stay in memory.
pub struct Feature {
    pub path: PathBuf,
    pub name: String,
    /// `None` if tasks.md is absent, unreadable or a blank form.
    pub tasks: Option<TaskList>,
    findings: Vec<Finding>,
}

/// The files of one feature, while it is being read.
pub struct FeatureFiles<'a> {
    reader: &'a Reader<'a>,
    directory: &'a FeatureDirectory,
    pub findings: Vec<Finding>,
}

impl FeatureFiles<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.directory.listing.find(name, Case::Any).is_some()
    }

    /// Reports a merge conflict in the file. The reader keeps account of one that cannot be read.
    pub fn read(&mut self, name: &str) -> Option<Arc<Source>> {
        let source = self.reader.read(&self.directory.listing.find(name, Case::Any)?.path)?;
        self.findings.extend(merge_conflict(&source));
        Some(source)
    }
}

pub fn merge_conflict(source: &Source) -> Option<Finding> {
    markdown::conflict_line(source).map(|line| Finding::merge_conflict(Location::line(source, line)))
}

pub struct Specs {
    /// Those that are not archived, in the order of their paths.
    pub features: Vec<Feature>,
    pub archived: Vec<FeatureDirectory>,
    unreadable: Vec<Finding>,
}

impl Specs {
    /// `None` if there is no feature, live or archived, and nothing unreadable that might be one.
    pub fn read(
        reader: Reader,
        directories: Vec<FeatureDirectory>,
        read_feature: fn(&mut FeatureFiles) -> Option<TaskList>,
    ) -> Option<Self> {
        let has_features = !directories.is_empty();
        let (archived, live): (Vec<_>, Vec<_>) = directories.into_iter().partition(|directory| directory.is_archived);
        let features = live.into_par_iter().map(|directory| Feature::read(&reader, directory, read_feature)).collect();
        let unreadable = reader.into_unreadable().into_iter();
        let unreadable: Vec<Finding> = unreadable.map(|file| Finding::unreadable(&file.path, &file.cause)).collect();
        (has_features || !unreadable.is_empty()).then_some(Self { features, archived, unreadable })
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
        reader: &Reader,
        directory: FeatureDirectory,
        read_feature: fn(&mut FeatureFiles) -> Option<TaskList>,
    ) -> Self {
        let mut files = FeatureFiles { reader, directory: &directory, findings: Vec::new() };
        let tasks = read_feature(&mut files);
        let findings = files.findings;
        Self { path: directory.path, name: directory.name, tasks, findings }
    }
}
