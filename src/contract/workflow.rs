//! The trait that a workflow implements, and what it tells and is told through it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::{Base, Loss};
use crate::disk::{Disk, Files};
use crate::git::{self, BaseError, Revision};
use crate::policy::{Policy, ProfileChoice};
use crate::repair::{self, Fix, Proposal, WriteScope};
use crate::report::{Failure, Finding, Rule, Threshold};
use crate::work::{ComparedWork, WorkList};

/// The result of loading is `Ok(None)` if the target only has a marker's name, and is not this workflow's after all.
pub type Loaded<W> = Result<Option<W>, Failure>;

/// A workflow's model implements this, and the shared commands know it by nothing else.
pub trait Workflow: Sized + Send + Sync {
    const INFO: WorkflowInfo;
    /// `--base` reports the items that are gone or open again, unless the workflow turns this off.
    const REPORTS_LOST_ITEMS: bool = true;

    fn load(files: &dyn Files, context: &TargetContext) -> Loaded<Self>;

    /// Loads the target as it is now and as it is at the merge base. A workflow may share what has not changed.
    fn load_both_revisions(merge_base: &Revision, context: &TargetContext) -> (Loaded<Self>, Loaded<Self>) {
        rayon::join(
            || Self::load(context.files, context),
            || Self::load(merge_base, context),
        )
    }

    fn check(&self) -> Vec<Finding>;

    /// Returns remarks for stderr that are no findings.
    fn notices(&self) -> Vec<String> {
        Vec::new()
    }

    /// Returns false while the project is still being set up, and so lacks files as a matter of course.
    fn has_begun(&self) -> bool {
        true
    }

    /// Returns the losses that its items do not show. A target that is gone as a whole is noticed without this.
    fn losses(&self, _base_model: &Self, _base: &Base) -> Vec<Loss> {
        Vec::new()
    }

    /// Returns the faults that no single revision shows. `base_model` is `None` if the target is new.
    fn compare(
        &self,
        _base_model: Option<&Self>,
        _base: &Base,
        _context: &TargetContext,
    ) -> Result<Vec<Finding>, BaseError> {
        Ok(Vec::new())
    }

    /// Lists the work, for `status`, for claimed files and for what `--base` says of the items.
    ///
    /// Under `--base` there is a `pair`. The list then also says what finished items claim, and holds the finished
    /// work that `status` does not count, unless that is the same in both revisions.
    fn items(&self, _context: &TargetContext, _pair: Option<RevisionPair<Self>>) -> WorkList {
        WorkList::default()
    }

    /// Returns the work that `--base` pairs with that of another revision. `list` is what [`Self::items`] made of the
    /// revision's `files`. A workflow that writes its items down in several places adds those here.
    fn compared_work(&self, list: &WorkList, context: &TargetContext, files: &dyn Files) -> ComparedWork {
        ComparedWork::from_list(list, context.path, files)
    }

    /// Returns the ids of the items of `base_model` that are no longer listed because they have shipped.
    fn shipped_since(&self, _base_model: &Self) -> HashSet<String> {
        HashSet::new()
    }

    /// Returns the directory that holds every file that a repair writes. No link may take a repair out of it.
    fn home(&self, context: &TargetContext) -> PathBuf {
        context.path.to_owned()
    }

    /// Plans every repair that the policy and the scope allow. By default these are the fixes of its findings.
    fn propose(&self, context: &TargetContext, policy: &Policy, scope: &WriteScope) -> Result<Proposal, Failure> {
        let proposal = repair::propose(
            &self.home(context),
            scope,
            self,
            |files| Self::load(files, context).ok().flatten(),
            |model| fixes_of(policy.screen(model.check()).kept),
        );
        proposal.map_err(|error| Failure::of_repair(&error, policy.project()))
    }
}

fn fixes_of(findings: Vec<Finding>) -> Vec<(&'static str, Fix)> {
    let mut fixes = Vec::new();
    for finding in findings {
        if let Some(fix) = finding.fix
            && git::can_restore_deletions(&fix)
        {
            fixes.push((finding.rule.id, *fix));
        }
    }
    fixes
}

