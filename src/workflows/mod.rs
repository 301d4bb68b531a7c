//! Every rule, joined from each workflow's own list.

pub mod board;
pub mod flywheel;
pub mod marshall;
pub mod planning;

use crate::check::{NUMBER_TAKEN_ON_BASE, TARGET_FAILED};
use crate::policy::UNUSED_IGNORE;
use crate::report::{FILE_UNREADABLE, Rule};

pub struct Family {
    pub name: &'static str,
    pub title: &'static str,
    pub rules: Vec<&'static Rule>,
}

pub fn families() -> Vec<Family> {
    let family = |name, title, rules| Family { name, title, rules };
    vec![
        family("planning", ".planning/ (Towline, Kata, GSD)", [planning::RULES, planning::migrate::RULES].concat()),
        family("board", "Ticket board", board::RULES.to_vec()),
        family("marshall", "plan-marshall", marshall::RULES.to_vec()),
        family("flywheel", "Flywheel", [flywheel::RULES, flywheel::AUDIT_RULES].concat()),
        family("branch", "Branches", branch_rules()),
        family("common", "Any workflow", vec![&FILE_UNREADABLE, &TARGET_FAILED, &UNUSED_IGNORE]),
    ]
}

pub fn rules() -> Vec<&'static Rule> {
    families().into_iter().flat_map(|family| family.rules).collect()
}

/// The rules that a run of `check` cannot give a finding of.
pub fn rules_beyond_check(has_base: bool) -> Vec<&'static Rule> {
    let of_branches = if has_base { Vec::new() } else { branch_rules() };
    [flywheel::RULES, planning::migrate::RULES, &of_branches].concat()
}

fn branch_rules() -> Vec<&'static Rule> {
    [&[&NUMBER_TAKEN_ON_BASE], planning::branch::RULES].concat()
}
