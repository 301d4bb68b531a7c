//! `plan-doctor board` checks ticket boards, and rebuilds their indexes.

use std::path::{Path, PathBuf};

use super::advice;
use super::offer::{Offer, WriteMode};
use super::session::Session;
use crate::check::{Search, starting_point};
use crate::contract::{RegisteredWorkflow, TargetContext, Workflow, register};
use crate::disk::{Disk, ReadError};
use crate::repair::{Repair, WriteScope};
use crate::report::{Failure, Finding, Report, Threshold};
use crate::workflows::board::folder::Board;
use crate::workflows::board::{Inspection, Repairer, summary};

static BOARDS: &[RegisteredWorkflow] = &[register::<Board>()];
const WHAT_A_BOARD_IS: &str = "a board is a folder named backlog or bugs, with a STATUS.md that has lanes, or tickets \
                               such as 0001-login.md that state a Status";

/// Check Markdown ticket boards against their STATUS.md, and rebuild it on request
///
/// A board is a folder named backlog or bugs, with tickets such as 0007-export.md. The check finds shared IDs, tickets
/// with no row, rows with no ticket, rows in the wrong lane and items that wait for the Owner.
///
/// A rebuild edits only the lines of STATUS.md that are wrong, and keeps their notes. It never writes a ticket, and
/// never takes a row out of Awaiting Owner. Exits 1 on an error or a warning.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor board                      Check every board in the project
  plan-doctor board management/bugs      Check one board
  plan-doctor board --dry-run            Show what a rebuild would change
  plan-doctor board --write              Rebuild; ask before a row moves or goes
  plan-doctor board --write --yes        Rebuild without asking")]
pub struct BoardArguments {
    /// Look for boards in DIR and below it [default: the project's root]
    #[arg(id = "board_directory", value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Show the rebuild as a unified diff
    #[arg(long)]
    diff: bool,
    /// As --diff, and write nothing even with --write
    #[arg(long)]
    dry_run: bool,
    /// Rebuild each STATUS.md; asks first if a row would move, or a row or a remark be dropped
    #[arg(long)]
    write: bool,
    /// With --write, do not ask
    #[arg(short, long, requires = "write")]
    yes: bool,
}

impl BoardArguments {
    fn shows_diff(&self) -> bool {
        self.diff || self.dry_run
    }

    fn writes(&self) -> bool {
        self.write && !self.dry_run
    }
}

/// One board, and what the run has done with it.
struct BoardRun<'b> {
    inspection: Inspection<'b>,
    is_written: bool,
}

pub fn run(arguments: &BoardArguments, session: &Session) -> Result<Report, Failure> {
    let (boards, unreadable) = find(arguments, session)?;
    let mut runs = inspect(arguments, &boards, session);
    let mut offer = Offer::default();
    if arguments.shows_diff() || arguments.writes() {
        offer = rebuild(arguments, &mut runs, session);
    }
    let mut report = summarise(runs, unreadable, session);
    if arguments.shows_diff() {
        report.set("diff", offer.diff);
    }
    report.text.diff = Some(offer.unshown_diff);
    report
        .text
        .closing
        .push(summary::closing_line(&boards, &report.findings));
    report.refusal = offer.refusal;
    Ok(report)
}

/// Returns the boards, and a finding for each directory that could not be searched.
fn find(arguments: &BoardArguments, session: &Session) -> Result<(Vec<Board>, Vec<Finding>), Failure> {
    let project = &session.project;
    if let Some(typed) = &arguments.directory
        && let Err(error) = typed.metadata()
    {
        let cause = ReadError::opening(typed, error);
        return Err(Failure::new(
            "no_board",
            format!("found no board in {}: {cause}", typed.display()),
        ));
    }
    let top = match &arguments.directory {
        Some(typed) => starting_point(typed, project, BOARDS),
        None => project.root().to_owned(),
    };
    let found = Search::new(BOARDS, &session.policy).within_checkout().run(&[top]);
    let mut boards = Vec::new();
    for target in &found.targets {
        boards.extend(Board::load(&Disk, &TargetContext::new(&target.path, &session.policy))?);
    }
    boards.sort_by(|a, b| a.directory.cmp(&b.directory));
    if boards.is_empty() {
        let place = arguments
            .directory
            .as_deref()
            .map_or("this project".into(), Path::to_string_lossy);
        let cause = found
            .unreadable
            .first()
            .map_or(WHAT_A_BOARD_IS, |finding| &finding.message);
        return Err(Failure::new("no_board", format!("found no board in {place}: {cause}")));
    }
    Ok((boards, found.unreadable))
}

