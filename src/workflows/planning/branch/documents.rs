//! The losses in `.planning/` that are only warnings: its requirements, a phase's plans, and the text of summaries.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::losses::FEWEST_LOST;
use crate::base::{Base, GainedText, Loss, MovedFiles, holds_half_of, is_gutted};
use crate::disk::reader::Case;
use crate::disk::{Files, Source};
use crate::report::Location;
use crate::report::text::{agree, counted, listed, numbered};
use crate::text::words::strip_suffix;
use crate::workflows::planning::model::{Phase, PlanningTree, RoadmapEntry};

/// Every phase of a milestone is planned from these.
const DOCUMENTS: [&str; 2] = ["REQUIREMENTS.md", "PROJECT.md"];

/// One tree at the merge base and in the working tree.
pub struct TreeRevisions<'a> {
    pub old: &'a PlanningTree,
    pub new: &'a PlanningTree,
    pub base: &'a Base<'a>,
    /// This is the `.planning` that holds the tree.
    pub target: &'a Path,
}

impl TreeRevisions<'_> {
    /// `reported` holds the paths that other losses restore.
    pub fn losses(&self, reported: &HashSet<&Path>) -> Vec<Loss> {
        let mut losses = Vec::new();
        losses.extend(self.lost_documents());
        losses.extend(self.gutted_summaries());
        losses.extend(self.lost_plans(reported));
        losses.extend(self.lost_summaries_of_unread_phases(reported));
        losses
    }

    /// Shipping a milestone archives and deletes its requirements, so only a loss before that counts. The
    /// milestone's audit still needs them once every phase is ticked.
    fn lost_documents(&self) -> Option<Loss> {
        let mut live = self.old.roadmap.iter().flat_map(|roadmap| roadmap.live());
        let is_under_way = self.old.unsupported_ids.is_some() || live.any(|entry| self.still_live(entry).is_some());
        if !is_under_way || self.has_shipped() {
            return None;
        }
        let mut lost = Vec::new();
        for name in DOCUMENTS {
            if let Some(file) = self.old.listing.find(name, Case::Any)
                && let Some(old) = self.text_if_lost(&file.path)
                && !self.has_copy(&old, name)
            {
                lost.push(old);
            }
        }
        let paths = self.unless_moved(lost);
        let message = format!(
            "{} {} gone or almost empty, though the milestone has not shipped, and had text {}",
            names(&paths),
            agree(paths.len(), "is", "are"),
            self.base.merge_base_phrase()
        );
        self.loss(message, paths)
    }

    /// A summary that is deleted or quite empty is reported with the summaries that are gone.
    fn gutted_summaries(&self) -> Option<Loss> {
        // The two revisions share the directories that have not changed.
        let unchanged: HashSet<_> = self.new.directories.iter().map(Arc::as_ptr).collect();
        let mut gutted = Vec::new();
        for directory in self.old.live().flat_map(|phase| &phase.directories) {
            if unchanged.contains(&Arc::as_ptr(directory)) {
                continue;
            }
            for file in directory.summaries.iter().map(|summary| &summary.document.path) {
                if !self.base.is_gone_or_blanked(file) {
                    gutted.extend(self.text_if_lost(file));
                }
            }
        }
        let paths = self.unless_moved(gutted);
        let message = format!(
            "{} {} almost none of the text that was there {}",
            names(&paths),
            agree(paths.len(), "has", "have"),
            self.base.merge_base_phrase()
        );
        self.loss(message, paths)
    }

    /// Finds the phases that are still to run, and whose plans are all gone with none in their place.
    fn lost_plans(&self, reported: &HashSet<&Path>) -> Option<Loss> {
        let mut unplanned: Vec<&Phase> = self.old.live().filter(|phase| self.has_lost_its_plans(phase)).collect();
        if unplanned.is_empty() {
            return None;
        }
        let moved = MovedFiles::new(self.base, self.target);
        unplanned.retain(|phase| plan_paths(phase).all(|plan| !is_within(plan, reported) && moved.is_lost(plan)));
        let plans: Vec<PathBuf> = unplanned.iter().flat_map(|phase| plan_paths(phase)).cloned().collect();
        let phases: Vec<String> = unplanned.iter().map(|phase| phase.id.to_string()).collect();
        let message = format!(
            "{} had {} {}, and now {} none, but {} still to run",
            numbered("phase", &phases),
            counted(plans.len(), "plan"),
            self.base.merge_base_phrase(),
            agree(phases.len(), "has", "have"),
            agree(phases.len(), "is", "are"),
        );
        let mut loss = self.loss(message, plans)?;
        loss.finding = loss.finding.with("phase", phases.first().cloned());
        loss.finding = loss.finding.standing_for("phases", phases);
        Some(loss)
    }

    fn has_lost_its_plans(&self, phase: &Phase) -> bool {
        let is_planned = |now: &Phase| !now.pairing.plans.is_empty() || now.directory().has_unnumbered_plan;
        phase.pairing.unsummarised().next().is_some()
            && phase.live_entry().is_some_and(|entry| self.is_still_to_run(entry))
            && !self.new.phases_with(&phase.id).iter().any(is_planned)
    }

    /// Where the ids are not read, only the names of the files tell what is a summary, and nothing tells what shipped.
    fn lost_summaries_of_unread_phases(&self, reported: &HashSet<&Path>) -> Option<Loss> {
        if self.old.unsupported_ids.is_none() || self.has_shipped() {
            return None;
        }
        let phases = self.old.path.join("phases");
        let mut lost = self.base.merge_base.below(&phases);
        lost.retain(|file| !is_within(file, reported) && self.base.is_gone_or_blanked(file));
        if lost.is_empty() {
            return None;
        }
        let moved = MovedFiles::new(self.base, self.target);
        lost.retain(|file| moved.is_lost(file));
        let is_summary = |file: &&PathBuf| strip_suffix(&file.to_string_lossy(), "summary.md").is_some();
        let count = lost.iter().filter(is_summary).count();
        if count < FEWEST_LOST {
            return None;
        }
        let when = self.base.merge_base_phrase();
        let message = format!("{count} summaries were there {when}, and are empty or gone");
        self.loss(message, self.base.paths_of(&lost.into_iter().collect(), &phases))
    }

    fn is_still_to_run(&self, old: &RoadmapEntry) -> bool {
        self.still_live(old).is_some_and(|new| !new.is_finished())
    }

    /// Finds a phase of the old roadmap in the new one's milestone, under the same number and a like name.
    fn still_live(&self, old: &RoadmapEntry) -> Option<&RoadmapEntry> {
        let new = self.new.roadmap.as_ref()?.live_entry(&old.id)?;
        let is_same = !old.id.is_backlog() && old.lines.iter().any(|line| new.has_name_like(&line.slug));
        is_same.then_some(new.as_ref())
    }

    fn has_shipped(&self) -> bool {
        self.new.archive.summary_length() > self.old.archive.summary_length()
    }

    /// Returns the old text of a file that is deleted or gutted.
    fn text_if_lost(&self, file: &Path) -> Option<Source> {
        let old = self.base.merge_base.source(file).ok()?;
        let is_lost = self.base.is_gone(file) || is_gutted(&old, &self.base.current.source(file).ok()?);
        is_lost.then_some(old)
    }

    /// The archive may have got its copy, as `v1.0-REQUIREMENTS.md`, in an earlier commit.
    fn has_copy(&self, old: &Source, name: &str) -> bool {
        let mut namesakes = self.base.current.below(self.target);
        namesakes.retain(|file| strip_suffix(&file.to_string_lossy(), name).is_some());
        let mut copies = namesakes.iter().filter_map(|file| self.base.current.source(file).ok());
        copies.any(|copy| holds_half_of(&copy, old))
    }

    fn unless_moved(&self, mut lost: Vec<Source>) -> Vec<PathBuf> {
        if !lost.is_empty() {
            let gained = GainedText::read(self.base, self.target);
            lost.retain(|old| !gained.has_half_of(old));
        }
        lost.iter().map(|old| old.path().to_owned()).collect()
    }

    /// Returns `None` if no path is left once those that git now ignores are taken out.
    fn loss(&self, message: String, mut paths: Vec<PathBuf>) -> Option<Loss> {
        let ignored = self.base.newly_ignored(paths.iter().map(PathBuf::as_path));
        paths.retain(|path| !ignored.contains(path));
        let location = Location::path(paths.first()?);
        let mut loss = self.base.likely_meant_loss(location, message, paths);
        loss.finding = self.old.name_workstream_in(loss.finding);
        Some(loss)
    }
}

fn plan_paths(phase: &Phase) -> impl Iterator<Item = &PathBuf> {
    phase.pairing.plans.iter().map(|plan| &plan.file.document.path)
}

fn is_within(file: &Path, paths: &HashSet<&Path>) -> bool {
    file.ancestors().any(|above| paths.contains(above))
}

fn names(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths
        .iter()
        .filter_map(|path| path.file_name())
        .map(|name| name.display())
        .collect();
    listed(&names)
}
