//! `check`: every workflow in the repository, in one report.

mod page;
pub mod stop_hook;

use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::session::Session;
use crate::check::{self, Audit, Auditor, Base, Target, Workflow};
use crate::disk::Project;
use crate::git::{BaseError, History};
use crate::policy::{Screened, baseline};
use crate::process::shell;
use crate::report::{Failure, Finding, Known, Report, Threshold};
use crate::workflows;
use page::{Counts, Section};

/// Check every workflow found in the repository (the default command)
///
/// Finds each .planning, .plan/local, ticket board and .flywheel, and runs its read-only checks. It calls no model,
/// and writes nothing but the baseline, on request.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor check                       Everything in this repository
  plan-doctor check ~/src                 A folder of checkouts
  plan-doctor check --base origin/main    Only what this branch breaks
  plan-doctor check --write-baseline      Accept today's findings; fail only on new ones")]
pub struct Arguments {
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
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let project = &session.project;
    let paths = searched_paths(arguments, session)?;
    let open = |name| History::against(project.git_top_level(), name).map(|history| (name, history));
    let history = arguments.base.as_deref().map(open).transpose().map_err(invalid_base)?;
    let base = history.as_ref().map(|(name, history)| Base::new(name, history)).transpose().map_err(invalid_base)?;

    let discovery = check::targets(&paths, &session.policy);
    let auditor = Auditor { profile: session.profile(None), base };
    let audits =
        discovery.targets.into_par_iter().map(|target| Ok(auditor.audit(&target)?.map(|audit| (target, audit))));
    let audits: Vec<_> = audits.filter_map(Result::transpose).collect::<Result<_, _>>().map_err(invalid_base)?;
    history.iter().try_for_each(|(_, history)| history.ensure_all_was_read()).map_err(invalid_base)?;
    if audits.is_empty() && discovery.unreadable.is_empty() {
        return Err(nothing_to_check(&paths, session));
    }

    let reads_baseline = !(arguments.no_baseline || arguments.write_baseline);
    let accepted = if reads_baseline { baseline::read(project)? } else { Known::default() };
    let mut sieve = Sieve { session, accepted, counts: Counts::default() };
    let mut sections: Vec<Section> =
        audits.into_iter().map(|(target, audit)| sieve.section(Some(target), audit)).collect();
    sections.push(sieve.section(None, Audit { findings: discovery.unreadable, ..Audit::default() }));
    if paths.iter().any(|path| project.root().starts_with(path)) {
        let not_run = workflows::rules_beyond_check(arguments.base.is_some());
        let unused = Audit { findings: session.policy.unused_ignores(&not_run), ..Audit::default() };
        sections.push(sieve.section(None, unused));
    }
    let mut counts = sieve.counts;
    if arguments.write_baseline {
        counts.baselined = write_baseline(paths, &mut sections, project)?;
    }

    let mut report = summarised(sections, &counts, arguments, session);
    if let Some((name, history)) = &history {
        report.set("base", *name);
        report.set("merge_base", history.fork_id());
    }
    Ok(report)
}

fn searched_paths(arguments: &Arguments, session: &Session) -> Result<Vec<PathBuf>, Failure> {
    if arguments.paths.is_empty() {
        return Ok(vec![session.project.root().to_owned()]);
    }
    let resolved = arguments.paths.iter().map(|typed| match typed.metadata() {
        Ok(_) => Ok(check::starting_point(typed, &session.project)),
        Err(error) => Err(Failure::new("path_not_found", format!("cannot check {}: {error}", typed.display()))),
    });
    resolved.collect()
}

fn invalid_base(error: BaseError) -> Failure {
    Failure::new("invalid_base", error.to_string())
}

