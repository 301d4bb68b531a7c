//! What a run has to say beside its findings: what changed, and what only the Owner can settle.

use std::path::Path;

use serde_json::{Value, json};

use super::folder::Board;
use super::index::Role;
use super::rebuild::{Change, Rebuild};
use super::rules::{ID_COLLISION, STALE_AWAITING_OWNER};
use crate::disk::Project;
use crate::report::Finding;
use crate::report::text::{Line, Tone, counted, shortened, tally};

/// A longer list ends in a count, unless the run is verbose.
const LINES_LISTED: usize = 20;

/// An entry of the report's `boards`.
pub fn board(board: &Board, written: bool, project: &Project) -> Value {
    let path = project.relative(&board.directory);
    json!({"board": board.kind.as_str(), "path": path, "tickets": board.tickets.len(), "written": written})
}

/// One board's entries of the report's `changes`.
pub fn changes(rebuild: &Rebuild) -> impl Iterator<Item = Value> {
    let board = rebuild.board.kind.as_str();
    rebuild
        .changes
        .iter()
        .map(move |change| json!({"board": board, "id": change.id().to_string(), "action": change.action()}))
}

/// One board's changes under a heading that starts with `verb`; nothing if it has none.
pub fn change_lines(rebuild: &Rebuild, verb: &str, project: &Project, verbose: bool) -> Vec<Line> {
    let heading = format!("{verb} {}", project.relative(&rebuild.board.index_path));
    let created = rebuild
        .creates_index
        .then(|| Line::plain("  create the file, with the three lanes"));
    let changes = rebuild.changes.iter().map(|change| {
        Line::plain(format!(
            "  {:<6} {}  {}",
            change.action(),
            change.id(),
            describe(change)
        ))
    });
    list(heading, created.into_iter().chain(changes).collect(), verbose)
}

fn describe(change: &Change) -> String {
    match change {
        Change::Add(ticket) => shortened(&ticket.title()).into_owned(),
        Change::Drop(row) => format!("from {}; it has no ticket file", row.lane),
        Change::Move(kept) => format!("from {} to {}", kept.row.lane, kept.ticket.status.lane()),
        Change::Update(kept) => {
            let names = [(Role::Id, "link"), (Role::Title, "title"), (Role::Priority, "priority")];
            let updated = names.into_iter().filter(|(role, _)| kept.updates.contains(role));
            updated.map(|(_, name)| name).collect::<Vec<_>>().join(", ")
        }
    }
}

/// The collisions to renumber, then the rows to nudge.
pub fn owner_lines(findings: &[Finding], project: &Project, verbose: bool) -> Vec<Line> {
    let line = |finding: &Finding, text: &str| {
        let board = project.relative(finding.location.path.parent().unwrap_or(Path::new("")));
        Line::new(Tone::Faint, format!("  {board}: ")).then(Tone::Plain, text)
    };
    let of_rule = |rule| findings.iter().filter(move |finding| finding.rule == rule);
    let collisions = of_rule(&ID_COLLISION).map(|finding| line(finding, &finding.advice.to_string()));
    let parked = of_rule(&STALE_AWAITING_OWNER).map(|finding| line(finding, &finding.message));
    list(
        "Needs the Owner".to_owned(),
        collisions.chain(parked).collect(),
        verbose,
    )
}

pub fn closing_line(boards: &[Board], findings: &[Finding]) -> Line {
    let tickets = boards.iter().map(|board| board.tickets.len()).sum();
    let tone = findings
        .iter()
        .map(|finding| finding.severity)
        .max()
        .map_or(Tone::Good, Tone::Of);
    Line::plain(format!(
        "Checked {} on {}: ",
        counted(tickets, "ticket"),
        counted(boards.len(), "board")
    ))
    .then(tone, tally(findings))
}

fn list(heading: String, mut lines: Vec<Line>, verbose: bool) -> Vec<Line> {
    if lines.is_empty() {
        return lines;
    }
    if lines.len() > LINES_LISTED && !verbose {
        let more = Line::new(
            Tone::Faint,
            format!("  ... and {} more; --verbose lists them", lines.len() - LINES_LISTED),
        );
        lines.splice(LINES_LISTED.., [more]);
    }
    [
        vec![Line::new(Tone::Strong, heading + ":")],
        lines,
        vec![Line::default()],
    ]
    .concat()
}
