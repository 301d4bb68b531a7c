//! Loads what a scan covers and runs the rules over it. Writes nothing.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::archive::Archive;
use super::config;
use super::fault::Fault;
use super::inventory::{Inventory, Origin};
use super::layout::{self, Layout, Surroundings};
use super::plan::Plan;
use super::plan_id::PlanId;
use super::rules::{
    dangling_worktree, orphan_plan_directory, phantom_lesson_id, stuck_low_confidence_archive, task_file_unreadable,
};
use super::task::Task;
use crate::disk::{Entry, Files};
use crate::report::{Failure, Finding};

pub struct Scanner<'a> {
    pub files: &'a dyn Files,
    pub surroundings: Surroundings,
    /// Lists the live lessons, in place of the store on disk.
    pub inventory_command: Option<&'a str>,
}

#[derive(Default)]
pub struct Scan {
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
    pub coverage: Coverage,
    /// `.plan/local`, if there is one.
    pub base: Option<PathBuf>,
    /// Set by a scan of every plan.
    pub plans: Vec<Plan>,
}

#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub plans: usize,
    pub readable_tasks: usize,
}

/// What will be done with a scan's findings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    ReportOnly,
    FileRecords,
}

impl Scanner<'_> {
    /// Every plan's tasks, then the directory rules.
    pub fn all(&self) -> Result<Scan, Failure> {
        let layout = self.surroundings.layout(self.files)?;
        let mut unlisted = Vec::new();
        let [at_home, worktrees, archives] = [layout::PLANS, layout::WORKTREES, layout::ARCHIVES]
            .map(|name| subdirectories(self.files, &layout.base.join(name), &mut unlisted));
        let (at_home, worktrees) = (named_like_plans(at_home), named_like_plans(worktrees));
        let plans = load_plans(&layout, at_home, &worktrees);
        let archives: Vec<Archive> = archives
            .par_iter()
            .filter_map(|entry| Archive::load(self.files, entry))
            .collect();

        let mut scan = self.check_tasks(&plans, Some(&layout))?;
        let threshold = config::confidence_threshold(self.files, &layout.config, &mut scan.warnings);
        let live_plan = |name: &str| layout.plan(&PlanId::new(name)?);
        scan.faults
            .extend(plans.iter().filter_map(orphan_plan_directory::check));
        scan.faults.extend(archives.iter().filter_map(|archive| {
            stuck_low_confidence_archive::check(archive, threshold, live_plan(&archive.name).as_deref())
        }));
        scan.faults.extend(
            worktrees
                .iter()
                .filter_map(|(id, path)| dangling_worktree::check(id, path, layout.plan(id).as_deref())),
        );
        scan.faults.extend(unlisted);
        Ok(Scan { plans, ..scan })
    }

    pub fn plan(&self, id: PlanId) -> Result<Scan, Failure> {
        let layout = self.surroundings.layout(self.files)?;
        let Some(directory) = layout.plan(&id) else {
            let message = format!("there is no plan `{id}`, neither in plans/ nor in its worktree");
            return Err(Failure::new("plan_not_found", message).with("plan_id", id.as_str()));
        };
        self.check_tasks(&[Plan::load(self.files, id, directory)], Some(&layout))
    }

    /// One file of any name. With an inventory command and nothing to file, it needs no project.
    pub fn task_file(&self, id: PlanId, typed: &Path, purpose: Purpose) -> Result<Scan, Failure> {
        let task = load_lone_task(self.files, self.surroundings.locate(typed))?;
        let layout = if purpose == Purpose::FileRecords || self.inventory_command.is_none() {
            Some(self.surroundings.layout(self.files)?)
        } else {
            self.surroundings.layout_if_any(self.files)?
        };
        let directory = layout.as_ref().and_then(|layout| layout.plan(&id));
        self.check_tasks(&[Plan::around(self.files, task, id, directory)], layout.as_ref())
    }

    fn check_tasks(&self, plans: &[Plan], layout: Option<&Layout>) -> Result<Scan, Failure> {
        let coverage = Coverage {
            plans: plans.len(),
            readable_tasks: plans.iter().map(|it| it.readable_tasks).sum(),
        };
        let mut scan = Scan {
            coverage,
            base: layout.map(|layout| layout.base.clone()),
            ..Scan::default()
        };
        let cited = plans
            .iter()
            .flat_map(|plan| &plan.notable_tasks)
            .flat_map(Task::citations)
            .map(|it| &it.lesson);
        let inventory = match self.inventory_origin(layout).filter(|_| coverage.readable_tasks > 0) {
            Some(origin) => Inventory::load(origin, &cited.collect(), &mut scan.warnings)?,
            None => Inventory::default(),
        };
        let mut phantoms = phantom_lesson_id::Tally::default();
        for plan in plans {
            for task in &plan.notable_tasks {
                scan.faults.extend(task_file_unreadable::check(plan, task));
                scan.faults
                    .extend(phantom_lesson_id::check(plan, task, &inventory, &mut phantoms));
            }
            if let Some((directory, cause)) = &plan.unlisted {
                scan.faults.push(Fault::new(
                    Finding::unreadable(directory, cause).with("plan_id", plan.id.as_str()),
                ));
            }
        }
        scan.warnings.extend(phantoms.warning());
        scan.faults.extend(
            inventory
                .unreadable
                .iter()
                .map(|(path, cause)| Fault::unreadable(path, cause)),
        );
        Ok(scan)
    }

    fn inventory_origin<'a>(&'a self, layout: Option<&'a Layout>) -> Option<Origin<'a>> {
        match self.inventory_command {
            Some(line) => Some(Origin::Command {
                line,
                directory: self.surroundings.command_directory(),
            }),
            None => layout.map(|layout| Origin::Store {
                files: self.files,
                directory: &layout.lesson_store,
            }),
        }
    }
}