/// What a model is told when its items are to be compared with those of another revision.
pub struct RevisionPair<'a, W> {
    /// These are the files of the model's own revision.
    pub files: &'a dyn Files,
    /// This is the other revision's model, if the target is there too.
    pub other: Option<&'a W>,
}

/// The facts about a workflow that need no model: its names, its markers and its rules.
pub struct WorkflowInfo {
    /// Reports give this as `workflow`.
    pub name: &'static str,
    /// `explain` heads its rules with this.
    pub title: &'static str,
    /// The message that nothing was found says that this was looked for.
    pub known_by: &'static str,
    pub markers: &'static [Marker],
    /// `check` fails from this severity up.
    pub fails_on: Threshold,
    /// [`Workflow::check`] gives these rules, which come in groups.
    pub rules: &'static [&'static [&'static Rule]],
    /// Only a command of the workflow's own gives these rules, and `check` never does.
    pub command_rules: &'static [&'static Rule],
    /// [`Workflow::compare`] gives these rules.
    pub branch_rules: &'static [&'static Rule],
}

/// A name by which the search knows a target.
#[derive(Clone, Copy, Debug)]
pub enum Marker {
    /// A directory that only this workflow would make, as `.planning`. It may be a link. The target is the directory
    /// itself or its child `inside`, and the search goes no deeper.
    Reserved {
        name: &'static str,
        inside: Option<&'static str>,
    },
    /// A directory that counts as reserved if it holds one of these entries. Any other of that name is searched as usual.
    Holding {
        name: &'static str,
        any_of: &'static [&'static str],
    },
    /// A directory that anyone might make, as `bugs`, in any letter case and outside dot directories. Only loading
    /// tells whether it is a target, so the search goes on below it.
    Ordinary(&'static str),
    /// An ordinary name whose files lie in subdirectories. A PATH anywhere below it, or in the directory `settings`
    /// beside it, leads to it too.
    Tree { name: &'static str, settings: &'static str },
    /// A file, which is itself the target.
    File(&'static str),
    /// A file or directory that tells where a target lies, if that is none of the usual places. `target` is given its
    /// path, and returns the target's.
    Pointer {
        name: &'static str,
        target: fn(&dyn Files, &Path) -> Option<PathBuf>,
    },
}

impl Marker {
    /// Whether the target is a directory that holds all that its loader reads.
    pub fn is_self_contained(self) -> bool {
        matches!(self, Self::Reserved { inside: None, .. } | Self::Holding { .. })
    }

    /// Whether `files` have what the marker asks for at `path`.
    pub fn is_in(self, files: &dyn Files, path: &Path) -> bool {
        match self {
            Self::File(_) => files.is_file(path),
            Self::Holding { any_of, .. } => any_of.iter().any(|name| !files.lacks(&path.join(name))),
            _ => files.is_dir(path),
        }
    }

    pub fn has_name(self, name: &str) -> bool {
        match self {
            Self::Reserved { name: marker, .. }
            | Self::Holding { name: marker, .. }
            | Self::Pointer { name: marker, .. }
            | Self::File(marker) => name == marker,
            Self::Ordinary(marker) | Self::Tree { name: marker, .. } => name.eq_ignore_ascii_case(marker),
        }
    }
}

/// The target to load, with the settings that loading depends on.
pub struct TargetContext<'a> {
    /// The path is absolute.
    pub path: &'a Path,
    /// These are the files that are judged: those on disk, in the index or in a commit.
    pub files: &'a dyn Files,
    /// This is the root of the project.
    pub root: &'a Path,
    pub profile: ProfileChoice,
    pub purpose: LoadPurpose,
}

/// What will be asked of the model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadPurpose {
    /// Only [`Workflow::check`] is called, so a loader need not keep what it has judged.
    Check,
    /// The model may also be compared or repaired.
    CompareOrRepair,
    /// The model's items are also counted, for `status`.
    Status,
}

impl<'a> TargetContext<'a> {
    pub fn new(path: &'a Path, policy: &'a Policy) -> Self {
        Self {
            path,
            files: &Disk,
            root: policy.project().root(),
            profile: policy.profile(),
            purpose: LoadPurpose::CompareOrRepair,
        }
    }
}
