//! The twelve checks: which apply, what each needs, and the rules that each runs.

use super::model::{Flavor, HookLog, Planning, PlanningTree, Profile};
use super::rules::{
    self, collisions, config, consistency, frontmatter, handoff, hooks, pairing, requirements, roadmap_format, state,
    structure, sync,
};
use crate::report::{Finding, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Structure,
    ConfigValidity,
    PhaseConsistency,
    PlanSummaryPairing,
    StateAccuracy,
    FrontmatterValidity,
    RoadmapStateSync,
    HookLog,
    ConfigCompleteness,
    RoadmapFormat,
    PhaseCollisions,
    RequirementsSync,
}

/// Every finding of every check, in the order of the checks.
pub fn run_all(planning: &Planning) -> Vec<Finding> {
    let checks = Check::ALL
        .into_iter()
        .filter(|check| check.why_skipped(planning).is_none());
    checks.flat_map(|check| check.run(planning)).collect()
}

/// The rules of the check with this id.
pub fn rules_of(id: &str) -> Option<&'static [&'static Rule]> {
    Check::ALL.into_iter().find(|check| check.id() == id).map(Check::rules)
}

impl Check {
    pub const ALL: [Self; 12] = [
        Self::Structure,
        Self::ConfigValidity,
        Self::PhaseConsistency,
        Self::PlanSummaryPairing,
        Self::StateAccuracy,
        Self::FrontmatterValidity,
        Self::RoadmapStateSync,
        Self::HookLog,
        Self::ConfigCompleteness,
        Self::RoadmapFormat,
        Self::PhaseCollisions,
        Self::RequirementsSync,
    ];

