//! Runs any workflow through its trait: loads a target, checks it, and compares it with its past.

use std::path::{Path, PathBuf};

use super::{About, Context, Loaded, Wanted, Workflow};
use crate::base::{self, Base, Loss, WORK_VANISHED};
use crate::claims::{CLAIMED_FILE_MISSING, Claim, Finished, NewClaims, Verdict};
use crate::disk::{Disk, Files};
use crate::git::BaseError;
use crate::policy::Policy;
use crate::progress::Overview;
use crate::repair::{Proposal, WriteScope};
use crate::report::{AcceptedFindings, Failure, Finding, Location, Rule, Severity};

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
    pub propose: fn(&Context, &Policy, &WriteScope) -> Result<Proposal, Failure>,
}

pub const fn register<W: Workflow>() -> Registered {
    Registered {
        about: W::ABOUT,
        audit: audit::<W>,
        is_target: is_target::<W>,
        propose: propose::<W>,
    }
}

/// The rules that only a comparison with a base can give.
pub fn branch_rules(workflows: &[Registered]) -> Vec<&'static Rule> {
    let own = workflows.iter().flat_map(|workflow| workflow.about.branch_rules);
    base::RULES
        .iter()
        .copied()
        .chain([&CLAIMED_FILE_MISSING])
        .chain(own.copied())
        .collect()
}

fn is_target<W: Workflow>(files: &dyn Files, at: &Context) -> bool {
    !matches!(W::load(files, at), Ok(None))
}

/// A target that does not load has nothing to repair, and its audit says why.
fn propose<W: Workflow>(at: &Context, policy: &Policy, scope: &WriteScope) -> Result<Proposal, Failure> {
    match W::load(&Disk, at) {
        Ok(Some(model)) => model.propose(at, policy, scope),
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
    /// See [`Workflow::home`]. `None` if the target did not load.
    pub home: Option<PathBuf>,
}

impl Audit {
    pub fn of(findings: Vec<Finding>) -> Self {
        Self {
            findings,
            at_fork: Vec::new(),
            notices: Vec::new(),
            progress: None,
            claims: Vec::new(),
            has_begun: true,
            home: None,
        }
    }

    fn of_model(model: &impl Workflow, at: &Context) -> Self {
        let progress = if at.wanted == Wanted::Progress {
            model.progress()
        } else {
            None
        };
        let home = Some(model.home(at));
        Self {
            notices: model.notices(),
            progress,
            has_begun: model.has_begun(),
            home,
            ..Self::of(model.check())
        }
    }
}

/// Checks one target as it is now and, with a base, against its past. `None` if it is no target after all.
fn audit<W: Workflow>(at: &Context, base: Option<&Base>) -> Result<Option<Audit>, BaseError> {
    let (now, then) = match base.filter(|base| base.fork.has(at.path)) {
        Some(base) => W::load_with_past(&base.fork, at),
        None => (W::load(&Disk, at), Ok(None)),
    };
    let model = match &now {
        Ok(Some(model)) => model,
        Ok(None) => return Ok(None),
        Err(_) => {
            return Ok(Some(Audit {
                at_fork: findings_of(&then, at),
                ..Audit::of(findings_of(&now, at))
            }));
        }
    };
    let Some(base) = base else {
        return Ok(Some(Audit::of_model(model, at)));
    };

    let earlier = then.as_ref().ok().and_then(Option::as_ref);
    let ((mut audit, at_fork), (compared, new)) = rayon::join(
        || rayon::join(|| Audit::of_model(model, at), || findings_of(&then, at)),
        || {
            rayon::join(
                || model.compare(earlier, base, at),
                || new_claims(model, earlier, base, at),
            )
        },
    );
    audit.findings.extend(compared?);
    if let Some(earlier) = earlier {
        audit.findings = with_losses(audit.findings, model.losses(earlier, base), earlier, base, at)?;
    }
    audit.findings.extend(new.unreadable);
    Ok(Some(Audit {
        at_fork,
        claims: new.claims,
        ..audit
    }))
}

/// If loading failed, that is the one finding.
fn findings_of<W: Workflow>(loaded: &Loaded<W>, at: &Context) -> Vec<Finding> {
    match loaded {
        Ok(model) => model.as_ref().map(W::check).unwrap_or_default(),
        Err(failure) => vec![target_failed(at.path, failure.clone())],
    }
}

fn new_claims<W: Workflow>(model: &W, earlier: Option<&W>, base: &Base, at: &Context) -> NewClaims {
    let (now, then) = match earlier {
        Some(earlier) => model.finished_with_past(earlier, &base.fork, at),
        None => (model.finished(&Disk, at), Finished::default()),
    };
    now.since(&then, &base.fork)
}

/// Adds the findings of every target's claims. Each audit comes with its target's path.
pub fn judge_claims(mut audits: Vec<(&Path, &mut Audit)>, top_level: &Path) {
    let claims: Vec<Vec<Claim>> = audits
        .iter_mut()
        .map(|(_, audit)| std::mem::take(&mut audit.claims))
        .collect();
    let verdict = Verdict::on(&claims.iter().flatten().collect::<Vec<_>>(), top_level);
    for ((path, audit), claims) in audits.into_iter().zip(&claims) {
        audit.findings.extend(
            verdict
                .findings(claims)
                .unwrap_or_else(|failure| vec![target_failed(path, failure)]),
        );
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
