//! Every target's findings and progress, with each checkout judged by its own configuration and baseline.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::pipeline::{Section, judge, nothing_to_check, searched_paths};
use super::request::Request;
use super::search::{Discovery, Search};
use super::target::Target;
use crate::contract::target_failed;
use crate::policy::Policy;
use crate::report::{Failure, Rule};

pub struct Survey {
    /// The absolute form of the paths.
    pub searched: Vec<PathBuf>,
    /// One for each target, with the top of its checkout. The findings are folded.
    pub standings: Vec<(Option<PathBuf>, Section)>,
    pub notices: Vec<String>,
}

pub fn survey(request: &Request, policy: &Policy, rules: &[&'static Rule]) -> Result<Survey, Failure> {
    let project = policy.project();
    let searched = searched_paths(request, project)?;
    let Discovery { targets, unreadable } = Search::new(request.workflows, policy).run(&searched);
    let checkouts = by_checkout(targets).into_par_iter().map(|(checkout, targets)| {
        let judged = match policy.of_other(checkout.as_deref(), rules).transpose() {
            Some(own) => judge_other_checkout(own, targets, request),
            None => (judge_targets(targets, request, policy)?, None),
        };
        Ok((checkout, judged))
    });

    let mut notices = Vec::new();
    for finding in policy.screen(unreadable).kept {
        notices.push(format!("{}: {}", finding.location.shown(project), finding.message));
    }
    let mut standings = Vec::new();
    for (checkout, (sections, failure)) in checkouts.collect::<Result<Vec<_>, Failure>>()? {
        if let Some((checkout, failure)) = checkout.as_ref().zip(failure) {
            notices.push(format!("{}: {failure}", project.relative(checkout)));
        }
        standings.extend(sections.into_iter().map(|section| (checkout.clone(), section)));
    }
    if standings.is_empty() && notices.is_empty() {
        return Err(nothing_to_check(&searched, request.workflows, project));
    }
    Ok(Survey {
        searched,
        standings,
        notices,
    })
}

/// Runs of neighbouring targets that lie in one checkout, so that the order of the search is kept.
fn by_checkout(targets: Vec<Target>) -> Vec<(Option<PathBuf>, Vec<Target>)> {
    let checkouts: Vec<_> = targets
        .par_iter()
        .map(|target| target.checkout().map(Path::to_owned))
        .collect();
    let mut groups: Vec<(Option<PathBuf>, Vec<Target>)> = Vec::new();
    for (checkout, target) in checkouts.into_iter().zip(targets) {
        match groups.last_mut() {
            Some((last, group)) if *last == checkout => group.push(target),
            _ => groups.push((checkout, vec![target])),
        }
    }
    groups
}

fn judge_targets(targets: Vec<Target>, request: &Request, policy: &Policy) -> Result<Vec<Section>, Failure> {
    let discovery = Discovery {
        targets,
        unreadable: Vec::new(),
    };
    let mut sections = judge(discovery, &[], None, request, policy)?.folded().sections;
    sections.retain(|section| section.target.is_some());
    Ok(sections)
}

/// A checkout whose configuration or baseline is broken gives an error for each target, and hides no other checkout.
fn judge_other_checkout(
    own: Result<Policy, Failure>,
    targets: Vec<Target>,
    request: &Request,
) -> (Vec<Section>, Option<Failure>) {
    let judged = own.and_then(|policy| {
        let wanted = targets.iter().filter(|target| !policy.excludes(&target.path));
        judge_targets(wanted.cloned().collect(), request, &policy)
    });
    match judged {
        Ok(sections) => (sections, None),
        Err(failure) => {
            let mut sections = Vec::new();
            for target in targets {
                let finding = target_failed(&target.path, failure.clone());
                sections.push(Section::new(Some(target), vec![finding], None));
            }
            (sections, Some(failure))
        }
    }
}
