//! Turns a report into bytes. Nothing else prints.

pub mod agent_hook;
mod diff;
mod document;
mod github;
mod markdown;
mod safe;
mod sarif;
mod text;
mod toon;
pub mod width;

use std::io::{self, Write};

use crate::disk::Project;
use crate::report::text::{PageLine, Tone};
use crate::report::{Failure, Report, Rule, Severity};

/// A value of `--format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// Compact tables, for models and plan-marshall
    Toon,
    /// For programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// Tables for a pull request's comment or a job's summary
    Markdown,
    /// The reply of a coding agent's hook (check only)
    AgentHook,
}

/// How the report of this run is printed.
pub struct Output<'a> {
    pub format: Format,
    pub verbose: bool,
    pub project: &'a Project,
    pub rules: &'a [&'static Rule],
}

impl Output<'_> {
    pub fn print(&self, outcome: &Result<Report, Failure>) -> io::Result<()> {
        let plain = |text: String| io::stdout().lock().write_all(text.as_bytes());
        match (self.format, outcome) {
            (Format::Text, Ok(report)) => anstream::stdout()
                .lock()
                .write_all(text::report(report, self.project, self.verbose).as_bytes()),
            // The hook has replied already, since it may advance its record only afterwards.
            (Format::AgentHook, Ok(_)) => Ok(()),
            (Format::Text | Format::AgentHook, Err(failure)) => {
                anstream::stderr().lock().write_all(text::failure(failure).as_bytes())
            }
            (Format::Toon, _) => plain(toon::encode(outcome, self.project)),
            (Format::Json, _) => plain(safe::json(&document::Document::new(outcome, self.project))?),
            (Format::Sarif, _) => plain(safe::json(&sarif::log(outcome, self.project, self.rules))?),
            (Format::Markdown, _) => plain(markdown::page(outcome, self.project, self.verbose)),
            (Format::Github, _) => plain(github::annotations(outcome, self.project)),
        }
    }
}

/// Prints text of our own making, such as a completion script.
pub fn verbatim(text: &[u8]) -> io::Result<()> {
    io::stdout().lock().write_all(text)
}

/// Prints a warning on stderr.
pub fn notice(message: &str) {
    let line = PageLine::new(Tone::Of(Severity::Warning), "warning").then(Tone::Plain, format!(": {message}"));
    let _ = anstream::stderr().write_all(text::lines(&[line]).as_bytes());
}

/// Prints a change and a yes-or-no question on stderr.
pub fn prompt(preview: &[PageLine], diff: &str, question: &str) {
    let question = text::styled(&PageLine::new(Tone::Strong, question).then(Tone::Plain, " [y/N] "));
    let _ = write!(
        anstream::stderr(),
        "{}{}\n{question}",
        text::lines(preview),
        diff::coloured(diff)
    );
}
