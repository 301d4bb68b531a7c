//! The ways, besides a `Status` line, in which a summary says or may say that work is left.

use std::sync::LazyLock;

use regex::Regex;

use crate::disk::Source;
use crate::text::labels::{COLONS, Labelled, find_colon};
use crate::text::markdown::{Block, Markdown, split_heading};
use crate::text::table::{Table, tables};
use crate::text::unfinished::{STATUS_LABELS, asks_to_keep_open, has_open_box, heads_work_left, tells_of_work_left};
use crate::text::vocabulary::{Meaning, has_reservation, strip_share};
use crate::text::words;
use crate::workflows::planning::model::status::ReportedOutcome;

/// Every line that matters here holds one of these. In one pattern, they would take ten times as long to find.
static KEYWORDS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let words = concat!(
        "tatus|TATUS|heck|HECK|esult|utcome|asks|ompleted?:|rogress|locked:|tato|stado|tatut|ustand|татус|状[态態]",
        "|ステータス|BLOCKED|REOPENED|TODO:|FIXME|o not |on't |eep open",
    );
    // A mark of under four bytes slows the search for every word beside it.
    let marks = r"# |WIP|❌|☐|\[ *[^xX\n]? *\]";
    // `State` is the start of many words, so it is known by its end.
    let state_label = r"ate[:：*_\r\n]|ate [:=]";
    [words, marks, state_label].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

/// Tells whether a summary may leave work. `start` is where the frontmatter ends.
pub fn are_in(source: &Source, start: usize) -> bool {
    let text = source.text();
    if start == 0 && has_flattened_status(text) {
        return true;
    }
    let mut needs_parser = false;
    for line in KEYWORDS.iter().flat_map(|pattern| lines_with_traces(text, pattern)) {
        let place = words::range_in(text, line);
        if place.start < start {
            if states_unfinished_status(line) || Labelled::parse(line).is_some_and(label_leaves_work) {
                return true;
            }
        } else {
            let may_head_table = line.contains('|') && words::says(line, &["status"]);
            needs_parser |= may_head_table || line.contains("-->");
            needs_parser |= line_leaves_work(line) || heads_unfinished_status(line, &text[place.end..]);
        }
    }
    if !needs_parser {
        let has_keyword = |line: &str| KEYWORDS.iter().any(|pattern| pattern.is_match(line));
        let is_missed = |table: &Table| has_keyword(table.header.line.text) && has_unfinished_row(table);
        debug_assert!(!tables(&Markdown::parse(source)).iter().any(is_missed));
        return false;
    }
    // Only the parser knows which lines are code or comments.
    let markdown = Markdown::parse(source);
    for line in markdown.prose().filter(|line| line.block != Block::Blank) {
        if line_leaves_work(line.text) || heads_unfinished_status(line.text, &text[line.start + line.text.len()..]) {
            return true;
        }
    }
    markdown.unclosed().is_some() || tables(&markdown).iter().any(has_unfinished_row)
}

pub fn lines_with_traces<'a>(text: &'a str, pattern: &Regex) -> impl Iterator<Item = &'a str> {
    words::lines_with(text, |rest| Some(pattern.find(rest)?.start()))
}

fn line_leaves_work(line: &str) -> bool {
    let unquoted = line.trim_start_matches(['>', ' ']);
    if line.contains('❌') || has_open_box(line) || states_unfinished_status(line) {
        return true;
    }
    if asks_to_keep_open(line) {
        return true;
    }
    if let Some((_, title)) = split_heading(unquoted) {
        return is_unfinished_title(title) || Labelled::parse(title).is_some_and(label_leaves_work);
    }
    has_status_without_colon(unquoted) || Labelled::parse(line).is_some_and(label_leaves_work)
}

/// Recognises `Task 3 (WIP)`, `Remaining work` or `Status — bloqueado`.
fn is_unfinished_title(title: &str) -> bool {
    heads_work_left(title) || has_status_without_colon(title)
}

/// Recognises any label for a status, at any depth of the frontmatter: `Implementation status: WIP`, `Estado: bloqueado`.
fn states_unfinished_status(line: &str) -> bool {
    if find_colon(line).is_none() && !line.contains('=') {
        return false;
    }
    let line = line.replace("<b>", "").replace("</b>", "");
    line.split(". ").any(is_unfinished_pair)
}

fn is_unfinished_pair(text: &str) -> bool {
    let Some((label, value)) = text.split_once(COLONS).or_else(|| text.split_once(" = ")) else {
        return false;
    };
    let uncommented = value.split(" #").next().unwrap_or_default();
    let value = uncommented.trim_matches(['*', '"', '\'', ' ']);
    match status_label(label) {
        _ if value.is_empty() => false,
        Some(StatusSubject::Work) => !is_success(value),
        Some(StatusSubject::Anything) => Meaning::of(value).is_owed() || tells_of_work_left(value),
        None => false,
    }
}

/// What a label gives the status of. That of something else, as in `HTTP status: 200`, may be any word.
#[derive(Clone, Copy)]
enum StatusSubject {
    Work,
    Anything,
}

