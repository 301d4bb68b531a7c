//! The text of `check`: a line for each target, the findings by target, and a verdict.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::base::is_removal;
use crate::check::{CheckSection, Counts, Request, starting_point};
use crate::cli::session::Session;
use crate::policy::baseline;
use crate::process::shell;
use crate::render::width;
use crate::repair::{Grade, WriteScope};
use crate::report::text::{FindingsLayout, Page, PageLine, PageTable, Tone, agree, counted, tally};
use crate::report::{Finding, Severity, count_fixable};
use crate::work::PlanChanges;

/// With more targets than this, the clean ones fold into a count.
const CLEAN_TARGETS_LISTED: usize = 12;
const PATH_COLUMN: usize = 48;

/// Builds the text of `--write-baseline`. `left` counts the findings that could not be recorded.
pub fn baseline_page(targets: usize, recorded: usize, left: usize) -> Page {
    let line = format!(
        "Recorded {} of {} in {}.",
        counted(recorded, "finding"),
        counted(targets, "target"),
        baseline::FILE_NAME
    );
    let mut closing = vec![
        PageLine::plain(line),
        PageLine::plain("Commit it, and `check` will report only new findings."),
    ];
    if left > 0 {
        let left = counted(left, "finding");
        let line = format!("Not recorded: {left} above, as what could not be checked is never accepted.");
        closing.push(PageLine::new(Tone::Of(Severity::Warning), line));
    }
    Page {
        closing,
        ..Page::default()
    }
}

pub fn page(sections: &[CheckSection], counts: &Counts, request: &Request, session: &Session) -> Page {
    let targets = sections.iter().filter(|section| section.target.is_some()).count();
    let with_findings = sections.iter().filter(|section| !section.findings.is_empty());
    let headings =
        with_findings.map(|section| ((targets > 1).then(|| heading(section, session)), section.findings.len()));
    let rows = rows(sections, targets, session);
    let mut last_lines = plan_changes(sections, session);
    last_lines.extend(closing(
        sections,
        targets,
        counts,
        &fix_command(sections, request, session),
    ));
    Page {
        opening: lines(&rows, targets),
        table: Some(table(&rows, targets)),
        layout: FindingsLayout::Sections(headings.collect()),
        diff: None,
        closing: last_lines,
    }
}

/// One target in the opening.
struct TargetSummary {
    tone: Tone,
    status: &'static str,
    workflow: &'static str,
    path: String,
    tally: String,
}

fn rows(sections: &[CheckSection], targets: usize, session: &Session) -> Vec<TargetSummary> {
    let lists_clean = session.verbose || targets <= CLEAN_TARGETS_LISTED;
    let mut rows = Vec::new();
    for section in sections {
        if !lists_clean && section.findings.is_empty() {
            continue;
        }
        let Some(target) = &section.target else { continue };
        let (tone, status) = match section.findings.iter().map(|finding| finding.severity).max() {
            _ if section.failed() => (Tone::Of(Severity::Error), "FAIL"),
            Some(Severity::Error | Severity::Warning) => (Tone::Of(Severity::Warning), "WARN"),
            Some(Severity::Info) => (Tone::Of(Severity::Info), "INFO"),
            None => (Tone::Good, "PASS"),
        };
        rows.push(TargetSummary {
            tone,
            status,
            workflow: target.workflow.info.name,
            path: session.project.relative(&target.path),
            tally: tally(&section.findings),
        });
    }
    rows
}

fn lines(rows: &[TargetSummary], targets: usize) -> Vec<PageLine> {
    let widest = rows.iter().map(|row| width::of(&row.path)).max();
    let columns = widest.unwrap_or(0).min(PATH_COLUMN);
    let mut lines = Vec::new();
    for row in rows {
        let padding = " ".repeat(columns.saturating_sub(width::of(&row.path)));
        let rest = format!("  {:8}  {}{padding}  {}", row.workflow, row.path, row.tally);
        lines.push(PageLine::new(row.tone, format!("[{}]", row.status)).then(Tone::Plain, rest));
    }
    if targets > rows.len() {
        let rest = format!("  {} with no findings", counted(targets - rows.len(), "target"));
        lines.push(PageLine::new(Tone::Good, "[PASS]").then(Tone::Plain, rest));
    }
    lines
}

