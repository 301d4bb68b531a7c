//! Loads what a scan covers and runs the rules over it. It writes nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::archive::{self, ArchivedPlan};
use super::finding::ScanFinding;
use super::inventory::{InventorySource, LessonInventory};
use super::layout::{self, MarshallLayout, ScanEnvironment};
use super::plan::MarshallPlan;
use super::plan_id::PlanId;
use super::task::TaskFile;
use super::{directory_rules, reading, task_rules};
use crate::contract::LoadPurpose;
use crate::disk::{Entry, Files};
use crate::report::{Failure, Finding};

/// Scans every plan of a project, one plan, or one task file.
pub struct MarshallScanner<'a> {
    pub files: &'a dyn Files,
    pub environment: ScanEnvironment,
    /// This shell command lists the live lessons, in place of the store on disk.
    pub inventory_command: Option<&'a str>,
    pub purpose: LoadPurpose,
}

/// What a scan found, and how much it covered.
#[derive(Default)]
pub struct MarshallScan {
    pub findings: Vec<ScanFinding>,
    pub warnings: Vec<String>,
    pub coverage: ScanCoverage,
    /// This is `.plan/local`, if there is one.
    pub base: Option<PathBuf>,
    /// Only a scan of every plan fills this in.
    pub plans: Vec<MarshallPlan>,
}

/// How many plans and task files a scan checked.
#[derive(Clone, Copy, Default)]
pub struct ScanCoverage {
    pub plans: usize,
    pub readable_tasks: usize,
}

impl MarshallScanner<'_> {
    /// Checks every plan's tasks, and then the directories of plans, archives and worktrees.
    pub fn scan_all(&self) -> Result<MarshallScan, Failure> {
        let layout = self.environment.layout(self.files)?;
        let mut unreadable = Vec::new();
        let plan_directories = with_plan_ids(subdirectories(&layout, layout::PLANS, &mut unreadable));
        let worktrees = with_plan_ids(subdirectories(&layout, layout::WORKTREES, &mut unreadable));
        let plans = load_plans(&layout, plan_directories, &worktrees, self.purpose);
        let archives: Vec<ArchivedPlan> = subdirectories(&layout, layout::ARCHIVES, &mut unreadable)
            .par_iter()
            .filter_map(|entry| ArchivedPlan::load(self.files, entry))
            .collect();

        let mut scan = self.check_tasks(&plans, Some(&layout))?;
        let threshold = archive::confidence_threshold(self.files, &layout.config, &mut scan.warnings);
        let findings = &mut scan.findings;
        findings.extend(plans.iter().filter_map(directory_rules::orphan_plan_directory));
        for archive in &archives {
            findings.extend(directory_rules::stuck_low_confidence_archive(
                archive, threshold, &layout,
            ));
        }
        for (id, worktree) in &worktrees {
            findings.extend(directory_rules::dangling_worktree(id, worktree, &layout));
        }
        findings.extend(unreadable);
        Ok(MarshallScan { plans, ..scan })
    }

    pub fn scan_plan(&self, id: PlanId) -> Result<MarshallScan, Failure> {
        let layout = self.environment.layout(self.files)?;
        let Some(directory) = layout.plan_directory(&id) else {
            let message = format!("there is no plan `{id}`, neither in plans/ nor in its worktree");
            return Err(Failure::new("plan_not_found", message).with("plan_id", id.as_str()));
        };
        let plan = MarshallPlan::load(self.files, id, directory, self.purpose);
        self.check_tasks(&[plan], Some(&layout))
    }

    /// Checks one file of any name. With an inventory command and nothing to file, it needs no project.
    pub fn scan_task_file(&self, id: PlanId, typed: &Path, will_file_records: bool) -> Result<MarshallScan, Failure> {
        let task = load_lone_task(self.files, self.environment.absolute_path(typed))?;
        let layout = if will_file_records || self.inventory_command.is_none() {
            Some(self.environment.layout(self.files)?)
        } else {
            self.environment.layout_if_any(self.files)?
        };
        let directory = layout.as_ref().and_then(|layout| layout.plan_directory(&id));
        let plan = MarshallPlan::with_one_task(self.files, task, id, directory);
        self.check_tasks(&[plan], layout.as_ref())
    }

    fn check_tasks(&self, plans: &[MarshallPlan], layout: Option<&MarshallLayout>) -> Result<MarshallScan, Failure> {
        let mut scan = MarshallScan {
            base: layout.map(|layout| layout.base.clone()),
            ..MarshallScan::default()
        };
        let mut cited = HashSet::new();
        for plan in plans {
            scan.coverage.plans += 1;
            scan.coverage.readable_tasks += plan.readable_tasks;
            for citation in plan.tasks_to_check.iter().flat_map(TaskFile::citations) {
                cited.insert(&citation.lesson);
            }
        }
        let inventory = match self.inventory_source(layout) {
            Some(source) if scan.coverage.readable_tasks > 0 => {
                LessonInventory::load(source, &cited, &mut scan.warnings)?
            }
            _ => LessonInventory::default(),
        };
        scan.findings = task_rules::check(plans, &inventory, &mut scan.warnings);
        for (path, cause) in &inventory.unreadable {
            scan.findings.push(ScanFinding::new(Finding::unreadable(path, cause)));
        }
        Ok(scan)
    }

    fn inventory_source<'a>(&'a self, layout: Option<&'a MarshallLayout>) -> Option<InventorySource<'a>> {
        if let Some(line) = self.inventory_command {
            let directory = self.environment.command_directory();
            return Some(InventorySource::Command { line, directory });
        }
        Some(InventorySource::Store {
            files: self.files,
            directory: &layout?.lesson_store,
        })
    }
}

