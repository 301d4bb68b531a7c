//! The `status` command shows where each project stands.

mod page;
mod target;

use std::path::PathBuf;

use serde_json::json;

use super::advice;
use super::session::Session;
use crate::check::{self, Request};
use crate::render::Format;
use crate::render::width::terminal_width;
use crate::report::{Failure, Finding, Report, Severity};
use crate::workflows::WORKFLOWS;
use page::StatusLayout;
use target::TargetStatus;

/// Show where each project stands, what comes next and what is wrong
///
/// Counts the evidence (summaries, ticked tasks, the tracker, tickets), and not what STATE.md claims. It finds projects
/// as `check` does, writes nothing, and exits 0 unless it could not run.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor status              This project, with a bar for each of its items
  plan-doctor status ~/src        Each project in a folder of checkouts
  plan-doctor status ~/src -v     The same, each with its items")]
pub struct StatusArguments {
    /// Where to look [default: the project's root]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &StatusArguments, session: &Session) -> Result<Report, Failure> {
    let request = Request {
        counts_progress: true,
        ..Request::new(WORKFLOWS, &arguments.paths)
    };
    let outcome = check::run(&request, &session.policy)?.folded();
    for notice in &outcome.notices {
        session.notice(notice);
    }
    let mut report = Report::default();
    // These formats are made for findings, and none would tell code scanning that every earlier alert is fixed.
    let lists_findings = matches!(session.format, Some(Format::Sarif | Format::Github));
    let mut statuses = Vec::new();
    for section in outcome.sections {
        let errors = count_of(Severity::Error, &section.findings);
        let warnings = count_of(Severity::Warning, &section.findings);
        let target = section.target.as_ref();
        for finding in section.findings {
            if lists_findings {
                let finding = advice::aimed_at(finding, target, section.home.as_deref(), &session.project);
                report.findings.push(finding);
            } else if target.is_none() && finding.is_unchecked {
                // The search could not look here, so a project may be missing from the list.
                let place = finding.location.shown(&session.project);
                session.notice(&format!("{place}: {}", finding.message));
            }
        }
        if let Some(target) = section.target {
            statuses.push(TargetStatus {
                target,
                progress: section.progress,
                errors,
                warnings,
            });
        }
    }
    let layout = StatusLayout {
        project: &session.project,
        lists_items: session.verbose || statuses.len() == 1,
        terminal: terminal_width(),
    };
    if lists_findings {
        for status in &statuses {
            let path = session.project.relative(&status.target.path);
            report
                .notes
                .push(format!("{path}: {}", layout.outlook(status).join("; ")));
        }
    } else if matches!(session.format, None | Some(Format::Text | Format::Markdown)) {
        let names = target::short_names(&statuses, &outcome.searched);
        report.text.opening = layout.lines(&statuses, &names);
    } else {
        set_fields(&mut report, &statuses, session);
    }
    Ok(report)
}

fn count_of(severity: Severity, findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.severity == severity).count()
}

/// Fills the report's `targets` and `items`, for the formats that programs read.
fn set_fields(report: &mut Report, statuses: &[TargetStatus], session: &Session) {
    let mut targets = Vec::new();
    let mut items = Vec::new();
    for status in statuses {
        let path = session.project.relative(&status.target.path);
        let progress = status.progress.as_ref();
        let next = progress.and_then(|progress| progress.next.as_ref());
        let location = next.and_then(|next| next.location.as_ref());
        targets.push(json!({
            "workflow": status.target.workflow.info.name,
            "path": path,
            "unit": progress.map(|progress| progress.unit.as_str()),
            "done": progress.map(|progress| progress.count.done),
            "total": progress.map(|progress| progress.count.total),
            "unread": progress.map(|progress| progress.count.unread),
            "next": next.map(|next| &next.id),
            "next_item": next.map(|next| &next.item),
            "next_title": next.map(|next| &next.title),
            "next_path": location.map(|location| session.project.relative(&location.path)),
            "next_line": location.map(|location| location.line),
            "next_note": next.map(|next| &next.note),
            "earlier_open": next.map(|next| next.earlier_open),
            "errors": status.errors,
            "warnings": status.warnings,
        }));
        let Some(progress) = progress else { continue };
        for (item, parts) in &progress.items {
            items.push(json!({
                "target": path, "id": item.id, "title": item.name, "state": item.state.as_str(),
                "done": parts.done, "total": parts.total, "note": item.note.as_ref().map(|note| &note.text),
            }));
        }
    }
    report.set("targets", targets);
    report.set("items", items);
}
