//! Ticket numbers that this branch and its base have both taken.

use std::path::Path;

use super::folder::Kind;
use super::id::TicketId;
use crate::base::Base;
use crate::disk::{Entry, Files};
use crate::git::BaseError;
use crate::report::{Finding, Location};

pub fn tickets_taken(base: &Base, board: &Path) -> Result<Vec<Finding>, BaseError> {
    let board_name = Kind::of_directory(board).map(Kind::as_str);
    let findings = base.numbers_taken(board, numbered_ticket)?.into_iter().map(|taken| {
        let (what, next_free) = (format!("ticket {}", taken.number), taken.highest.next().to_string());
        base.number_taken(
            Location::path(taken.path),
            &what,
            &taken.name,
            &taken.other,
            Some(next_free),
        )
        .with("board", board_name)
        .with("id", taken.number.to_string())
    });
    Ok(findings.collect())
}

/// Names alone decide, so no ticket is read.
fn numbered_ticket(_: &dyn Files, entry: &Entry) -> Option<(TicketId, String)> {
    TicketId::of_file(&entry.name()).map(|(id, slug)| (id, slug.to_lowercase()))
}
