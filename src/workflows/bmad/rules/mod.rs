//! BMAD's rules report contradictions, never departures from its template, which few projects keep to.

mod drift;
mod epics;
mod tracker_file;
mod unread;
pub mod untracked;

use super::sprint::Sprint;
use crate::report::{Finding, Rule};

pub const RULES: &[&Rule] = &[
    &drift::STORY_BEHIND_TRACKER,
    &drift::TRACKER_BEHIND_STORY,
    &epics::EPIC_DONE_EARLY,
    &epics::EPIC_BEHIND_STORIES,
    &tracker_file::TRACKER_INVALID_YAML,
    &tracker_file::TRACKER_UNREADABLE,
    &untracked::STORY_UNTRACKED,
    &unread::STORY_STATUS_UNREAD,
];

pub fn check(sprint: &Sprint) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &sprint.unreadable {
        findings.push(Finding::unreadable(&file.path, &file.cause));
    }
    let Some(tracker) = &sprint.tracker else {
        return findings;
    };
    if let Some(blocked) = tracker_file::check_blocked(sprint, tracker) {
        // The files near some other method's tracker are none of ours, readable or not.
        if sprint.syntax.is_of_other_method() {
            findings.clear();
        }
        findings.push(blocked);
        return findings;
    }
    findings.extend(tracker_file::check(sprint, tracker));

    let pairs = sprint.pairs();
    findings.extend(tracker_file::stories_not_found(tracker, &pairs));
    for file in pairs.iter().flat_map(|pair| &pair.files) {
        findings.extend(file.conflict.clone().map(Finding::merge_conflict));
    }
    findings.extend(pairs.iter().filter_map(|pair| drift::story_behind(tracker, pair)));
    findings.extend(pairs.iter().filter_map(|pair| drift::tracker_behind(tracker, pair)));
    findings.extend(epics::check(tracker, &sprint.stories, &pairs));
    findings.extend(untracked::check(tracker, &sprint.stories, &pairs));
    findings.extend(pairs.iter().filter_map(|pair| unread::check(tracker, pair)));
    findings
}
