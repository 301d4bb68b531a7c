//! `check --format agent-hook`: tells a coding agent once what its session did to the plan files.
//!
//! To the agents exit 2 means "keep working", so an error that exited 2 would hold one for ever. Errors exit 1, which
//! is shown to the user and blocks nothing. An agent that does not tell when it was sent back is held only as long as
//! the record can count how often.

mod drift;
pub mod event;
mod last_stop;
pub mod record;

use std::ffi::OsString;

use super::CheckArguments;
use crate::base::WORK_VANISHED;
use crate::check::{self, CheckSection, INVALID_BASE, PipelineOutcome, Request};
use crate::cli::advice;
use crate::cli::session::Session;
use crate::disk::Project;
use crate::git::{Against, Head};
use crate::process::REVIEWER_VARIABLE;
use crate::report::{AcceptedFindings, Failure, Finding, Report, Severity, Threshold};
use event::{Event, Moment};
use last_stop::LastStop;
use record::{Record, RecordFile};

pub const ERROR_EXIT: u8 = 1;
/// The agent can mend a warning as cheaply as an error, and now is when it knows why.
const THRESHOLD: Threshold = Threshold::Warning;
/// An agent that makes a new fault with each repair would otherwise never be let go.
const MOST_BLOCKS_IN_A_ROW: usize = 3;

/// Whether a command line is a hook's, even if it does not parse.
pub fn is_meant_by(words: &[OsString]) -> bool {
    words.iter().any(|word| {
        word.to_string_lossy()
            .to_lowercase()
            .replace(['-', '_'], "")
            .contains("agenthook")
    })
}

/// The findings that should send the agent back. `session` is an error if the configuration is.
pub fn answer(arguments: &CheckArguments, session: Result<Session, Failure>) -> Result<Report, Failure> {
    let event = Event::read();
    // The agents that `review` starts may not write, so they can mend nothing.
    if std::env::var_os(REVIEWER_VARIABLE).is_some() {
        return Ok(Report::default());
    }
    let event = event?;
    if event.moment() == Moment::SubagentStop {
        return Ok(Report::default());
    }
    if event.must_be_let_go() {
        if let Ok(session) = &session {
            let hook = Hook::new(arguments, session);
            if let (file, Some(record)) = hook.open_record(&event) {
                hook.let_go(file, record);
            }
        }
        return Ok(Report::default());
    }
    let session = &session?;
    let hook = Hook::new(arguments, session);
    let (file, record) = hook.open_record(&event);
    if event.moment() == Moment::SessionStart {
        // A session that is resumed or compacted keeps its first record.
        let record = match record {
            None if file.is_some() => hook.start()?,
            record => record.unwrap_or_default(),
        };
        hook.save_record(file, record);
        return Ok(Report::default());
    }

    let record = record.unwrap_or_default();
    if !event.tells_if_sent_back() && record.blocks_in_a_row >= MOST_BLOCKS_IN_A_ROW {
        hook.let_go(file, record);
        return Ok(Report::default());
    }
    let (report, record) = hook.stop(record)?;
    let is_remembered = hook.save_record(file, record);
    // With no session, it is a person or a script that tries the hook.
    let could_loop = !is_remembered && !event.tells_if_sent_back() && event.session_id().is_some();
    if report.failed && could_loop {
        let message = "the plan files have faults, but with no record of this session the agent would be sent back \
                       for ever; `plan-doctor check` lists them";
        return Err(Failure::new("io_error", message));
    }
    Ok(report)
}

/// One call of the hook.
struct Hook<'a> {
    request: Request<'a>,
    session: &'a Session,
}

impl<'a> Hook<'a> {
    fn new(arguments: &'a CheckArguments, session: &'a Session) -> Self {
        // A hook in the user's own settings also runs in projects that keep no plans.
        Self {
            request: Request {
                allows_no_target: true,
                counts_progress: true,
                ..arguments.request(session)
            },
            session,
        }
    }

    /// The session's file if one can be kept, and its record if it has one.
    fn open_record(&self, event: &Event) -> (Option<RecordFile>, Option<Record>) {
        let Some(id) = event.session_id() else {
            return (None, None);
        };
        let opened = RecordFile::open(id, &self.session.project);
        let Ok(file) = opened.inspect_err(|error| self.warn_of_no_record(error)) else {
            return (None, None);
        };
        let record = file.read().unwrap_or_else(|error| {
            self.session.notice(&format!(
                "the record of this session cannot be read ({error}); it begins anew"
            ));
            None
        });
        (Some(file), record)
    }

    /// Returns whether the record was written.
    fn save_record(&self, file: Option<RecordFile>, record: Record) -> bool {
        let Some(mut file) = file else { return false };
        file.write(record)
            .inspect_err(|error| self.warn_of_no_record(error))
            .is_ok()
    }

    fn warn_of_no_record(&self, cause: &std::io::Error) {
        self.session.notice(&format!(
            "cannot keep a record of this session, so old faults may be reported: {cause}"
        ));
    }

    /// Records the commit and the findings with which the session begins.
    fn start(&self) -> Result<Record, Failure> {
        let project = &self.session.project;
        // The record also serves the session's other hooks, which may name other paths.
        let paths = [self.request.paths, &[project.root().to_owned()]].concat();
        let head = project.git_top_level().and_then(|top_level| Head::read(top_level).ok());
        let mut at_start = AcceptedFindings::default();
        let mut request = self.request;
        request.paths = &paths;
        for section in self.check(request, head.as_ref())?.sections {
            at_start.include(section.findings.iter().chain(&section.preexisting), project);
        }
        Ok(Record {
            head,
            at_start,
            ..Record::default()
        })
    }

