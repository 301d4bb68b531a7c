//! What a phase's own verification found. Only frontmatter is read, since prose gives false alarms.

use super::phase::Phase;
use super::plan_file::Document;
use crate::text::words::{self, Spanned};

pub struct OpenVerification<'a> {
    pub report: &'a Document,
    pub status: &'a Spanned<String>,
}

/// The phase's newest verification, if that found gaps or failed.
pub fn open_verification(phase: &Phase) -> Option<OpenVerification<'_>> {
    let reports: Vec<&Document> =
        phase.directories.iter().flat_map(|directory| &directory.verifications).map(AsRef::as_ref).collect();
    // A checkout keeps no file times. Failing dates, a later report adds to the name: `03-VERIFICATION-2.md`.
    let all_dated = reports.iter().all(|report| date(report).is_some());
    let report = reports
        .into_iter()
        .max_by_key(|report| (date(report).filter(|_| all_dated), report.name.len(), &report.name))?;
    let status = report.frontmatter().scalar("status")?;
    words::strip_any(&status.value, &["gaps found", "failed"]).map(|_| OpenVerification { report, status })
}

/// ISO dates sort as text.
fn date(report: &Document) -> Option<&str> {
    let mut dates = ["verified", "verified_at", "date"].into_iter().filter_map(|key| report.frontmatter().text(key));
    dates.find(|date| words::starts_with_digit(date))
}
