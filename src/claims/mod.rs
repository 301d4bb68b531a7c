//! The rule that holds finished work against the repository. It knows no workflow.

mod hedge;
mod lists;
mod missing;
mod path;
mod source;

use std::collections::HashSet;
use std::path::Path;

use crate::disk::file_name;
use crate::git::GitError;
use crate::report::{Failure, Finding, Rule, Severity};
pub use missing::FileClaim;
use missing::{AbsentFile, keep_never_seen};
pub use path::without_dot_slash;
pub use source::{ClaimSource, FileLists};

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

/// The claims of a run whose file the repository has never had. All targets share one, and so its git processes.
pub struct MissingFiles<'a> {
    missing: HashSet<(&'a Path, &'a str)>,
    /// If git failed, some of the files may not be missing after all.
    git_error: Option<GitError>,
    severity: Severity,
}

impl<'a> MissingFiles<'a> {
    /// `is_since_snapshot` tells that even the claims of a document that git ignores are known to be new.
    pub fn find(claims: &[&'a FileClaim], top_level: &Path, is_since_snapshot: bool) -> Self {
        let documents: HashSet<_> = claims.iter().map(|claim| &claim.location.path).collect();
        let mut severity = CLAIMED_FILE_MISSING.severity;
        if documents.len() > MOST_DOCUMENTS {
            severity = Severity::Info;
        }
        let mut absent = Vec::new();
        for claim in claims {
            absent.extend(AbsentFile::new(claim, top_level));
        }
        for file in &mut absent {
            file.has_past = is_since_snapshot;
        }
        let git_error = keep_never_seen(&mut absent, top_level).err();
        let missing = absent.iter().map(|file| document_and_file(file.claim)).collect();
        Self {
            missing,
            git_error,
            severity,
        }
    }

    /// Returns the findings for the claims of one target.
    pub fn findings(&self, claims: &[FileClaim]) -> Result<Vec<Finding>, Failure> {
        let mut findings = Vec::new();
        for claim in claims {
            if !self.missing.contains(&document_and_file(claim)) {
                continue;
            }
            if let Some(error) = self.git_error.as_ref().map(GitError::to_string) {
                let cause = error.lines().next().unwrap_or_default();
                let message = format!("cannot tell whether this repository ever had {}: {cause}", claim.file);
                return Err(Failure::new("git_failed", message));
            }
            findings.push(file_missing(claim).severity(self.severity));
        }
        Ok(findings)
    }
}

fn document_and_file(claim: &FileClaim) -> (&Path, &str) {
    (&claim.location.path, &claim.file)
}

/// Half the time the work is there under another name, so this never says that it was not done.
fn file_missing(claim: &FileClaim) -> Finding {
    let document = file_name(&claim.location.path);
    let message = format!("{document} lists {}, but this repository has no such file", claim.file);
    let advice = "commit the file, correct the path, or reopen the item";
    Finding::new(&CLAIMED_FILE_MISSING, claim.location.clone(), message, advice).with("file", claim.file.as_str())
}
