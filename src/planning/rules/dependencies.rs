//! Part of check 6: the plans still to run can run in the order that they state.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::wording::texts;
use crate::planning::id::{PhaseId, PlanNumber};
use crate::planning::phase::Phase;
use crate::planning::plan_file::{PlanFile, split_kind};
use crate::planning::tree::Tree;
use crate::planning::words;
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};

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
struct Dependency<'a> {
    plan: &'a PlanFile,
    written: &'a str,
    span: Range<usize>,
}

enum Target {
    /// A plan of the same phase, which may not exist.
    Own(PlanNumber),
    OtherPhase(PhaseId),
}

/// For each plan still to run, its dependencies that are also still to run.
type Graph<'a> = BTreeMap<PlanNumber, Vec<(Dependency<'a>, &'a PlanFile)>>;

pub fn check(tree: &Tree, phase: &Phase) -> Vec<Finding> {
    let to_run: HashMap<PlanNumber, &PlanFile> = phase.work.unsummarised().map(|plan| (plan.number, plan)).collect();
    let by_stem: HashMap<&str, PlanNumber> = phase.work.files().map(|file| (file.stem.as_str(), file.number)).collect();
    let existing: HashSet<PlanNumber> = phase.work.files().map(|file| file.number).collect();
    let (mut findings, mut graph) = (Vec::new(), Graph::new());
    for dependency in phase.work.unsummarised().flat_map(dependencies_of) {
        match dependency.target(tree, phase, &by_stem, &existing) {
            Some(Target::Own(number)) if existing.contains(&number) => {
                let waits = graph.entry(dependency.plan.number).or_default();
                waits.extend(to_run.get(&number).map(|target| (dependency, *target)));
            }
            Some(Target::Own(number)) => {
                findings.extend(unknown(phase, &dependency, &format!("phase {} has no plan {number}", phase.id)))
            }
            Some(Target::OtherPhase(id)) if !tree.has_heard_of(&id) => {
                findings.extend(unknown(phase, &dependency, &format!("there is no phase {id}")));
            }
            _ => {}
        }
    }
    let in_cycles = on_cycles(&graph);
    findings.extend(cycle(phase, &graph, &in_cycles));
    let ordered = graph.iter().filter(|(plan, _)| !in_cycles.contains(plan)).flat_map(|(_, waits)| waits);
    findings.extend(ordered.filter_map(|(dependency, target)| wave_order(phase, dependency, target)));
    findings
}

fn dependencies_of(plan: &PlanFile) -> Vec<Dependency<'_>> {
    let Some(field) = plan.document.frontmatter().field("depends_on") else { return Vec::new() };
    // A lone scalar may be a list without its brackets.
    let parts = if field.scalar.is_some() { usize::MAX } else { 1 };
    let items =
        field.values().flat_map(|item| item.value.splitn(parts, ',').map(|part| (part.trim(), item.span.clone())));
    let mut seen = HashSet::new();
    items
        .filter(|(written, _)| seen.insert(*written))
        .map(|(written, span)| Dependency { plan, written, span })
        .collect()
}

impl Dependency<'_> {
    /// `None` for free text.
    fn target(
        &self,
        tree: &Tree,
        phase: &Phase,
        by_stem: &HashMap<&str, PlanNumber>,
        existing: &HashSet<PlanNumber>,
    ) -> Option<Target> {
        if let Some(number) = PlanNumber::parse(self.written) {
            // In phase 3, `depends_on: [2]` on plan 1 means the phase before, not the plan after.
            let as_phase = PhaseId::whole(number.number);
            let is_earlier_phase = as_phase < phase.id && number >= self.plan.number;
            let is_phase = (is_earlier_phase || !existing.contains(&number)) && tree.has_heard_of(&as_phase);
            return Some(if is_phase { Target::OtherPhase(as_phase) } else { Target::Own(number) });
        }
        let name = words::strip_suffix(self.written, ".md").unwrap_or(self.written);
        let stem = split_kind(name).map_or(name, |(_, rest)| rest);
        if let Some(number) = by_stem.get(stem).copied().or_else(|| PlanNumber::parse(stem)) {
            return Some(Target::Own(number));
        }
        let (id, number, _) =
            PlanNumber::strip_with_phase(stem).filter(|(_, _, rest)| rest.is_empty() || rest.starts_with('-'))?;
        Some(if id == phase.id { Target::Own(number) } else { Target::OtherPhase(id) })
    }

    fn location(&self) -> Option<Location> {
        Some(Location::span(self.plan.document.source.as_ref()?, self.span.clone()))
    }

    fn name(&self, finding: Finding, phase: &Phase) -> Finding {
        finding
            .with("phase", phase.id.to_string())
            .with("plan", self.plan.number.to_string())
            .with("target", self.written)
    }
}

