//! Checks the `.kiro/specs` of Kiro and cc-sdd, with numbered requirements and an outline of tasks that cite them.

mod evidence;
pub mod reference;
mod requirement_id;
pub mod requirements;
pub mod subtasks;

use super::feature::{FeatureFiles, SpecFolder};
use super::task::{TaskList, TaskNumbering};
use super::{folder, items, rules};
use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::disk::reader::Reader;
use crate::report::{Failure, Finding, Threshold};
use crate::text::markdown::Markdown;
use crate::work::WorkList;
use requirements::KiroRequirements;

const FILES: &[&str] = &["requirements.md", "bugfix.md", "design.md", "tasks.md"];

/// The features of one `.kiro/specs`.
pub struct Kiro(SpecFolder);

impl Workflow for Kiro {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "kiro",
        title: "Kiro",
        known_by: "Kiro's .kiro/specs",
        markers: &[Marker::Reserved {
            name: ".kiro",
            inside: Some("specs"),
        }],
        fails_on: Threshold::Error,
        rules: &[rules::RULES, subtasks::RULES],
        command_rules: &[],
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        let reader = Reader::new(files);
        let directories = folder::features(&reader, &reader.list(context.path), FILES);
        Ok(SpecFolder::read(files, context, reader, directories, read_feature).map(Self))
    }

    fn check(&self) -> Vec<Finding> {
        self.0.findings()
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

fn read_feature(files: &mut FeatureFiles) -> Option<TaskList> {
    let requirements = read_requirements(files);
    if let Some(design) = files.read("design.md")
        && let Some(requirements) = &requirements
        && reference::may_be_unknown(&design, requirements)
    {
        let markdown = Markdown::parse(&design);
        files.findings.extend(reference::unknown(&markdown, requirements));
    }
    let source = files.read("tasks.md")?;
    let markdown = Markdown::parse(&source);
    let tasks = TaskList::parse(&source, &markdown, TaskNumbering::Kiro);
    files.findings.extend(rules::check_tasks(&tasks));
    let may_repair = !tasks.has_conflict && !files.is_put_away();
    files.findings.extend(subtasks::check(&tasks, &markdown, may_repair));
    if let Some(requirements) = &requirements {
        files.findings.extend(reference::unknown(&markdown, requirements));
    }
    Some(tasks)
}

/// Returns `None` unless the requirements are known well enough to say that one is missing.
fn read_requirements(files: &mut FeatureFiles) -> Option<KiroRequirements> {
    let mut requirements = KiroRequirements::default();
    let mut all_were_read = true;
    for name in ["requirements.md", "bugfix.md"] {
        match files.read(name) {
            Some(source) => files.findings.extend(requirements.read(&Markdown::parse(&source))),
            None if files.has(name) => all_were_read = false,
            None => {}
        }
    }
    (all_were_read && requirements.can_be_cited()).then_some(requirements)
}
