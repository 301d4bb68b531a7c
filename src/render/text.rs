//! The report for people, in the manner of rustc.

use std::collections::HashMap;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::safe;
use crate::disk::Project;
use crate::report::text::{FindingsLayout, Line, Tone, counted};
use crate::report::{Failure, Finding, Location, Report, Severity, worst_first};

const SHOWN_PER_RULE: usize = 5;

pub fn report(report: &Report, project: &Project, verbose: bool) -> String {
    let page = &report.text;
    let mut paragraphs = vec![lines(&page.opening)];
    match &page.layout {
        FindingsLayout::WhenVerbose if !verbose => {}
        FindingsLayout::Whole | FindingsLayout::WhenVerbose => {
            paragraphs.extend(listing(&worst_first(&report.findings), project, verbose, diagnostic))
        }
        FindingsLayout::Sections(sections) => {
            let mut rest = report.findings.as_slice();
            for (heading, count) in sections {
                let (findings, after) = rest.split_at((*count).min(rest.len()));
                let ordered = worst_first(findings);
                let in_full = ordered.partition_point(|finding| verbose || finding.severity > Severity::Info);
                paragraphs.push(lines(heading.as_slice()));
                paragraphs.extend(listing(&ordered[..in_full], project, verbose, diagnostic));
                paragraphs.push(listing(&ordered[in_full..], project, verbose, one_line).concat());
                rest = after;
            }
        }
    }
    paragraphs.extend(page.diff.as_deref().map(diff));
    let ignored = format!("{} ignored by the configuration", counted(report.ignored, "finding"));
    let ignored = (report.ignored > 0).then(|| Line::new(Tone::Faint, ignored));
    paragraphs.push(lines(ignored.as_slice()) + &lines(&page.closing));
    paragraphs.extend(report.refusal.as_ref().map(failure));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

pub fn failure(failure: &Failure) -> String {
    let code = Line::new(Tone::Of(Severity::Error), format!("error[{}]", failure.code));
    lines(&[code.then(Tone::Plain, format!(": {}", failure.message))])
}

pub fn lines(lines: &[Line]) -> String {
    lines.iter().map(|line| styled(line) + "\n").collect()
}

pub fn styled(line: &Line) -> String {
    let mut at_start = true;
    let spans = line.0.iter().map(|(tone, text)| {
        let safe = if at_start { safe::line_start(text) } else { safe::inline(text) };
        at_start &= text.trim().is_empty();
        paint(style(*tone), &safe)
    });
    spans.collect()
}

pub fn diff(diff: &str) -> String {
    let coloured = diff.lines().map(|line| {
        let style = match line.as_bytes() {
            _ if line.starts_with("--- a/") || line.starts_with("+++ b/") => Style::new().bold(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        paint(style, &safe::line_start(line)) + "\n"
    });
    coloured.collect()
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default().bold(),
        Tone::Of(Severity::Error) => AnsiColor::BrightRed.on_default().bold(),
        Tone::Of(Severity::Warning) => AnsiColor::Yellow.on_default().bold(),
        Tone::Of(Severity::Info) => AnsiColor::BrightBlue.on_default().bold(),
    }
}

/// Each finding as `show` has it; past a few of one rule, the rest fold into a count.
fn listing(
    findings: &[&Finding],
    project: &Project,
    verbose: bool,
    show: fn(&Finding, &Project) -> String,
) -> Vec<String> {
    let mut totals: HashMap<&str, usize> = HashMap::new();
    for finding in findings.iter() {
        *totals.entry(finding.rule.id).or_default() += 1;
    }
    let mut shown: HashMap<&str, usize> = HashMap::new();
    let mut paragraphs = Vec::new();
    for finding in findings {
        let id = finding.rule.id;
        let seen = shown.entry(id).or_default();
        *seen += 1;
        if verbose || *seen <= SHOWN_PER_RULE {
            paragraphs.push(show(finding, project));
        }
        if !verbose && *seen == SHOWN_PER_RULE && totals[id] > SHOWN_PER_RULE {
            let folded = format!("... and {} more of {id}; --verbose shows them all", totals[id] - SHOWN_PER_RULE);
            paragraphs.push(lines(&[Line::new(Tone::Faint, folded)]));
        }
    }
    paragraphs
}

fn one_line(finding: &Finding, project: &Project) -> String {
    let title = Line::new(Tone::Of(finding.severity), format!("{}[{}]", finding.severity.as_str(), finding.rule.id));
    let place = format!(" ({})", finding.location.shown(project));
    lines(&[title.then(Tone::Plain, format!(": {}", finding.message)).then(Tone::Faint, place)])
}

fn diagnostic(finding: &Finding, project: &Project) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let related = finding
        .related
        .iter()
        .flat_map(|(location, label)| place(location, Some(label), AnnotationKind::Context, project));
    let group = Group::with_title(level.primary_title(safe::inline(&finding.message)).id(finding.rule.id))
        .elements(place(&finding.location, finding.label.as_deref(), AnnotationKind::Primary, project))
        .elements(related)
        .element(Level::HELP.with_name("fix").message(safe::inline(&finding.advice)));
    let rendered = Renderer::styled().render(&[group]);
    // With no source line there is no gutter, and the rest would start at the margin.
    let has_gutter =
        finding.location.excerpt.is_some() || finding.related.iter().any(|(place, _)| place.excerpt.is_some());
    (if has_gutter { rendered } else { rendered.replace('\n', "\n ") }) + "\n"
}

fn place(location: &Location, label: Option<&str>, kind: AnnotationKind, project: &Project) -> Vec<Element<'static>> {
    let label = label.map(safe::inline);
    let (Some(line), Some(excerpt)) = (location.line, &location.excerpt) else {
        let path = safe::inline(&location.shown(project));
        return match (kind, label) {
            (AnnotationKind::Primary, _) | (_, None) => vec![Origin::path(path).into()],
            (_, Some(label)) => vec![Level::NOTE.message(format!("{label}: {path}")).into()],
        };
    };
    let path = safe::inline(&project.relative(&location.path));
    let width = |end: usize| safe::inline(&excerpt.text[..end]).len();
    let marked = kind.span(width(excerpt.marked.start)..width(excerpt.marked.end)).label(label);
    vec![Snippet::source(safe::inline(&excerpt.text)).line_start(line).path(path).annotation(marked).into()]
}
