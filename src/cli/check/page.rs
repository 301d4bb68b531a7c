//! The text of `check`: a line for each target, the findings by target, and a verdict.

use crate::check::{Counts, Section};
use crate::cli::session::Session;
use crate::policy::baseline;
use crate::report::Severity;
use crate::report::text::{FindingsLayout, Line, Page, Tone, agree, counted, tally};

/// With more targets than this, the clean ones fold into a count.
const CLEAN_TARGETS_LISTED: usize = 12;
const PATH_COLUMN: usize = 48;

pub fn page(sections: &[Section], counts: &Counts, wrote_baseline: bool, session: &Session) -> Page {
    let targets = sections.iter().filter(|section| section.target.is_some()).count();
    if wrote_baseline {
        let line = format!(
            "Recorded {} of {} in {}.",
            counted(counts.baselined, "finding"),
            counted(targets, "target"),
            baseline::FILE_NAME
        );
        let mut closing = vec![Line::plain(line), Line::plain("Commit it, and `check` will report only new findings.")];
        let left: usize = sections.iter().map(|section| section.findings.len()).sum();
        if left > 0 {
            let left = counted(left, "finding");
            let line = format!("Not recorded: {left} above, as what could not be checked is never accepted.");
            closing.push(Line::new(Tone::Of(Severity::Warning), line));
        }
        return Page { closing, ..Page::default() };
    }
    let with_findings = sections.iter().filter(|section| !section.findings.is_empty());
    let headings =
        with_findings.map(|section| ((targets > 1).then(|| heading(section, session)), section.findings.len()));
    Page {
        opening: table(sections, targets, session),
        layout: FindingsLayout::Sections(headings.collect()),
        diff: None,
        closing: closing(sections, targets, counts),
    }
}

fn table(sections: &[Section], targets: usize, session: &Session) -> Vec<Line> {
    let is_listed =
        |section: &&Section| session.verbose || targets <= CLEAN_TARGETS_LISTED || !section.findings.is_empty();
    let rows: Vec<_> = sections
        .iter()
        .filter(is_listed)
        .filter_map(|section| {
            section.target.as_ref().map(|target| (section, target, session.project.relative(&target.path)))
        })
        .collect();
    let width = rows.iter().map(|(_, _, path)| path.chars().count()).max().unwrap_or(0).min(PATH_COLUMN);
    let folded = targets - rows.len();
    let lines = rows.into_iter().map(|(section, target, path)| {
        let (tone, status) = match section.findings.iter().map(|finding| finding.severity).max() {
            _ if section.failed() => (Tone::Of(Severity::Error), "[FAIL]"),
            Some(Severity::Error | Severity::Warning) => (Tone::Of(Severity::Warning), "[WARN]"),
            Some(Severity::Info) => (Tone::Of(Severity::Info), "[INFO]"),
            None => (Tone::Good, "[PASS]"),
        };
        let row = format!("  {:8}  {path:width$}  {}", target.workflow.about.name, tally(&section.findings));
        Line::new(tone, status).then(Tone::Plain, row)
    });
    let folded = (folded > 0).then(|| {
        Line::new(Tone::Good, "[PASS]").then(Tone::Plain, format!("  {} with no findings", counted(folded, "target")))
    });
    lines.chain(folded).collect()
}

fn heading(section: &Section, session: &Session) -> Line {
    let title = match &section.target {
        Some(target) => format!("{} ({})", session.project.relative(&target.path), target.workflow.about.name),
        None => "the project as a whole".to_owned(),
    };
    Line::new(Tone::Strong, format!("== {title} =="))
}

fn closing(sections: &[Section], targets: usize, counts: &Counts) -> Vec<Line> {
    let findings = || sections.iter().flat_map(|section| &section.findings);
    let mut lines = Vec::new();
    if counts.preexisting > 0 {
        lines.push(Line::new(
            Tone::Faint,
            format!("{} already there where this branch began", counted(counts.preexisting, "finding")),
        ));
    }
    if counts.baselined > 0 {
        lines.push(Line::new(
            Tone::Faint,
            format!("{} in the baseline; --no-baseline shows all", counted(counts.baselined, "finding")),
        ));
    }
    if counts.mended > 0 {
        let (faults, are) = (counted(counts.mended, "fault"), agree(counts.mended, "is", "are"));
        let line =
            format!("{faults} in the baseline {are} gone, and would pass again; --write-baseline drops such entries");
        lines.push(Line::new(Tone::Faint, line));
    }
    let verdict = if sections.iter().any(Section::failed) {
        Line::new(Tone::Of(Severity::Error), "CHECK FAILED")
    } else {
        Line::new(Tone::Good, "CHECK PASSED")
    };
    let fixable = findings().filter(|finding| finding.is_fixable()).count();
    let fixable = if fixable > 0 { format!("; plan-doctor can repair {fixable}") } else { String::new() };
    lines
        .push(verdict.then(Tone::Plain, format!(": {} in {}{fixable}", tally(findings()), counted(targets, "target"))));
    lines
}
