//! Checks one target: as it is now and, under `--base`, against its past.

use super::discover::{Target, Workflow};
use super::numbers::Base;
use crate::disk::{Disk, Files};
use crate::git::BaseError;
use crate::policy::ProfileChoice;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::board::folder::Board;
use crate::workflows::planning::{self, Planning, branch};
use crate::workflows::{board, flywheel, marshall};

pub static TARGET_FAILED: Rule = Rule {
    id: "target_failed",
    severity: Severity::Error,
    naming_keys: &["cause"],
    summary: "One project's files could not be checked at all.",
    why: "Its own command would have stopped with the error that `cause` names. `check` reports that as a finding \
          instead, so that one broken project neither passes nor hides the others.",
    bad: ".plan/local/lessons-learned/ holds no lesson with a valid ID",
    good: ".plan/local/lessons-learned/2026-03-04-10-001.md",
};

#[derive(Default)]
pub struct Audit {
    /// Not yet screened by the policy.
    pub findings: Vec<Finding>,
    /// The same checks' findings at the merge base.
    pub at_fork: Vec<Finding>,
    pub notices: Vec<String>,
}

pub struct Auditor<'a> {
    pub profile: ProfileChoice,
    pub base: Option<Base<'a>>,
}

/// One revision of a target.
#[derive(Default)]
struct Checked {
    findings: Vec<Finding>,
    notices: Vec<String>,
    planning: Option<Planning>,
}

impl Auditor<'_> {
    /// `None` for a directory that only has a board's name.
    pub fn audit(&self, target: &Target) -> Result<Option<Audit>, BaseError> {
        let fork = self.base.as_ref().map(|base| &base.fork).filter(|fork| fork.is_dir(&target.path));
        let (now, then) = rayon::join(|| self.check(&Disk, target), || self.check(fork?, target));
        let (Some(mut now), then) = (now, then.unwrap_or_default()) else { return Ok(None) };
        if let Some(base) = &self.base {
            if target.workflow == Workflow::Board {
                now.findings.extend(base.tickets_taken(&target.path)?);
            }
            if let Some(planning) = &now.planning {
                for tree in planning.trees() {
                    let earlier = then.planning.as_ref().and_then(|fork| branch::counterpart(tree, fork));
                    let mut found = base.phases_taken(&target.path, self.profile, tree, earlier)?;
                    found.extend(earlier.into_iter().flat_map(|earlier| branch::check(tree, earlier)));
                    now.findings.extend(found.into_iter().map(|finding| match &tree.workstream {
                        Some(workstream) => finding.with("workstream", workstream.as_str()),
                        None => finding,
                    }));
                }
            }
        }
        Ok(Some(Audit { findings: now.findings, at_fork: then.findings, notices: now.notices }))
    }

    fn check(&self, files: &dyn Files, target: &Target) -> Option<Checked> {
        let found = |findings| Checked { findings, ..Checked::default() };
        let path = target.path.as_path();
        Some(match target.workflow {
            Workflow::Marshall => match marshall::audit(files, path) {
                Ok(audit) => Checked { notices: audit.warnings, ..found(audit.findings) },
                Err(failure) => {
                    let fix = "mend that cause; until then nothing in this directory is checked";
                    let finding = Finding::new(&TARGET_FAILED, Location::path(path), failure.message, fix);
                    found(vec![finding.with("cause", failure.code)])
                }
            },
            Workflow::Planning => {
                let planning = Planning::load(files, path, self.profile);
                Checked { findings: planning::audit(&planning), notices: Vec::new(), planning: Some(planning) }
            }
            // Discovery has reported a directory that cannot be listed.
            Workflow::Board => {
                let board = Board::load(files, path, &files.list(path).ok()?)?;
                found(board::check(&board).into_iter().map(|fault| fault.finding).collect())
            }
            Workflow::Flywheel => found(flywheel::audit(files, path)),
        })
    }
}
