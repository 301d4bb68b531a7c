//! The rule: which of a run's new claims name a file that the repository has never had.

use std::collections::HashSet;
use std::path::Path;

use super::excuses::{Absent, drop_excused};
use super::finished::Claim;
use crate::report::{Failure, Finding, Rule, Severity};

pub static CLAIMED_FILE_MISSING: Rule = Rule {
    id: "claimed_file_missing",
    severity: Severity::Warning,
    naming_keys: &["file"],
    summary: "A newly finished task, story or summary names a source file that the repository has never had.",
    why: "Either the file was never written or committed, or it has another name and the plan misleads its next \
          reader. Only `check --base` and the agent hook report this, for items finished since the base. A file of a \
          like name anywhere, in any commit, excuses it, as do words such as \"deleted\" or \"optional\". It is info \
          when the items come from more than ten documents, which suggests an import of old plans.",
    bad: "- [x] T012 Add tests in tests/test_store.py    (no such file)",
    good: "- [ ] T012 Add tests in tests/test_store.py",
};

/// New claims in more documents than this are taken for an import of old plans.
const MOST_DOCUMENTS: usize = 10;

/// Reached once for all targets, so that they share its git processes.
pub struct Verdict<'a> {
    /// Each document and file that nothing excused.
    missing: HashSet<(&'a Path, &'a str)>,
    /// Git failed, so the excuses that need it were not all tried.
    failure: Option<String>,
    severity: Severity,
}

impl<'a> Verdict<'a> {
    pub fn on(claims: &[&'a Claim], top_level: &Path) -> Self {
        let documents: HashSet<&Path> = claims.iter().map(|claim| place(claim).0).collect();
        let mut absent = claims.iter().filter_map(|claim| Absent::of(claim, top_level)).collect();
        let failure = drop_excused(&mut absent, top_level)
            .err()
            .map(|error| error.to_string());
        Self {
            missing: absent.iter().map(|absent| place(absent.claim)).collect(),
            failure,
            severity: if documents.len() > MOST_DOCUMENTS {
                Severity::Info
            } else {
                CLAIMED_FILE_MISSING.severity
            },
        }
    }

    /// For one target's share of the claims.
    pub fn findings(&self, claims: &[Claim]) -> Result<Vec<Finding>, Failure> {
        let missing: Vec<&Claim> = claims
            .iter()
            .filter(|claim| self.missing.contains(&place(claim)))
            .collect();
        if let (Some(cause), Some(claim)) = (&self.failure, missing.first()) {
            let cause = cause.lines().next().unwrap_or_default();
            let message = format!("cannot tell whether this repository ever had {}: {cause}", claim.file);
            return Err(Failure::new("git_failed", message));
        }
        Ok(missing
            .into_iter()
            .map(|claim| file_missing(claim).severity(self.severity))
            .collect())
    }
}

fn place(claim: &Claim) -> (&Path, &str) {
    (&claim.location.path, &claim.file)
}

/// Half the time the work is there under another name, so this never says that it was not done.
fn file_missing(claim: &Claim) -> Finding {
    let document = claim.location.path.file_name().unwrap_or_default().to_string_lossy();
    let message = format!("{document} lists {}, but this repository has no such file", claim.file);
    let advice = "commit the file, correct the path, or reopen the item";
    Finding::new(&CLAIMED_FILE_MISSING, claim.location.clone(), message, advice).with("file", claim.file.as_str())
}
