//! Applies the decisions: merges, tags, asks, trims, clusters and orders.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::findings_file::Entry;
use super::intake::{Concern, Intake};
use super::judge::{Decisions, Group, TrimReason};
use super::plan::Plan;
use super::priority::Priority;
use super::published::Published;
use super::questions;

const MIN_CLUSTER: usize = 3;

pub struct Synthesis {
    /// In the order of the findings file.
    pub published: Vec<Published>,
    /// How many findings were left after merging, before any was trimmed.
    pub groups: usize,
    pub open_questions: Vec<String>,
    pub trimmed: Vec<Trimmed>,
}

pub struct Trimmed {
    pub title: String,
    pub priority: Priority,
    pub reason: TrimReason,
}

/// Findings that are one issue.
struct Merged<'a> {
    /// The lead first, then the others by number.
    members: Vec<&'a Concern>,
    lowest_index: usize,
    priority: Priority,
    contradicted_words: Option<&'a str>,
    is_trimmed: bool,
}

impl Synthesis {
    pub fn of(intake: &Intake, decisions: &Decisions, plan: &Plan) -> Self {
        let concerns = intake.concerns.as_slice();
        let grouped: HashSet<usize> = decisions
            .groups
            .iter()
            .flat_map(|group| group.members.iter().copied())
            .collect();
        let singles = (0..concerns.len()).filter(|index| !grouped.contains(index));
        let groups = decisions
            .groups
            .iter()
            .cloned()
            .chain(singles.map(|index| Group::new(vec![index], None, concerns)));
        let mut merged: Vec<Merged> = groups.map(|group| Merged::new(&group, concerns, decisions)).collect();
        merged.extend(
            decisions
                .raised
                .iter()
                .zip(concerns.len()..)
                .map(|(raised, index)| Merged::alone(raised, index)),
        );
        merged.sort_by_key(|each| (each.priority, each.lowest_index));

        let mut open_questions = questions::open(intake, decisions);
        open_questions.extend(merged.iter().filter_map(Merged::severity_question));

        let groups = merged.len();
        merged.retain(|each| !each.is_trimmed);
        let mut cluster_sizes: HashMap<String, usize> = HashMap::new();
        for principle in merged.iter().filter_map(Merged::principle) {
            *cluster_sizes.entry(principle).or_default() += 1;
        }
        let findings = merged.iter().map(|each| {
            let is_clustered = each
                .principle()
                .is_some_and(|principle| cluster_sizes[&principle] >= MIN_CLUSTER);
            Published::of_members(each.entry(is_clustered), &each.members, plan)
        });
        let trimmed = decisions.trims.iter().map(|(&index, &reason)| Trimmed {
            title: concerns[index].title.clone(),
            priority: concerns[index].priority,
            reason,
        });
        Self {
            published: findings
                .chain(intake.faults.iter().map(|fault| Published::of_fault(fault, plan)))
                .collect(),
            groups,
            open_questions,
            trimmed: trimmed.collect(),
        }
    }
}

impl<'a> Merged<'a> {
    fn new(group: &Group, concerns: &'a [Concern], decisions: &'a Decisions) -> Self {
        let others = group.members.iter().filter(|&&member| member != group.lead);
        let members: Vec<&Concern> = [&group.lead]
            .into_iter()
            .chain(others)
            .map(|&member| &concerns[member])
            .collect();
        Self {
            lowest_index: group.members[0],
            priority: members
                .iter()
                .map(|member| member.priority)
                .fold(Priority::P3, Priority::min),
            members,
            contradicted_words: decisions.contradictions.get(&group.lead).map(String::as_str),
            is_trimmed: decisions.trims.contains_key(&group.lead),
        }
    }

    fn alone(concern: &'a Concern, index: usize) -> Self {
        let priority = concern.priority;
        Self {
            members: vec![concern],
            lowest_index: index,
            priority,
            contradicted_words: None,
            is_trimmed: false,
        }
    }

    /// A finding that contradicts the user joins no cluster.
    fn principle(&self) -> Option<String> {
        self.members[0]
            .principle()
            .filter(|_| self.contradicted_words.is_none())
    }

    fn severity_question(&self) -> Option<String> {
        let rated = |priority| self.members.iter().find(|member| member.priority == priority);
        let (high, low) = (rated(Priority::P1)?, rated(Priority::P3)?);
        Some(format!(
            "Does \"{}\" block the plan? {} rates it P1, and {} rates it P3 (as \"{}\"). It is published as P1.",
            high.title, high.reviewer, low.reviewer, low.title
        ))
    }

    /// Keeps every member's text, so that a wrong merge loses nothing.
    fn entry(&self, is_clustered: bool) -> Entry {
        let lead = self.members[0];
        let (mut failure, mut fix) = (lead.failure.clone(), lead.fix.clone());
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
        Entry {
            title: format!("{tag}{}", lead.title),
            severity: self.priority,
            location: lead.place.to_string(),
            failure,
            fix,
        }
    }
}
