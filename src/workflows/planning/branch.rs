//! What a branch did to the phases, told from the model at two revisions.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::model::directory::Folder;
use super::model::id::{PhaseId, Slug};
use super::model::load::Planning;
use super::model::phase::Phase;
use super::model::roadmap::{Entry, Roadmap, Signal, SignalKind};
use super::model::status::Progress;
use super::model::tree::Tree;
use crate::report::{Finding, Location, Rule, Severity};

pub static RULES: &[&Rule] = &[&PROGRESS_REGRESSED, &ARCHIVE_RESURRECTED];

static PROGRESS_REGRESSED: Rule = Rule {
    id: "progress_regressed",
    severity: Severity::Warning,
    naming_keys: &["workstream", "phase"],
    summary: "A phase that was done where the branch began is unfinished again, or lost a summary.",
    why: "A stale copy of the plan files has usually overwritten newer ones, and the next agent will do the work again. \
          Archiving, renumbering and a new milestone that restarts its numbers are not regressions. Only \
          `check --base` reports this.",
    bad: "merge base:  - [x] Phase 2: Import\nthis branch: - [ ] Phase 2: Import",
    good: "merge base:  - [x] Phase 2: Import\nthis branch: - [x] Phase 2: Import",
};

static ARCHIVE_RESURRECTED: Rule = Rule {
    id: "archive_resurrected",
    severity: Severity::Warning,
    naming_keys: &["workstream", "phase"],
    summary: "A phase directory that was archived where the branch began is live again.",
    why: "Merging a branch that is older than the archiving brings the directory back, and the workflow then takes \
          shipped work for work to do. Only `check --base` reports this.",
    bad: "merge base:  milestones/v1.0-phases/01-store/\nthis branch: phases/01-store/",
    good: "merge base:  milestones/v1.0-phases/01-store/\nthis branch: milestones/v1.0-phases/01-store/",
};

/// A phase as one revision has it: a directory with its entry, an entry alone, or an archived directory.
#[derive(Clone)]
pub struct Trace<'a> {
    pub id: &'a PhaseId,
    /// The directory's name, else the entry's.
    pub name: String,
    pub location: Location,
    /// Of the directory and of each roadmap line, since names drift from slugs.
    slugs: BTreeSet<&'a Slug>,
    phase: Option<&'a Phase>,
    entry: Option<&'a Entry>,
    class: Option<Progress>,
    is_shipped: bool,
}

impl<'a> Trace<'a> {
    fn of_phase(phase: &'a Phase) -> Self {
        let entry_slugs = phase.entry.iter().flat_map(|entry| &entry.lines).map(|line| &line.slug);
        Self {
            id: &phase.id,
            name: phase.directory().name.clone(),
            location: Location::path(&phase.directory().path),
            slugs: entry_slugs.chain([&phase.slug]).filter(|slug| !slug.is_empty()).collect(),
            phase: Some(phase),
            entry: phase.entry.as_deref(),
            class: phase.class(),
            is_shipped: phase.is_history,
        }
    }

    fn of_entry(entry: &'a Entry, roadmap: &Roadmap) -> Self {
        let named = entry.lines.iter().find(|line| !line.slug.is_empty());
        Self {
            id: &entry.id,
            name: named.map(|line| line.name.clone()).unwrap_or_default(),
            location: named
                .map_or_else(|| roadmap.locate(entry), |line| Location::span(&roadmap.source, line.id_span.clone())),
            slugs: entry.lines.iter().map(|line| &line.slug).filter(|slug| !slug.is_empty()).collect(),
            phase: None,
            entry: Some(entry),
            class: entry.class,
            is_shipped: entry.is_history,
        }
    }

    /// Of two traces with one id. One with no name could be either.
    fn is_same_phase_as(&self, other: &Trace) -> bool {
        self.slugs.is_empty() || other.slugs.is_empty() || self.slugs.iter().any(|slug| other.slugs.contains(slug))
    }

    /// Whether its roadmap entry is about `earlier`. Once numbers restart, an old directory may lie under a new entry.
    fn has_entry_of(&self, earlier: &Trace) -> bool {
        let lines = self.entry.iter().flat_map(|entry| &entry.lines);
        let mut names = lines.map(|line| &line.slug).filter(|slug| !slug.is_empty()).peekable();
        names.peek().is_none() || names.any(|name| earlier.slugs.iter().any(|old| old.resembles(name)))
    }

