//! The seam between the shared commands and a workflow.

mod registered;

use std::path::{Path, PathBuf};

use crate::base::{Base, Loss};
use crate::claims::Finished;
use crate::disk::{Disk, Files};
use crate::git::{BaseError, Revision};
use crate::policy::{Policy, ProfileChoice};
use crate::progress::Overview;
use crate::repair::{self, Fix, Proposal, WriteScope};
use crate::report::{Failure, Finding, Rule, Threshold};
pub use registered::{Audit, Registered, TARGET_FAILED, branch_rules, judge_claims, register, target_failed};

/// `None` if the target only has a marker's name, and is not this workflow's after all.
pub type Loaded<W> = Result<Option<W>, Failure>;

/// Implemented by a workflow's model.
pub trait Workflow: Sized + Send + Sync {
    const ABOUT: About;

    fn load(files: &dyn Files, at: &Context) -> Loaded<Self>;

    /// Under `--base`, the target as it is now and as it is in `fork`. A workflow may share what has not changed.
    fn load_with_past(fork: &Revision, at: &Context) -> (Loaded<Self>, Loaded<Self>) {
        rayon::join(|| Self::load(&Disk, at), || Self::load(fork, at))
    }

    fn check(&self) -> Vec<Finding>;

    /// Remarks for stderr that are no findings.
    fn notices(&self) -> Vec<String> {
        Vec::new()
    }

    /// False while the project is still being set up, and so lacks files as a matter of course.
    fn has_begun(&self) -> bool {
        true
    }

    /// Under `--base`, the work that is gone since `fork`. A target that is gone as a whole is noticed without this.
    fn losses(&self, _fork: &Self, _base: &Base) -> Vec<Loss> {
        Vec::new()
    }

    /// Under `--base`, the faults that no single revision shows. `fork` is the model at the merge base.
    fn compare(&self, _fork: Option<&Self>, _base: &Base, _at: &Context) -> Result<Vec<Finding>, BaseError> {
        Ok(Vec::new())
    }

    /// Under `--base`, the finished items whose claims are held against the repository. `files` is the model's revision.
    fn finished(&self, _files: &dyn Files, _at: &Context) -> Finished {
        Finished::default()
    }

    /// The finished items now, and those of `earlier`. A workflow may leave out what is the same in both.
    fn finished_with_past(&self, earlier: &Self, fork: &Revision, at: &Context) -> (Finished, Finished) {
        rayon::join(|| self.finished(&Disk, at), || earlier.finished(fork, at))
    }

    /// Where the work stands, for `status`. `None` where nothing can be counted.
    fn progress(&self) -> Option<Overview> {
        None
    }

    /// The directory that holds every file that a repair writes. No link may take a repair out of it.
    fn home(&self, at: &Context) -> PathBuf {
        at.path.to_owned()
    }

    /// Every repair that the policy and the scope allow, with nothing written. By default these are the sure fixes of its findings.
    fn propose(&self, at: &Context, policy: &Policy, scope: &WriteScope) -> Result<Proposal, Failure> {
        let proposal = repair::propose(
            &self.home(at),
            scope,
            self,
            |files| Self::load(files, at).ok().flatten(),
            |model| sure_fixes(policy.screen(model.check()).kept),
        );
        proposal.map_err(|error| Failure::of_repair(&error, policy.project()))
    }
}

fn sure_fixes(findings: Vec<Finding>) -> Vec<(&'static str, Fix)> {
    let fixable = findings.into_iter().filter(Finding::is_fixable);
    fixable
        .filter_map(|finding| Some((finding.rule.id, *finding.fix?)))
        .collect()
}

pub struct About {
    /// The value of `workflow` in reports.
    pub name: &'static str,
    /// The heading of its rules in `explain`.
    pub title: &'static str,
    /// What a user would look for, in the message that nothing was found.
    pub known_by: &'static str,
    pub markers: &'static [Marker],
    /// The lowest severity that fails `check`.
    pub fails_on: Threshold,
    /// The rules of [`Workflow::check`], in groups.
    pub rules: &'static [&'static [&'static Rule]],
    /// The rules that only a command of its own gives, and `check` never does.
    pub command_rules: &'static [&'static Rule],
    /// The rules of [`Workflow::compare`].
    pub branch_rules: &'static [&'static Rule],
}

/// A name by which the search knows a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// A directory that only this workflow would make, as `.planning`. It may be a link. The target is the directory
    /// itself or its child `inside`, and the search goes no deeper.
    Reserved {
        name: &'static str,
        inside: Option<&'static str>,
    },
    /// A directory that anyone might make, as `bugs`, in any letter case and outside dot directories. Only loading
    /// tells whether it is a target, so the search goes on below it.
    Ordinary(&'static str),
    /// An ordinary name whose files lie in subdirectories. A PATH anywhere below it, or in the directory `settings`
    /// beside it, leads to it too.
    Tree { name: &'static str, settings: &'static str },
    /// A file, which is itself the target.
    File(&'static str),
}

impl Marker {
    pub fn has_name(self, name: &str) -> bool {
        match self {
            Self::Reserved { name: own, .. } | Self::File(own) => name == own,
            Self::Ordinary(own) | Self::Tree { name: own, .. } => name.eq_ignore_ascii_case(own),
        }
    }
}

/// The target to load.
pub struct Context<'a> {
    /// Absolute.
    pub path: &'a Path,
    /// The project's root.
    pub root: &'a Path,
    pub profile: ProfileChoice,
    pub wanted: Wanted,
}

/// What will be asked of the model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Nothing but [`Workflow::check`], so a loader need not keep what it has judged.
    Findings,
    /// Also a comparison or a repair.
    Model,
    /// Also [`Workflow::progress`].
    Progress,
}

impl<'a> Context<'a> {
    pub fn new(path: &'a Path, policy: &'a Policy) -> Self {
        Self {
            path,
            root: policy.project().root(),
            profile: policy.profile(),
            wanted: Wanted::Model,
        }
    }
}
