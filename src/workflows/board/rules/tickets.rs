//! These rules check one ticket file, and need no index.

use std::path::PathBuf;

use crate::disk::file_name;
use crate::report::text::{agree, listed, shortened};
use crate::report::{CHECK_BLOCKED, Finding, Location, Rule, Severity};
use crate::workflows::board::status::TicketStatus;
use crate::workflows::board::ticket::Ticket;

pub static UNKNOWN_STATUS: Rule = Rule {
    id: "unknown_status",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A ticket's Status is absent or starts with no known keyword.",
    why: "The Status decides the ticket's lane, and a guess could close live work, so the row stays where it is. A \
          Status starts with a word that every workflow knows, such as Open, In Progress, Blocked, Done or Cancelled, \
          or with Epic, Awaiting Owner or Duplicate. Any text may follow.",
    bad: "**Status:** Nearly there",
    good: "**Status:** In Progress — nearly there",
};

pub static STATUS_CONFLICT: Rule = Rule {
    id: "status_conflict",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A ticket's header is open, but its Outcome says it is finished.",
    why: "Whoever wrote the Outcome most likely forgot the header, and the header is what everything else reads. \
          Until the two agree, `board --write` does not move the ticket's row.",
    bad: "**Status:** Open\n\n## Outcome\n\n**Status:** Done 2026-02-05",
    good: "**Status:** Done 2026-02-05\n\n## Outcome\n\n**Status:** Done 2026-02-05",
};

pub static HEADER_ID_MISMATCH: Rule = Rule {
    id: "header_id_mismatch",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A ticket's heading has another number than its file name.",
    why: "This is what a copied or renumbered ticket leaves behind. The file name gives the ID, so anyone who quotes \
          the heading's number points at the wrong ticket.",
    bad: "0003-import.md:  # Backlog 0002: Import",
    good: "0003-import.md:  # Backlog 0003: Import",
};

pub fn check(ticket: &Ticket) -> Vec<Finding> {
    if let Some(error) = &ticket.unreadable {
        return vec![Finding::unreadable(&ticket.path, error)];
    }
    let mut findings = Vec::new();
    findings.extend(ticket.conflict.as_deref().cloned().map(Finding::merge_conflict));
    findings.extend(unknown_status(ticket));
    findings.extend(status_conflict(ticket));
    findings.extend(header_id_mismatch(ticket));
    findings
}

/// Reports the files that look like tickets, and were not read as such.
pub fn misnumbered(paths: &[PathBuf]) -> Option<Finding> {
    let location = Location::path(paths.first()?);
    let names: Vec<_> = paths.iter().map(|path| file_name(path)).collect();
    let were = agree(names.len(), "was", "were");
    let message = format!(
        "{} {were} not checked, as a ticket's number has four digits",
        listed(&names)
    );
    let advice = "name each ticket as in `0012-export.md`";
    let finding = Finding::new(&CHECK_BLOCKED, location, message, advice);
    Some(finding.with("check", "tickets").with("needs", "id"))
}

fn unknown_status(ticket: &Ticket) -> Option<Finding> {
    const KEYWORDS: &str = "Open, In Progress, Awaiting Owner, Done or Closed";
    if ticket.status != TicketStatus::Unknown {
        return None;
    }
    let Ticket { id, header, .. } = ticket;
    let mut location = ticket.locate(&header.status);
    let message;
    let advice;
    if header.status_in_conflict {
        message = format!("the Status of ticket {id} is inside a merge conflict");
        advice = "finish the merge".to_owned();
    } else if header.status.is_none() {
        location = ticket.locate(&header.title);
        message = format!("ticket {id} has no Status");
        advice = format!("add a `**Status:**` line above the ticket's first `##`: {KEYWORDS}");
    } else if ticket.status_text().is_empty() {
        message = format!("the Status of ticket {id} is empty");
        advice = format!("write one on the label's line: {KEYWORDS}");
    } else {
        let status = shortened(ticket.status_text());
        message = format!("the Status of ticket {id}, \"{status}\", does not say which lane it is in");
        advice = format!("start it with one keyword, such as {KEYWORDS}");
    }
    Some(Finding::new(&UNKNOWN_STATUS, location, message, advice).label("the ticket's header"))
}

fn status_conflict(ticket: &Ticket) -> Option<Finding> {
    let outcome = ticket.header.finished_outcome.as_ref()?;
    let id = ticket.id;
    let header_says = shortened(ticket.status_text());
    let outcome_says = shortened(&outcome.value);
    let message = format!("ticket {id} is \"{header_says}\" in its header, but \"{outcome_says}\" under Outcome");
    let advice = "update the Status in the ticket's header if the work is finished, or else the Outcome's";
    let finding = Finding::new(&STATUS_CONFLICT, ticket.locate(&ticket.header.status), message, advice)
        .label("the header's Status")
        .related(outcome.location(&ticket.path), "the Outcome's Status");
    Some(finding)
}

fn header_id_mismatch(ticket: &Ticket) -> Option<Finding> {
    let other = ticket.header.title_id.filter(|&id| id != ticket.id)?;
    let message = format!("{} calls itself {other} in its heading", ticket.file_name());
    let advice = format!("change the number in the ticket's heading to {}", ticket.id);
    let location = ticket.locate(&ticket.header.title);
    Some(Finding::new(&HEADER_ID_MISMATCH, location, message, advice).label("the ticket's heading"))
}
