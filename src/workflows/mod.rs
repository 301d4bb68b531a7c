//! The list of workflows, and the rules that follow from it.

pub mod bmad;
pub mod board;
pub mod flywheel;
pub mod marshall;
pub mod planning;
pub mod specs;

use std::cmp::Reverse;

use crate::policy::UNUSED_IGNORE;
use crate::report::text::listed;
use crate::report::{CHECK_BLOCKED, FILE_UNREADABLE, MERGE_CONFLICT_MARKER, Rule};
use crate::workflow::{About, Registered, TARGET_FAILED, branch_rules, register};

/// In the order in which a report lists the targets of one directory.
pub static WORKFLOWS: &[Registered] = &[
    register::<marshall::Scan>(),
    register::<planning::Planning>(),
    register::<board::folder::Board>(),
    register::<flywheel::Flywheel>(),
    register::<bmad::Bmad>(),
    register::<specs::SpecKit>(),
    register::<specs::Kiro>(),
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
    for Registered { about, .. } in WORKFLOWS {
        for &rule in about.rules.iter().copied().flatten().chain(about.command_rules) {
            let (name, title) = family_of(rule, about);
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
fn family_of(rule: &'static Rule, about: &About) -> (&'static str, String) {
    let mut titles = Vec::new();
    for Registered { about, .. } in WORKFLOWS {
        if about.rules.iter().any(|group| group.contains(&rule)) {
            titles.push(about.title);
        }
    }
    if titles.len() > 1 {
        ("common", listed(&titles))
    } else {
        (about.name, about.title.to_owned())
    }
}

pub fn rules() -> Vec<&'static Rule> {
    families().into_iter().flat_map(|family| family.rules).collect()
}
