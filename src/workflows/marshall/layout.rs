//! Where plan-marshall keeps things.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::plan_id::PlanId;
use super::status::STATUS_FILE;
use crate::disk::{Entry, EntryKind, Files, Project, ReadError, checkout_of};
use crate::git;
use crate::report::Failure;

const STATE_DIRECTORY: &str = ".plan";
const LOCAL: &str = "local";
const LESSONS: &str = "lessons-learned";
const CONFIG: &str = "marshal.json";
pub const PLANS: &str = "plans";
pub const WORKTREES: &str = "worktrees";
pub const ARCHIVES: &str = "archived-plans";

/// What the working directory and the environment say about the layout. There may be no project at all.
pub struct Surroundings {
    working_directory: PathBuf,
    root: Option<PathBuf>,
    state_name: OsString,
    base_override: Option<PathBuf>,
    config_directory: Option<PathBuf>,
}

pub struct Layout<'a> {
    pub files: &'a dyn Files,
    /// `.plan/local`, which a git checkout need not have.
    pub base: PathBuf,
    pub config: PathBuf,
    pub lesson_store: PathBuf,
    state_name: OsString,
}

impl Surroundings {
    pub fn from_environment(project: &Project) -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let directory = |name| variable(name).map(|value| project.resolve(Path::new(&value)));
        let state_name = variable("PLAN_DIR_NAME").unwrap_or_else(|| STATE_DIRECTORY.into());
        let mut ancestors = project.working_directory().ancestors();
        let root = ancestors.find(|ancestor| ancestor.join(&state_name).join(LOCAL).is_dir());
        Self {
            working_directory: project.working_directory().to_owned(),
            root: root.or(project.git_top_level()).map(Path::to_owned),
            state_name,
            base_override: directory("PLAN_BASE_DIR"),
            config_directory: directory("PLAN_TRACKED_CONFIG_DIR"),
        }
    }

    pub(super) fn of_local_directory(local: &Path) -> Self {
        let root = local.ancestors().nth(2).unwrap_or(local);
        Self {
            working_directory: root.to_owned(),
            root: Some(root.to_owned()),
            state_name: local
                .parent()
                .and_then(Path::file_name)
                .unwrap_or(OsStr::new(STATE_DIRECTORY))
                .to_owned(),
            base_override: None,
            config_directory: None,
        }
    }

    pub(super) fn command_directory(&self) -> &Path {
        self.root.as_deref().unwrap_or(&self.working_directory)
    }

    /// The absolute form of a typed path: from the working directory or, failing that, from the root.
    pub(super) fn locate(&self, typed: &Path) -> PathBuf {
        let near = self.working_directory.join(typed);
        let far = self
            .root
            .as_ref()
            .map(|root| root.join(typed))
            .filter(|far| !near.exists() && far.exists());
        let path = far.unwrap_or(near);
        // Only the directory is resolved: findings carry the name that the caller gave, even a link's.
        let resolved = path
            .parent()
            .and_then(|parent| Some(dunce::canonicalize(parent).ok()?.join(path.file_name()?)));
        resolved.unwrap_or(path)
    }

    pub(super) fn layout<'a>(&self, files: &'a dyn Files) -> Result<Layout<'a>, Failure> {
        self.layout_if_any(files)?.ok_or_else(|| {
            let local = Path::new(&self.state_name).join(LOCAL);
            no_root(format!(
                "there is no {} and no git checkout at or above the working directory; run this inside a \
                 plan-marshall project, or set PLAN_BASE_DIR",
                local.display()
            ))
        })
    }

    pub(super) fn layout_if_any<'a>(&self, files: &'a dyn Files) -> Result<Option<Layout<'a>>, Failure> {
        let (base, config_directory, shared_lessons) = match (&self.base_override, &self.root) {
            (Some(base), _) if !base.is_dir() => {
                return Err(no_root(format!(
                    "PLAN_BASE_DIR is {}, which is not a directory",
                    base.display()
                )));
            }
            (Some(base), _) => (base.clone(), base.clone(), None),
            (None, Some(root)) => {
                let state = root.join(&self.state_name);
                let main = counterpart_in_main(root);
                (
                    state.join(LOCAL),
                    state,
                    main.map(|main| main.join(&self.state_name).join(LOCAL).join(LESSONS)),
                )
            }
            (None, None) => return Ok(None),
        };
        Ok(Some(Layout {
            files,
            config: self.config_directory.as_ref().unwrap_or(&config_directory).join(CONFIG),
            lesson_store: shared_lessons
                .filter(|store| may_be_directory(files, store))
                .unwrap_or_else(|| base.join(LESSONS)),
            state_name: self.state_name.clone(),
            base,
        }))
    }
}

impl Layout<'_> {
    /// Where a plan rests.
    fn plan_at_home(&self, id: &PlanId) -> Option<PathBuf> {
        Some(self.base.join(PLANS).join(id.as_str())).filter(|directory| may_be_directory(self.files, directory))
    }

    /// Where plan-marshall moves a plan while it executes.
    pub fn plan_in_worktree(&self, id: &PlanId) -> Option<PathBuf> {
        let local = self
            .base
            .join(WORKTREES)
            .join(id.as_str())
            .join(&self.state_name)
            .join(LOCAL);
        Some(local.join(PLANS).join(id.as_str())).filter(|directory| may_be_directory(self.files, directory))
    }

    /// Of two directories, the first that has a status, or else the first.
    pub fn plan(&self, id: &PlanId) -> Option<PathBuf> {
        let places = [self.plan_at_home(id), self.plan_in_worktree(id)];
        places
            .into_iter()
            .flatten()
            .min_by_key(|directory| !self.files.is_file(&directory.join(STATUS_FILE)))
    }
}

/// The place in the main checkout that matches `directory`, if that lies in a linked worktree.
fn counterpart_in_main(directory: &Path) -> Option<PathBuf> {
    let nearest = checkout_of(directory);
    let top_level = nearest.filter(|top_level| top_level.join(".git").is_file())?;
    Some(
        git::common_directory(top_level)?
            .parent()?
            .join(directory.strip_prefix(top_level).ok()?),
    )
}

/// Lists a directory that the workflow creates only when it needs it.
pub fn list_if_present(files: &dyn Files, directory: &Path) -> Result<Vec<Entry>, ReadError> {
    match files.list(directory) {
        Err(ReadError::NotFound) => Ok(Vec::new()),
        Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotADirectory => Ok(Vec::new()),
        listed => listed,
    }
}

pub fn leads_to_directory(files: &dyn Files, entry: &Entry) -> bool {
    entry.kind == EntryKind::Directory || (entry.kind == EntryKind::Link && may_be_directory(files, &entry.path))
}

pub fn leads_to_file(files: &dyn Files, entry: &Entry) -> bool {
    entry.kind == EntryKind::File || (entry.kind == EntryKind::Link && files.is_file(&entry.path))
}

/// What permissions hide is taken to be there, so that reading it fails aloud and nothing is called missing.
fn may_be_directory(files: &dyn Files, path: &Path) -> bool {
    files.is_dir(path)
        || matches!(files.list(path), Err(ReadError::Io(error)) if error.kind() == ErrorKind::PermissionDenied)
}

fn no_root(message: String) -> Failure {
    Failure::new("plan_root_not_found", message)
}
