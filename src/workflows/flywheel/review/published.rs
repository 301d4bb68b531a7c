//! Gives a finding both of its forms: Flywheel's entry, and our report's.

use serde_json::{Value, json};

use super::fault::AnswerFault;
use super::findings_file::Priority;
use super::findings_file::{ABOUT_A_REVIEWER, FindingEntry};
use super::intake::Concern;
use super::plan::ReviewedPlan;
use super::reviewer::Reviewer;
use crate::report::{Finding, Location, Rule, Severity};

pub static REVIEW_FINDING: Rule = Rule {
    id: "review_finding",
    severity: Severity::Warning,
    naming_keys: &["location", "title"],
    summary: "A model reviewer found a fault in the substance of a plan.",
    why: "`review` has six models read a plan for architecture, code quality, patterns, performance, data integrity \
          and elegance. The level follows the reviewer's priority: P1 is an error, P2 a warning and P3 info. It is a \
          model's opinion, so read the failure before you act on the fix.",
    bad: "\"description\": \"A note's id is the number of notes plus one.\"",
    good: "\"description\": \"A note's id comes from a counter that is stored with the notes.\"",
};

/// A finding in both forms. They travel together, so that one which the configuration hides is not written either.
pub struct PublishedFinding {
    pub entry: FindingEntry,
    pub finding: Finding,
    /// These raised it, the lead first. A finding of our own has none.
    pub reviewers: Vec<Reviewer>,
}

impl AsMut<Finding> for PublishedFinding {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}

impl PublishedFinding {
    /// `members` starts with the lead.
    pub fn of_members(entry: FindingEntry, members: &[&Concern], plan: &ReviewedPlan) -> Self {
        let lead = members[0];
        let mut listed = Vec::new();
        for member in members {
            listed.push(json!({"reviewer": member.reviewer.name(), "title": member.title}));
        }
        let location = plan.location(lead.place.phase());
        let finding = finding(&REVIEW_FINDING, &entry, location, lead.reviewer, listed);
        Self {
            entry,
            finding,
            reviewers: members.iter().map(|member| member.reviewer).collect(),
        }
    }

    pub fn of_fault(fault: &AnswerFault, plan: &ReviewedPlan) -> Self {
        let entry = FindingEntry {
            title: fault.title(),
            severity: Priority::P1,
            location: format!("{ABOUT_A_REVIEWER}{}.md", fault.reviewer),
            failure: fault.failure(),
            fix: fault.fix().to_owned(),
        };
        let mut finding = finding(fault.rule(), &entry, plan.location(None), fault.reviewer, Vec::new());
        if let Some(gap) = fault.gap() {
            finding = finding.with("cause", gap.cause());
        }
        Self {
            entry,
            finding,
            reviewers: Vec::new(),
        }
    }
}

fn finding(
    rule: &'static Rule,
    entry: &FindingEntry,
    location: Location,
    reviewer: Reviewer,
    members: Vec<Value>,
) -> Finding {
    let message = format!("{}: {}", entry.title, one_line(&entry.failure).trim_end_matches('.'));
    Finding::new(rule, location, message, one_line(&entry.fix))
        .severity(entry.severity.severity())
        .with("priority", entry.severity.to_string())
        .with("title", entry.title.as_str())
        .with("location", entry.location.as_str())
        .with("reviewer", reviewer.name())
        .with("members", members)
}

fn one_line(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join(" ")
}
