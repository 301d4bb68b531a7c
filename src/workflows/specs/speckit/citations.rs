//! Reports the stories and requirements that tasks name and the spec lacks.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::spec::{Spec, functional_ids};
use crate::report::text::listed;
use crate::report::{CappedFindings, Finding, List, Location, Rule, Severity};
use crate::text::words::{self, range_in};
use crate::workflows::specs::rules::unknown_requirement;
use crate::workflows::specs::task::TaskList;

pub static STORY_UNKNOWN: Rule = Rule {
    id: "story_unknown",
    severity: Severity::Warning,
    naming_keys: &["target"],
    summary: "A task serves a user story that the spec does not have.",
    why: "The story was removed or renumbered, or the work was never specified. A story that the spec only mentions \
          is fine, and so are `[US0]` and a spec that does not number its stories.",
    bad: "spec.md:   ### User Story 1 - Ask for a refund\ntasks.md:  - [ ] T003 [US3] Add the form",
    good: "spec.md:   ### User Story 1 - Ask for a refund\ntasks.md:  - [ ] T003 [US1] Add the form",
};

static UNKNOWN_STORIES: List = List {
    key: "target",
    plural: "targets",
    words: |_, labels| {
        let advice = "label the tasks with the stories that they serve, or add the missing stories to spec.md";
        let message = format!("tasks serve {}, but spec.md has none of these stories", listed(labels));
        (message, advice.to_owned())
    },
};

/// Reports each unknown story and requirement once, at the first task that names it and is not waived.
pub fn check(spec: &Spec, list: &TaskList) -> Vec<Finding> {
    let mut findings = CappedFindings::default();
    let mut reported = HashSet::new();
    for task in &list.tasks {
        // This is asked at most once for a task, and only if the task names something unknown.
        let is_waived = LazyCell::new(|| list.is_waived(task));
        for (number, label) in list.sentence_lines(task).flat_map(story_labels) {
            if spec.lacks_story(number) && !*is_waived && reported.insert(label) {
                findings.push(unknown_story(locate(list, label), number, label));
            }
        }
        for (number, id) in list.sentence_lines(task).flat_map(functional_ids) {
            if spec.lacks_functional(number) && !*is_waived && reported.insert(id) {
                let finding = unknown_requirement(locate(list, id), id, "this feature's spec.md does not have it");
                findings.push(finding.severity(Severity::Info));
            }
        }
    }
    findings.into_vec()
}

/// Finds each `[US3]` in a text, and returns its number, and the label without brackets. `[US0]` marks shared work.
fn story_labels(text: &str) -> impl Iterator<Item = (u64, &str)> {
    memchr::memchr_iter(b'[', text.as_bytes()).filter_map(|bracket| {
        let label = &text[bracket + 1..];
        let (number, rest) = words::number(label.strip_prefix("US")?)?;
        (number > 0 && rest.starts_with(']')).then_some((number, words::before(label, rest)))
    })
}

fn locate(list: &TaskList, part: &str) -> Location {
    Location::span(&list.source, range_in(list.source.text(), part))
}

fn unknown_story(location: Location, number: u64, label: &str) -> Finding {
    let message = format!("a task serves {label}, but spec.md has no story {number}");
    let advice = format!("label the task with the story that it serves, or add User Story {number} to spec.md");
    let file = location.path.clone();
    Finding::new(&STORY_UNKNOWN, location, message, advice).member_of(&UNKNOWN_STORIES, file, label)
}
