//! Kiro and cc-sdd: `.kiro/specs`, with numbered requirements and an outline of tasks that cite them.

mod label;
mod reach;
pub mod reference;
pub mod requirements;
pub mod subtasks;

use super::feature::{FeatureFiles, Specs};
use super::task::TaskList;
use super::task_id::Numbering;
use super::{folder, items, rules};
use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::disk::reader::Reader;
use crate::report::{Failure, Finding, Threshold};
use crate::text::markdown::Markdown;
use crate::work::WorkList;
use requirements::Requirements;

const FILES: &[&str] = &["requirements.md", "bugfix.md", "design.md", "tasks.md"];

pub struct Kiro(Specs);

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
        Ok(Specs::read(files, context, reader, directories, read_feature).map(Self))
    }

    fn check(&self) -> Vec<Finding> {
        self.0.findings()
    }

    fn items(&self, context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        items::list(&self.0, context.path, Numbering::Kiro, pair.map(|pair| pair.files))
    }
}

fn read_feature(files: &mut FeatureFiles) -> Option<TaskList> {
    let requirements = read_requirements(files);
    if let (Some(design), Some(requirements)) = (files.read("design.md"), &requirements)
        && reference::may_be_unknown(&design, requirements)
    {
        files
            .findings
            .extend(reference::unknown(&Markdown::parse(&design), requirements));
    }
    let source = files.read("tasks.md")?;
    let markdown = Markdown::parse(&source);
    let tasks = TaskList::parse(&source, &markdown, Numbering::Kiro);
    files.findings.extend(rules::check_tasks(&tasks));
    let may_repair = !tasks.has_conflict && !files.is_put_away();
    files.findings.extend(subtasks::check(&tasks, &markdown, may_repair));
    if let Some(requirements) = &requirements {
        files.findings.extend(reference::unknown(&markdown, requirements));
    }
    Some(tasks)
}

/// `None` unless they are known well enough to say that one is missing.
fn read_requirements(files: &mut FeatureFiles) -> Option<Requirements> {
    let (mut requirements, mut all_were_read) = (Requirements::default(), true);
    for name in ["requirements.md", "bugfix.md"] {
        match files.read(name) {
            Some(source) => files.findings.extend(requirements.read(&Markdown::parse(&source))),
            None => all_were_read &= !files.has(name),
        }
    }
    (all_were_read && requirements.can_be_cited()).then_some(requirements)
}
