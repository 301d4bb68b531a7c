//! `check --format agent-hook`: tells a coding agent once what its session did to the plan files.
//!
//! To the agents exit 2 means "keep working", so an error that exited 2 would hold one for ever. Errors exit 1, which
//! is shown to the user and blocks nothing.

mod event;
mod record;

use super::Arguments;
use crate::base::WORK_VANISHED;
use crate::check::{INVALID_BASE, Outcome, Request, Section};
use crate::cli::session::Session;
use crate::disk::Project;
use crate::git::{Against, Head};
use crate::report::{Extent, Failure, Finding, Identity, Known, Report, Severity, Threshold};
use event::{Event, Moment};
use record::{Record, RecordFile};

pub const ERROR_EXIT: u8 = 1;
/// The agent can mend a warning as cheaply as an error, and now is when it knows why.
const THRESHOLD: Threshold = Threshold::Warning;
/// Set for the agents that `review` starts. They may not write, so they can mend nothing.
const REVIEWER_VARIABLE: &str = "PLAN_DOCTOR_REVIEWER";
/// The one warning that is a subagent's own to mend. The state and the roadmap are kept by the agent that sent it.
const SUBAGENT_WARNING: &str = "claimed_file_missing";
/// These ask before they write, and an agent has no terminal to answer on.
const COMMANDS_THAT_ASK: [&str; 3] = ["plan-doctor fix", "plan-doctor board --write", MIGRATE];
const MIGRATE: &str = "plan-doctor migrate";

/// The findings that should send the agent back. `session` is an error if the configuration is.
pub fn answer(arguments: &Arguments, session: Result<Session, Failure>) -> Result<Report, Failure> {
    let event = Event::read();
    if std::env::var_os(REVIEWER_VARIABLE).is_some() || event.as_ref().is_ok_and(Event::must_be_let_go) {
        return Ok(Report::default());
    }
    let (event, session) = (event?, &session?);
    // A hook in the user's own settings also runs in projects that keep no plans.
    let hook = Hook { request: Request { allows_no_target: true, ..arguments.request(session) }, session };
    let (file, record) = hook.recall(&event);
    let (report, record) = match (event.moment(), record) {
        (Moment::SessionStart, None) if file.is_some() => (Report::default(), hook.start()?),
        // A session that is resumed or compacted keeps its first record.
        (Moment::SessionStart, record) => (Report::default(), record.unwrap_or_default()),
        (moment, record) => hook.stop(moment, record.unwrap_or_default())?,
    };
    if let Some(Err(error)) = file.map(|mut file| file.write(record)) {
        hook.cannot_remember(&error);
    }
    Ok(report)
}

struct Hook<'a> {
    request: Request<'a>,
    session: &'a Session,
}

