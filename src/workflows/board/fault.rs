//! Keeps a board's finding together with its repair, so that the policy screens both at once.

use super::folder::Board;
use super::id::TicketId;
use super::index::{ColumnRole, IndexFile, IndexRow};
use super::ticket::Ticket;
use crate::repair::{FileFix, Fix};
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
pub enum Safety {
    /// It has one right repair, which keeps all that a person wrote.
    Sure,
    /// The repair drops text or settles a doubt, so only `board --write` makes it.
    OnRequest,
}

impl Safety {
    pub fn on_request_if(is_in_doubt: bool) -> Self {
        if is_in_doubt { Self::OnRequest } else { Self::Sure }
    }
}

/// What a rebuild does to the index about one fault.
#[derive(Clone, Copy, Debug)]
pub enum IndexFix<'b> {
    CreateIndex,
    Add(&'b Ticket),
    /// The row goes to the lane of the ticket's status.
    Move(&'b IndexRow, &'b Ticket),
    Drop(&'b IndexRow),
    /// The row's ID, Title or Priority cell is rewritten.
    Update(&'b IndexRow, &'b Ticket, ColumnRole),
}

/// A finding of a board, with the ticket that it is about and the way to repair it.
#[derive(Debug)]
pub struct BoardFault<'b> {
    pub finding: Finding,
    pub(super) id: Option<TicketId>,
    pub(super) fix: Option<IndexFix<'b>>,
    safety: Option<Safety>,
}

impl<'b> BoardFault<'b> {
    pub(super) fn new(id: impl Into<Option<TicketId>>, mut finding: Finding) -> Self {
        let id = id.into();
        // These come before the rule's own keys.
        let rule_keys = std::mem::take(&mut finding.keys);
        finding = finding.with("id", id.map(|id| id.to_string())).reporting_fixable();
        finding.keys.extend(rule_keys);
        Self {
            finding,
            id,
            fix: None,
            safety: None,
        }
    }

    /// The fault's advice must end with what the fix does.
    pub(super) fn fixed_by(mut self, fix: IndexFix<'b>, safety: Safety) -> Self {
        self.fix = Some(fix);
        self.safety = Some(safety);
        self
    }

    /// Marks a fault that the fixes of other faults put right.
    pub(super) fn fixed_by_others(mut self, safety: Safety) -> Self {
        self.safety = Some(safety);
        self
    }

    /// Takes the repair away, and gives the advice for making it by hand.
    pub(super) fn leave_to_user(&mut self, advice: String) {
        self.finding.advice = advice.into();
        self.fix = None;
        self.safety = None;
    }

    /// Names the command in the advice if it may make the repair, and else takes the repair away.
    pub(super) fn offered_to(mut self, repairer: Repairer, board: &Board) -> Self {
        let command = match (self.safety, repairer) {
            (Some(Safety::Sure), Repairer::Fix) => OwnCommand::FixHere,
            (Some(_), Repairer::BoardWrite) => OwnCommand::BoardWrite,
            _ => return Self { fix: None, ..self },
        };
        if matches!(&board.index, IndexFile::Read(index) if index.source.encoding() != encoding_rs::UTF_8) {
            // The fix stays, so that the command refuses and says why, instead of finding nothing to do.
            let lead = ", or save the index as UTF-8 and run ";
            self.finding.advice.mention(lead, command, "");
        } else {
            let fix = Fix::sure(vec![FileFix::Rebuild(board.index_path.clone())]);
            self.finding = self.finding.with_fix(command, fix);
        }
        self
    }
}

impl AsMut<Finding> for BoardFault<'_> {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}
