//! Reads what a written status means. These words mean the same in every workflow.

use super::words::{self, before, skip_symbols, strip_any, strip_phrase};

/// What a status says of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    NotStarted,
    UnderWay,
    /// The work waits or has failed. It is still owed.
    Blocked,
    Done,
    /// The work will not be done here.
    Dropped,
    /// The status is not understood, so it proves nothing.
    Unknown,
}

#[rustfmt::skip]
const DONE: &[&str] = &[
    "done", "complete", "completed", "finished", "shipped", "closed", "resolved", "fixed", "verified", "delivered",
    "deployed", "released",
];
#[rustfmt::skip]
const NOT_STARTED: &[&str] = &[
    "not started", "not yet started", "unstarted", "pending", "todo", "to do", "open", "backlog", "planned", "queued",
    "tbd",
];
#[rustfmt::skip]
const UNDER_WAY: &[&str] = &[
    "in progress", "inprogress", "wip", "work in progress", "started", "ongoing", "underway", "under way", "doing",
    "active", "partial", "partially", "incomplete", "unfinished", "reopened", "re opened", "reverted", "in review",
];
#[rustfmt::skip]
const BLOCKED: &[&str] = &[
    "blocked", "on hold", "paused", "waiting", "awaiting", "stalled", "stuck", "halted", "failed",
];
#[rustfmt::skip]
pub(super) const DROPPED: &[&str] = &[
    "deferred", "postponed", "skipped", "cancelled", "canceled", "superseded", "dropped", "abandoned", "descoped",
    "de scoped", "out of scope", "obsolete", "waived", "won't do", "wontdo", "will not do", "won't fix", "wontfix",
    "n/a", "not applicable", "not needed", "no longer needed",
];
/// These are as often part of an item's own sentence: `Check that old files are removed`.
pub(super) const DROPPED_IF_SET_OFF: &[&str] = &[
    "removed",
    "deprecated",
    "withdrawn",
    "moved to",
    "defer to",
    "not required",
];
/// These are everyday words too, so in the middle of a sentence they are no status: `Tests for the closed beta`.
#[rustfmt::skip]
const EVERYDAY: &[&str] = &[
    "closed", "resolved", "fixed", "delivered", "deployed", "released", "to do", "open", "backlog", "queued", "started",
    "ongoing", "doing", "active", "waiting", "awaiting", "stuck", "failed", "obsolete", "n/a", "not applicable",
    "not needed", "no longer needed",
];

const COMMON: &[(Meaning, &[&str])] = &[
    (Meaning::Done, DONE),
    (Meaning::NotStarted, NOT_STARTED),
    (Meaning::UnderWay, UNDER_WAY),
    (Meaning::Blocked, BLOCKED),
    (Meaning::Dropped, DROPPED),
    (Meaning::Dropped, DROPPED_IF_SET_OFF),
];

/// Each of these takes back a done word that follows it.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "not", "never", "isn't", "almost", "near", "nearly", "close to", "substantially", "mostly", "largely", "partly",
    "partially", "half", "being", "cannot be", "to be", "yet to be", "will be",
];
/// These may stand between the two, as in `not yet fully done` and `2 of 3 plans done`.
const BETWEEN: &[&str] = &[
    "yet", "fully", "quite", "been", "all", "marked", "as", "plan", "plans", "tasks", "phases", "waves",
];
/// Each of these takes back a done word that precedes it, as does a word for work that is blocked or under way.
#[rustfmt::skip]
const RESERVATIONS: &[&str] = &[
    "except", "but", "apart from", "pending", "awaits", "ready for", "with gaps", "not started", "todo", "failing",
    "not yet", "not tested", "untested", "unverified", "remaining", "outstanding", "rolled back", "partly",
];

/// These are no reservations. They tell when the work began, that its result is in use, or what comes after it.
const HARMLESS: &[&str] = &[
    "started",
    "active",
    "ready for phase",
    "ready for plan",
    "ready for next",
];

impl Meaning {
    /// Goes by the start of a status: `In progress, step 1 done` is under way.
    pub fn of(written: &str) -> Self {
        WrittenStatus::read(written).meaning
    }

    pub fn of_mark(mark: char) -> Option<Self> {
        match mark {
            '✅' | '✓' | '✔' | '☑' => Some(Self::Done),
            '🚧' | '🔄' => Some(Self::UnderWay),
            '⬜' | '☐' => Some(Self::NotStarted),
            '❌' | '✗' | '✘' | '⛔' | '🛑' | '⏸' => Some(Self::Blocked),
            _ => None,
        }
    }

