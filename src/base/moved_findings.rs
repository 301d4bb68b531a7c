//! Recognises an accepted finding after its file was filed elsewhere, renumbered or renamed.

use std::collections::HashMap;
use std::path::Path;

use super::file_names::{identifying_parts, name_without_number, split_number};
use crate::disk::{Project, is_absent};
use crate::report::{AcceptedFindings, Finding, Identity};

/// What may have changed about a file besides the folder that holds it.
#[derive(Clone, Copy)]
enum NameChange {
    Nothing,
    Number,
    Words,
}

impl AcceptedFindings {
    /// Works as [`AcceptedFindings::take_from`], and also takes the findings whose file has moved within `target`.
    pub fn take_in(&mut self, target: Option<&Path>, findings: &mut Vec<Finding>, project: &Project) -> Vec<Finding> {
        let mut taken = self.take_from(findings, project);
        let Some(target) = target else { return taken };
        for change in [NameChange::Nothing, NameChange::Number, NameChange::Words] {
            if !findings.is_empty() && self.follow_moves(change, target, findings, project) {
                taken.extend(self.take_from(findings, project));
            }
        }
        taken
    }

    /// Hands the entries of files that are no longer there to the findings that match them. Returns whether any did.
    fn follow_moves(&mut self, change: NameChange, target: &Path, findings: &[Finding], project: &Project) -> bool {
        let prefix = project.relative(target);
        let first = Identity {
            path: prefix.clone(),
            ..Identity::default()
        };
        let mut orphans: HashMap<Identity, Vec<Identity>> = HashMap::new();
        for (old, allowance) in self.0.range(first..) {
            if !old.path.starts_with(&prefix) {
                break;
            }
            if allowance.count > 0 && is_absent(&project.root().join(&old.path)) {
                let key = lasting_part(old, change, &prefix);
                orphans.entry(key).or_default().push(old.clone());
            }
        }
        if orphans.is_empty() {
            return false;
        }
        let mut has_followed = false;
        for finding in findings {
            for new in Identity::of_members(finding, project) {
                if let Some(candidates) = orphans.get_mut(&lasting_part(&new, change, &prefix))
                    && let Some(old) = candidates.pop_if(|old| old.path != new.path)
                    && let Some(allowance) = self.0.remove(&old)
                {
                    self.add(new, allowance);
                    has_followed = true;
                }
            }
        }
        has_followed
    }
}

/// Returns what is left of an identity without the part that `change` may have altered.
fn lasting_part(identity: &Identity, change: NameChange, target: &str) -> Identity {
    let path = Path::new(&identity.path);
    let target = Path::new(target);
    let mut keys = identity.keys.clone();
    let path = match change {
        NameChange::Nothing => identifying_parts(path, target).join("/"),
        NameChange::Number => {
            // A key may hold the number too, as `phase` and `file` do.
            keys.retain(|_, value| !value.contains(|c: char| c.is_ascii_digit()));
            name_without_number(path, target)
        }
        NameChange::Words => {
            let mut parts = identifying_parts(path, target);
            if let Some(first) = parts.first_mut()
                && let Some((number, _)) = split_number(first)
            {
                *first = number.to_owned();
            }
            parts.join("/")
        }
    };
    Identity {
        path,
        rule: identity.rule.clone(),
        keys,
    }
}