    pub fn id(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Structure => ("structure", "Structure"),
            Self::ConfigValidity => ("config_validity", "Config"),
            Self::PhaseConsistency => ("phase_consistency", "Phase consistency"),
            Self::PlanSummaryPairing => ("plan_summary_pairing", "Plans and summaries"),
            Self::StateAccuracy => ("state_accuracy", "STATE accuracy"),
            Self::FrontmatterValidity => ("frontmatter_validity", "Frontmatter"),
            Self::RoadmapStateSync => ("roadmap_state_sync", "ROADMAP/STATE sync"),
            Self::HookLog => ("hook_log", "Hook log"),
            Self::ConfigCompleteness => ("config_completeness", "Config completeness"),
            Self::RoadmapFormat => ("roadmap_format", "Roadmap format"),
            Self::PhaseCollisions => ("phase_collisions", "Phase collisions"),
            Self::RequirementsSync => ("requirements_sync", "Requirements"),
        }
    }

    fn rules(self) -> &'static [&'static Rule] {
        match self {
            Self::Structure => rules::STRUCTURE,
            Self::ConfigValidity => rules::CONFIG_VALIDITY,
            Self::PhaseConsistency => rules::PHASE_CONSISTENCY,
            Self::PlanSummaryPairing => rules::PLAN_SUMMARY_PAIRING,
            Self::StateAccuracy => rules::STATE_ACCURACY,
            Self::FrontmatterValidity => rules::FRONTMATTER_VALIDITY,
            Self::RoadmapStateSync => rules::ROADMAP_STATE_SYNC,
            Self::HookLog => rules::HOOK_LOG,
            Self::ConfigCompleteness => rules::CONFIG_COMPLETENESS,
            Self::RoadmapFormat => rules::ROADMAP_FORMAT,
            Self::PhaseCollisions => rules::PHASE_COLLISIONS,
            Self::RequirementsSync => rules::REQUIREMENTS_SYNC,
        }
    }

    /// Whose check it is, if it is not this workflow's.
    pub fn belongs_elsewhere(self, profile: &Profile) -> Option<&'static str> {
        match self {
            Self::HookLog | Self::ConfigCompleteness if profile.flavor != Flavor::Towline => Some("Towline only"),
            Self::RoadmapFormat if profile.flavor != Flavor::Kata => Some("Kata only"),
            Self::PhaseCollisions | Self::RequirementsSync if profile.is_strict() => {
                Some("not one of Towline's own checks")
            }
            _ => None,
        }
    }

    /// Why the check does not apply to this project, if it does not.
    pub fn why_skipped(self, planning: &Planning) -> Option<&'static str> {
        let has_custom_names = planning.profile.flavor == Flavor::Gsd
            && planning.config.as_ref().and_then(|config| config.text("phase_naming")) == Some("custom");
        let trees = self.trees(planning);
        match self {
            Self::Structure => None,
            _ if !planning.exists => Some("there is no .planning/"),
            _ if planning.root.is_unreadable() => Some(".planning/ cannot be read"),
            _ if trees.is_empty() => Some("phase ids that hold their milestone are not read"),
            _ if self.belongs_elsewhere(&planning.profile).is_some() => self.belongs_elsewhere(&planning.profile),
            Self::PhaseConsistency if has_custom_names => Some("`phase_naming` is custom"),
            Self::RoadmapFormat if planning.root.roadmap.is_none() => Some("there is no roadmap to read"),
            Self::RequirementsSync if trees.iter().all(|tree| tree.requirements.is_none()) => {
                Some("there is no REQUIREMENTS.md to read")
            }
            Self::RequirementsSync
                if trees
                    .iter()
                    .all(|tree| tree.requirements.is_none() || tree.roadmap.is_none()) =>
            {
                Some("there is no roadmap to read")
            }
            _ => None,
        }
    }

    /// The trees that it runs on. The configuration and the logs belong to the root.
    pub fn trees(self, planning: &Planning) -> Vec<&PlanningTree> {
        match self {
            Self::Structure => std::iter::once(&planning.root).chain(&planning.workstreams).collect(),
            Self::ConfigValidity | Self::HookLog | Self::ConfigCompleteness => vec![&planning.root],
            _ => planning.trees().collect(),
        }
    }

    /// The input that it needs and does not have.
    pub fn blocker<'a>(self, planning: &'a Planning, tree: &PlanningTree) -> Option<&'a str> {
        let state = (tree.state.is_none() || tree.is_empty_file("STATE.md")).then_some("STATE.md");
        let roadmap = tree.roadmap.is_none().then_some("ROADMAP.md");
        let phases = tree.cannot_read("phases").then_some("phases");
        let config = planning.config.as_ref();
        match self {
            Self::Structure | Self::RoadmapFormat | Self::RequirementsSync => None,
            // Kata and GSD run on defaults.
            Self::ConfigValidity if planning.profile.flavor != Flavor::Towline && !tree.has("config.json") => None,
            Self::ConfigValidity => config.is_none().then_some("config.json"),
            Self::ConfigCompleteness => config
                .is_none_or(|config| config.parsed.is_err())
                .then_some("config.json"),
            Self::PhaseConsistency => roadmap.or(phases),
            Self::StateAccuracy => state.or(phases),
            Self::RoadmapStateSync => roadmap.or(state),
            Self::PlanSummaryPairing | Self::FrontmatterValidity | Self::PhaseCollisions => phases,
            Self::HookLog => match &planning.hook_log {
                HookLog::Unreadable(name) => Some(name),
                _ => tree.cannot_read("logs").then_some("logs"),
            },
        }
    }

    fn run(self, planning: &Planning) -> Vec<Finding> {
        let mut all = Vec::new();
        for tree in self.trees(planning) {
            let found = match self.blocker(planning, tree) {
                Some(needs) => vec![structure::check_blocked(tree, self.title(), needs)],
                None => self.findings(planning, tree),
            };
            for finding in found {
                let finding = finding.with("check", self.id());
                all.push(tree.name_workstream_in(finding));
            }
        }
        all
    }

    fn findings(self, planning: &Planning, tree: &PlanningTree) -> Vec<Finding> {
        match self {
            Self::StateAccuracy => state::check(tree),
            Self::FrontmatterValidity => frontmatter::check(tree),
            Self::RoadmapStateSync => [sync::check(tree), handoff::check(tree)].concat(),
            Self::Structure => structure::check(planning, tree),
            Self::ConfigValidity => config::validity(planning),
            Self::PhaseConsistency => consistency::check(tree),
            Self::PlanSummaryPairing => pairing::check(tree),
            Self::HookLog => hooks::check(planning).into_iter().collect(),
            Self::ConfigCompleteness => config::completeness(planning),
            Self::RoadmapFormat => tree
                .roadmap
                .as_deref()
                .and_then(roadmap_format::check)
                .into_iter()
                .collect(),
            Self::PhaseCollisions => collisions::check(tree),
            Self::RequirementsSync => requirements::check(tree),
        }
    }
}
