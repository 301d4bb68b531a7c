//! How far STATE.md says the current phase is.

use std::ops::Range;

use super::document::StateFile;
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::{PhaseId, Version};
use crate::workflows::planning::model::profile::{Flavor, Profile};
use crate::workflows::planning::model::status::{PhaseProgress, falls_short};

/// This is how far STATE.md says that the current phase and the milestone are.
#[derive(Clone, Debug, Default)]
pub struct StatedProgress {
    pub progress: Option<Spanned<PhaseProgress>>,
    /// These words close the milestone.
    pub milestone_end: Option<Range<usize>>,
    /// These words of the body close the current phase, and not just a plan or a step of it.
    pub phase_end: Option<Range<usize>>,
    /// These words say that it is being executed, which may stand on the `Phase:` line alone.
    pub executing: Option<Range<usize>>,
}

impl StatedProgress {
    pub fn read(state: &StateFile, profile: &Profile) -> Self {
        let status_line = state.status_line.as_ref();
        let phase_line = state.phase_line.as_ref();
        let mut statuses = vec![status_line, state.frontmatter.scalar("status")];
        if profile.flavor == Flavor::Towline {
            statuses.reverse();
        }
        let mut stated = Self::default();
        for status in statuses.iter().flatten() {
            if let Some(progress) = PhaseProgress::from_text(&status.value) {
                if profile.is_strict()
                    || progress == PhaseProgress::Done
                    || is_about_current_phase(&status.value, state)
                {
                    stated.progress = Some(Spanned::new(progress, status.span.clone()));
                }
                break;
            }
        }
        if profile.is_strict() {
            return stated;
        }

        // A closed milestone, or a `Phase:` line that says done, outranks the status.
        statuses.push(phase_line);
        if let Some(closing) = statuses.iter().flatten().find(|text| closes_milestone(&text.value)) {
            stated.milestone_end = Some(closing.span.clone());
            stated.progress = Some(Spanned::new(PhaseProgress::Done, closing.span.clone()));
        } else if let Some(line) = phase_line
            && progress_of_phase_line(&line.value) == Some(PhaseProgress::Done)
        {
            stated.progress = Some(Spanned::new(PhaseProgress::Done, line.span.clone()));
        }
        if let Some(line) = status_line
            && closes_phase(&line.value, state.current_phase())
        {
            stated.phase_end = Some(line.span.clone());
        } else if let Some(line) = phase_line
            && closing_progress(&line.value) == Some(PhaseProgress::Done)
        {
            stated.phase_end = Some(line.span.clone());
        }
        stated.executing = match (&stated.progress, phase_line) {
            (Some(progress), _) if progress.value == PhaseProgress::Active => Some(progress.span.clone()),
            (Some(progress), _) if progress.value.is_finished() => None,
            (_, Some(line)) if words::says(&line.value, &["executing", "in progress"]) => Some(line.span.clone()),
            _ => None,
        };
        stated
    }

    pub fn is(&self, progress: PhaseProgress) -> bool {
        self.progress.as_ref().is_some_and(|stated| stated.value == progress)
    }

    pub fn is_milestone_closed(&self) -> bool {
        self.milestone_end.is_some()
    }
}

/// `Ready to plan phase 3` is about the next phase, and `2 of 5 phases complete` is about the milestone.
fn is_about_current_phase(status: &str, state: &StateFile) -> bool {
    let counts_phases = falls_short(status) && words::says(status, &["phases"]);
    !counts_phases && !looks_ahead(status, state.current_phase())
}

fn closes_milestone(text: &str) -> bool {
    words::after_each(text, &["milestone", "milestones"]).any(calls_milestone_finished)
        || (words::says(text, &["all phases complete", "all phases completed"]) && !falls_short(text))
        || words::says(text, &["awaiting next milestone"])
        || words::strip_any(words::skip_symbols(text), &["shipped", "archived"]).is_some()
}

/// Reads the words after `milestone`. In "milestone 2 in progress, phase 3 complete" only the phase is complete.
fn calls_milestone_finished(text: &str) -> bool {
    const MOST_WORDS: usize = 12;
    /// A milestone that is only `done` or `verified` has still to be closed.
    const FINISHED: &[&str] = &["complete", "completed", "shipped", "closed", "archived"];
    /// `Milestone roadmap complete` opens one.
    const FIRST_STEPS: &[&str] = &["roadmap", "research", "requirements", "planning"];
    for tail in words::tails(text).take(MOST_WORDS) {
        if let Some(rest) = words::strip_any(tail, FINISHED) {
            return !falls_short(words::before(text, rest));
        }
        let after_step = words::strip_any(tail, FIRST_STEPS).unwrap_or_default().trim_start();
        let after_other_topic = words::strip_any(tail, &["phase", "plan", "plans", "in progress", "not", "started"]);
        if after_other_topic.is_some() || words::strip_any(after_step, FINISHED).is_some() {
            return false;
        }
    }
    false
}

/// Recognises `Complete`, `Phase complete` or `Phase 2 complete`, but not `Research complete` or `Completed 02-01`.
fn closes_phase(status: &str, current: Option<&PhaseId>) -> bool {
    let Some(rest) = words::strip_phrase(words::skip_symbols(status), "phase") else {
        return PhaseProgress::from_bare_text(status) == Some(PhaseProgress::Done);
    };
    let rest = match PhaseId::strip(rest.trim_start()) {
        Some((id, _)) if Some(&id) != current => return false,
        Some((_, rest)) => rest,
        None => rest,
    };
    PhaseProgress::strip(words::skip_symbols(rest)).is_some_and(|(progress, _)| progress == PhaseProgress::Done)
}

/// Returns the status that ends `2 (Import) — COMPLETE`. `2 — research complete` has none.
pub fn closing_progress(phase_line: &str) -> Option<PhaseProgress> {
    let outside = words::without_parentheses(phase_line);
    let last = outside.rsplit(['—', '–', '-', ':']).next().unwrap_or_default();
    PhaseProgress::from_bare_text(last)
}

/// Tells whether a status is about other phases only, or about what comes after the current one.
pub fn looks_ahead(status: &str, current: Option<&PhaseId>) -> bool {
    let mut named = PhaseId::mentions(status).map(|(id, _)| id).peekable();
    let names_only_others = named.peek().is_some() && named.all(|id| Some(&id) != current);
    let verbs = ["plan", "planning", "discuss", "discussing", "execute", "executing"];
    names_only_others
        || words::after_each(status, &verbs).map(str::trim_start).any(|object| {
            words::strip_any(object, &["next", "the next", "for next"]).is_some() || Version::strip(object).is_some()
        })
}

/// The label is put back, since the `2 of 5` of `Phase: 2 of 5 complete` is no share of the work.
fn progress_of_phase_line(value: &str) -> Option<PhaseProgress> {
    PhaseProgress::from_text(&format!("phase {}", words::without_parentheses(value)))
}
