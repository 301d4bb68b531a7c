//! A finding together with its repair, so that the policy screens both at once.

use super::folder::Board;
use super::id::TicketId;
use super::index::{IndexFile, Role, Row};
use super::ticket::Ticket;
use crate::report::{Finding, OwnCommand};

/// The command that a board is checked for, which decides what may be repaired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repairer {
    /// Agents and scripts run it unattended, so it loses no word and closes nothing that is in doubt.
    Fix,
    BoardWrite,
}

/// How far a rebuild can be trusted with a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cure {
    /// It has one right repair, which keeps all that a person wrote.
    Sure,
    /// The repair drops text or settles a doubt, so only `board --write` makes it.
    OnRequest,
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
    cure: Option<Cure>,
}

impl<'b> Fault<'b> {
    pub(super) fn new(id: impl Into<Option<TicketId>>, mut finding: Finding) -> Self {
        let id = id.into();
        // These come before the rule's own keys.
        finding.keys.splice(
            0..0,
            [("id", id.map(|id| id.to_string()).into()), ("fixable", false.into())],
        );
        Self {
            finding,
            id,
            fix: None,
            cure: None,
        }
    }

    /// Its advice ends with what the fix does.
    pub(super) fn fixed_by(self, fix: Fix<'b>, cure: Cure) -> Self {
        Self {
            fix: Some(fix),
            cure: Some(cure),
            ..self
        }
    }

    /// The fixes of other faults put it right.
    pub(super) fn cured_by_others(self, cure: Cure) -> Self {
        Self {
            cure: Some(cure),
            ..self
        }
    }

    pub(super) fn left_to_the_user(self, advice: String) -> Self {
        Self {
            finding: Finding { advice, ..self.finding },
            fix: None,
            cure: None,
            ..self
        }
    }

    /// Names the command in the advice if it may make the repair, and else takes the repair away.
    pub(super) fn offered_to(mut self, repairer: Repairer, board: &Board) -> Self {
        let command = match (self.cure, repairer) {
            (Some(Cure::Sure), Repairer::Fix) => OwnCommand::FixHere,
            (Some(_), Repairer::BoardWrite) => OwnCommand::BoardWrite,
            _ => return Self { fix: None, ..self },
        };
        if matches!(&board.index, IndexFile::Read(index) if index.source.encoding() != encoding_rs::UTF_8) {
            // The fix stays, so that the command refuses and says why, instead of finding nothing to do.
            self.finding.advice += &format!(", or save the index as UTF-8 and run `{command}`");
            return Self {
                finding: self.finding.names_command(command),
                ..self
            };
        }
        Self {
            finding: self.finding.repaired_in(&board.index_path, command),
            ..self
        }
    }
}

impl AsMut<Finding> for Fault<'_> {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}
