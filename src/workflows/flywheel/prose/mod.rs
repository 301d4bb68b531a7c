//! Reads a reviewer's answer. Each line is placed in a finding or a question, or is kept word for word.
//!
//! `noise` cleans the text, and `line` says what each line is. `question` and then `reader` take the lines that are
//! theirs. What is left is kept, and `blocker` and `verdict` look at what it says.

mod blocker;
mod draft;
mod fence;
mod label;
mod line;
mod markup;
mod noise;
mod question;
mod rating;
mod reader;
mod title;
mod verdict;

pub use draft::Written;
use line::Kind;
pub use noise::{clean, split_reasoning};

// These bound the work that a model stuck in a loop can cause.
pub const MAX_FINDINGS: usize = 1000;
pub const MAX_LINES: usize = 200_000;

/// What was read from one answer.
#[derive(Debug, Default)]
pub struct Parsed {
    pub findings: Vec<Written>,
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
    pub excuse: Option<String>,
}

impl Parsed {
    pub fn is_understood(&self) -> bool {
        self.says_nothing_found || !self.findings.is_empty() || !self.questions.is_empty()
    }

    /// Whether the answer is a review, and all of it was read.
    pub fn is_whole(&self) -> bool {
        self.is_understood() && !self.is_cut_short && self.blockers.is_empty() && self.excuse.is_none()
    }
}

/// `text` has been through [`clean`].
pub fn parse(text: &str) -> Parsed {
    let (answer, reasoning) = split_reasoning(text);
    let mut lines = line::read(&answer);
    let questions = question::take(&mut lines);
    let findings = reader::take_findings(&mut lines);
    let blockers = blocker::lines_in(&lines, &findings);
    let mut parsed = Parsed {
        findings,
        questions,
        blockers,
        ..Parsed::default()
    };

    let mut left = Vec::new();
    for line in &lines {
        if !line.is_placed && !matches!(line.kind, Kind::Blank | Kind::Rule) {
            left.push(line.written);
        }
    }
    parsed.says_nothing_found = verdict::says_nothing_found(&lines);
    if parsed.findings.is_empty() {
        parsed.excuse = verdict::excuse_in(&answer).map(str::to_owned);
    }
    // A bare `No findings.` says no more than the report does.
    if left.len() == 1 && verdict::is_only_a_denial(left[0]) {
        left.clear();
    }

    let is_full = parsed.findings.len().max(parsed.questions.len()) == MAX_FINDINGS;
    parsed.is_cut_short = is_full || answer.lines().nth(MAX_LINES).is_some();
    for line in reasoning.lines().chain(left).chain(answer.lines().skip(MAX_LINES)) {
        let line = line.trim_end();
        let is_repeat = parsed.unplaced.last().is_some_and(|last| last == line);
        if !line.is_empty() && !is_repeat {
            parsed.unplaced.push(line.to_owned());
        }
    }
    parsed
}