    /// The boxes, cells and status lines of its roadmap entry.
    fn marks(&self) -> impl Iterator<Item = &'a Signal> {
        self.entry.into_iter().flat_map(Entry::signals)
    }

    /// A mark that said done in `earlier` and no longer does, although another may.
    fn lowered_mark(&self, earlier: &Trace<'a>) -> Option<&'a Signal> {
        [SignalKind::Checkbox, SignalKind::Cell, SignalKind::StatusLine].into_iter().find_map(|kind| {
            let lowest =
                |trace: &Trace<'a>| trace.marks().filter(|mark| mark.kind == kind).min_by_key(|mark| mark.class);
            lowest(self).filter(|now| {
                !now.class.is_finished() && lowest(earlier).is_some_and(|then| then.class == Progress::Done)
            })
        })
    }

    fn folder(&self) -> Option<Folder> {
        self.phase.map(|phase| phase.directory().folder)
    }

    fn is_done(&self) -> bool {
        self.class == Some(Progress::Done) || (self.is_shipped && self.class != Some(Progress::Dropped))
    }

    /// Where the roadmap states nothing, the summaries tell.
    fn is_unfinished(&self) -> bool {
        let by_summaries = || self.phase.is_some_and(|phase| phase.work.is_full());
        !self.is_shipped && !self.class.map_or_else(by_summaries, Progress::is_finished)
    }
}

/// A tree's traces by id.
#[derive(Default)]
struct Traces<'a>(BTreeMap<&'a PhaseId, Vec<Trace<'a>>>);

impl<'a> Traces<'a> {
    fn of(tree: &'a Tree) -> Self {
        let with_directory: HashSet<*const Entry> =
            tree.phases.iter().filter_map(|phase| phase.entry.as_deref()).map(std::ptr::from_ref).collect();
        let entries = tree.roadmap.iter().flat_map(|roadmap| {
            let alone = roadmap.entries.iter().filter(|entry| !with_directory.contains(&std::sync::Arc::as_ptr(entry)));
            alone.map(|entry| Trace::of_entry(entry, roadmap))
        });
        let archived = tree.archive.directories.iter().map(|directory| Trace {
            id: &directory.name.id,
            name: directory.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            location: Location::path(&directory.path),
            slugs: [&directory.name.slug].into_iter().filter(|slug| !slug.is_empty()).collect(),
            phase: None,
            entry: None,
            class: None,
            is_shipped: true,
        });
        let mut traces = Self::default();
        for trace in tree.phases.iter().map(Trace::of_phase).chain(entries).chain(archived) {
            traces.0.entry(trace.id).or_default().push(trace);
        }
        traces
    }

    fn all(&self) -> impl Iterator<Item = &Trace<'a>> {
        self.0.values().flatten()
    }

    fn with_id(&self, id: &PhaseId) -> &[Trace<'a>] {
        self.0.get(id).map_or(&[], Vec::as_slice)
    }

    fn same_as<'s>(&'s self, trace: &'s Trace) -> impl Iterator<Item = &'s Trace<'a>> {
        self.with_id(trace.id).iter().filter(|other| other.is_same_phase_as(trace))
    }
}

/// The tree of `other` that stands where `tree` does.
pub fn counterpart<'a>(tree: &Tree, other: &'a Planning) -> Option<&'a Tree> {
    other.trees().find(|other| other.workstream == tree.workstream)
}

/// The regressions of `now` since the merge base `fork`.
pub fn check(now: &Tree, fork: &Tree) -> Vec<Finding> {
    let (traces, earlier) = (Traces::of(now), Traces::of(fork));
    let regressions = traces.all().filter_map(|trace| {
        let earlier: Vec<&Trace> = earlier.same_as(trace).collect();
        let shipped_since = now.index().is_shipped(trace.id) && !fork.index().is_shipped(trace.id);
        let has_namesake = traces.same_as(trace).count() > earlier.len();
        // In either case the earlier phase was put away, and this is a new one with its number and name.
        let regression = || regression(trace, &earlier, now).filter(|_| !shipped_since && !has_namesake);
        resurrection(trace, fork).or_else(regression).map(|finding| finding.with("phase", trace.id.to_string()))
    });
    regressions.collect()
}

fn resurrection(trace: &Trace, fork: &Tree) -> Option<Finding> {
    let phase = trace.phase?;
    let archived = &fork.archive.directories;
    let from_id = &archived[archived.partition_point(|old| old.name.id < phase.id)..];
    let archived = from_id.iter().take_while(|old| old.name.id == phase.id).find(|old| old.name.slug == phase.slug)?;
    if fork.phases_with(&phase.id).iter().any(|earlier| earlier.slug == phase.slug) {
        return None;
    }
    let message =
        format!("phases/{} is live again, but was already archived where this branch began", phase.directory().label);
    let fix = "compare it with the archived copy, and keep only that one; if it is new work, give it a new number";
    let finding = Finding::new(&ARCHIVE_RESURRECTED, trace.location.clone(), message, fix);
    Some(finding.related(Location::path(&archived.path), "archived at the merge base as"))
}

