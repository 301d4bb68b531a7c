//! A finding together with its repair, so that the policy screens both at once.

use super::id::TicketId;
use super::index::{Index, Role, Row};
use super::ticket::Ticket;
use crate::report::{Finding, OwnCommand};

pub const RUN_WRITE: &str = "run `plan-doctor board --write`";

/// Whether a rebuild can write the index as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    Possible,
    /// Faults keep their fixes, so that `--write` refuses and says why, instead of finding nothing to do.
    NeedsUtf8,
}

impl Writing {
    pub fn of(index: &Index) -> Self {
        if index.source.encoding() == encoding_rs::UTF_8 { Self::Possible } else { Self::NeedsUtf8 }
    }

    /// The advice for whatever a rebuild repairs.
    pub fn advice(self) -> String {
        match self {
            Self::Possible => RUN_WRITE.to_owned(),
            Self::NeedsUtf8 => format!("save the index as UTF-8 and {RUN_WRITE}"),
        }
    }
}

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
}

impl<'b> Fault<'b> {
    pub(super) fn new(id: impl Into<Option<TicketId>>, mut finding: Finding) -> Self {
        let id = id.into();
        // These come before the rule's own keys.
        finding.keys.splice(0..0, [("id", id.map(|id| id.to_string()).into()), ("fixable", false.into())]);
        Self { finding, id, fix: None }
    }

    /// Its advice holds that of `writing`.
    pub(super) fn fixed_by(self, fix: Fix<'b>, writing: Writing) -> Self {
        Self { fix: Some(fix), ..self.cured_by_rebuild(writing) }
    }

    /// By its own fix or by another fault's.
    pub(super) fn cured_by_rebuild(self, writing: Writing) -> Self {
        let finding = self.finding.names_command(OwnCommand::BoardWrite).with("fixable", writing == Writing::Possible);
        Self { finding, ..self }
    }

    /// Takes the repair away, and with it the advice that offered it.
    pub(super) fn left_to_the_user(self, advice: String) -> Self {
        Self { finding: Finding { advice, command: None, ..self.finding }.with("fixable", false), fix: None, ..self }
    }
}

impl AsMut<Finding> for Fault<'_> {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}
