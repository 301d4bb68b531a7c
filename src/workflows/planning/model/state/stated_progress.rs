//! How far STATE.md says the current phase is.

use std::ops::Range;

use super::document::StateFile;
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::{PhaseId, Version};
use crate::workflows::planning::model::profile::{Flavor, Profile};
use crate::workflows::planning::model::status::{PhaseProgress, falls_short};

#[derive(Clone, Debug, Default)]
pub struct StatedProgress {
    pub progress: Option<Spanned<PhaseProgress>>,
    /// The words that close the milestone.
    pub milestone_end: Option<Range<usize>>,
    /// The words of the body that close the current phase, and not just a plan or a step of it.
    pub phase_end: Option<Range<usize>>,
    /// The words that say that it is being executed, which may stand on the `Phase:` line alone.
    pub executing: Option<Range<usize>>,
}

impl StatedProgress {
    pub fn read(state: &StateFile, profile: &Profile) -> Self {
        let (body, head) = (state.status_line.as_ref(), state.frontmatter.scalar("status"));
        let statuses = if profile.flavor == Flavor::Towline {
            [head, body]
        } else {
            [body, head]
        };
        let stated = statuses
            .into_iter()
            .flatten()
            .find_map(|text| Some((PhaseProgress::from_text(&text.value)?, text)));
        let spanned = |(progress, text): (PhaseProgress, &Spanned<String>)| Spanned::new(progress, text.span.clone());
        if profile.is_strict() {
            return Self {
                progress: stated.map(spanned),
                ..Self::default()
            };
        }
        let phase_line = state.phase_line.as_ref();
        let closing = statuses
            .into_iter()
            .chain([phase_line])
            .flatten()
            .find(|text| closes_milestone(&text.value));
        let done_line = phase_line.filter(|text| progress_of_phase_line(&text.value) == Some(PhaseProgress::Done));
        let own = stated.filter(|(progress, text)| {
            let counts_phases = falls_short(&text.value) && words::says(&text.value, &["phases"]);
            *progress == PhaseProgress::Done || !(looks_ahead(&text.value, state.current_phase()) || counts_phases)
        });
        let progress = closing
            .or(done_line)
            .map(|text| (PhaseProgress::Done, text))
            .or(own)
            .map(spanned);
        let executing = match &progress {
            Some(progress) if progress.value == PhaseProgress::Active => Some(progress.span.clone()),
            Some(progress) if progress.value.is_finished() => None,
            _ => phase_line
                .filter(|text| words::says(&text.value, &["executing", "in progress"]))
                .map(|text| text.span.clone()),
        };
        let phase_end = body.filter(|text| closes_phase(&text.value, state.current_phase()));
        let done_line = phase_line.filter(|text| closing_progress(&text.value) == Some(PhaseProgress::Done));
        Self {
            progress,
            milestone_end: closing.map(|text| text.span.clone()),
            phase_end: phase_end.or(done_line).map(|text| text.span.clone()),
            executing,
        }
    }

    pub fn is(&self, progress: PhaseProgress) -> bool {
        self.progress.as_ref().is_some_and(|own| own.value == progress)
    }

    pub fn is_milestone_closed(&self) -> bool {
        self.milestone_end.is_some()
    }
}

fn closes_milestone(text: &str) -> bool {
    const NEAR: usize = 12;
    /// A milestone that is only `done` or `verified` has still to be closed.
    const FINISHED: &[&str] = &["complete", "completed", "shipped", "closed", "archived"];
    /// `Milestone roadmap complete` opens one.
    const FIRST_STEPS: &[&str] = &["roadmap", "research", "requirements", "planning"];
    // In "milestone 2 in progress, phase 3 complete" it is not the milestone that is complete.
    let is_finished = |rest: &str| {
        let mut following = words::tails(rest).take(NEAR);
        let verdict = following.find(|tail| {
            words::strip_any(tail, &["phase", "plan", "plans", "in progress", "not", "started"]).is_some()
                || words::strip_any(tail, FIRST_STEPS)
                    .is_some_and(|rest| words::strip_any(rest.trim_start(), FINISHED).is_some())
                || words::strip_any(tail, FINISHED).is_some()
        });
        let end = verdict.and_then(|tail| words::strip_any(tail, FINISHED));
        end.is_some_and(|end| !falls_short(words::before(rest, end)))
    };
    words::after_each(text, &["milestone", "milestones"]).any(is_finished)
        || (words::says(text, &["all phases complete", "all phases completed"]) && !falls_short(text))
        || words::says(text, &["awaiting next milestone"])
        || words::strip_any(words::skip_symbols(text), &["shipped", "archived"]).is_some()
}

/// `Complete`, `Phase complete` or `Phase 2 complete`, but not `Research complete` or `Completed 02-01`.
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

/// The status that ends `2 (Import) — COMPLETE`. `2 — research complete` has none.
pub fn closing_progress(phase_line: &str) -> Option<PhaseProgress> {
    let outside = words::without_parentheses(phase_line);
    let last = outside.rsplit(['—', '–', '-', ':']).next().unwrap_or_default();
    PhaseProgress::from_bare_text(last)
}

/// Whether a status is about other phases only, or about what comes after the current one.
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
