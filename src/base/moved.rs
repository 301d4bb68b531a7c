//! Knows a finding again after its file was filed elsewhere, renumbered or renamed.

use std::collections::HashMap;
use std::path::Path;

use super::file_names::{name_without_number, own_parts, split_number};
use crate::disk::{Project, is_absent};
use crate::report::{AcceptedFindings, Finding, Identity};

/// What may have changed about a file besides the folder that holds it.
#[derive(Clone, Copy)]
enum Change {
    Nothing,
    Number,
    Words,
}

impl AcceptedFindings {
    /// As [`AcceptedFindings::take_from`], and also takes the findings whose file has moved within `target`.
    pub fn take_in(&mut self, target: Option<&Path>, findings: &mut Vec<Finding>, project: &Project) -> Vec<Finding> {
        let mut taken = self.take_from(findings, project);
        let Some(target) = target else { return taken };
        for change in [Change::Nothing, Change::Number, Change::Words] {
            if !findings.is_empty() && self.follow(change, target, findings, project) {
                taken.extend(self.take_from(findings, project));
            }
        }
        taken
    }

    /// Hands the entries of files that are no longer there to the findings that match them. False if none does.
    fn follow(&mut self, change: Change, target: &Path, findings: &[Finding], project: &Project) -> bool {
        let prefix = project.relative(target);
        let first = Identity {
            path: prefix.clone(),
            ..Identity::default()
        };
        let mut stranded: HashMap<Identity, Vec<Identity>> = HashMap::new();
        for (old, left) in self
            .0
            .range(first..)
            .take_while(|(old, _)| old.path.starts_with(&prefix))
        {
            if left.count > 0 && is_absent(&project.root().join(&old.path)) {
                stranded
                    .entry(lasting_part(old, change, &prefix))
                    .or_default()
                    .push(old.clone());
            }
        }
        if stranded.is_empty() {
            return false;
        }
        let mut has_followed = false;
        for new in findings
            .iter()
            .flat_map(|finding| Identity::of_members(finding, project))
        {
            let candidates = stranded.get_mut(&lasting_part(&new, change, &prefix));
            if let Some(old) = candidates.and_then(|all| all.pop_if(|old| old.path != new.path))
                && let Some(extent) = self.0.remove(&old)
            {
                self.add(new, extent);
                has_followed = true;
            }
        }
        has_followed
    }
}

fn lasting_part(identity: &Identity, change: Change, target: &str) -> Identity {
    let (path, target) = (Path::new(&identity.path), Path::new(target));
    let mut keys = identity.keys.clone();
    let path = match change {
        Change::Nothing => own_parts(path, target).join("/"),
        Change::Number => {
            // A key may hold the number too, as `phase` and `file` do.
            keys.retain(|_, value| !value.contains(|c: char| c.is_ascii_digit()));
            name_without_number(path, target)
        }
        Change::Words => {
            let mut parts = own_parts(path, target);
            if let Some(first) = parts.first_mut() {
                *first = split_number(first)
                    .map_or(first.as_str(), |(number, _)| number)
                    .to_owned();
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
