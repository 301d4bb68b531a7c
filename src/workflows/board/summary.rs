//! Writes what the `board` command says beside its findings: what changed, and what only the Owner can settle.

use std::path::Path;

use serde_json::{Value, json};

use super::folder::Board;
use super::index::ColumnRole;
use super::rebuild::{Rebuild, RowChange};
use super::rules::{ID_COLLISION, STALE_AWAITING_OWNER};
use crate::disk::Project;
use crate::report::Finding;
use crate::report::text::{PageLine, Tone, checked_line, counted, shortened};

/// A longer list ends in a count, unless the run is verbose.
const LINES_LISTED: usize = 20;

/// Returns an entry of the report's `boards`.
pub fn board(board: &Board, written: bool, project: &Project) -> Value {
    let path = project.relative(&board.directory);
    json!({"board": board.kind.as_str(), "path": path, "tickets": board.tickets.len(), "written": written})
}

/// Returns one board's entries of the report's `changes`.
pub fn changes(rebuild: &Rebuild) -> impl Iterator<Item = Value> {
    let board = rebuild.board.kind.as_str();
    let changes = rebuild.changes.iter();
    changes.map(move |change| json!({"board": board, "id": change.id().to_string(), "action": change.action()}))
}

/// Lists one board's changes, if it has any, under a heading that starts with `verb`.
pub fn change_lines(rebuild: &Rebuild, verb: &str, project: &Project, verbose: bool) -> Vec<PageLine> {
    let heading = format!("{verb} {}", project.relative(&rebuild.board.index_path));
    let mut lines = Vec::new();
    if rebuild.creates_index {
        lines.push(PageLine::plain("  create the file, with the three lanes"));
    }
    for change in &rebuild.changes {
        let text = format!("  {:<6} {}  {}", change.action(), change.id(), describe(change));
        lines.push(PageLine::plain(text));
    }
    under_heading(&heading, lines, verbose)
}

fn describe(change: &RowChange) -> String {
    match change {
        RowChange::Add(ticket) => shortened(&ticket.title()).into_owned(),
        RowChange::Drop(row) => format!("from {}; it has no ticket file", row.lane),
        RowChange::Move(kept) => format!("from {} to {}", kept.row.lane, kept.ticket.status.lane()),
        RowChange::Update(kept) => {
            let mut names = Vec::new();
            for role in [ColumnRole::Id, ColumnRole::Title, ColumnRole::Priority] {
                if kept.updates.contains(&role) {
                    names.push(role.noun());
                }
            }
            names.join(", ")
        }
    }
}

/// Lists what only the Owner can settle: first the IDs that collide, then the rows that await the Owner.
pub fn owner_lines(findings: &[Finding], project: &Project, verbose: bool) -> Vec<PageLine> {
    let line = |finding: &Finding, text: &str| {
        let board = project.relative(finding.location.path.parent().unwrap_or(Path::new("")));
        PageLine::new(Tone::Faint, format!("  {board}: ")).then(Tone::Plain, text)
    };
    let mut collisions = Vec::new();
    let mut waiting = Vec::new();
    for finding in findings {
        if finding.rule == &ID_COLLISION {
            collisions.push(line(finding, &finding.advice.to_string()));
        } else if finding.rule == &STALE_AWAITING_OWNER {
            waiting.push(line(finding, &finding.message));
        }
    }
    collisions.append(&mut waiting);
    under_heading("Needs the Owner", collisions, verbose)
}

pub fn closing_line(boards: &[Board], findings: &[Finding]) -> PageLine {
    let tickets = counted(boards.iter().map(|board| board.tickets.len()).sum(), "ticket");
    let boards = counted(boards.len(), "board");
    checked_line(&format!("{tickets} on {boards}"), findings)
}

fn under_heading(heading: &str, mut lines: Vec<PageLine>, verbose: bool) -> Vec<PageLine> {
    if lines.is_empty() {
        return lines;
    }
    if lines.len() > LINES_LISTED && !verbose {
        let more = format!("  ... and {} more; --verbose lists them", lines.len() - LINES_LISTED);
        lines.truncate(LINES_LISTED);
        lines.push(PageLine::new(Tone::Faint, more));
    }
    lines.insert(0, PageLine::new(Tone::Strong, format!("{heading}:")));
    lines.push(PageLine::default());
    lines
}
