//! Tells the drafts that are findings from those that only name one, or say that there is none.

use std::collections::HashSet;

use super::draft::{Draft, Written};
use super::markup::Marker;
use super::nothing;

pub fn findings(mut drafts: Vec<Draft>) -> Vec<Written> {
    for at in 1..drafts.len() {
        if let Some(length) = drafts[at].title_taken_from() {
            drafts[at - 1].cut_last_field(length);
        }
    }
    drafts.retain(|draft| !draft.is_stray());
    drop_overviews(&mut drafts);
    let mut findings: Vec<Written> = drafts.into_iter().map(Draft::finish).collect();
    let key = |finding: &Written| finding.title.as_deref().map(str::to_lowercase);
    let given: HashSet<String> = findings.iter().filter(|finding| has_body(finding)).filter_map(key).collect();
    findings.retain(|finding| has_body(finding) || key(finding).is_none_or(|title| !given.contains(&title)));
    findings
}

/// Beside findings that have labels, a bare title is one only if it is written as theirs are, outside a summary.
fn drop_overviews(drafts: &mut Vec<Draft>) {
    if drafts.iter().any(Draft::has_labels) {
        let styles: HashSet<Marker> =
            drafts.iter().filter(|draft| draft.has_labels()).filter_map(Draft::marker).collect();
        let is_in_style = |marker: Marker| styles.contains(&marker) || marker.heading_level().is_some();
        drafts.retain(|draft| draft.has_labels() || (draft.marker().is_some_and(is_in_style) && !draft.is_in_recap));
    }
}

/// `**Finding:** None`, or `None.` under a heading that looked like a title.
pub fn says_none(finding: &Written) -> bool {
    let is_none = |text: &Option<String>| text.as_deref().is_some_and(nothing::is_only_a_denial);
    let has_no_fix = finding.fix.is_none() || is_none(&finding.fix);
    (is_none(&finding.title) && has_no_fix) || (is_none(&finding.failure) && !has_body(finding))
}

fn has_body(finding: &Written) -> bool {
    finding.location.is_some() || finding.fix.is_some()
}
