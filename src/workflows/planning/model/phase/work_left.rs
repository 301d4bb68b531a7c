//! The ways, besides a `Status` line, in which a summary says or may say that work is left.

use std::sync::LazyLock;

use regex::Regex;

use crate::disk::Source;
use crate::text::labels::{COLONS, Labelled, find_colon};
use crate::text::markdown::{Block, Markdown, split_heading};
use crate::text::table::{Table, tables};
use crate::text::unfinished::{
    STATUS_LABELS, asks_to_keep_open, has_open_box, heads_work_left, is_unreserved, tells_of_work_left,
};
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

/// How plainly a summary tells of work that is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkLeft {
    #[default]
    Unmentioned,
    /// A heading, a count of tasks or a table may mean that. A later verification outweighs it.
    Hinted,
    /// It has an open box, a status other than done, or a request to keep the work open.
    Stated,
}

impl WorkLeft {
    fn only_if(self, is_found: bool) -> Self {
        if is_found { self } else { Self::Unmentioned }
    }
}

/// Returns the plainest sign of work left in a summary. `start` is where the frontmatter ends.
pub fn find(source: &Source, start: usize) -> WorkLeft {
    let text = source.text();
    let mut found = WorkLeft::Stated.only_if(start == 0 && has_flattened_status(text));
    let mut needs_parser = false;
    for line in KEYWORDS.iter().flat_map(|pattern| lines_with_traces(text, pattern)) {
        let place = words::range_in(text, line);
        if place.start < start {
            found = found.max(WorkLeft::Stated.only_if(states_unfinished_status(line)));
            found = found.max(in_label(line));
        } else if !needs_parser {
            let may_head_table = line.contains('|') && words::says(line, &["status"]);
            needs_parser |= may_head_table || line.contains("-->");
            needs_parser |= in_line(line, &text[place.end..]) != WorkLeft::Unmentioned;
        }
    }
    if !needs_parser {
        let has_keyword = |line: &str| KEYWORDS.iter().any(|pattern| pattern.is_match(line));
        let is_missed = |table: &Table| has_keyword(table.header.line.text) && in_table(table) != WorkLeft::Unmentioned;
        debug_assert!(!tables(&Markdown::parse(source)).iter().any(is_missed));
        return found;
    }
    // Only the parser knows which lines are code or comments.
    let markdown = Markdown::parse(source);
    for line in markdown.prose().filter(|line| line.block != Block::Blank) {
        found = found.max(in_line(line.text, &text[line.start + line.text.len()..]));
    }
    for table in tables(&markdown) {
        found = found.max(in_table(&table));
    }
    found.max(WorkLeft::Stated.only_if(markdown.unclosed().is_some()))
}

pub fn lines_with_traces<'a>(text: &'a str, pattern: &Regex) -> impl Iterator<Item = &'a str> {
    words::lines_with(text, |rest| Some(pattern.find(rest)?.start()))
}

fn in_line(line: &str, below: &str) -> WorkLeft {
    let unquoted = line.trim_start_matches(['>', ' ']);
    let heading = split_heading(unquoted);
    let content = heading.map_or(unquoted, |(_, title)| title);
    let has_status =
        states_unfinished_status(line) || has_status_without_colon(content) || heads_unfinished_status(line, below);
    if has_status || has_open_box(line) || asks_to_keep_open(line) || has_cross_as_status(line) {
        return WorkLeft::Stated;
    }
    let in_title = match heading {
        // The first heading speaks of the whole plan.
        Some((level, title)) if heads_work_left(title) && (level == 1 || title.contains("WIP")) => WorkLeft::Stated,
        Some((_, title)) => WorkLeft::Hinted.only_if(heads_work_left(title)),
        None => WorkLeft::Unmentioned,
    };
    in_title
        .max(in_label(content))
        .max(WorkLeft::Hinted.only_if(line.contains('❌')))
}

/// In the middle of a sentence, a cross may be one that the product shows.
fn has_cross_as_status(line: &str) -> bool {
    line.split_once('❌').is_some_and(|(lead, rest)| {
        let is_inside = lead.contains(char::is_alphabetic) && rest.contains(char::is_alphabetic);
        !is_inside || line.contains('|') || lead.trim_end_matches(['*', ' ']).ends_with([':', '-', '—'])
    })
}

fn in_label(line: &str) -> WorkLeft {
    let Some(pair) = Labelled::parse(line) else {
        return WorkLeft::Unmentioned;
    };
    // A summary is often written before its last task, which is a person's check.
    if ["tasks", "tasks completed", "completed tasks"]
        .iter()
        .any(|name| pair.is(name))
    {
        return WorkLeft::Hinted.only_if(strip_share(pair.value).is_some() || has_reservation(pair.value));
    }
    WorkLeft::Stated.only_if(label_leaves_work(pair))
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
    if is_any(&["progress"]) {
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

fn in_table(table: &Table) -> WorkLeft {
    let is_named = |column: usize, names: &[&str]| words::is_among(table.header.cell(column).trim_matches('*'), names);
    let Some(column) = (0..table.header.cells.len()).find(|column| is_named(*column, &["status"])) else {
        return WorkLeft::Unmentioned;
    };
    // `| Status | Complete |` is a pair, and heads no column.
    if column == 0 && table.header.cells.len() == 2 && is_success(table.header.cell(1)) {
        return WorkLeft::Unmentioned;
    }
    let statuses = || table.rows.iter().map(|row| row.cell(column));
    let names_work = |cell: &&str| words::says(cell, WORK_COLUMNS);
    // The status of a file is `created`, that of a threat is `mitigated`, and that of a request is `200`.
    if column != 0 && !table.header.cells.iter().any(names_work) {
        return WorkLeft::Stated.only_if(statuses().any(leaves_work));
    }
    // What a row is about stands first, perhaps after its number.
    let mut subjects = table
        .header
        .cells
        .iter()
        .filter(|cell| cell.contains(char::is_alphabetic));
    let lists_work = subjects.next().is_some_and(names_work) || (column == 0 && table.header.cells.len() == 2);
    if lists_work || statuses().any(leaves_work) {
        return WorkLeft::Stated.only_if(!statuses().all(is_success));
    }
    WorkLeft::Hinted.only_if(!statuses().all(is_success))
}

fn is_success(status: &str) -> bool {
    // A self-check lists each file and commit as `FOUND`.
    let is_found = words::is_among(
        &words::letters(&words::without_parentheses(status)),
        &[
            "found",
            "exists",
            "present",
            "committed",
            "accepted",
            "ok",
            "green",
            "met",
        ],
    );
    ReportedOutcome::from_status(status) == ReportedOutcome::Succeeded || (is_found && is_unreserved(status))
}
