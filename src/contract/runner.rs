//! Runs any workflow through its trait: loads a target, checks it, and compares it with the merge base.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::workflow::{LoadPurpose, Loaded, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::base::{self, Base, Loss, WORK_VANISHED};
use crate::claims::{CLAIMED_FILE_MISSING, FileClaim, MissingFiles};
use crate::disk::{Disk, Files};
use crate::git::BaseError;
use crate::policy::Policy;
use crate::repair::{Proposal, WriteScope};
use crate::report::{AcceptedFindings, Failure, Finding, Location, MERGE_CONFLICT_MARKER, Rule, Severity};
use crate::text::conflict;
use crate::work::{ComparedWork, NewClaims, PlanChanges, TargetProgress, WorkComparison, WorkList};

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

/// A workflow with its model's type erased, so that all fit in one list.
pub struct RegisteredWorkflow {
    pub info: WorkflowInfo,
    pub audit: fn(&TargetContext, Option<&Base>) -> Result<Option<TargetAudit>, BaseError>,
    pub is_target: fn(&dyn Files, &TargetContext) -> bool,
    pub read_for_snapshot: fn(&dyn Files, &TargetContext) -> bool,
    pub removed_work: fn(&TargetContext, &Base) -> Option<RemovedWork>,
    pub propose: fn(&TargetContext, &Policy, &WriteScope) -> Result<Proposal, Failure>,
}

pub const fn register<W: Workflow>() -> RegisteredWorkflow {
    RegisteredWorkflow {
        info: W::INFO,
        audit: audit::<W>,
        is_target: is_target::<W>,
        read_for_snapshot: read_for_snapshot::<W>,
        removed_work: removed_work::<W>,
        propose: propose::<W>,
    }
}

/// Returns the rules that only a comparison with a base can give.
pub fn branch_rules(workflows: &[RegisteredWorkflow]) -> Vec<&'static Rule> {
    let mut rules = base::RULES.to_vec();
    rules.push(&CLAIMED_FILE_MISSING);
    for workflow in workflows {
        rules.extend(workflow.info.branch_rules);
    }
    rules
}

fn is_target<W: Workflow>(files: &dyn Files, context: &TargetContext) -> bool {
    !matches!(W::load(files, context), Ok(None))
}

/// Reads all that a later comparison needs, such as the documents beside a target. Returns whether it is a target.
fn read_for_snapshot<W: Workflow>(files: &dyn Files, context: &TargetContext) -> bool {
    let loaded = W::load(files, context);
    if let Ok(Some(model)) = &loaded {
        // The listed items lie in files that were just loaded.
        let work = model.compared_work(&WorkList::default(), context, files);
        for document in work.groups.iter().flat_map(|group| &group.documents) {
            let _ = files.bytes(document);
        }
    }
    !matches!(loaded, Ok(None))
}

/// A target that does not load has nothing to repair, and its audit says why.
fn propose<W: Workflow>(context: &TargetContext, policy: &Policy, scope: &WriteScope) -> Result<Proposal, Failure> {
    match W::load(&Disk, context) {
        Ok(Some(model)) => model.propose(context, policy, scope),
        Ok(None) | Err(_) => Ok(Proposal::default()),
    }
}

/// All that the checks of one target found.
#[derive(Default)]
pub struct TargetAudit {
    /// The policy has not screened these yet.
    pub findings: Vec<Finding>,
    /// The same checks found these at the merge base.
    pub base_findings: Vec<Finding>,
    pub notices: Vec<String>,
    pub progress: Option<TargetProgress>,
    /// This is `None` without a base, and if the target did not load.
    pub changes: Option<PlanChanges>,
    /// These wait for [`add_claim_findings`].
    new_claims: Vec<FileClaim>,
    pub has_begun: bool,
    /// The base had an item, or a part of one, that is missing now or cannot be read. Only the agent hook asks.
    pub has_less_work: bool,
    /// This is [`Workflow::home`], or `None` if the target did not load.
    pub home: Option<PathBuf>,
}

impl TargetAudit {
    pub fn new(findings: Vec<Finding>) -> Self {
        Self {
            findings,
            has_begun: true,
            ..Self::default()
        }
    }

