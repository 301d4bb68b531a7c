//! Checks Spec Kit's numbered features under `specs`, each with a spec, a plan and tasks.

mod active_feature;
pub mod citations;
pub mod clarification;
mod form;
mod numbers;
pub mod spec;

use std::path::{Component, Path, PathBuf};

use super::feature::{FeatureFiles, SpecFolder};
use super::folder::{FeatureDirectory, SPECS};
use super::task::{TaskList, TaskNumbering};
use super::{folder, items, rules};
use crate::base::Base;
use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::reader::{Listing, Reader};
use crate::disk::{Files, file_name};
use crate::git::BaseError;
use crate::report::{Failure, Finding, Threshold};
use crate::text::markdown::Markdown;
use crate::work::{ComparedWork, WorkList};
use numbers::FeatureNumber;
use spec::Spec;

const HOME: &str = ".specify";
/// A feature's files are written in this order.
const FILES: [&str; 3] = ["spec.md", "plan.md", "tasks.md"];

/// The features of one Spec Kit `specs` directory.
pub struct SpecKit {
    specs: SpecFolder,
    /// This says what is wrong with `.specify/feature.json`.
    active_feature_finding: Option<Finding>,
    /// That file names this directory.
    active_directory: Option<PathBuf>,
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
            Marker::Pointer {
                name: HOME,
                target: folder_of_active_feature,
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
                &active_feature::ACTIVE_FEATURE_MISSING,
            ],
        ],
        command_rules: &[],
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        let reader = Reader::new(files);
        let listing = reader.list(context.path);
        let project = project_of(files, context.path);
        let pointing_project = project_pointing_to(files, context);
        let is_named_specs = file_name(context.path).eq_ignore_ascii_case(SPECS);
        let is_ours = match project {
            Some(project) => !is_link_to(context.path, &project.join(SPECS)),
            None => !is_named_specs || pointing_project.is_some() || has_numbered_feature(&reader, &listing),
        };
        if !is_ours {
            return Ok(None);
        }
        let directories = if is_named_specs {
            folder::features(&reader, &listing, &FILES)
        } else {
            features_among_other_things(&reader, &listing)
        };
        let numbers = directories
            .iter()
            .map(|directory| FeatureNumber::parse(&directory.name));
        let highest_number = numbers.flatten().max();
        let Some(specs) = SpecFolder::read(files, context, reader, directories, read_feature) else {
            return Ok(None);
        };
        let active_feature_finding = match project {
            Some(project) if is_main_folder(files, project, context.path) => active_feature::check(files, project),
            _ => None,
        };
        let project = project.or(pointing_project);
        let active_directory = project.and_then(|project| active_feature::directory(files, project));
        Ok(Some(Self {
            specs,
            active_feature_finding,
            active_directory,
            highest_number,
        }))
    }

    fn check(&self) -> Vec<Finding> {
        let mut findings = numbers::collisions(&self.specs.features, self.highest_number);
        findings.extend(self.specs.findings());
        findings.extend(self.active_feature_finding.clone());
        findings
    }

    fn items(&self, context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        let compared_files = pair.map(|pair| pair.files);
        let mut list = items::list(&self.specs, context.path, TaskNumbering::SpecKit, compared_files);
        items::prefer_active_or_newest(&mut list, &self.specs, self.active_directory.as_deref());
        list
    }

    fn compared_work(&self, list: &WorkList, context: &TargetContext, files: &dyn Files) -> ComparedWork {
        let mut work = ComparedWork::from_list(list, context.path, files);
        work.is_blank_form = Some(form::is_blank_form);
        work
    }

    fn compare(
        &self,
        _base_model: Option<&Self>,
        base: &Base,
        _context: &TargetContext,
    ) -> Result<Vec<Finding>, BaseError> {
        numbers::taken_on_base(base, &self.specs.features, self.highest_number)
    }
}

