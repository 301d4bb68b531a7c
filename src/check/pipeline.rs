//! The steps of `check`: search, audit, and leave out what the project has accepted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::past::Past;
use super::request::{Request, audit_all};
use super::search::{Discovery, Search};
use super::suppressions::{Counts, Suppressions};
use super::target::{Target, starting_point};
use super::tracked::{Index, deleted_in_index};
use crate::contract::{RegisteredWorkflow, TargetAudit, branch_rules};
use crate::disk::Project;
use crate::git::{self, BaseError};
use crate::policy::Policy;
use crate::policy::baseline::{self, Coverage};
use crate::report::{AcceptedFindings, Failure, Finding, Rule, Severity, Threshold, fold, folded_count};
use crate::work::TargetProgress;

pub const INVALID_BASE: &str = "invalid_base";

pub struct Outcome {
    coverage: Coverage,
    pub sections: Vec<Section>,
    pub counts: Counts,
    pub notices: Vec<String>,
    /// The id of the merge base, if there was a base and it has a commit.
    pub fork: Option<String>,
}

/// One target's findings or, with no target, some that concern the project as a whole.
pub struct Section {
    pub target: Option<Target>,
    pub findings: Vec<Finding>,
    /// Those that were left out because the merge base has them too.
    pub preexisting: Vec<Finding>,
    pub has_begun: bool,
    pub progress: Option<TargetProgress>,
    /// The PATH with which `fix` reaches all of the target.
    pub home: Option<PathBuf>,
    threshold: Threshold,
}

impl Section {
    pub(super) fn new(target: Option<Target>, findings: Vec<Finding>, fail_on: Option<Threshold>) -> Self {
        let info = target.as_ref().map(|target| &target.workflow.info);
        let threshold = fail_on.unwrap_or(info.map_or(Threshold::Warning, |info| info.fails_on));
        let workflow = info.map(|info| info.name);
        let findings = findings
            .into_iter()
            .map(|finding| finding.with("workflow", workflow))
            .collect();
        Self {
            target,
            findings,
            preexisting: Vec::new(),
            has_begun: true,
            progress: None,
            home: None,
            threshold,
        }
    }

    pub fn failed(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| self.threshold.is_reached_by(finding.severity))
    }
}

pub fn run(request: &Request, policy: &Policy) -> Result<Outcome, Failure> {
    let project = policy.project();
    let searched = searched_paths(request, project)?;
    let (past, discovery) = rayon::join(
        || {
            request
                .base
                .map(|against| Past::open(against, request.workflows, project))
                .transpose()
        },
        || Search::new(request.workflows, policy).run(&searched),
    );
    let is_whole = discovery.unreadable.is_empty();
    let mut outcome = judge(discovery, &searched, past.map_err(invalid_base)?, request, policy)?;
    if is_whole && !request.allows_no_target && outcome.targets().next().is_none() {
        return Err(nothing_to_check(&searched, request.workflows, project));
    }
    if request.is_tracked_only {
        hold_to_index(&mut outcome, policy)?;
    }
    Ok(outcome)
}

/// Audits what the search of `searched` found, under one project's configuration and baseline.
pub(super) fn judge(
    discovery: Discovery,
    searched: &[PathBuf],
    past: Option<Past>,
    request: &Request,
    policy: &Policy,
) -> Result<Outcome, Failure> {
    let project = policy.project();
    let audits = match &past {
        Some(past) => past.audit(discovery.targets, searched, request, policy),
        None => audit_all(discovery.targets, |target| {
            (target.workflow.audit)(&request.context(target, policy), None)
        }),
    };
    let audits = audits.map_err(invalid_base)?;
    let coverage = coverage(searched, &audits, &discovery.unreadable, project);
    let unlisted = not_yet_reported(discovery.unreadable, &audits);
    let fail_on = request.fail_on.or(policy.fail_on());
    let accepted = if request.reads_baseline {
        baseline::read(project)?
    } else {
        AcceptedFindings::default()
    };
    let mut suppressions = Suppressions::new(policy, accepted);
    let (mut sections, mut notices) = (Vec::new(), Vec::new());
    for (target, audit) in audits {
        for notice in audit.notices {
            notices.push(format!("{}: {notice}", project.relative(&target.path)));
        }
        let (mut findings, preexisting) = suppressions.apply(Some(&target.path), audit.findings, audit.base_findings);
        policy.withdraw_forbidden_fixes(&mut findings, audit.home.as_ref().unwrap_or(&target.path));
        let section = Section::new(Some(target), findings, fail_on);
        sections.push(Section {
            preexisting,
            has_begun: audit.has_begun,
            progress: audit.progress,
            home: audit.home,
            ..section
        });
    }
    sections.push(Section::new(
        None,
        suppressions.apply(None, unlisted, Vec::new()).0,
        fail_on,
    ));
    if searched.iter().any(|path| project.root().starts_with(path)) {
        let unused = policy.unused_ignores(&rules_not_run(request));
        sections.push(Section::new(
            None,
            suppressions.apply(None, unused, Vec::new()).0,
            fail_on,
        ));
    }
    let fork = past.and_then(|past| past.fork_id().map(str::to_owned));
    Ok(Outcome {
        counts: suppressions.finish(&coverage),
        coverage,
        sections,
        notices,
        fork,
    })
}

