//! The repair loop: applies the patches of findings in memory, and checks again until none is left.

mod scope;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::disk::repair::{Patch, Refusal, Repair, RepairError, Rewrite};
use crate::disk::{Files, Overlay, Project};
use crate::report::Finding;
pub use scope::{OffLimits, WriteScope, withdraw_forbidden};

/// Each round can uncover a finding that the last one's hid; there are fewer such rules than this.
const MAX_ROUNDS: usize = 8;

/// One place that a repair changes. No patch adds or removes a line, so later rounds count lines as the first does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub path: PathBuf,
    /// `None` for what is added to a file.
    pub line: Option<usize>,
    pub rule: &'static str,
}

impl Change {
    pub fn to_json(&self, project: &Project) -> Value {
        json!({"rule": self.rule, "path": project.relative(&self.path), "line": self.line})
    }
}

#[derive(Default)]
pub struct Proposal {
    pub repair: Repair,
    /// In the order of files and lines.
    pub changes: Vec<Change>,
    /// The files that have a repair, and may not be written.
    pub held_back: BTreeMap<PathBuf, OffLimits>,
}

/// Writes nothing. `home` is the workflow's own directory, and `check` returns only what the policy keeps.
pub fn propose<M>(
    home: &Path,
    scope: &WriteScope,
    model: &M,
    load: impl Fn(&dyn Files) -> Option<M>,
    check: impl Fn(&M) -> Vec<Finding>,
) -> Result<Proposal, RepairError> {
    let mut rewrites: BTreeMap<PathBuf, Rewrite> = BTreeMap::new();
    let mut overlay = Overlay::default();
    let mut changes = Vec::new();
    let mut held_back = BTreeMap::new();
    let mut repaired = None;
    for _ in 0..MAX_ROUNDS {
        let findings = check(repaired.as_ref().unwrap_or(model));
        let mut patches = patches_by_file(&findings);
        for path in patches.keys() {
            if let Some(reason) = scope.forbids(path, home) {
                held_back.insert(path.clone(), reason);
            }
        }
        patches.retain(|path, _| !held_back.contains_key(path));
        if patches.is_empty() {
            break;
        }
        changes.extend(findings.iter().flat_map(changed_lines));
        for (path, patch) in patches {
            let mut rewrite = Rewrite::edit(home, &patch.source, patch.edits)?;
            if let Some(earlier) = rewrites.remove(&path) {
                rewrite.before = earlier.before;
            }
            overlay.set(path.clone(), rewrite.after.clone());
            rewrites.insert(path, rewrite);
        }
        repaired = load(&overlay);
        if repaired.is_none() {
            return Err(RepairError::new(home, Refusal::Unloadable));
        }
    }

    let mut repair = Repair::default();
    for rewrite in rewrites.into_values() {
        repair.add(rewrite);
    }
    changes.retain(|change| !held_back.contains_key(&change.path));
    changes.sort();
    changes.dedup();
    Ok(Proposal {
        repair,
        changes,
        held_back,
    })
}

fn patches_by_file(findings: &[Finding]) -> BTreeMap<PathBuf, Patch> {
    let mut by_file: BTreeMap<PathBuf, Patch> = BTreeMap::new();
    for patch in findings.iter().filter_map(|finding| finding.patch.as_deref()) {
        match by_file.get_mut(patch.source.path()) {
            Some(joined) => joined.edits.extend_from_slice(&patch.edits),
            None => _ = by_file.insert(patch.source.path().to_owned(), patch.clone()),
        }
    }
    by_file
}

fn changed_lines(finding: &Finding) -> Vec<Change> {
    let Some(Patch { source, edits }) = finding.patch.as_deref() else {
        return Vec::new();
    };
    let lines = edits.iter().map(|edit| source.line_of(edit.range.start));
    lines
        .map(|line| Change {
            path: source.path().to_owned(),
            line: Some(line),
            rule: finding.rule.id,
        })
        .collect()
}
