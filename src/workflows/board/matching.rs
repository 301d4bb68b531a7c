//! Decides which row of the index belongs to which ticket.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::id::TicketId;
use super::index::{BoardIndex, IndexRow};
use super::ticket::Ticket;
use crate::text::link::LinkTarget;

/// A row of this board, with the ticket it belongs to.
#[derive(Clone, Copy)]
pub struct MatchedRow<'b> {
    pub row: &'b IndexRow,
    /// This is `None` if the row has no ticket, or has only an ID that several files share.
    pub ticket: Option<&'b Ticket>,
    /// This is the ticket's ID, which after a renumbering is not the row's.
    pub id: TicketId,
}

/// A board's rows and tickets, matched in both directions.
pub struct RowMatches<'b> {
    pub index: &'b BoardIndex,
    pub tickets: &'b [Ticket],
    /// The rows are in the order of the index.
    pub matched_rows: Vec<MatchedRow<'b>>,
    /// This holds the rows of each of `tickets`.
    pub rows_by_ticket: Vec<Vec<&'b IndexRow>>,
}

impl<'b> RowMatches<'b> {
    pub fn new(index: &'b BoardIndex, tickets: &'b [Ticket]) -> Self {
        let all_rows = index.contents.rows.iter();
        let rows: Vec<&IndexRow> = all_rows.filter(|row| !row.is_in_other_folder).collect();
        let mut rows_by_ticket = vec![Vec::new(); tickets.len()];
        let mut matched_rows = Vec::with_capacity(rows.len());
        for (&row, position) in rows.iter().zip(ticket_positions(&rows, tickets)) {
            let ticket = position.map(|position| &tickets[position]);
            let id = ticket.map_or(row.id, |ticket| ticket.id);
            matched_rows.push(MatchedRow { row, ticket, id });
            if let Some(position) = position {
                rows_by_ticket[position].push(row);
            }
        }
        Self {
            index,
            tickets,
            matched_rows,
            rows_by_ticket,
        }
    }

    /// Returns each ID of this board that the index shows in a row or a link, with its offsets in the source.
    pub fn shown_ids(&self) -> Vec<(TicketId, &'b Range<usize>)> {
        let mut ids = Vec::new();
        for matched in &self.matched_rows {
            ids.push((matched.id, &matched.row.id_range));
        }
        for row in &self.index.contents.rows {
            if row.is_in_other_folder && row.target.as_ref().is_some_and(stays_in_board) {
                ids.push((row.id, &row.id_range));
            }
        }
        for citation in &self.index.contents.citations {
            if stays_in_board(&citation.target) {
                ids.push((citation.id, &citation.range));
            }
        }
        ids
    }
}

/// Returns each group of files that share an ID.
pub fn collisions(tickets: &[Ticket]) -> impl Iterator<Item = &[Ticket]> {
    tickets.chunk_by(|a, b| a.id == b.id).filter(|group| group.len() > 1)
}

/// Returns the position in `tickets` of the file with this name.
pub fn find_file(tickets: &[Ticket], name: &[u8]) -> Option<usize> {
    tickets.binary_search_by(|ticket| ticket.name_bytes().cmp(name)).ok()
}

/// Returns a ticket that has this ID.
pub fn find_id(tickets: &[Ticket], id: TicketId) -> Option<&Ticket> {
    let position = tickets.binary_search_by_key(&id, |ticket| ticket.id).ok()?;
    Some(&tickets[position])
}

/// Returns the position of each row's ticket. That is the ticket that both the row's ID and its link name; else the one
/// ticket with its link's slug, unless another row matches that exactly; else the one ticket with its ID.
fn ticket_positions(rows: &[&IndexRow], tickets: &[Ticket]) -> Vec<Option<usize>> {
    let exact: Vec<Option<usize>> = rows.iter().map(|row| exact_match(row, tickets)).collect();
    let free_slugs = LazyCell::new(|| free_slugs(tickets, &exact));
    let mut positions = exact.clone();
    for (row, position) in rows.iter().zip(&mut positions) {
        if position.is_none()
            && let Some(slug) = linked_slug(row)
        {
            *position = free_slugs.get(&slug).copied().flatten();
        }
        if position.is_none() {
            *position = only_ticket_with_id(tickets, row.id);
        }
    }
    positions
}

fn exact_match(row: &IndexRow, tickets: &[Ticket]) -> Option<usize> {
    match &row.target {
        Some(LinkTarget::Sibling(name)) => find_file(tickets, name).filter(|&position| tickets[position].id == row.id),
        _ => None,
    }
}

fn linked_slug(row: &IndexRow) -> Option<String> {
    let name = String::from_utf8_lossy(row.target.as_ref()?.name()?);
    let (_, slug) = TicketId::of_file(&name)?;
    Some(slug.to_owned())
}

fn only_ticket_with_id(tickets: &[Ticket], id: TicketId) -> Option<usize> {
    let start = tickets.partition_point(|ticket| ticket.id < id);
    let end = tickets.partition_point(|ticket| ticket.id <= id);
    (end - start == 1).then_some(start)
}

/// Maps each slug to its ticket's position, or to `None` if it has several tickets or a row matches that one exactly.
fn free_slugs(tickets: &[Ticket], exact_matches: &[Option<usize>]) -> HashMap<String, Option<usize>> {
    let matched: HashSet<usize> = exact_matches.iter().flatten().copied().collect();
    let mut slugs = HashMap::new();
    for (position, ticket) in tickets.iter().enumerate() {
        let slug = ticket.slug();
        let is_free = !slug.is_empty() && !slugs.contains_key(&slug) && !matched.contains(&position);
        slugs.insert(slug, is_free.then_some(position));
    }
    slugs
}

/// The board's IDs apply in its own directory and below it.
fn stays_in_board(target: &LinkTarget) -> bool {
    match target {
        LinkTarget::Sibling(_) => true,
        LinkTarget::Path { directory, .. } => directory.split('/').all(|part| !matches!(part, ".." | "")),
        LinkTarget::External => false,
    }
}
