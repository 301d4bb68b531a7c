//! These rules of the check `frontmatter_validity` ask that the plans still to run can run in the order that they state.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::wording::{MOST_PER_LIST, texts};
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::words;
use crate::workflows::planning::model::{Phase, PhaseId, PlanFile, PlanNumber, PlanningTree, split_kind};

pub static DEPENDENCY_UNKNOWN: Rule = Rule {
    id: "dependency_unknown",
    severity: Severity::Warning,
    naming_keys: &["phase", "plan", "target"],
    summary: "A plan that is still to run depends on a plan that does not exist.",
    why: "The executor will wait for it in vain, or go ahead without what it should have provided. An item of \
          `depends_on` may be `02-01`, a file's stem, or `01` within the phase. Of another phase, only that the phase \
          exists is checked, and free text is left alone.",
    bad: "02-02-PLAN.md:  depends_on: [02-09]",
    good: "02-02-PLAN.md:  depends_on: [02-01]",
};

pub static DEPENDENCY_CYCLE: Rule = Rule {
    id: "dependency_cycle",
    severity: Severity::Error,
    naming_keys: &["phase"],
    summary: "Plans that are still to run wait for each other.",
    why: "None of them can go first, so the phase cannot be executed. A plan that depends on itself is a cycle too.",
    bad: "02-01-PLAN.md:  depends_on: [02-02]\n02-02-PLAN.md:  depends_on: [02-01]",
    good: "02-01-PLAN.md:  depends_on: []\n02-02-PLAN.md:  depends_on: [02-01]",
};

pub static WAVE_ORDER: Rule = Rule {
    id: "wave_order",
    severity: Severity::Warning,
    naming_keys: &["phase", "plan", "target"],
    summary: "A plan's wave is not after the wave of a plan that it depends on.",
    why: "The plans of one wave run at the same time, so this one would start before its dependency has finished. \
          Only plans that are still to run are compared.",
    bad: "02-01-PLAN.md:  wave: 1\n02-02-PLAN.md:  wave: 1\n                depends_on: [02-01]",
    good: "02-01-PLAN.md:  wave: 1\n02-02-PLAN.md:  wave: 2\n                depends_on: [02-01]",
};

/// One item of a plan's `depends_on`.
struct PlanDependency<'a> {
    plan: &'a PlanFile,
    written: &'a str,
    span: Range<usize>,
}

/// What an item of `depends_on` refers to.
enum DependencyTarget<'a> {
    /// A plan of the same phase that is still to run.
    Pending(&'a PlanFile),
    /// A finished plan, a phase that exists, or free text.
    Settled,
    /// The target does not exist, for this reason.
    Unknown(String),
}

/// For each plan still to run, its dependencies that are also still to run.
type DependencyGraph<'a> = BTreeMap<PlanNumber, Vec<(PlanDependency<'a>, &'a PlanFile)>>;

pub fn check(tree: &PlanningTree, phase: &Phase) -> Vec<Finding> {
    let resolver = DependencyResolver::new(tree, phase);
    let mut findings = Vec::new();
    let mut graph = DependencyGraph::new();
    for plan in phase.pairing.unsummarised() {
        let mut faults = Vec::new();
        for dependency in dependencies_of(plan) {
            match resolver.resolve(&dependency) {
                DependencyTarget::Pending(target) => graph.entry(plan.number).or_default().push((dependency, target)),
                DependencyTarget::Unknown(reason) => faults.push((dependency, reason)),
                DependencyTarget::Settled => {}
            }
        }
        for (dependency, reason) in faults.iter().take(MOST_PER_LIST) {
            findings.extend(unknown(phase, dependency, reason));
        }
    }
    let in_cycles = plans_on_cycles(&graph);
    for path in cycles(&graph, &in_cycles) {
        findings.extend(cycle(phase, &graph, &path));
    }
    for (plan, waits) in &graph {
        if !in_cycles.contains(plan) {
            for (dependency, target) in waits {
                findings.extend(wave_order(phase, dependency, target));
            }
        }
    }
    findings
}

/// Returns the lowest plan that is still to run and waits for no other or, if they all wait, the lowest of all.
pub fn first_ready_plan(tree: &PlanningTree, phase: &Phase) -> Option<PlanNumber> {
    let lowest = phase.pairing.unsummarised().next()?;
    let resolver = DependencyResolver::new(tree, phase);
    let is_pending = |dependency: &PlanDependency| matches!(resolver.resolve(dependency), DependencyTarget::Pending(_));
    let mut plans = phase.pairing.unsummarised();
    let ready = plans.find(|plan| !dependencies_of(plan).iter().any(is_pending));
    Some(ready.unwrap_or(lowest).number)
}

