//! Part of the check `roadmap_state_sync`: the roadmap agrees with itself and with the files on disk.

use super::state::unheard_of_phase;
use super::wording::{summarised, texts};
use crate::disk::repair::Edit;
use crate::report::text::{agree, numbered, shortened};
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::profile::Action;
use crate::workflows::planning::model::roadmap::{Entry, Roadmap, Signal, SignalKind};
use crate::workflows::planning::model::status::Progress;
use crate::workflows::planning::model::tree::Tree;
use crate::workflows::planning::model::verification::{OpenVerification, open_verification};
use crate::workflows::planning::repair::ticking::Ticker;

pub static ROADMAP_BEHIND_DISK: Rule = Rule {
    id: "roadmap_behind_disk",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "The roadmap shows a phase as unfinished, though it was run and the work has moved on.",
    why: "The workflow picks the next phase from the roadmap, and will offer this one again. The row of the phase \
          being executed may lag. One finding stands for all such phases, and `fix` ticks each that has a \
          summary for every plan, lies behind STATE.md's position and has no open verification.",
    bad: "ROADMAP.md:  - [ ] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\nphases/01-store/01-01-SUMMARY.md",
    good: "ROADMAP.md:  - [x] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\nphases/01-store/01-01-SUMMARY.md",
};

pub static ROADMAP_STATUS_CONFLICT: Rule = Rule {
    id: "roadmap_status_conflict",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A phase's checkbox and its row in the progress table disagree about whether it is done.",
    why: "Some commands read the checklist and others the table. The current phase is left out, as the two are \
          updated at different moments. `fix` brings the lagging side up to done when every plan has a summary.",
    bad: "- [ ] Phase 1: Store\n\n| 1. Store | Complete |",
    good: "- [x] Phase 1: Store\n\n| 1. Store | Complete |",
};

pub static VERIFICATION_OPEN: Rule = Rule {
    id: "verification_open",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A phase is done on the roadmap, and its own verification found gaps.",
    why: "Later phases build on work that is known to fall short. The newest `*VERIFICATION*.md` of the phase has \
          `status: gaps_found` or `failed` in its frontmatter. If the phase has gap-closure plans and all were run, \
          this is info: the gaps were worked on, and not verified again. Shipped milestones are left alone.",
    bad: "ROADMAP.md:          - [x] Phase 2: Import\n02-VERIFICATION.md:  status: gaps_found",
    good: "ROADMAP.md:          - [x] Phase 2: Import\n02-VERIFICATION.md:  status: passed",
};

pub fn check(tree: &Tree, roadmap: &Roadmap) -> Vec<Finding> {
    let drift = behind_disk(tree, roadmap).or_else(|| status_conflict(tree, roadmap));
    let unverified = tree.checked_phases().filter_map(|phase| verification_open(tree, roadmap, phase));
    drift.into_iter().chain(unverified).collect()
}

fn behind_disk(tree: &Tree, roadmap: &Roadmap) -> Option<Finding> {
    let last_with_summary = tree.live().rfind(|phase| phase.work.has_summary()).map(|phase| &phase.id);
    let with_entries = tree.live().filter_map(|phase| Some((phase, phase.live_entry()?)));
    let lagging: Vec<_> = with_entries.filter(|(phase, entry)| lags(tree, phase, entry, last_with_summary)).collect();
    let (phase, entry) = *lagging.first()?;
    let ids = texts(lagging.iter().map(|(phase, _)| &phase.id));
    let message = match ids.as_slice() {
        [id] => format!("phase {id} is {} on the roadmap, but {}", entry.class?, summarised(&phase.work)),
        _ => format!("{} are unfinished on the roadmap, but have summaries on disk", numbered("phase", &ids)),
    };
    let fix = format!("bring {} up to date in ROADMAP.md", numbered("phase", &ids));
    let finding = Finding::new(&ROADMAP_BEHIND_DISK, roadmap.locate(entry), message, fix)
        .related(Location::path(&phase.work.summaries.last()?.document.path), "the work has got this far")
        .with("phase", phase.id.to_string())
        .with("phases", ids);
    let ticker = Ticker::new(roadmap);
    // A position that names no real phase is no evidence.
    let is_trusted = tree.standing.is_over() || unheard_of_phase(tree).is_none();
    let tick = |phase: &Phase| ticker.tick(phase).filter(|_| is_trusted && is_behind_state(tree, &phase.id));
    Some(with_ticks(finding, tree, roadmap, lagging.iter().map(|(phase, _)| (&phase.id, tick(phase)))))
}

fn is_behind_state(tree: &Tree, id: &PhaseId) -> bool {
    tree.standing.is_over() || tree.current_id().is_some_and(|current| id < current)
}

