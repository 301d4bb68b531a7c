//! One STATE.md, one ROADMAP.md and their phases: the root of `.planning/`, or a workstream.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::disk::reader::{Listing, Unreadable};
use crate::report::{Finding, Location};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::archive::{MilestoneArchive, PhaseIndex};
use crate::workflows::planning::model::phase::completion::Completion;
use crate::workflows::planning::model::phase::directory::{PhaseDirectory, StateFolder};
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::phase::roadmap_notes::RoadmapNotes;
use crate::workflows::planning::model::phase::share::Share;
use crate::workflows::planning::model::phase::{self, Phase};
use crate::workflows::planning::model::profile::Profile;
use crate::workflows::planning::model::roadmap::id_convention::IdConvention;
use crate::workflows::planning::model::roadmap::{Roadmap, RoadmapEntry};
use crate::workflows::planning::model::side_files::audit::MilestoneAudit;
use crate::workflows::planning::model::side_files::handoff::Handoff;
use crate::workflows::planning::model::side_files::requirements::RequirementsFile;
use crate::workflows::planning::model::state::{StateFile, StatedProgress};
use crate::workflows::planning::model::status::PhaseProgress;

/// A tree is one STATE.md, one ROADMAP.md and their phases, in the root or in a workstream.
#[derive(Clone, Debug)]
pub struct PlanningTree {
    pub path: PathBuf,
    /// This is the name of a workstream, or of a named project.
    pub workstream: Option<String>,
    /// GSD keeps the tree in `.planning/NAME/`, and works on it when `GSD_PROJECT` is set.
    pub is_named_project: bool,
    pub profile: Profile,
    pub listing: Listing,
    /// Each is `None` if it is absent or could not be read, and the roadmap also if it is empty.
    pub state: Option<Arc<StateFile>>,
    pub roadmap: Option<Arc<Roadmap>>,
    pub requirements: Option<Arc<RequirementsFile>>,
    /// `None` too if it names no phase.
    pub handoff: Option<Result<Handoff, Unreadable>>,
    /// This is the `.continue-here.md` beside STATE.md, if it names a phase.
    pub handoff_note: Option<Handoff>,
    pub audit: Option<MilestoneAudit>,
    /// The phases have ids of a kind that the model misreads, so nothing is to be concluded from them.
    pub unsupported_ids: Option<IdConvention>,
    /// Those directly in the tree that hold only white space.
    pub empty_files: Vec<PathBuf>,
    /// As they lie on disk, before merging.
    pub directories: Vec<Arc<PhaseDirectory>>,
    pub archive: Arc<MilestoneArchive>,
    /// The first merge conflict of each file directly in the tree.
    pub conflicts: Vec<Location>,
    pub unreadable: Vec<Unreadable>,
    /// In id order, with the backlog.
    pub phases: Vec<Phase>,
    pub stated: StatedProgress,
    /// Those of each grade are read only once some phase might be ticked.
    pub roadmap_notes: [OnceLock<RoadmapNotes>; 2],
}

impl PlanningTree {
    /// Works out `phases` and `standing` from the rest.
    pub fn linked(mut self) -> Self {
        self.phases = phase::assemble(&self.directories, self.index(), self.profile.mode);
        self.stated = self
            .state
            .as_ref()
            .map(|state| StatedProgress::read(state, &self.profile))
            .unwrap_or_default();
        self
    }

    /// The tree as it will be once its roadmap is rewritten.
    pub fn with_roadmap(&self, roadmap: Roadmap) -> Self {
        Self {
            roadmap: Some(Arc::new(roadmap)),
            roadmap_notes: Default::default(),
            ..self.clone()
        }
        .linked()
    }

    /// Adds the name of the workstream, if this is one.
    pub fn name_workstream_in(&self, finding: Finding) -> Finding {
        match &self.workstream {
            Some(workstream) => finding.with("workstream", workstream.as_str()),
            None => finding,
        }
    }

