//! The checkouts, other than the project itself, in which targets lie. Each may have a configuration and a baseline.
//!
//! What such a checkout has accepted is left out before the project's own configuration and baseline apply, so that a
//! folder of checkouts passes where each of them does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::suppressions::{Counts, Suppressions};
use super::target::CheckTarget;
use crate::contract::{TargetAudit, target_failed};
use crate::policy::{Policy, baseline};
use crate::report::{AcceptedFindings, Failure};

/// The settings of the other checkouts that hold some targets.
pub struct OtherCheckouts {
    /// The key is the top of the checkout.
    settings: HashMap<PathBuf, Result<CheckoutSettings, Failure>>,
}

struct CheckoutSettings {
    policy: Policy,
    baseline: AcceptedFindings,
}

impl OtherCheckouts {
    pub fn load(targets: &[CheckTarget], policy: &Policy, reads_baseline: bool) -> Self {
        let mut settings = HashMap::new();
        for checkout in targets.iter().filter_map(CheckTarget::checkout) {
            if !settings.contains_key(checkout)
                && let Some(loaded) = CheckoutSettings::load(checkout, policy, reads_baseline).transpose()
            {
                settings.insert(checkout.to_owned(), loaded);
            }
        }
        Self { settings }
    }

    /// Returns the policy of the target's checkout, if that has a sound configuration of its own.
    pub fn policy_of(&self, target: &CheckTarget) -> Option<&Policy> {
        let policy = &self.settings_of(target)?.1.as_ref().ok()?.policy;
        policy.has_file().then_some(policy)
    }

    fn settings_of(&self, target: &CheckTarget) -> Option<(&PathBuf, &Result<CheckoutSettings, Failure>)> {
        if self.settings.is_empty() {
            return None;
        }
        self.settings.get_key_value(target.checkout()?)
    }

    /// Tells whether the target's checkout excludes it. What is named by one of the `searched` paths is always checked.
    pub fn excludes(&self, target: &CheckTarget, searched: &[PathBuf]) -> bool {
        let Some(own) = self.policy_of(target) else {
            return false;
        };
        let is_named = |path: &PathBuf| path.starts_with(own.project().root()) && own.excludes(path);
        own.excludes(&target.path) && !searched.iter().any(is_named)
    }

    /// Leaves out what each checkout has accepted. One whose settings are broken gives an error for each of its targets,
    /// and a notice.
    pub fn screen(
        &self,
        audits: &mut [(CheckTarget, TargetAudit)],
        policy: &Policy,
        notices: &mut Vec<String>,
    ) -> Counts {
        let mut by_checkout: HashMap<&PathBuf, Suppressions> = HashMap::new();
        for (target, audit) in audits {
            match self.settings_of(target) {
                None => {}
                Some((checkout, Ok(settings))) => {
                    let suppressions = by_checkout
                        .entry(checkout)
                        .or_insert_with(|| Suppressions::new(&settings.policy, settings.baseline.clone()));
                    let findings = std::mem::take(&mut audit.findings);
                    (audit.findings, _) = suppressions.apply(None, findings, Vec::new());
                }
                Some((checkout, Err(failure))) => {
                    audit.findings = vec![target_failed(&target.path, failure.clone())];
                    let notice = format!("{}: {failure}", policy.project().relative(checkout));
                    if notices.last() != Some(&notice) {
                        notices.push(notice);
                    }
                }
            }
        }
        let mut counts = Counts::default();
        for suppressions in by_checkout.values() {
            counts.ignored += suppressions.counts.ignored;
            counts.baselined += suppressions.counts.baselined;
        }
        counts
    }
}

impl CheckoutSettings {
    /// Returns `None` for the checkout of the project that `policy` is of.
    fn load(checkout: &Path, policy: &Policy, reads_baseline: bool) -> Result<Option<Self>, Failure> {
        let Some(policy) = policy.of_other(Some(checkout))? else {
            return Ok(None);
        };
        let baseline = if reads_baseline {
            baseline::read(policy.project())?
        } else {
            AcceptedFindings::default()
        };
        Ok(Some(Self { policy, baseline }))
    }
}
