//! Turns the fixes that the policy kept into row changes, and those into the index's new text.

mod editor;
mod new_row;
mod update;

use std::collections::{BTreeMap, HashSet};

use super::fault::{BoardFault, IndexFix, Repairer};
use super::folder::Board;
use super::id::TicketId;
use super::index::{BoardIndex, ColumnRole, IndexFile, IndexRow};
use super::ticket::Ticket;
use crate::repair::{Refusal, RepairError, Rewrite};
use editor::IndexEditor;
use new_row::NewRow;
pub(super) use update::drops_words;

/// All that happens to one row.
#[derive(Debug)]
pub enum RowChange<'b> {
    Add(&'b Ticket),
    Drop(&'b IndexRow),
    /// The row goes to the lane of its ticket's status.
    Move(KeptRow<'b>),
    /// The row is rewritten where it stands.
    Update(KeptRow<'b>),
}

/// A row that stays in the index.
#[derive(Debug)]
pub struct KeptRow<'b> {
    pub row: &'b IndexRow,
    pub ticket: &'b Ticket,
    /// These cells are rewritten.
    pub updates: Vec<ColumnRole>,
}

impl<'b> KeptRow<'b> {
    fn new(row: &'b IndexRow, ticket: &'b Ticket) -> Self {
        let updates = Vec::new();
        Self { row, ticket, updates }
    }
}

impl RowChange<'_> {
    pub fn id(&self) -> TicketId {
        match self {
            Self::Add(ticket) => ticket.id,
            Self::Move(kept) | Self::Update(kept) => kept.ticket.id,
            Self::Drop(row) => row.id,
        }
    }

    /// Returns the change's name as reports spell it.
    pub fn action(&self) -> &'static str {
        match self {
            Self::Add(_) => "add",
            Self::Drop(_) => "drop",
            Self::Move(_) => "move",
            Self::Update(_) => "update",
        }
    }
}

/// The changes that put a board's index right.
#[derive(Debug)]
pub struct Rebuild<'b> {
    pub board: &'b Board,
    pub(super) repairer: Repairer,
    pub(super) creates_index: bool,
    /// The changes are in order of ID.
    pub(super) changes: Vec<RowChange<'b>>,
}

impl<'b> Rebuild<'b> {
    pub fn new(board: &'b Board, repairer: Repairer, faults: &[BoardFault<'b>]) -> Self {
        let mut creates_index = false;
        let mut changes = Vec::new();
        // One row may have several fixes, so these two gather them by the offset at which the row starts.
        let mut kept_rows = BTreeMap::new();
        let mut moved = HashSet::new();
        for fix in faults.iter().filter_map(|fault| fault.fix) {
            match fix {
                IndexFix::CreateIndex => creates_index = true,
                IndexFix::Add(ticket) => changes.push(RowChange::Add(ticket)),
                IndexFix::Drop(row) => changes.push(RowChange::Drop(row)),
                IndexFix::Move(row, ticket) => {
                    kept_rows.entry(row.span.start).or_insert(KeptRow::new(row, ticket));
                    moved.insert(row.span.start);
                }
                IndexFix::Update(row, ticket, role) => {
                    let kept = kept_rows.entry(row.span.start).or_insert(KeptRow::new(row, ticket));
                    kept.updates.push(role);
                }
            }
        }
        for (start, kept) in kept_rows {
            if moved.contains(&start) {
                changes.push(RowChange::Move(kept));
            } else {
                changes.push(RowChange::Update(kept));
            }
        }
        changes.sort_by_key(RowChange::id);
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
            RowChange::Add(_) => false,
            RowChange::Drop(_) | RowChange::Move(_) => true,
            RowChange::Update(kept) => {
                let drops_remark = |&role| update::drops_remark(index, kept.row, kept.ticket, role);
                kept.updates.iter().any(drops_remark)
            }
        })
    }

    /// Returns the new index, or `None` when there is nothing to change.
    pub fn rewrite(&self) -> Result<Option<Rewrite>, RepairError> {
        let board = self.board;
        if let IndexFile::Read(index) = &board.index
            && !self.is_empty()
        {
            return Rewrite::replace(&board.directory, &index.source, &self.applied_to(index)?).map(Some);
        }
        if self.creates_index
            && let IndexFile::Read(empty) = IndexFile::of_text(&board.index_path, &editor::empty_index(board.kind))
        {
            let text = self.applied_to(&empty)?;
            return Ok(Some(Rewrite::create(&board.directory, board.index_path.clone(), text)));
        }
        Ok(None)
    }

    /// Returns the text of `index` with every change made.
    fn applied_to(&self, index: &BoardIndex) -> Result<String, RepairError> {
        let mut editor = IndexEditor::new(index, self.repairer);
        for change in &self.changes {
            match change {
                RowChange::Add(ticket) => editor.add(NewRow::new(ticket)),
                RowChange::Drop(row) => editor.remove(row),
                RowChange::Update(KeptRow { row, ticket, updates }) => {
                    editor.edit(update::edits(index, row, ticket, updates))
                }
                RowChange::Move(KeptRow { row, ticket, updates }) => {
                    editor.remove(row);
                    editor.add_to_lane(NewRow::moved(index, row, ticket, updates));
                }
            }
        }
        let text = editor.finish();
        text.ok_or_else(|| RepairError::new(&self.board.index_path, Refusal::OverlappingEdits))
    }
}