    /// Returns the meaning of the words that `text` starts with, and the rest. It heeds no mark and no later hedge.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        if let Some(short) = strip_short_of_done(text) {
            return Some(short);
        }
        // Dates and counts are many of the words that are asked about, and no phrase starts as they do.
        if words::starts_with_digit(text) {
            return None;
        }
        for (meaning, phrases) in COMMON {
            if let Some(rest) = strip_any(text, phrases) {
                return Some((*meaning, rest));
            }
        }
        None
    }

    /// Whether the work is known to be still to do.
    pub fn is_owed(self) -> bool {
        matches!(self, Self::NotStarted | Self::UnderWay | Self::Blocked)
    }
}

/// A workflow's own stage, what it means to every other workflow, and the phrases that name it.
pub type OwnStage<S> = (S, Meaning, &'static [&'static str]);

/// A status as someone wrote it, taken apart.
#[derive(Clone, Copy, Debug)]
pub struct WrittenStatus<'a, S = ()> {
    /// This is what the whole status says: `Done except the docs` is under way.
    pub meaning: Meaning,
    /// This is what its first words or its mark say, before the rest takes anything back.
    pub stated: Meaning,
    /// This is the workflow's own stage, if its first words name one.
    pub stage: Option<S>,
    /// The remark follows those words.
    pub remark: &'a str,
    /// A bare status is a known word or mark and nothing else, so replacing it loses no text.
    pub is_bare: bool,
}

impl<'a> WrittenStatus<'a> {
    pub fn read(written: &'a str) -> Self {
        Self::read_with(written, &[])
    }
}

impl<'a, S: Copy> WrittenStatus<'a, S> {
    /// Reads a status that may name one of a workflow's stages. The longest phrase wins, and in a tie the workflow's.
    pub fn read_with(written: &'a str, stages: &[OwnStage<S>]) -> Self {
        let current = after_strike(written);
        let (mark, start) = strip_marks(current);
        let mut status = Self {
            meaning: Meaning::Unknown,
            stated: Meaning::Unknown,
            stage: None,
            remark: start,
            is_bare: false,
        };
        if let Some((meaning, rest)) = Meaning::strip(start) {
            status.stated = meaning;
            status.remark = rest;
        }
        for (stage, meaning, phrases) in stages {
            let Some(rest) = strip_any(start, phrases) else {
                continue;
            };
            if rest.len() <= status.remark.len() {
                status.stated = *meaning;
                status.stage = Some(*stage);
                status.remark = rest;
            }
        }
        if status.stated == Meaning::Unknown {
            status.stated = mark.unwrap_or(Meaning::Unknown);
        }
        let is_contradicted = status.stated == Meaning::Done && mark.is_some_and(Meaning::is_owed);
        if is_contradicted || offers_choices(status.remark) {
            return Self {
                stated: Meaning::Unknown,
                stage: None,
                remark: start,
                ..status
            };
        }
        let is_hedged = status.stated == Meaning::Done && has_reservation(status.remark);
        status.meaning = if is_hedged { Meaning::UnderWay } else { status.stated };
        let says_no_more = current.len() == written.len() && skip_symbols(status.remark).is_empty();
        status.is_bare = says_no_more && !is_hedged && status.meaning != Meaning::Unknown;
        status
    }

    /// Whether it starts as done, and goes on to say otherwise.
    pub fn is_hedged(&self) -> bool {
        self.meaning != self.stated
    }
}

/// Skips the former statuses that are struck out, as in `~~Open~~ Done`.
pub fn after_strike(written: &str) -> &str {
    let mut current = written;
    while let Some((lead, rest)) = current.split_once("~~") {
        match rest.split_once("~~") {
            Some((_, after)) if skip_symbols(lead).is_empty() => current = after,
            _ => break,
        }
    }
    current
}

/// Returns the meaning of the box or mark before the first word, and the text from that word on.
fn strip_marks(text: &str) -> (Option<Meaning>, &str) {
    let start = skip_symbols(text);
    let lead = before(text, start);
    if let Some(rest) = words::strip_prefix(start, "x]")
        && lead.ends_with('[')
    {
        return (Some(Meaning::Done), skip_symbols(rest));
    }
    if lead.contains("[ ]") {
        return (Some(Meaning::NotStarted), start);
    }
    (lead.chars().find_map(Meaning::of_mark), start)
}

/// A template's `Open | In Progress | Done` was never filled in. `Open | blocked on legal` offers no choice.
fn offers_choices(remark: &str) -> bool {
    if !before(remark, skip_symbols(remark)).contains('|') {
        return false;
    }
    let mut statuses = remark.split('|').map(skip_symbols).filter_map(Meaning::strip);
    statuses.any(|(_, rest)| skip_symbols(rest).is_empty())
}

