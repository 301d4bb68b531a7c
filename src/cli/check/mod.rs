//! `check`: every workflow in the repository, in one report.

pub mod agent_hook;
mod page;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::advice;
use super::session::Session;
use crate::base::is_removal;
use crate::check::{self, CheckSection, PipelineOutcome, Request};
use crate::disk::Project;
use crate::git::{self, Against};
use crate::policy::ProfileChoice;
use crate::render::Format;
use crate::report::text::PageLine;
use crate::report::{Failure, Finding, Report, Severity};
use crate::setup::git_hook;
use crate::workflows::WORKFLOWS;

/// Check every workflow found in the repository (the default command)
///
/// Finds the plan files of every workflow that it knows, and runs their read-only checks. It calls no model,
/// and writes nothing but the baseline, on request.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor check                       Everything in this repository
  plan-doctor check ~/src                 A folder of checkouts
  plan-doctor check --base origin/main    Only what this branch breaks
  plan-doctor check --write-baseline      Fail only on new findings from now on")]
pub struct CheckArguments {
    /// Where to look [default: the project's root]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Report only what this branch introduces since it left REF, and numbers that REF has taken meanwhile
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Record the findings in plan-doctor.baseline.json, so that later runs report only new ones
    #[arg(long, conflicts_with_all = ["base", "no_baseline"])]
    write_baseline: bool,
    /// Also report the findings that the baseline accepts
    #[arg(long)]
    no_baseline: bool,
    /// Pass where there are no plan files, as a hook for every repository should
    #[arg(long, overrides_with = "allow_no_plans")]
    allow_no_plans: bool,
    /// Check what is staged in place of the files on disk, as a commit hook should
    #[arg(long, conflicts_with = "write_baseline")]
    pub(super) tracked_only: bool,
    /// Let a loss pass if the commit message in FILE has a Plan-Removed trailer, as a commit-msg hook should
    #[arg(long, value_name = "FILE", requires = "tracked_only")]
    commit_message: Option<PathBuf>,
    /// The workflow that wrote each .planning/ [default: auto]
    #[arg(long)]
    profile: Option<ProfileChoice>,
}

impl CheckArguments {
    fn request(&self, session: &Session) -> Request<'_> {
        Request {
            base: self.base.as_deref().map(Against::Ref),
            allows_no_target: self.allow_no_plans,
            is_staged: self.tracked_only,
            reads_baseline: !(self.no_baseline || self.write_baseline),
            fail_on: session.fail_on,
            profile: self.profile,
            ..Request::new(WORKFLOWS, &self.paths)
        }
    }

    /// Whether they ask for the check of the commit-msg hook, and lack only its message.
    fn match_pre_commit_hook(&self, session: &Session) -> bool {
        self.commit_message.is_none()
            && self.base.as_deref() == Some("HEAD")
            && self.paths.is_empty()
            && !self.no_baseline
            && session.fail_on.is_none()
            && session.config.is_none()
    }
}

pub fn run(arguments: &CheckArguments, session: &Session) -> Result<Report, Failure> {
    let mut message = None;
    if let Some(path) = &arguments.commit_message {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        message = Some(String::from_utf8_lossy(&bytes).into_owned());
    }
    let request = Request {
        commit_message: message.as_deref(),
        ..arguments.request(session)
    };
    let mut outcome = check::run(&request, &session.policy)?;
    if request.is_staged && is_quiet_commit(&outcome, arguments, session) {
        return Ok(Report::default());
    }
    for notice in &outcome.notices {
        session.notice(notice);
    }
    session.name_unread_configurations(directories_above_targets(&outcome, &session.project));
    if !arguments.write_baseline {
        let mut report = report(outcome, &request, session);
        if let Some(path) = arguments.commit_message.as_ref().filter(|_| report.failed) {
            let reminder = format!("Your message is still in {}.", path.display());
            report.text.closing.push(PageLine::plain(reminder));
        }
        if request.is_staged && git::is_within_a_commit() && !report.failed && report.findings.iter().any(is_removal) {
            let reminder = "The commit goes ahead. To correct it, follow the advice and commit again with --amend.";
            report.text.closing.push(PageLine::plain(reminder));
        }
        return Ok(report);
    }
    outcome.write_baseline(&session.project)?;
    let targets = outcome.targets().count();
    let recorded = outcome.counts.baselined;
    let mut report = report(outcome, &request, session);
    report.text = page::baseline_page(targets, recorded, report.findings.len());
    Ok(report)
}

/// A commit that passes prints nothing, unless it loses work that nobody said was meant. Only its message can say so,
/// and so the hook that runs before there is one leaves losses to the hook that runs after.
fn is_quiet_commit(outcome: &PipelineOutcome, arguments: &CheckArguments, session: &Session) -> bool {
    let is_for_person = matches!(session.format, None | Some(Format::Text));
    if !git::is_within_a_commit() || !is_for_person || session.verbose {
        return false;
    }
    let failures: Vec<&Finding> = outcome.sections.iter().flat_map(CheckSection::failures).collect();
    let is_loss = |finding: &Finding| is_removal(finding) && finding.severity > Severity::Info;
    if !outcome.findings().any(is_loss) {
        return failures.is_empty();
    }
    failures.into_iter().all(is_loss)
        && arguments.match_pre_commit_hook(session)
        && git_hook::will_check_with_message(&session.project)
}

/// Returns the project's directories above the targets. It omits the working directory and its ancestors, which every
/// command looks at.
fn directories_above_targets<'a>(outcome: &'a PipelineOutcome, project: &Project) -> BTreeSet<&'a Path> {
    let mut directories = BTreeSet::new();
    for target in outcome.targets() {
        let above = target.holder.ancestors();
        directories.extend(above.take_while(|directory| !project.working_directory().starts_with(directory)));
    }
    directories.retain(|directory| project.owns(directory));
    directories
}

/// Turns the outcome of a check into the report that every format prints.
pub(super) fn report(outcome: PipelineOutcome, request: &Request, session: &Session) -> Report {
    let project = &session.project;
    let outcome = outcome.folded();
    let mut targets = Vec::new();
    for section in &outcome.sections {
        let Some(target) = &section.target else { continue };
        let mut fields = json!({"workflow": target.workflow.info.name, "path": project.relative(&target.path)});
        if request.base.is_some() {
            for (key, count) in section.changes.unwrap_or_default().fields() {
                // Nobody knows what was done to a target that could not be loaded.
                fields[key] = json!(section.changes.and(Some(count)));
            }
        }
        targets.push(fields);
    }
    let mut report = Report {
        ignored: outcome.counts.ignored,
        failed: outcome.sections.iter().any(CheckSection::failed),
        ..Report::default()
    };
    report.set("targets", Value::Array(targets));
    report.set("baselined", outcome.counts.baselined);
    report.set("baseline_mended", outcome.counts.mended);
    report.set("preexisting", outcome.counts.preexisting);
    if let Some(base) = request.base {
        report.set("base", base.name());
        report.set("merge_base", outcome.merge_base.clone());
        report.merge_base = outcome.merge_base;
    }
    report.text = page::page(&outcome.sections, &outcome.counts, request, session);
    if request.is_staged && report.failed {
        let reminder = "This checked what is staged, so `git add` each file once you have corrected it.";
        report.text.closing.push(PageLine::plain(reminder));
    }
    for section in outcome.sections {
        for finding in section.findings {
            let finding = advice::aimed_at(finding, section.target.as_ref(), section.home.as_deref(), project);
            report.findings.push(finding);
        }
    }
    report
}