fn dependencies_of(plan: &PlanFile) -> Vec<PlanDependency<'_>> {
    let Some(field) = plan.document.frontmatter().field("depends_on") else {
        return Vec::new();
    };
    // A lone scalar may be a list without its brackets.
    let parts = if field.scalar.is_some() { usize::MAX } else { 1 };
    let mut seen = HashSet::new();
    let mut dependencies = Vec::new();
    for item in field.values() {
        for written in item.value.splitn(parts, ',').map(str::trim) {
            if seen.insert(written) {
                let span = item.span.clone();
                dependencies.push(PlanDependency { plan, written, span });
            }
        }
    }
    dependencies
}

/// Finds what the items of `depends_on` refer to, within one phase.
struct DependencyResolver<'a> {
    tree: &'a PlanningTree,
    phase: &'a PhaseId,
    to_run: HashMap<PlanNumber, &'a PlanFile>,
    by_stem: HashMap<&'a str, PlanNumber>,
    existing: HashSet<PlanNumber>,
    /// Its plans show that a bare number can be a phase: one names a sibling in full, or gives its own number.
    writes_phases_bare: bool,
}

impl<'a> DependencyResolver<'a> {
    fn new(tree: &'a PlanningTree, phase: &'a Phase) -> Self {
        let hints_at_phases = |PlanDependency { plan, written, .. }: PlanDependency| {
            PlanNumber::parse(written) == Some(plan.number)
                || PlanNumber::strip_with_phase(written).is_some_and(|(id, _, _)| id == phase.id)
        };
        let pairing = &phase.pairing;
        let mut dependencies = pairing.plans.iter().flat_map(|plan| dependencies_of(&plan.file));
        Self {
            tree,
            phase: &phase.id,
            writes_phases_bare: dependencies.any(hints_at_phases),
            to_run: pairing.unsummarised().map(|plan| (plan.number, plan)).collect(),
            by_stem: pairing.files().map(|file| (file.stem.as_str(), file.number)).collect(),
            existing: pairing.files().map(|file| file.number).collect(),
        }
    }

    fn resolve(&self, dependency: &PlanDependency) -> DependencyTarget<'a> {
        if let Some(number) = PlanNumber::parse(dependency.written) {
            // In phase 3, `depends_on: [2]` on plan 1 may mean the phase before, not the plan after.
            let as_phase = PhaseId::from_number(number.number);
            let looks_back = self.writes_phases_bare && as_phase < *self.phase && number >= dependency.plan.number;
            let means_phase = !self.existing.contains(&number) || looks_back;
            return if means_phase && self.tree.knows_phase(&as_phase) {
                DependencyTarget::Settled
            } else {
                self.in_this_phase(number)
            };
        }
        let name = words::strip_suffix(dependency.written, ".md").unwrap_or(dependency.written);
        let stem = split_kind(name).map_or(name, |(_, rest)| rest);
        if let Some(number) = self.by_stem.get(stem).copied().or_else(|| PlanNumber::parse(stem)) {
            return self.in_this_phase(number);
        }
        match PlanNumber::strip_with_phase(stem).filter(|(_, _, rest)| rest.is_empty() || rest.starts_with('-')) {
            Some((id, number, _)) if id == *self.phase => self.in_this_phase(number),
            Some((id, _, _)) if !self.tree.knows_phase(&id) => {
                DependencyTarget::Unknown(format!("there is no phase {id}"))
            }
            _ => DependencyTarget::Settled,
        }
    }

    fn in_this_phase(&self, number: PlanNumber) -> DependencyTarget<'a> {
        match self.to_run.get(&number) {
            Some(plan) => DependencyTarget::Pending(plan),
            None if self.existing.contains(&number) => DependencyTarget::Settled,
            None => DependencyTarget::Unknown(format!("phase {} has no plan {number}", self.phase)),
        }
    }
}

impl PlanDependency<'_> {
    fn location(&self) -> Option<Location> {
        Some(Location::span(self.plan.document.head.as_ref()?, self.span.clone()))
    }

    fn add_keys(&self, finding: Finding, phase: &Phase) -> Finding {
        finding
            .with("phase", phase.id.to_string())
            .with("plan", self.plan.number.to_string())
            .with("target", self.written)
    }
}

fn unknown(phase: &Phase, dependency: &PlanDependency, fault: &str) -> Option<Finding> {
    let message = format!(
        "{} depends on {}, but {fault}",
        dependency.plan.document.name,
        shortened(dependency.written)
    );
    let advice = "name the plan that it really waits for, or take the item out of `depends_on`";
    let finding = Finding::new(&DEPENDENCY_UNKNOWN, dependency.location()?, message, advice);
    Some(dependency.add_keys(finding, phase))
}

