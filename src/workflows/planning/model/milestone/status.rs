//! The status on a milestone's line, told apart from the words of its name.

use super::name::{name_in, strip_status, symbol};
use crate::text::labels::Labelled;
use crate::text::markdown::Line;
use crate::text::vocabulary::{Meaning, has_reservation, strip_short_of_done};
use crate::text::words;
use crate::workflows::planning::model::id::Version;

/// The workflows write these themselves, so they count without punctuation before them: `v1.0 MVP Shipped`.
const CUSTOMARY: &[&str] = &["shipped", "complete", "completed", "archived", "in progress", "planned"];
/// These may follow a status. Any other word makes it the start of a name, as in `Complete Rewrite`.
const AFTER_STATUS: &[&str] = &[
    "milestone",
    "milestones",
    "phase",
    "phases",
    "on",
    "in",
    "at",
    "as",
    "with",
    "and",
];

/// Where a milestone stands, in the order of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MilestoneStage {
    Shipped,
    Current,
    Planned,
}

/// What one line says of a milestone's stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct MilestoneStatus {
    pub stage: Option<MilestoneStage>,
    /// It says both that the milestone has shipped and that work is left.
    pub is_mixed: bool,
    /// It calls the milestone blocked or dropped, which is no stage.
    pub is_blocked_or_dropped: bool,
    /// It has words that may be a status, and are none that we know.
    pub has_unread_words: bool,
}

/// A status word or symbol of a line.
struct StatusMarker<'a> {
    meaning: Meaning,
    written: &'a str,
    is_set_off: bool,
}

impl MilestoneStatus {
    pub fn from_line(line: &str) -> Self {
        let name = name_in(line);
        let remark = if name.is_empty() {
            after_version(line)
        } else {
            &line[words::range_in(line, name).end..]
        };
        let markers = find_markers(line, name);
        let has = |meaning: Meaning| markers.iter().any(|marker| marker.meaning == meaning);
        let stage = stage_of(&markers);
        let starts_done = markers.first().is_some_and(|marker| marker.meaning == Meaning::Done);
        let ends_done = markers
            .last()
            .is_some_and(|marker| marker.meaning == Meaning::Done && marker.is_set_off);
        // `v1.0 Core Done` may be a status, or a name like `Getting Things Done`.
        let name_ends_done = words::tails(name).any(|tail| strip_status(tail) == Some((Meaning::Done, "")));
        Self {
            stage,
            is_mixed: match stage {
                Some(MilestoneStage::Shipped) => has(Meaning::Blocked) || has_reservation(remark),
                _ => starts_done || ends_done,
            },
            is_blocked_or_dropped: has(Meaning::Blocked) || has(Meaning::Dropped),
            has_unread_words: stage.is_none() && (name_ends_done || says_more_than_numbers(remark)),
        }
    }

    /// Reads a line such as `**Status:** Complete`.
    pub fn from_status_line(line: &Line) -> Option<Self> {
        let labelled = Labelled::parse(line.text)?;
        (line.is_prose() && labelled.is("status")).then(|| Self::from_line(labelled.value))
    }

    pub fn is_shipped(self) -> bool {
        self.stage == Some(MilestoneStage::Shipped)
    }

    /// Tells whether it says that the milestone is under way or yet to come.
    pub fn is_open(self) -> bool {
        matches!(self.stage, Some(MilestoneStage::Current | MilestoneStage::Planned))
    }
}

fn stage_of(markers: &[StatusMarker]) -> Option<MilestoneStage> {
    let (first, stage) = markers.iter().find_map(|marker| match marker.meaning {
        Meaning::Done => Some((marker, MilestoneStage::Shipped)),
        Meaning::UnderWay => Some((marker, MilestoneStage::Current)),
        Meaning::NotStarted => Some((marker, MilestoneStage::Planned)),
        _ => None,
    })?;
    // In `started in May, shipped in June` the first word only tells when the work began.
    let tells_start = |marker: &StatusMarker| words::is_among(marker.written, &["started", "planned"]);
    let has_shipped_since = tells_start(first) && markers.iter().any(|marker| marker.meaning == Meaning::Done);
    if stage != MilestoneStage::Shipped && !has_shipped_since {
        return Some(stage);
    }
    match markers
        .iter()
        .find(|marker| marker.meaning == Meaning::UnderWay && !tells_start(marker))
    {
        None => Some(MilestoneStage::Shipped),
        // A shipped line may count the phases that were done, or call the release the current one.
        Some(marker) if words::starts_with_word(marker.written) && !words::says(marker.written, &["in progress"]) => {
            None
        }
        Some(_) => Some(MilestoneStage::Current),
    }
}

/// Lists the statuses of a line from left to right.
fn find_markers<'a>(line: &'a str, name: &str) -> Vec<StatusMarker<'a>> {
    let mut markers = Vec::new();
    for written in line.matches(|c| symbol(c).is_some()) {
        markers.extend(written.chars().find_map(symbol).map(|meaning| StatusMarker {
            meaning,
            written,
            is_set_off: false,
        }));
    }
    let name = words::range_in(line, name);
    let mut read_up_to = 0;
    for tail in words::tails(line) {
        let lead = words::before(line, tail);
        let Some((meaning, rest)) = strip_status(tail) else {
            continue;
        };
        let is_hyphenated = lead
            .strip_suffix('-')
            .is_some_and(|lead| lead.ends_with(char::is_alphabetic));
        if lead.len() < read_up_to || is_hyphenated {
            continue;
        }
        read_up_to = line.len() - rest.len();
        let written = words::before(tail, rest);
        let previous = lead.trim_end().rsplit(' ').next().unwrap_or_default();
        let is_set_off = !previous.ends_with(char::is_alphanumeric) || Version::strip(previous).is_some();
        let is_customary = words::says(written, CUSTOMARY) || strip_short_of_done(tail).is_some();
        let is_status = if is_followed_by_word(rest) {
            is_customary && !name.contains(&lead.len()) && written != "Complete"
        } else {
            is_customary || is_set_off || !written.contains(char::is_lowercase)
        };
        if is_status {
            markers.push(StatusMarker {
                meaning,
                written,
                is_set_off,
            });
        }
    }
    markers.sort_by_key(|marker| words::range_in(line, marker.written).start);
    markers
}

/// Tells whether an ordinary word comes next. In `Complete January 2026` a number follows it, so it is a date.
fn is_followed_by_word(rest: &str) -> bool {
    let Some(next) = rest.strip_prefix(' ') else {
        return false;
    };
    next.starts_with(char::is_alphabetic)
        && words::strip_any(next, AFTER_STATUS).is_none()
        && Version::strip(next).is_none()
        && !words::starts_with_digit(next.split(' ').nth(1).unwrap_or_default())
}

fn after_version(line: &str) -> &str {
    Version::mentions(line)
        .next()
        .map_or(line, |(_, spelling)| &line[words::range_in(line, spelling).end..])
}

/// A remark such as `(Phases 1-4, 12 plans)` states no status.
fn says_more_than_numbers(remark: &str) -> bool {
    for word in remark.split(|c: char| !c.is_alphabetic()) {
        if !word.is_empty() && !words::is_among(word, &["v", "phase", "phases", "plan", "plans", "to", "through"]) {
            return true;
        }
    }
    false
}
