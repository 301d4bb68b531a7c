//! Writes the text of our git hook, and tells whether another text runs the check.

use super::installation::{Installation, PROGRAM};
use crate::disk::Project;
use crate::process::shell;

/// Git runs the second in place of the first for a merge that has no conflict.
pub const HOOK_NAMES: [&str; 2] = ["pre-commit", "pre-merge-commit"];
/// Git runs this after either of those, once there is a message that can say that a loss is meant.
pub const MESSAGE_HOOK: &str = "commit-msg";
pub const COMMAND: &str = "plan-doctor check --base HEAD --allow-no-plans --tracked-only";
const MESSAGE_ARGUMENTS: &str = " --commit-message \"$1\"";

const OPENING: &str = "#!/bin/sh\n# Stops a commit that brings a new error into the plan files.\n";
const EXTEND_PATH: &str = "PATH=\"$PATH\":";
/// A copy in a cache may go at any time, and that must not stop every commit.
const PASS_IF_GONE: &str = "command -v plan-doctor >/dev/null || \
                            { echo 'The plan files were not checked: install plan-doctor.' >&2; exit 0; }\n";
const CLOSING: &str = " && exit\n\
                       [ $? != 127 ] || echo 'Install plan-doctor, or add its directory to the PATH.' >&2\n\
                       echo '`git commit --no-verify` skips the check for this one commit.' >&2\n\
                       exit 1\n";
/// These words may stand before a program that a script or a hook manager runs.
const LAUNCHERS: [&str; 21] = [
    "if", "then", "else", "do", "!", "{", "exec", "env", "time", "npx", "npm", "pnpm", "yarn", "bunx", "uv", "uvx",
    "poetry", "run", "run:", "entry:", "id:",
];

/// Returns the command for a file that the project shares. Git runs hooks at the top level.
pub fn command(installation: &Installation, project: &Project) -> String {
    match installation {
        Installation::InProject(directory) => format!("{}/{COMMAND}", shell::quote(&project.relative(directory))),
        Installation::OnPath | Installation::Temporary => COMMAND.to_owned(),
    }
}

/// Returns our hook `name`. A private one, which is never committed, may say where the program is on this machine.
pub fn script(name: &str, installation: &Installation, is_private: bool, project: &Project) -> String {
    let mut directories = Vec::new();
    if let Installation::InProject(directory) = installation {
        directories.push(project.relative(directory));
    }
    // An editor runs hooks with a PATH of its own. On Windows, the colon after the drive would split the path.
    if is_private
        && cfg!(unix)
        && let Ok(program) = std::env::current_exe()
        && let Some(directory) = program.parent()
    {
        directories.push(directory.display().to_string());
    }
    let mut script = OPENING.to_owned();
    if !directories.is_empty() {
        script += &format!("{EXTEND_PATH}{}\n", shell::quote(&directories.join(":")));
    }
    if *installation == Installation::Temporary {
        script += PASS_IF_GONE;
    }
    script += COMMAND;
    if name == MESSAGE_HOOK {
        script += MESSAGE_ARGUMENTS;
    }
    script + CLOSING
}

/// Whether `text` is a hook of ours that nobody has edited, and that should give way to `script`. A shared one does so
/// only to find the project's own copy, or each colleague's `init` would change it.
pub fn is_outdated(text: &str, script: &str, is_private: bool) -> bool {
    let Some(middle) = text.strip_prefix(OPENING) else {
        return false;
    };
    let Some(middle) = middle.strip_suffix(CLOSING) else {
        return false;
    };
    let Some(middle) = middle.trim_end_matches(MESSAGE_ARGUMENTS).strip_suffix(COMMAND) else {
        return false;
    };
    // We write at most one line that extends the PATH, so a second is the user's.
    let after_path = match middle.split_once('\n') {
        Some((first, rest)) if first.starts_with(EXTEND_PATH) => rest,
        _ => middle,
    };
    let is_unedited = after_path.is_empty() || after_path == PASS_IF_GONE;
    is_unedited && text != script && (is_private || script.contains(EXTEND_PATH))
}

/// Whether a script runs our command as `init` gives it for the hook `name`, and fails when that does.
pub fn runs_usual_check(text: &str, name: &str) -> bool {
    let arguments = if name == MESSAGE_HOOK { MESSAGE_ARGUMENTS } else { "" };
    let call = format!("{COMMAND}{arguments}");
    let is_usual = |line: &str| line.contains(&format!("{call} || exit 1")) && runs_check(line);
    runs_check(text) && (text.ends_with(&format!("{call}{CLOSING}")) || text.lines().any(is_usual))
}

/// Whether a script or a hook manager's YAML runs `check`. To mention our name, as `echo` does, is not enough.
pub fn runs_check(text: &str) -> bool {
    for line in text.lines() {
        let code = line.split('#').next().unwrap_or_default();
        if code.split([';', '&', '|']).any(is_call_of_check) {
            return true;
        }
        // These end the script, unless they are indented in a block.
        if code.starts_with("exec ") && !code.contains('>') || code.split(' ').next() == Some("exit") {
            return false;
        }
    }
    false
}

fn is_call_of_check(command: &str) -> bool {
    let words = command
        .split_whitespace()
        .map(|word| word.trim_matches(['"', '\'', ',']));
    let is_launcher = |word: &&str| {
        LAUNCHERS.contains(&word.replace('"', "").as_str()) || word.starts_with('-') || word.contains('=')
    };
    let mut words = words.skip_while(is_launcher);
    let program = words.next().unwrap_or_default().trim_end_matches(".exe");
    let checks = match words.next() {
        None | Some("check") => true,
        Some(word) => word.starts_with('-') && !matches!(word, "--version" | "-V" | "--help" | "-h"),
    };
    program.rsplit('/').next() == Some(PROGRAM) && checks
}
