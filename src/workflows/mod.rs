//! The list of workflows, and the rules that follow from it.

pub mod bmad;
pub mod board;
pub mod flywheel;
pub mod marshall;
pub mod openspec;
pub mod planning;
pub mod specs;

use std::cmp::Reverse;

use crate::contract::{RegisteredWorkflow, TARGET_FAILED, WorkflowInfo, branch_rules, register};
use crate::policy::UNUSED_IGNORE;
use crate::report::text::listed;
use crate::report::{CHECK_BLOCKED, FILE_UNREADABLE, MERGE_CONFLICT_MARKER, Rule};

/// In the order in which a report lists the targets of one directory.
pub static WORKFLOWS: &[RegisteredWorkflow] = &[
    register::<marshall::MarshallScan>(),
    register::<planning::Planning>(),
    register::<board::folder::Board>(),
    register::<flywheel::Flywheel>(),
    register::<bmad::Bmad>(),
    register::<specs::SpecKit>(),
    register::<specs::Kiro>(),
    register::<openspec::OpenSpec>(),
];

/// Rules as `explain` groups them.
pub struct Family {
    pub name: &'static str,
    pub title: String,
    pub rules: Vec<&'static Rule>,
}

/// The workflows, those with the most rules first, and then what they share.
pub fn families() -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    for RegisteredWorkflow { info, .. } in WORKFLOWS {
        for &rule in info.rules.iter().copied().flatten().chain(info.command_rules) {
            let (name, title) = family_of(rule, info);
            match families.iter_mut().find(|family| family.title == title) {
                Some(family) if family.rules.contains(&rule) => {}
                Some(family) => family.rules.push(rule),
                None => families.push(Family {
                    name,
                    title,
                    rules: vec![rule],
                }),
            }
        }
    }
    families.sort_by_key(|family| Reverse(family.rules.len()));
    families.push(Family {
        name: "branch",
        title: "Branches".to_owned(),
        rules: branch_rules(WORKFLOWS),
    });
    let common_rules = vec![
        &FILE_UNREADABLE,
        &MERGE_CONFLICT_MARKER,
        &CHECK_BLOCKED,
        &TARGET_FAILED,
        &UNUSED_IGNORE,
    ];
    families.push(Family {
        name: "common",
        title: "Any workflow".to_owned(),
        rules: common_rules,
    });
    families
}

/// The name and title of a rule's family. A rule that several workflows give is listed once, under all their titles.
fn family_of(rule: &'static Rule, info: &WorkflowInfo) -> (&'static str, String) {
    let mut titles = Vec::new();
    for RegisteredWorkflow { info, .. } in WORKFLOWS {
        if info.rules.iter().any(|group| group.contains(&rule)) {
            titles.push(info.title);
        }
    }
    if titles.len() > 1 {
        ("common", listed(&titles))
    } else {
        (info.name, info.title.to_owned())
    }
}

pub fn rules() -> Vec<&'static Rule> {
    families().into_iter().flat_map(|family| family.rules).collect()
}