fn wave_order(phase: &Phase, dependency: &PlanDependency, target: &PlanFile) -> Option<Finding> {
    let plan = &dependency.plan.document;
    let target = &target.document;
    let wave = plan.frontmatter().count("wave")?;
    let target_wave = target
        .frontmatter()
        .count("wave")
        .filter(|target_wave| wave.value <= target_wave.value)?;
    let message = format!(
        "{} is in wave {}, but depends on {} in wave {}",
        plan.name, wave.value, target.name, target_wave.value
    );
    let advice = format!(
        "set `wave: {}`, and move any plan that depends on this one after it",
        target_wave.value + 1
    );
    let location = Location::span(plan.head.as_ref()?, wave.span);
    let finding = Finding::new(&WAVE_ORDER, location, message, advice).related(
        Location::span(target.head.as_ref()?, target_wave.span),
        "its dependency runs no earlier",
    );
    Some(dependency.add_keys(finding, phase))
}

/// Returns cycles that share no plan, each from a plan back to itself.
fn cycles(graph: &DependencyGraph, in_cycles: &HashSet<PlanNumber>) -> Vec<Vec<PlanNumber>> {
    let mut cycles = Vec::new();
    let mut reached_from = HashMap::new();
    for start in graph.keys().filter(|plan| in_cycles.contains(plan)) {
        let mut path = Vec::new();
        let mut next = Some(*start);
        while let Some(plan) = next.filter(|plan| !reached_from.contains_key(plan)) {
            reached_from.insert(plan, start);
            path.push(plan);
            let targets = graph.get(&plan).into_iter().flatten().map(|(_, target)| target.number);
            let earlier_walk = |target: &PlanNumber| reached_from.get(target).is_some_and(|from| *from != start);
            next = targets
                .filter(|target| in_cycles.contains(target))
                .find(|target| !earlier_walk(target));
        }
        if let Some(cycle_start) = path.iter().position(|plan| Some(*plan) == next) {
            cycles.push(path[cycle_start..].iter().copied().chain(next).collect());
        }
    }
    cycles
}

fn cycle(phase: &Phase, graph: &DependencyGraph, path: &[PlanNumber]) -> Option<Finding> {
    let locate_step = |step: &[PlanNumber]| {
        let waits = graph.get(&step[0])?;
        let (dependency, _) = waits.iter().find(|(_, target)| target.number == step[1])?;
        dependency.location()
    };
    let message = match path {
        [plan, _] => format!("plan {plan} of phase {} depends on itself", phase.id),
        _ => format!(
            "the plans of phase {} wait for each other: {}",
            phase.id,
            shortened(&texts(path).join(" → "))
        ),
    };
    let advice = "take one of these dependencies out of `depends_on`";
    let mut finding = Finding::new(&DEPENDENCY_CYCLE, locate_step(path)?, message, advice);
    if path.len() > 2 {
        finding = finding.related(locate_step(&path[path.len() - 2..])?, "this closes the cycle");
    }
    let finding = finding.grouped_under(phase.directory().path.join("depends_on"), 0);
    Some(finding.with("phase", phase.id.to_string()))
}

/// Returns what is left once the plans that wait for nothing, and those that nothing waits for, are peeled away.
/// It takes time in proportion to the number of dependencies.
fn plans_on_cycles(graph: &DependencyGraph) -> HashSet<PlanNumber> {
    let mut edges = Vec::new();
    for (plan, waits) in graph {
        edges.extend(waits.iter().map(|(_, target)| (*plan, target.number)));
    }
    let reversed = edges.iter().map(|&(plan, target)| (target, plan));
    &leading_to_cycle(edges.iter().copied()) & &leading_to_cycle(reversed)
}

/// Returns the nodes from which following the edges never has to end.
fn leading_to_cycle(edges: impl Iterator<Item = (PlanNumber, PlanNumber)>) -> HashSet<PlanNumber> {
    let mut outgoing: HashMap<PlanNumber, usize> = HashMap::new();
    let mut sources: HashMap<PlanNumber, Vec<PlanNumber>> = HashMap::new();
    for (from, to) in edges {
        *outgoing.entry(from).or_default() += 1;
        sources.entry(to).or_default().push(from);
    }
    let mut dead_ends: Vec<_> = sources.keys().copied().collect();
    dead_ends.retain(|node| !outgoing.contains_key(node));
    while let Some(node) = dead_ends.pop() {
        for source in sources.remove(&node).unwrap_or_default() {
            let left = outgoing.entry(source).or_insert(1);
            *left -= 1;
            if *left == 0 {
                outgoing.remove(&source);
                dead_ends.push(source);
            }
        }
    }
    outgoing.into_keys().collect()
}