impl Outcome {
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.sections.iter().filter_map(|section| section.target.as_ref())
    }

    /// As a reader sees it. Whatever acts on single faults comes first.
    pub fn folded(mut self) -> Self {
        for section in &mut self.sections {
            section.findings = fold(std::mem::take(&mut section.findings));
        }
        self
    }

    /// Moves every finding into the baseline, except those that stand for something unchecked.
    pub fn write_baseline(&mut self, project: &Project) -> Result<(), Failure> {
        baseline::write(
            project,
            &self.coverage,
            self.sections.iter().flat_map(|section| &section.findings),
        )?;
        for section in &mut self.sections {
            let recorded: Vec<Finding> = section
                .findings
                .extract_if(.., |finding| !finding.is_unchecked)
                .collect();
            self.counts.baselined += folded_count(&recorded);
            section.threshold = Threshold::Never;
        }
        Ok(())
    }
}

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

fn coverage(
    searched: &[PathBuf],
    audits: &[(Target, TargetAudit)],
    unlisted: &[Finding],
    project: &Project,
) -> Coverage {
    let mut checked: Vec<&Path> = searched.iter().map(PathBuf::as_path).collect();
    let mut unread: Vec<&Path> = unlisted.iter().map(|finding| finding.location.path.as_path()).collect();
    for (target, audit) in audits {
        checked.push(&target.path);
        if audit.findings.iter().any(|finding| finding.is_unchecked) {
            unread.push(&target.path);
        }
    }
    Coverage::new(&checked, &unread, project)
}

/// The search goes on below an ordinary name, so it and a workflow may both fail to list one directory.
fn not_yet_reported(mut unlisted: Vec<Finding>, audits: &[(Target, TargetAudit)]) -> Vec<Finding> {
    let reported = audits
        .iter()
        .flat_map(|(_, audit)| &audit.findings)
        .filter(|finding| finding.is_unchecked);
    let reported: HashSet<&Path> = reported.map(|finding| finding.location.path.as_path()).collect();
    unlisted.retain(|finding| !reported.contains(finding.location.path.as_path()));
    unlisted
}

/// The rules that this run could give no finding of.
fn rules_not_run(request: &Request) -> Vec<&'static Rule> {
    let mut rules: Vec<_> = request
        .workflows
        .iter()
        .flat_map(|workflow| workflow.info.command_rules)
        .copied()
        .collect();
    if request.base.is_none() {
        rules.extend(branch_rules(request.workflows));
    }
    rules
}

fn invalid_base(error: BaseError) -> Failure {
    Failure::new(INVALID_BASE, error.to_string())
}

pub(super) fn nothing_to_check(paths: &[PathBuf], workflows: &[RegisteredWorkflow], project: &Project) -> Failure {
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

fn hold_to_index(outcome: &mut Outcome, policy: &Policy) -> Result<(), Failure> {
    let project = policy.project();
    let no_repository = || {
        Failure::new(
            "no_repository",
            "--tracked-only needs a git repository, and this is in none",
        )
    };
    let top_level = project.git_top_level().ok_or_else(no_repository)?;
    leave_out_untracked(outcome, top_level)?;
    let Some(fork) = outcome.fork.as_deref() else {
        return Ok(());
    };
    let deleted = git::staged_deletions(top_level, fork).context("cannot list the staged deletions")?;
    for section in &mut outcome.sections {
        let Some(target) = &section.target else { continue };
        if let Some(finding) =
            deleted_in_index(&deleted, &target.path, project).context("cannot ask what git ignores")?
        {
            section.findings.extend(
                policy
                    .screen(vec![finding.with("workflow", target.workflow.info.name)])
                    .kept,
            );
        }
    }
    Ok(())
}

fn leave_out_untracked(outcome: &mut Outcome, top_level: &Path) -> Result<(), Failure> {
    if outcome.sections.iter().all(|section| section.findings.is_empty()) {
        return Ok(());
    }
    let files = git::tracked_files(top_level).context("cannot list the files that git tracks")?;
    let index = Index::of(top_level, &files);
    let mut left_out = Vec::new();
    for section in &mut outcome.sections {
        let target = section.target.as_ref().map_or(top_level, |target| &target.path);
        left_out.extend(
            section
                .findings
                .extract_if(.., |finding| !index.is_concerned_by(finding, target)),
        );
    }
    if left_out.iter().any(|finding| finding.severity > Severity::Info) {
        let notice = "left out the faults in files that git does not track; `plan-doctor check` shows them";
        outcome.notices.push(notice.to_owned());
    }
    Ok(())
}
