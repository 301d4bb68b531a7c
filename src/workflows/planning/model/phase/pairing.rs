//! Pairs a phase's plans with their summaries.

use std::collections::HashSet;
use std::sync::Arc;

use crate::workflows::planning::model::id::PlanNumber;
use crate::workflows::planning::model::phase::directory::PhaseDirectory;
use crate::workflows::planning::model::phase::plan_file::PlanFile;
use crate::workflows::planning::model::profile::Mode;

/// This is a plan file, and whether it has run.
#[derive(Clone, Debug)]
pub struct PairedPlan {
    pub file: PlanFile,
    /// It has a summary that counts, which a stopped one does not.
    pub has_summary: bool,
}

/// Each list is in the order of the numbers.
#[derive(Clone, Debug)]
pub struct PairedPlans {
    pub plans: Vec<PairedPlan>,
    pub summaries: Vec<PlanFile>,
    /// Plans that their `status` or the roadmap calls off. Neither they nor their summaries count above.
    pub dropped: Vec<PlanFile>,
    /// The summaries of plans that were blocked, halted or failed. They do not count above either.
    pub stopped: Vec<PlanFile>,
    /// The summaries that have no plan.
    pub orphans: Vec<PlanFile>,
}

impl PairedPlans {
    /// Where several directories hold a file of one name, the first one's counts.
    pub fn pair(directories: &[Arc<PhaseDirectory>], mode: Mode) -> Self {
        let is_native = mode == Mode::Native;
        let mut plans = distinct_files(directories.iter().flat_map(|directory| &directory.plans));
        let mut dropped = Vec::new();
        if is_native {
            dropped.extend(plans.extract_if(.., |plan| plan.document.is_dropped()));
        }
        let planned = numbers(&plans);
        let called_off = numbers(&dropped);
        let mut summaries = distinct_files(directories.iter().flat_map(|directory| &directory.summaries));
        summaries.retain(|summary| planned.contains(&summary.number) || !called_off.contains(&summary.number));

        if is_native && let Some(overview) = overview_among(&plans, &summaries) {
            plans.remove(overview);
        }

        let stems: HashSet<&str> = plans.iter().map(|plan| plan.stem.as_str()).collect();
        let has_any_plan = !plans.is_empty() || !dropped.is_empty();
        let one_plan_for_all = is_native && plans.len() == 1 && plans[0].is_for_phase;
        let has_only_unnumbered_plans =
            is_native && plans.is_empty() && directories.iter().any(|directory| directory.has_unnumbered_plan);
        let mut counted = Vec::with_capacity(summaries.len());
        let mut stopped = Vec::new();
        let mut orphans = Vec::new();
        let mut has_phase_summary = false;
        for summary in summaries {
            let is_of_all_plans = one_plan_for_all || (summary.is_for_phase && !stems.contains(summary.stem.as_str()));
            let has_plan =
                planned.contains(&summary.number) || has_only_unnumbered_plans || (is_of_all_plans && has_any_plan);
            if !has_plan {
                orphans.push(summary.clone());
            } else if is_native && summary.document.is_stopped() {
                stopped.push(summary);
                continue;
            }
            has_phase_summary |= is_of_all_plans;
            counted.push(summary);
        }

        let all_summarised = has_phase_summary && stopped.is_empty();
        let summarised = numbers(&counted);
        let plans = plans.into_iter().map(|file| PairedPlan {
            has_summary: all_summarised || summarised.contains(&file.number),
            file,
        });
        Self {
            plans: plans.collect(),
            summaries: counted,
            dropped,
            stopped,
            orphans,
        }
    }

    /// Calls off those of the plans that have not run.
    pub fn call_off(&mut self, numbers: &HashSet<PlanNumber>) {
        let struck = self
            .plans
            .extract_if(.., |plan| !plan.has_summary && numbers.contains(&plan.file.number));
        self.dropped.extend(struck.map(|plan| plan.file));
        self.dropped.sort_by_key(|file| file.number);
    }

    /// It has plans, and each has run. Whether that finishes the phase is for [`super::completion`] to say.
    pub fn all_plans_ran(&self) -> bool {
        !self.plans.is_empty() && self.plans.iter().all(|plan| plan.has_summary)
    }

    pub fn has_summary(&self) -> bool {
        !self.summaries.is_empty()
    }

    pub fn unsummarised(&self) -> impl Iterator<Item = &PlanFile> {
        self.plans
            .iter()
            .filter(|plan| !plan.has_summary)
            .map(|plan| &plan.file)
    }

    /// Yields every plan, dropped or not, and every summary.
    pub fn files(&self) -> impl Iterator<Item = &PlanFile> {
        self.plans
            .iter()
            .map(|plan| &plan.file)
            .chain(&self.dropped)
            .chain(&self.summaries)
            .chain(&self.stopped)
    }
}

/// Finds a `PLAN.md` that only introduces the numbered plans beside it, one of which has its number.
fn overview_among(plans: &[PlanFile], summaries: &[PlanFile]) -> Option<usize> {
    let index = plans.iter().position(|plan| plan.is_for_phase)?;
    let overview = &plans[index];
    let shares_number = plans
        .iter()
        .any(|plan| !plan.is_for_phase && plan.number == overview.number);
    let has_own_summary = summaries.iter().any(|summary| summary.stem == overview.stem);
    (plans.len() > 2 && shares_number && !has_own_summary).then_some(index)
}

fn distinct_files<'a>(files: impl Iterator<Item = &'a PlanFile>) -> Vec<PlanFile> {
    let mut names = HashSet::new();
    let mut distinct_files: Vec<PlanFile> = files
        .filter(|file| names.insert(&file.document.name))
        .cloned()
        .collect();
    distinct_files.sort_by_key(|file| file.number);
    distinct_files
}

fn numbers(files: &[PlanFile]) -> HashSet<PlanNumber> {
    files.iter().map(|file| file.number).collect()
}
