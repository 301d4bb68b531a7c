//! Milestones that have shipped although their headings do not say so.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::line::EntryLine;
use super::outline::MilestoneKey;
use crate::text::markdown::{Line, Markdown};
use crate::text::words;
use crate::workflows::planning::model::id::Version;
use crate::workflows::planning::model::milestone::{MilestoneLabel, MilestoneStatus};

/// Makes history of each milestone that a `Status:` line or the archive calls shipped, unless a phase of it is open.
///
/// `archived` gives the versions that the archive calls shipped. It is asked only where the roadmap does not tell.
pub fn mark_shipped(markdown: &Markdown, entries: &mut [EntryLine], archived: impl FnOnce() -> HashSet<Version>) {
    let mut has_open_phase: HashMap<MilestoneKey, bool> = HashMap::new();
    for entry in entries.iter().filter(|entry| !entry.scope.is_history) {
        if let Some(milestone) = entry.scope.milestone {
            let is_open = entry.progress().is_some_and(|progress| !progress.is_finished());
            *has_open_phase.entry(milestone).or_default() |= is_open;
        }
    }
    has_open_phase.retain(|_, is_open| !*is_open);
    if has_open_phase.is_empty() {
        return;
    }

    let archived = LazyCell::new(archived);
    let lines: Vec<Line> = markdown.lines().collect();
    let declarations: HashSet<usize> = entries.iter().map(|entry| entry.line).collect();
    let mut shipped = HashSet::new();
    for milestone in has_open_phase.into_keys() {
        let Some((opener, below)) = lines[milestone.line() - 1..].split_first() else {
            continue;
        };
        let Some(version) = unmarked_version(opener) else {
            continue;
        };
        let is_introduction = |line: &&Line| line.heading().is_none() && !declarations.contains(&line.number);
        let introduction = below.iter().take_while(is_introduction);
        let mut statuses = introduction.filter_map(MilestoneStatus::from_status_line);
        let is_shipped = match statuses.find(|mark| mark.stage.is_some()) {
            Some(mark) => mark.is_shipped() && !mark.is_mixed,
            None => archived.contains(&version),
        };
        if is_shipped {
            shipped.insert(milestone);
        }
    }
    for entry in entries {
        if let Some(milestone) = entry.scope.milestone {
            entry.scope.is_history |= shipped.contains(&milestone);
        }
    }
}

/// Returns the version of a milestone's heading that states no stage. `## Current Milestone:` has yet to be closed.
fn unmarked_version(opener: &Line) -> Option<Version> {
    let (_, text) = opener.heading()?;
    let label = MilestoneLabel::from_heading(text)?;
    if label.mark.stage.is_some() || words::says(text, &["current milestone"]) {
        return None;
    }
    label.version
}