fn regression(trace: &Trace, earlier: &[&Trace], now: &Tree) -> Option<Finding> {
    const FIX: &str = "take this phase's state from the base branch, unless it was reopened on purpose";
    let was_done =
        earlier.iter().all(|earlier| earlier.is_done()) && earlier.iter().any(|earlier| trace.has_entry_of(earlier));
    let message = |state: &str| format!("phase {} was done where this branch began, and {state}", trace.id);
    if was_done
        && trace.class != Some(Progress::Dropped)
        && let Some(roadmap) = &now.roadmap
        && let Some(mark) = earlier.iter().find_map(|earlier| trace.lowered_mark(earlier))
    {
        let state = match mark.kind {
            SignalKind::Checkbox => "its box is no longer ticked".to_owned(),
            _ => format!("is now {}", mark.class),
        };
        let location = Location::span(&roadmap.source, mark.span.clone());
        return Some(Finding::new(&PROGRESS_REGRESSED, location, message(&state), FIX));
    }
    // A shipped phase may lose its entry, whichever folder its directory was left in.
    let is_put_away = || trace.entry.is_none() && now.index().is_shipped(trace.id);
    if was_done && trace.is_unfinished() && !is_put_away() {
        let entry = now.roadmap.as_ref().and_then(|roadmap| Some(roadmap.locate(roadmap.live_entry(trace.id)?)));
        let state = trace.class.map_or("is no longer marked so".to_owned(), |class| format!("is now {class}"));
        return Some(Finding::new(&PROGRESS_REGRESSED, entry.unwrap_or(trace.location.clone()), message(&state), FIX));
    }
    let phase = trace.phase?;
    let before = earlier.iter().filter_map(|earlier| earlier.phase).max_by_key(|before| before.slug == phase.slug)?;
    if before.directory().folder == Folder::Completed
        && matches!(trace.folder(), Some(Folder::Pending | Folder::Active))
    {
        let state = format!("its directory is back at phases/{}", phase.directory().label);
        return Some(Finding::new(&PROGRESS_REGRESSED, trace.location.clone(), message(&state), FIX));
    }
    let summarised: HashSet<_> =
        before.work.plans.iter().filter(|plan| plan.has_summary).map(|plan| plan.file.number).collect();
    // A new plan beside one summary for the whole phase has lost nothing.
    let plan = phase.work.unsummarised().find(|plan| summarised.contains(&plan.number))?;
    let message = format!("{} had a summary where this branch began, and now has none", plan.document.name);
    let fix = "restore the summary from the base branch, unless the plan is meant to run again";
    Some(Finding::new(&PROGRESS_REGRESSED, Location::path(&plan.document.path), message, fix))
}

/// The phases of `side` whose number was free at `fork`, or was freed by shipping the phase that had it.
pub fn new_phases<'a>(side: &'a Tree, fork: Option<&Tree>) -> Vec<Trace<'a>> {
    let earlier = fork.map(Traces::of).unwrap_or_default();
    let is_new = |trace: &&Trace| {
        let holders = earlier.with_id(trace.id);
        let freed = || side.index().is_shipped(trace.id) && !trace.is_shipped;
        holders.is_empty() || (!holders.iter().any(|holder| holder.is_same_phase_as(trace)) && freed())
    };
    Traces::of(side).all().filter(is_new).cloned().collect()
}

/// Each of our new phases whose number the other side gave to another phase, with that phase.
pub fn clashes<'t, 'a>(ours: &'t [Trace<'a>], theirs: &'t [Trace<'a>]) -> Vec<(&'t Trace<'a>, &'t Trace<'a>)> {
    let by_id = ours.chunk_by(|a, b| a.id == b.id).filter_map(|ours| {
        let id = ours.first()?.id;
        let theirs =
            &theirs[theirs.partition_point(|trace| trace.id < id)..theirs.partition_point(|trace| trace.id <= id)];
        let mine = ours.iter().find(|mine| !theirs.iter().any(|other| other.is_same_phase_as(mine)))?;
        Some((mine, theirs.first()?))
    });
    by_id.collect()
}

/// The highest number that the tree has used or reserved, less the backlog.
pub fn highest_number(tree: &Tree) -> Option<u64> {
    let entries = tree.roadmap.iter().flat_map(|roadmap| &roadmap.entries).map(|entry| &entry.id);
    let ids = tree.phases.iter().map(|phase| &phase.id).chain(entries).filter(|id| !id.is_backlog());
    ids.map(|id| id.number).chain(tree.archive.highest()).max()
}
