//! Words the questions for the user: one for each choice, however many reviewers asked or disagreed about it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use super::intake::{Concern, Intake};
use super::judge::Decisions;

/// Returns the reviewers' own questions, then one for each disagreement.
pub fn open(intake: &Intake, decisions: &Decisions) -> Vec<String> {
    let disagreements = disagreements(intake.concerns.len(), decisions);
    let mut sides: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for &(a, b) in &decisions.conflicts {
        sides.entry(disagreements[a]).or_default().extend([a, b]);
    }
    let mut disputes = BTreeMap::new();
    for (disagreement, sides) in sides {
        disputes.insert(disagreement, choice_between(&sides, &intake.concerns));
    }

    let mut asked: BTreeMap<usize, String> = intake.questions.iter().cloned().enumerate().collect();
    for group in &decisions.question_groups {
        let mut texts: Vec<String> = group.members.iter().filter_map(|member| asked.remove(member)).collect();
        let lead = match group.disputed {
            Some(side) => disputes.entry(disagreements[side]).or_default(),
            None => asked.entry(group.members[0]).or_insert(texts.remove(0)),
        };
        // Every wording is kept, so that a wrong merge loses no question.
        for text in texts {
            let _ = write!(lead, "\n\nAlso asked: {text}");
        }
    }
    asked.into_values().chain(disputes.into_values()).collect()
}

/// Gives each finding a number that it shares with all those to which a chain of groups and conflicts ties it.
fn disagreements(count: usize, decisions: &Decisions) -> Vec<usize> {
    let mut pairs = Vec::from_iter(decisions.conflicts.iter().copied());
    for group in &decisions.groups {
        pairs.extend(group.members.iter().map(|&member| (group.lead, member)));
    }
    let mut ties: HashMap<usize, Vec<usize>> = HashMap::new();
    for (a, b) in pairs {
        ties.entry(a).or_default().push(b);
        ties.entry(b).or_default().push(a);
    }
    let mut numbers: Vec<usize> = (0..count).collect();
    for first in 0..count {
        let mut reached = ties.remove(&first).unwrap_or_default();
        while let Some(next) = reached.pop() {
            numbers[next] = first;
            reached.extend(ties.remove(&next).unwrap_or_default());
        }
    }
    numbers
}

fn choice_between(sides: &BTreeSet<usize>, concerns: &[Concern]) -> String {
    let mut question = "Which advice should the plan follow?".to_owned();
    for (&side, letter) in sides.iter().zip(('a'..='z').cycle()) {
        let concern = &concerns[side];
        let advice = format!("{} (\"{}\") advises: {}", concern.reviewer, concern.title, concern.fix);
        let _ = write!(question, " ({letter}) {advice}");
    }
    question
}
