//! A plan, a summary or a report: its frontmatter, and what the rules ask of the rest.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::disk::{Source, file_name};
use crate::report::Location;
use crate::report::text::shortened;
use crate::text::frontmatter::{self, Flaw, Frontmatter};
use crate::text::markdown;
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::phase::body::ReportBody;
use crate::workflows::planning::model::profile::Mode;
use crate::workflows::planning::model::status::{PhaseProgress, ReportedOutcome};

/// Of a file with no frontmatter, enough to show its first line.
const OPENING_CHARS: usize = 512;
const QUOTES: [char; 2] = ['"', '\''];

/// A file's role decides how much of it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentRole {
    Plan,
    /// A summary or an acceptance test, whose body may say how it ended.
    Report,
    /// This is a report that also judges requirements.
    Verification,
}

/// A document is a plan, a summary or a report in a phase directory.
#[derive(Debug, Default)]
pub struct PhaseDocument {
    pub path: PathBuf,
    pub name: String,
    /// The start of the file, with its frontmatter. Bodies are most of a project's bytes, so one is kept only where
    /// `fix` may rewrite the file. `None` if it could not be read.
    pub head: Option<Arc<Source>>,
    /// The line that opens a merge conflict.
    pub conflict: Option<Box<Location>>,
    /// The first heading. Only strict mode asks for it.
    pub title: Option<String>,
    /// Empty for a plan.
    pub body: ReportBody,
    /// The text between the frontmatter's delimiters.
    yaml: Range<usize>,
    is_unclosed: bool,
    /// A summary or a report with nothing in it, which proves nothing.
    pub is_blank_report: bool,
    /// Most files are finished work, whose frontmatter no rule asks for.
    frontmatter: OnceLock<Frontmatter>,
}

impl PhaseDocument {
    pub fn new(path: PathBuf, source: Option<Arc<Source>>, role: DocumentRole, mode: Mode) -> Self {
        let name = file_name(&path).into_owned();
        let mut document = Self {
            path,
            name,
            ..Self::default()
        };
        let Some(source) = source else { return document };
        let text = source.text();
        let mut body_start = 0;
        match markdown::frontmatter_span(text) {
            markdown::FrontmatterSpan::Closed { yaml, end } => (document.yaml, body_start) = (yaml, end),
            markdown::FrontmatterSpan::Unclosed => document.is_unclosed = true,
            markdown::FrontmatterSpan::Absent => {}
        }
        document.conflict = Location::merge_conflict(&source).map(Box::new);
        if role != DocumentRole::Plan {
            document.body = ReportBody::read(&source, body_start);
            if role == DocumentRole::Verification {
                document.body.read_checks(&text[body_start..]);
            }
            document.is_blank_report = text.trim_start().is_empty();
        }
        if mode == Mode::Strict {
            let markdown = markdown::Markdown::parse(&source);
            let heading = markdown.prose().find_map(|line| line.text.strip_prefix("# "));
            document.title = heading.map(|heading| shortened(heading.trim()).into_owned());
        }

        let may_be_broken = || document.is_unclosed || frontmatter::may_be_broken(&text[document.yaml.clone()]);
        if mode == Mode::Strict || (role == DocumentRole::Plan && may_be_broken()) {
            document.frontmatter = Frontmatter::parse(text).into();
        }
        if matches!(document.known_flaw(), Some(Flaw::Invalid { .. })) {
            document.head = Some(source);
        } else {
            let end = if body_start > 0 { body_start } else { opening_end(text) };
            document.head = Some(Arc::new(source.prefix(end)));
        }
        document
    }

    /// Of a file that could not be read, empty and without a flaw.
    pub fn frontmatter(&self) -> &Frontmatter {
        self.frontmatter.get_or_init(|| {
            self.head
                .as_ref()
                .map(|head| Frontmatter::parse(head.text()))
                .unwrap_or_default()
        })
    }

    pub fn flaw(&self) -> Option<&Flaw> {
        self.frontmatter().flaw.as_ref()
    }

    /// Tells whether a plan's frontmatter would mislead the workflow. Any that could was parsed when it was read.
    pub fn is_broken(&self) -> bool {
        self.known_flaw().is_some_and(Flaw::is_breakage)
    }

    fn known_flaw(&self) -> Option<&Flaw> {
        self.frontmatter.get()?.flaw.as_ref()
    }

    /// It was read whole, and has one version.
    pub fn is_fully_readable(&self) -> bool {
        self.head.as_ref().is_some_and(|head| !head.had_errors()) && !self.is_unclosed && self.conflict.is_none()
    }

    pub fn declared_status(&self) -> Option<Spanned<String>> {
        self.declared("status")
    }

    /// The value on a key's own line. Every file is asked for a few of these, so the block is not parsed for them.
    pub fn declared(&self, key: &str) -> Option<Spanned<String>> {
        let text = self.head.as_ref()?.text();
        let after_key = |line| words::strip_prefix(str::trim_start_matches(line, QUOTES), key);
        let mut lines = text[self.yaml.clone()].lines().filter_map(after_key);
        let written = lines.find_map(|rest| rest.trim_start_matches(QUOTES).trim_start().strip_prefix(':'))?;
        let written = written.split(" #").next()?.trim();
        Some(Spanned::new(
            written.trim_matches(QUOTES).to_owned(),
            words::range_in(text, written),
        ))
    }

    /// Returns the status in its frontmatter, or else the first in its body.
    pub fn stated_status(&self) -> Option<String> {
        match self.declared_status() {
            Some(status) => Some(status.value),
            None => self.body.statuses.first().cloned(),
        }
    }

    /// Whether a summary says of its whole plan, in its frontmatter or above its first section, that it was stopped.
    pub fn is_stopped(&self) -> bool {
        let declared = self.declared_status().map(|status| status.value);
        let status = declared.as_ref().or(self.body.opening_status.as_ref());
        status.is_some_and(|status| ReportedOutcome::from_status(status) == ReportedOutcome::Stopped)
    }

    pub fn is_dropped(&self) -> bool {
        self.declared_status()
            .is_some_and(|status| PhaseProgress::from_text(&status.value) == Some(PhaseProgress::Dropped))
    }

    pub fn closes_gaps(&self) -> bool {
        self.declared("gap_closure")
            .is_some_and(|flag| flag.value.eq_ignore_ascii_case("true"))
    }
}

/// The end of the first line, or of its start if it is long.
fn opening_end(text: &str) -> usize {
    let first = text.split_inclusive('\n').next().unwrap_or_default();
    first
        .char_indices()
        .nth(OPENING_CHARS)
        .map_or(first.len(), |(at, _)| at)
}
