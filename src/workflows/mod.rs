//! The list of workflows, and the rules that follow from it.

pub mod bmad;
pub mod board;
pub mod flywheel;
pub mod marshall;
pub mod planning;

use std::cmp::Reverse;

use crate::base::NUMBER_TAKEN_ON_BASE;
use crate::policy::UNUSED_IGNORE;
use crate::report::{CHECK_BLOCKED, FILE_UNREADABLE, MERGE_CONFLICT_MARKER, Rule};
use crate::workflow::{Registered, TARGET_FAILED, register};

/// In the order in which a report lists the targets of one directory.
pub static WORKFLOWS: &[Registered] = &[
    register::<marshall::Scan>(),
    register::<planning::Planning>(),
    register::<board::folder::Board>(),
    register::<flywheel::Flywheel>(),
    register::<bmad::Sprint>(),
];

/// Rules as `explain` groups them.
pub struct Family {
    pub name: &'static str,
    pub title: &'static str,
    pub rules: Vec<&'static Rule>,
}

/// The workflows, those with the most rules first, and then what they share.
pub fn families() -> Vec<Family> {
    let mut families = Vec::new();
    let mut branch_rules = vec![&NUMBER_TAKEN_ON_BASE];
    for Registered { about, .. } in WORKFLOWS {
        families.push(Family { name: about.name, title: about.title, rules: about.rules.concat() });
        branch_rules.extend(about.branch_rules);
    }
    families.sort_by_key(|family| Reverse(family.rules.len()));
    families.push(Family { name: "branch", title: "Branches", rules: branch_rules });
    let common_rules = vec![&FILE_UNREADABLE, &MERGE_CONFLICT_MARKER, &CHECK_BLOCKED, &TARGET_FAILED, &UNUSED_IGNORE];
    families.push(Family { name: "common", title: "Any workflow", rules: common_rules });
    families
}

pub fn rules() -> Vec<&'static Rule> {
    families().into_iter().flat_map(|family| family.rules).collect()
}
