//! `init`: wires the checks into coding agents and git.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};

use super::session::{Consent, Session};
use crate::disk::Project;
use crate::process;
use crate::repair::{Repair, Rewrite};
use crate::report::text::{Line, Tone, counted, listed};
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
pub struct Arguments {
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

#[derive(Default)]
struct Proposal {
    repair: Repair,
    paths: Vec<PathBuf>,
    /// The new git hook, which must be made executable.
    script: Option<PathBuf>,
    /// A git hook of the user's, which is left alone.
    foreign_hook: Option<PathBuf>,
    next_steps: Vec<&'static str>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let project = &session.project;
    let (agents, git_hook) = choices(arguments, project)?;
    let mut report = Report::default();
    let proposal = Proposal::new(agents, git_hook, project).unwrap_or_else(|refusal| {
        report.refusal = Some(refusal);
        Proposal::default()
    });
    let paths: Vec<String> = proposal.paths.iter().map(|path| project.relative(path)).collect();
    let (mut diff, files) = (proposal.repair.diff(project), counted(paths.len(), "file"));
    let mut changed = false;
    if !arguments.dry_run && !paths.is_empty() {
        let consent = if arguments.yes {
            Consent::Given
        } else {
            session.confirm(&[], &mut diff, &format!("Write {files}?"))
        };
        report.refusal = consent.require().and_then(|()| proposal.apply(project)).err();
        changed = report.refusal.is_none();
    }

    let closing = &mut report.text.closing;
    if changed {
        closing.push(Line::new(Tone::Good, format!("Wrote {}", listed(&paths))));
        closing.extend(proposal.next_steps.iter().copied().map(Line::plain));
        if process::on_path("plan-doctor").is_none() {
            session.notice("the hooks call `plan-doctor`, which is not on the PATH; install it there");
        }
    } else if report.refusal.is_none() && !paths.is_empty() {
        closing.push(Line::plain(format!(
            "Would write {files}; run without --dry-run to apply"
        )));
    } else if report.refusal.is_none() && proposal.foreign_hook.is_none() {
        closing.push(Line::plain("Nothing to add; the hooks are in place"));
    }
    if let Some(hook) = &proposal.foreign_hook {
        let (path, line) = (project.relative(hook), git_hook::line_to_add());
        closing.push(Line::plain(format!(
            "{path} is there already, and was left as it is. Add this line near its top:"
        )));
        closing.push(Line::new(Tone::Strong, format!("    {line}")));
        report.set("add_by_hand", json!([{"path": path, "text": line}]));
    }
    report.text.diff = Some(diff);
    report.set(
        "changes",
        paths.iter().map(|path| json!({"path": path})).collect::<Value>(),
    );
    report.set("changed", changed);
    Ok(report)
}

fn choices(arguments: &Arguments, project: &Project) -> Result<(BTreeSet<Agent>, Option<GitHook>), Failure> {
    let (mut agents, mut git_hook) = (
        BTreeSet::from_iter(arguments.agents.iter().copied()),
        arguments.git_hook,
    );
    if agents.is_empty() && !git_hook {
        agents.extend(Agent::ALL.into_iter().filter(|agent| agent.has_folder(project)));
        git_hook = project.git_top_level().is_some();
    }
    if agents.is_empty() && !git_hook {
        let message = "found no git repository and no agent's folder here; name an agent with --agent";
        return Err(Failure::new("no_repository", message));
    }
    Ok((agents, git_hook.then(|| GitHook::of(project)).transpose()?))
}

impl Proposal {
    fn new(agents: BTreeSet<Agent>, git_hook: Option<GitHook>, project: &Project) -> Result<Self, Failure> {
        let mut proposal = Self::default();
        for agent in agents {
            let rewrite = agent.rewrite(project)?;
            if rewrite.changes_something() {
                proposal.next_steps.push(agent.next_step());
                proposal.add(rewrite);
            }
        }
        match git_hook {
            Some(GitHook::New(rewrite)) => {
                proposal.script = Some(rewrite.path.clone());
                proposal.add(rewrite);
            }
            Some(GitHook::Foreign(path)) => proposal.foreign_hook = Some(path),
            Some(GitHook::Present) | None => {}
        }
        Ok(proposal)
    }

    fn add(&mut self, rewrite: Rewrite) {
        self.paths.push(rewrite.path.clone());
        self.repair.add(rewrite);
    }

    fn apply(&self, project: &Project) -> Result<(), Failure> {
        for folder in self.paths.iter().filter_map(|path| path.parent()) {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", project.relative(folder)))?;
        }
        self.repair
            .apply()
            .map_err(|error| Failure::of_repair(&error, project))?;
        if let Some(script) = &self.script {
            let context = || format!("cannot make {} executable", project.relative(script));
            git_hook::make_executable(script).with_context(context)?;
        }
        Ok(())
    }
}
