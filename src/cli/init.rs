//! `plan-doctor init` wires the checks into coding agents and git.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};

use super::offer::{Offer, WriteMode};
use super::session::Session;
use crate::disk::Project;
use crate::process;
use crate::repair::{Repair, Rewrite};
use crate::report::text::{PageLine, Tone, counted, listed};
use crate::report::{Failure, Report};
use crate::setup::Agent;
use crate::setup::git_hook::{self, GitHook};

/// Have coding agents and git run the checks
///
/// An agent is then told once what its session did to the plan files, and git stops a commit that breaks or loses
/// them. With no choice given, it offers the git hook and each agent whose folder is in the project. It shows the
/// change and asks first, mends its own entries, and keeps every other setting and hook.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor init                         Show what would be added, and ask
  plan-doctor init --agent claude --yes    Only Claude Code, without asking
  plan-doctor init --git-hook              Only git's pre-commit hook")]
pub struct InitArguments {
    /// Add the hook to this agent's settings; may be repeated
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<Agent>,
    /// Add a pre-commit hook that runs `check --base HEAD`
    #[arg(long)]
    git_hook: bool,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Apply the change without asking
    #[arg(short, long)]
    yes: bool,
}

/// The hooks that `init` would add.
#[derive(Default)]
struct HookSetup {
    repair: Repair,
    /// The files of the repair, as reports show them.
    paths: Vec<String>,
    /// The new git hook, which must be made executable.
    script: Option<PathBuf>,
    /// A git hook of the user's, which is left alone.
    foreign_hook: Option<PathBuf>,
    next_steps: Vec<&'static str>,
}

pub fn run(arguments: &InitArguments, session: &Session) -> Result<Report, Failure> {
    let project = &session.project;
    let (agents, git_hook) = choices(arguments, project)?;
    let mut report = Report::default();
    let setup = HookSetup::new(agents, git_hook, project).unwrap_or_else(|refusal| {
        report.refusal = Some(refusal);
        HookSetup::default()
    });
    let files = counted(setup.paths.len(), "file");
    let mode = WriteMode::from_flags(arguments.dry_run, arguments.yes, format!("Write {files}?"));
    let offer = Offer::carry_out(&setup.repair, mode, project);
    report.refusal = report.refusal.or(offer.refusal);
    if offer.files_written > 0 && report.refusal.is_none() {
        report.refusal = setup.make_script_executable(project).err();
    }
    let changed = offer.files_written > 0 && report.refusal.is_none();

    let closing = &mut report.text.closing;
    if changed {
        closing.push(PageLine::new(Tone::Good, format!("Wrote {}", listed(&setup.paths))));
        closing.extend(setup.next_steps.iter().copied().map(PageLine::plain));
        if process::on_path("plan-doctor").is_none() {
            session.notice("the hooks call `plan-doctor`, which is not on the PATH; install it there");
        }
    } else if report.refusal.is_none() && !setup.paths.is_empty() {
        closing.push(PageLine::plain(format!(
            "Would write {files}; run without --dry-run to apply"
        )));
    } else if report.refusal.is_none() && setup.foreign_hook.is_none() {
        closing.push(PageLine::plain("Nothing to add; the hooks are in place"));
    }
    if let Some(hook) = &setup.foreign_hook {
        ask_to_add_by_hand(&project.relative(hook), &mut report);
    }
    report.text.diff = Some(offer.unshown_diff);
    report.set(
        "changes",
        setup.paths.iter().map(|path| json!({"path": path})).collect::<Value>(),
    );
    report.set("changed", changed);
    Ok(report)
}

fn ask_to_add_by_hand(hook: &str, report: &mut Report) {
    let line = git_hook::line_to_add();
    let request = format!("{hook} is there already, and was left as it is. Add this line near its top:");
    report.text.closing.extend([
        PageLine::plain(request),
        PageLine::new(Tone::Strong, format!("    {line}")),
    ]);
    report.set("add_by_hand", json!([{"path": hook, "text": line}]));
}

/// Returns the hooks that the flags name or, with no flag, those that suit the project.
fn choices(arguments: &InitArguments, project: &Project) -> Result<(BTreeSet<Agent>, Option<GitHook>), Failure> {
    let mut agents = BTreeSet::from_iter(arguments.agents.iter().copied());
    let mut wants_git_hook = arguments.git_hook;
    if agents.is_empty() && !wants_git_hook {
        agents.extend(Agent::ALL.into_iter().filter(|agent| agent.has_folder(project)));
        wants_git_hook = project.git_top_level().is_some();
    }
    if agents.is_empty() && !wants_git_hook {
        let message = "found no git repository and no agent's folder here; name an agent with --agent";
        return Err(Failure::new("no_repository", message));
    }
    let git_hook = if wants_git_hook {
        Some(GitHook::of(project)?)
    } else {
        None
    };
    Ok((agents, git_hook))
}

impl HookSetup {
    fn new(agents: BTreeSet<Agent>, git_hook: Option<GitHook>, project: &Project) -> Result<Self, Failure> {
        let mut setup = Self::default();
        for agent in agents {
            let rewrite = agent.rewrite(project)?;
            if rewrite.changes_something() {
                setup.next_steps.push(agent.next_step());
                setup.add(rewrite, project);
            }
        }
        match git_hook {
            Some(GitHook::New(rewrite)) => {
                setup.script = Some(rewrite.path.clone());
                setup.add(rewrite, project);
            }
            Some(GitHook::Foreign(path)) => setup.foreign_hook = Some(path),
            Some(GitHook::Present) | None => {}
        }
        Ok(setup)
    }

    fn add(&mut self, rewrite: Rewrite, project: &Project) {
        self.paths.push(project.relative(&rewrite.path));
        self.repair.add(rewrite);
    }

    fn make_script_executable(&self, project: &Project) -> Result<(), Failure> {
        let Some(script) = &self.script else { return Ok(()) };
        let context = format!("cannot make {} executable", project.relative(script));
        Ok(git_hook::make_executable(script).context(context)?)
    }
}
