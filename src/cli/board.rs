//! `plan-doctor board`.

use std::path::PathBuf;

use super::advice;
use super::session::{Consent, Session};
use crate::check::{Search, starting_point};
use crate::disk::{Disk, ReadError};
use crate::policy::Screened;
use crate::repair::Repair;
use crate::repair::WriteScope;
use crate::report::{Failure, Finding, Report, Threshold};
use crate::workflow::{Context, Registered, Workflow, register};
use crate::workflows::board::folder::Board;
use crate::workflows::board::{Inspection, Repairer, summary};

static BOARDS: &[Registered] = &[register::<Board>()];

/// Check Markdown ticket boards against their STATUS.md, and rebuild it on request
///
/// A board is a folder named backlog or bugs, with tickets such as 0007-export.md. The check finds shared IDs, tickets
/// with no row, rows with no ticket, rows in the wrong lane and items that wait for the Owner.
///
/// A rebuild edits only the lines of STATUS.md that are wrong, and keeps their notes. It never writes a ticket, and
/// never takes a row out of Awaiting Owner. Exits 1 on an error or a warning.
#[derive(Clone, Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor board                      Check every board in the project
  plan-doctor board management/bugs      Check one board
  plan-doctor board --dry-run            Show what a rebuild would change
  plan-doctor board --write              Rebuild, asking before a row moves or is dropped
  plan-doctor board --write --yes        Rebuild without asking")]
pub struct Arguments {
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

/// What came of `--diff` and `--write`.
#[derive(Default)]
struct Outcome {
    diff: String,
    /// The diff, unless the question has shown it.
    unshown_diff: String,
    refusal: Option<Failure>,
    /// For each board, the findings after its index was written.
    written: Vec<Option<Screened<Finding>>>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let (diff, write) = (
        arguments.diff || arguments.dry_run,
        arguments.write && !arguments.dry_run,
    );
    let arguments = &Arguments {
        diff,
        write,
        ..arguments.clone()
    };
    let (boards, unreadable) = find(arguments, session)?;
    let inspections = inspect(arguments, &boards, session);
    let outcome = if arguments.diff || arguments.write {
        repair(arguments, &inspections, session)
    } else {
        Outcome::default()
    };
    Ok(summarise(
        arguments,
        &boards,
        session.policy.screen(unreadable),
        inspections,
        outcome,
        session,
    ))
}

fn find(arguments: &Arguments, session: &Session) -> Result<(Vec<Board>, Vec<Finding>), Failure> {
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
        boards.extend(Board::load(&Disk, &Context::new(&target.path, &session.policy))?);
    }
    boards.sort_by(|a, b| a.directory.cmp(&b.directory));
    if boards.is_empty() {
        let place = arguments
            .directory
            .as_ref()
            .map_or_else(|| "this project".into(), |typed| typed.to_string_lossy());
        let cause = found.unreadable.first().map_or(
            "a board is a folder named backlog or bugs, with a STATUS.md that has lanes, or tickets such as \
             0001-login.md that state a Status",
            |finding| &finding.message,
        );
        return Err(Failure::new("no_board", format!("found no board in {place}: {cause}")));
    }
    Ok((boards, found.unreadable))
}

/// A board whose index may not be written is left with nothing to rebuild.
fn inspect<'b>(arguments: &Arguments, boards: &'b [Board], session: &Session) -> Vec<Inspection<'b>> {
    let project = &session.project;
    let named = arguments.directory.clone().unwrap_or_else(|| project.root().to_owned());
    let scope = WriteScope::new(&[named], &session.policy);
    let mut inspections = Vec::new();
    for board in boards {
        let mut inspection = Inspection::of(board, Repairer::BoardWrite, &session.policy);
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
        inspections.push(inspection);
    }
    inspections
}

fn repair(arguments: &Arguments, inspections: &[Inspection], session: &Session) -> Outcome {
    let mut outcome = Outcome::default();
    let mut repair = Repair::default();
    let mut proposals = Vec::new();
    for inspection in inspections {
        let proposal = match inspection.propose(&session.project, &session.policy) {
            Ok(proposal) => proposal,
            // One index that cannot be rewritten stops every write, but does not hide the diff of the others.
            Err(failure) => {
                outcome.refusal.get_or_insert(failure);
                None
            }
        };
        if let Some(proposal) = &proposal {
            repair.add(proposal.rewrite.clone());
        }
        proposals.push((proposal, repair.file_count()));
    }

    let needs_consent = !arguments.yes && inspections.iter().any(|inspection| inspection.rebuild.needs_consent());
    let asks = arguments.write && outcome.refusal.is_none() && needs_consent;
    if arguments.diff || asks {
        outcome.diff = repair.diff(&session.project);
        outcome.unshown_diff = outcome.diff.clone();
    }
    if asks {
        outcome.refusal = ask(inspections, &mut outcome.unshown_diff, session).require().err();
    }
    if !arguments.write || outcome.refusal.is_some() {
        return outcome;
    }

    let files_written;
    (files_written, outcome.refusal) = session.apply(&repair);
    for (proposal, files_so_far) in proposals {
        // A write may fail after those of other boards went through.
        outcome.written.push(
            proposal
                .filter(|_| files_so_far <= files_written)
                .map(|proposal| proposal.findings),
        );
    }
    outcome
}

fn ask(inspections: &[Inspection], diff: &mut String, session: &Session) -> Consent {
    let mut preview = Vec::new();
    for inspection in inspections {
        preview.extend(summary::change_lines(
            &inspection.rebuild,
            "To change in",
            &session.project,
            session.verbose,
        ));
    }
    session.confirm(&preview, diff, "Apply these changes?")
}

fn summarise(
    arguments: &Arguments,
    boards: &[Board],
    mut findings: Screened<Finding>,
    inspections: Vec<Inspection>,
    outcome: Outcome,
    session: &Session,
) -> Report {
    let project = &session.project;
    let (mut closing, mut changes, mut written) = (Vec::new(), Vec::new(), Vec::new());
    let mut after_writing = outcome.written.into_iter();
    for inspection in inspections {
        let after = after_writing.next().flatten();
        closing.extend(summary::change_lines(
            &inspection.rebuild,
            if after.is_some() {
                "Changed"
            } else {
                "--write would change"
            },
            project,
            session.verbose,
        ));
        changes.extend(summary::changes(&inspection.rebuild));
        written.push(after.is_some());
        let current = after.unwrap_or(inspection.findings);
        findings.kept.extend(current.kept);
        findings.ignored += current.ignored;
    }
    let mut report = session.report(findings, Threshold::Warning);
    report.set(
        "boards",
        boards
            .iter()
            .zip(written)
            .map(|(board, written)| summary::board(board, written, project))
            .collect::<Vec<_>>(),
    );
    report.set("changes", changes);
    if arguments.diff {
        report.set("diff", outcome.diff.as_str());
    }
    report.text.diff = Some(outcome.unshown_diff);
    closing.extend(summary::owner_lines(&report.findings, project, session.verbose));
    closing.push(summary::closing_line(boards, &report.findings));
    report.text.closing = closing;
    report.refusal = outcome.refusal;
    report
}
