//! Status words and marks: how far a phase is, and how a piece of work ended.

use std::fmt;

use crate::text::item::split_checkbox;
use crate::text::remark::describes_next_word;
use crate::text::vocabulary::{self, Meaning, OwnStage, WrittenStatus, strip_short_of_done};
use crate::text::words;
use crate::workflows::planning::model::id::PhaseId;

/// How far a phase is, in the order of progress. Where one phase has several, the last wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PhaseProgress {
    Unstarted,
    Planned,
    Active,
    Blocked,
    Built,
    Done,
    Dropped,
}

const UNVERIFIED: &[&str] = &[
    "ready for verification",
    "pending verification",
    "awaiting verification",
    "not verified",
    "not yet verified",
];
/// Here it is a check of the work that is pending, and not the work.
const CHECK_PENDING: &[&str] = &[
    "verification pending",
    "uat pending",
    "checkpoint pending",
    "pending uat",
    "pending checkpoint",
    "pending human verification",
    "pending manual verification",
];

/// Only these workflows name these stages of a phase. They come before the common words.
const OWN_STAGES: &[(PhaseProgress, &[&str])] = &[
    (PhaseProgress::Built, UNVERIFIED),
    (
        PhaseProgress::Unstarted,
        &[
            "not planned",
            "not yet planned",
            "ready to plan",
            "discussed",
            "discussing",
        ],
    ),
    (PhaseProgress::Planned, &["planning", "planned", "ready to execute"]),
    (
        PhaseProgress::Active,
        &["building", "executing", "needs fixes", "paused"],
    ),
    (
        PhaseProgress::Planned,
        &["not executed", "not yet executed", "not built", "not yet built"],
    ),
    (
        PhaseProgress::Built,
        &["built", "executed", "reviewing", "in review", "verifying"],
    ),
    (PhaseProgress::Done, &["archived"]),
];

impl PhaseProgress {
    /// Reads the earliest status word, so `Planning complete` is planned. A text with no such word is read by its marks.
    pub fn from_text(text: &str) -> Option<Self> {
        let text = vocabulary::after_strike(text);
        let progress = if let Some((progress, _)) = Self::first_word(text) {
            progress
        } else if let Some(progress) = Self::from_marks(text) {
            progress
        } else if words::says(text, &["gap closure"]) {
            Self::Active
        } else {
            return None;
        };
        match progress {
            Self::Done if words::says(text, UNVERIFIED) || awaits_check(text) => Some(Self::Built),
            Self::Unstarted if awaits_check(text) => Some(Self::Active),
            Self::Done if closes_only_a_wave(text) => Some(Self::Active),
            _ => Some(progress),
        }
    }

    /// Returns the earliest status word, with its spelling.
    pub fn first_word(text: &str) -> Option<(Self, &str)> {
        let start = words::skip_symbols(text);
        for tail in phrase_starts(text) {
            let Some((progress, rest)) = Self::strip(tail) else {
                continue;
            };
            if tail.len() == start.len() || progress == Self::Built || !vocabulary::starts_with_everyday_word(tail) {
                return Some((progress, words::before(tail, rest)));
            }
        }
        None
    }

