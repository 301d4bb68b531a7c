//! Sets up git's hooks for commits and merges, or says what the user must do where they are not ours to write.

use std::io;
use std::path::{Path, PathBuf};

use super::hook_manager::{HandEdit, HookManager};
use super::hook_script::{self, HOOK_NAMES, MESSAGE_HOOK, runs_check, runs_usual_check};
use super::installation::Installation;
use crate::disk::{Project, Source, is_absent};
use crate::git;
use crate::process::shell;
use crate::repair::Rewrite;
use crate::report::Failure;

/// Husky writes this directory anew at each install, and its scripts run the user's in the one above.
const HUSKY_HOOKS: &str = ".husky/_";

/// What it takes for git to run the check. All of it is empty if git does so already.
#[derive(Default)]
pub struct GitHookSetup {
    /// These write scripts, which must then be made executable.
    pub rewrites: Vec<Rewrite>,
    pub hand_edits: Vec<HandEdit>,
    /// Each of these sentences names something else that the user must do.
    pub steps: Vec<String>,
}

impl GitHookSetup {
    pub fn plan(project: &Project, installation: &Installation) -> Result<Self, Failure> {
        let refuse = |cause: String| Failure::new("no_repository", format!("cannot add a git hook: {cause}"));
        let Some(top_level) = project.git_top_level() else {
            return Err(refuse("this directory is in no repository".into()));
        };
        let hooks = git::hooks_directory(top_level).map_err(|error| refuse(error.to_string()))?;
        let command = hook_script::command(installation, project);
        let mut setup = Self::default();
        let mut directory = hooks.clone();
        if hooks.ends_with(HUSKY_HOOKS) {
            directory.pop();
        } else if let Some(manager) = HookManager::find(top_level, &hooks) {
            setup.hand_edits.extend(manager.edit(&command, project));
            setup.steps.extend(manager.install_step(&hooks));
            return Ok(setup);
        } else if top_level.join(".husky").is_dir() {
            directory = top_level.join(".husky");
        }
        let is_run_by_husky = directory != hooks;
        if is_run_by_husky && (!hooks.starts_with(&directory) || !hooks.is_dir()) {
            let step = "Git runs none of Husky's hooks in this checkout until you run `npx husky`.";
            setup.steps.push(step.to_owned());
        }

        let is_private = git::common_directory(top_level).is_some_and(|own| directory.starts_with(own));
        let is_global = !is_private && !directory.starts_with(top_level) && git::has_global_hooks(top_level);
        let mut names = HOOK_NAMES.to_vec();
        if !is_global && has_room_for_message_hook(&directory) {
            names.push(MESSAGE_HOOK);
        }
        for name in names {
            let path = directory.join(name);
            let script = hook_script::script(name, installation, is_private, project);
            if !is_global && let Some(rewrite) = rewrite_of_hook(&directory, name, script, is_private, project)? {
                setup.rewrites.push(rewrite);
                continue;
            }
            if !Source::read(&path).is_ok_and(|source| runs_check(source.text())) {
                let edit = if is_global {
                    edit_of_global_hook(&path)
                } else {
                    edit_of_users_hook(&path, &command, project)
                };
                setup.hand_edits.push(edit);
            }
            if !is_run_by_husky && path.is_file() && !is_executable(&path) {
                setup.steps.push(step_to_make_executable(&path, project));
            }
        }
        Ok(setup)
    }

    pub fn scripts(&self) -> Vec<PathBuf> {
        self.rewrites.iter().map(|rewrite| rewrite.path.clone()).collect()
    }
}

/// Returns the change that writes `script`, if there is no such hook yet or only an outdated one of ours.
fn rewrite_of_hook(
    directory: &Path,
    name: &str,
    script: String,
    is_private: bool,
    project: &Project,
) -> Result<Option<Rewrite>, Failure> {
    let path = directory.join(name);
    if is_absent(&path) {
        return Ok(Some(Rewrite::create(directory, path, script)));
    }
    let Ok(source) = Source::read(&path) else {
        return Ok(None);
    };
    if path.is_symlink() || !hook_script::is_outdated(source.text(), &script, is_private) {
        return Ok(None);
    }
    let rewrite = Rewrite::replace(directory, &source, &script).map_err(|error| Failure::of_repair(&error, project))?;
    Ok(Some(rewrite))
}

fn edit_of_users_hook(path: &Path, command: &str, project: &Project) -> HandEdit {
    let shown = project.relative(path);
    HandEdit {
        request: format!(
            "{shown} is there already and does not run the check. It was left as it is; add this line near its top:"
        ),
        path: shown,
        text: format!("{command} || exit 1"),
    }
}

fn step_to_make_executable(path: &Path, project: &Project) -> String {
    let shown = project.relative(path);
    let typed = project.typed(path);
    let quoted = shell::quote(&typed);
    format!("Git skips {shown}, which is not executable, until you run `chmod +x {quoted}`.")
}

/// The other hooks guard without the message hook. So it is left out where its name is taken, or where it would
/// overrule the way in which the user runs the check.
fn has_room_for_message_hook(directory: &Path) -> bool {
    let [commit_hook, _] = HOOK_NAMES;
    let is_users_own = |text: &str| runs_check(text) && !runs_usual_check(text, commit_hook);
    if Source::read(directory.join(commit_hook)).is_ok_and(|source| is_users_own(source.text())) {
        return false;
    }
    is_absent(&directory.join(MESSAGE_HOOK)) || has_message_check(directory)
}

fn has_message_check(directory: &Path) -> bool {
    Source::read(directory.join(MESSAGE_HOOK)).is_ok_and(|source| runs_usual_check(source.text(), MESSAGE_HOOK))
}

/// Whether git will run the usual check again, once the commit has a message.
pub fn will_check_with_message(project: &Project) -> bool {
    let Some(Ok(mut directory)) = project.git_top_level().map(git::hooks_directory) else {
        return false;
    };
    let hook = directory.join(MESSAGE_HOOK);
    if directory.ends_with(HUSKY_HOOKS) {
        directory.pop();
    }
    hook.is_file() && is_executable(&hook) && has_message_check(&directory)
}

fn edit_of_global_hook(path: &Path) -> HandEdit {
    let shown = path.display().to_string();
    let name = path.file_name().unwrap_or_default().display();
    HandEdit {
        request: format!(
            "No {name} hook was added, since your global core.hooksPath serves all your repositories. To hook only \
             this one, in place of those hooks, run `git config core.hooksPath \"$(git rev-parse --absolute-git-dir)/hooks\"` \
             and `init` again. To hook them all, make {shown} an executable script with this line:"
        ),
        path: shown,
        text: format!("{} || exit 1", hook_script::COMMAND),
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_path: &Path) -> bool {
    true
}

/// Lets whoever may read the file run it.
#[cfg(unix)]
pub fn make_executable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.metadata()?.permissions().mode();
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode | ((mode & 0o444) >> 2)))
}

#[cfg(not(unix))]
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}
