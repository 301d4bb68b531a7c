//! What the git hook and a pull request add to `--base`: the index, both parents of a merge, and deliberate removals.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::base_targets::BaseTargets;
use super::request::{Audits, Request};
use super::search::Search;
use super::target::CheckTarget;
use crate::base::is_removal;
use crate::contract::{Marker, branch_rules};
use crate::disk::{Files, is_absent};
use crate::git::merging::{self, REMOVAL_SETTING, REMOVAL_TRAILER};
use crate::git::{Against, BaseError, History, StagedFiles};
use crate::policy::Policy;
use crate::report::{AcceptedFindings, Finding};

/// Turns the targets on disk into those of the index, which may lack some and have others.
pub fn staged_targets(
    mut targets: Vec<CheckTarget>,
    staged: &StagedFiles,
    searched: &[PathBuf],
    request: &Request,
    policy: &Policy,
) -> Vec<CheckTarget> {
    targets.retain(|target| staged.has(&target.path));
    let is_staged = |path: &Path, marker: Marker| marker.is_in(staged, path);
    let search = Search::new(request.workflows, policy);
    let paths: BTreeSet<&Path> = staged
        .changed_on_disk
        .iter()
        .flat_map(|file| file.ancestors())
        .collect();
    for path in paths {
        if let Some(target) = CheckTarget::marked_where(path, request.workflows, is_staged)
            && is_absent(&target.path)
            && search.would_find(&target, searched)
        {
            targets.push(target);
        }
    }
    targets
}

/// The targets of one run, which can be compared with more commits than the base.
pub struct CommitComparison<'a> {
    pub targets: &'a [CheckTarget],
    pub searched: &'a [PathBuf],
    pub request: &'a Request<'a>,
    pub policy: &'a Policy,
}

impl CommitComparison<'_> {
    fn top_level(&self) -> &Path {
        self.policy.project().root()
    }

    /// Adds the other parents of a merge to `audits`, which compare the index with `head`. What any parent had may not
    /// be lost, and the faults of each are old, including the losses that it had committed.
    pub fn add_merged_parents(&self, audits: &mut Audits, head: &str) -> Result<(), BaseError> {
        let merged = merging::merged_commits(self.top_level());
        if merged.is_empty() {
            return Ok(());
        }
        let project = self.policy.project();
        let rules = branch_rules(self.request.workflows);
        let is_of_comparison = |finding: &Finding| rules.contains(&finding.rule);
        for parent in &merged {
            for (target, mut other) in self.audit(self.request.files, parent)? {
                let Some((_, audit)) = audits.iter_mut().find(|(known, _)| known.path == target.path) else {
                    audits.push((target, other));
                    continue;
                };
                // What both parents have counts once.
                other.findings.retain(is_of_comparison);
                AcceptedFindings::of(&audit.findings, project).take_from(&mut other.findings, project);
                AcceptedFindings::of(&audit.base_findings, project).take_from(&mut other.base_findings, project);
                audit.findings.extend(other.findings);
                audit.base_findings.extend(other.base_findings);
            }
        }
        if !findings_of(audits).any(is_of_comparison) {
            return Ok(());
        }
        let mut parents = vec![head];
        parents.extend(merged.iter().map(String::as_str));
        let Some(ancestor) = merging::common_ancestor(self.top_level(), &parents)? else {
            return Ok(());
        };
        for parent in parents {
            for (target, committed) in self.audit_commit(parent, &ancestor)? {
                if let Some((_, audit)) = audits.iter_mut().find(|(known, _)| known.path == target.path) {
                    let old_faults = committed.findings.into_iter().filter(is_of_comparison);
                    audit.base_findings.extend(old_faults);
                }
            }
        }
        Ok(())
    }

    /// Returns the losses that were meant. A trailer accepts what its branch had lost by that commit, and no later loss.
    pub fn deliberate_losses(&self, audits: &Audits, base: &str) -> Result<Vec<Finding>, BaseError> {
        let losses_in =
            |audits: &Audits| Vec::from_iter(findings_of(audits).filter(|found| is_removal(found)).cloned());
        let mut unexplained = losses_in(audits);
        if unexplained.is_empty() || self.is_removal_being_committed() {
            return Ok(unexplained);
        }
        let project = self.policy.project();
        let mut deliberate = Vec::new();
        for commit in merging::commits_accepting_removal(self.top_level(), base)? {
            if !unexplained.is_empty()
                && let Some(ancestor) = merging::common_ancestor(self.top_level(), &[&commit, base])?
            {
                let accepted = losses_in(&self.audit_commit(&commit, &ancestor)?);
                deliberate.extend(AcceptedFindings::of(&accepted, project).take_from(&mut unexplained, project));
            }
        }
        Ok(deliberate)
    }

    /// Whether the commit that is being made says that its losses are meant.
    fn is_removal_being_committed(&self) -> bool {
        self.request.commit_message.is_some_and(merging::accepts_removal)
            || (self.request.is_staged && merging::is_removal_announced(self.top_level()))
    }

    /// Audits the files of `commit` against those of `ancestor`.
    fn audit_commit(&self, commit: &str, ancestor: &str) -> Result<Audits, BaseError> {
        let history = History::new(Some(self.top_level()), Against::Commit(commit))?;
        let audits = self.audit(&history.merge_base()?, ancestor)?;
        history.ensure_all_was_read()?;
        Ok(audits)
    }

    fn audit(&self, files: &dyn Files, commit: &str) -> Result<Audits, BaseError> {
        let against = Against::Commit(commit);
        let request = Request {
            files,
            base: Some(against),
            ..*self.request
        };
        let mut targets = self.targets.to_vec();
        targets.retain(|target| !files.lacks(&target.path));
        let base_targets = BaseTargets::open(against, request.workflows, self.policy.project())?;
        base_targets.audit(targets, self.searched, &request, self.policy)
    }
}

fn findings_of(audits: &Audits) -> impl Iterator<Item = &Finding> {
    audits.iter().flat_map(|(_, audit)| &audit.findings)
}

/// Ends the advice of each loss with the way to let it pass.
pub fn advise_on_deliberate_removal(audits: &mut Audits, request: &Request) {
    let trailer = format!("{REMOVAL_TRAILER}: REASON");
    let advice = if request.commit_message.is_some() {
        format!("; if this was meant, commit with `git commit --trailer \"{trailer}\"`")
    } else if request.is_staged {
        format!("; if this was meant, commit with `git -c {REMOVAL_SETTING}=true commit --trailer \"{trailer}\"`")
    } else {
        format!("; if this was meant, add the trailer `{trailer}` to the commit that does it, or to a later one")
    };
    for finding in audits.iter_mut().flat_map(|(_, audit)| &mut audit.findings) {
        if is_removal(finding) {
            finding.advice.text += &advice;
        }
    }
}
