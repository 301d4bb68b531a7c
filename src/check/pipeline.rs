//! The steps of `check`: search, audit, and leave out what the project has accepted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::base_targets::BaseTargets;
use super::checkouts::OtherCheckouts;
use super::commits::{self, CommitComparison};
use super::fenced_conflicts;
use super::outcome::{CheckSection, PipelineOutcome};
use super::request::{Audits, Request, audit_all};
use super::search::{Discovery, Search};
use super::suppressions::Suppressions;
use super::target::{CheckTarget, starting_point};
use crate::contract::{RegisteredWorkflow, TargetAudit, branch_rules};
use crate::disk::{Files, Project};
use crate::git::{self, Against, BaseError, StagedFiles};
use crate::policy::baseline::{self, BaselineCoverage};
use crate::policy::{CONFIG_FILE_NAME, Policy};
use crate::report::{AcceptedFindings, Failure, Finding, Rule};

pub const INVALID_BASE: &str = "invalid_base";

/// Searches for targets and audits them.
pub fn run(request: &Request, policy: &Policy) -> Result<PipelineOutcome, Failure> {
    let project = policy.project();
    let searched = searched_paths(request, project)?;
    let open_base = |against| BaseTargets::open(against, request.workflows, project);
    let read_base = || request.base.map(open_base).transpose();
    let read_git = || rayon::join(read_base, || staged_files(request, project));
    let search = || Search::new(request.workflows, policy).run(&searched);
    let ((base_targets, staged), mut discovery) = rayon::join(read_git, search);
    let base_targets = base_targets.map_err(invalid_base)?;
    let staged = staged?;
    let mut request = *request;
    request.allows_no_target |= !discovery.unreadable.is_empty();
    if let Some(staged) = &staged {
        // Plans that git does not track are no part of a commit, but the project is not without plans.
        request.allows_no_target |= discovery.targets.iter().any(|target| !staged.has(&target.path));
        request.files = staged;
        discovery.targets = commits::staged_targets(discovery.targets, staged, &searched, &request, policy);
        discovery
            .unreadable
            .retain(|finding| staged.has(&finding.location.path));
    }
    let outcome = audit_targets(discovery, &searched, base_targets, &request, policy)?;
    if let Some(staged) = &staged {
        staged.ensure_all_was_read().map_err(invalid_base)?;
    }
    if !request.allows_no_target && outcome.targets().next().is_none() {
        return Err(nothing_to_check(&searched, request.workflows, project));
    }
    Ok(outcome)
}

fn staged_files(request: &Request, project: &Project) -> Result<Option<StagedFiles>, Failure> {
    if !request.is_staged {
        return Ok(None);
    }
    let Some(top_level) = project.git_top_level() else {
        let message = "--tracked-only needs a git repository, and this is in none";
        return Err(Failure::new("no_repository", message));
    };
    Ok(Some(StagedFiles::read(top_level).context("cannot read git's index")?))
}

/// Audits the targets against the base, and tells `suppressions` what the base's commits say about the findings.
fn audit_against_base(
    base_targets: &BaseTargets,
    comparison: &CommitComparison,
    suppressions: &mut Suppressions,
) -> Result<Audits, BaseError> {
    let request = comparison.request;
    let targets = comparison.targets.to_vec();
    let mut audits = base_targets.audit(targets, comparison.searched, request, comparison.policy)?;
    let mut deliberate_losses = Vec::new();
    if let Some(base) = base_targets.base_id() {
        if request.is_staged && matches!(request.base, Some(Against::Ref("HEAD"))) {
            comparison.add_merged_parents(&mut audits, base)?;
        }
        deliberate_losses = comparison.deliberate_losses(&audits, base)?;
    }
    if matches!(request.base, Some(Against::Ref(_))) {
        commits::advise_on_deliberate_removal(&mut audits, request);
    }
    suppressions.compare_with(&base_targets.merge_base()?, deliberate_losses);
    Ok(audits)
}

/// A branch can make its own faults pass, so whoever reviews it is told when it changes what is accepted.
fn policy_changes(merge_base: &dyn Files, request: &Request, project: &Project) -> Vec<String> {
    let mut notices = Vec::new();
    for name in [CONFIG_FILE_NAME, baseline::FILE_NAME] {
        let file = project.root().join(name);
        if request.files.fingerprint(&file) != merge_base.fingerprint(&file) && !git::is_ignored(&file) {
            notices.push(format!(
                "this branch changes {name}, and is checked with its own version"
            ));
        }
    }
    notices
}

fn read_baseline(request: &Request, project: &Project) -> Result<AcceptedFindings, Failure> {
    if !request.reads_baseline {
        Ok(AcceptedFindings::default())
    } else if request.is_staged {
        baseline::read_staged(project)
    } else {
        baseline::read(project)
    }
}

