//! The live phases of one tree as work items, and which of them comes next.
//!
//! The summaries show how far a phase is, whatever STATE.md says.

use std::collections::HashSet;
use std::sync::Arc;

use super::model::{
    Completion, EntryLine, Phase, PhaseDocument, PhaseId, PhaseProgress, PlanNumber, PlanningTree, ReportedOutcome,
    RoadmapEntry, share_a_word, verification,
};
use super::rules::dependencies::first_ready_plan;
use crate::text::words;
use crate::work::{WorkItem, WorkLocation, WorkState};

/// `prefix` goes before the name of each phase, as `api: ` does for a workstream.
pub fn items(tree: &PlanningTree, prefix: &str) -> Vec<WorkItem> {
    let phases = live_phases(tree);
    let mut items: Vec<WorkItem> = phases.iter().map(|phase| phase.item(prefix)).collect();
    // A phase that later work has passed is often left open for good.
    let latest = phases.iter().rposition(LivePhase::has_finished_plan).unwrap_or(0);
    let next = (latest..items.len())
        .chain(0..latest)
        .find(|&index| items[index].is_open());
    if let Some(next) = next {
        items[next].is_preferred = true;
    }
    items
}

/// A live phase has lines in the roadmap, a directory, or both.
struct LivePhase<'a> {
    tree: &'a PlanningTree,
    id: &'a PhaseId,
    lines: Vec<&'a EntryLine>,
    on_disk: Option<&'a Phase>,
}

fn live_phases(tree: &PlanningTree) -> Vec<LivePhase<'_>> {
    let mut phases = Vec::new();
    let mut add = |id, lines, on_disk| {
        phases.push(LivePhase {
            tree,
            id,
            lines,
            on_disk,
        })
    };
    for entry in tree.roadmap.iter().flat_map(|roadmap| roadmap.live()) {
        let id = &entry.id;
        // A heading with no status may only keep the details of a phase that has shipped.
        if entry.progress.is_none() && (tree.is_done(id) || rewords_shipped_row(tree, entry)) {
            continue;
        }
        let lines = entry.lines.iter().map(Arc::as_ref);
        let mut directories: Vec<&Phase> = tree.phases_with(id).iter().collect();
        // Kata moves a finished phase to completed/ long before its milestone ships.
        directories.retain(|phase| phase.live_entry().is_some());
        if directories.len() <= 1 {
            add(id, lines.collect(), directories.pop());
            continue;
        }
        // Phases that share a number share an entry too, and each has the lines that bear its name.
        for phase in directories {
            let own_lines = lines.clone().filter(|line| line.slug == phase.slug).collect();
            add(id, own_lines, Some(phase));
        }
    }
    // Between milestones there may be no roadmap, and the directories below the archive's last phase are old.
    let is_between_milestones = tree.roadmap.is_none() && tree.current_id().is_none();
    let last_archived = if is_between_milestones {
        tree.archive.highest()
    } else {
        None
    };
    let listed = tree.roadmap.iter().flat_map(|roadmap| roadmap.live());
    let last_listed = listed.map(|entry| entry.id.number).max();
    let mut follows_shipped = false;
    for phase in tree.checked_phases() {
        // After the numbers restart, a finished directory far above the roadmap continues the shipped ones before it.
        let is_far_above = last_listed.is_some_and(|last| phase.id.number.saturating_sub(last) > 1);
        let is_left_over = follows_shipped && is_far_above && phase.pairing.all_plans_ran();
        follows_shipped = phase.is_history || is_left_over;
        if follows_shipped {
            continue;
        }
        let has_run = phase.pairing.plans.iter().all(|plan| plan.has_summary);
        let is_old = has_run && Some(phase.id.number) <= last_archived;
        if phase.live_entry().is_none() && !phase.id.is_backlog() && !is_old {
            add(&phase.id, Vec::new(), Some(phase));
        }
    }
    phases.sort_by_key(|phase| phase.id);
    phases
}

/// Tells whether the entry's plans are all ticked, and a table calls its number shipped under a shorter name.
fn rewords_shipped_row(tree: &PlanningTree, entry: &RoadmapEntry) -> bool {
    let Some(roadmap) = &tree.roadmap else { return false };
    let [.., shipped, _] = roadmap.entries_with(&entry.id) else {
        return false;
    };
    let is_namesake = |line: &Arc<EntryLine>| line.is_row() && share_a_word(&line.name, &entry.lines[0].name);
    let is_ticked = entry.plans().next().is_some() && entry.plans().all(|plan| plan.is_ticked);
    is_ticked && shipped.is_done() && shipped.lines.iter().all(is_namesake)
}

