//! The progress of the live phases, counted from their summaries and not from what STATE.md says.

use std::sync::Arc;

use super::model::completion::Completion;
use super::model::document::Document;
use super::model::id::PhaseId;
use super::model::load::Planning;
use super::model::phase::Phase;
use super::model::roadmap::EntryLine;
use super::model::status::Progress;
use super::model::tree::Tree;
use crate::progress::{Item, Next, Overview, State, Tally};

/// A live phase has lines in the roadmap, a directory, or both.
struct LivePhase<'a> {
    id: &'a PhaseId,
    lines: Vec<&'a EntryLine>,
    on_disk: Option<&'a Phase>,
}

pub fn of(planning: &Planning) -> Option<Overview> {
    if planning
        .trees()
        .all(|tree| tree.roadmap.is_none() && tree.phases.is_empty() && !has_shipped(tree))
    {
        return None;
    }
    let (mut items, mut next) = (Vec::new(), None);
    for tree in planning.trees() {
        let workstream = tree
            .workstream
            .as_ref()
            .map(|name| format!("{name}: "))
            .unwrap_or_default();
        for phase in live_phases(tree) {
            let (id, title, state) = (phase.id.to_string(), phase.title(), phase.state());
            if next.is_none() && matches!(state, State::Todo | State::Active) {
                let name = format!("{workstream}phase {id} {title}");
                next = Some(Next {
                    id: id.clone(),
                    description: format!("{}{}", name.trim_end(), phase.next_step()),
                });
            }
            items.push(Item {
                id,
                title: format!("{workstream}{title}"),
                state,
                parts: phase.plans(),
            });
        }
    }
    let remark = (items.is_empty() && planning.trees().any(has_shipped)).then(|| "between milestones".to_owned());
    Some(Overview {
        remark,
        flavor: Some(planning.profile.flavor.as_str()),
        ..Overview::of_items("phases", items, next)
    })
}

fn has_shipped(tree: &Tree) -> bool {
    tree.archive.highest().is_some()
        || tree.phases.iter().any(|phase| phase.is_history)
        || tree
            .roadmap
            .iter()
            .any(|roadmap| roadmap.entries.iter().any(|entry| entry.is_history))
}

fn live_phases(tree: &Tree) -> Vec<LivePhase<'_>> {
    let mut phases = Vec::new();
    for entry in tree.roadmap.iter().flat_map(|roadmap| roadmap.live()) {
        // Kata moves a finished phase to completed/ long before its milestone ships.
        let on_disk: Vec<&Phase> = tree
            .phases_with(&entry.id)
            .iter()
            .filter(|phase| phase.live_entry().is_some())
            .collect();
        if on_disk.len() <= 1 {
            let lines = entry.lines.iter().map(Arc::as_ref).collect();
            phases.push(LivePhase {
                id: &entry.id,
                lines,
                on_disk: on_disk.first().copied(),
            });
            continue;
        }
        // Phases that share a number share an entry too, and each has the lines that bear its name.
        for phase in on_disk {
            let lines = entry
                .lines
                .iter()
                .map(Arc::as_ref)
                .filter(|line| line.slug == phase.slug)
                .collect();
            phases.push(LivePhase {
                id: &entry.id,
                lines,
                on_disk: Some(phase),
            });
        }
    }
    for phase in tree
        .live()
        .filter(|phase| phase.live_entry().is_none() && !phase.id.is_backlog())
    {
        phases.push(LivePhase {
            id: &phase.id,
            lines: Vec::new(),
            on_disk: Some(phase),
        });
    }
    phases.sort_by_key(|phase| phase.id);
    phases
}

impl LivePhase<'_> {
    fn title(&self) -> String {
        let mut names = self.lines.iter().map(|line| line.name.as_str());
        let of_directory = self
            .on_disk
            .and_then(|phase| phase.directory().name.split_once('-'))
            .map(|(_, slug)| slug);
        names
            .find(|name| !name.is_empty())
            .or(of_directory)
            .unwrap_or_default()
            .to_owned()
    }

    fn plans(&self) -> Tally {
        let mut tally = Tally::default();
        for plan in self.on_disk.iter().flat_map(|phase| &phase.work.plans) {
            tally.count(plan.has_summary);
        }
        tally
    }

    /// The file that keeps the phase open although every plan has run.
    fn held_by(&self) -> Option<&Document> {
        match self.on_disk?.completion() {
            Completion::HeldBy(file) => Some(file),
            _ => None,
        }
    }

    fn state(&self) -> State {
        let on_roadmap = self.lines.iter().filter_map(|line| line.progress()).max();
        let stated = on_roadmap.or_else(|| self.on_disk?.directory().folder.progress());
        let has_summary = self.on_disk.is_some_and(|phase| phase.work.has_summary());
        match (stated, self.plans()) {
            (Some(Progress::Dropped), _) => State::Dropped,
            // With no plan there is no evidence but the roadmap's: the work was done by hand, or its files were put away.
            (Some(Progress::Done), Tally { total: 0, .. }) => State::Done,
            (None, Tally { total: 0, .. }) if has_summary => State::Done,
            (_, Tally { total: 0, .. }) if has_summary => State::Active,
            _ if stated != Some(Progress::Done) && self.held_by().is_some() => State::Active,
            (_, plans) => State::of(plans),
        }
    }

    fn next_step(&self) -> String {
        match self.on_disk.and_then(|phase| phase.work.unsummarised().next()) {
            Some(plan) => format!(", plan {}", plan.number),
            None => self
                .held_by()
                .map(|file| format!(", {}", file.name))
                .unwrap_or_default(),
        }
    }
}