fn nothing_to_check(paths: &[PathBuf], session: &Session) -> Failure {
    let places: Vec<String> = paths.iter().map(|path| session.project.relative(path)).collect();
    let place = if places == ["."] { "this project".to_owned() } else { places.join(", ") };
    let message = format!("found no .planning, .plan/local, .flywheel or ticket board (backlog, bugs) in {place}");
    Failure::new(stop_hook::NOTHING_TO_CHECK, message)
}

/// Leaves out what the configuration hides, what the merge base already had and what the baseline accepts.
struct Sieve<'a> {
    session: &'a Session,
    accepted: Known,
    counts: Counts,
}

impl Sieve<'_> {
    fn section(&mut self, target: Option<Target>, audit: Audit) -> Section {
        let project = &self.session.project;
        if let Some(target) = &target {
            for notice in &audit.notices {
                self.session.notice(&format!("{}: {notice}", project.relative(&target.path)));
            }
        }
        let Screened { kept: mut findings, ignored } = self.session.policy.screen(audit.findings);
        let mut preexisting = Known::of(&audit.at_fork, project).take_from(&mut findings, project);
        self.counts.ignored += ignored;
        self.counts.preexisting += preexisting.len();
        // An old finding that is in the baseline too uses up its entry, which would otherwise excuse a new one.
        self.accepted.take_from(&mut preexisting, project);
        self.counts.baselined += self.accepted.take_from(&mut findings, project).len();
        Section { target, findings, failed: false }
    }
}

/// Moves every finding into the baseline, and says how many there were.
fn write_baseline(mut checked: Vec<PathBuf>, sections: &mut [Section], project: &Project) -> Result<usize, Failure> {
    checked.extend(sections.iter().filter_map(|section| Some(section.target.as_ref()?.path.clone())));
    baseline::write(project, &checked, sections.iter().flat_map(|section| &section.findings))?;
    Ok(sections.iter_mut().map(|section| section.findings.drain(..).count()).sum())
}

fn summarised(mut sections: Vec<Section>, counts: &Counts, arguments: &Arguments, session: &Session) -> Report {
    for section in &mut sections {
        let workflow = section.target.as_ref().map(|target| target.workflow);
        let threshold = session.threshold(match workflow {
            Some(Workflow::Planning | Workflow::Flywheel) => Threshold::Error,
            Some(Workflow::Marshall | Workflow::Board) | None => Threshold::Warning,
        });
        section.failed = section.findings.iter().any(|finding| threshold.is_reached_by(finding.severity));
        let findings = section.findings.drain(..).map(|finding| finding.with("workflow", workflow.map(Workflow::name)));
        section.findings = findings.map(|finding| addressed(finding, section.target.as_ref(), session)).collect();
    }
    let targets = sections.iter().filter_map(|section| section.target.as_ref());
    let targets = targets
        .map(|target| json!({"workflow": target.workflow.name(), "path": session.project.relative(&target.path)}));
    let mut report =
        Report { ignored: counts.ignored, failed: sections.iter().any(|section| section.failed), ..Report::default() };
    report.set("targets", targets.collect::<Value>());
    report.set("baselined", counts.baselined);
    report.set("preexisting", counts.preexisting);
    report.text = page::page(&sections, counts, arguments.write_baseline, session);
    report.findings = sections.into_iter().flat_map(|section| section.findings).collect();
    report
}

/// Advice names our commands as they are run in the target's own project, which may not be where the user stands.
fn addressed(mut finding: Finding, target: Option<&Target>, session: &Session) -> Finding {
    const COMMAND: &str = "`plan-doctor ";
    let project = &session.project;
    let Some(target) = target.filter(|_| finding.advice.contains(COMMAND)) else { return finding };
    let is_reached = match target.workflow {
        Workflow::Board => project.owns(&target.path),
        _ => project.working_directory() == target.holder,
    };
    if !is_reached {
        let directory = project.typed(&target.holder);
        finding.advice = finding.advice.replace(COMMAND, &format!("{COMMAND}-C {} ", shell::quote(&directory)));
    }
    finding
}
