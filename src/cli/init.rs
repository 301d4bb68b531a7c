//! `plan-doctor init` wires the checks into coding agents and git.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};

use super::offer::{Offer, WriteMode};
use super::session::Session;
use crate::disk::Project;
use crate::repair::{Repair, Rewrite};
use crate::report::text::{PageLine, Tone, counted, listed};
use crate::report::{Failure, Report};
use crate::setup::git_hook::{self, GitHookSetup};
use crate::setup::{Agent, HandEdit, Installation};

const NOT_INSTALLED: &str = "plan-doctor is not on the PATH, or only for this run or shell, as under `npx` or `uvx`. A \
                             hook in .git/hooks uses this copy while it lasts, and no other hook will find it. Install \
                             it on the PATH or as a dependency of the project, and run `init` again";

/// Have coding agents and git run the checks
///
/// An agent is then told once what its session did to the plan files, and git stops a commit that breaks or loses
/// them. With no choice given, it offers the git hook and each agent whose folder is in the project. It shows the
/// change and asks first, mends its own entries, and keeps every other setting and hook.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor init                         Show what would be added, and ask
  plan-doctor init --agent claude --yes    Only Claude Code, without asking
  plan-doctor init --git-hook              Only git's hooks")]
pub struct InitArguments {
    /// Add the hook to this agent's settings; may be repeated
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<Agent>,
    /// Have git check each commit and merge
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
    /// These are git hooks, which must be made executable.
    scripts: Vec<PathBuf>,
    hand_edits: Vec<HandEdit>,
    /// Some hook does not run until the user has done what these say.
    steps_left: Vec<String>,
    /// These say when each agent starts to run a hook that was just added.
    next_steps: Vec<&'static str>,
}

pub fn run(arguments: &InitArguments, session: &Session) -> Result<Report, Failure> {
    let project = &session.project;
    let installation = Installation::find(project);
    let (agents, git_hook) = choices(arguments, &installation, project)?;
    let mut report = Report::default();
    let setup = HookSetup::new(agents, git_hook, &installation, project).unwrap_or_else(|refusal| {
        report.refusal = Some(refusal);
        HookSetup::default()
    });
    let files = counted(setup.paths.len(), "file");
    let mode = WriteMode::from_flags(arguments.dry_run, arguments.yes, format!("Write {files}?"));
    let offer = Offer::carry_out(&setup.repair, mode, project);
    report.refusal = report.refusal.or(offer.refusal);
    if offer.files_written > 0 && report.refusal.is_none() {
        report.refusal = setup.make_scripts_executable(project).err();
    }
    let changed = offer.files_written > 0 && report.refusal.is_none();

    let closing = &mut report.text.closing;
    if changed {
        closing.push(PageLine::new(Tone::Good, format!("Wrote {}", listed(&setup.paths))));
        if installation != Installation::Temporary {
            closing.extend(setup.next_steps.iter().copied().map(PageLine::plain));
        }
    } else if report.refusal.is_none() && !setup.paths.is_empty() {
        closing.push(PageLine::plain(format!(
            "Would write {files}; run without --dry-run to apply"
        )));
    } else if report.refusal.is_none() && setup.hand_edits.is_empty() && setup.steps_left.is_empty() {
        closing.push(PageLine::plain(match installation {
            Installation::Temporary => "Nothing to add",
            _ => "Nothing to add; the hooks are in place",
        }));
    }
    if installation == Installation::Temporary && report.refusal.is_none() {
        session.notice(NOT_INSTALLED);
    }
    add_what_is_left_to_do(&setup, &mut report);
    report.text.diff = Some(offer.unshown_diff);
    report.set(
        "changes",
        setup.paths.iter().map(|path| json!({"path": path})).collect::<Value>(),
    );
    report.set("changed", changed);
    Ok(report)
}

fn add_what_is_left_to_do(setup: &HookSetup, report: &mut Report) {
    let closing = &mut report.text.closing;
    let mut edits = Vec::new();
    for HandEdit { path, request, text } in &setup.hand_edits {
        closing.push(PageLine::plain(request));
        closing.extend(
            text.lines()
                .map(|line| PageLine::new(Tone::Strong, format!("    {line}"))),
        );
        edits.push(json!({"path": path, "text": text}));
    }
    closing.extend(setup.steps_left.iter().map(PageLine::plain));
    if !edits.is_empty() {
        report.set("add_by_hand", edits);
    }
    if !setup.steps_left.is_empty() {
        report.set("steps_left", setup.steps_left.clone());
    }
}

/// Returns the hooks that the flags name or, with no flag, those that suit the project.
fn choices(
    arguments: &InitArguments,
    installation: &Installation,
    project: &Project,
) -> Result<(BTreeSet<Agent>, GitHookSetup), Failure> {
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
        GitHookSetup::plan(project, installation)?
    } else {
        GitHookSetup::default()
    };
    Ok((agents, git_hook))
}

impl HookSetup {
    fn new(
        agents: BTreeSet<Agent>,
        git_hook: GitHookSetup,
        installation: &Installation,
        project: &Project,
    ) -> Result<Self, Failure> {
        let mut setup = Self::default();
        for agent in agents {
            let rewrite = agent.rewrite(installation, project)?;
            setup.steps_left.extend(agent.obstacle(project));
            if rewrite.changes_something() {
                setup.next_steps.push(agent.next_step());
                setup.add(rewrite, project);
            }
        }
        setup.scripts = git_hook.scripts();
        setup.hand_edits = git_hook.hand_edits;
        setup.steps_left.extend(git_hook.steps);
        for rewrite in git_hook.rewrites {
            setup.add(rewrite, project);
        }
        Ok(setup)
    }

    fn add(&mut self, rewrite: Rewrite, project: &Project) {
        self.paths.push(project.relative(&rewrite.path));
        self.repair.add(rewrite);
    }

    fn make_scripts_executable(&self, project: &Project) -> Result<(), Failure> {
        for script in &self.scripts {
            let context = format!("cannot make {} executable", project.relative(script));
            git_hook::make_executable(script).context(context)?;
        }
        Ok(())
    }
}
