//! Bounds the findings of a check that can give one for every few bytes of a file. Each takes about 2 KB of memory.

use serde_json::Value;

use super::finding::Finding;
use super::fold::grouped;
use super::rule::Rule;

const MOST_PER_RULE: usize = 1000;
const LEFT_OUT: &str = "left_out";

/// The findings of one file: the first thousand of each rule, and one that counts the rest.
#[derive(Default)]
pub struct CappedFindings {
    kept: Vec<Finding>,
    counts: Vec<RuleCount>,
}

struct RuleCount {
    rule: &'static Rule,
    total: usize,
    first_left_out: Option<Finding>,
}

impl CappedFindings {
    pub fn push(&mut self, finding: Finding) {
        let Some(count) = self.counts.iter_mut().find(|count| count.rule == finding.rule) else {
            self.counts.push(RuleCount {
                rule: finding.rule,
                total: 1,
                first_left_out: None,
            });
            self.kept.push(finding);
            return;
        };
        count.total += 1;
        if count.total <= MOST_PER_RULE {
            self.kept.push(finding);
        } else if count.first_left_out.is_none() {
            count.first_left_out = Some(finding);
        }
    }

    pub fn into_vec(mut self) -> Vec<Finding> {
        for RuleCount {
            total, first_left_out, ..
        } in self.counts
        {
            self.kept
                .extend(first_left_out.map(|first| count_of(first, total - MOST_PER_RULE)));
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

/// Leaves one finding for each rule and file, which counts them if there were several.
pub fn counts_only(findings: Vec<Finding>) -> Vec<Finding> {
    let groups = grouped(findings, |finding| {
        Some((finding.rule.id, finding.location.path.clone()))
    });
    let mut counts = Vec::new();
    for mut group in groups {
        let faults = |finding: &Finding| finding.key(LEFT_OUT).and_then(Value::as_u64).unwrap_or(1) as usize;
        let left_out = group.iter().map(faults).sum();
        let first = group.swap_remove(0);
        counts.push(if group.is_empty() {
            first
        } else {
            count_of(first, left_out)
        });
    }
    counts
}

/// It has the rule of those that are left out, so that the configuration treats it as it would them.
fn count_of(first: Finding, left_out: usize) -> Finding {
    let message = format!("there are too many findings to list; left out of this file: {left_out} of this rule");
    let finding = Finding::new(
        first.rule,
        first.location,
        message,
        "correct the others, then run the command again",
    );
    finding.severity(first.severity).with(LEFT_OUT, left_out).unchecked()
}
