//! A board is a folder of Markdown tickets and its index, `STATUS.md`.
//!
//! The folder says which tickets exist, a ticket's Status says which lane it is in, and the index alone holds the
//! Owner's notes. Only the index is ever written.

mod cell;
mod closing;
mod fault;
pub mod folder;
pub mod id;
pub mod index;
mod items;
mod lane;
mod matching;
mod proposal;
mod rebuild;
mod rules;
mod status;
pub mod summary;
pub mod ticket;

pub use fault::Repairer;
pub use proposal::{Inspection, RebuiltIndex};

use crate::base::Base;
use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::{Entry, Files};
use crate::git::BaseError;
use crate::policy::Policy;
use crate::repair::{ChangedLine, Proposal, WriteScope};
use crate::report::{Failure, Finding, Location, Threshold};
use crate::work::WorkList;
use folder::{Board, BoardKind};
use id::TicketId;

impl Workflow for Board {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "board",
        title: "Ticket board",
        known_by: "ticket board (backlog, bugs)",
        markers: &[
            Marker::Ordinary(BoardKind::Backlog.as_str()),
            Marker::Ordinary(BoardKind::Bugs.as_str()),
        ],
        fails_on: Threshold::Warning,
        rules: &[rules::RULES],
        command_rules: &[],
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        // The search has reported a directory that cannot be listed.
        let Ok(entries) = files.list(context.path) else {
            return Ok(None);
        };
        Ok(Self::read(files, context.path, &entries))
    }

    fn check(&self) -> Vec<Finding> {
        let faults = rules::check(self, Repairer::Fix);
        faults.into_iter().map(|fault| fault.finding).collect()
    }

    /// Reports the ticket numbers that this branch and its base have both taken.
    fn compare(
        &self,
        _base_model: Option<&Self>,
        base: &Base,
        context: &TargetContext,
    ) -> Result<Vec<Finding>, BaseError> {
        let mut findings = Vec::new();
        for taken in base.numbers_taken(context.path, numbered_ticket)? {
            let id = taken.number.to_string();
            let what = format!("ticket {id}");
            let next_free = Some(taken.highest.next().to_string());
            let finding = base.number_taken(Location::path(taken.path), &what, &taken.name, &taken.other, next_free);
            findings.push(finding.with("board", self.kind.as_str()).with("id", id));
        }
        Ok(findings)
    }

    fn items(&self, _context: &TargetContext, _pair: Option<RevisionPair<Self>>) -> WorkList {
        items::list(self)
    }

    /// The moves of rows depend on each other, so the index is rebuilt as a whole.
    fn propose(&self, _context: &TargetContext, policy: &Policy, scope: &WriteScope) -> Result<Proposal, Failure> {
        let mut inspection = Inspection::new(self, Repairer::Fix, policy);
        let mut proposal = Proposal::default();
        if let Some(reason) = inspection.hold_back(scope, policy) {
            proposal.held_back.insert(self.index_path.clone(), reason);
        }
        let Some(RebuiltIndex { rewrite, .. }) = inspection.propose(policy.project(), policy)? else {
            return Ok(proposal);
        };
        for finding in inspection.findings.kept.iter().filter(|finding| finding.is_fixable()) {
            let is_in_index = finding.location.path == rewrite.path;
            proposal.changes.push(ChangedLine {
                path: rewrite.path.clone(),
                line: if is_in_index { finding.location.line } else { None },
                rule: finding.rule.id,
            });
        }
        proposal.changes.sort();
        proposal.repair.add(rewrite);
        Ok(proposal)
    }
}

/// Returns a ticket's ID and slug. The name alone decides, so no ticket is read.
fn numbered_ticket(_: &dyn Files, entry: &Entry) -> Option<(TicketId, String)> {
    TicketId::of_file(&entry.name()).map(|(id, slug)| (id, slug.to_lowercase()))
}
