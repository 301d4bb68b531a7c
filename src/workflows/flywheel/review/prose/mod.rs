//! Reads a reviewer's answer. Each line is placed in a finding or a question, or is kept word for word.
//!
//! `noise` cleans the text, and `line` says what each line is. `question` and then `reader` take the lines that are
//! theirs. What is left is kept, and `blocker` and `verdict` look at what it says.

mod blocker;
mod draft;

mod label;
mod line;
mod markup;
mod noise;
mod question;
mod rating;
mod reader;
mod title;
mod verdict;

pub use draft::WrittenFinding;
use line::{AnswerLine, LineKind};
pub use noise::{clean, split_reasoning};

// These bound the work that a model stuck in a loop can cause.
pub const MAX_FINDINGS: usize = 1000;
pub const MAX_LINES: usize = 200_000;

/// What was read from one answer.
pub struct ParsedAnswer {
    pub findings: Vec<WrittenFinding>,
    pub questions: Vec<String>,
    /// The lines that no finding or question holds in full, as they were written.
    pub unplaced: Vec<String>,
    /// The lines that name a blocker for which there is no P1 finding.
    pub blockers: Vec<String>,
    /// The answer says in so many words that it found nothing.
    pub says_nothing_found: bool,
    /// Reading stopped at [`MAX_FINDINGS`] findings or questions, or at [`MAX_LINES`].
    pub is_cut_short: bool,
    /// The line in which a reviewer with no findings says that it could not review the plan.
    pub not_reviewed_line: Option<String>,
}

impl ParsedAnswer {
    /// Tells whether the answer reads as a review at all.
    pub fn is_understood(&self) -> bool {
        self.says_nothing_found || !self.findings.is_empty() || !self.questions.is_empty()
    }

    /// Tells whether the answer is a review, and all of it was read.
    pub fn is_whole(&self) -> bool {
        self.is_understood() && !self.is_cut_short && self.blockers.is_empty() && self.not_reviewed_line.is_none()
    }
}

/// Reads an answer that has been through [`clean`].
pub fn parse(text: &str) -> ParsedAnswer {
    let (answer, reasoning) = split_reasoning(text);
    let mut lines = line::read(&answer);
    let questions = question::take_questions(&mut lines);
    let findings = reader::take_findings(&mut lines);
    let is_full = findings.len() == MAX_FINDINGS || questions.len() == MAX_FINDINGS;
    let mut not_reviewed_line = None;
    if findings.is_empty() {
        not_reviewed_line = verdict::not_reviewed_line(&answer).map(str::to_owned);
    }
    ParsedAnswer {
        unplaced: unplaced_text(&lines, &answer, &reasoning),
        blockers: blocker::blocker_lines(&lines, &findings),
        says_nothing_found: verdict::says_nothing_found(&lines),
        is_cut_short: is_full || answer.lines().nth(MAX_LINES).is_some(),
        not_reviewed_line,
        findings,
        questions,
    }
}

/// Returns the reasoning, the lines that were not placed, and those past [`MAX_LINES`], which were not read.
fn unplaced_text(lines: &[AnswerLine], answer: &str, reasoning: &str) -> Vec<String> {
    let mut left = Vec::new();
    for line in lines {
        if !line.is_placed && !matches!(line.kind, LineKind::Blank | LineKind::Rule) {
            left.push(line.written);
        }
    }
    // A bare `No findings.` says no more than the report does.
    if left.len() == 1 && verdict::is_only_a_denial(left[0]) {
        left.clear();
    }
    let all = reasoning.lines().chain(left).chain(answer.lines().skip(MAX_LINES));
    let mut kept: Vec<&str> = all.map(str::trim_end).filter(|line| !line.is_empty()).collect();
    kept.dedup();
    kept.into_iter().map(str::to_owned).collect()
}
