//! Decisions that are known to be valid. Findings are named by their index.

use std::collections::{BTreeMap, BTreeSet};

use crate::workflows::flywheel::intake::Concern;

#[derive(Debug, Default)]
pub struct Decisions {
    /// Disjoint. A group's members all contradict the user or none does, and all are trimmed or none is.
    pub groups: Vec<Group>,
    /// The words that each goes against, as the user spelled them.
    pub contradictions: BTreeMap<usize, String>,
    pub conflicts: BTreeSet<(usize, usize)>,
    pub trims: BTreeMap<usize, TrimReason>,
    /// Disjoint.
    pub question_groups: Vec<QuestionGroup>,
    /// The findings that were raised from unplaced lines.
    pub raised: Vec<Concern>,
}

/// Reviewers' questions that one answer settles, named by their index.
#[derive(Debug)]
pub struct QuestionGroup {
    /// The lead first. Never empty.
    pub members: Vec<usize>,
    /// One side of the conflict that they ask about, if they do.
    pub disputed: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Group {
    /// Ascending, and never empty.
    pub members: Vec<usize>,
    pub lead: usize,
}

impl Group {
    /// The lead is `chosen` if that is a member, else the most severe, then the earliest.
    pub fn new(mut members: Vec<usize>, chosen: Option<usize>, concerns: &[Concern]) -> Self {
        members.sort_unstable();
        let lead = members
            .iter()
            .copied()
            .min_by_key(|&member| (Some(member) != chosen, concerns[member].priority));
        Self {
            lead: lead.unwrap_or_default(),
            members,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrimReason {
    Generic,
    Style,
    Scale,
}

impl TrimReason {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Generic, Self::Style, Self::Scale]
            .into_iter()
            .find(|reason| reason.as_str().eq_ignore_ascii_case(name.trim()))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Generic => "generic",
            Self::Style => "style",
            Self::Scale => "scale",
        }
    }
}
