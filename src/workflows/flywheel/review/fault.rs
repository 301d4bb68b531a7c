//! Describes what can be wrong with a reviewer's answer. Each fault is published as a P1 of our own.

use super::answer::Breakdown;
use super::prose::{MAX_FINDINGS, MAX_LINES};
use super::reviewer::Reviewer;
use crate::report::{Rule, Severity};

pub static REVIEWER_INCOMPLETE: Rule = Rule {
    id: "reviewer_incomplete",
    severity: Severity::Error,
    naming_keys: &["reviewer"],
    summary: "A reviewer gave no answer, or one that could not be read in full.",
    why: "A review with a reviewer missing must not look like a clean one, so the gap is published as a P1. Its \
          `cause` is timeout, exit_status, missing_file, other_plan, empty, unparseable or missing_field. Whatever \
          findings the reviewer did give are kept, and a line that names a blocker outside them is quoted.",
    bad: "**Finding:** Ids are reused\n**Severity:** P1\n**Location:** phase-1/t1\n**Failure:** Identity Collision. ...",
    good: "**Finding:** Ids are reused\n**Severity:** P1\n**Location:** phase-1/t1\n**Failure:** Identity Collision. ...\n\
           **Fix:** Keep a counter in the file.",
};

pub static WRONG_LOCATION_TIER: Rule = Rule {
    id: "wrong_location_tier",
    severity: Severity::Error,
    naming_keys: &["reviewer"],
    summary: "A reviewer pointed at a source file instead of a phase or task of the plan.",
    why: "Flywheel merges each finding into the phase or task that its location names, and a file path names neither. \
          The finding is kept as written, and this P1 lists every such location of that reviewer.",
    bad: "**Location:** src/auth.ts:42",
    good: "**Location:** phase-2/t1",
};

/// Something that is wrong with one reviewer's answer.
#[derive(Debug)]
pub struct AnswerFault {
    pub reviewer: Reviewer,
    pub kind: AnswerFaultKind,
}

/// The two faults, each of which has a rule.
#[derive(Debug)]
pub enum AnswerFaultKind {
    Incomplete(AnswerGap),
    /// The reviewer gave these file paths as locations.
    WrongTier(Vec<String>),
}

/// Why an answer is incomplete. The text follows the reviewer's name.
#[derive(Debug, thiserror::Error)]
pub enum AnswerGap {
    #[error(transparent)]
    Breakdown(Breakdown),
    #[error("gave an empty answer")]
    Empty,
    #[error("gave neither a finding nor \"No findings.\"; its answer begins \"{0}\"")]
    Unparseable(String),
    #[error("named a blocker that is no P1 finding: \"{}\"", .0.join("\", \""))]
    Blockers(Vec<String>),
    #[error("did not review the plan; it says \"{0}\"")]
    NotReviewed(String),
    #[error("gave {MAX_FINDINGS} findings or questions, or {MAX_LINES} lines, and the rest was left unplaced")]
    TooMany,
    #[error("left out {}", .0.join("; "))]
    MissingFields(Vec<String>),
}

impl AnswerGap {
    pub fn cause(&self) -> &'static str {
        match self {
            Self::Breakdown(Breakdown::TimedOut(_)) => "timeout",
            Self::Breakdown(Breakdown::NotSaved { .. }) => "missing_file",
            Self::Breakdown(Breakdown::OfAnotherPlan { .. }) => "other_plan",
            Self::Breakdown(_) => "exit_status",
            Self::Empty => "empty",
            Self::Unparseable(_) | Self::Blockers(_) | Self::NotReviewed(_) | Self::TooMany => "unparseable",
            Self::MissingFields(_) => "missing_field",
        }
    }

    fn remedy(&self) -> &'static str {
        match self {
            Self::Breakdown(Breakdown::TimedOut(_)) => "Run the review again with a longer --timeout.",
            Self::Breakdown(Breakdown::NotSaved { .. }) => {
                "Save this reviewer's answer beside the others, then run the review again."
            }
            Self::Breakdown(Breakdown::OfAnotherPlan { .. }) => "Run the reviewer again, on this plan.",
            Self::Blockers(_) => "Weigh the quoted text as a finding, or run the review again.",
            Self::Breakdown(_) | Self::Empty | Self::NotReviewed(_) => {
                "Check that the reviewer's command works, then run the review again."
            }
            Self::Unparseable(_) | Self::TooMany => {
                "Run the review again, with a model that keeps to the prompt's format."
            }
            Self::MissingFields(_) => "Supply what is missing when the findings are merged, or run the review again.",
        }
    }
}

impl AnswerFault {
    pub fn rule(&self) -> &'static Rule {
        match self.kind {
            AnswerFaultKind::Incomplete(_) => &REVIEWER_INCOMPLETE,
            AnswerFaultKind::WrongTier(_) => &WRONG_LOCATION_TIER,
        }
    }

    pub fn gap(&self) -> Option<&AnswerGap> {
        match &self.kind {
            AnswerFaultKind::Incomplete(gap) => Some(gap),
            AnswerFaultKind::WrongTier(_) => None,
        }
    }

    /// The reviewer's part of the review was not done; a missing field is less than that.
    pub fn is_failure(&self) -> bool {
        self.gap()
            .is_some_and(|gap| !matches!(gap, AnswerGap::MissingFields(_)))
    }

    pub fn title(&self) -> String {
        let reviewer = self.reviewer;
        match self.kind {
            AnswerFaultKind::Incomplete(_) => format!("Reviewer output incomplete: {reviewer}"),
            AnswerFaultKind::WrongTier(_) => {
                format!("Wrong location tier: {reviewer} emitted code-scope location in plan-review")
            }
        }
    }

    pub fn failure(&self) -> String {
        let reviewer = self.reviewer;
        match &self.kind {
            AnswerFaultKind::Incomplete(gap) => format!(
                "Incomplete Review. {reviewer} {gap} ({}). Faults in its field may have gone unreported.",
                gap.cause()
            ),
            AnswerFaultKind::WrongTier(paths) => format!(
                "Wrong Location Tier. {reviewer} pointed at {} instead of a phase or task. \
                 Such a finding cannot be merged into the plan as it stands.",
                paths.join(", ")
            ),
        }
    }

    pub fn fix(&self) -> &'static str {
        self.gap().map_or(
            "Give each of those findings the phase or task it concerns, or run the review again.",
            AnswerGap::remedy,
        )
    }
}
