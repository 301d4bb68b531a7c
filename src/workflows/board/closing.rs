//! Whether a ticket and its row are plainly finished, so that `fix` may move the row to Closed.

use super::cell;
use super::index::{Index, Role, Row};
use super::status;
use super::ticket::Ticket;
use crate::text::vocabulary::has_reservation;

/// A cell such as Agents holds a name or two. One with more words says something about the work.
const MOST_WORDS_OF_A_VALUE: usize = 3;

/// What a person has to read before the row is closed.
pub fn doubt(index: &Index, row: &Row, ticket: &Ticket) -> Option<&'static str> {
    if status::has_remark(ticket.status_text()) {
        Some("the ticket's Status has a remark")
    } else if ticket.has_open_box && !status::is_dropped(ticket.status_text()) {
        Some("the ticket has an open box")
    } else if ticket.is_disputed {
        Some("another line of the ticket calls it open")
    } else if row_has_remark(index, row, ticket) {
        Some("the row has a remark")
    } else {
        None
    }
}

fn row_has_remark(index: &Index, row: &Row, ticket: &Ticket) -> bool {
    let text = index.source.text();
    let after_id = &text[row.id_range.end..row.span.end];
    let Some(cells) = row.cells() else {
        return !cell::keeps_words(after_id, &ticket.title());
    };
    if text[row.span.clone()].contains("<!--") {
        return true;
    }
    index.columns(cells).iter().enumerate().any(|(at, column)| {
        let shown = cells.text(at);
        match column.role {
            _ if cell::is_blank(shown) => false,
            Role::Id => !cell::words(after_id.split('|').next().unwrap_or_default()).is_empty(),
            Role::Title => !cell::keeps_words(shown, &ticket.title()),
            Role::Priority => !cell::split_priority(shown).1.is_empty(),
            Role::Status => !status::only_lags(shown),
            Role::Detail | Role::WaitingOn => true,
            Role::Other
                if ["note", "comment", "remark"]
                    .iter()
                    .any(|name| column.key.starts_with(name)) =>
            {
                true
            }
            Role::Closed | Role::Other => cell::words(shown).len() > MOST_WORDS_OF_A_VALUE || has_reservation(shown),
        }
    })
}
