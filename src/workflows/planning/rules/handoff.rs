//! These rules of the check `roadmap_state_sync` ask that no note of a pause leads back into finished work.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::disk::Source;
use crate::repair::{FileFix, Fix};
use crate::report::text::{agree, listed, numbered};
use crate::report::{Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::{Phase, PhaseId, PlanningTree};

pub static HANDOFF_STALE: Rule = Rule {
    id: "handoff_stale",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A paused session's handoff belongs to a phase that is finished.",
    why: "The workflow resumes from `HANDOFF.json` or a `.continue-here.md` before it reads STATE.md, so the next \
          agent goes back into finished work. One finding stands for all such phases. `fix --likely` deletes a \
          handoff if git holds it unchanged.",
    bad: "HANDOFF.json:  {\"phase\": \"01\"}\nROADMAP.md:    - [x] Phase 1: Store\nSTATE.md:      Phase: 2 of 3",
    good: "HANDOFF.json:  {\"phase\": \"02\"}\nROADMAP.md:    - [x] Phase 1: Store\nSTATE.md:      Phase: 2 of 3",
};

static STALE_PHASES: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!(
            "the next session would resume in {}, which are done",
            numbered("phase", ids)
        );
        (
            message,
            "delete their handoffs, unless they list work that is still to do".to_owned(),
        )
    },
};

struct StaleFile<'a> {
    source: &'a Arc<Source>,
    location: Location,
}

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let mut by_phase: BTreeMap<&PhaseId, Vec<StaleFile>> = BTreeMap::new();
    for handoff in tree.handoffs() {
        let id = &handoff.phase;
        let is_finished = matches!(tree.phases_with(id), [phase] if phase.is_live() && is_over(tree, phase));
        if is_finished || (tree.is_done(id) && tree.current_id() != Some(id)) {
            by_phase.entry(id).or_default().push(StaleFile {
                source: &handoff.source,
                location: handoff.location.clone(),
            });
        }
    }
    for phase in tree.checked_phases() {
        for source in phase.directories.iter().flat_map(|directory| &directory.handoff_note) {
            if is_over(tree, phase) {
                let location = Location::path(source.path());
                by_phase
                    .entry(&phase.id)
                    .or_default()
                    .push(StaleFile { source, location });
            }
        }
    }
    let Some(first) = by_phase.values().flatten().next() else {
        return Vec::new();
    };
    let list_path = first.source.path();
    let mut findings = Vec::new();
    for (id, files) in &by_phase {
        findings.push(stale(tree, id, files).member_of(&STALE_PHASES, list_path, id.to_string()));
    }
    findings
}

/// The roadmap's word is enough for a phase that STATE.md has left.
fn is_over(tree: &PlanningTree, phase: &Phase) -> bool {
    let is_done = phase.is_done() || (phase.is_history && phase.entry.is_none());
    (is_done && tree.current_id() != Some(&phase.id)) || tree.finished_grade(phase).is_some()
}

fn stale(tree: &PlanningTree, id: &PhaseId, files: &[StaleFile]) -> Finding {
    let mut names = Vec::new();
    for file in files {
        let path = file.source.path();
        names.push(
            path.strip_prefix(&tree.path)
                .unwrap_or(path)
                .to_string_lossy()
                .replace('\\', "/"),
        );
    }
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
    finding.is_transient = tree.current_id() == Some(id);
    // A phase that its own files do not show finished may need the handoff, whatever the roadmap says.
    let is_in_doubt =
        |phase: &Phase| !phase.leaves_nothing_open() || (phase.is_live() && tree.doubt_about(phase).is_some());
    if !tree.is_wholly_read() || tree.phases_with(id).iter().any(is_in_doubt) {
        return finding;
    }
    let deletions = files
        .iter()
        .map(|file| FileFix::Delete(Arc::clone(file.source)))
        .collect();
    let evidence = format!("phase {id} is finished, and git holds this handoff as it is");
    finding.with_fix(tree.profile.fix_command(), Fix::likely(evidence, deletions))
}