fn status_label(label: &str) -> Option<StatusSubject> {
    const OF_WORK: &[&str] = &[
        "phase",
        "task",
        "plan",
        "final",
        "overall",
        "current",
        "execution",
        "completion",
        "implementation",
    ];
    let label = words::skip_symbols(label).trim_end_matches(['*', '_', ' ', ':']);
    let (subject, last) = label.rsplit_once([' ', '_']).unwrap_or(("", label));
    // An outcome is mostly prose.
    let is_status = words::is_among(last, STATUS_LABELS) && !last.eq_ignore_ascii_case("outcome");
    let kind = subject.trim_end_matches(|c: char| !c.is_alphabetic());
    if is_status && (subject.is_empty() || words::is_among(kind, OF_WORK)) {
        return Some(StatusSubject::Work);
    }
    let is_short = !subject.contains(' ');
    (is_short && (is_status || last.eq_ignore_ascii_case("state"))).then_some(StatusSubject::Anything)
}

/// Recognises `Status — WIP` or `**Status** WIP`.
fn has_status_without_colon(line: &str) -> bool {
    let Some(rest) = words::strip_phrase(words::skip_symbols(line), "status") else {
        return false;
    };
    let value = rest.trim_start_matches(['*', ' ']);
    let is_label = line.starts_with("**") && rest.starts_with("** ");
    let has_dash = rest.contains(' ') && value.starts_with(words::DASHES) && !rest.starts_with('-');
    (is_label || has_dash) && !is_success(value)
}

fn label_leaves_work(pair: Labelled) -> bool {
    let is_any = |names: &[&str]| names.iter().any(|name| pair.is(name));
    if is_any(&["self check"]) {
        return !pair.value.is_empty() && !is_success(pair.value);
    }
    if is_any(&["result", "outcome"]) {
        // These are mostly prose. An acceptance test writes `result: issue`.
        let start = words::skip_symbols(pair.value);
        let has_failed = words::strip_any(start, &["fail", "issue"]).is_some();
        return has_failed || Meaning::of(pair.value).is_owed() || (!start.contains(' ') && tells_of_work_left(start));
    }
    if is_any(&["blocked"]) {
        return words::is_among(pair.value, &["true", "yes"]);
    }
    if is_any(&["progress", "tasks", "tasks completed", "completed tasks"]) {
        return strip_share(pair.value).is_some() || has_reservation(pair.value);
    }
    is_any(&["complete", "completed"]) && words::is_among(pair.value, &["false", "no"])
}

/// Recognises a heading or a label, `Status` or `Self-Check`, whose value is on the next line.
fn heads_unfinished_status(line: &str, below: &str) -> bool {
    let mut following = below
        .lines()
        .map(str::trim)
        .filter(|line| !words::skip_symbols(line).is_empty() || !line.is_ascii());
    if words::strip_phrase(words::skip_symbols(line), "self check")
        .is_some_and(|rest| words::skip_symbols(rest).is_empty())
    {
        let verdict = words::skip_symbols(following.next().unwrap_or_default());
        return ReportedOutcome::from_status(verdict) == ReportedOutcome::Stopped
            || words::strip_phrase(verdict, "missing").is_some();
    }
    let Some(subject) = status_label(line) else {
        return false;
    };
    // A table, a label or a box below it is judged by itself.
    let Some(value) = following.next().filter(|value| !value.contains(['|', ':', '[', '#'])) else {
        return false;
    };
    match subject {
        StatusSubject::Work => !is_success(value),
        StatusSubject::Anything => Meaning::of(value).is_owed(),
    }
}

/// A formatter that knows no frontmatter joins its lines: `## phase: 02 status: blocked tags: …`.
fn has_flattened_status(text: &str) -> bool {
    for line in text.lines().take_while(|line| !line.starts_with("# ")) {
        if let Some((_, rest)) = line.split_once(" status:") {
            let value: Vec<&str> = rest
                .split_whitespace()
                .take_while(|word| !word.ends_with(':'))
                .collect();
            if !is_success(&value.join(" ")) {
                return true;
            }
        }
    }
    false
}

/// A table with one of these columns lists the plan's own work.
#[rustfmt::skip]
const WORK_COLUMNS: &[&str] = &[
    "task", "tasks", "step", "steps", "plan", "plans", "phase", "wave", "commit", "item", "deliverable", "feature", "work",
];

fn leaves_work(status: &str) -> bool {
    let has_failed = matches!(
        ReportedOutcome::from_status(status),
        ReportedOutcome::Stopped | ReportedOutcome::Gaps
    );
    has_failed
        || Meaning::of(status).is_owed()
        || tells_of_work_left(status.split(['—', '(']).next().unwrap_or_default())
}

fn has_unfinished_row(table: &Table) -> bool {
    let is_named = |column: usize, names: &[&str]| words::is_among(table.header.cell(column).trim_matches('*'), names);
    // The status of a file is `created`, that of a threat is `mitigated`, and that of a request is `200`.
    let lists_other_things =
        !table.header.cells.iter().any(|cell| words::says(cell, WORK_COLUMNS)) && !is_named(0, &["status"]);
    let Some(column) = (0..table.header.cells.len()).find(|column| is_named(*column, &["status"])) else {
        return false;
    };
    // `| Status | Complete |` is a pair, and heads no column.
    if column == 0 && table.header.cells.len() == 2 && is_success(table.header.cell(1)) {
        return false;
    }
    if lists_other_things {
        return table.rows.iter().any(|row| leaves_work(row.cell(column)));
    }
    table.rows.iter().any(|row| !is_success(row.cell(column)))
}

fn is_success(status: &str) -> bool {
    // A self-check lists each file and commit as `FOUND`.
    let is_found = words::is_among(
        &words::letters(status),
        &["found", "exists", "present", "committed", "accepted"],
    );
    ReportedOutcome::from_status(status) == ReportedOutcome::Succeeded || (is_found && !tells_of_work_left(status))
}
