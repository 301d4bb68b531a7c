//! The command line: arguments in, a report out.

mod board;
mod fix;
mod health;
mod migrate;
mod review;
mod scan;
mod scan_task_file;
mod session;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};

use crate::disk::{Project, process, write};
use crate::policy::Policy;
use crate::registry;
use crate::render::{self, Format, Output};
use crate::report::{Failure, Report, Rule, Threshold};
use session::Session;

/// Checks, and on request repairs, the plan files that coding-agent workflows keep in a repository.
#[derive(Debug, Parser)]
#[command(version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Global options")]
struct Options {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// How to print the report [default: text; toon for scan and scan-task-file]
    #[arg(long, global = true, overrides_with = "format")]
    format: Option<Format>,
    /// When to colour the text format
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    /// Read FILE instead of the project's plan-doctor.toml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Exit 1 on a finding of this level or worse, in place of the command's own threshold
    #[arg(long, global = true, value_name = "LEVEL")]
    fail_on: Option<Threshold>,
    /// Show every finding, where the text format would fold many of one rule
    #[arg(short, long, global = true)]
    verbose: bool,
}

// Each command's help is the doc comment of its `Arguments`.
#[derive(Debug, Subcommand)]
enum Command {
    Health(health::Arguments),
    Fix(fix::Arguments),
    Migrate(migrate::Arguments),
    Board(board::Arguments),
    Scan(scan::Arguments),
    ScanTaskFile(scan_task_file::Arguments),
    Review(review::Arguments),
}

impl Command {
    fn run(&self, session: &Session) -> Result<Report, Failure> {
        match self {
            Self::Health(arguments) => health::run(arguments, session),
            Self::Fix(arguments) => fix::run(arguments, session),
            Self::Migrate(arguments) => migrate::run(arguments, session),
            Self::Board(arguments) => board::run(arguments, session),
            Self::Scan(arguments) => scan::run(arguments, session),
            Self::ScanTaskFile(arguments) => scan_task_file::run(arguments, session),
            Self::Review(arguments) => review::run(arguments, session),
        }
    }

    fn default_format(&self) -> Format {
        match self {
            Self::Scan(_) | Self::ScanTaskFile(_) => Format::Toon,
            _ => Format::Text,
        }
    }
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    let CommandLine { command, options } = CommandLine::parse();
    match options.color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    write::survive_size_limit();
    let rules = registry::rules();
    let (project, outcome) = match enter(options.directory.as_deref()) {
        Ok(project) => (project.clone(), execute(&command, &options, project, &rules)),
        Err(error) => (Project::containing(PathBuf::new()), Err(error.into())),
    };
    if let Some(signal) = process::interruption() {
        // Our subprocesses have ended; now end as the signal asked, so that the caller sees it.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let format = options.format.unwrap_or(command.default_format());
    let printed = Output { format, verbose: options.verbose, project: &project, rules: &rules }.print(&outcome);
    ExitCode::from(match (printed, outcome) {
        (Err(error), _) if error.kind() != io::ErrorKind::BrokenPipe => {
            render::notice(&format!("cannot write the report: {error}"));
            Failure::from(anyhow::Error::from(error)).exit_code
        }
        (_, Ok(report)) => report.exit_code(),
        (_, Err(failure)) => failure.exit_code,
    })
}

fn enter(directory: Option<&Path>) -> anyhow::Result<Project> {
    if let Some(directory) = directory {
        std::env::set_current_dir(directory).with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    Ok(Project::containing(dunce::canonicalize(".").context("cannot find the working directory")?))
}

fn execute(command: &Command, options: &Options, project: Project, rules: &[&'static Rule]) -> Result<Report, Failure> {
    let policy = Policy::load(&project, options.config.as_deref(), rules)?;
    command.run(&Session { project, policy, fail_on: options.fail_on })
}