fn subdirectories(files: &dyn Files, directory: &Path, unlisted: &mut Vec<Fault>) -> Vec<Entry> {
    match layout::list_if_present(files, directory) {
        Ok(entries) => entries
            .into_iter()
            .filter(|entry| layout::leads_to_directory(files, entry))
            .collect(),
        Err(cause) => {
            unlisted.push(Fault::unreadable(directory, &cause));
            Vec::new()
        }
    }
}

fn named_like_plans(directories: Vec<Entry>) -> Vec<(PlanId, PathBuf)> {
    directories
        .into_iter()
        .filter_map(|entry| Some((PlanId::new(&entry.name())?, entry.path)))
        .collect()
}

/// In order of id; of two directories with one id, the one in `plans/` comes first.
fn load_plans(layout: &Layout, mut directories: Vec<(PlanId, PathBuf)>, worktrees: &[(PlanId, PathBuf)]) -> Vec<Plan> {
    directories.extend(
        worktrees
            .iter()
            .filter_map(|(id, _)| Some((id.clone(), layout.plan_in_worktree(id)?))),
    );
    directories.sort_by(|a, b| a.0.cmp(&b.0));
    // Handed out singly, so that no thread is left with a long run of them at the end.
    directories
        .into_par_iter()
        .with_max_len(1)
        .map(|(id, directory)| Plan::load(layout.files, id, directory))
        .collect()
}

fn load_lone_task(files: &dyn Files, path: PathBuf) -> Result<Task, Failure> {
    let task = Task::load(files, path);
    let Err(damage) = &task.content else { return Ok(task) };
    let code = if damage.cause.is_absence() {
        "task_file_not_found"
    } else {
        task_file_unreadable::RULE.id
    };
    let failure = Failure::new(code, format!("cannot read {}: {}", task.name(), damage.cause));
    Err(failure.with("task_file", task.path.to_string_lossy()))
}
