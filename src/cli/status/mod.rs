//! `status`: where each project stands.

mod names;
mod page;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::advice;
use super::session::Session;
use crate::check::{self, Request, Survey, Target};
use crate::progress::Overview;
use crate::render::Format;
use crate::render::width::terminal_width;
use crate::report::{Failure, Report, Severity};
use crate::workflows::{self, WORKFLOWS};

/// Show where each project stands, what comes next and what is wrong
///
/// Counts the evidence (summaries, ticked tasks, the tracker, tickets), and not what STATE.md claims. It finds projects
/// as `check` does, writes nothing, and exits 0 unless it could not run.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor status              This project, with a bar for each phase, feature, epic or lane
  plan-doctor status ~/src        A line for each project in a folder of checkouts
  plan-doctor status ~/src -v     The same, each with its items")]
pub struct Arguments {
    /// Where to look [default: the project's root]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

struct Standing {
    target: Target,
    checkout: Option<PathBuf>,
    progress: Option<Overview>,
    errors: usize,
    warnings: usize,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let request = Request {
        counts_progress: true,
        ..Request::new(WORKFLOWS, &arguments.paths)
    };
    let Survey {
        searched,
        standings: sections,
        notices,
    } = check::survey(&request, &session.policy, &workflows::rules())?;
    for notice in &notices {
        session.notice(notice);
    }
    let mut report = Report::default();
    // These formats hold only findings, and none would tell code scanning that every earlier alert is fixed.
    if matches!(session.format, Some(Format::Sarif | Format::Github)) {
        for (_, section) in sections {
            for finding in section.findings {
                report.findings.push(advice::aimed_at(
                    finding,
                    section.target.as_ref(),
                    section.home.as_deref(),
                    &session.project,
                ));
            }
        }
        return Ok(report);
    }

    let mut standings = Vec::new();
    for (checkout, section) in sections {
        let [errors, warnings] = [Severity::Error, Severity::Warning].map(|severity| {
            section
                .findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count()
        });
        if let Some(target) = section.target {
            standings.push(Standing {
                target,
                checkout,
                progress: section.progress,
                errors,
                warnings,
            });
        }
    }

    if matches!(session.format, None | Some(Format::Text | Format::Markdown)) {
        let names = names::of(&standings, &searched);
        report.text.opening = page::lines(&standings, &names, session.verbose, terminal_width());
        return Ok(report);
    }
    let (mut targets, mut items) = (Vec::new(), Vec::new());
    for standing in &standings {
        let path = session.project.relative(&standing.target.path);
        for item in standing.progress.iter().flat_map(|progress| &progress.items) {
            items.push(json!({
                "target": path, "id": item.id, "title": item.title, "state": item.state.as_str(),
                "done": item.parts.done, "total": item.parts.total,
            }));
        }
        targets.push(fields(standing, &path));
    }
    report.set("targets", targets);
    report.set("items", items);
    Ok(report)
}

fn fields(standing: &Standing, path: &str) -> Value {
    let progress = standing.progress.as_ref();
    json!({
        "workflow": standing.target.workflow.about.name,
        "path": path,
        "unit": progress.map(|progress| progress.unit),
        "done": progress.map(|progress| progress.tally.done),
        "total": progress.map(|progress| progress.tally.total),
        "next": progress.and_then(|progress| Some(&progress.next.as_ref()?.id)),
        "errors": standing.errors,
        "warnings": standing.warnings,
    })
}
