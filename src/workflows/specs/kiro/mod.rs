//! Checks the `.kiro/specs` of Kiro and cc-sdd, with numbered requirements and an outline of tasks that cite them.

mod evidence;
pub mod reference;
mod requirement_id;
pub mod requirements;
pub mod subtasks;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::feature::{FeatureFiles, SpecFolder};
use super::task::{TaskList, TaskNumbering};
use super::{folder, items, rules};
use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::archives::is_named_as_copy;
use crate::disk::reader::Reader;
use crate::disk::{Files, Source, file_name};
use crate::report::{Failure, Finding, Threshold};
use crate::text::markdown::Markdown;
use crate::work::WorkList;
use requirements::KiroRequirements;

/// A feature's files are written in this order.
const FILES: [&str; 4] = ["requirements.md", "bugfix.md", "design.md", "tasks.md"];

/// The features of one `.kiro/specs`.
pub struct Kiro(SpecFolder);

impl Workflow for Kiro {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "kiro",
        title: "Kiro",
        known_by: "Kiro's .kiro/specs",
        markers: &[
            Marker::Reserved {
                name: ".kiro",
                inside: Some(folder::SPECS),
            },
            Marker::Pointer {
                name: "spec.json",
                target: folder_of_cc_sdd_feature,
            },
        ],
        fails_on: Threshold::Error,
        rules: &[rules::RULES, subtasks::RULES],
        command_rules: &[],
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        let reader = Reader::new(files);
        let directories = folder::features(&reader, &reader.list(context.path), &FILES);
        Ok(SpecFolder::read(files, context, reader, directories, read_feature).map(Self))
    }

    fn check(&self) -> Vec<Finding> {
        let mut findings = self.0.findings();
        if !self.0.features.iter().any(|feature| feature.ticks_a_parent) {
            findings.retain(|finding| !subtasks::rests_on_other_features(finding));
        }
        findings
    }

    fn items(&self, context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        let compared_files = pair.map(|pair| pair.files);
        let mut list = items::list(&self.0, context.path, TaskNumbering::Kiro, compared_files);
        if compared_files.is_none() {
            list.prefer_last_committed(context.path);
        }
        list
    }
}

/// cc-sdd can be told to keep its `specs` anywhere, and writes a spec.json into each feature.
fn folder_of_cc_sdd_feature(files: &dyn Files, spec_json: &Path) -> Option<PathBuf> {
    let feature = spec_json.parent()?;
    let specs = folder::specs_above(feature)?;
    let has = |name: &str| files.is_file(&feature.join(name));
    // A spec.md shows that the feature is Spec Kit's.
    let is_feature = has("spec.json") && (has("tasks.md") || has("requirements.md")) && !has("spec.md");
    let is_copy = is_named_as_copy(&file_name(specs.parent()?));
    (is_feature && !is_copy).then(|| specs.to_owned())
}

fn read_feature(files: &mut FeatureFiles) -> Option<TaskList> {
    let sources = FILES.map(|name| files.read(name));
    files.findings.extend(empty_documents(&sources));
    let [requirements, bugfix, design, tasks] = sources;
    let requirements = read_requirements(files, [requirements, bugfix]);
    if let Some(design) = design
        && let Some(requirements) = &requirements
        && requirements.can_be_cited()
        && reference::may_be_unknown(&design, requirements)
    {
        let markdown = Markdown::parse(&design);
        files.findings.extend(reference::unknown(&markdown, requirements));
    }
    let Some(source) = tasks else {
        files.find_other_tasks(None, TaskNumbering::Kiro);
        return None;
    };
    let markdown = Markdown::parse(&source);
    let tasks = TaskList::parse(&source, &markdown, TaskNumbering::Kiro);
    files.findings.extend(rules::check_tasks(&tasks));
    files.find_other_tasks(Some(&tasks), TaskNumbering::Kiro);
    let may_repair = || !tasks.has_conflict && !files.is_put_away();
    let subtask_findings = subtasks::check(&tasks, &markdown, may_repair);
    files.findings.extend(subtask_findings);
    match &requirements {
        Some(requirements) if requirements.can_be_cited() => {
            files.findings.extend(reference::unknown(&markdown, requirements));
        }
        Some(requirements) if requirements.is_uncertain => files.findings.extend(reference::not_checked(&markdown)),
        _ => {}
    }
    Some(tasks)
}

/// Reports each of a feature's [`FILES`] that is blank, while the design or the tasks after it are written.
fn empty_documents(sources: &[Option<Arc<Source>>; 4]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut written_later = None;
    for (name, source) in FILES.into_iter().zip(sources).rev() {
        let Some(source) = source else { continue };
        if source.is_blank() {
            findings.extend(written_later.map(|later| rules::document_empty(source, name, later)));
        } else if name != "bugfix.md" {
            written_later = Some(name);
        }
    }
    findings
}

/// Reads the first two of [`FILES`]. Returns `None` if a finding says why not all of them could be read.
fn read_requirements(files: &mut FeatureFiles, sources: [Option<Arc<Source>>; 2]) -> Option<KiroRequirements> {
    let mut requirements = KiroRequirements::default();
    let mut all_were_read = true;
    for (name, source) in FILES.into_iter().zip(sources) {
        let Some(source) = source else {
            all_were_read &= !files.has(name);
            continue;
        };
        let markdown = Markdown::parse(&source);
        files.findings.extend(requirements.read(&markdown));
        if let Some(hidden) = rules::requirements_hidden(&markdown) {
            files.findings.push(hidden);
            all_were_read = false;
        }
    }
    all_were_read.then_some(requirements)
}
