//! The little that the rules ask of a summary's or a report's body, so that the body need not be kept.

use std::sync::LazyLock;

use regex::Regex;

use crate::disk::Source;
use crate::text::labels::{self, Labelled};
use crate::text::markdown::{self, Block, Line, Markdown, split_heading};
use crate::text::unfinished::has_open_box;
use crate::text::words;
use crate::workflows::planning::model::id::{leading_requirement_id, requirement_ids};
use crate::workflows::planning::model::phase::work_left::{self, WorkLeft, lines_with_traces};

/// The labels under which a summary or a report says how it ended.
const STATUS_LABELS: &[&str] = &[
    "status",
    "plan status",
    "overall status",
    "final status",
    "verification status",
    "verdict",
];
/// The heading under which GSD's executor says that a file or commit of its summary is not there.
const FAILED_SELF_CHECK: &str = "## Self-Check: FAILED";

/// Every line that matters here holds one of these, and one search for all is far quicker than reading each line.
static TRACES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("tatus|TATUS|erdict|ERDICT|locker|LOCKER|esult|Self-Check").expect("the pattern is valid")
});

/// This is what a summary or a report says below its frontmatter.
#[derive(Debug, Default)]
pub struct ReportBody {
    /// The value of each `Status:` line, and the first line under each `Status` heading.
    pub statuses: Vec<String>,
    /// That of the first, if it stands above the first section and so speaks of the whole.
    pub opening_status: Option<String>,
    /// Some line gives the severity `blocker`.
    pub has_blocker: bool,
    /// An acceptance test has the result `issue` or `fail`.
    pub has_failed_test: bool,
    pub has_failed_self_check: bool,
    /// This is what it says, besides its `Status` lines, of work that is left.
    pub work_left: WorkLeft,
    /// A verification has an open box, other than among the checks that it leaves to a person.
    pub has_open_box: bool,
    /// A verification's tables give each of these requirement ids this status.
    pub requirement_statuses: Vec<(String, String)>,
}

impl ReportBody {
    /// `start` is where the frontmatter ends.
    pub fn read(source: &Source, start: usize) -> Self {
        let text = source.text();
        let mut body = Self {
            work_left: work_left::find(source, start),
            ..Self::default()
        };
        let mut end = None;
        for line in lines_with_traces(text, &TRACES) {
            body.has_blocker |= names_blocker(line);
            body.has_failed_test |= names_failed_test(line);
            body.has_failed_self_check |= line.contains(FAILED_SELF_CHECK);
            let place = words::range_in(text, line);
            if place.start < start {
                continue;
            }
            if is_status_heading(line) {
                let value = text[place.end..].trim_start().lines().next().unwrap_or_default();
                end = end.max(Some(words::range_in(text, value).end.max(place.end)));
                // Only the parser knows where the comment ends and the value starts.
                if value.starts_with("<!--") {
                    end = Some(text.len());
                }
            } else if status_in(line).is_some() || line.contains("-->") {
                end = end.max(Some(place.end));
            }
        }
        // Only the parser knows which lines are code or comments, and it need read no further than the last status.
        if let Some(end) = end {
            let prefix = markdown::prefix(source, end);
            let markdown = Markdown::parse(&prefix);
            body.statuses = statuses(&markdown);
            let opening = markdown.lines().take_while(is_above_sections);
            let status = opening.filter(Line::is_prose).find_map(|line| status_in(line.text));
            body.opening_status = status.map(str::to_owned);
        }
        body
    }

    /// Reads the boxes and the tables of a verification's body.
    pub fn read_checks(&mut self, text: &str) {
        const FOR_A_PERSON: &[&str] = &["human", "manual", "uat"];
        let mut level_for_person = None;
        let mut is_in_table = false;
        let mut status_column = None;
        for line in text.lines().map(str::trim_start) {
            if let Some((level, title)) = split_heading(line)
                && level_for_person.is_none_or(|outer| level <= outer)
            {
                level_for_person = words::says(title, FOR_A_PERSON).then_some(level);
            }
            self.has_open_box |= level_for_person.is_none() && line.contains('[') && has_open_box(line);
            let Some(row) = line.strip_prefix('|') else {
                is_in_table = false;
                continue;
            };
            if !is_in_table {
                status_column = row
                    .split('|')
                    .position(|cell| words::says(cell, &["status", "result", "verdict"]));
                is_in_table = true;
            } else if let Some(column) = status_column {
                self.read_requirement_row(row, column);
            }
        }
    }

    fn read_requirement_row(&mut self, row: &str, status_column: usize) {
        let subject = words::skip_symbols(row.split('|').next().unwrap_or_default());
        if leading_requirement_id(subject).is_none() {
            return;
        }
        let row = row.replace("\\|", "");
        let status = row.split('|').nth(status_column).unwrap_or_default().trim();
        for id in requirement_ids(subject) {
            self.requirement_statuses.push((id.to_owned(), status.to_owned()));
        }
    }
}

fn names_failed_test(line: &str) -> bool {
    Labelled::parse(line).is_some_and(|pair| pair.is("result") && words::says(pair.value, &["issue", "fail", "failed"]))
}

fn statuses(markdown: &Markdown) -> Vec<String> {
    let mut statuses = Vec::new();
    let mut is_under_heading = false;
    for line in markdown.prose().filter(|line| line.block != Block::Blank) {
        let bare =
            (is_under_heading && line.block == Block::Text && !line.text.contains('|')).then(|| line.text.trim());
        statuses.extend(status_in(line.text).or(bare).map(str::to_owned));
        is_under_heading = is_status_heading(line.text);
    }
    statuses
}

fn is_status_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').trim().eq_ignore_ascii_case("status")
}

fn status_in(line: &str) -> Option<&str> {
    // Deep in a list, `status: 'accepted'` is a field of the product's own data.
    if line.starts_with("  ") && line.trim_start_matches([' ', '-']).starts_with("status: '") {
        return None;
    }
    // Reports often set their status off as a quotation.
    let line = line.trim_start_matches(['>', ' ']);
    let pairs = Labelled::parse_row(line)
        .into_iter()
        .chain(labels::all(line, STATUS_LABELS));
    let mut statuses = pairs.filter(|pair| STATUS_LABELS.iter().any(|label| pair.is(label)));
    statuses.next().map(|pair| pair.value)
}

fn is_above_sections(line: &Line) -> bool {
    let starts_section = line.is_prose() && line.text.starts_with("##") && status_in(line.text).is_none();
    line.block != Block::Code && !starts_section
}

fn names_blocker(line: &str) -> bool {
    Labelled::parse(line).is_some_and(|pair| pair.is("severity") && words::says(pair.value, &["blocker"]))
}