impl Hook<'_> {
    /// The session's file if one can be kept, and its record if it has one.
    fn recall(&self, event: &Event) -> (Option<RecordFile>, Option<Record>) {
        let opened = event.session_id().map(|id| RecordFile::open(id, &self.session.project));
        let Some(file) = opened.and_then(|file| file.inspect_err(|error| self.cannot_remember(error)).ok()) else {
            return (None, None);
        };
        let record = file.read().unwrap_or_else(|error| {
            self.session.notice(&format!("the record of this session cannot be read ({error}); it begins anew"));
            None
        });
        (Some(file), record)
    }

    fn cannot_remember(&self, cause: &std::io::Error) {
        self.session.notice(&format!("cannot keep a record of this session, so old faults may be reported: {cause}"));
    }

    fn start(&self) -> Result<Record, Failure> {
        let project = &self.session.project;
        // The record also serves the session's other hooks, which may name other paths.
        let paths = [self.request.paths, &[project.root().to_owned()]].concat();
        let head = project.git_top_level().and_then(|top_level| Head::read(top_level).ok());
        let mut known = Known::default();
        for section in self.check(Request { paths: &paths, ..self.request }, head.as_ref())?.sections {
            known.include(section.findings.iter().chain(&section.preexisting), project);
        }
        Ok(Record { head, known })
    }

    fn stop(&self, moment: Moment, mut record: Record) -> Result<(Report, Record), Failure> {
        let project = &self.session.project;
        let mut outcome = self.check(self.request, record.head.as_ref())?;
        let mut unspent = Known(record.known.0.clone());
        for section in &mut outcome.sections {
            leave_out_known(section, &mut unspent, project);
            let has_begun = section.has_begun;
            section.findings.retain(|finding| self.is_worth_saying(finding, moment, has_begun));
            leave_out_grown_lists(&mut section.findings, &mut record.known, project);
            record.known.include(&section.findings, project);
        }
        let mut report = super::report(outcome, &since(self.request, record.head.as_ref()), false, self.session);
        for finding in &mut report.findings {
            add_consent(finding);
        }
        report.failed = !report.findings.is_empty();
        Ok((report, record))
    }

    fn check(&self, request: Request, start: Option<&Head>) -> Result<Outcome, Failure> {
        let mut outcome = match super::outcome(&since(request, start), self.session) {
            Err(failure) if failure.code == INVALID_BASE && request.base.is_none() => {
                self.session.notice(&format!("cannot compare with the start of this session: {failure}"));
                super::outcome(&request, self.session)?
            }
            outcome => outcome?,
        };
        // No baseline accepts an unreadable file, but telling the agent of it a second time helps nobody.
        for finding in outcome.sections.iter_mut().flat_map(|section| &mut section.findings) {
            finding.is_unchecked = false;
        }
        Ok(outcome)
    }

    fn is_worth_saying(&self, finding: &Finding, moment: Moment, has_begun: bool) -> bool {
        let is_error = finding.severity == Severity::Error;
        // A project that has not begun lacks files as a matter of course.
        let is_damage = finding.rule == &WORK_VANISHED || (is_error && finding.location.path.exists());
        // The configuration's `fail_on` is for CI, where a warning may be let through that an agent should mend.
        self.session.fail_on.unwrap_or(THRESHOLD).is_reached_by(finding.severity)
            && (has_begun || is_damage)
            && (moment != Moment::SubagentStop || is_error || finding.rule.id == SUBAGENT_WARNING)
    }
}

/// Compares with `--base` if there is one, and else with where the session began.
fn since<'a>(request: Request<'a>, start: Option<&'a Head>) -> Request<'a> {
    Request { base: request.base.or(start.map(Against::Start)), ..request }
}

fn leave_out_known(section: &mut Section, known: &mut Known, project: &Project) {
    // An old finding uses up its entry, which would otherwise excuse a new one like it.
    known.take_from(&mut section.preexisting, project);
    let target = section.target.as_ref().map(|target| target.path.as_path());
    known.take_in(target, &mut section.findings, project);
}

/// An agent that was told of a phase's summaries with no plan, and writes one more, has nothing new to learn.
fn leave_out_grown_lists(findings: &mut Vec<Finding>, known: &mut Known, project: &Project) {
    let list_of =
        |finding: &Finding| Identity::of_file_list(finding, project).filter(|_| finding.severity < Severity::Error);
    findings.retain(|finding| list_of(finding).is_none_or(|list| !known.0.contains_key(&list)));
    for list in findings.iter().filter_map(list_of) {
        known.add(list, Extent::default());
    }
}

fn add_consent(finding: &mut Finding) {
    let Some(command) = finding.command.filter(|own| COMMANDS_THAT_ASK.iter().any(|name| own.starts_with(name))) else {
        return;
    };
    let Some(start) = finding.advice.rfind("`plan-doctor ") else { return };
    if let Some(length) = finding.advice[start + 1..].find('`') {
        finding.advice.insert_str(start + 1 + length, " --yes");
    }
    if command.starts_with(MIGRATE) {
        finding.advice += "; it may rename directories and commit, so ask the user first";
    }
}
