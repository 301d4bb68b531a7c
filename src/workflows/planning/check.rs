//! The table of the twelve checks: when each applies, what it needs, and what it runs.

use super::model::{Flavor, HookLog, Planning, PlanningTree, Profile};
use super::rules::{
    self, collisions, config, consistency, frontmatter, hooks, pairing, requirements, roadmap_format, state, strict,
    structure, sync,
};
use crate::report::text::counted;
use crate::report::{Finding, Rule};

type RunCheck = fn(&Planning, &PlanningTree) -> Vec<Finding>;

/// A group of rules that runs together, and is one row in the report of `health`.
pub struct HealthCheck {
    pub id: &'static str,
    pub title: &'static str,
    rules: &'static [&'static Rule],
    scope: CheckScope,
    /// If one of these is absent, the check reports that it is blocked.
    needs: &'static [CheckInput],
    run: RunCheck,
    /// This runs in strict mode. A check that has none is not one of Towline's own, and is skipped there.
    run_strict: Option<RunCheck>,
    /// This says what a check that passed has looked at.
    pub describe_pass: fn(&Planning) -> String,
    only_for: Option<Flavor>,
    /// This gives a reason to skip the check, beyond those that all checks share.
    skip_reason: fn(&Planning) -> Option<&'static str>,
}

/// The trees that a check runs on.
#[derive(PartialEq)]
enum CheckScope {
    /// The check runs on every tree, even one that is absent or cannot be read.
    Everything,
    /// The configuration and the logs belong to the root.
    Root,
    /// The check runs on the root and the workstreams whose phases were read.
    PhaseTrees,
}

/// A file or directory that a check cannot run without.
enum CheckInput {
    State,
    Roadmap,
    Phases,
    Config,
    ParsedConfig,
    HookLog,
}

const DEFAULTS: HealthCheck = HealthCheck {
    id: "",
    title: "",
    rules: &[],
    scope: CheckScope::PhaseTrees,
    needs: &[],
    run: |_, _| Vec::new(),
    run_strict: None,
    describe_pass: |_| String::new(),
    only_for: None,
    skip_reason: |_| None,
};

pub static CHECKS: [HealthCheck; 12] = [
    HealthCheck {
        id: "structure",
        title: "Structure",
        rules: rules::STRUCTURE,
        scope: CheckScope::Everything,
        run: structure::check,
        run_strict: Some(structure::check_files),
        describe_pass: describe_files,
        ..DEFAULTS
    },
    HealthCheck {
        id: "config_validity",
        title: "Config",
        rules: rules::CONFIG_VALIDITY,
        scope: CheckScope::Root,
        needs: &[CheckInput::Config],
        run: |planning, _| config::validity(planning),
        run_strict: Some(strict::config_validity),
        describe_pass: describe_config,
        ..DEFAULTS
    },
    HealthCheck {
        id: "phase_consistency",
        title: "Phase consistency",
        rules: rules::PHASE_CONSISTENCY,
        needs: &[CheckInput::Roadmap, CheckInput::Phases],
        run: |_, tree| consistency::check(tree),
        run_strict: Some(strict::phase_consistency),
        describe_pass: describe_phases,
        ..DEFAULTS
    },
    HealthCheck {
        id: "plan_summary_pairing",
        title: "Plans and summaries",
        rules: rules::PLAN_SUMMARY_PAIRING,
        needs: &[CheckInput::Phases],
        run: |_, tree| pairing::check(tree),
        run_strict: Some(strict::plan_summary_pairing),
        describe_pass: describe_plans,
        ..DEFAULTS
    },
    HealthCheck {
        id: "state_accuracy",
        title: "STATE accuracy",
        rules: rules::STATE_ACCURACY,
        needs: &[CheckInput::State, CheckInput::Phases],
        run: |_, tree| state::check(tree),
        run_strict: Some(strict::state_accuracy),
        describe_pass: describe_position,
        ..DEFAULTS
    },
    HealthCheck {
        id: "frontmatter_validity",
        title: "Frontmatter",
        rules: rules::FRONTMATTER_VALIDITY,
        needs: &[CheckInput::Phases],
        run: |_, tree| frontmatter::check(tree),
        run_strict: Some(strict::frontmatter_validity),
        describe_pass: describe_frontmatter,
        ..DEFAULTS
    },
    HealthCheck {
        id: "roadmap_state_sync",
        title: "ROADMAP/STATE sync",
        rules: rules::ROADMAP_STATE_SYNC,
        needs: &[CheckInput::Roadmap, CheckInput::State],
        run: |_, tree| sync::check(tree),
        run_strict: Some(strict::roadmap_state_sync),
        // What a stale STATE.md disagrees with is shown under its own check.
        describe_pass: |_| "the roadmap is up to date".to_owned(),
        ..DEFAULTS
    },
    HealthCheck {
        id: "hook_log",
        title: "Hook log",
        rules: rules::HOOK_LOG,
        scope: CheckScope::Root,
        needs: &[CheckInput::HookLog],
        run: hooks::check,
        run_strict: Some(hooks::check),
        describe_pass: |_| "no recent hook failed".to_owned(),
        only_for: Some(Flavor::Towline),
        ..DEFAULTS
    },
    HealthCheck {
        id: "config_completeness",
        title: "Config completeness",
        rules: rules::CONFIG_COMPLETENESS,
        scope: CheckScope::Root,
        needs: &[CheckInput::ParsedConfig],
        run: |planning, _| config::completeness(planning),
        run_strict: Some(strict::config_completeness),
        describe_pass: |_| format!("all {} options are set", config::OPTIONS.len()),
        only_for: Some(Flavor::Towline),
        ..DEFAULTS
    },
    HealthCheck {
        id: "roadmap_format",
        title: "Roadmap format",
        rules: rules::ROADMAP_FORMAT,
        run: |_, tree| Vec::from_iter(tree.roadmap.as_deref().and_then(roadmap_format::check)),
        describe_pass: |_| "Kata's current format".to_owned(),
        only_for: Some(Flavor::Kata),
        skip_reason: |planning| planning.root.roadmap.is_none().then_some(NO_ROADMAP),
        ..DEFAULTS
    },
    HealthCheck {
        id: "phase_collisions",
        title: "Phase collisions",
        rules: rules::PHASE_COLLISIONS,
        needs: &[CheckInput::Phases],
        run: |_, tree| collisions::check(tree),
        describe_pass: |_| "no phase number is used twice".to_owned(),
        ..DEFAULTS
    },
    HealthCheck {
        id: "requirements_sync",
        title: "Requirements",
        rules: rules::REQUIREMENTS_SYNC,
        run: |_, tree| requirements::check(tree),
        describe_pass: describe_requirements,
        skip_reason: skip_without_requirements,
        ..DEFAULTS
    },
];