    /// Reports the faults that the agent has not been told of, and notes them in the record.
    fn stop(&self, mut record: Record) -> Result<(Report, Record), Failure> {
        let project = &self.session.project;
        let mut outcome = self.faults_of_session(&record)?;
        record.drifts.forget_mended(&outcome, project);
        let this_stop = LastStop::capture(&outcome, project);
        if let Some(this_stop) = &this_stop
            && let Some(with_loss) = self.loss_of_own_work(&record, this_stop)
        {
            outcome = with_loss;
        }
        record.last_stop = this_stop;
        let mut said = record.said.clone();
        for section in &mut outcome.sections {
            leave_out(&mut said, section, project);
            let has_begun = section.has_begun;
            section
                .findings
                .retain(|finding| self.is_worth_saying(finding, has_begun));
            // With no commit to compare with, a phase that was undone would pass for more of the same drift.
            if record.head.is_some() {
                record.drifts.keep_only_news(&mut section.findings, project);
            }
            record.said.include(&section.findings, project);
        }
        let mut report = super::report(
            outcome,
            &compared_with_start(self.request, record.head.as_ref()),
            self.session,
        );
        for finding in &mut report.findings {
            advice::add_consent(finding);
        }
        report.failed = !report.findings.is_empty();
        record.blocks_in_a_row = if report.failed {
            record.blocks_in_a_row.saturating_add(1)
        } else {
            0
        };
        Ok((report, record))
    }

    /// The agent stops again after it was sent back. It must be let go, so a check that fails is no error here.
    fn let_go(&self, file: Option<RecordFile>, mut record: Record) {
        if let Ok(outcome) = self.faults_of_session(&record) {
            self.note_progress(&outcome, &mut record);
        }
        record.blocks_in_a_row = 0;
        self.save_record(file, record);
    }

    fn note_progress(&self, outcome: &PipelineOutcome, record: &mut Record) {
        let project = &self.session.project;
        record.drifts.forget_mended(outcome, project);
        // A loss cannot be said now, so the next stop must still find it.
        let has_lost_nothing = |this: &LastStop| record.last_stop.as_ref().is_none_or(|last| !last.had_more_than(this));
        if let Some(this_stop) = LastStop::capture(outcome, project).filter(has_lost_nothing) {
            record.last_stop = Some(this_stop);
        }
    }

    fn faults_of_session(&self, record: &Record) -> Result<PipelineOutcome, Failure> {
        Ok(self.without_old_faults(self.check(self.request, record.head.as_ref())?, record))
    }

    /// The faults since the commit of the last stop, if work has vanished since then.
    fn loss_of_own_work(&self, record: &Record, this_stop: &LastStop) -> Option<PipelineOutcome> {
        let last = record.last_stop.as_ref().filter(|last| last.had_more_than(this_stop))?;
        if record.head.as_ref() == Some(&last.head) {
            return None;
        }
        let request = Request {
            base: Some(Against::LastStop(&last.head)),
            ..self.request
        };
        // A failure takes nothing from the check that has run already.
        let outcome = self.run(&request).ok()?;
        let mut findings = outcome.sections.iter().flat_map(|section| &section.findings);
        if !findings.any(|finding| finding.rule == &WORK_VANISHED) {
            return None;
        }
        Some(self.without_old_faults(outcome, record))
    }

    /// Leaves out the findings that were there when the session began.
    fn without_old_faults(&self, mut outcome: PipelineOutcome, record: &Record) -> PipelineOutcome {
        let project = &self.session.project;
        let mut at_start = record.at_start.clone();
        for section in &mut outcome.sections {
            // An old finding uses up its entry, which would otherwise excuse a new one like it.
            at_start.spend_on(&section.preexisting, project);
            leave_out(&mut at_start, section, project);
        }
        outcome
    }

    /// Checks against the session's start or, where git cannot compare with that, against nothing.
    fn check(&self, request: Request, start: Option<&Head>) -> Result<PipelineOutcome, Failure> {
        let outcome = match self.run(&compared_with_start(request, start)) {
            Err(failure) if failure.code == INVALID_BASE && request.base.is_none() => {
                self.session
                    .notice(&format!("cannot compare with the start of this session: {failure}"));
                self.run(&request)?
            }
            outcome => outcome?,
        };
        for notice in &outcome.notices {
            self.session.notice(notice);
        }
        Ok(outcome)
    }

    fn run(&self, request: &Request) -> Result<PipelineOutcome, Failure> {
        let mut outcome = check::run(request, &self.session.policy)?;
        // No baseline accepts an unreadable file, but telling the agent of it a second time helps nobody.
        for finding in outcome.sections.iter_mut().flat_map(|section| &mut section.findings) {
            finding.is_unchecked = false;
        }
        Ok(outcome)
    }

    fn is_worth_saying(&self, finding: &Finding, has_begun: bool) -> bool {
        let is_error = finding.severity == Severity::Error;
        // A project that has not begun lacks files as a matter of course.
        let is_damage = finding.rule == &WORK_VANISHED || (is_error && finding.location.path.exists());
        // The configuration's `fail_on` is for CI, where a warning may be let through that an agent should mend.
        let threshold = self.session.fail_on.unwrap_or(THRESHOLD);
        threshold.is_reached_by(finding.severity) && (has_begun || is_damage) && (is_error || !finding.is_transient)
    }
}

/// Compares with `--base` if there is one, and else with where the session began.
fn compared_with_start<'a>(request: Request<'a>, start: Option<&'a Head>) -> Request<'a> {
    Request {
        base: request.base.or(start.map(Against::Start)),
        ..request
    }
}

fn leave_out(accepted: &mut AcceptedFindings, section: &mut CheckSection, project: &Project) {
    let target = section.target.as_ref().map(|target| target.path.as_path());
    accepted.take_in(target, &mut section.findings, project);
}
