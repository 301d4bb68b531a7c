//! The rules. They report contradictions, never departures from BMAD's template, which few projects keep to.

mod drift;
mod epics;
mod tracker_file;
mod unread;
mod untracked;

use super::sprint::Sprint;
use crate::report::{Finding, Rule};

pub const RULES: &[&Rule] = &[
    &drift::STORY_BEHIND_TRACKER,
    &drift::TRACKER_BEHIND_STORY,
    &epics::EPIC_DONE_EARLY,
    &tracker_file::TRACKER_INVALID_YAML,
    &tracker_file::TRACKER_UNREADABLE,
    &untracked::STORY_UNTRACKED,
    &unread::STORY_STATUS_UNREAD,
];

pub fn check(sprint: &Sprint) -> Vec<Finding> {
    let mut findings: Vec<Finding> = sprint
        .unreadable
        .iter()
        .map(|file| Finding::unreadable(&file.path, &file.cause))
        .collect();
    let Some(tracker) = &sprint.tracker else {
        return findings;
    };
    if let Some(blocked) = tracker_file::blocked(sprint, tracker) {
        // The files near some other method's tracker are none of ours, readable or not.
        if sprint.syntax.is_foreign() {
            findings.clear();
        }
        findings.push(blocked);
        return findings;
    }
    findings.extend(tracker_file::check(sprint, tracker));

    let pairs = sprint.pairs();
    let conflicts = pairs
        .iter()
        .flat_map(|pair| &pair.files)
        .filter_map(|file| file.conflict.clone());
    findings.extend(conflicts.map(Finding::merge_conflict));
    findings.extend(pairs.iter().filter_map(|pair| drift::story_behind(tracker, pair)));
    findings.extend(pairs.iter().filter_map(|pair| drift::tracker_behind(tracker, pair)));
    findings.extend(epics::check(tracker));
    findings.extend(untracked::check(tracker, &sprint.stories, &pairs));
    findings.extend(pairs.iter().filter_map(|pair| unread::check(tracker, pair)));
    findings
}
