//! Runs any workflow through its trait: loads a target, checks it, and compares it with its past.

use std::path::Path;

use super::{About, Context, Workflow};
use crate::base::{Base, Loss, WORK_VANISHED};
use crate::claims::{Claim, NewClaims, Verdict};
use crate::disk::{Disk, Files};
use crate::fix::Proposal;
use crate::git::BaseError;
use crate::policy::Policy;
use crate::progress::Overview;
use crate::report::{Failure, Finding, Known, Location, Rule, Severity};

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
pub struct Registered {
    pub about: About,
    pub audit: fn(&Context, Option<&Base>) -> Result<Option<Audit>, BaseError>,
    pub is_target: fn(&dyn Files, &Context) -> bool,
    pub propose: fn(&Context, &Policy) -> Result<Proposal, Failure>,
}

pub const fn register<W: Workflow>() -> Registered {
    Registered { about: W::ABOUT, audit: audit::<W>, is_target: is_target::<W>, propose: propose::<W> }
}

fn is_target<W: Workflow>(files: &dyn Files, at: &Context) -> bool {
    !matches!(W::load(files, at), Ok(None))
}

/// A target that does not load has nothing to repair, and its audit says why.
fn propose<W: Workflow>(at: &Context, policy: &Policy) -> Result<Proposal, Failure> {
    match W::load(&Disk, at) {
        Ok(Some(model)) => model.propose(at, policy),
        Ok(None) | Err(_) => Ok(Proposal::default()),
    }
}

pub struct Audit {
    /// Not yet screened by the policy.
    pub findings: Vec<Finding>,
    /// The same checks' findings at the merge base.
    pub at_fork: Vec<Finding>,
    pub notices: Vec<String>,
    pub progress: Option<Overview>,
    /// Those of the items finished since the merge base, for [`judge_claims`].
    claims: Vec<Claim>,
    pub has_begun: bool,
}

impl Audit {
    pub fn of(findings: Vec<Finding>) -> Self {
        Self { findings, at_fork: Vec::new(), notices: Vec::new(), progress: None, claims: Vec::new(), has_begun: true }
    }
}

/// Checks one target as it is now and, with a base, against its past. `None` if it is no target after all.
fn audit<W: Workflow>(at: &Context, base: Option<&Base>) -> Result<Option<Audit>, BaseError> {
    let fork = base.map(|base| &base.fork).filter(|fork| fork.has(at.path));
    let (now, then) = rayon::join(|| Checked::<W>::load(&Disk, at), || Checked::<W>::load(fork?, at));
    let Some(now) = now else { return Ok(None) };
    let mut audit = Audit::of(now.findings);
    if let Some(model) = &now.model {
        audit.notices = model.notices();
        if at.counts_progress {
            audit.progress = model.progress();
        }
        audit.has_begun = model.has_begun();
        if let Some(base) = base {
            let earlier = then.as_ref().and_then(|then| then.model.as_ref());
            let (compared, new) =
                rayon::join(|| model.compare(earlier, base, at), || new_claims(model, earlier, base, at));
            audit.findings.extend(compared?);
            if let Some(earlier) = earlier {
                audit.findings = with_losses(audit.findings, model.losses(earlier, base), earlier, base, at)?;
            }
            audit.findings.extend(new.unreadable);
            audit.claims = new.claims;
        }
    }
    audit.at_fork = then.map(|then| then.findings).unwrap_or_default();
    Ok(Some(audit))
}

fn new_claims<W: Workflow>(model: &W, earlier: Option<&W>, base: &Base, at: &Context) -> NewClaims {
    let (now, then) =
        rayon::join(|| model.finished(&Disk, at), || earlier.map(|earlier| earlier.finished(&base.fork, at)));
    now.since(&then.unwrap_or_default(), &base.fork)
}

/// Adds the findings of every target's claims. Each audit comes with its target's path.
pub fn judge_claims(mut audits: Vec<(&Path, &mut Audit)>, top_level: &Path) {
    let claims: Vec<Vec<Claim>> = audits.iter_mut().map(|(_, audit)| std::mem::take(&mut audit.claims)).collect();
    let verdict = Verdict::on(&claims.iter().flatten().collect::<Vec<_>>(), top_level);
    for ((path, audit), claims) in audits.into_iter().zip(&claims) {
        audit.findings.extend(verdict.findings(claims).unwrap_or_else(|failure| vec![target_failed(path, failure)]));
    }
}

/// Puts the losses first, and marks as their consequences the findings that restoring the files would mend.
fn with_losses<W: Workflow>(
    mut findings: Vec<Finding>,
    losses: Vec<Loss>,
    fork: &W,
    base: &Base,
    at: &Context,
) -> Result<Vec<Finding>, BaseError> {
    if losses.is_empty() {
        return Ok(findings);
    }
    let mut lasting = Vec::new();
    if let Ok(Some(restored)) = W::load(&base.restored(&losses), at) {
        lasting = restored.check();
        lasting.extend(restored.compare(Some(fork), base, at)?);
    }
    let mut all: Vec<Finding> = losses.into_iter().map(|loss| loss.finding).collect();
    all.extend(Known::of(&lasting, base.project).take_from(&mut findings, base.project));
    for finding in findings {
        all.push(if finding.is_unchecked { finding } else { finding.consequence_of(&WORK_VANISHED) });
    }
    Ok(all)
}

/// One revision of a target.
struct Checked<W> {
    /// `None` if loading failed, which is then the one finding.
    model: Option<W>,
    findings: Vec<Finding>,
}

impl<W: Workflow> Checked<W> {
    fn load(files: &dyn Files, at: &Context) -> Option<Self> {
        match W::load(files, at).transpose()? {
            Ok(model) => Some(Self { findings: model.check(), model: Some(model) }),
            Err(failure) => Some(Self { model: None, findings: vec![target_failed(at.path, failure)] }),
        }
    }
}

pub fn target_failed(path: &Path, failure: Failure) -> Finding {
    let advice = "mend that cause; until then nothing in this directory is checked";
    Finding::new(&TARGET_FAILED, Location::path(path), failure.message, advice).with("cause", failure.code).unchecked()
}