    fn from_model(model: &impl Workflow, context: &TargetContext) -> Self {
        let mut audit = Self::new(check_model(model, context.files));
        audit.notices = model.notices();
        audit.has_begun = model.has_begun();
        audit.home = Some(model.home(context));
        audit.progress = progress_of(model, context);
        audit
    }
}

/// Checks one target and, with a base, compares it with the merge base. Returns `None` if it is no target after all.
fn audit<W: Workflow>(context: &TargetContext, base: Option<&Base>) -> Result<Option<TargetAudit>, BaseError> {
    let (loaded, loaded_base) = match base {
        Some(base) if base.merge_base.has(context.path) => W::load_both_revisions(&base.merge_base, context),
        _ => (W::load(context.files, context), Ok(None)),
    };
    let model = match &loaded {
        Ok(Some(model)) => model,
        Ok(None) => return Ok(None),
        Err(_) => {
            let mut audit = TargetAudit::new(check_loaded(&loaded, context.files, context));
            if let Some(base) = base {
                audit.base_findings = check_loaded(&loaded_base, &base.merge_base, context);
            }
            audit.has_less_work = matches!(loaded_base, Ok(Some(_)));
            return Ok(Some(audit));
        }
    };
    let Some(base) = base else {
        return Ok(Some(TargetAudit::from_model(model, context)));
    };

    let base_model = loaded_base.as_ref().ok().and_then(Option::as_ref);
    let check_now = || TargetAudit::from_model(model, context);
    let check_base = || {
        let progress = base_model.and_then(|base_model| progress_of(base_model, context));
        (check_loaded(&loaded_base, &base.merge_base, context), progress)
    };
    let compare = || model.compare(base_model, base, context);
    let compare_work = || compare_work(model, base_model, base, context);
    let ((mut audit, (base_findings, base_progress)), (branch_findings, work)) = rayon::join(
        || rayon::join(check_now, check_base),
        || rayon::join(compare, compare_work),
    );
    audit.base_findings = base_findings;
    let has_fewer_parts = base_progress.is_some_and(|earlier| earlier.has_more_than(audit.progress.as_ref()));
    audit.has_less_work = has_fewer_parts || work.changes.removed > 0;
    if base.snapshot().is_some() {
        // A finding is old only if it was worth saying then.
        let had_begun = base_model.is_none_or(W::has_begun);
        let was_due = |finding: &Finding| finding.is_due(had_begun, || base.merge_base.has(&finding.location.path));
        audit.base_findings.retain(was_due);
    }
    audit.findings.extend(branch_findings?);
    if let Some(base_model) = base_model {
        audit.findings = with_losses(audit.findings, work.losses, base_model, base, context)?;
    }
    audit.findings.extend(work.regressions);
    audit.findings.extend(work.new_claims.unreadable);
    audit.new_claims = work.new_claims.claims;
    audit.changes = Some(work.changes);
    Ok(Some(audit))
}

fn progress_of(model: &impl Workflow, context: &TargetContext) -> Option<TargetProgress> {
    if context.purpose != LoadPurpose::Status {
        return None;
    }
    TargetProgress::new(model.items(context, None))
}

/// A file has one finding for all its conflicts. It gets their number, so that an old conflict excuses no second.
fn check_model(model: &impl Workflow, files: &dyn Files) -> Vec<Finding> {
    let mut findings = model.check();
    for finding in &mut findings {
        if finding.rule == &MERGE_CONFLICT_MARKER
            && let Ok(source) = files.source(&finding.location.path)
        {
            finding.size = Some(conflict::count(&source));
        }
    }
    findings
}

/// If loading failed, that is the one finding.
fn check_loaded<W: Workflow>(loaded: &Loaded<W>, files: &dyn Files, context: &TargetContext) -> Vec<Finding> {
    match loaded {
        Ok(Some(model)) => check_model(model, files),
        Ok(None) => Vec::new(),
        Err(failure) => vec![target_failed(context.path, failure.clone())],
    }
}

/// What follows from a target's items in two revisions.
struct WorkAudit {
    changes: PlanChanges,
    losses: Vec<Loss>,
    regressions: Vec<Finding>,
    new_claims: NewClaims,
}

