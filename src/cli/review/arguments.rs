//! Declares the options of `review`.

use std::path::PathBuf;
use std::time::Duration;

use crate::workflows::flywheel::review::{ReviewAgent, Reviewer};

/// Have six model reviewers read a plan, and write Flywheel's review.findings.json
///
/// The reviewers run at once, as subprocesses. A judge then groups their findings; it can neither invent one nor hide
/// a P1. Exits 1 if a P1 is published, and a reviewer that fails counts as one.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor review --agent claude    # the active Flywheel session
  plan-doctor review PLAN.md --agent ollama --model qwen3
  plan-doctor review --reviewer-cmd ./ask.sh --save-reviews reviews
  plan-doctor review --from reviews    # the same again, with no model
  plan-doctor review --from reviews --retry --agent claude    # only the failed")]
pub struct ReviewArguments {
    /// A Flywheel spec or any text file [default: the active session's spec.json]
    pub(super) plan: Option<PathBuf>,
    /// Review with this agent's command line, set up read-only
    #[arg(long, value_name = "NAME", conflicts_with = "reviewer_cmd", ignore_case = true)]
    pub(super) agent: Option<ReviewAgent>,
    /// The model for --agent
    #[arg(long, value_name = "M", requires = "agent", conflicts_with = "reviewer_cmd", value_parser = model)]
    pub(super) model: Option<String>,
    /// Review with this shell command: prompt on stdin, prose on stdout, name in $PLAN_DOCTOR_REVIEWER
    #[arg(long, value_name = "CMD")]
    pub(super) reviewer_cmd: Option<String>,
    /// Read DIR/reviewer-NAME.md instead of running the reviewers
    #[arg(long, value_name = "DIR")]
    pub(super) from: Option<PathBuf>,
    /// With --from and an agent or command: run only the reviewers that are missing or failed, and save their answers
    #[arg(long, requires = "from")]
    pub(super) retry: bool,
    /// Keep each reviewer's raw answer in DIR, for --from
    #[arg(long, value_name = "DIR")]
    pub(super) save_reviews: Option<PathBuf>,
    /// Judge with this shell command [default: the reviewers' command or agent]
    #[arg(long, value_name = "CMD", overrides_with = "no_judge")]
    pub(super) judge_cmd: Option<String>,
    /// Run no judge, and merge only near-verbatim duplicates
    #[arg(long)]
    pub(super) no_judge: bool,
    /// How long each reviewer, and the judge, may take
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    pub(super) timeout: Duration,
    /// Print one reviewer's prompt and run nothing: architecture, code-quality, patterns, performance,
    /// data-integrity or elegance
    #[arg(long, value_name = "NAME")]
    pub(super) print_prompt: Option<Reviewer>,
}

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    match typed.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(duration)) if !duration.is_zero() => Ok(duration),
        _ => Err("expected a number of seconds above 0"),
    }
}

/// A name that starts with a dash would reach the agent as an option.
fn model(typed: &str) -> Result<String, &'static str> {
    if typed.is_empty() || typed.starts_with('-') {
        Err("expected the name of a model")
    } else {
        Ok(typed.to_owned())
    }
}
