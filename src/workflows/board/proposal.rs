//! Turns a board's faults into a new index and checks that, with nothing written.

use super::fault::Repairer;
use super::folder::Board;
use super::rebuild::Rebuild;
use super::rules;
use crate::disk::Project;
use crate::policy::{Policy, Screened};
use crate::repair::{OffLimits, Rewrite, WriteScope};
use crate::report::{Failure, Finding};

/// A board's findings as they stand, and the rebuild that they call for.
pub struct Inspection<'b> {
    pub rebuild: Rebuild<'b>,
    pub findings: Screened<Finding>,
}

/// A new index, and the findings that it leaves.
pub struct RebuiltIndex {
    pub rewrite: Rewrite,
    pub findings: Screened<Finding>,
}

impl<'b> Inspection<'b> {
    pub fn new(board: &'b Board, repairer: Repairer, policy: &Policy) -> Self {
        let Screened { kept, ignored } = policy.screen(rules::check(board, repairer));
        let rebuild = Rebuild::new(board, repairer, &kept);
        let kept = kept.into_iter().map(|fault| fault.finding).collect();
        let findings = Screened { kept, ignored };
        Self { rebuild, findings }
    }

    /// Gives up the rebuild if the index may not be written, and says why.
    pub fn hold_back(&mut self, scope: &WriteScope, policy: &Policy) -> Option<OffLimits> {
        let Rebuild { board, repairer, .. } = self.rebuild;
        if self.rebuild.is_empty() {
            return None;
        }
        let reason = scope.forbids(&board.index_path, &board.directory)?;
        self.rebuild = Rebuild::new(board, repairer, &[]);
        policy.withdraw_forbidden_fixes(&mut self.findings.kept, &board.directory);
        Some(reason)
    }

    /// Returns `None` if the index is right as it is. A new one must read back with nothing left to repair.
    pub fn propose(&self, project: &Project, policy: &Policy) -> Result<Option<RebuiltIndex>, Failure> {
        let rewrite = match self.rebuild.rewrite() {
            Ok(Some(rewrite)) => rewrite,
            Ok(None) => return Ok(None),
            Err(error) => return Err(Failure::of_repair(&error, project)),
        };
        let rebuilt = self.rebuild.board.with_index(&rewrite.text_after());
        let Inspection { rebuild, findings } = Inspection::new(&rebuilt, self.rebuild.repairer, policy);
        if !rebuilt.has_readable_index() || !rebuild.is_empty() {
            let path = project.relative(&rewrite.path);
            let message =
                format!("cannot repair {path}: the rebuilt file would not read back as meant; edit it by hand");
            return Err(Failure::new("verify_failed", message));
        }
        Ok(Some(RebuiltIndex { rewrite, findings }))
    }
}