/// Whether a remark says that some of the work is left: `except the docs`, `(UAT pending)`, but not `0 failed`.
pub fn has_reservation(remark: &str) -> bool {
    if remark.starts_with('?') || remark.chars().filter_map(Meaning::of_mark).any(Meaning::is_owed) {
        return true;
    }
    for tail in words::tails(remark) {
        let is_reservation = strip_any(tail, RESERVATIONS).is_some()
            || matches!(Meaning::strip(tail), Some((Meaning::UnderWay | Meaning::Blocked, _)));
        if !is_reservation || strip_any(tail, HARMLESS).is_some() {
            continue;
        }
        let lead = before(remark, tail).trim_end();
        let previous = lead.rsplit([' ', '(']).next().unwrap_or_default();
        if !words::is_among(previous, &["0", "no", "none", "nothing", "zero"]) {
            return true;
        }
    }
    false
}

/// Whether `text` starts with a status word that is an everyday word too.
pub fn starts_with_everyday_word(text: &str) -> bool {
    strip_any(text, EVERYDAY).is_some() || strip_any(text, DROPPED_IF_SET_OFF).is_some()
}

/// Strips a done word that is negated or partial: `not completed`, `almost done`, `50% complete`, `1/3 plans done`.
pub fn strip_short_of_done(text: &str) -> Option<(Meaning, &str)> {
    let (meaning, rest) = match strip_any(text, QUALIFIERS) {
        Some(rest) => (Meaning::UnderWay, rest),
        None => strip_share(text)?,
    };
    let is_gap = |c: char| c.is_whitespace() || "*_-".contains(c);
    let mut rest = rest.trim_start_matches(is_gap);
    while let Some(after) = strip_any(rest, BETWEEN) {
        rest = after.trim_start_matches(is_gap);
    }
    let rest = strip_any(rest, DONE).or_else(|| strip_any(rest, &["passed", "archived"]))?;
    Some((meaning, rest))
}

/// Strips `50%`, `1/3` or `1 of 3`, if that is less than all.
pub fn strip_share(text: &str) -> Option<(Meaning, &str)> {
    let (part, mut rest) = words::number(text)?;
    if let Some((_, after_decimals)) = rest.strip_prefix('.').and_then(words::number) {
        rest = after_decimals;
    }
    rest = rest.trim_start();
    let (total, rest) = if let Some(after) = rest.strip_prefix('%') {
        (100, after)
    } else if let Some(after) = rest.strip_prefix('/') {
        words::number(after.trim_start())?
    } else {
        words::number(strip_phrase(rest, "of")?.trim_start())?
    };
    match part {
        _ if part >= total => None,
        0 => Some((Meaning::NotStarted, rest)),
        _ => Some((Meaning::UnderWay, rest)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_means_what_it_starts_with_unless_it_takes_that_back() {
        let table: [(Meaning, &[&str]); 6] = [
            (
                Meaning::Done,
                &[
                    "Done",
                    "**Completed** 2026-01-09",
                    "✅",
                    "[x] Shipped",
                    "~~Open~~ Closed",
                ],
            ),
            (
                Meaning::NotStarted,
                &["Pending", "not_started", "TODO", "[ ]", "0/3 plans complete"],
            ),
            (
                Meaning::UnderWay,
                &[
                    "WIP",
                    "in-progress, 1 done",
                    "not complete",
                    "Done except X",
                    "Done?",
                    "50% done",
                ],
            ),
            (Meaning::Blocked, &["Blocked", "On hold", "awaiting-operator", "❌"]),
            (Meaning::Dropped, &["Won’t do", "❌ Cancelled", "N/A", "out-of-scope"]),
            (
                Meaning::Unknown,
                &[
                    "",
                    "bloqueado",
                    "~~Done~~",
                    "[ ] Done",
                    "❌ Done",
                    "Open | Done",
                    "Doner",
                ],
            ),
        ];
        for (meaning, statuses) in table {
            for status in statuses {
                assert_eq!(Meaning::of(status), meaning, "{status}");
            }
        }
        assert_eq!(Meaning::of("Complete (12 passed, 0 failed)"), Meaning::Done);
    }

    #[test]
    fn only_a_word_or_mark_alone_is_bare() {
        for status in ["Done", "✅ **Done**.", "✅"] {
            assert!(WrittenStatus::read(status).is_bare, "{status}");
        }
        for status in ["Done (Ana)", "~~Open~~ Done", "Done?", "完了", ""] {
            assert!(!WrittenStatus::read(status).is_bare, "{status}");
        }
    }

    #[test]
    fn the_longest_phrase_wins() {
        let stages: &[OwnStage<u8>] = &[(1, Meaning::UnderWay, &["done in dev"]), (2, Meaning::Done, &["in"])];
        assert_eq!(WrittenStatus::read_with("Done in dev", stages).stage, Some(1));
        assert_eq!(WrittenStatus::read_with("In progress", stages).stage, None);
    }
}
