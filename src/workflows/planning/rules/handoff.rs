//! These rules of the check `roadmap_state_sync` ask that no note of a pause leads back into finished work.

use std::collections::BTreeMap;

use crate::report::text::{agree, listed};
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::{PhaseId, PlanningTree, handoff};

pub static HANDOFF_STALE: Rule = Rule {
    id: "handoff_stale",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A paused session's handoff belongs to a phase that is done, and is no longer the current one.",
    why: "The workflow resumes from `HANDOFF.json` or a `.continue-here.md` before it reads STATE.md, so the next \
          agent goes back into finished work. There is one finding for each phase. `fix` deletes no file.",
    bad: "HANDOFF.json:  {\"phase\": \"01\"}\nROADMAP.md:    - [x] Phase 1: Store\nSTATE.md:      Phase: 2 of 3",
    good: "HANDOFF.json:  {\"phase\": \"02\"}\nROADMAP.md:    - [x] Phase 1: Store\nSTATE.md:      Phase: 2 of 3",
};

struct StaleFile {
    /// Its path within the tree.
    name: String,
    location: Location,
}

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let mut by_phase: BTreeMap<&PhaseId, Vec<StaleFile>> = BTreeMap::new();
    if let Some(Ok(handoff)) = &tree.handoff
        && tree.is_done(&handoff.phase)
    {
        let file = StaleFile {
            name: handoff::FILE_NAME.to_owned(),
            location: handoff.location.clone(),
        };
        by_phase.entry(&handoff.phase).or_default().push(file);
    }
    for phase in tree.checked_phases() {
        let is_over = phase.is_done() || (phase.is_history && phase.entry.is_none());
        for directory in &phase.directories {
            if is_over && let Some(path) = &directory.handoff_note {
                let name = format!("phases/{}/{}", directory.label, handoff::NOTE_NAME);
                by_phase.entry(&phase.id).or_default().push(StaleFile {
                    name,
                    location: Location::path(path),
                });
            }
        }
    }
    by_phase.retain(|id, _| tree.current_id() != Some(id));
    by_phase.iter().map(|(id, files)| stale(id, files)).collect()
}

fn stale(id: &PhaseId, files: &[StaleFile]) -> Finding {
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    let message = format!("the next session would resume in phase {id}, which is done");
    let advice = format!(
        "delete {}, unless {} work that is still to do",
        listed(&names),
        agree(names.len(), "it lists", "they list")
    );
    let mut finding = Finding::new(&HANDOFF_STALE, files[0].location.clone(), message, advice);
    for other in &files[1..] {
        finding = finding.related(other.location.clone(), "this leads there too");
    }
    finding.with("phase", id.to_string())
}
