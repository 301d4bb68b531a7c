//! Bounds the findings of a check that can give one for every few bytes of a file. Each takes about 2 KB of memory.

use super::finding::Finding;
use super::location::Location;
use super::rule::{Rule, Severity};

const MOST_PER_RULE: usize = 1000;

/// The findings of one file: the first thousand of each rule, and one that counts the rest.
#[derive(Default)]
pub struct CappedFindings {
    kept: Vec<Finding>,
    counts: Vec<RuleCount>,
}

struct RuleCount {
    rule: &'static Rule,
    total: usize,
    first_left_out: Option<(Location, Severity)>,
}

impl CappedFindings {
    pub fn push(&mut self, finding: Finding) {
        let Some(count) = self.counts.iter_mut().find(|count| count.rule == finding.rule) else {
            self.counts.push(RuleCount { rule: finding.rule, total: 1, first_left_out: None });
            self.kept.push(finding);
            return;
        };
        count.total += 1;
        if count.total <= MOST_PER_RULE {
            self.kept.push(finding);
        } else if count.first_left_out.is_none() {
            count.first_left_out = Some((finding.location, finding.severity));
        }
    }

    /// The count is a finding of the same rule, so that the configuration treats it as it would the others.
    pub fn into_vec(mut self) -> Vec<Finding> {
        for RuleCount { rule, total, first_left_out } in self.counts {
            let Some((location, severity)) = first_left_out else { continue };
            let message = format!("this file has {total} such faults, and only {MOST_PER_RULE} are reported");
            let finding = Finding::new(rule, location, message, "correct those, then run the command again");
            self.kept.push(finding.severity(severity).with("left_out", total - MOST_PER_RULE).unchecked());
        }
        self.kept
    }
}

impl Extend<Finding> for CappedFindings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        for finding in findings {
            self.push(finding);
        }
    }
}
