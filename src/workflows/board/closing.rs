//! Decides whether a ticket and its row are plainly finished, so that `fix` may move the row to Closed.

use super::cell;
use super::index::{BoardIndex, ColumnRole, IndexRow};
use super::status;
use super::ticket::Ticket;
use crate::text::vocabulary::has_reservation;

/// A cell such as Agents holds a name or two. One with more words says something about the work.
const MOST_WORDS_OF_A_VALUE: usize = 3;
/// A column whose name starts with one of these holds nothing but remarks.
const REMARK_COLUMNS: [&str; 3] = ["note", "comment", "remark"];

/// Returns what a person has to read before the row is closed, if there is anything.
pub fn doubt(index: &BoardIndex, row: &IndexRow, ticket: &Ticket) -> Option<&'static str> {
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

/// Whether the row says anything that its ticket does not.
fn row_has_remark(index: &BoardIndex, row: &IndexRow, ticket: &Ticket) -> bool {
    let text = index.source.text();
    let after_id = &text[row.id_range.end..row.span.end];
    let Some(cells) = &row.cells else {
        return !cell::keeps_words(after_id, &ticket.title());
    };
    if text[row.span.clone()].contains("<!--") {
        return true;
    }
    for (position, column) in index.columns(cells).iter().enumerate() {
        let shown = cells.text(position);
        let is_remark = match column.role {
            _ if cell::is_blank(shown) => false,
            ColumnRole::Id => !cell::words(after_id.split('|').next().unwrap_or_default()).is_empty(),
            ColumnRole::Title => !cell::keeps_words(shown, &ticket.title()),
            ColumnRole::Priority => !cell::split_priority(shown).1.is_empty(),
            ColumnRole::Status => !status::only_lags(shown),
            ColumnRole::Detail | ColumnRole::WaitingOn => true,
            ColumnRole::Other if REMARK_COLUMNS.iter().any(|name| column.key.starts_with(name)) => true,
            _ => cell::words(shown).len() > MOST_WORDS_OF_A_VALUE || has_reservation(shown),
        };
        if is_remark {
            return true;
        }
    }
    false
}
