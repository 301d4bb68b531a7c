//! Turns the fixes that the policy kept into row changes, and those into the index's new text.

mod arrival;
mod layout;
mod update;

use std::collections::{BTreeMap, HashSet};

use super::fault::{BoardFault, IndexFix, Repairer};
use super::folder::Board;
use super::id::TicketId;
use super::index::{Index, IndexFile, Role, Row};
use super::ticket::Ticket;
use crate::repair::{Refusal, RepairError, Rewrite};
use arrival::Arrival;
use layout::Layout;
pub(super) use update::drops_words;

/// All that happens to one row.
#[derive(Debug)]
pub enum Change<'b> {
    Add(&'b Ticket),
    Drop(&'b Row),
    /// To the lane of its ticket's status.
    Move(KeptRow<'b>),
    /// Where it stands.
    Update(KeptRow<'b>),
}

/// A row that stays in the index.
#[derive(Debug)]
pub struct KeptRow<'b> {
    pub row: &'b Row,
    pub ticket: &'b Ticket,
    /// The cells that are rewritten.
    pub updates: Vec<Role>,
}

impl<'b> KeptRow<'b> {
    fn new(row: &'b Row, ticket: &'b Ticket) -> Self {
        Self {
            row,
            ticket,
            updates: Vec::new(),
        }
    }
}

impl Change<'_> {
    pub fn id(&self) -> TicketId {
        match self {
            Self::Add(ticket) => ticket.id,
            Self::Move(kept) | Self::Update(kept) => kept.ticket.id,
            Self::Drop(row) => row.id,
        }
    }

    /// As reports spell it.
    pub fn action(&self) -> &'static str {
        match self {
            Self::Add(_) => "add",
            Self::Drop(_) => "drop",
            Self::Move(_) => "move",
            Self::Update(_) => "update",
        }
    }
}

#[derive(Debug)]
pub struct Rebuild<'b> {
    pub board: &'b Board,
    pub(super) repairer: Repairer,
    pub(super) creates_index: bool,
    /// In order of ID.
    pub(super) changes: Vec<Change<'b>>,
}

impl<'b> Rebuild<'b> {
    pub fn new(board: &'b Board, repairer: Repairer, faults: &[BoardFault<'b>]) -> Self {
        let mut creates_index = false;
        let mut changes = Vec::new();
        // Both go by the offset at which a row starts.
        let (mut kept_rows, mut moved) = (BTreeMap::new(), HashSet::new());
        for fix in faults.iter().filter_map(|fault| fault.fix) {
            match fix {
                IndexFix::CreateIndex => creates_index = true,
                IndexFix::Add(ticket) => changes.push(Change::Add(ticket)),
                IndexFix::Drop(row) => changes.push(Change::Drop(row)),
                IndexFix::Move(row, ticket) => {
                    kept_rows.entry(row.span.start).or_insert(KeptRow::new(row, ticket));
                    moved.insert(row.span.start);
                }
                IndexFix::Update(row, ticket, role) => {
                    kept_rows
                        .entry(row.span.start)
                        .or_insert(KeptRow::new(row, ticket))
                        .updates
                        .push(role);
                }
            }
        }
        for (start, kept) in kept_rows {
            changes.push(if moved.contains(&start) {
                Change::Move(kept)
            } else {
                Change::Update(kept)
            });
        }
        changes.sort_by_key(Change::id);
        if matches!(board.index, IndexFile::Absent) && !creates_index {
            changes.clear();
        }
        Self {
            board,
            repairer,
            creates_index,
            changes,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && !self.creates_index
    }

    /// Adding a row or updating a value is safe. Moving or dropping a row takes the ticket's word over the index's.
    pub fn needs_consent(&self) -> bool {
        let IndexFile::Read(index) = &self.board.index else {
            return false;
        };
        self.changes.iter().any(|change| match change {
            Change::Add(_) => false,
            Change::Drop(_) | Change::Move(_) => true,
            Change::Update(KeptRow { row, ticket, updates }) => updates
                .iter()
                .any(|&role| update::drops_remark(index, row, ticket, role)),
        })
    }

    /// `None` when there is nothing to change.
    pub fn rewrite(&self) -> Result<Option<Rewrite>, RepairError> {
        let Board {
            directory,
            index_path,
            index,
            kind,
            ..
        } = self.board;
        match index {
            IndexFile::Read(index) if !self.is_empty() => {
                Rewrite::replace(directory, &index.source, &self.applied_to(index)?).map(Some)
            }
            IndexFile::Absent if self.creates_index => {
                match IndexFile::of_text(index_path, &layout::empty_index(*kind)) {
                    IndexFile::Read(empty) => Ok(Some(Rewrite::create(
                        directory,
                        index_path.clone(),
                        self.applied_to(&empty)?,
                    ))),
                    _ => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    fn applied_to(&self, index: &Index) -> Result<String, RepairError> {
        let mut layout = Layout::new(index, self.repairer);
        for change in &self.changes {
            match change {
                Change::Add(ticket) => layout.add(Arrival::new(ticket)),
                Change::Drop(row) => layout.remove(row),
                Change::Update(KeptRow { row, ticket, updates }) => {
                    layout.edit(update::edits(index, row, ticket, updates))
                }
                Change::Move(KeptRow { row, ticket, updates }) => {
                    layout.remove(row);
                    layout.join_lane(Arrival::moved(index, row, ticket, updates));
                }
            }
        }
        layout
            .finish()
            .ok_or_else(|| RepairError::new(&self.board.index_path, Refusal::OverlappingEdits))
    }
}
