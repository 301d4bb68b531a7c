//! Bounds the findings of a check that can give one for every few bytes of a file. Each takes about 2 KB of memory.

use serde_json::Value;

use super::finding::Finding;
use super::fold::partition_by;
use super::rule::Rule;

const MOST_PER_RULE: usize = 1000;
/// Once a target has given this many findings, those of its later files are only counted.
pub const MOST_PER_TARGET: usize = 25_000;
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
            if let Some(first) = first_left_out {
                self.kept.push(too_many(first, total - MOST_PER_RULE));
            }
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
    let by_rule_and_file = partition_by(findings, |finding| {
        Some((finding.rule.id, finding.location.path.clone()))
    });
    let mut counts = Vec::new();
    for mut part in by_rule_and_file {
        let left_out = part.iter().map(faults_in).sum();
        let first = part.swap_remove(0);
        counts.push(if part.is_empty() {
            first
        } else {
            too_many(first, left_out)
        });
    }
    counts
}

fn faults_in(finding: &Finding) -> usize {
    finding.key(LEFT_OUT).and_then(Value::as_u64).unwrap_or(1) as usize
}

/// Counts the findings that are left out. It has their rule, so that the configuration treats it as it would them.
fn too_many(first: Finding, left_out: usize) -> Finding {
    let message = format!("there are too many findings to list; left out of this file: {left_out} of this rule");
    let finding = Finding::new(
        first.rule,
        first.location,
        message,
        "correct the others, then run the command again",
    );
    finding.severity(first.severity).with(LEFT_OUT, left_out).unchecked()
}
