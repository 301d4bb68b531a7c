//! Rules about the cells that repeat what a ticket says, and about links.

use std::collections::HashSet;

use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::text::link::Target;
use crate::workflows::board::cell;
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::index::{Index, Role, Row};
use crate::workflows::board::rebuild::drops_words;
use crate::workflows::board::roster::{self, Roster};
use crate::workflows::board::ticket::{Field, Ticket};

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

pub fn check<'b>(roster: &Roster<'b>) -> Vec<BoardFault<'b>> {
    let (index, mut faults) = (roster.index, Vec::new());
    for matched in &roster.matched_rows {
        let (row, Some(ticket)) = (matched.row, matched.ticket) else {
            continue;
        };
        faults.extend(row_link(index, row, ticket));
        // The cells of a malformed row have shifted, so only its first can be judged.
        if !index.is_malformed(row) {
            faults.extend(title(index, row, ticket));
            faults.extend(priority(index, row, ticket));
        }
    }
    faults
}

fn row_link<'b>(index: &Index, row: &'b Row, ticket: &'b Ticket) -> Option<BoardFault<'b>> {
    let target = match row.target.as_ref()? {
        Target::Sibling(name) if name == ticket.name_bytes() && row.id == ticket.id => return None,
        Target::Sibling(name) => String::from_utf8_lossy(name).into_owned(),
        Target::Path { directory, name } => format!("{directory}/{}", String::from_utf8_lossy(name)),
        Target::External => return None,
    };
    let file = ticket.file_name();
    let message = match target == file {
        true => format!("the row that links to {file} shows the ID {}", row.id),
        false => format!(
            "the row of {} links to \"{}\", but its ticket is {file}",
            row.id,
            shortened(&target)
        ),
    };
    let safety = if row.leads_to_other_file {
        Safety::OnRequest
    } else {
        Safety::Sure
    };
    let advice = "link the row to its ticket";
    let finding = Finding::new(&BROKEN_LINK, index.locate(&row.id_range), message, advice);
    Some(
        BoardFault::new(ticket.id, finding.with("target", target))
            .fixed_by(IndexFix::Update(row, ticket, Role::Id), safety),
    )
}

pub fn dead_citations<'b>(roster: &Roster<'b>) -> impl Iterator<Item = BoardFault<'b>> {
    let mut seen = HashSet::new();
    roster.index.contents.citations.iter().filter_map(move |citation| {
        let Target::Sibling(name) = &citation.target else {
            return None;
        };
        if roster::find_file(roster.tickets, name).is_some() || !seen.insert(name) {
            return None;
        }
        let target = String::from_utf8_lossy(name);
        let same_id = roster
            .tickets
            .binary_search_by_key(&citation.id, |ticket| ticket.id)
            .ok();
        let guess = same_id.map(|at| format!("; ticket {} is {}", citation.id, roster.tickets[at].file_name()));
        let message = format!("the index links to \"{}\", which does not exist", shortened(&target));
        let advice = format!("correct or remove the link{}", guess.unwrap_or_default());
        let finding = Finding::new(&BROKEN_LINK, roster.index.locate(&citation.range), message, advice);
        Some(BoardFault::new(citation.id, finding.with("target", target)))
    })
}

fn title<'b>(index: &Index, row: &'b Row, ticket: &'b Ticket) -> Option<BoardFault<'b>> {
    let (shown, wanted) = (index.cell(row, Role::Title)?, ticket.title());
    let drifted = ticket.unreadable.is_none() && !cell::is_blank(&wanted) && !cell::shows_title(shown, &wanted);
    let drift = Drift {
        rule: &TITLE_DRIFT,
        role: Role::Title,
        noun: "title",
        shown,
        wanted: &wanted,
    };
    drifted.then(|| drift.fault(index, row, ticket, &ticket.header.title))
}

fn priority<'b>(index: &Index, row: &'b Row, ticket: &'b Ticket) -> Option<BoardFault<'b>> {
    let (shown, wanted) = (index.cell(row, Role::Priority)?, ticket.priority()?);
    let drift = Drift {
        rule: &PRIORITY_DRIFT,
        role: Role::Priority,
        noun: "priority",
        shown,
        wanted,
    };
    (!cell::shows_priority(shown, wanted)).then(|| drift.fault(index, row, ticket, &ticket.header.priority))
}

/// A cell that disagrees with its ticket.
struct Drift<'a> {
    rule: &'static Rule,
    role: Role,
    noun: &'static str,
    shown: &'a str,
    wanted: &'a str,
}

impl Drift<'_> {
    fn fault<'b>(&self, index: &Index, row: &'b Row, ticket: &'b Ticket, field: &Option<Field>) -> BoardFault<'b> {
        let Self {
            rule,
            role,
            noun,
            shown,
            wanted,
        } = *self;
        // Text that did not decode must not replace text that did.
        let decoded = !ticket.garbled_cells().contains(&role);
        let safety = if drops_words(index, row, ticket, role) {
            Safety::OnRequest
        } else {
            Safety::Sure
        };
        let advice = match decoded {
            true => format!("copy the ticket's {noun} into the row"),
            false => format!("save the ticket as UTF-8; its {noun} holds bytes that do not decode"),
        };
        let (wanted, shown) = (shortened(wanted), shortened(shown));
        let message = format!(
            "ticket {} has the {noun} \"{wanted}\", but its row says \"{shown}\"",
            ticket.id
        );
        let finding = Finding::new(rule, index.locate_cell(row, role), message, advice)
            .related(ticket.locate(field), format!("the ticket's {noun}"));
        let fault = BoardFault::new(ticket.id, finding);
        if decoded {
            fault.fixed_by(IndexFix::Update(row, ticket, role), safety)
        } else {
            fault
        }
    }
}
