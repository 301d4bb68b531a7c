//! Finds the targets of `check`: every directory or file that may belong to a workflow.

mod skipped;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::target::{CheckTarget, drop_repeats, is_reserved, markers};
use crate::contract::{Marker, RegisteredWorkflow};
use crate::policy::Policy;
use crate::process::locked;
use skipped::is_skipped;
use walk::DirectoryWalk;
pub use walk::Discovery;

/// The one search, for every command that looks downward.
pub struct Search<'a> {
    workflows: &'static [RegisteredWorkflow],
    policy: &'a Policy,
    enters_checkouts: bool,
}

impl<'a> Search<'a> {
    pub fn new(workflows: &'static [RegisteredWorkflow], policy: &'a Policy) -> Self {
        Self {
            workflows,
            policy,
            enters_checkouts: true,
        }
    }

    /// Stays out of the repositories that lie below a starting point.
    pub fn within_checkout(self) -> Self {
        Self {
            enters_checkouts: false,
            ..self
        }
    }

    /// Searches each absolute path and all below it. A path that the user names is searched even if it is excluded.
    pub fn run(&self, paths: &[PathBuf]) -> Discovery {
        let workflows = self.workflows;
        let file_markers = &file_markers(workflows);
        let found = Mutex::new(Discovery::default());
        for path in paths {
            for target in CheckTarget::pointed_to_from_above(path, workflows) {
                if self.policy.excludes(path) || !self.policy.excludes(&target.path) {
                    locked(&found).targets.push(target);
                }
            }
            if let Some(target) = CheckTarget::around(path, workflows) {
                locked(&found).targets.push(target);
                continue;
            }
            let over_document = CheckTarget::over_document(path, file_markers, workflows);
            locked(&found).targets.extend(over_document);
            // A tree is only a candidate, and may hold targets of other workflows.
            locked(&found).targets.extend(CheckTarget::tree_around(path, workflows));
            if path.is_dir() && !is_reserved(path.file_name().unwrap_or_default(), workflows) {
                let walk = DirectoryWalk {
                    workflows,
                    file_markers,
                    enters_checkouts: self.enters_checkouts,
                    root: self.policy.project().root(),
                    starts: paths,
                    policy: (!self.policy.excludes(path)).then_some(self.policy),
                    found: &found,
                };
                walk.start_at(path);
            }
        }
        let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        drop_repeats(&mut found.targets);
        // The targets of one project stand together, in the order of the list.
        found.targets.sort_by_cached_key(|target| {
            let rank = workflows
                .iter()
                .position(|workflow| workflow.info.name == target.workflow.info.name);
            (target.holder.clone(), rank, target.path.clone())
        });
        found.unreadable.sort_by(|a, b| a.location.path.cmp(&b.location.path));
        found.unreadable.dedup_by(|a, b| a.location == b.location);
        found
    }

    /// Whether a search of `paths` would have come to a target that is no longer there.
    pub fn would_find(&self, target: &CheckTarget, paths: &[PathBuf]) -> bool {
        paths.iter().any(|start| {
            let is_excluded = self.policy.excludes(&target.path) && !self.policy.excludes(start);
            let above = target.holder.ancestors();
            let mut between = above.take_while(|directory| directory.starts_with(start) && directory != start);
            target.path.starts_with(start) && !is_excluded && between.all(|directory| self.enters(directory, target))
        })
    }

    fn enters(&self, directory: &Path, target: &CheckTarget) -> bool {
        let name = directory.file_name().unwrap_or_default();
        let is_hidden = target.has_ordinary_name() && name.as_encoded_bytes().starts_with(b".");
        !(is_hidden || is_reserved(name, self.workflows) || is_skipped(directory, self.policy.project().root()))
    }
}

fn file_markers(workflows: &[RegisteredWorkflow]) -> Vec<&'static str> {
    let mut names = Vec::new();
    for marker in markers(workflows) {
        if let Marker::File(name) | Marker::Pointer { name, .. } = marker {
            names.push(*name);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::contract::WorkflowInfo;
    use crate::disk::Project;
    use crate::report::Threshold;

    static UNDOTTED: &[RegisteredWorkflow] = &[RegisteredWorkflow {
        info: WorkflowInfo {
            name: "undotted",
            title: "",
            known_by: "",
            markers: &[
                Marker::Reserved {
                    name: "_plans",
                    inside: None,
                },
                Marker::File("tracker.yaml"),
            ],
            fails_on: Threshold::Error,
            rules: &[],
            command_rules: &[],
            branch_rules: &[],
        },
        audit: |_, _| Ok(None),
        propose: |_, _, _| Ok(Default::default()),
        is_target: |_, _| false,
        read_for_snapshot: |_, _| false,
        removed_work: |_, _| None,
    }];

    #[test]
    fn a_marker_may_be_a_file_or_have_no_dot() {
        let scratch = tempfile::tempdir().unwrap();
        let project = Project::containing(scratch.path().to_owned());
        for file in [
            "_plans/tracker.yaml",
            ".hidden/tracker.yaml",
            "docs/tracker.yaml/note",
            "src/_plans",
        ] {
            let path = scratch.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let policy = Policy::load(&project, None, &[]).unwrap();
        let found = Search::new(UNDOTTED, &policy).run(&[scratch.path().to_owned()]).targets;
        let paths: Vec<String> = found.iter().map(|target| project.relative(&target.path)).collect();
        assert_eq!(paths, ["_plans", ".hidden/tracker.yaml"]);
    }
}