/// Lists the directories in `.plan/local/NAME`, or adds a finding to `unreadable`.
fn subdirectories(layout: &MarshallLayout, name: &str, unreadable: &mut Vec<ScanFinding>) -> Vec<Entry> {
    let directory = layout.base.join(name);
    match reading::list_if_present(layout.files, &directory) {
        Ok(mut entries) => {
            entries.retain(|entry| reading::leads_to_directory(layout.files, entry));
            entries
        }
        Err(cause) => {
            unreadable.push(ScanFinding::new(Finding::unreadable(&directory, &cause)));
            Vec::new()
        }
    }
}

/// Keeps the directories whose names are plan ids.
fn with_plan_ids(directories: Vec<Entry>) -> Vec<(PlanId, PathBuf)> {
    directories
        .into_iter()
        .filter_map(|entry| Some((PlanId::new(&entry.name())?, entry.path)))
        .collect()
}

/// Loads the plans in order of id. Of two directories with one id, the one in `plans/` comes first.
fn load_plans(
    layout: &MarshallLayout,
    mut directories: Vec<(PlanId, PathBuf)>,
    worktrees: &[(PlanId, PathBuf)],
    purpose: LoadPurpose,
) -> Vec<MarshallPlan> {
    for (id, _) in worktrees {
        if let Some(directory) = layout.plan_in_worktree(id) {
            directories.push((id.clone(), directory));
        }
    }
    directories.sort_by(|a, b| a.0.cmp(&b.0));
    // Plans are handed out singly, so that no thread is left with a long run of them at the end.
    directories
        .into_par_iter()
        .with_max_len(1)
        .map(|(id, directory)| MarshallPlan::load(layout.files, id, directory, purpose))
        .collect()
}

fn load_lone_task(files: &dyn Files, path: PathBuf) -> Result<TaskFile, Failure> {
    let task = TaskFile::load(files, path);
    let Err(error) = &task.content else { return Ok(task) };
    let code = if error.cause.is_absence() {
        "task_file_not_found"
    } else {
        task_rules::TASK_FILE_UNREADABLE.id
    };
    let failure = Failure::new(code, format!("cannot read {}: {}", task.name(), error.cause));
    Err(failure.with("task_file", task.path.to_string_lossy()))
}