    /// Returns the progress of the status word that `text` starts with, and the rest.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        for (progress, phrases) in OWN_STAGES {
            if let Some(rest) = words::strip_any(text, phrases) {
                return Some((*progress, rest));
            }
        }
        let (meaning, rest) = Meaning::strip(text)?;
        if vocabulary::starts_with_everyday_word(text) && describes_next_word(words::before(text, rest), rest) {
            return None;
        }
        Some((Self::meant_by(meaning)?, rest))
    }

    fn meant_by(meaning: Meaning) -> Option<Self> {
        match meaning {
            Meaning::NotStarted => Some(Self::Unstarted),
            Meaning::UnderWay => Some(Self::Active),
            Meaning::Blocked => Some(Self::Blocked),
            Meaning::Done => Some(Self::Done),
            Meaning::Dropped => Some(Self::Dropped),
            Meaning::Unknown => None,
        }
    }

    /// Reads a text that is one status word or mark, and says nothing else.
    pub fn from_bare_text(text: &str) -> Option<Self> {
        match Self::strip(words::skip_symbols(text)) {
            Some((progress, rest)) => words::skip_symbols(rest).is_empty().then_some(progress),
            None if words::skip_symbols(text).is_empty() => Self::from_marks(text),
            None => None,
        }
    }

    /// Reads the first checkbox or status emoji in the text.
    pub fn from_marks(text: &str) -> Option<Self> {
        for (offset, mark) in text.char_indices() {
            let progress = match mark {
                // `string[]` is no checkbox.
                '[' if text[..offset].ends_with(char::is_alphanumeric) => None,
                '[' => Self::strip_checkbox(&text[offset..]).map(|(progress, _)| progress),
                _ => Self::from_mark(mark),
            };
            if progress.is_some() {
                return progress;
            }
        }
        None
    }

    pub fn from_mark(mark: char) -> Option<Self> {
        Self::meant_by(Meaning::of_mark(mark)?)
    }

    /// Returns the progress that the checkbox at the start of `text` stands for, and the rest.
    pub fn strip_checkbox(text: &str) -> Option<(Self, &str)> {
        let (mark, rest) = split_checkbox(text)?;
        match mark.trim() {
            "x" | "X" => Some((Self::Done, rest)),
            "~" => Some((Self::Dropped, rest)),
            "" => Some((Self::Unstarted, rest)),
            _ => None,
        }
    }

    /// Tells whether it is done or dropped, so that no more work is expected.
    pub fn is_finished(self) -> bool {
        self >= Self::Done
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unstarted => "unstarted",
            Self::Planned => "planned",
            Self::Active => "active",
            Self::Blocked => "blocked",
            Self::Built => "built",
            Self::Done => "done",
            Self::Dropped => "dropped",
        }
    }
}

/// The text completes "phase 2 is ...".
impl fmt::Display for PhaseProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Unstarted => "not started",
            Self::Planned => "only planned",
            Self::Active => "in progress",
            other => other.as_str(),
        })
    }
}

/// Returns the start of each word, but for numbers that are no share of the work: `Phase 2 of 5 complete`, `2026/01/09`.
fn phrase_starts(text: &str) -> impl Iterator<Item = &str> {
    words::tails(text).filter(|tail| {
        let before = words::before(text, tail);
        let continues_name =
            || before.ends_with(['/', '.']) || words::strip_suffix(before.trim_end(), "phase").is_some();
        !(words::starts_with_digit(tail) && continues_name())
    })
}

/// `UAT pending` awaits a check. `Pending UAT of phase 1` names a check that this phase only waits for.
fn awaits_check(text: &str) -> bool {
    words::says(text, CHECK_PENDING) && PhaseId::mentions(text).next().is_none()
}

/// `Wave 1 complete` closes only a wave, unlike `Wave 2 of 2 complete` and `Wave 2 done, phase complete`.
fn closes_only_a_wave(text: &str) -> bool {
    let after_wave = words::strip_phrase(words::skip_symbols(text), "wave").unwrap_or_default();
    let Some((_, after_number)) = words::number(after_wave.trim_start()) else {
        return false;
    };
    match PhaseProgress::strip(words::skip_symbols(after_number)) {
        Some((PhaseProgress::Done, rest)) => !says_done(rest),
        _ => false,
    }
}

/// Tells whether a done word stands anywhere in the text.
pub fn says_done(text: &str) -> bool {
    let mut tails = words::tails(text).filter(|tail| !vocabulary::starts_with_everyday_word(tail));
    tails.any(|tail| matches!(PhaseProgress::strip(tail), Some((PhaseProgress::Done, _))))
}

/// Tells whether the text has a done word, and takes it back.
pub fn falls_short(text: &str) -> bool {
    phrase_starts(text).any(|tail| strip_short_of_done(tail).is_some())
}

