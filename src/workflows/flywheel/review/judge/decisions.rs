//! Holds the decisions that are known to be valid. Findings are named by their index.

use std::collections::{BTreeMap, BTreeSet};

use crate::workflows::flywheel::review::intake::Concern;

/// What the judge, or the comparison of wording, decided about the findings.
#[derive(Debug, Default)]
pub struct Decisions {
    /// The groups are disjoint. A group's members all contradict the user or none does, and all are trimmed or none is.
    pub groups: Vec<DuplicateGroup>,
    /// Each of these findings goes against these words, given as the user spelled them.
    pub contradictions: BTreeMap<usize, String>,
    pub conflicts: BTreeSet<(usize, usize)>,
    pub trims: BTreeMap<usize, TrimReason>,
    /// The groups are disjoint.
    pub question_groups: Vec<QuestionGroup>,
    /// These findings were raised from unplaced lines.
    pub raised: Vec<Concern>,
}

/// Reviewers' questions that one answer settles, named by their index.
#[derive(Debug)]
pub struct QuestionGroup {
    /// The lead comes first, and there is always one.
    pub members: Vec<usize>,
    /// This is one side of the conflict that they ask about, if they do.
    pub disputed: Option<usize>,
}

/// Findings that are one issue. The lead gives the merged finding its title and place.
#[derive(Clone, Debug)]
pub struct DuplicateGroup {
    /// The indices ascend, and there is at least one.
    pub members: Vec<usize>,
    pub lead: usize,
}

impl DuplicateGroup {
    /// The lead is `chosen` if that is a member, else the most severe, then the earliest.
    pub fn new(mut members: Vec<usize>, chosen: Option<usize>, concerns: &[Concern]) -> Self {
        members.sort_unstable();
        let rank = |member: &usize| (Some(*member) != chosen, concerns[*member].priority);
        let lead = members.iter().copied().min_by_key(rank).unwrap_or_default();
        Self { members, lead }
    }
}

/// Why the judge may drop a finding.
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