const NO_ROADMAP: &str = "there is no roadmap to read";

/// Returns every finding of every check, in the order of the checks.
pub fn run_all(planning: &Planning) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in &CHECKS {
        if check.why_skipped(planning).is_some() {
            continue;
        }
        for tree in check.trees(planning) {
            for finding in check.run_on(planning, tree) {
                findings.push(tree.name_workstream_in(finding.with("check", check.id)));
            }
        }
    }
    findings
}

/// Returns the rules of the check with this id.
pub fn rules_of(id: &str) -> Option<&'static [&'static Rule]> {
    Some(CHECKS.iter().find(|check| check.id == id)?.rules)
}

impl HealthCheck {
    /// Says whose check it is, if it is not this profile's.
    pub fn belongs_elsewhere(&self, profile: &Profile) -> Option<&'static str> {
        match self.only_for {
            Some(Flavor::Towline) if profile.flavor != Flavor::Towline => Some("Towline only"),
            Some(Flavor::Kata) if profile.flavor != Flavor::Kata => Some("Kata only"),
            _ if profile.is_strict() && self.run_strict.is_none() => Some("not one of Towline's own checks"),
            _ => None,
        }
    }

    /// Says why the check does not apply to this project, if it does not.
    pub fn why_skipped(&self, planning: &Planning) -> Option<&'static str> {
        if self.scope == CheckScope::Everything {
            None
        } else if planning.is_of_other_workflow {
            Some(".planning/ is another workflow's")
        } else if !planning.exists {
            Some("there is no .planning/")
        } else if planning.root.is_unreadable() {
            Some(".planning/ cannot be read")
        } else if self.trees(planning).is_empty() {
            Some("phase ids of this kind are not read")
        } else {
            self.belongs_elsewhere(&planning.profile)
                .or((self.skip_reason)(planning))
        }
    }

    pub fn trees<'a>(&self, planning: &'a Planning) -> Vec<&'a PlanningTree> {
        match self.scope {
            CheckScope::Everything => std::iter::once(&planning.root).chain(&planning.workstreams).collect(),
            CheckScope::Root => vec![&planning.root],
            CheckScope::PhaseTrees => planning.trees().collect(),
        }
    }

    /// Returns the name of the first input that the check needs and does not have.
    pub fn missing_input<'a>(&self, planning: &'a Planning, tree: &PlanningTree) -> Option<&'a str> {
        self.needs
            .iter()
            .find_map(|input| input.name_if_missing(planning, tree))
    }

    fn run_on(&self, planning: &Planning, tree: &PlanningTree) -> Vec<Finding> {
        if let Some(input) = self.missing_input(planning, tree) {
            return vec![structure::check_blocked(tree, self.title, input)];
        }
        match self.run_strict {
            Some(run_strict) if planning.profile.is_strict() => run_strict(planning, tree),
            _ => (self.run)(planning, tree),
        }
    }
}

