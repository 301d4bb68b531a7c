//! The files of a phase directory: plans, summaries and verification reports.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::id::{PhaseId, PlanNumber};
use super::status::{Outcome, Progress};
use crate::disk::Source;
use crate::text::frontmatter::{Flaw, Frontmatter};
use crate::text::labels::{self, Labelled};
use crate::text::markdown::{self, Markdown, conflict_line};
use crate::text::words::{self, Spanned};

/// The labels under which a summary or a report says how it ended.
const STATUS_LABELS: &[&str] = &["status", "overall status", "final status", "verification status", "verdict"];

/// A Markdown file of which only the frontmatter and the status are judged.
#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    pub name: String,
    /// `None` if it could not be read.
    pub source: Option<Arc<Source>>,
    pub conflict_line: Option<usize>,
    /// Most files are finished work, whose frontmatter no rule asks for.
    frontmatter: OnceLock<Frontmatter>,
}

impl Document {
    pub fn new(path: PathBuf, source: Option<Arc<Source>>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            path,
            name,
            conflict_line: source.as_deref().and_then(conflict_line),
            source,
            frontmatter: OnceLock::new(),
        }
    }

    /// Of a file that could not be read, empty and without a flaw.
    pub fn frontmatter(&self) -> &Frontmatter {
        self.frontmatter
            .get_or_init(|| self.source.as_ref().map(|source| Frontmatter::parse(source.text())).unwrap_or_default())
    }

    pub fn flaw(&self) -> Option<&Flaw> {
        self.frontmatter().flaw.as_ref()
    }

    /// It was read whole, and has one version.
    pub fn is_legible(&self) -> bool {
        let text = self.text();
        let is_text = self.source.as_ref().is_some_and(|source| !source.had_errors());
        let is_whole = markdown::frontmatter(text) != markdown::Frontmatter::Unclosed;
        is_text && is_whole && self.conflict_line.is_none()
    }

    /// The frontmatter's `status`. Every summary is asked for it, so it is read without parsing the block.
    pub fn declared_status(&self) -> Option<Spanned<String>> {
        let text = self.text();
        let markdown::Frontmatter::Closed { yaml, .. } = markdown::frontmatter(text) else { return None };
        let is_status = |line: &&str| words::strip_prefix(line.trim_start_matches(['"', '\'']), "status").is_some();
        let (_, written) = text[yaml].lines().filter(is_status).find_map(|line| {
            line.split_once(':').filter(|(key, _)| key.trim_matches(['"', '\'', ' ']).eq_ignore_ascii_case("status"))
        })?;
        let written = written.split(" #").next()?.trim();
        Some(Spanned::new(written.trim_matches(['"', '\'']).to_owned(), words::range_in(text, written)))
    }

    /// The value of each `Status:` line of the body.
    pub fn status_lines(&self) -> Vec<String> {
        let Some(source) = &self.source else { return Vec::new() };
        Markdown::parse(source).prose().filter_map(|line| status_in(line.text)).map(str::to_owned).collect()
    }

    /// The value of each line with this label, wherever it stands.
    pub fn values_of(&self, label: &str) -> impl Iterator<Item = &str> {
        let pairs = self.text().lines().filter_map(Labelled::parse);
        pairs.filter(move |pair| pair.is(label)).map(|pair| pair.value)
    }

    /// Whether a summary says of its whole plan, in its frontmatter or above its first section, that it was stopped.
    pub fn is_stopped(&self) -> bool {
        let text = self.text();
        let body = match markdown::frontmatter(text) {
            markdown::Frontmatter::Closed { end, .. } => &text[end..],
            _ => text,
        };
        let is_head = |line: &&str| !line.starts_with("```") && (!line.starts_with("##") || status_in(line).is_some());
        let declared = self.declared_status();
        let status = declared.as_ref().map(|status| status.value.as_str());
        status.or_else(|| body.lines().take_while(is_head).find_map(status_in)).map(Outcome::of)
            == Some(Outcome::Stopped)
    }

    fn text(&self) -> &str {
        self.source.as_ref().map_or("", |source| source.text())
    }

    pub fn status(&self) -> Option<&str> {
        self.rare_value("status")
    }

    pub fn is_dropped(&self) -> bool {
        self.status().and_then(Progress::of) == Some(Progress::Dropped)
    }

    pub fn closes_gaps(&self) -> bool {
        self.rare_value("gap_closure").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The value of a key that few plans have, without parsing the others.
    fn rare_value(&self, key: &str) -> Option<&str> {
        let text = self.source.as_ref()?.text();
        let markdown::Frontmatter::Closed { yaml, .. } = markdown::frontmatter(text) else { return None };
        text[yaml].lines().find(|line| line.trim_start_matches([' ', '"', '\'']).starts_with(key))?;
        self.frontmatter().text(key)
    }
}

fn status_in(line: &str) -> Option<&str> {
    let pairs = Labelled::parse_row(line).into_iter().chain(labels::all(line, STATUS_LABELS));
    let mut statuses = pairs.filter(|pair| STATUS_LABELS.iter().any(|label| pair.is(label)));
    statuses.next().map(|pair| pair.value)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plan,
    Summary,
}

/// A plan or a summary. The two are paired on `number` alone, since renumbering leaves old phase prefixes behind.
#[derive(Clone, Debug)]
pub struct PlanFile {
    pub number: PlanNumber,
    /// Named for the phase rather than for one plan: `PLAN.md`, `03-SUMMARY.md`.
    pub is_for_phase: bool,
    /// The name less `PLAN` or `SUMMARY`.
    pub stem: String,
    pub document: Arc<Document>,
}

/// Splits `03-01-PLAN` or `SUMMARY-03-01` into its kind and the rest.
pub fn split_kind(stem: &str) -> Option<(Kind, &str)> {
    let kinds = [(Kind::Summary, "summary"), (Kind::Plan, "plan")];
    let last = kinds.iter().find_map(|(kind, word)| Some((*kind, words::strip_suffix(stem, word)?.strip_suffix('-')?)));
    let (kind, rest) = last.or_else(|| kinds.iter().find_map(|(kind, word)| Some((*kind, strip_part(stem, word)?))))?;
    Some((kind, strip_part(rest, "plan").unwrap_or(rest)))
}

/// The plan number in what [`split_kind`] leaves, and whether that names the whole phase.
pub fn number_in(stem: &str, directory: &str, phase: Option<&PhaseId>) -> Option<(PlanNumber, bool)> {
    let rest = strip_part(stem, directory).unwrap_or(stem);
    if rest.is_empty() || (phase.is_some() && PhaseId::parse(rest).as_ref() == phase) {
        return Some((PlanNumber::parse(rest).unwrap_or(PlanNumber::FIRST), true));
    }
    let rest = match rest.split_once('-') {
        Some((word, after)) if !word.is_empty() && word.chars().all(char::is_alphabetic) => after,
        _ => rest,
    };
    let with_phase = PlanNumber::strip_with_phase(rest).filter(|(_, _, text)| text.is_empty() || text.starts_with('-'));
    Some((with_phase.map(|(_, number, _)| number).or_else(|| PlanNumber::parse(rest))?, false))
}

/// Strips a whole leading part of a hyphenated name.
fn strip_part<'a>(name: &'a str, part: &str) -> Option<&'a str> {
    let rest = words::strip_prefix(name, part)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('-') }
}
