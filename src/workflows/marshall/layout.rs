//! Works out where plan-marshall keeps its plans, lessons and configuration.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::plan_id::PlanId;
use super::reading::may_be_directory;
use crate::disk::{Files, Project, checkout_of};
use crate::git;
use crate::report::Failure;

const STATE_DIRECTORY: &str = ".plan";
const LOCAL: &str = "local";
const LESSONS: &str = "lessons-learned";
const CONFIG: &str = "marshal.json";
pub const STATUS_FILE: &str = "status.json";
pub const PLANS: &str = "plans";
pub const WORKTREES: &str = "worktrees";
pub const ARCHIVES: &str = "archived-plans";

/// What the working directory and the environment say about the layout. There may be no project at all.
pub struct ScanEnvironment {
    working_directory: PathBuf,
    /// The root is the nearest directory that holds `.plan/local`, or else the top of the git checkout.
    root: Option<PathBuf>,
    /// This is `.plan`, unless `PLAN_DIR_NAME` gives another name.
    state_name: OsString,
    base_override: Option<PathBuf>,
    config_directory: Option<PathBuf>,
}

/// The places of one project's plan-marshall files.
pub struct MarshallLayout<'a> {
    pub files: &'a dyn Files,
    /// This is `.plan/local`, which a git checkout need not have.
    pub base: PathBuf,
    pub config: PathBuf,
    pub lesson_store: PathBuf,
    state_name: OsString,
}

impl ScanEnvironment {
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

    /// Ignores the environment, and takes `local` as the project's `.plan/local`.
    pub(super) fn for_local_directory(local: &Path) -> Self {
        let root = local.ancestors().nth(2).unwrap_or(local);
        let state_name = local.parent().and_then(Path::file_name);
        Self {
            working_directory: root.to_owned(),
            root: Some(root.to_owned()),
            state_name: state_name.unwrap_or(OsStr::new(STATE_DIRECTORY)).to_owned(),
            base_override: None,
            config_directory: None,
        }
    }

    pub(super) fn command_directory(&self) -> &Path {
        self.root.as_deref().unwrap_or(&self.working_directory)
    }

    /// Makes a typed path absolute, from the working directory or, failing that, from the root.
    pub(super) fn absolute_path(&self, typed: &Path) -> PathBuf {
        let mut path = self.working_directory.join(typed);
        if let Some(root) = &self.root
            && !path.exists()
            && root.join(typed).exists()
        {
            path = root.join(typed);
        }
        // Only the directory is resolved: findings carry the name that the caller gave, even a link's.
        if let Some(Ok(directory)) = path.parent().map(dunce::canonicalize)
            && let Some(name) = path.file_name()
        {
            return directory.join(name);
        }
        path
    }

    pub(super) fn layout<'a>(&self, files: &'a dyn Files) -> Result<MarshallLayout<'a>, Failure> {
        if let Some(layout) = self.layout_if_any(files)? {
            return Ok(layout);
        }
        Err(root_not_found(format!(
            "there is no {} and no git checkout at or above the working directory; run this inside a \
             plan-marshall project, or set PLAN_BASE_DIR",
            Path::new(&self.state_name).join(LOCAL).display()
        )))
    }

    /// Returns `None` outside a project.
    pub(super) fn layout_if_any<'a>(&self, files: &'a dyn Files) -> Result<Option<MarshallLayout<'a>>, Failure> {
        if let Some(base) = &self.base_override {
            if !base.is_dir() {
                let message = format!("PLAN_BASE_DIR is {}, which is not a directory", base.display());
                return Err(root_not_found(message));
            }
            return Ok(Some(self.layout_at(files, base, base)));
        }
        let Some(root) = &self.root else { return Ok(None) };
        let state_directory = root.join(&self.state_name);
        let mut layout = self.layout_at(files, &state_directory.join(LOCAL), &state_directory);
        // A linked worktree shares the lessons of the main checkout.
        if let Some(main_root) = counterpart_in_main(root) {
            let shared_store = main_root.join(&self.state_name).join(LOCAL).join(LESSONS);
            if may_be_directory(files, &shared_store) {
                layout.lesson_store = shared_store;
            }
        }
        Ok(Some(layout))
    }

    fn layout_at<'a>(&self, files: &'a dyn Files, base: &Path, default_config_directory: &Path) -> MarshallLayout<'a> {
        let config_directory = self.config_directory.as_deref().unwrap_or(default_config_directory);
        MarshallLayout {
            files,
            base: base.to_owned(),
            config: config_directory.join(CONFIG),
            lesson_store: base.join(LESSONS),
            state_name: self.state_name.clone(),
        }
    }
}

impl MarshallLayout<'_> {
    /// Returns the directory that plan-marshall moves a plan to while it executes, if that exists.
    pub fn plan_in_worktree(&self, id: &PlanId) -> Option<PathBuf> {
        let worktree = self.base.join(WORKTREES).join(id.as_str());
        self.plan_below(&worktree.join(&self.state_name).join(LOCAL), id)
    }

    /// Returns a plan's directory. The one in `plans/` wins, unless only the one in the worktree has a status.
    pub fn plan_directory(&self, id: &PlanId) -> Option<PathBuf> {
        let directories = [self.plan_below(&self.base, id), self.plan_in_worktree(id)];
        let lacks_status = |directory: &PathBuf| !self.files.is_file(&directory.join(STATUS_FILE));
        directories.into_iter().flatten().min_by_key(lacks_status)
    }

    fn plan_below(&self, base: &Path, id: &PlanId) -> Option<PathBuf> {
        let directory = base.join(PLANS).join(id.as_str());
        may_be_directory(self.files, &directory).then_some(directory)
    }
}

/// Returns the place in the main checkout that matches `directory`, if that lies in a linked worktree.
fn counterpart_in_main(directory: &Path) -> Option<PathBuf> {
    let top_level = checkout_of(directory)?;
    if !top_level.join(".git").is_file() {
        return None;
    }
    let git_directory = git::common_directory(top_level)?;
    Some(git_directory.parent()?.join(directory.strip_prefix(top_level).ok()?))
}

fn root_not_found(message: String) -> Failure {
    Failure::new("plan_root_not_found", message)
}
