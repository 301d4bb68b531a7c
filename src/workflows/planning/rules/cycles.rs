//! Finds the plans that wait for each other, in time proportional to the number of dependencies.

use std::collections::{HashMap, HashSet};

use crate::workflows::planning::model::PlanNumber;

/// What is left once the plans that wait for nothing, and those that nothing waits for, are peeled away.
pub fn on_cycles(edges: impl Iterator<Item = (PlanNumber, PlanNumber)> + Clone) -> HashSet<PlanNumber> {
    &never_freed(edges.clone()) & &never_freed(edges.map(|(plan, target)| (target, plan)))
}

/// The nodes from which following the edges never has to end.
fn never_freed(edges: impl Iterator<Item = (PlanNumber, PlanNumber)>) -> HashSet<PlanNumber> {
    let (mut outgoing, mut sources) = (HashMap::<_, usize>::new(), HashMap::<_, Vec<_>>::new());
    for (from, to) in edges {
        *outgoing.entry(from).or_default() += 1;
        sources.entry(to).or_default().push(from);
    }
    let mut freed: Vec<_> = sources
        .keys()
        .filter(|node| !outgoing.contains_key(node))
        .copied()
        .collect();
    while let Some(node) = freed.pop() {
        for source in sources.remove(&node).unwrap_or_default() {
            let left = outgoing.entry(source).or_insert(1);
            *left -= 1;
            freed.extend((*left == 0).then_some(source));
        }
    }
    outgoing
        .into_iter()
        .filter(|(_, left)| *left > 0)
        .map(|(node, _)| node)
        .collect()
}
