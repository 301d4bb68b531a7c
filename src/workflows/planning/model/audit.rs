//! A milestone's audit, which reads every phase's verification and says whether any gap still blocks.

use std::sync::Arc;

use super::id::Version;
use super::state::versions;
use super::status::Outcome;
use crate::disk::Source;
use crate::report::Location;
use crate::text::frontmatter::Frontmatter;
use crate::text::words;

#[derive(Clone, Debug)]
pub struct Audit {
    pub milestone: Option<Version>,
    /// ISO dates sort as text.
    pub date: String,
    pub has_passed: bool,
    /// Its `status`.
    pub location: Location,
}

impl Audit {
    /// The latest `v1.0-MILESTONE-AUDIT.md` or the like among the files. Shipping moves an audit to the archive.
    pub(super) fn latest(sources: &[Arc<Source>]) -> Option<Self> {
        sources.iter().filter_map(Self::parse).max_by(|a, b| a.date.cmp(&b.date))
    }

    fn parse(source: &Arc<Source>) -> Option<Self> {
        if !words::says(&source.path().file_name()?.to_string_lossy(), &["milestone audit"]) {
            return None;
        }
        let frontmatter = Frontmatter::parse(source.text());
        let status = frontmatter.scalar("status")?;
        let milestone = frontmatter.text("milestone").and_then(|name| versions(name).into_iter().next());
        Some(Self {
            milestone: milestone.map(|(version, _)| version),
            date: frontmatter.text("audited").filter(|date| words::starts_with_digit(date))?.to_owned(),
            // `tech_debt` is a pass that lists what was put off.
            has_passed: Outcome::of(&status.value) == Outcome::Succeeded || words::says(&status.value, &["tech debt"]),
            location: Location::span(source, status.span.clone()),
        })
    }
}
