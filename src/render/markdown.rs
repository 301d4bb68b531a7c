//! The report as GitHub's Markdown, for a comment on a pull request or a job's summary.

use super::safe;
use crate::disk::Project;
use crate::report::text::{PageLine, PageTable, counted, tally};
use crate::report::{Failure, Finding, Report, worst_first};

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_FINDINGS_BYTES: usize = 50_000;
/// Invisible, and it keeps `@name` from notifying someone and `#12` from linking to an issue.
const WORD_JOINER: &str = "&#8288;";

pub fn page(outcome: &Result<Report, Failure>, project: &Project, verbose: bool) -> String {
    let mut blocks = vec!["## plan-doctor\n".to_owned()];
    match outcome {
        Ok(report) => blocks.extend(report_blocks(report, project, verbose)),
        Err(error) => blocks.push(failure(error)),
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn report_blocks(report: &Report, project: &Project, verbose: bool) -> Vec<String> {
    let page = &report.text;
    let mut blocks = vec![match &page.table {
        Some(opening) => table(opening),
        None => preformatted("text", page.opening.iter().map(PageLine::text)),
    }];
    blocks.push(findings(&report.findings, project, verbose));
    blocks.push(preformatted(
        "diff",
        page.diff.iter().flat_map(|diff| diff.lines()).map(str::to_owned),
    ));
    if report.ignored > 0 {
        blocks.push(format!(
            "{} ignored by the configuration\n",
            counted(report.ignored, "finding")
        ));
    }
    if page.closing.is_empty() && page.opening.is_empty() {
        blocks.push(format!("{}\n", tally(&report.findings)));
    }
    for line in page.closing.iter().map(PageLine::text) {
        if !line.trim().is_empty() {
            blocks.push(paragraph(&line));
        }
    }
    blocks.extend(report.refusal.as_ref().map(failure));
    blocks
}

fn failure(failure: &Failure) -> String {
    format!("**error** `{}`: {}\n", failure.code, inline(&failure.message))
}

fn table(table: &PageTable) -> String {
    let mut text = header(table.header);
    for cells in &table.rows {
        text += &row(cells.iter().map(|cell| escaped(&safe::inline(cell))));
    }
    if table.rows.is_empty() { String::new() } else { text }
}

fn findings(findings: &[Finding], project: &Project, verbose: bool) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let mut text = header(&["Level", "Rule", "Where", "Finding", "Fix"]);
    for (shown, finding) in worst_first(findings).into_iter().enumerate() {
        if !verbose && text.len() > MOST_FINDINGS_BYTES {
            return format!(
                "{text}\nAnd {} more; `--verbose` shows them all.\n",
                findings.len() - shown
            );
        }
        let mut message = inline(&finding.message);
        for (location, label) in &finding.related {
            message += &format!("<br>{}: {}", code(&location.shown(project)), inline(label));
        }
        let place = code(&finding.location.shown(project));
        text += &row([
            finding.severity.to_string(),
            code(finding.rule.id),
            place,
            message,
            inline(&finding.advice.to_string()),
        ]);
    }
    text
}

fn header(titles: &[&str]) -> String {
    row(titles.iter().map(|title| (*title).to_owned())) + &"|---".repeat(titles.len()) + "|\n"
}

fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

/// Puts the lines in a fence that is longer than any run of backticks inside it.
fn preformatted(language: &str, lines: impl Iterator<Item = String>) -> String {
    let text: String = lines.map(|line| safe::line_start(&line) + "\n").collect();
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    if text.trim().is_empty() {
        String::new()
    } else {
        format!("{fence}{language}\n{text}{fence}\n")
    }
}

fn paragraph(line: &str) -> String {
    let text = inline(line.trim());
    // At the start of a line these would begin a list, a heading's underline or a workflow command.
    if text.starts_with(['-', '+', '=', ':']) {
        format!("\\{text}\n")
    } else {
        text + "\n"
    }
}

/// Converts a sentence of ours, in which backticks quote names and commands. Nothing else in it is markup.
fn inline(text: &str) -> String {
    let text = safe::inline(text);
    let parts: Vec<&str> = text.split('`').collect();
    // The user's own backticks may be among them.
    if parts.len().is_multiple_of(2) || text.contains("``") {
        return escaped(&text);
    }
    let mut markdown = String::new();
    for (index, part) in parts.into_iter().enumerate() {
        markdown += &if index.is_multiple_of(2) {
            escaped(part)
        } else {
            code(part)
        };
    }
    markdown
}

/// A code span, unless the text holds what would end the span or its table cell.
fn code(text: &str) -> String {
    let text = safe::inline(text);
    if text.contains(['`', '|']) {
        escaped(&text)
    } else {
        format!("`{text}`")
    }
}

fn escaped(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for (offset, c) in text.char_indices() {
        let before = &text[..offset];
        let after = &text[offset + c.len_utf8()..];
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '#' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            // These two would make a bare address a link.
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        if is_markup {
            markdown.push('\\');
        }
        match c {
            '<' => markdown.push_str("&lt;"),
            '>' => markdown.push_str("&gt;"),
            '&' => markdown.push_str("&amp;"),
            c => markdown.push(c),
        }
        if c == '@' || (c == '#' && after.starts_with(|next: char| next.is_ascii_digit())) {
            markdown.push_str(WORD_JOINER);
        }
    }
    markdown
}
