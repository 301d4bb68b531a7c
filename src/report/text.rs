//! The parts of a text report that a command words itself. The renderer colours them and makes them safe to print.

use std::borrow::Cow;
use std::fmt::Display;

use super::finding::Finding;
use super::rule::Severity;

/// A message names this many things of a list, and counts the rest.
pub(super) const LISTED: usize = 5;
const QUOTE_CHARS: usize = 80;

/// What the text format prints before and after the findings.
#[derive(Debug, Default)]
pub struct Page {
    pub opening: Vec<PageLine>,
    /// The opening as a table, for the formats that have tables.
    pub table: Option<PageTable>,
    pub layout: FindingsLayout,
    /// A unified diff, shown after the findings.
    pub diff: Option<String>,
    pub closing: Vec<PageLine>,
}

/// Rows of text under a header.
#[derive(Debug)]
pub struct PageTable {
    pub header: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

/// How the findings are shown between the opening and the closing.
#[derive(Debug, Default)]
pub enum FindingsLayout {
    /// They form one list, worst first.
    #[default]
    Whole,
    /// They stand in sections, each of that many of the report's findings. Info takes one line, unless `--verbose`.
    Sections(Vec<(Option<PageLine>, usize)>),
    /// They are shown only with `--verbose`, because the closing sums them up.
    WhenVerbose,
}

/// How a piece of text stands out. The renderer chooses the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Of(Severity),
}

/// One printed line; the default is a blank one.
#[derive(Clone, Debug, Default)]
pub struct PageLine(pub Vec<(Tone, String)>);

impl PageLine {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self(vec![(tone, text.into())])
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(Tone::Plain, text)
    }

    pub fn then(mut self, tone: Tone, text: impl Into<String>) -> Self {
        self.0.push((tone, text.into()));
        self
    }

    /// Returns the line without its tones.
    pub fn text(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }
}

/// Returns `1 plan`, `2 plans`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Returns `a`, `a and b` or `a, b and c`. A long list ends `and 4 more`.
pub fn listed(items: &[impl Display]) -> String {
    let mut names: Vec<String> = items.iter().take(LISTED).map(ToString::to_string).collect();
    if items.len() > LISTED {
        names.push(format!("{} more", items.len() - LISTED));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// Returns `phase 2` or `phases 2 and 3`.
pub fn numbered(noun: &str, items: &[impl Display]) -> String {
    format!("{noun}{} {}", agree(items.len(), "", "s"), listed(items))
}

/// Returns the form of a word that agrees with `count`.
pub fn agree<'a>(count: usize, one: &'a str, several: &'a str) -> &'a str {
    if count == 1 { one } else { several }
}

/// Returns `2 errors, 1 warning, 3 info`, or `no findings`.
pub fn tally<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let findings: Vec<&Finding> = findings.into_iter().collect();
    let mut parts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Info] {
        match findings.iter().filter(|finding| finding.severity == severity).count() {
            0 => {}
            count if severity == Severity::Info => parts.push(format!("{count} info")),
            count => parts.push(counted(count, severity.as_str())),
        }
    }
    if parts.is_empty() {
        "no findings".to_owned()
    } else {
        parts.join(", ")
    }
}

/// Returns a closing line, as `Checked 3 tickets on 1 board: 2 errors`, in the tone of the worst finding.
pub fn checked_line(subject: &str, findings: &[Finding]) -> PageLine {
    let worst = findings.iter().map(|finding| finding.severity).max();
    PageLine::plain(format!("Checked {subject}: ")).then(worst.map_or(Tone::Good, Tone::Of), tally(findings))
}

/// Cuts a user's text to a length that suits a message.
pub fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(QUOTE_CHARS) {
        Some((end, _)) => Cow::Owned(format!("{}…", text[..end].trim_end())),
        None => Cow::Borrowed(text),
    }
}