fn table(rows: &[TargetSummary], targets: usize) -> PageTable {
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

fn heading(section: &CheckSection, session: &Session) -> PageLine {
    let title = match &section.target {
        Some(target) => format!(
            "{} ({})",
            session.project.relative(&target.path),
            target.workflow.info.name
        ),
        None => "the project as a whole".to_owned(),
    };
    PageLine::new(Tone::Strong, format!("== {title} =="))
}

/// Under `--base`, says in a line for each target what the change did to its items.
fn plan_changes(sections: &[CheckSection], session: &Session) -> Vec<PageLine> {
    let mut lines = Vec::new();
    for section in sections {
        if let Some(target) = &section.target
            && let Some(words) = section.changes.and_then(PlanChanges::in_words)
        {
            let path = session.project.relative(&target.path);
            lines.push(PageLine::plain(format!("Changes to {path}: {words}")));
        }
    }
    let mut changes = sections.iter().filter_map(|section| section.changes);
    // A lost document changes no count, and to say so would make its finding look false.
    let has_loss = sections.iter().flat_map(|section| &section.findings).any(is_removal);
    if lines.is_empty() && !has_loss && changes.any(|changes| changes.kind.is_some()) {
        lines.push(PageLine::new(
            Tone::Faint,
            "No work was added, finished, reopened or removed",
        ));
    }
    lines
}

/// Says what was left out, and then gives the verdict.
fn closing(sections: &[CheckSection], targets: usize, counts: &Counts, fix_command: &str) -> Vec<PageLine> {
    let mut notes = Vec::new();
    if counts.preexisting > 0 {
        let findings = counted(counts.preexisting, "finding");
        notes.push(format!(
            "{findings} already there in the base; `plan-doctor check` shows all"
        ));
    }
    if counts.baselined > 0 {
        let findings = counted(counts.baselined, "finding");
        notes.push(format!("{findings} in the baseline; --no-baseline shows all"));
    }
    if counts.mended > 0 {
        let faults = counted(counts.mended, "fault");
        let are = agree(counts.mended, "is", "are");
        let mut note = format!("{faults} in the baseline {are} gone, and would pass again; ");
        // Writing the baseline now would accept the new findings too.
        if sections.iter().any(|section| !section.findings.is_empty()) {
            note += "once the findings above are fixed, ";
        }
        notes.push(note + "--write-baseline drops such entries");
    }
    let mut lines: Vec<PageLine> = notes.into_iter().map(|note| PageLine::new(Tone::Faint, note)).collect();
    lines.push(verdict(sections, targets, fix_command));
    lines
}

fn verdict(sections: &[CheckSection], targets: usize, fix_command: &str) -> PageLine {
    let findings = || sections.iter().flat_map(|section| &section.findings);
    let mut summary = format!(": {} in {}", tally(findings()), counted(targets, "target"));
    let worst = findings().map(|finding| finding.severity).max();
    let verdict = if sections.iter().any(CheckSection::failed) {
        PageLine::new(Tone::Of(Severity::Error), "CHECK FAILED")
    } else if let Some(worst @ (Severity::Warning | Severity::Error)) = worst {
        summary += &format!("; `--fail-on {worst}` would fail it");
        PageLine::new(Tone::Of(Severity::Warning), "CHECK PASSED")
    } else {
        PageLine::new(Tone::Good, "CHECK PASSED")
    };
    let sure = count_fixable(findings(), Grade::Sure);
    summary += &match (sure, count_fixable(findings(), Grade::Likely)) {
        (0, 0) => String::new(),
        (_, 0) => format!("; `{fix_command}` can repair {sure}"),
        (0, likely) => format!("; `{fix_command} --likely` can repair {likely}"),
        (_, likely) => format!("; `{fix_command}` can repair {sure}, and {likely} more with --likely"),
    };
    verdict.then(Tone::Plain, summary)
}

/// The paths that were checked, widened where a repair lies outside them: `check` of one file covers its whole target.
fn paths_to_repair(sections: &[CheckSection], request: &Request, session: &Session) -> Vec<PathBuf> {
    let project = &session.project;
    let mut paths = Vec::new();
    for typed in request.paths {
        paths.push(starting_point(typed, project, request.workflows));
    }
    if paths.is_empty() {
        paths.push(project.root().to_owned());
    }
    let scope = WriteScope::new(&paths, &session.policy);
    for section in sections {
        let Some(home) = &section.home else { continue };
        let mut files: Vec<_> = section.findings.iter().flat_map(Finding::fixed_files).collect();
        files.dedup();
        if files.iter().any(|file| !scope.names(file, home)) {
            paths.retain(|path| !path.starts_with(home));
            paths.push(home.clone());
        }
    }
    paths
}

/// The command that repairs what this run found, from the directory that the user stands in.
fn fix_command(sections: &[CheckSection], request: &Request, session: &Session) -> String {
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
    let quoted: Vec<_> = words.iter().map(|word| shell::quote(word)).collect();
    quoted.join(" ")
}
