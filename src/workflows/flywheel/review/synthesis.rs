//! Applies the decisions: merges, tags, asks, trims, clusters and orders.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::findings_file::FindingEntry;
use super::findings_file::Priority;
use super::intake::{Concern, Intake};
use super::judge::{Decisions, DuplicateGroup, TrimReason};
use super::plan::ReviewedPlan;
use super::published::PublishedFinding;
use super::questions;

const MIN_CLUSTER: usize = 3;

/// The result of a review, once the decisions are applied.
pub struct Synthesis {
    /// The findings are in the order of the findings file.
    pub published: Vec<PublishedFinding>,
    /// The reviewers gave this many findings, counting those that the judge raised.
    pub total: usize,
    /// This many findings were left after merging, before any was trimmed.
    pub groups: usize,
    pub open_questions: Vec<String>,
    pub trimmed: Vec<TrimmedFinding>,
}

/// A finding that the judge dropped.
pub struct TrimmedFinding {
    pub title: String,
    pub priority: Priority,
    pub reason: TrimReason,
}

/// Findings that are one issue.
struct MergedFinding<'a> {
    /// The lead comes first, then the others by number.
    members: Vec<&'a Concern>,
    lowest_index: usize,
    priority: Priority,
    contradicted_words: Option<&'a str>,
}

impl Synthesis {
    pub fn new(intake: &Intake, decisions: &Decisions, plan: &ReviewedPlan) -> Self {
        let concerns = intake.concerns.as_slice();
        let mut merged = merge(concerns, decisions);
        let groups = merged.len();
        let mut open_questions = questions::open(intake, decisions);
        open_questions.extend(merged.iter().filter_map(MergedFinding::severity_question));

        merged.retain(|finding| !decisions.trims.contains_key(&finding.lowest_index));
        let mut cluster_sizes: HashMap<String, usize> = HashMap::new();
        for principle in merged.iter().filter_map(MergedFinding::principle) {
            *cluster_sizes.entry(principle).or_default() += 1;
        }
        let mut published = Vec::new();
        for finding in &merged {
            let cluster_size = finding.principle().map_or(0, |principle| cluster_sizes[&principle]);
            let entry = finding.entry(cluster_size >= MIN_CLUSTER);
            published.push(PublishedFinding::of_members(entry, &finding.members, plan));
        }
        for fault in &intake.faults {
            published.push(PublishedFinding::of_fault(fault, plan));
        }
        let trimmed = decisions.trims.iter().map(|(&index, &reason)| TrimmedFinding {
            title: concerns[index].title.clone(),
            priority: concerns[index].priority,
            reason,
        });
        Self {
            published,
            total: concerns.len() + decisions.raised.len(),
            groups,
            open_questions,
            trimmed: trimmed.collect(),
        }
    }

    pub fn entries(&self) -> Vec<&FindingEntry> {
        self.published.iter().map(|finding| &finding.entry).collect()
    }
}

/// Returns one finding for each group, for each finding in no group and for each that the judge raised, worst first.
fn merge<'a>(concerns: &'a [Concern], decisions: &'a Decisions) -> Vec<MergedFinding<'a>> {
    let mut groups = decisions.groups.clone();
    let grouped: HashSet<usize> = groups.iter().flat_map(|group| &group.members).copied().collect();
    // The findings that the judge raised are numbered after the reviewers' own.
    let all: Vec<&Concern> = concerns.iter().chain(&decisions.raised).collect();
    for lead in (0..all.len()).filter(|index| !grouped.contains(index)) {
        let members = vec![lead];
        groups.push(DuplicateGroup { members, lead });
    }
    let mut merged = Vec::new();
    for mut group in groups {
        let lowest_index = group.members[0];
        group.members.sort_by_key(|&member| member != group.lead);
        let members: Vec<&Concern> = group.members.iter().map(|&member| all[member]).collect();
        merged.push(MergedFinding {
            priority: members.iter().map(|it| it.priority).fold(Priority::P3, Priority::min),
            members,
            lowest_index,
            contradicted_words: decisions.contradictions.get(&group.lead).map(String::as_str),
        });
    }
    merged.sort_by_key(|finding| (finding.priority, finding.lowest_index));
    merged
}

impl MergedFinding<'_> {
    /// Returns the name by which the finding joins a cluster. One that contradicts the user joins none.
    fn principle(&self) -> Option<String> {
        match self.contradicted_words {
            Some(_) => None,
            None => self.members[0].principle(),
        }
    }

    /// Asks the user about a finding that one reviewer rates P1 and another P3.
    fn severity_question(&self) -> Option<String> {
        let rated = |priority| self.members.iter().find(|member| member.priority == priority);
        let high = rated(Priority::P1)?;
        let low = rated(Priority::P3)?;
        Some(format!(
            "Does \"{}\" block the plan? {} rates it P1, and {} rates it P3 (as \"{}\"). It is published as P1.",
            high.title, high.reviewer, low.reviewer, low.title
        ))
    }

    /// Keeps every member's text, so that a wrong merge loses nothing.
    fn entry(&self, is_clustered: bool) -> FindingEntry {
        let lead = self.members[0];
        let mut failure = lead.failure.clone();
        let mut fix = lead.fix.clone();
        let mut fixes = HashSet::from([&lead.fix]);
        for other in &self.members[1..] {
            let _ = write!(
                failure,
                "\n\nAlso raised by {} as \"{}\": {}",
                other.reviewer, other.title, other.failure
            );
            if fixes.insert(&other.fix) {
                let _ = write!(fix, "\n\nFrom {}: {}", other.reviewer, other.fix);
            }
        }
        if let Some(quote) = self.contradicted_words {
            failure.push_str(if failure.contains('\n') { "\n\n" } else { " " });
            let _ = write!(
                failure,
                "Deferred: contradicts constraints[0] ('{quote}'); record the pushback, do not auto-integrate."
            );
        }
        let tag = match self.contradicted_words {
            Some(_) => "[Contradicts user] ",
            None if is_clustered => "[Pattern cluster] ",
            None => "",
        };
        FindingEntry {
            title: format!("{tag}{}", lead.title),
            severity: self.priority,
            location: lead.place.to_string(),
            failure,
            fix,
        }
    }
}
