//! The text of `check`: a line for each target, the findings by target, and a verdict.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::check::{Counts, Request, Section, starting_point};
use crate::cli::session::Session;
use crate::policy::baseline;
use crate::process::shell;
use crate::render::width;
use crate::repair::WriteScope;
use crate::report::Severity;
use crate::report::text::{FindingsLayout, Line, Page, PageTable, Tone, agree, counted, tally};

/// With more targets than this, the clean ones fold into a count.
const CLEAN_TARGETS_LISTED: usize = 12;
const PATH_COLUMN: usize = 48;

/// `left` findings could not be recorded.
pub fn of_baseline(targets: usize, recorded: usize, left: usize) -> Page {
    let line = format!(
        "Recorded {} of {} in {}.",
        counted(recorded, "finding"),
        counted(targets, "target"),
        baseline::FILE_NAME
    );
    let mut closing = vec![
        Line::plain(line),
        Line::plain("Commit it, and `check` will report only new findings."),
    ];
    if left > 0 {
        let left = counted(left, "finding");
        let line = format!("Not recorded: {left} above, as what could not be checked is never accepted.");
        closing.push(Line::new(Tone::Of(Severity::Warning), line));
    }
    Page {
        closing,
        ..Page::default()
    }
}

pub fn page(sections: &[Section], counts: &Counts, request: &Request, session: &Session) -> Page {
    let targets = sections.iter().filter(|section| section.target.is_some()).count();
    let with_findings = sections.iter().filter(|section| !section.findings.is_empty());
    let headings =
        with_findings.map(|section| ((targets > 1).then(|| heading(section, session)), section.findings.len()));
    let rows = rows(sections, targets, session);
    Page {
        opening: lines(&rows, targets),
        table: Some(table(&rows, targets)),
        layout: FindingsLayout::Sections(headings.collect()),
        diff: None,
        closing: closing(sections, targets, counts, &fix_command(sections, request, session)),
    }
}

/// One target in the opening.
struct Row {
    tone: Tone,
    status: &'static str,
    workflow: &'static str,
    path: String,
    tally: String,
}

fn rows(sections: &[Section], targets: usize, session: &Session) -> Vec<Row> {
    let lists_clean = session.verbose || targets <= CLEAN_TARGETS_LISTED;
    let mut rows = Vec::new();
    for section in sections
        .iter()
        .filter(|section| lists_clean || !section.findings.is_empty())
    {
        let Some(target) = &section.target else { continue };
        let (tone, status) = match section.findings.iter().map(|finding| finding.severity).max() {
            _ if section.failed() => (Tone::Of(Severity::Error), "FAIL"),
            Some(Severity::Error | Severity::Warning) => (Tone::Of(Severity::Warning), "WARN"),
            Some(Severity::Info) => (Tone::Of(Severity::Info), "INFO"),
            None => (Tone::Good, "PASS"),
        };
        let (workflow, path) = (target.workflow.info.name, session.project.relative(&target.path));
        rows.push(Row {
            tone,
            status,
            workflow,
            path,
            tally: tally(&section.findings),
        });
    }
    rows
}

fn lines(rows: &[Row], targets: usize) -> Vec<Line> {
    let columns = rows
        .iter()
        .map(|row| width::of(&row.path))
        .max()
        .unwrap_or(0)
        .min(PATH_COLUMN);
    let mut lines = Vec::new();
    for Row {
        tone,
        status,
        workflow,
        path,
        tally,
    } in rows
    {
        let padding = " ".repeat(columns.saturating_sub(width::of(path)));
        let rest = format!("  {workflow:8}  {path}{padding}  {tally}");
        lines.push(Line::new(*tone, format!("[{status}]")).then(Tone::Plain, rest));
    }
    if targets > rows.len() {
        let rest = format!("  {} with no findings", counted(targets - rows.len(), "target"));
        lines.push(Line::new(Tone::Good, "[PASS]").then(Tone::Plain, rest));
    }
    lines
}

fn table(rows: &[Row], targets: usize) -> PageTable {
    let mut table = PageTable {
        header: &["Status", "Workflow", "Target", "Findings"],
        rows: Vec::new(),
    };
    for row in rows {
        table.rows.push(vec![
            row.status.into(),
            row.workflow.into(),
            row.path.clone(),
            row.tally.clone(),
        ]);
    }
    if targets > rows.len() {
        let folded = counted(targets - rows.len(), "target");
        table
            .rows
            .push(vec!["PASS".into(), String::new(), folded, "no findings".into()]);
    }
    table
}

