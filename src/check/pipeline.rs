//! The steps of `check`: search, audit, and leave out what the project has accepted.

use std::path::PathBuf;

use rayon::prelude::*;

use super::discover;
use super::suppressions::{Counts, Suppressions};
use super::target::{Target, starting_point};
use crate::base::{Base, NUMBER_TAKEN_ON_BASE};
use crate::disk::Project;
use crate::git::{BaseError, History};
use crate::policy::{Policy, baseline};
use crate::report::{Failure, Finding, Known, Rule, Threshold, fold};
use crate::workflow::{Audit, Context, Registered};

pub const NOTHING_TO_CHECK: &str = "nothing_to_check";

pub struct Request<'a> {
    pub workflows: &'static [Registered],
    /// As the user typed them; none means the whole project.
    pub paths: &'a [PathBuf],
    /// The name of the revision to compare with.
    pub base: Option<&'a str>,
    pub reads_baseline: bool,
    /// Replaces each workflow's own threshold.
    pub fail_on: Option<Threshold>,
}

pub struct Outcome {
    /// The absolute form of the paths.
    pub searched: Vec<PathBuf>,
    pub sections: Vec<Section>,
    pub counts: Counts,
    pub notices: Vec<String>,
    /// The id of the merge base, if there was a base.
    pub fork: Option<String>,
}

/// One target's findings or, with no target, some that concern the project as a whole.
pub struct Section {
    pub target: Option<Target>,
    pub findings: Vec<Finding>,
    threshold: Threshold,
}

impl Section {
    fn new(target: Option<Target>, findings: Vec<Finding>, request: &Request) -> Self {
        let about = target.as_ref().map(|target| &target.workflow.about);
        let threshold = request.fail_on.unwrap_or(about.map_or(Threshold::Warning, |about| about.fails_on));
        let workflow = about.map(|about| about.name);
        let findings = findings.into_iter().map(|finding| finding.with("workflow", workflow)).collect();
        Self { target, findings, threshold }
    }

    pub fn failed(&self) -> bool {
        self.findings.iter().any(|finding| self.threshold.is_reached_by(finding.severity))
    }
}

pub fn run(request: &Request, project: &Project, policy: &Policy) -> Result<Outcome, Failure> {
    let searched = searched_paths(request, project)?;
    let history = request.base.map(|name| History::against(project.git_top_level(), name));
    let history = history.transpose().map_err(invalid_base)?;
    let discovery = discover::targets(&searched, policy, request.workflows);
    let audits = audit_all(discovery.targets, request.base.zip(history.as_ref()), policy).map_err(invalid_base)?;
    if audits.is_empty() && discovery.unreadable.is_empty() {
        return Err(nothing_to_check(&searched, request.workflows, project));
    }

    let accepted = if request.reads_baseline { baseline::read(project)? } else { Known::default() };
    let mut suppressions = Suppressions::new(project, policy, accepted);
    let (mut sections, mut notices) = (Vec::new(), Vec::new());
    for (target, audit) in audits {
        for notice in audit.notices {
            notices.push(format!("{}: {notice}", project.relative(&target.path)));
        }
        sections.push(Section::new(Some(target), suppressions.apply(audit.findings, &audit.at_fork), request));
    }
    sections.push(Section::new(None, suppressions.apply(discovery.unreadable, &[]), request));
    if searched.iter().any(|path| project.root().starts_with(path)) {
        let unused = policy.unused_ignores(&rules_not_run(request));
        sections.push(Section::new(None, suppressions.apply(unused, &[]), request));
    }
    let fork = history.map(|history| history.fork_id().to_owned());
    Ok(Outcome { searched, sections, counts: suppressions.counts, notices, fork })
}

impl Outcome {
    /// As a reader sees it. Whatever acts on single faults comes first.
    pub fn folded(mut self) -> Self {
        for section in &mut self.sections {
            section.findings = fold(std::mem::take(&mut section.findings));
        }
        self
    }

    /// Moves every finding into the baseline.
    pub fn write_baseline(&mut self, project: &Project) -> Result<(), Failure> {
        let targets = self.sections.iter().filter_map(|section| section.target.as_ref());
        let checked: Vec<PathBuf> = self.searched.iter().chain(targets.map(|target| &target.path)).cloned().collect();
        baseline::write(project, &checked, self.sections.iter().flat_map(|section| &section.findings))?;
        for section in &mut self.sections {
            self.counts.baselined += section.findings.len();
            section.findings.clear();
        }
        Ok(())
    }
}

fn searched_paths(request: &Request, project: &Project) -> Result<Vec<PathBuf>, Failure> {
    if request.paths.is_empty() {
        return Ok(vec![project.root().to_owned()]);
    }
    let resolved = request.paths.iter().map(|typed| match typed.metadata() {
        Ok(_) => Ok(starting_point(typed, project, request.workflows)),
        Err(error) => Err(Failure::new("path_not_found", format!("cannot check {}: {error}", typed.display()))),
    });
    resolved.collect()
}

/// Leaves out the candidates that turn out to be no target.
fn audit_all(
    targets: Vec<Target>,
    against: Option<(&str, &History)>,
    policy: &Policy,
) -> Result<Vec<(Target, Audit)>, BaseError> {
    let base = against.map(|(name, history)| Base::new(name, history)).transpose()?;
    let audits = targets.into_par_iter().map(|target| {
        let at = Context { path: &target.path, profile: policy.profile() };
        let audit = (target.workflow.audit)(&at, base.as_ref())?;
        Ok(audit.map(|audit| (target, audit)))
    });
    let audits = audits.filter_map(Result::transpose).collect::<Result<_, BaseError>>()?;
    if let Some((_, history)) = against {
        history.ensure_all_was_read()?;
    }
    Ok(audits)
}

/// The rules that this run could give no finding of.
fn rules_not_run(request: &Request) -> Vec<&'static Rule> {
    let mut rules = Vec::new();
    let mut branch_rules = vec![&NUMBER_TAKEN_ON_BASE];
    for Registered { about, .. } in request.workflows {
        rules.extend(about.command_rules);
        branch_rules.extend(about.branch_rules);
    }
    if request.base.is_none() {
        rules.extend(branch_rules);
    }
    rules
}

fn invalid_base(error: BaseError) -> Failure {
    Failure::new("invalid_base", error.to_string())
}

fn nothing_to_check(paths: &[PathBuf], workflows: &[Registered], project: &Project) -> Failure {
    let places: Vec<String> = paths.iter().map(|path| project.relative(path)).collect();
    let place = if places == ["."] { "this project".to_owned() } else { places.join(", ") };
    let sought: Vec<&str> = workflows.iter().map(|workflow| workflow.about.known_by).collect();
    Failure::new(NOTHING_TO_CHECK, format!("found no plan files in {place}; looked for {}", sought.join(", ")))
}