/// A board whose index may not be written is left with nothing to rebuild.
fn inspect<'b>(arguments: &BoardArguments, boards: &'b [Board], session: &Session) -> Vec<BoardRun<'b>> {
    let project = &session.project;
    let named = arguments.directory.clone().unwrap_or_else(|| project.root().to_owned());
    let scope = WriteScope::new(&[named], &session.policy);
    let mut runs = Vec::new();
    for board in boards {
        let mut inspection = Inspection::new(board, Repairer::BoardWrite, &session.policy);
        if let Some(reason) = inspection.hold_back(&scope, &session.policy) {
            session.notice(&format!(
                "{} cannot be rebuilt: it is {reason}",
                project.relative(&board.index_path)
            ));
        }
        if arguments.directory.is_some() {
            for finding in &mut inspection.findings.kept {
                advice::name_path(finding, &board.directory, project);
            }
        }
        runs.push(BoardRun {
            inspection,
            is_written: false,
        });
    }
    runs
}

/// Offers the new indexes as one repair. A board that is written gets the findings that its new index leaves.
fn rebuild(arguments: &BoardArguments, runs: &mut [BoardRun], session: &Session) -> Offer {
    let mut repair = Repair::default();
    let mut refusal = None;
    let mut rebuilt = Vec::new();
    for (position, run) in runs.iter().enumerate() {
        match run.inspection.propose(&session.project, &session.policy) {
            Ok(Some(index)) => {
                repair.add(index.rewrite);
                rebuilt.push((position, index.findings));
            }
            Ok(None) => {}
            Err(failure) => refusal = refusal.or(Some(failure)),
        }
    }
    // One index that cannot be rewritten stops every write, but does not hide the diff of the others.
    if refusal.is_some() && !arguments.shows_diff() {
        return Offer {
            refusal,
            ..Offer::default()
        };
    }
    let mode = if refusal.is_some() {
        WriteMode::Preview
    } else {
        write_mode(arguments, runs, session)
    };
    let mut offer = Offer::carry_out(&repair, mode, &session.project);
    // A write may fail after those of other boards went through.
    for (position, findings) in rebuilt.into_iter().take(offer.files_written) {
        runs[position].inspection.findings = findings;
        runs[position].is_written = true;
    }
    offer.refusal = refusal.or(offer.refusal);
    offer
}

fn write_mode(arguments: &BoardArguments, runs: &[BoardRun], session: &Session) -> WriteMode {
    if !arguments.writes() {
        return WriteMode::Preview;
    }
    if arguments.yes || !runs.iter().any(|run| run.inspection.rebuild.needs_consent()) {
        return if arguments.diff {
            WriteMode::Write
        } else {
            WriteMode::WriteWithoutDiff
        };
    }
    let mut lines = Vec::new();
    for run in runs {
        lines.extend(summary::change_lines(
            &run.inspection.rebuild,
            "To change in",
            &session.project,
            session.verbose,
        ));
    }
    WriteMode::Ask {
        summary: lines,
        question: "Apply these changes?".to_owned(),
    }
}

fn summarise(runs: Vec<BoardRun>, unreadable: Vec<Finding>, session: &Session) -> Report {
    let project = &session.project;
    let mut findings = session.policy.screen(unreadable);
    let mut closing = Vec::new();
    let mut boards = Vec::new();
    let mut changes = Vec::new();
    for BoardRun { inspection, is_written } in runs {
        let heading = if is_written { "Changed" } else { "--write would change" };
        closing.extend(summary::change_lines(
            &inspection.rebuild,
            heading,
            project,
            session.verbose,
        ));
        boards.push(summary::board(inspection.rebuild.board, is_written, project));
        changes.extend(summary::changes(&inspection.rebuild));
        findings.kept.extend(inspection.findings.kept);
        findings.ignored += inspection.findings.ignored;
    }
    let mut report = session.report(findings, Threshold::Warning);
    report.set("boards", boards);
    report.set("changes", changes);
    closing.extend(summary::owner_lines(&report.findings, project, session.verbose));
    report.text.closing = closing;
    report
}