/// Whether the entry is unfinished, though its phase was run and the work has moved on.
fn lags(tree: &Tree, phase: &Phase, entry: &Entry, last_with_summary: Option<&PhaseId>) -> bool {
    let (is_full, is_current) = (phase.work.is_full(), tree.current_id() == Some(&phase.id));
    let state_has_left =
        is_behind_state(tree, &phase.id) || (is_full && is_current && tree.standing.is(Progress::Done));
    let disk_has_left = is_full && !is_current && last_with_summary > Some(&phase.id);
    match entry.class {
        Some(Progress::Unstarted | Progress::Planned) => phase.work.has_summary() && (state_has_left || disk_has_left),
        Some(Progress::Active) => is_full && state_has_left,
        _ => false,
    }
}

fn status_conflict(tree: &Tree, roadmap: &Roadmap) -> Option<Finding> {
    let done = roadmap.live().filter(|entry| entry.is_done() && tree.current_id() != Some(&entry.id));
    let conflicting: Vec<_> = done.filter_map(|entry| Some((entry, disagreement(entry)?))).collect();
    let (entry, (done, lagging)) = *conflicting.first()?;
    let ids = texts(conflicting.iter().map(|(entry, _)| &entry.id));
    let subject = numbered("phase", &ids);
    let message = format!(
        "the roadmap's checklist and table disagree on whether {subject} {} done",
        agree(ids.len(), "is", "are")
    );
    let locate = |signal: &Signal| Location::span(&roadmap.source, signal.span.clone());
    let finding = Finding::new(&ROADMAP_STATUS_CONFLICT, locate(lagging), message, "bring the lagging side up to date")
        .label(lagging.class.to_string())
        .related(locate(done), "done")
        .with("phase", entry.id.to_string())
        .with("phases", ids);
    let ticker = Ticker::new(roadmap);
    let tick = |id: &PhaseId| ticker.tick(tree.phases_with(id).iter().find(|phase| phase.live_entry().is_some())?);
    Some(with_ticks(finding, tree, roadmap, conflicting.iter().map(|(entry, _)| (&entry.id, tick(&entry.id)))))
}

/// Of an entry's checkbox and Status cell, the one that is done and the one that lags.
fn disagreement(entry: &Entry) -> Option<(&Signal, &Signal)> {
    let furthest = |kind| entry.signals().filter(|signal| signal.kind == kind).max_by_key(|signal| signal.class);
    let mut pair = [furthest(SignalKind::Checkbox)?, furthest(SignalKind::Cell)?];
    pair.sort_by_key(|signal| signal.class);
    let [lagging, done] = pair;
    (done.class == Progress::Done && lagging.class <= Progress::Active).then_some((done, lagging))
}

/// Each phase that can be ticked is, but the finding is `fixable` only if that removes all of it.
fn with_ticks<'a>(
    finding: Finding,
    tree: &Tree,
    roadmap: &Roadmap,
    ticks: impl ExactSizeIterator<Item = (&'a PhaseId, Option<Vec<Edit>>)>,
) -> Finding {
    if tree.is_mid_merge() {
        return finding;
    }
    let (phases, command) = (ticks.len(), tree.profile.fix_command());
    let (ids, edits): (Vec<_>, Vec<_>) = ticks.filter_map(|(id, edits)| Some((id, edits?))).unzip();
    if ids.is_empty() || ids.len() == phases {
        return finding.repaired_by(command, &roadmap.source, edits.concat());
    }
    let advice = format!("{}; `{command}` does this for {}", finding.advice, numbered("phase", &ids));
    Finding { advice, ..finding }.with_patch(&roadmap.source, edits.concat())
}

fn verification_open(tree: &Tree, roadmap: &Roadmap, phase: &Phase) -> Option<Finding> {
    let entry = phase.live_entry().filter(|entry| entry.is_done())?;
    let OpenVerification { report, status } = open_verification(phase)?;
    let closures: Vec<_> = phase.work.plans.iter().filter(|plan| plan.file.document.closes_gaps()).collect();
    let (id, verify) = (&phase.id, tree.profile.command(Action::Verify));
    let (severity, since, fix) = match !closures.is_empty() && closures.iter().all(|plan| plan.has_summary) {
        true => (Severity::Info, " (gap-closure plans have run since)", format!("run `{verify} {id}`")),
        false => (
            Severity::Warning,
            "",
            format!("close the gaps and run `{verify} {id}`, or reopen the phase in ROADMAP.md"),
        ),
    };
    let message =
        format!("phase {id} is done on the roadmap, but its verification says {}{since}", shortened(&status.value));
    let finding =
        Finding::new(&VERIFICATION_OPEN, Location::span(report.source.as_ref()?, status.span.clone()), message, fix)
            .severity(severity)
            .related(roadmap.locate(entry), "marked done here")
            .with("phase", id.to_string())
            .with("status", &*status.value);
    Some(finding)
}
