//! `check --format agent-hook`: tells a coding agent once what its session did to the plan files.
//!
//! To the agents exit 2 means "keep working", so an error that exited 2 would hold one for ever. Errors exit 1, which
//! is shown to the user and blocks nothing. An agent that does not tell when it was sent back is held only as long as
//! the record can count how often.

mod checker;
mod comparison;
mod drift;
pub mod event;
mod held;
pub mod record;
mod turn;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::CheckArguments;
use crate::cli::advice;
use crate::cli::session::Session;
use crate::contract::branch_rules;
use crate::disk::Project;
use crate::git;
use crate::process::REVIEWER_VARIABLE;
use crate::render;
use crate::report::{Failure, Report};
use crate::workflows::WORKFLOWS;
use event::{Event, Moment};
use record::{RecordFile, SessionRecord};
use turn::Turn;

pub const ERROR_EXIT: u8 = 1;
/// An agent that makes a new fault with each repair would otherwise never be let go.
const MOST_BLOCKS_IN_A_ROW: usize = 3;
/// Claude Code runs a hook wherever the agent last went, and names the session's project in this variable.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

/// Whether a command line is a hook's, even if it does not parse.
pub fn is_meant_by(words: &[OsString]) -> bool {
    let is_format = |word: &OsString| {
        let letters = word.to_string_lossy().to_lowercase().replace(['-', '_'], "");
        letters.contains("agenthook")
    };
    words.iter().any(is_format)
}

/// One call of the hook.
pub struct AgentHook<'a> {
    pub arguments: &'a CheckArguments,
    /// The agent stands in this project, which need not be the session's.
    pub here: Project,
    /// The user has named the project with `-C`.
    pub is_directory_given: bool,
    /// Loads the configuration of a project.
    pub open_session: &'a dyn Fn(Project) -> Result<Session, Failure>,
}