impl CheckInput {
    fn name_if_missing<'a>(&self, planning: &'a Planning, tree: &PlanningTree) -> Option<&'a str> {
        let config = planning.config.as_ref();
        let (name, is_missing) = match self {
            Self::State => ("STATE.md", tree.state.is_none() || tree.is_empty_file("STATE.md")),
            Self::Roadmap => ("ROADMAP.md", tree.roadmap.is_none()),
            Self::Phases => ("phases", tree.cannot_read("phases")),
            // Kata and GSD run on defaults.
            Self::Config if planning.profile.flavor != Flavor::Towline && !tree.has("config.json") => return None,
            Self::Config => ("config.json", config.is_none()),
            Self::ParsedConfig => ("config.json", config.is_none_or(|config| config.parsed.is_err())),
            Self::HookLog => match &planning.hook_log {
                HookLog::Unreadable(name) => return Some(name),
                _ => ("logs", tree.cannot_read("logs")),
            },
        };
        is_missing.then_some(name)
    }
}

fn skip_without_requirements(planning: &Planning) -> Option<&'static str> {
    if planning.trees().all(|tree| tree.requirements.is_none()) {
        return Some("there is no REQUIREMENTS.md to read");
    }
    let has_both = |tree: &PlanningTree| tree.requirements.is_some() && tree.roadmap.is_some();
    (!planning.trees().any(has_both)).then_some(NO_ROADMAP)
}

fn sum_over_trees(planning: &Planning, count: fn(&PlanningTree) -> usize) -> usize {
    planning.trees().map(count).sum()
}

fn describe_files(planning: &Planning) -> String {
    let mut files = planning.required_files(&planning.root).count();
    for workstream in &planning.workstreams {
        files += planning.required_files(workstream).count();
    }
    format!("{} present", counted(files, "required file"))
}

fn describe_config(planning: &Planning) -> String {
    match planning.config {
        Some(_) => "config.json is valid".to_owned(),
        None => "no config.json, so the defaults apply".to_owned(),
    }
}

fn describe_phases(planning: &Planning) -> String {
    let listed = sum_over_trees(planning, |tree| {
        tree.roadmap.as_ref().map_or(0, |file| file.ids().len())
    });
    let on_disk = sum_over_trees(planning, |tree| tree.checked_phases().count());
    format!("{} in the roadmap, {on_disk} on disk", counted(listed, "phase"))
}

fn describe_plans(planning: &Planning) -> String {
    let summarised = sum_over_trees(planning, |tree| tree.plan_counts().0);
    match sum_over_trees(planning, |tree| tree.plan_counts().1) {
        0 => "no plans in phases/".to_owned(),
        plans => format!("{}, {summarised} with a summary", counted(plans, "plan")),
    }
}

fn describe_position(planning: &Planning) -> String {
    let trees: Vec<_> = planning.trees().collect();
    let [tree] = trees[..] else {
        return format!("{} read", counted(trees.len(), "position"));
    };
    let plan = tree.state.as_ref().and_then(|state| state.plan.as_ref());
    match (tree.current_id(), plan) {
        (None, _) => "no phase is under way".to_owned(),
        (Some(id), _) if tree.stated.is_milestone_closed() => format!("the milestone ended with phase {id}"),
        (Some(id), Some(plan)) => format!("at phase {id}, plan {}", plan.value),
        (Some(id), None) => format!("at phase {id}"),
    }
}

fn describe_frontmatter(planning: &Planning) -> String {
    if planning.profile.is_strict() {
        let directories = planning.trees().flat_map(|tree| &tree.directories);
        let files = directories.map(|directory| directory.files().count()).sum();
        return format!("{} read", counted(files, "file"));
    }
    let phases = planning.trees().flat_map(PlanningTree::live);
    match phases.map(|phase| phase.pairing.plans.len()).sum() {
        0 => "no unshipped plans".to_owned(),
        plans => format!("{} checked", counted(plans, "unshipped plan")),
    }
}

fn describe_requirements(planning: &Planning) -> String {
    let files = planning.trees().flat_map(|tree| &tree.requirements);
    match files.map(|file| file.listed.len()).sum() {
        0 => "no requirement has a row to compare".to_owned(),
        count => format!("{} checked", counted(count, "requirement")),
    }
}