impl LivePhase<'_> {
    /// A summary is enough, since some projects delete a plan once it has run.
    fn has_finished_plan(&self) -> bool {
        self.on_disk.is_some_and(|phase| phase.pairing.has_summary())
    }

    fn item(&self, prefix: &str) -> WorkItem {
        let name = self.name();
        let description = format!("{prefix}phase {} {name}", self.id).trim_end().to_owned();
        let mut plans = self.written_plans(&description);
        plans.extend(self.unnumbered_plans(&description));
        plans.extend(self.unwritten_plans(&description));
        let mut item = WorkItem::with_parts(self.id.to_string(), format!("{prefix}{name}"), plans);
        item.state = self.overriding_state(!item.parts.is_empty()).unwrap_or(item.state);
        item.group = self.tree.workstream.clone();
        item.description = Some(description);
        item.location = match self.lines.first() {
            Some(line) => self.in_roadmap(line.line),
            None => self
                .on_disk
                .map(|phase| WorkLocation::directory(&phase.directory().path)),
        };
        if item.state == WorkState::Done && self.on_disk.is_some_and(|phase| self.tree.has_unreadable_in(phase)) {
            return item.marked_unread("one of its files cannot be read", None);
        }
        if item.state == WorkState::Unread {
            return item.noted("a plan has no number and no summary", None);
        }
        if !item.is_open() {
            return item;
        }
        match self.blocking_file() {
            Some(file) => item.noted(why_held(file), Some(status_location(file))),
            None if item.parts.is_empty() && item.state == WorkState::Todo => item.noted("has no plan yet", None),
            None if item.parts.is_empty() => item.noted("has summaries, but is open on the roadmap", None),
            None => item,
        }
    }

    fn written_plans(&self, phase_description: &str) -> Vec<WorkItem> {
        let Some(phase) = self.on_disk else { return Vec::new() };
        let ready = first_ready_plan(self.tree, phase);
        let mut items = Vec::new();
        for plan in &phase.pairing.plans {
            let file = &plan.file;
            let mut item = WorkItem::new(file.number.to_string(), "", WorkState::done_if(plan.has_summary));
            item.location = Some(WorkLocation::line(&*file.document.path, 1));
            // `19-PLAN.md` bears the number of its phase.
            item.description = Some(if file.is_for_phase {
                phase_description.to_owned()
            } else {
                format!("{phase_description}, plan {}", file.number)
            });
            if ready == Some(file.number) {
                item.is_preferred = true;
                let mut stopped = phase.pairing.stopped.iter();
                if stopped.any(|summary| summary.number == file.number) {
                    item = item.noted("stopped before its end", None);
                } else if self.stated_progress() == Some(PhaseProgress::Done) {
                    item = item.noted("has no summary, though its phase is called done", None);
                }
            }
            items.push(item);
        }
        items
    }

    /// Lists the plans with names such as `14-GAP-01-PLAN.md`. One without a summary or a wave may be a mere note.
    fn unnumbered_plans(&self, phase_description: &str) -> Vec<WorkItem> {
        let Some(phase) = self.on_disk else { return Vec::new() };
        let item_of = |plan: &PhaseDocument, mut item: WorkItem| {
            item.description = Some(format!("{phase_description}, {}", plan.name));
            item.at(WorkLocation::line(&*plan.path, 1))
        };
        let directory = phase.directory();
        let mut items = Vec::new();
        for (plan, summary) in &directory.plans_paired_by_name {
            let state = WorkState::done_if(!summary.is_stopped());
            items.push(item_of(plan, WorkItem::new(plan.name.to_string(), "", state)));
        }
        // Where no plan has a number, any summary may be theirs.
        if phase.pairing.plans.is_empty() && phase.pairing.has_summary() {
            return items;
        }
        for plan in &directory.unpaired_plans {
            let name = plan.name.to_string();
            if plan.frontmatter().has("wave") {
                items.push(item_of(plan, WorkItem::new(name, "", WorkState::Todo)));
            } else if words::strip_suffix(&name, "PLAN.md").is_some() {
                items.push(item_of(
                    plan,
                    WorkItem::unread(name, "it has no plan number and no summary"),
                ));
            }
        }
        items
    }

    /// Lists the open plans that the roadmap adds to the written ones of a phase that it has not ticked.
    fn unwritten_plans(&self, phase_description: &str) -> Vec<WorkItem> {
        let (Some(phase), Some(roadmap)) = (self.on_disk, &self.tree.roadmap) else {
            return Vec::new();
        };
        let pairing = &phase.pairing;
        let is_ticked = self.stated_progress().is_some_and(PhaseProgress::is_finished);
        if is_ticked || pairing.plans.is_empty() || pairing.files().any(|file| file.is_for_phase) {
            return Vec::new();
        }
        let mut seen: HashSet<PlanNumber> = pairing.files().map(|file| file.number).collect();
        let mut items = Vec::new();
        for plan in self.lines.iter().flat_map(|line| &line.plans) {
            if seen.insert(plan.number) && !plan.is_ticked && !plan.is_struck {
                let mut item = WorkItem::new(plan.number.to_string(), "", WorkState::Todo);
                item.location = self.in_roadmap(roadmap.source.line_of(plan.span.start));
                item.description = Some(format!("{phase_description}, plan {}", plan.number));
                items.push(item.noted("is not written yet", None));
            }
        }
        items
    }

    fn in_roadmap(&self, line: usize) -> Option<WorkLocation> {
        Some(WorkLocation::line(self.tree.roadmap.as_ref()?.source.path(), line))
    }

    fn name(&self) -> &str {
        if let Some(line) = self.lines.iter().find(|line| !line.name.is_empty()) {
            return &line.name;
        }
        let number_and_slug = self.on_disk.and_then(|phase| phase.directory().name.split_once('-'));
        number_and_slug.map_or("", |(_, slug)| slug)
    }

    /// Returns the file that keeps the phase open although every plan has run.
    fn blocking_file(&self) -> Option<&PhaseDocument> {
        match self.on_disk?.completion() {
            Completion::LeftOpenBy(file) => Some(file),
            _ => None,
        }
    }

    fn stated_progress(&self) -> Option<PhaseProgress> {
        let on_roadmap = self.lines.iter().filter_map(|line| line.progress()).max();
        on_roadmap.or_else(|| self.on_disk?.directory().folder.progress())
    }

    fn lists_only_ticked_plans(&self) -> bool {
        let mut plans = self.lines.iter().flat_map(|line| &line.plans).peekable();
        plans.peek().is_some() && plans.all(|plan| plan.is_ticked)
    }

    /// Numbers restart, so the archive must know the phase by its name too.
    fn is_archived(&self) -> bool {
        let archive = &self.tree.archive;
        self.lines.iter().any(|line| archive.holds(self.id, &line.slug))
    }

    /// Returns the phase's state where it does not follow from its plans alone.
    fn overriding_state(&self, has_plans: bool) -> Option<WorkState> {
        let has_only_summaries = !has_plans && self.has_finished_plan();
        match self.stated_progress() {
            Some(PhaseProgress::Dropped) => Some(WorkState::Dropped),
            // With no plan the roadmap is the only evidence: the work was done by hand, or its files were archived.
            Some(PhaseProgress::Done) if !has_plans => Some(WorkState::Done),
            Some(PhaseProgress::Done) => None,
            _ if !has_plans && self.is_archived() => Some(WorkState::Done),
            None if has_only_summaries => Some(WorkState::Done),
            None if !has_plans && self.lists_only_ticked_plans() => Some(WorkState::Done),
            _ if has_only_summaries || self.blocking_file().is_some() => Some(WorkState::Active),
            _ => None,
        }
    }
}

/// Says in what way a report keeps its phase open.
fn why_held(report: &PhaseDocument) -> &'static str {
    let names_person = report
        .stated_status()
        .is_some_and(|status| words::says(&status, &["human", "checkpoint"]));
    match verification::outcome(report) {
        ReportedOutcome::Gaps => "has gaps to close",
        ReportedOutcome::Stopped => "has failed or is blocked",
        _ if names_person || words::strip_suffix(&report.name, "UAT.md").is_some() => "awaits a person",
        _ => "is left open by a report",
    }
}

fn status_location(report: &PhaseDocument) -> WorkLocation {
    let line = match (&report.head, report.declared_status()) {
        (Some(head), Some(status)) => head.line_of(status.span.start),
        _ => 1,
    };
    WorkLocation::line(&*report.path, line)
}