/// Audits what the search of `searched` found.
fn audit_targets(
    mut discovery: Discovery,
    searched: &[PathBuf],
    base_targets: Option<BaseTargets>,
    request: &Request,
    policy: &Policy,
) -> Result<PipelineOutcome, Failure> {
    let project = policy.project();
    let others = OtherCheckouts::load(&discovery.targets, policy, request.reads_baseline);
    discovery.targets.retain(|target| !others.excludes(target, searched));
    let mut suppressions = Suppressions::new(policy, read_baseline(request, project)?);
    let audits = match &base_targets {
        Some(base_targets) => {
            let comparison = CommitComparison {
                targets: &discovery.targets,
                searched,
                request,
                policy,
            };
            audit_against_base(base_targets, &comparison, &mut suppressions)
        }
        None => audit_all(discovery.targets, |target| {
            let policy = others.policy_of(target).unwrap_or(policy);
            (target.workflow.audit)(&request.context(target, policy), None)
        }),
    };
    let mut audits = audits.map_err(invalid_base)?;
    let mut notices = Vec::new();
    if let Some(top_level) = project.git_top_level()
        && let Err(error) = fenced_conflicts::add_to(&mut audits, request.files, top_level)
    {
        notices.push(format!(
            "cannot look for the conflicts of this merge in fenced code: {error}"
        ));
    }
    if let Some(base_targets) = &base_targets
        && matches!(request.base, Some(Against::Ref(_)))
    {
        let merge_base = base_targets.merge_base().map_err(invalid_base)?;
        notices.extend(policy_changes(&merge_base, request, project));
    }
    suppressions.counts = others.screen(&mut audits, policy, &mut notices);
    let coverage = coverage(searched, &audits, &discovery.unreadable, project);
    let unlisted = not_yet_reported(discovery.unreadable, &audits);
    let fail_on = request.fail_on.or(policy.fail_on());
    let mut sections = Vec::new();
    for (target, audit) in audits {
        for notice in audit.notices {
            notices.push(format!("{}: {notice}", project.relative(&target.path)));
        }
        let (mut findings, preexisting) = suppressions.apply(Some(&target.path), audit.findings, audit.base_findings);
        policy.withdraw_forbidden_fixes(&mut findings, audit.home.as_ref().unwrap_or(&target.path));
        let own_fail_on = others.policy_of(&target).and_then(Policy::fail_on);
        let section = CheckSection::new(Some(target), findings, fail_on.or(own_fail_on));
        sections.push(CheckSection {
            preexisting,
            has_begun: audit.has_begun,
            has_less_work: audit.has_less_work,
            progress: audit.progress,
            changes: audit.changes,
            home: audit.home,
            ..section
        });
    }
    let (unlisted, _) = suppressions.apply(None, unlisted, Vec::new());
    sections.push(CheckSection::new(None, unlisted, fail_on));
    if searched.iter().any(|path| project.root().starts_with(path)) {
        let unused = policy.unused_ignores(&rules_not_run(request));
        let (unused, _) = suppressions.apply(None, unused, Vec::new());
        sections.push(CheckSection::new(None, unused, fail_on));
    }
    let merge_base = base_targets.and_then(|base_targets| base_targets.merge_base_id().map(str::to_owned));
    Ok(PipelineOutcome {
        counts: suppressions.finish(&coverage),
        coverage,
        searched: searched.to_vec(),
        sections,
        notices,
        merge_base,
    })
}

/// Returns the absolute form of the request's paths, or the project's root if it has none.
pub(super) fn searched_paths(request: &Request, project: &Project) -> Result<Vec<PathBuf>, Failure> {
    if request.paths.is_empty() {
        return Ok(vec![project.root().to_owned()]);
    }
    let resolved = request.paths.iter().map(|typed| match typed.metadata() {
        Ok(_) => Ok(starting_point(typed, project, request.workflows)),
        Err(error) => Err(Failure::path_not_found(typed, &error)),
    });
    resolved.collect()
}

/// Works out where this run has seen every finding.
fn coverage(
    searched: &[PathBuf],
    audits: &[(CheckTarget, TargetAudit)],
    unlisted: &[Finding],
    project: &Project,
) -> BaselineCoverage {
    let mut checked: Vec<&Path> = searched.iter().map(PathBuf::as_path).collect();
    let mut unread: Vec<&Path> = unlisted.iter().map(|finding| finding.location.path.as_path()).collect();
    for (target, audit) in audits {
        checked.push(&target.path);
        if audit.findings.iter().any(|finding| finding.is_unchecked) {
            unread.push(&target.path);
        }
    }
    BaselineCoverage::new(&checked, &unread, project)
}

/// The search goes on below an ordinary name, so it and a workflow may both fail to list one directory.
fn not_yet_reported(mut unlisted: Vec<Finding>, audits: &[(CheckTarget, TargetAudit)]) -> Vec<Finding> {
    let mut reported = HashSet::new();
    for finding in audits.iter().flat_map(|(_, audit)| &audit.findings) {
        if finding.is_unchecked {
            reported.insert(finding.location.path.as_path());
        }
    }
    unlisted.retain(|finding| !reported.contains(finding.location.path.as_path()));
    unlisted
}

/// Returns the rules that this run could give no finding of.
fn rules_not_run(request: &Request) -> Vec<&'static Rule> {
    let mut rules = Vec::new();
    for workflow in request.workflows {
        rules.extend(workflow.info.command_rules);
    }
    if request.base.is_none() {
        rules.extend(branch_rules(request.workflows));
    }
    rules
}

fn invalid_base(error: BaseError) -> Failure {
    Failure::new(INVALID_BASE, error.to_string())
}

fn nothing_to_check(paths: &[PathBuf], workflows: &[RegisteredWorkflow], project: &Project) -> Failure {
    let places: Vec<String> = paths.iter().map(|path| project.relative(path)).collect();
    let place = if places == ["."] {
        "this project".to_owned()
    } else {
        places.join(", ")
    };
    let sought: Vec<&str> = workflows.iter().map(|workflow| workflow.info.known_by).collect();
    Failure::new(
        "nothing_to_check",
        format!("found no plan files in {place}; looked for {}", sought.join(", ")),
    )
}