    pub fn index(&self) -> PhaseIndex<'_> {
        PhaseIndex {
            roadmap: self.roadmap.as_deref(),
            archive: &self.archive,
        }
    }

    /// Tells whether the listing has this name, readable or not.
    pub fn has(&self, name: &str) -> bool {
        self.listing.find(name, self.profile.mode.case()).is_some()
    }

    /// Tells whether a roadmap was ever written, or a phase planned.
    pub fn has_begun(&self) -> bool {
        self.roadmap.is_some() || self.cannot_read("ROADMAP.md") || !self.directories.is_empty()
    }

    /// Tells whether a roadmap was archived, and STATE.md stands at no phase that has been begun since.
    pub fn is_between_milestones(&self) -> bool {
        let is_under_way = |phase: &Phase| {
            let has_plan_to_run = phase.pairing.unsummarised().next().is_some();
            phase.is_live() || (has_plan_to_run && !self.stated.is_milestone_closed())
        };
        self.archive.has_roadmap() && !self.current_phase().is_some_and(is_under_way)
    }

    pub fn is_unreadable(&self) -> bool {
        self.unreadable.iter().any(|unreadable| unreadable.path == self.path)
    }

    pub fn is_empty_file(&self, name: &str) -> bool {
        self.listing
            .find(name, self.profile.mode.case())
            .is_some_and(|entry| self.empty_files.contains(&entry.path))
    }

    pub fn cannot_read(&self, name: &str) -> bool {
        let entry = self.listing.find(name, self.profile.mode.case());
        entry.is_some_and(|entry| self.unreadable.iter().any(|unreadable| unreadable.path == entry.path))
    }

    /// STATE.md or ROADMAP.md has a merge conflict, so what was read may not be the side that stays.
    pub fn is_mid_merge(&self) -> bool {
        let sources = [
            self.state.as_ref().map(|state| &state.source),
            self.roadmap.as_ref().map(|roadmap| &roadmap.source),
        ];
        sources
            .into_iter()
            .flatten()
            .any(|source| self.conflicts.iter().any(|conflict| conflict.path == source.path()))
    }

    /// All of STATE.md, ROADMAP.md and the phases was read, and has one version. No repair is made on less.
    pub fn is_wholly_read(&self) -> bool {
        let is_cut_short = self.roadmap.as_ref().is_some_and(|roadmap| roadmap.unclosed.is_some());
        !self.is_mid_merge() && !is_cut_short && !self.cannot_read("phases")
    }

    /// Tells whether all of REQUIREMENTS.md was read, and has one version.
    pub fn may_edit_requirements(&self) -> bool {
        self.requirements.as_ref().is_some_and(|file| {
            file.unclosed.is_none()
                && !self
                    .conflicts
                    .iter()
                    .any(|conflict| conflict.path == file.source.path())
        })
    }

    /// Tells whether the phase's directories hold something that could not be read.
    pub fn has_unreadable_in(&self, phase: &Phase) -> bool {
        let lies_in = |directory: &Arc<PhaseDirectory>| {
            self.unreadable
                .iter()
                .any(|file| file.path.starts_with(&directory.path))
        };
        phase.directories.iter().any(lies_in)
    }

    /// The phases that the rules judge: in native mode, all but the backlog.
    pub fn checked_phases(&self) -> impl DoubleEndedIterator<Item = &Phase> {
        self.phases
            .iter()
            .filter(|phase| self.profile.is_strict() || !phase.id.is_backlog())
    }

    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Phase> {
        self.checked_phases().filter(|phase| phase.is_live())
    }

    pub fn phases_with(&self, id: &PhaseId) -> &[Phase] {
        let start = self.phases.partition_point(|phase| phase.id < *id);
        &self.phases[start..self.phases.partition_point(|phase| phase.id <= *id)]
    }

    /// The phase on disk that belongs to the entry.
    pub fn phase_of(&self, entry: &RoadmapEntry) -> Option<&Phase> {
        let is_own = |phase: &&Phase| phase.entry.as_deref().is_some_and(|own| std::ptr::eq(own, entry));
        self.phases_with(&entry.id).iter().find(is_own)
    }

    pub fn is_on_disk(&self, id: &PhaseId) -> bool {
        !self.phases_with(id).is_empty()
    }

    /// Tells whether anything vouches for the id: a directory, the roadmap, the archive or the backlog.
    pub fn knows_phase(&self, id: &PhaseId) -> bool {
        id.is_backlog() || self.is_on_disk(id) || self.index().is_known(id)
    }

    /// Numbers restart, so a live entry outranks a shipped one, unless it only keeps the details of that one.
    pub fn is_done(&self, id: &PhaseId) -> bool {
        let Some(roadmap) = &self.roadmap else { return false };
        match roadmap.entries_with(id) {
            [.., shipped, live] if live.progress.is_none() && shipped.has_name_like(&live.lines[0].slug) => {
                shipped.is_done()
            }
            [.., entry] => entry.is_done(),
            [] => roadmap.in_shipped_range.covers(id) || self.archive.has_phase(id),
        }
    }

    /// Lists the handoffs beside STATE.md. `OPS-01` is a label for other work, unless directories carry that code.
    pub fn handoffs(&self) -> impl Iterator<Item = &Handoff> {
        let handoffs = self.handoff.iter().flatten().chain(&self.handoff_note);
        handoffs.filter(|handoff| {
            handoff.code.is_empty()
                || self
                    .directories
                    .iter()
                    .any(|directory| directory.name.starts_with(&handoff.code))
        })
    }

    pub fn current_id(&self) -> Option<&PhaseId> {
        self.state
            .as_ref()?
            .current_phase()
            .filter(|id| self.profile.is_strict() || !id.is_backlog())
    }

    /// Tells whether STATE.md has moved past the phase.
    pub fn state_has_moved_past(&self, id: &PhaseId) -> bool {
        self.stated.is_milestone_closed() || self.current_id().is_some_and(|current| id < current)
    }

    /// The phase on disk that STATE.md names. Numbers restart, so a shipped one yields to a live entry.
    pub fn current_phase(&self) -> Option<&Phase> {
        let id = self.current_id()?;
        let phase = match self.phases_with(id) {
            [only] => only,
            several if self.profile.is_strict() => {
                let with_plans = several.iter().find(|phase| !phase.pairing.plans.is_empty());
                with_plans.or(several.first())?
            }
            several if several.iter().filter(|phase| phase.is_live()).count() == 1 => {
                several.iter().find(|phase| phase.is_live())?
            }
            _ => return None,
        };
        let Some(entry) = self.roadmap.as_ref().and_then(|roadmap| roadmap.live_entry(id)) else {
            return Some(phase);
        };
        let is_its_own = phase.live_entry().is_some() && !self.is_from_earlier_milestone(phase, entry);
        (phase.is_live() || is_its_own).then_some(phase)
    }

    /// Tells whether the directory is an earlier milestone's, and shares only its number with the unfinished entry.
    pub fn is_from_earlier_milestone(&self, phase: &Phase, entry: &RoadmapEntry) -> bool {
        let is_new_in_state = self.current_id() == Some(&phase.id) && self.stated.is(PhaseProgress::Unstarted);
        let is_reused = self.index().is_shipped(&phase.id) || is_new_in_state;
        let is_filed_away = phase.directory().folder == StateFolder::Completed && is_reused;
        is_filed_away && !entry.has_name_like(&phase.slug) && !entry.is_finished()
    }

    /// The live entry of the current phase; else its directory's; else, with no directory, the only one.
    pub fn current_entry(&self) -> Option<&RoadmapEntry> {
        let id = self.current_id()?;
        let roadmap = self.roadmap.as_ref()?;
        let entry = match (roadmap.live_entry(id), self.current_phase(), roadmap.entries_with(id)) {
            (Some(live), _, _) => live,
            (None, Some(phase), _) => phase.entry.as_ref()?,
            (None, None, [only]) if !self.is_on_disk(id) => only,
            _ => return None,
        };
        Some(entry)
    }

    /// STATE.md stands at the end, every phase is done or dropped, and every plan has run.
    pub fn nothing_is_left(&self) -> bool {
        let Some(roadmap) = &self.roadmap else { return false };
        let is_at_end = match (self.current_phase(), self.current_entry()) {
            (Some(phase), Some(entry)) => {
                phase.pairing.all_plans_ran() && entry.is_finished() && roadmap.highest() <= Some(phase.id.number)
            }
            _ => self.current_id().is_none() && self.stated.is_milestone_closed() && roadmap.live().next().is_some(),
        };
        let (run, plans) = self.plan_counts();
        is_at_end && roadmap.live().all(RoadmapEntry::is_finished) && plans > 0 && run == plans
    }

    /// The audit that passed the current milestone after the report was written.
    pub fn audit_since(&self, report: &PhaseDocument) -> Option<&MilestoneAudit> {
        self.audit
            .as_ref()
            .filter(|audit| audit.settles(report, self.state.as_deref()))
    }

    /// The file that denies the roadmap's tick: it has gaps, or leaves open the phase that STATE.md has not left.
    pub fn file_denying_done<'a>(&self, phase: &'a Phase) -> Option<&'a PhaseDocument> {
        match phase.completion() {
            _ if phase.is_history => None,
            Completion::LeftOpenBy(file) if self.current_id() == Some(&phase.id) => Some(file),
            _ => phase.gaps().first().map(|gaps| gaps.report),
        }
    }

    /// The first such file. While there is one, the files do not prove 100%.
    pub fn first_file_denying_done(&self) -> Option<&PhaseDocument> {
        self.live().find_map(|phase| self.file_denying_done(phase))
    }

    /// How many plans have a summary, and how many there are.
    pub fn plan_counts(&self) -> (usize, usize) {
        let plans = || self.checked_phases().flat_map(|phase| &phase.pairing.plans);
        (plans().filter(|plan| plan.has_summary).count(), plans().count())
    }

    /// [`Self::plan_tally`] as a rounded percentage; 0 with no plans.
    pub fn actual_progress(&self) -> u64 {
        let (summarised, total) = self.plan_counts();
        Share {
            done: summarised as u64,
            total: total as u64,
        }
        .percent()
    }
}
