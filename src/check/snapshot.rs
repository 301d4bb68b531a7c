//! Takes a snapshot of every target of a project.

use rayon::prelude::*;

use super::search::Search;
use crate::contract::{LoadPurpose, RegisteredWorkflow, TargetContext};
use crate::policy::Policy;
use crate::snapshots::{Capture, Snapshot, SnapshotStore};

/// Copies the plan files into the store, and returns their list unsaved. Files that are as in `latest` are not read.
pub fn take_snapshot(
    workflows: &'static [RegisteredWorkflow],
    policy: &Policy,
    store: &SnapshotStore,
    latest: Option<&Snapshot>,
) -> Snapshot {
    let capture = Capture::new(store);
    let discovery = Search::new(workflows, policy).run(&[store.root().to_owned()]);
    discovery.targets.par_iter().for_each(|target| {
        let context = TargetContext {
            purpose: LoadPurpose::Status,
            ..TargetContext::new(&target.path, policy)
        };
        let is_self_contained = target.marker.is_self_contained();
        capture.add_target(target.extent(store.root()), is_self_contained, |files| {
            (target.workflow.read_for_snapshot)(files, &context)
        });
    });
    capture.finish(latest)
}