fn unknown(phase: &Phase, dependency: &Dependency, fault: &str) -> Option<Finding> {
    let message =
        format!("{} depends on {}, but {fault}", dependency.plan.document.name, shortened(dependency.written));
    let fix = "name the plan that it really waits for, or take the item out of `depends_on`";
    Some(dependency.name(Finding::new(&DEPENDENCY_UNKNOWN, dependency.location()?, message, fix), phase))
}

fn wave_order(phase: &Phase, dependency: &Dependency, target: &PlanFile) -> Option<Finding> {
    let (plan, target) = (&dependency.plan.document, &target.document);
    let own = plan.frontmatter().count("wave")?;
    let other = target.frontmatter().count("wave").filter(|other| own.value <= other.value)?;
    let message =
        format!("{} is in wave {}, but depends on {} in wave {}", plan.name, own.value, target.name, other.value);
    let fix = format!("set `wave: {}`, and move any plan that depends on this one after it", other.value + 1);
    let finding = Finding::new(&WAVE_ORDER, Location::span(plan.source.as_ref()?, own.span), message, fix)
        .related(Location::span(target.source.as_ref()?, other.span), "its dependency runs no earlier");
    Some(dependency.name(finding, phase))
}

/// What is left once the plans that wait for nothing, and those that nothing waits for, are peeled away.
fn on_cycles(graph: &Graph) -> HashSet<PlanNumber> {
    let edges = || graph.iter().flat_map(|(plan, waits)| waits.iter().map(|(_, target)| (*plan, target.number)));
    &never_freed(edges()) & &never_freed(edges().map(|(plan, target)| (target, plan)))
}

/// The nodes from which following the edges never has to end.
fn never_freed(edges: impl Iterator<Item = (PlanNumber, PlanNumber)>) -> HashSet<PlanNumber> {
    let (mut outgoing, mut sources) = (HashMap::<_, usize>::new(), HashMap::<_, Vec<_>>::new());
    for (from, to) in edges {
        *outgoing.entry(from).or_default() += 1;
        sources.entry(to).or_default().push(from);
    }
    let mut freed: Vec<_> = sources.keys().filter(|node| !outgoing.contains_key(node)).copied().collect();
    while let Some(node) = freed.pop() {
        for source in sources.remove(&node).unwrap_or_default() {
            let left = outgoing.entry(source).or_insert(1);
            *left -= 1;
            freed.extend((*left == 0).then_some(source));
        }
    }
    outgoing.into_iter().filter(|(_, left)| *left > 0).map(|(node, _)| node).collect()
}

fn cycle(phase: &Phase, graph: &Graph, in_cycles: &HashSet<PlanNumber>) -> Option<Finding> {
    let step = |plan: &PlanNumber| graph.get(plan)?.iter().find(|(_, target)| in_cycles.contains(&target.number));
    let (mut path, mut seen) = (vec![*in_cycles.iter().min()?], HashSet::new());
    while seen.insert(*path.last()?) {
        path.push(step(path.last()?)?.1.number);
    }
    let path = &path[path.iter().position(|plan| Some(plan) == path.last())?..];
    let message = match path {
        [plan, _] => format!("plan {plan} of phase {} depends on itself", phase.id),
        _ => format!("the plans of phase {} wait for each other: {}", phase.id, shortened(&texts(path).join(" → "))),
    };
    let fix = "take one of these dependencies out of `depends_on`";
    let finding = Finding::new(&DEPENDENCY_CYCLE, step(&path[0])?.0.location()?, message, fix);
    let closing =
        path.get(path.len() - 2).filter(|_| path.len() > 2).and_then(step).and_then(|(item, _)| item.location());
    let finding =
        closing.into_iter().fold(finding, |finding, location| finding.related(location, "this closes the cycle"));
    Some(finding.with("phase", phase.id.to_string()))
}
