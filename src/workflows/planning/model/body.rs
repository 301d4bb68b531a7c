//! The little that the rules ask of a summary's or a report's body, so that the body need not be kept.

use memchr::memmem;

use crate::disk::Source;
use crate::text::labels::{self, Labelled};
use crate::text::markdown::Markdown;
use crate::text::words;

/// The labels under which a summary or a report says how it ended.
const STATUS_LABELS: &[&str] =
    &["status", "plan status", "overall status", "final status", "verification status", "verdict"];
/// Every line with one of those labels holds one of these, which are far quicker to find.
const STATUS_TRACES: &[&str] = &["tatus", "TATUS", "erdict", "ERDICT"];
/// The heading under which GSD's executor says that a file or commit of its summary is not there.
const FAILED_SELF_CHECK: &str = "## Self-Check: FAILED";
const BLOCKER_TRACES: &[&str] = &["locker", "LOCKER"];

#[derive(Debug, Default)]
pub struct Body {
    /// The value of each `Status:` line.
    pub statuses: Vec<String>,
    /// That of the first, if it stands above the first section and so speaks of the whole.
    pub opening_status: Option<String>,
    /// Some line gives the severity `blocker`.
    pub has_blocker: bool,
    pub has_failed_self_check: bool,
}

impl Body {
    /// `start` is where the frontmatter ends.
    pub fn read(source: &Source, start: usize) -> Self {
        let text = source.text();
        let has_blocker = lines_with(text, BLOCKER_TRACES).into_iter().any(names_blocker);
        let has_failed_self_check = memmem::find(text.as_bytes(), FAILED_SELF_CHECK.as_bytes()).is_some();
        let candidates = lines_with(&text[start..], STATUS_TRACES).into_iter().filter(|line| status_in(line).is_some());
        let Some(end) = candidates.map(|line| words::range_in(text, line).end).max() else {
            return Self { has_blocker, has_failed_self_check, ..Self::default() };
        };
        let part = source.prefix(end);
        let statuses =
            Markdown::parse(&part).prose().filter_map(|line| status_in(line.text)).map(str::to_owned).collect();
        let opening_status = text[start..end].lines().take_while(|line| is_above_sections(line)).find_map(status_in);
        Self { statuses, opening_status: opening_status.map(str::to_owned), has_blocker, has_failed_self_check }
    }
}

/// In no order. A line comes once for each trace that it holds.
fn lines_with<'a>(text: &'a str, traces: &[&str]) -> Vec<&'a str> {
    let mut lines = Vec::new();
    for trace in traces {
        let mut rest = text;
        while let Some(at) = memmem::find(rest.as_bytes(), trace.as_bytes()) {
            let start = rest[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let line = rest[start..].lines().next().unwrap_or_default();
            lines.push(line);
            rest = &rest[start + line.len()..];
        }
    }
    lines
}

fn status_in(line: &str) -> Option<&str> {
    // Reports often set their status off as a quotation.
    let line = line.trim_start_matches(['>', ' ']);
    let pairs = Labelled::parse_row(line).into_iter().chain(labels::all(line, STATUS_LABELS));
    let mut statuses = pairs.filter(|pair| STATUS_LABELS.iter().any(|label| pair.is(label)));
    statuses.next().map(|pair| pair.value)
}

fn is_above_sections(line: &str) -> bool {
    !line.starts_with("```") && (!line.starts_with("##") || status_in(line).is_some())
}

fn names_blocker(line: &str) -> bool {
    Labelled::parse(line).is_some_and(|pair| pair.is("severity") && words::says(pair.value, &["blocker"]))
}
