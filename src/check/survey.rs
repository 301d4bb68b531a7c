//! Every target's findings and progress, with each checkout judged by its own configuration and baseline.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::pipeline::{CheckSection, audit_targets, nothing_to_check, searched_paths};
use super::request::Request;
use super::search::{Discovery, Search};
use super::target::CheckTarget;
use crate::contract::target_failed;
use crate::policy::Policy;
use crate::report::{Failure, Rule};

/// What `status` reports on.
pub struct Survey {
    /// The absolute form of the paths.
    pub searched: Vec<PathBuf>,
    /// Each target has one section, which comes with the top of its checkout. The findings are folded.
    pub sections: Vec<(Option<PathBuf>, CheckSection)>,
    pub notices: Vec<String>,
}

pub fn survey(request: &Request, policy: &Policy, rules: &[&'static Rule]) -> Result<Survey, Failure> {
    let project = policy.project();
    let searched = searched_paths(request, project)?;
    let Discovery { targets, unreadable } = Search::new(request.workflows, policy).run(&searched);
    let checkouts = by_checkout(targets).into_par_iter().map(|(checkout, targets)| {
        let audited = match policy.of_other(checkout.as_deref(), rules).transpose() {
            Some(checkout_policy) => audit_other_checkout(checkout_policy, targets, request),
            None => (audit_checkout(targets, request, policy)?, None),
        };
        Ok((checkout, audited))
    });

    let mut notices = Vec::new();
    for finding in policy.screen(unreadable).kept {
        notices.push(format!("{}: {}", finding.location.shown(project), finding.message));
    }
    let mut all_sections = Vec::new();
    for (checkout, (sections, failure)) in checkouts.collect::<Result<Vec<_>, Failure>>()? {
        if let Some(checkout) = &checkout
            && let Some(failure) = failure
        {
            notices.push(format!("{}: {failure}", project.relative(checkout)));
        }
        for section in sections {
            all_sections.push((checkout.clone(), section));
        }
    }
    if all_sections.is_empty() && notices.is_empty() {
        return Err(nothing_to_check(&searched, request.workflows, project));
    }
    Ok(Survey {
        searched,
        sections: all_sections,
        notices,
    })
}

/// Groups neighbouring targets that lie in one checkout, so that the order of the search is kept.
fn by_checkout(targets: Vec<CheckTarget>) -> Vec<(Option<PathBuf>, Vec<CheckTarget>)> {
    let checkouts: Vec<_> = targets
        .par_iter()
        .map(|target| target.checkout().map(Path::to_owned))
        .collect();
    let mut groups: Vec<(Option<PathBuf>, Vec<CheckTarget>)> = Vec::new();
    for (checkout, target) in checkouts.into_iter().zip(targets) {
        match groups.last_mut() {
            Some((last, group)) if *last == checkout => group.push(target),
            _ => groups.push((checkout, vec![target])),
        }
    }
    groups
}

fn audit_checkout(targets: Vec<CheckTarget>, request: &Request, policy: &Policy) -> Result<Vec<CheckSection>, Failure> {
    let discovery = Discovery {
        targets,
        unreadable: Vec::new(),
    };
    let mut sections = audit_targets(discovery, &[], None, request, policy)?.folded().sections;
    sections.retain(|section| section.target.is_some());
    Ok(sections)
}

/// A checkout whose configuration or baseline is broken gives an error for each target, and hides no other checkout.
fn audit_other_checkout(
    checkout_policy: Result<Policy, Failure>,
    targets: Vec<CheckTarget>,
    request: &Request,
) -> (Vec<CheckSection>, Option<Failure>) {
    let audited = checkout_policy.and_then(|policy| {
        let wanted = targets.iter().filter(|target| !policy.excludes(&target.path));
        audit_checkout(wanted.cloned().collect(), request, &policy)
    });
    match audited {
        Ok(sections) => (sections, None),
        Err(failure) => {
            let mut sections = Vec::new();
            for target in targets {
                let finding = target_failed(&target.path, failure.clone());
                sections.push(CheckSection::new(Some(target), vec![finding], None));
            }
            (sections, Some(failure))
        }
    }
}
