//! The command line: arguments in, a report out.

mod advice;
mod board;
pub mod check;
mod completions;
mod explain;
mod fix;
mod health;
mod init;
mod migrate;
mod offer;
mod restore;
mod review;
mod scan;
mod session;
mod status;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use rayon::ThreadPoolBuilder;

use crate::disk::{Project, write};
use crate::policy::Policy;
use crate::render::{self, Format, Output};
use crate::report::{COULD_NOT_RUN, Failure, Report, Rule, Threshold};
use crate::{process, workflows};
use check::agent_hook::{self, AgentHook};
use session::Session;

/// The command runs on a thread of the pool, which gets as much stack as a main thread has.
const STACK_BYTES: usize = 8 * 1024 * 1024;

const EXAMPLES: &str = "Examples:
  plan-doctor                             Check everything in this repository
  plan-doctor check --base origin/main    Only what this branch breaks
  plan-doctor status ~/src                Where each project stands
  plan-doctor fix                         Preview the sure repairs, and ask
  plan-doctor init                        Have agents and git run the checks
  plan-doctor explain lane_drift          What a rule means

Exit codes: 0 nothing to report, 1 findings or a refused repair, 2 could not run";

/// Checks, and on request repairs, the plan files that coding-agent workflows keep in a repository.
#[derive(Debug, Parser)]
#[command(version, after_help = closing_help())]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

fn closing_help() -> String {
    let titles: Vec<&str> = workflows::WORKFLOWS
        .iter()
        .map(|workflow| workflow.info.title)
        .collect();
    format!("Workflows: {}\n\n{EXAMPLES}", titles.join(", "))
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
    #[arg(
        long,
        global = true,
        overrides_with = "color",
        value_name = "WHEN",
        default_value = "auto"
    )]
    color: clap::ColorChoice,
    /// Read FILE instead of the project's plan-doctor.toml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Exit 1 on a finding of this level or worse, in place of the command's own threshold
    #[arg(long, global = true, overrides_with = "fail_on", value_name = "LEVEL")]
    fail_on: Option<Threshold>,
    /// Show every finding, where the text format would fold many of one rule
    #[arg(short, long, global = true, overrides_with = "verbose")]
    verbose: bool,
}

// Each command's help is the doc comment of its arguments' type.
#[derive(Debug, Subcommand)]
enum Command {
    #[command(flatten)]
    OnProject(ProjectCommand),
    Explain(explain::ExplainArguments),
    Completions(completions::CompletionsArguments),
}

#[derive(Debug, Subcommand)]
enum ProjectCommand {
    Check(check::CheckArguments),
    Status(status::StatusArguments),
    Init(init::InitArguments),
    Health(health::HealthArguments),
    Fix(fix::FixArguments),
    Restore(restore::RestoreArguments),
    Migrate(migrate::MigrateArguments),
    Board(board::BoardArguments),
    Scan(scan::ScanArguments),
    ScanTaskFile(scan::ScanTaskFileArguments),
    Review(review::ReviewArguments),
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    write::survive_size_limit();
    // Where no thread may start, as under a tight process limit, this one does all the work.
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    match pool.or_else(|_| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()) {
        Ok(pool) => pool.install(run_command_line),
        Err(error) => {
            render::notice(&format!("cannot start: {error}"));
            let words: Vec<OsString> = std::env::args_os().collect();
            ExitCode::from(error_code(agent_hook::is_meant_by(&words)))
        }
    }
}

fn run_command_line() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    let (command, options) = match parse(&words) {
        Ok(parsed) => parsed,
        Err(error) => return usage(&error, &words),
    };
    match options.color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let format = options.format.unwrap_or(match command {
        Command::OnProject(ProjectCommand::Scan(_) | ProjectCommand::ScanTaskFile(_)) => Format::Toon,
        _ => Format::Text,
    });
    let rules = workflows::rules();
    let (project, outcome) = match (enter(options.directory.as_deref()), &command) {
        (_, Command::Completions(arguments)) => {
            let script = completions::script(arguments, CommandLine::command());
            return exit(render::verbatim(&script), 0, COULD_NOT_RUN);
        }
        (Err(error), _) => (Project::containing(PathBuf::new()), Err(error.into())),
        (Ok(project), Command::Explain(arguments)) => (project, explain::run(arguments)),
        (Ok(project), Command::OnProject(command)) => (project.clone(), execute(command, &options, project, &rules)),
    };
    if let Some(signal) = process::interruption() {
        // Our subprocesses have ended; now end as the signal asked, so that the caller sees it.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    let code = match (&outcome, format) {
        (Ok(_), Format::AgentHook) => 0,
        (Err(_), Format::AgentHook) => agent_hook::ERROR_EXIT,
        (Ok(report), _) => report.exit_code(),
        (Err(failure), _) => failure.exit_code,
    };
    let output = Output {
        format,
        verbose: options.verbose,
        project: &project,
        rules: &rules,
    };
    let printed = output.print(&outcome);
    exit(printed, code, error_code(format == Format::AgentHook))
}

