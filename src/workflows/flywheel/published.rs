//! A finding in both of its forms: Flywheel's entry, and our report's.

use serde_json::{Value, json};

use super::fault::Fault;
use super::findings_file::{ABOUT_A_REVIEWER, Entry};
use super::intake::Concern;
use super::plan::Plan;
use super::priority::Priority;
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

/// The two travel together, so that a finding which the configuration hides is not written either.
pub struct Published {
    pub entry: Entry,
    pub finding: Finding,
    /// Who raised it, the lead first. Empty for a finding of our own.
    pub reviewers: Vec<Reviewer>,
}

impl AsMut<Finding> for Published {
    fn as_mut(&mut self) -> &mut Finding {
        &mut self.finding
    }
}

impl Published {
    /// `members` starts with the lead.
    pub fn of_members(entry: Entry, members: &[&Concern], plan: &Plan) -> Self {
        let lead = members[0];
        let listed = members
            .iter()
            .map(|member| json!({"reviewer": member.reviewer.name(), "title": member.title}));
        let finding = finding(
            &REVIEW_FINDING,
            &entry,
            plan.location(lead.place.phase()),
            lead.reviewer,
            listed.collect(),
        );
        Self {
            entry,
            finding,
            reviewers: members.iter().map(|member| member.reviewer).collect(),
        }
    }

    pub fn of_fault(fault: &Fault, plan: &Plan) -> Self {
        let entry = Entry {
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

fn finding(rule: &'static Rule, entry: &Entry, location: Location, reviewer: Reviewer, members: Vec<Value>) -> Finding {
    let one_line = |text: &str| {
        text.split('\n')
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let message = format!("{}: {}", entry.title, one_line(&entry.failure).trim_end_matches('.'));
    Finding::new(rule, location, message, one_line(&entry.fix))
        .severity(entry.severity.severity())
        .with("priority", entry.severity.to_string())
        .with("title", entry.title.as_str())
        .with("location", entry.location.as_str())
        .with("reviewer", reviewer.name())
        .with("members", members)
}
