//! A milestone's audit, which reads every phase's verification and says whether any gap still blocks.

use std::sync::Arc;

use crate::disk::Source;
use crate::report::Location;
use crate::text::frontmatter::Frontmatter;
use crate::text::words;
use crate::workflows::planning::model::id::Version;
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::phase::verification;
use crate::workflows::planning::model::state::{StateFile, versions_in};
use crate::workflows::planning::model::status::ReportedOutcome;

/// An audit is what a `v1.0-MILESTONE-AUDIT.md` concludes, and when.
#[derive(Clone, Debug)]
pub struct MilestoneAudit {
    milestone: Option<Version>,
    time: String,
    has_passed: bool,
    /// This points at its `status`.
    pub location: Location,
}

impl MilestoneAudit {
    /// Returns the latest `v1.0-MILESTONE-AUDIT.md` or the like among the files; `None` if we cannot tell which that is.
    pub fn latest(sources: &[Arc<Source>]) -> Option<Self> {
        let mut audits = Vec::new();
        for source in sources {
            let name = source.path().file_name()?.to_string_lossy();
            if words::says(&name, &["milestone audit"]) {
                audits.push(Self::parse(source, &name)?);
            }
        }
        // Of two at one time, the failure stands.
        audits
            .into_iter()
            .max_by_key(|audit| (audit.time.clone(), !audit.has_passed))
    }

    fn parse(source: &Arc<Source>, name: &str) -> Option<Self> {
        let frontmatter = Frontmatter::parse(source.text());
        let status = frontmatter.scalar("status")?;
        // `tech_debt` is a pass that lists what was put off.
        let has_only_debt = words::strip_phrase(&status.value, "tech debt").is_some();
        Some(Self {
            milestone: first_version(name).or_else(|| first_version(frontmatter.text("milestone")?)),
            time: sortable(frontmatter.text("audited")?)?,
            has_passed: has_only_debt || ReportedOutcome::from_status(&status.value) == ReportedOutcome::Succeeded,
            location: Location::span(source, status.span.clone()),
        })
    }

    /// Tells whether it passed STATE.md's milestone after the report was written.
    pub fn settles(&self, report: &PhaseDocument, state: Option<&StateFile>) -> bool {
        let current = state.and_then(stated_milestone);
        let is_of_another = current.is_some() && self.milestone.is_some() && current != self.milestone;
        let written = verification::date(report).and_then(sortable);
        let is_later = written.is_some_and(|written| written <= self.time);
        self.has_passed && is_later && !is_of_another
    }
}

fn stated_milestone(state: &StateFile) -> Option<Version> {
    let in_body = || first_version(&state.milestone_line.as_ref()?.value);
    state.milestone().map(|(version, _)| version).or_else(in_body)
}

fn first_version(text: &str) -> Option<Version> {
    versions_in(text).into_iter().next().map(|(version, _)| version)
}

/// Returns an ISO date, perhaps with a time, in a form that sorts as text.
fn sortable(time: &str) -> Option<String> {
    words::leading_date(time).map(|_| time.replacen(' ', "T", 1))
}
