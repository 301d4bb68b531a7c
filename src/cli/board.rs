//! `plan-doctor board`.

use std::path::PathBuf;

use super::session::{Consent, Session};
use crate::disk::read_bytes;
use crate::disk::repair::{Repair, Rewrite};
use crate::policy::Screened;
use crate::report::{Failure, Finding, Report, Threshold};
use crate::workflows::board::folder::Board;
use crate::workflows::board::{self, Fault, Rebuild, summary};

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
  plan-doctor board --diff               Show what a rebuild would change
  plan-doctor board --write              Rebuild, asking before a row moves or is dropped
  plan-doctor board --write --yes        Rebuild without asking")]
pub struct Arguments {
    /// Look for boards in DIR and below it [default: the project's root]
    #[arg(id = "board_directory", value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Show the rebuild as a unified diff
    #[arg(long)]
    diff: bool,
    /// Rebuild each STATUS.md; asks first if a row would move or be dropped
    #[arg(long)]
    write: bool,
    /// With --write, do not ask
    #[arg(short, long, requires = "write")]
    yes: bool,
}

/// A board's rebuild, and its findings as they stand.
struct Audit<'b> {
    rebuild: Rebuild<'b>,
    findings: Screened<Finding>,
}

/// A new index, and the findings that it leaves.
struct Proposal {
    rewrite: Rewrite,
    findings: Screened<Finding>,
}

/// What came of `--diff` and `--write`.
#[derive(Default)]
struct Outcome {
    diff: String,
    consent: Option<Consent>,
    refusal: Option<Failure>,
    /// For each board, the findings after its index was written.
    written: Vec<Option<Screened<Finding>>>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let (boards, unreadable) = find(arguments, session)?;
    let audits: Vec<Audit> = boards.iter().map(|board| audit(board, session)).collect();
    let outcome =
        if arguments.diff || arguments.write { repair(arguments, &audits, session) } else { Outcome::default() };
    Ok(summarise(arguments, &boards, session.policy.screen(unreadable), audits, outcome, session))
}

fn find(arguments: &Arguments, session: &Session) -> Result<(Vec<Board>, Vec<Finding>), Failure> {
    let project = &session.project;
    let top = arguments.directory.as_ref().map_or_else(|| project.root().to_owned(), |typed| project.resolve(typed));
    let found = board::search(&top, |path| session.policy.excludes(path));
    if found.boards.is_empty() {
        let place = arguments.directory.as_ref().map_or_else(|| "this project".into(), |typed| typed.to_string_lossy());
        let cause = found.unreadable.first().map_or(
            "a board is a folder named backlog or bugs, with tickets such as 0001-login.md or a STATUS.md with lanes",
            |finding| &finding.message,
        );
        return Err(Failure::new("no_board", format!("found no board in {place}: {cause}")));
    }
    Ok((found.boards, found.unreadable))
}

fn audit<'b>(board: &'b Board, session: &Session) -> Audit<'b> {
    let Screened { kept, ignored } = session.policy.screen(board::check(board));
    let rebuild = Rebuild::new(board, &kept);
    Audit {
        rebuild,
        findings: Screened { kept: kept.into_iter().map(|fault: Fault| fault.finding).collect(), ignored },
    }
}

/// Checks the new index before anything is written: it must read back with nothing left to repair.
fn propose(rebuild: &Rebuild, session: &Session) -> Result<Option<Proposal>, Failure> {
    let rewrite = rebuild.rewrite().map_err(|error| Failure::of_repair(&error, &session.project))?;
    let Some(rewrite) = rewrite else { return Ok(None) };
    let rebuilt = rebuild.board.with_index(&rewrite.after);
    let Audit { rebuild: remaining, findings } = audit(&rebuilt, session);
    if !(rebuilt.has_readable_index() && remaining.is_empty()) {
        let path = session.project.relative(&rewrite.path);
        let message = format!("cannot repair {path}: the rebuilt file would not read back as meant; edit it by hand");
        return Err(Failure::new("verify_failed", message));
    }
    Ok(Some(Proposal { rewrite, findings }))
}

fn repair(arguments: &Arguments, audits: &[Audit], session: &Session) -> Outcome {
    // One index that cannot be rewritten stops every write, but does not hide the diff of the others.
    let mut refusal = None;
    let proposed = audits.iter().map(|audit| propose(&audit.rebuild, session));
    let proposals: Vec<Option<Proposal>> =
        proposed.map(|proposal| proposal.map_err(|failure| _ = refusal.get_or_insert(failure)).ok()?).collect();
    let mut repair = Repair::default();
    proposals.iter().flatten().for_each(|proposal| repair.add(proposal.rewrite.clone()));
    let writes = arguments.write && refusal.is_none();
    let asks = writes && !arguments.yes && audits.iter().any(|audit| audit.rebuild.needs_consent());
    let diff = if arguments.diff || asks { repair.diff(&session.project) } else { String::new() };
    let consent = asks.then(|| {
        let preview = audits
            .iter()
            .flat_map(|audit| summary::change_lines(&audit.rebuild, "To change in", &session.project, session.verbose));
        session.confirm(&preview.collect::<Vec<_>>(), &diff, "Apply these changes?")
    });
    let refusal = refusal.or_else(|| consent?.require().err());
    if !arguments.write || refusal.is_some() {
        return Outcome { diff, consent, refusal, written: Vec::new() };
    }
    let refusal = repair.apply().err().map(|error| Failure::of_repair(&error, &session.project));
    // A write may fail after those of other boards went through.
    let is_written = |Proposal { rewrite, .. }: &Proposal| {
        refusal.is_none() || read_bytes(&rewrite.path).is_ok_and(|bytes| bytes == rewrite.after.as_bytes())
    };
    let written = proposals.into_iter().map(|proposal| Some(proposal.filter(is_written)?.findings)).collect();
    Outcome { diff, consent, refusal, written }
}

fn summarise(
    arguments: &Arguments,
    boards: &[Board],
    mut findings: Screened<Finding>,
    audits: Vec<Audit>,
    outcome: Outcome,
    session: &Session,
) -> Report {
    let project = &session.project;
    let (mut closing, mut changes, mut written) = (Vec::new(), Vec::new(), Vec::new());
    let mut after_writing = outcome.written.into_iter();
    for audit in audits {
        let after = after_writing.next().flatten();
        closing.extend(summary::change_lines(
            &audit.rebuild,
            if after.is_some() { "Changed" } else { "--write would change" },
            project,
            session.verbose,
        ));
        changes.extend(summary::changes(&audit.rebuild));
        written.push(after.is_some());
        let current = after.unwrap_or(audit.findings);
        findings.kept.extend(current.kept);
        findings.ignored += current.ignored;
    }
    let mut report = session.report(findings, Threshold::Warning);
    report.set(
        "boards",
        boards.iter().zip(written).map(|(board, written)| summary::board(board, written, project)).collect::<Vec<_>>(),
    );
    report.set("changes", changes);
    if arguments.diff {
        report.set("diff", outcome.diff.as_str());
    }
    // A prompt has already shown the diff.
    report.text.diff = Some(outcome.diff).filter(|_| matches!(outcome.consent, None | Some(Consent::NoTerminal)));
    closing.extend(summary::owner_lines(&report.findings, project, session.verbose));
    closing.push(summary::closing_line(boards, &report.findings));
    report.text.closing = closing;
    report.refusal = outcome.refusal;
    report
}
