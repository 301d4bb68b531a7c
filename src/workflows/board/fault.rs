//! A finding together with its repair, so that the policy screens both at once.

use super::id::TicketId;
use super::index::{Role, Row};
use super::ticket::Ticket;
use crate::report::Finding;

/// The advice for whatever a rebuild repairs.
pub const RUN_WRITE: &str = "run `plan-doctor board --write`";

#[derive(Clone, Copy, Debug)]
pub enum Fix<'b> {
    CreateIndex,
    Add(&'b Ticket),
    /// To the lane of the ticket's status.
    Move(&'b Row, &'b Ticket),
    Drop(&'b Row),
    /// Rewrites the ID, Title or Priority cell.
    Update(&'b Row, &'b Ticket, Role),
}

#[derive(Debug)]
pub struct Fault<'b> {
    pub finding: Finding,
    pub(super) id: Option<TicketId>,
    pub(super) fix: Option<Fix<'b>>,
    /// Whether a rebuild cures it, by its own fix or by another fault's.
    pub(super) fixable: bool,
}

impl<'b> Fault<'b> {
    pub(super) fn new(id: impl Into<Option<TicketId>>, finding: Finding) -> Self {
        Self { finding, id: id.into(), fix: None, fixable: false }
    }

    pub(super) fn fixed_by(self, fix: impl Into<Option<Fix<'b>>>) -> Self {
        let fix = fix.into();
        Self { fix, fixable: fix.is_some(), ..self }
    }
}

impl AsMut<Finding> for Fault<'_> {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}
