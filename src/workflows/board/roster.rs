//! Which row belongs to which ticket.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::id::TicketId;
use super::index::{Index, Row};
use super::ticket::Ticket;
use crate::text::link::Target;

/// A row of this board, with the ticket it belongs to.
#[derive(Clone, Copy)]
pub struct MatchedRow<'b> {
    pub row: &'b Row,
    /// `None` also when the row has only an ID that several files share.
    pub ticket: Option<&'b Ticket>,
    /// The ticket's ID, which after a renumbering is not the row's.
    pub id: TicketId,
}

pub struct Roster<'b> {
    pub index: &'b Index,
    pub tickets: &'b [Ticket],
    /// In the order of the index.
    pub matched_rows: Vec<MatchedRow<'b>>,
    /// The rows of each of `tickets`.
    pub rows_of: Vec<Vec<&'b Row>>,
}

impl<'b> Roster<'b> {
    pub fn new(index: &'b Index, tickets: &'b [Ticket]) -> Self {
        let rows: Vec<&Row> = index.contents.rows.iter().filter(|row| !row.foreign).collect();
        let mut rows_of = vec![Vec::new(); tickets.len()];
        let mut matched_rows = Vec::with_capacity(rows.len());
        for (&row, owner) in rows.iter().zip(owners(&rows, tickets)) {
            let ticket = owner.map(|owner| &tickets[owner]);
            matched_rows.push(MatchedRow {
                row,
                ticket,
                id: ticket.map_or(row.id, |ticket| ticket.id),
            });
            if let Some(owner) = owner {
                rows_of[owner].push(row);
            }
        }
        Self {
            index,
            tickets,
            matched_rows,
            rows_of,
        }
    }

    pub fn has_file(&self, id: TicketId) -> bool {
        self.tickets.binary_search_by_key(&id, |ticket| ticket.id).is_ok()
    }

    /// Each ID of this board that the index shows, with its range in the source.
    pub fn shown_ids(&self) -> impl Iterator<Item = (TicketId, &'b Range<usize>)> {
        let contents = &self.index.contents;
        let listed = self
            .matched_rows
            .iter()
            .map(|matched| (matched.id, &matched.row.id_range));
        let archived = contents
            .rows
            .iter()
            .filter(|row| row.foreign && row.target.as_ref().is_some_and(stays_in_board));
        let cited = contents
            .citations
            .iter()
            .filter(|citation| stays_in_board(&citation.target));
        listed
            .chain(archived.map(|row| (row.id, &row.id_range)))
            .chain(cited.map(|citation| (citation.id, &citation.range)))
    }
}

/// Each group of files that share an ID.
pub fn collisions(tickets: &[Ticket]) -> impl Iterator<Item = &[Ticket]> {
    tickets.chunk_by(|a, b| a.id == b.id).filter(|group| group.len() > 1)
}

/// The place in `tickets` of the file with this name.
pub fn find_file(tickets: &[Ticket], name: &[u8]) -> Option<usize> {
    tickets.binary_search_by(|ticket| ticket.name_bytes().cmp(name)).ok()
}

/// A row belongs to the ticket that both its ID and its link name; else to the one ticket with its link's slug, unless
/// another row has that ticket outright; else to the ticket with its ID.
fn owners(rows: &[&Row], tickets: &[Ticket]) -> Vec<Option<usize>> {
    let outright = |row: &&Row| match &row.target {
        Some(Target::Sibling(name)) => find_file(tickets, name).filter(|&at| tickets[at].id == row.id),
        _ => None,
    };
    let outright: Vec<Option<usize>> = rows.iter().map(outright).collect();
    let unclaimed_slugs = LazyCell::new(|| unclaimed_slugs(tickets, &outright));
    let by_slug = |row: &Row| {
        let name = String::from_utf8_lossy(row.target.as_ref()?.name()?);
        *unclaimed_slugs.get(TicketId::of_file(&name)?.1)?
    };
    let by_id = |row: &Row| {
        let first = tickets.partition_point(|ticket| ticket.id < row.id);
        let has_id = |at: usize| tickets.get(at).is_some_and(|ticket| ticket.id == row.id);
        (has_id(first) && !has_id(first + 1)).then_some(first)
    };
    rows.iter()
        .zip(&outright)
        .map(|(row, owner)| owner.or_else(|| by_slug(row)).or_else(|| by_id(row)))
        .collect()
}

/// Each slug's ticket, or `None` if it has several or that ticket is claimed.
fn unclaimed_slugs(tickets: &[Ticket], claims: &[Option<usize>]) -> HashMap<String, Option<usize>> {
    let claimed: HashSet<usize> = claims.iter().flatten().copied().collect();
    let mut slugs = HashMap::new();
    for (at, slug) in tickets
        .iter()
        .map(Ticket::slug)
        .enumerate()
        .filter(|(_, slug)| !slug.is_empty())
    {
        slugs
            .entry(slug)
            .and_modify(|only| *only = None)
            .or_insert((!claimed.contains(&at)).then_some(at));
    }
    slugs
}

/// The board's IDs apply in its own directory and below it.
fn stays_in_board(target: &Target) -> bool {
    match target {
        Target::Sibling(_) => true,
        Target::Path { directory, .. } => directory.split('/').all(|part| !matches!(part, ".." | "")),
        Target::External => false,
    }
}