fn compare_work<W: Workflow>(model: &W, base_model: Option<&W>, base: &Base, context: &TargetContext) -> WorkAudit {
    let ((list, work), at_base) = rayon::join(
        || work_of(model, context.files, base_model, context),
        || base_model.map(|base_model| work_of(base_model, &base.merge_base, Some(model), context)),
    );
    let (base_list, base_work) = at_base.unwrap_or_default();
    let home = model.home(context);
    let comparison = WorkComparison::new(&base_work, &work, base, &home);
    let shipped = || base_model.map(|old| model.shipped_since(old)).unwrap_or_default();
    let mut audit = WorkAudit {
        changes: comparison.changes(shipped),
        losses: base_model.map(|old| model.losses(old, base)).unwrap_or_default(),
        regressions: Vec::new(),
        new_claims: NewClaims::find(&list, &base_list, context.files, &base.merge_base),
    };
    if W::REPORTS_LOST_ITEMS {
        audit.losses.extend(comparison.losses());
        audit.regressions = comparison.regressions();
    }
    audit
}

/// Lists the work of the revision that has `files`. `other` is the model of the other revision.
fn work_of<W: Workflow>(
    model: &W,
    files: &dyn Files,
    other: Option<&W>,
    context: &TargetContext,
) -> (WorkList, ComparedWork) {
    let list = model.items(context, Some(RevisionPair { files, other }));
    let work = model.compared_work(&list, context, files);
    (list, work)
}

/// What went with a target that is gone as a whole.
pub struct RemovedWork {
    pub changes: PlanChanges,
    /// These held its items and documents. Some may have lain beside the target.
    pub files: Vec<PathBuf>,
    /// All of its text is in other files, as when its last feature is archived.
    pub has_moved: bool,
}

fn removed_work<W: Workflow>(context: &TargetContext, base: &Base) -> Option<RemovedWork> {
    let base_model = W::load(&base.merge_base, context).ok()??;
    let (_, base_work) = work_of(&base_model, &base.merge_base, None, context);
    let nothing = ComparedWork::default();
    let comparison = WorkComparison::new(&base_work, &nothing, base, context.path);
    let files = comparison.deleted_files();
    Some(RemovedWork {
        changes: comparison.changes(HashSet::new),
        has_moved: W::REPORTS_LOST_ITEMS && files.is_empty() && comparison.has_home_moved(),
        files,
    })
}

/// Holds the new claims of all targets against the repository at once. Each audit comes with its target's path.
pub fn add_claim_findings(mut audits: Vec<(&Path, &mut TargetAudit)>, base: &Base) {
    // Only a repository's history can tell that it never had a file.
    let Some(top_level) = base.project.git_top_level() else {
        return;
    };
    let mut claims_by_target = Vec::new();
    for (_, audit) in &mut audits {
        claims_by_target.push(std::mem::take(&mut audit.new_claims));
    }
    let all_claims: Vec<&FileClaim> = claims_by_target.iter().flatten().collect();
    let missing = MissingFiles::find(&all_claims, top_level, base.snapshot().is_some());
    for ((path, audit), claims) in audits.into_iter().zip(&claims_by_target) {
        match missing.findings(claims) {
            Ok(findings) => audit.findings.extend(findings),
            Err(failure) => audit.findings.push(target_failed(path, failure)),
        }
    }
}

/// Puts the losses first, and marks as their consequences the findings that would go if the files were restored.
fn with_losses<W: Workflow>(
    mut findings: Vec<Finding>,
    losses: Vec<Loss>,
    base_model: &W,
    base: &Base,
    context: &TargetContext,
) -> Result<Vec<Finding>, BaseError> {
    if losses.is_empty() {
        return Ok(findings);
    }
    let mut lasting = Vec::new();
    if let Ok(Some(restored)) = W::load(&base.restored(&losses), context) {
        lasting = restored.check();
        lasting.extend(restored.compare(Some(base_model), base, context)?);
    }
    let mut all: Vec<Finding> = losses.into_iter().map(|loss| loss.finding).collect();
    all.extend(AcceptedFindings::of(&lasting, base.project).take_from(&mut findings, base.project));
    for mut finding in findings {
        if !finding.is_unchecked {
            finding.consequence_of = Some(&WORK_VANISHED);
        }
        all.push(finding);
    }
    Ok(all)
}

pub fn target_failed(path: &Path, failure: Failure) -> Finding {
    let advice = "remove that cause; until then nothing in this directory is checked";
    Finding::new(&TARGET_FAILED, Location::path(path), failure.message, advice)
        .with("cause", failure.code)
        .unchecked()
}