/// Returns the directory that holds `.specify`, if `specs` is in that or beside it.
fn project_of<'a>(files: &dyn Files, specs: &'a Path) -> Option<&'a Path> {
    let parent = specs.parent()?;
    if parent.ends_with(HOME) {
        parent.parent()
    } else {
        files.is_dir(&parent.join(HOME)).then_some(parent)
    }
}

/// Returns the folder of the feature that feature.json in `home` names, if that is a feature within the project.
fn folder_of_active_feature(files: &dyn Files, home: &Path) -> Option<PathBuf> {
    let project = home.parent()?;
    let feature: PathBuf = active_feature::directory(files, project)?.components().collect();
    let leaves_project = feature.components().any(|part| part == Component::ParentDir);
    if leaves_project || !feature.parent()?.starts_with(project) {
        return None;
    }
    let folder = folder::specs_above(&feature).filter(|specs| specs.starts_with(project));
    let folder = folder.or(feature.parent())?;
    // The usual places have markers of their own.
    if folder == project.join(SPECS) || folder == home.join(SPECS) {
        return None;
    }
    folder::holds_any(&Reader::new(files).list(&feature), &FILES).then(|| folder.to_owned())
}

/// Returns the project whose active feature lies in the target, if that is none of the usual places.
fn project_pointing_to<'a>(files: &dyn Files, context: &TargetContext<'a>) -> Option<&'a Path> {
    let mut above = context.path.ancestors();
    let project = above.find(|directory| files.is_dir(&directory.join(HOME)))?;
    let folder = folder_of_active_feature(files, &project.join(HOME))?;
    (folder == context.path).then_some(project)
}

/// A folder such as `docs` has no groups, and a plan.md alone makes no feature there.
fn features_among_other_things(reader: &Reader, folder: &Listing) -> Vec<FeatureDirectory> {
    let mut features = Vec::new();
    for child in folder.directories() {
        let listing = reader.list(&child.path);
        if folder::holds_any(&listing, &["spec.md", "tasks.md"]) {
            features.push(FeatureDirectory::new(child, listing));
        }
    }
    features
}

/// Projects keep scripts of both layouts working with such a link. The folder itself is the target.
fn is_link_to(link: &Path, folder: &Path) -> bool {
    if !link.is_symlink() || folder.is_symlink() {
        return false;
    }
    let Ok(destination) = link.canonicalize() else {
        return false;
    };
    folder.canonicalize().ok() == Some(destination)
}

/// A project may have both `specs` and `.specify/specs`, and only one of them reports on `.specify/feature.json`.
fn is_main_folder(files: &dyn Files, project: &Path, specs: &Path) -> bool {
    let top_level_specs = project.join(SPECS);
    if specs.parent() == Some(project) || top_level_specs.is_symlink() {
        return true;
    }
    let reader = Reader::new(files);
    folder::features(&reader, &reader.list(&top_level_specs), &FILES).is_empty()
}

/// With no `.specify` near, this tells Spec Kit's `specs` from anyone else's. Only numbered children are opened.
fn has_numbered_feature(reader: &Reader, specs: &Listing) -> bool {
    for child in specs.directories() {
        if FeatureNumber::parse(&child.name()).is_some() {
            let listing = reader.list(&child.path);
            if folder::holds_any(&listing, &["spec.md"]) && folder::holds_any(&listing, &["plan.md", "tasks.md"]) {
                return true;
            }
        }
    }
    false
}

fn read_feature(files: &mut FeatureFiles) -> Option<TaskList> {
    let mut sources = FILES.map(|name| files.read(name));
    files.findings.extend(form::take_blank_forms(&mut sources));
    let [spec, _, tasks] = sources;
    let tasks = tasks.map(|source| TaskList::parse(&source, &Markdown::parse(&source), TaskNumbering::SpecKit));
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
    files.find_other_tasks(tasks.as_ref(), TaskNumbering::SpecKit);
    tasks
}
