//! Spec Kit: numbered features under `specs`, each with a spec, a plan and tasks.

pub mod citations;
pub mod clarification;
mod form;
mod numbers;
mod pointer;
pub mod spec;

use std::path::Path;

use super::feature::{FeatureFiles, Specs};
use super::task::TaskList;
use super::task_id::Numbering;
use super::{folder, items, rules};
use crate::base::Base;
use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::disk::reader::{Listing, Reader};
use crate::git::BaseError;
use crate::report::{Failure, Finding, Threshold};
use crate::text::markdown::Markdown;
use crate::work::WorkList;
use numbers::FeatureNumber;
use spec::Spec;

const HOME: &str = ".specify";
const SPECS: &str = "specs";
/// In the order in which they are written.
const FILES: [&str; 3] = ["spec.md", "plan.md", "tasks.md"];

pub struct SpecKit {
    specs: Specs,
    /// The faults of `.specify/feature.json`.
    pointer: Option<Finding>,
    /// Archived features count too.
    highest_number: Option<FeatureNumber>,
}

impl Workflow for SpecKit {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "speckit",
        title: "Spec Kit",
        known_by: "Spec Kit's specs",
        markers: &[
            Marker::Reserved {
                name: HOME,
                inside: Some(SPECS),
            },
            Marker::Tree {
                name: SPECS,
                settings: HOME,
            },
        ],
        fails_on: Threshold::Error,
        rules: &[
            rules::RULES,
            &[
                &numbers::FEATURE_COLLISION,
                &citations::STORY_UNKNOWN,
                &form::TEMPLATE_UNFILLED,
                &clarification::CLARIFICATION_OPEN,
                &pointer::ACTIVE_FEATURE_MISSING,
            ],
        ],
        command_rules: &[],
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        let reader = Reader::new(files);
        let listing = reader.list(context.path);
        let project = project_of(files, context.path);
        let is_ours = match project {
            Some(project) => !is_link_to(context.path, &project.join(SPECS)),
            None => has_numbered_feature(&reader, &listing),
        };
        if !is_ours {
            return Ok(None);
        }
        let directories = folder::features(&reader, &listing, &FILES);
        let highest_number = directories
            .iter()
            .filter_map(|directory| FeatureNumber::of(&directory.name))
            .max();
        let Some(specs) = Specs::read(files, context, reader, directories, read_feature) else {
            return Ok(None);
        };
        let pointer = project.filter(|project| is_main_folder(files, project, context.path));
        Ok(Some(Self {
            specs,
            pointer: pointer.and_then(|project| pointer::check(files, project)),
            highest_number,
        }))
    }

    fn check(&self) -> Vec<Finding> {
        let mut findings = numbers::collisions(&self.specs.features, self.highest_number);
        findings.extend(self.specs.findings());
        findings.extend(self.pointer.clone());
        findings
    }

    fn items(&self, context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        items::list(
            &self.specs,
            context.path,
            Numbering::SpecKit,
            pair.map(|pair| pair.files),
        )
    }

    fn compare(&self, _fork: Option<&Self>, base: &Base, _context: &TargetContext) -> Result<Vec<Finding>, BaseError> {
        numbers::taken_on_base(base, &self.specs.features, self.highest_number)
    }
}

/// The directory that holds `.specify`, if `specs` is in that or beside it.
fn project_of<'a>(files: &dyn Files, specs: &'a Path) -> Option<&'a Path> {
    let parent = specs.parent()?;
    if parent.ends_with(HOME) {
        parent.parent()
    } else {
        files.is_dir(&parent.join(HOME)).then_some(parent)
    }
}

/// Projects keep scripts of both layouts working with such a link. The folder itself is the target.
fn is_link_to(link: &Path, folder: &Path) -> bool {
    link.is_symlink()
        && !folder.is_symlink()
        && link
            .canonicalize()
            .is_ok_and(|end| folder.canonicalize().ok() == Some(end))
}

/// A project may have both folders, and only one of them answers for its pointer.
fn is_main_folder(files: &dyn Files, project: &Path, specs: &Path) -> bool {
    let (reader, beside) = (Reader::new(files), project.join(SPECS));
    specs.parent() == Some(project)
        || beside.is_symlink()
        || folder::features(&reader, &reader.list(&beside), &FILES).is_empty()
}

/// With no `.specify` near, this tells Spec Kit's `specs` from anyone else's. Only numbered children are opened.
fn has_numbered_feature(reader: &Reader, specs: &Listing) -> bool {
    let (spec, later) = FILES.split_at(1);
    let numbered = specs
        .directories()
        .filter(|child| FeatureNumber::of(&child.name()).is_some());
    let mut listings = numbered.map(|child| reader.list(&child.path));
    listings.any(|listing| folder::holds_any(&listing, spec) && folder::holds_any(&listing, later))
}

fn read_feature(files: &mut FeatureFiles) -> Option<TaskList> {
    let mut sources = FILES.map(|name| files.read(name));
    files.findings.extend(form::take_blank_forms(&mut sources));
    let [spec, _, tasks] = sources;
    let tasks = tasks.map(|source| TaskList::parse(&source, &Markdown::parse(&source), Numbering::SpecKit));
    if let Some(source) = spec {
        let markdown = Markdown::parse(&source);
        let (spec, repeated_ids) = Spec::parse(&markdown);
        files.findings.extend(repeated_ids);
        if let Some(tasks) = &tasks {
            files.findings.extend(clarification::check(&markdown, tasks));
            match rules::requirements_hidden(&markdown) {
                Some(hidden) => files.findings.push(hidden),
                None => files.findings.extend(citations::check(&spec, tasks)),
            }
        }
    }
    files.findings.extend(tasks.iter().flat_map(rules::check_tasks));
    tasks
}
