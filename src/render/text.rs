//! The report for people, in the manner of rustc.

use std::collections::HashMap;
use std::sync::LazyLock;

use annotate_snippets::renderer::DEFAULT_TERM_WIDTH;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::{diff, safe, width};
use crate::disk::Project;
use crate::report::text::{FindingsLayout, PageLine, Tone, counted};
use crate::report::{Failure, Finding, Location, Report, Severity, long_list, worst_first};

const SHOWN_PER_RULE: usize = 5;
/// A longer list is for the JSON report.
const LONGEST_LIST: usize = 200;
/// What a line that runs on is indented by, beyond its own indentation.
const HANGING: usize = 4;
/// Room for the line numbers beside the source, and for `= note: `.
const GUTTER: usize = 16;

/// Text is wrapped only for a terminal, so that a pipe or a log gets one line for each thing.
static COLUMNS: LazyLock<Option<usize>> = LazyLock::new(width::terminal_width);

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
    paragraphs.extend(page.diff.as_deref().map(diff::coloured));
    let mut closing = String::new();
    if report.ignored > 0 {
        let ignored = format!("{} ignored by the configuration", counted(report.ignored, "finding"));
        closing = lines(&[PageLine::new(Tone::Faint, ignored)]);
    }
    paragraphs.push(closing + &lines(&page.closing));
    paragraphs.extend(report.refusal.as_ref().map(failure));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

pub fn failure(failure: &Failure) -> String {
    let code = PageLine::new(Tone::Of(Severity::Error), format!("error[{}]", failure.code));
    lines(&[code.then(Tone::Plain, format!(": {}", failure.message))])
}

pub fn lines(lines: &[PageLine]) -> String {
    lines
        .iter()
        .flat_map(wrapped_line)
        .map(|line| styled(&line) + "\n")
        .collect()
}

fn wrapped_line(line: &PageLine) -> Vec<PageLine> {
    let Some(columns) = *COLUMNS else {
        return vec![line.clone()];
    };
    let full_text = line.text();
    let indent = (full_text.len() - full_text.trim_start_matches(' ').len() + HANGING).min(columns / 2);
    let mut lines = Vec::new();
    for piece in width::wrapped(&full_text, columns, columns - indent) {
        let mut part = if lines.is_empty() {
            PageLine::default()
        } else {
            PageLine::plain(" ".repeat(indent))
        };
        let mut start = 0;
        for (tone, text) in &line.0 {
            let shared = piece.start.max(start)..piece.end.min(start + text.len());
            if !shared.is_empty() {
                part = part.then(*tone, &full_text[shared]);
            }
            start += text.len();
        }
        lines.push(part);
    }
    lines
}

/// Makes text safe and wraps it, for a place that has `taken` columns before it.
fn wrapped_text(text: &str, taken: usize) -> String {
    let text = safe::inline(text);
    let Some(columns) = *COLUMNS else { return text };
    let room = columns.saturating_sub(taken).max(columns / 3);
    let pieces: Vec<String> = width::wrapped(&text, room, room)
        .into_iter()
        .map(|piece| safe::line_start(&text[piece]))
        .collect();
    pieces.join("\n")
}

pub fn styled(line: &PageLine) -> String {
    let mut at_start = true;
    let spans = line.0.iter().map(|(tone, text)| {
        let safe = if at_start {
            safe::line_start(text)
        } else {
            safe::inline(text)
        };
        at_start &= text.trim().is_empty();
        paint(style(*tone), &safe)
    });
    spans.collect()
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

/// Renders each finding with `show`. Past a few of one rule, the rest fold into a count.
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
            let folded = format!(
                "... and {} more of {id}; --verbose shows them all",
                totals[id] - SHOWN_PER_RULE
            );
            paragraphs.push(lines(&[PageLine::new(Tone::Faint, folded)]));
        }
    }
    paragraphs
}

fn one_line(finding: &Finding, project: &Project) -> String {
    let title = PageLine::new(
        Tone::Of(finding.severity),
        format!("{}[{}]", finding.severity.as_str(), finding.rule.id),
    );
    let place = format!(" ({})", finding.location.shown(project));
    lines(&[title
        .then(Tone::Plain, format!(": {}", finding.message))
        .then(Tone::Faint, place)])
}

fn diagnostic(finding: &Finding, project: &Project) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let lead = format!("{}[{}]: ", finding.severity, finding.rule.id).len();
    let title = wrapped_text(&finding.message, lead);
    let label = finding.label.as_deref();
    let mut elements = place(&finding.location, label, AnnotationKind::Primary, project);
    for (location, label) in &finding.related {
        elements.extend(place(location, Some(label), AnnotationKind::Context, project));
    }
    elements.extend(whole_list(finding));
    let advice = wrapped_text(&finding.advice.to_string(), GUTTER);
    elements.push(Level::HELP.with_name("fix").message(advice).into());
    let group = Group::with_title(level.primary_title(&title).id(finding.rule.id)).elements(elements);
    let rendered = Renderer::styled()
        .term_width(COLUMNS.unwrap_or(DEFAULT_TERM_WIDTH))
        .render(&[group]);
    // With no source line there is no gutter, and the rest would start at the margin.
    let has_gutter =
        finding.location.excerpt.is_some() || finding.related.iter().any(|(place, _)| place.excerpt.is_some());
    let mut text = String::new();
    for (index, line) in rendered.lines().enumerate() {
        let indent = if has_gutter || index < title.lines().count() {
            ""
        } else {
            " "
        };
        text += &format!("{indent}{line}\n");
    }
    text
}

/// The advice for a list is about each of its members, and the message names only the first few.
fn whole_list(finding: &Finding) -> Option<Element<'static>> {
    let (plural, names) = long_list(finding).filter(|(_, names)| names.len() <= LONGEST_LIST)?;
    Some(note(&format!("the {plural} are {}", names.join(", "))))
}

fn note(text: &str) -> Element<'static> {
    Level::NOTE.message(wrapped_text(text, GUTTER)).into()
}

/// Shows a location: its source line with the label, or only its path if it has no line.
fn place(location: &Location, label: Option<&str>, kind: AnnotationKind, project: &Project) -> Vec<Element<'static>> {
    let mut label = label.map(safe::inline);
    let Some((line, excerpt)) = location.line.zip(location.excerpt.as_ref()) else {
        let path = safe::inline(&location.shown(project));
        return match (kind, label) {
            (AnnotationKind::Primary, _) | (_, None) => vec![Origin::path(path).into()],
            (_, Some(label)) => vec![note(&format!("{label}: {path}"))],
        };
    };
    let before_mark = safe::inline(&excerpt.text[..excerpt.marked.start]);
    let through_mark = safe::inline(&excerpt.text[..excerpt.marked.end]);
    // A label stands after its mark and cannot be broken there, so one that is too long becomes a note.
    let room = COLUMNS.map(|columns| columns.saturating_sub(GUTTER / 2 + width::of(&through_mark)));
    let long_label = label.take_if(|label| room.is_some_and(|room| width::of(label) > room));
    let snippet = Snippet::source(safe::inline(&excerpt.text))
        .line_start(line)
        .path(safe::inline(&project.relative(&location.path)))
        .annotation(kind.span(before_mark.len()..through_mark.len()).label(label));
    let mut elements = vec![snippet.into()];
    elements.extend(long_label.as_deref().map(note));
    elements
}