/// Tells whether it names only a stage that every phase passes through, so that nothing is lost with it:
/// `Planning complete`, `In progress (1/2 plans)`. `Reopened`, `Partial` and `Pending phase 3` are someone's judgement.
pub fn is_routine_stage(text: &str) -> bool {
    const AT_WORK: &[&str] = &[
        "in progress",
        "wip",
        "building",
        "executing",
        "active",
        "started",
        "ongoing",
    ];
    const FILLER: &[&str] = &["gap closure", "plan", "plans", "phase", "wave", "of", "in"];
    /// A greater number is part of a date.
    const MOST_PLANS: u64 = 99;
    let is_blocked_mark = |mark| PhaseProgress::from_mark(mark) == Some(PhaseProgress::Blocked);
    let has_warning = text.contains(['#', '?', '!', '⚠', '~']) || text.contains(is_blocked_mark);
    if has_warning || words::says(text, UNVERIFIED) || PhaseId::mentions(text).next().is_some() {
        return false;
    }
    let mut rest = words::skip_symbols(text);
    while !rest.is_empty() {
        let after = match (PhaseProgress::strip(rest), words::number(rest)) {
            (_, Some((count, after))) if count <= MOST_PLANS => Some(after),
            (Some((PhaseProgress::Blocked | PhaseProgress::Dropped, _)), _) => None,
            (Some((PhaseProgress::Active, _)), _) => words::strip_any(rest, AT_WORK),
            (Some((_, after)), _) => Some(after),
            (None, _) => words::strip_any(rest, FILLER),
        };
        let Some(after) = after else { return false };
        rest = words::skip_symbols(after);
    }
    true
}

/// How a plan or a verification ended, by its own status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportedOutcome {
    Succeeded,
    /// It is partial, or awaits someone.
    Open,
    Gaps,
    /// It is blocked, halted or failed.
    Stopped,
    Unknown,
}

/// Only these workflows name these endings, or tell them apart.
const OWN_OUTCOMES: &[OwnStage<ReportedOutcome>] = &[
    (
        ReportedOutcome::Succeeded,
        Meaning::Done,
        &[
            "pass",
            "passed",
            "approved",
            "success",
            "successful",
            "archived",
            "all success criteria met",
        ],
    ),
    (ReportedOutcome::Gaps, Meaning::UnderWay, &["gaps"]),
    (
        ReportedOutcome::Stopped,
        Meaning::Blocked,
        &["blocked", "halted", "failed", "fail"],
    ),
    (
        ReportedOutcome::Open,
        Meaning::Blocked,
        &["aborted", "stopped", "interrupted"],
    ),
];

impl ReportedOutcome {
    pub fn from_status(written: &str) -> Self {
        let status = WrittenStatus::read_with(written, OWN_OUTCOMES);
        let current = vocabulary::after_strike(written);
        if let Some(outcome) = status.stage.filter(|outcome| *outcome != Self::Succeeded) {
            return outcome;
        }
        // A verification that awaits a person says `human_needed`.
        let awaits_someone = words::says(current, &["needed", "needs", "required"]);
        if status.meaning.is_owed() || awaits_someone || vocabulary::has_reservation(current) || falls_short(current) {
            return Self::Open;
        }
        if status.meaning == Meaning::Done {
            return Self::Succeeded;
        }
        if words::says(current, &["checkpoint", "testing", "diagnosed"]) {
            return Self::Open;
        }
        match PhaseProgress::first_word(current) {
            Some((progress, _)) if progress < PhaseProgress::Built => Self::Open,
            Some((PhaseProgress::Done, word)) if names_all_the_work(words::before(current, word)) => Self::Succeeded,
            _ => Self::Unknown,
        }
    }
}

/// `All 3 tasks`, `3/3` and `Plan 2` name all the work. `Task 1` and `Backend` name a part of it.
fn names_all_the_work(subject: &str) -> bool {
    const WHOLE: &[&str] = &["all", "plan", "phase", "execution", "fully", "successfully", "of"];
    let is_whole = words::says(subject, WHOLE) || subject.contains(['/', '%']);
    let is_understood = |tail| {
        let is_known_word =
            words::strip_any(tail, WHOLE).is_some() || words::strip_any(tail, &["tasks", "plans"]).is_some();
        is_known_word || words::starts_with_digit(tail)
    };
    is_whole && words::tails(subject).all(is_understood)
}