fn parse(words: &[OsString]) -> Result<(Command, Options), clap::Error> {
    let CommandLine { command, options } =
        CommandLine::try_parse_from(words).or_else(|error| as_bare_check(words).ok_or(error))?;
    let command = command.unwrap_or(Command::OnProject(ProjectCommand::Check(
        check::CheckArguments::default(),
    )));
    if options.format == Some(Format::AgentHook) && !matches!(command, Command::OnProject(ProjectCommand::Check(_))) {
        return Err(CommandLine::command().error(ErrorKind::InvalidValue, "only `check` has the format `agent-hook`"));
    }
    Ok((command, options))
}

/// The bare command takes the arguments of `check`, unless one of them is more likely a subcommand or a typo for one.
fn as_bare_check(words: &[OsString]) -> Option<CommandLine> {
    let (program, rest) = words.split_first()?;
    let line = CommandLine::try_parse_from([program, &"check".into()].into_iter().chain(rest)).ok()?;
    let Some(Command::OnProject(ProjectCommand::Check(arguments))) = &line.command else {
        return None;
    };
    let start = line.options.directory.clone().unwrap_or_default();
    let is_subcommand = |word: &str| word == "help" || Command::has_subcommand(word);
    let is_path = |path: &PathBuf| start.join(path).exists() && !path.to_str().is_some_and(is_subcommand);
    arguments.paths.iter().all(is_path).then_some(line)
}

/// Prints a usage error, the help or the version.
fn usage(error: &clap::Error, words: &[OsString]) -> ExitCode {
    let in_hook = agent_hook::is_meant_by(words);
    let code = if error.use_stderr() { error_code(in_hook) } else { 0 };
    exit(error.print(), code, error_code(in_hook))
}

fn error_code(in_hook: bool) -> u8 {
    if in_hook { agent_hook::ERROR_EXIT } else { COULD_NOT_RUN }
}

/// Returns `code`, unless the output was lost, which must not look like a pass. A closed pipe is no loss.
fn exit(printed: io::Result<()>, code: u8, code_if_lost: u8) -> ExitCode {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            render::notice(&format!("cannot write the report: {error}"));
            ExitCode::from(code_if_lost)
        }
        _ => ExitCode::from(code),
    }
}

fn enter(directory: Option<&Path>) -> anyhow::Result<Project> {
    if let Some(directory) = directory {
        std::env::set_current_dir(directory).with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    Ok(Project::containing(
        dunce::canonicalize(".").context("cannot find the working directory")?,
    ))
}

fn load_policy(
    command: &ProjectCommand,
    options: &Options,
    project: &Project,
    rules: &[&'static Rule],
) -> Result<Policy, Failure> {
    match (command, options.config.as_deref()) {
        (ProjectCommand::Check(arguments), None) if arguments.tracked_only => Policy::load_staged(project, rules),
        (_, explicit) => Policy::load(project, explicit, rules),
    }
}

fn execute(
    command: &ProjectCommand,
    options: &Options,
    project: Project,
    rules: &[&'static Rule],
) -> Result<Report, Failure> {
    let open_session = |project: Project| {
        Ok(Session {
            policy: load_policy(command, options, &project, rules)?,
            project,
            verbose: options.verbose,
            format: options.format,
            entered: options.directory.clone(),
            config: options.config.clone(),
            fail_on: options.fail_on,
        })
    };
    if let (ProjectCommand::Check(arguments), Some(Format::AgentHook)) = (command, options.format) {
        let hook = AgentHook {
            arguments,
            here: project,
            is_directory_given: options.directory.is_some(),
            open_session: &open_session,
        };
        return hook.answer();
    }
    let session = &open_session(project)?;
    session.name_unread_configurations(session.project.upward());
    match command {
        ProjectCommand::Check(arguments) => check::run(arguments, session),
        ProjectCommand::Status(arguments) => status::run(arguments, session),
        ProjectCommand::Init(arguments) => init::run(arguments, session),
        ProjectCommand::Health(arguments) => health::run(arguments, session),
        ProjectCommand::Fix(arguments) => fix::run(arguments, session),
        ProjectCommand::Restore(arguments) => restore::run(arguments, session),
        ProjectCommand::Migrate(arguments) => migrate::run(arguments, session),
        ProjectCommand::Board(arguments) => board::run(arguments, session),
        ProjectCommand::Scan(arguments) => scan::run(arguments, session),
        ProjectCommand::ScanTaskFile(arguments) => scan::run_task_file(arguments, session),
        ProjectCommand::Review(arguments) => review::run(arguments, session),
    }
}
