//! These rules check an index's links, and the cells that repeat what a ticket says.

use std::collections::HashSet;

use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::text::link::LinkTarget;
use crate::workflows::board::cell;
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::index::{BoardIndex, ColumnRole, IndexRow};
use crate::workflows::board::matching::{RowMatches, find_file, find_id};
use crate::workflows::board::rebuild::drops_words;
use crate::workflows::board::ticket::Ticket;

pub static TITLE_DRIFT: Rule = Rule {
    id: "title_drift",
    severity: Severity::Info,
    naming_keys: &["id"],
    summary: "A row's Title is not its ticket's title.",
    why: "The ticket may have changed its scope since the row was written. Emphasis, spacing and a remark after the \
          title are ignored. `board --write` rewrites the cell and keeps a trailing *(note)*, and `fix` does so where \
          no word is lost. If you shorten titles on purpose, turn the rule off and they are left alone.",
    bad: "0002-export.md:  # Backlog 0002: Export as CSV\nSTATUS.md:       | [0002](0002-export.md) | Export as PDF |",
    good: "0002-export.md:  # Backlog 0002: Export as CSV\nSTATUS.md:       | [0002](0002-export.md) | Export as CSV |",
};

pub static PRIORITY_DRIFT: Rule = Rule {
    id: "priority_drift",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A row's Priority is not its ticket's.",
    why: "Work is picked from the index, so a stale priority puts it in the wrong order. The ticket's Priority, or \
          else its Severity, is compared without case, emphasis or a remark after a dash or bracket. `board --write` \
          rewrites the cell and keeps the remark.",
    bad: "0002-export.md:  **Priority:** High\nSTATUS.md:       | [0002](0002-export.md) | Export | Low |",
    good: "0002-export.md:  **Priority:** High\nSTATUS.md:       | [0002](0002-export.md) | Export | High |",
};

pub static BROKEN_LINK: Rule = Rule {
    id: "broken_link",
    severity: Severity::Warning,
    naming_keys: &["id", "target"],
    summary: "A link in the index does not lead to the ticket it means.",
    why: "The ticket was renamed, renumbered or deleted. A row is matched to its ticket by slug or by ID, and \
          `board --write` rewrites its link. A link in a note or an Epics table is reported once for each target, \
          and left for you to correct.",
    bad: "backlog/0001-sign-in.md\nbacklog/STATUS.md:  | [0001](0001-login.md) | Sign in |",
    good: "backlog/0001-sign-in.md\nbacklog/STATUS.md:  | [0001](0001-sign-in.md) | Sign in |",
};

pub fn check<'b>(matches: &RowMatches<'b>) -> Vec<BoardFault<'b>> {
    let index = matches.index;
    let mut faults = Vec::new();
    for matched in &matches.matched_rows {
        let Some(ticket) = matched.ticket else { continue };
        faults.extend(broken_row_link(index, matched.row, ticket));
        // The cells of a malformed row have shifted, so only its first can be judged.
        if !index.is_malformed(matched.row) {
            faults.extend(title_drift(index, matched.row, ticket));
            faults.extend(priority_drift(index, matched.row, ticket));
        }
    }
    faults
}

fn broken_row_link<'b>(index: &BoardIndex, row: &'b IndexRow, ticket: &'b Ticket) -> Option<BoardFault<'b>> {
    let target = match row.target.as_ref()? {
        LinkTarget::Sibling(name) if name == ticket.name_bytes() && row.id == ticket.id => return None,
        LinkTarget::Sibling(name) => String::from_utf8_lossy(name).into_owned(),
        LinkTarget::Path { directory, name } => format!("{directory}/{}", String::from_utf8_lossy(name)),
        LinkTarget::External => return None,
    };
    let file = ticket.file_name();
    let message = if target == file {
        format!("the row that links to {file} shows the ID {}", row.id)
    } else {
        let target = shortened(&target);
        format!("the row of {} links to \"{target}\", but its ticket is {file}", row.id)
    };
    let advice = "link the row to its ticket";
    let finding = Finding::new(&BROKEN_LINK, index.locate(&row.id_range), message, advice).with("target", target);
    let safety = Safety::on_request_if(row.leads_to_other_file);
    Some(BoardFault::new(ticket.id, finding).fixed_by(IndexFix::Update(row, ticket, ColumnRole::Id), safety))
}

/// Reports the links in notes and Epics tables that lead to no file, once for each target.
pub fn dead_citations(matches: &RowMatches) -> Vec<BoardFault<'static>> {
    let mut faults = Vec::new();
    let mut reported = HashSet::new();
    for citation in &matches.index.contents.citations {
        let LinkTarget::Sibling(name) = &citation.target else {
            continue;
        };
        if find_file(matches.tickets, name).is_some() || !reported.insert(name) {
            continue;
        }
        let target = String::from_utf8_lossy(name);
        let message = format!("the index links to \"{}\", which does not exist", shortened(&target));
        let mut advice = "correct or remove the link".to_owned();
        if let Some(ticket) = find_id(matches.tickets, citation.id) {
            advice += &format!("; ticket {} is {}", ticket.id, ticket.file_name());
        }
        let finding = Finding::new(&BROKEN_LINK, matches.index.locate(&citation.range), message, advice);
        faults.push(BoardFault::new(citation.id, finding.with("target", target)));
    }
    faults
}

fn title_drift<'b>(index: &BoardIndex, row: &'b IndexRow, ticket: &'b Ticket) -> Option<BoardFault<'b>> {
    let shown = index.cell(row, ColumnRole::Title)?;
    let title = ticket.title();
    if ticket.unreadable.is_some() || cell::is_blank(&title) || cell::shows_title(shown, &title) {
        return None;
    }
    Some(cell_drift(index, row, ticket, ColumnRole::Title, &title))
}

fn priority_drift<'b>(index: &BoardIndex, row: &'b IndexRow, ticket: &'b Ticket) -> Option<BoardFault<'b>> {
    let priority = ticket.priority()?;
    if cell::shows_priority(index.cell(row, ColumnRole::Priority)?, priority) {
        return None;
    }
    Some(cell_drift(index, row, ticket, ColumnRole::Priority, priority))
}

/// Builds the fault of a Title or Priority cell that does not show the ticket's value, `wanted`.
fn cell_drift<'b>(
    index: &BoardIndex,
    row: &'b IndexRow,
    ticket: &'b Ticket,
    role: ColumnRole,
    wanted: &str,
) -> BoardFault<'b> {
    let (rule, field) = match role {
        ColumnRole::Title => (&TITLE_DRIFT, &ticket.header.title),
        _ => (&PRIORITY_DRIFT, &ticket.header.priority),
    };
    let noun = role.noun();
    let is_undecodable = ticket.undecodable_cells().contains(&role);
    let advice = if is_undecodable {
        format!("save the ticket as UTF-8; its {noun} holds bytes that do not decode")
    } else {
        format!("copy the ticket's {noun} into the row")
    };
    let id = ticket.id;
    let wanted = shortened(wanted);
    let shown = shortened(index.cell(row, role).unwrap_or_default());
    let message = format!("ticket {id} has the {noun} \"{wanted}\", but its row says \"{shown}\"");
    let finding = Finding::new(rule, index.locate_cell(row, role), message, advice)
        .related(ticket.locate(field), format!("the ticket's {noun}"));
    // Text that did not decode must not replace text that did.
    if is_undecodable {
        return BoardFault::new(id, finding);
    }
    let safety = Safety::on_request_if(drops_words(index, row, ticket, role));
    BoardFault::new(id, finding).fixed_by(IndexFix::Update(row, ticket, role), safety)
}