impl AgentHook<'_> {
    /// Reads the event and prints the reply, so the report that it returns is empty.
    pub fn answer(&self) -> Result<Report, Failure> {
        let event = Event::read();
        // The agents that `review` starts may not write, so they can mend nothing.
        if std::env::var_os(REVIEWER_VARIABLE).is_some() {
            return Ok(Report::default());
        }
        let event = event?;
        if event.moment() == Moment::SubagentStop {
            return Ok(Report::default());
        }
        let (mut file, mut record) = open_record(&event);
        let home = self.home(&record, event.moment());
        record.home = home.working_directory().to_str().map(str::to_owned);
        // Two hooks whose commands differ only in spelling share the record, and the second may not undo the first.
        let is_second_hook = event.time().is_some() && event.time() == record.event_time;
        let has_been_held = !event.tells_if_sent_back() && record.blocks_in_a_row >= MOST_BLOCKS_IN_A_ROW;
        record.was_freed = has_been_held || (is_second_hook && record.was_freed);
        record.event_time = event.time();
        let is_silenced = event.must_be_let_go() || record.was_freed;

        let mut next = record.clone();
        let mut reasons = Vec::new();
        for project in self.with_worktree(home) {
            match self.visit(project, event.moment(), is_silenced, &mut next) {
                Ok(reason) => reasons.extend(reason),
                // The agent must be let go, so a check that fails is no error here.
                Err(_) if is_silenced => {}
                Err(failure) => return Err(failure),
            }
        }
        if !reasons.is_empty() {
            // The record advances only after the reply, so that a kill in between leaves nothing unsaid.
            record.blocks_in_a_row += 1;
            let is_counted = file.as_mut().is_some_and(|file| file.write(&mut record).is_ok());
            // With no session, it is a person or a script that tries the hook.
            if !is_counted && !event.tells_if_sent_back() && event.session_id().is_some() {
                let message = "the plan files have faults, but with no record of this session the agent would be sent \
                               back for ever; `plan-doctor check` lists them";
                return Err(Failure::new("io_error", message));
            }
            render::agent_hook::send_back(&reasons, event.wants_nested_reply()).context("cannot write the reply")?;
        }
        let is_let_go = reasons.is_empty() && !is_second_hook;
        next.blocks_in_a_row = if is_let_go { 0 } else { record.blocks_in_a_row };
        if event.moment() == Moment::SessionStart {
            share_start(&event, &mut next);
        }
        if let Some(Err(error)) = file.map(|mut file| file.write(&mut next)) {
            warn_of_no_record(&error);
        }
        Ok(Report::default())
    }

    /// Returns the session's project, wherever the agent has gone since.
    fn home(&self, record: &SessionRecord, moment: Moment) -> Project {
        let here = &self.here;
        if self.is_directory_given {
            return here.clone();
        }
        if let Some(named) = std::env::var_os(PROJECT_VARIABLE).and_then(|path| project_at(path.as_ref())) {
            return named;
        }
        let Some(recorded) = record.home.as_ref().and_then(|path| project_at(path.as_ref())) else {
            return here.clone();
        };
        // A session that is resumed in another repository belongs to that one.
        let is_astray = moment == Moment::Stop && here.git_top_level().is_none();
        if is_astray || here.root().starts_with(recorded.root()) || are_worktrees(here, &recorded) {
            recorded
        } else {
            here.clone()
        }
    }

    /// Lists the session's project and, if the agent stands in a linked worktree of it, the same place there.
    fn with_worktree(&self, home: Project) -> Vec<Project> {
        if !are_worktrees(&self.here, &home) {
            return vec![home];
        }
        let below_root = home.working_directory().strip_prefix(home.root());
        let worktree = project_at(&self.here.root().join(below_root.unwrap_or(Path::new(""))));
        vec![home, worktree.unwrap_or_else(|| self.here.clone())]
    }

    /// Handles the event in one checkout, and returns what the agent is to be told of it.
    fn visit(
        &self,
        project: Project,
        moment: Moment,
        is_silenced: bool,
        record: &mut SessionRecord,
    ) -> Result<Option<String>, Failure> {
        // The hook's arguments are meant from there.
        let directory = project.working_directory().to_owned();
        std::env::set_current_dir(&directory).with_context(|| format!("cannot enter {}", directory.display()))?;
        let key = project.root().to_string_lossy().into_owned();
        let session = (self.open_session)(project)?;
        let turn = Turn::new(self.arguments, &session);
        let mut checkout = record.checkouts.get(&key).cloned().unwrap_or_default();
        let mut report = Report::default();
        if moment == Moment::SessionStart {
            turn.start(&mut checkout)?;
        } else {
            report = turn.stop(&mut checkout, is_silenced)?;
        }
        record.checkouts.insert(key, checkout);
        if report.findings.is_empty() {
            return Ok(None);
        }
        let is_elsewhere = directory != self.here.working_directory();
        for finding in &mut report.findings {
            advice::add_consent(finding);
            if is_elsewhere {
                advice::run_from_anywhere(finding, &directory);
            }
        }
        let rules = branch_rules(WORKFLOWS);
        let reason = render::agent_hook::reason(&report, &session.project, is_elsewhere, &rules);
        Ok(Some(reason))
    }
}

fn project_at(directory: &Path) -> Option<Project> {
    let directory: PathBuf = dunce::canonicalize(directory).ok()?;
    Some(Project::containing(directory))
}

/// Whether they are two checkouts of one repository.
fn are_worktrees(one: &Project, other: &Project) -> bool {
    let repository = |project: &Project| git::common_directory(project.git_top_level()?);
    one.root() != other.root() && repository(one).is_some_and(|common| Some(common) == repository(other))
}

/// Returns the session's file if one can be kept, and its record.
fn open_record(event: &Event) -> (Option<RecordFile>, SessionRecord) {
    let Some(id) = event.session_id() else {
        return (None, SessionRecord::default());
    };
    let Ok(file) = RecordFile::open(id).inspect_err(warn_of_no_record) else {
        return (None, SessionRecord::default());
    };
    let record = match file.read() {
        Ok(None) if event.moment() == Moment::Stop => {
            let start = RecordFile::open_start(id).and_then(|start| start.read());
            start.unwrap_or_default()
        }
        Ok(record) => record,
        Err(error) => {
            render::notice(&format!(
                "the record of this session cannot be read ({error}); it begins anew"
            ));
            None
        }
    };
    (Some(file), record.unwrap_or_default())
}

/// Keeps the session's first record for its other hooks, which would otherwise have no base at their first stop.
fn share_start(event: &Event, record: &mut SessionRecord) {
    if let Some(Ok(mut file)) = event.session_id().map(RecordFile::open_start)
        && matches!(file.read(), Ok(None))
    {
        // Without it they compare with the last commit.
        let _ = file.write(record);
    }
}

fn warn_of_no_record(cause: &std::io::Error) {
    render::notice(&format!(
        "cannot keep a record of this session, so each stop is compared with the last commit, if there is one: {cause}"
    ));
}