fn heading(section: &Section, session: &Session) -> Line {
    let title = match &section.target {
        Some(target) => format!(
            "{} ({})",
            session.project.relative(&target.path),
            target.workflow.info.name
        ),
        None => "the project as a whole".to_owned(),
    };
    Line::new(Tone::Strong, format!("== {title} =="))
}

fn closing(sections: &[Section], targets: usize, counts: &Counts, fix_command: &str) -> Vec<Line> {
    let findings = || sections.iter().flat_map(|section| &section.findings);
    let mut lines = Vec::new();
    if counts.preexisting > 0 {
        lines.push(Line::new(
            Tone::Faint,
            format!(
                "{} already there in the base; `plan-doctor check` shows all",
                counted(counts.preexisting, "finding")
            ),
        ));
    }
    if counts.baselined > 0 {
        lines.push(Line::new(
            Tone::Faint,
            format!(
                "{} in the baseline; --no-baseline shows all",
                counted(counts.baselined, "finding")
            ),
        ));
    }
    if counts.mended > 0 {
        let (faults, are) = (counted(counts.mended, "fault"), agree(counts.mended, "is", "are"));
        // Writing it now would accept the new findings too.
        let when = if findings().next().is_some() {
            "once the findings above are fixed, "
        } else {
            ""
        };
        let line = format!(
            "{faults} in the baseline {are} gone, and would pass again; {when}--write-baseline drops such entries"
        );
        lines.push(Line::new(Tone::Faint, line));
    }
    let has_failed = sections.iter().any(Section::failed);
    let worst = findings()
        .map(|finding| finding.severity)
        .max()
        .filter(|worst| *worst > Severity::Info);
    let (verdict, hint) = match worst {
        _ if has_failed => (Line::new(Tone::Of(Severity::Error), "CHECK FAILED"), String::new()),
        Some(worst) => (
            Line::new(Tone::Of(Severity::Warning), "CHECK PASSED"),
            format!("; `--fail-on {worst}` would fail it"),
        ),
        None => (Line::new(Tone::Good, "CHECK PASSED"), String::new()),
    };
    let fixable = findings().filter(|finding| finding.is_fixable()).count();
    let repair = if fixable > 0 {
        format!("; `{fix_command}` can repair {fixable}")
    } else {
        String::new()
    };
    let summary = format!(
        ": {} in {}{hint}{repair}",
        tally(findings()),
        counted(targets, "target")
    );
    lines.push(verdict.then(Tone::Plain, summary));
    lines
}

/// The paths that were checked, widened where a repair lies outside them: `check` of one file covers its whole target.
fn paths_to_repair(sections: &[Section], request: &Request, session: &Session) -> Vec<PathBuf> {
    let project = &session.project;
    let mut paths: Vec<PathBuf> = request
        .paths
        .iter()
        .map(|path| starting_point(path, project, request.workflows))
        .collect();
    if paths.is_empty() {
        paths.push(project.root().to_owned());
    }
    let scope = WriteScope::new(&paths, &session.policy);
    for section in sections {
        let Some(home) = &section.home else { continue };
        let mut files: Vec<_> = section
            .findings
            .iter()
            .flat_map(|finding| finding.fixed_files())
            .collect();
        files.dedup();
        if files.iter().any(|file| !scope.names(file, home)) {
            paths.retain(|path| !path.starts_with(home));
            paths.push(home.clone());
        }
    }
    paths
}

/// The command that repairs what this run found, from the directory that the user stands in.
fn fix_command(sections: &[Section], request: &Request, session: &Session) -> String {
    let project = &session.project;
    let mut words = vec!["plan-doctor".to_owned()];
    if let Some(directory) = &session.entered {
        words.extend(["-C".to_owned(), directory.to_string_lossy().into_owned()]);
    }
    words.push("fix".to_owned());
    for path in paths_to_repair(sections, request, session) {
        words.push(project.typed(&path));
    }
    if let Some(profile) = request.profile.and_then(|profile| profile.to_possible_value()) {
        words.extend(["--profile".to_owned(), profile.get_name().to_owned()]);
    }
    if let Some(config) = &session.config {
        words.extend(["--config".to_owned(), project.typed(&project.resolve(config))]);
    }
    words
        .iter()
        .map(|word| shell::quote(word))
        .collect::<Vec<_>>()
        .join(" ")
}
