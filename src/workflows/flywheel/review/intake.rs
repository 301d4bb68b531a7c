//! Turns six answers into one numbered list of findings, and notes what is wrong with each answer.

use std::collections::HashSet;

use super::answer::Answer;
use super::fault::{AnswerFault, AnswerFaultKind, AnswerGap};
use super::findings_file::Priority;
use super::place::{Place, Places};
use super::prose::{self, ParsedAnswer, WrittenFinding};
use super::reviewer::Reviewer;
use crate::report::text::shortened;
use crate::text::words::letters;

const NOT_PROVIDED: &str = "(not provided)";
const QUOTED_CHARS: usize = 300;

/// One reviewer's finding. Its number, for the judge, is its index plus one.
#[derive(Debug)]
pub struct Concern {
    pub reviewer: Reviewer,
    pub title: String,
    pub priority: Priority,
    pub place: Place,
    pub failure: String,
    pub fix: String,
    /// These are the labels that its reviewer left out.
    missing: Vec<&'static str>,
}

impl Concern {
    fn new(reviewer: Reviewer, written: WrittenFinding, places: &Places) -> Self {
        let given = [
            ("Title", written.title.is_some()),
            ("Severity", written.priority.is_some()),
            ("Location", written.location.is_some()),
            ("Failure", written.failure.is_some()),
            ("Fix", written.fix.is_some()),
        ];
        let mut missing = Vec::new();
        for (label, is_given) in given {
            if !is_given {
                missing.push(label);
            }
        }
        let text = |text: Option<String>| text.unwrap_or_else(|| NOT_PROVIDED.to_owned());
        Self {
            reviewer,
            title: text(written.title),
            priority: written.priority.unwrap_or(Priority::P2),
            place: places.resolve(&text(written.location)),
            failure: text(written.failure),
            fix: text(written.fix),
            missing,
        }
    }

    /// Builds the finding that the judge raised from a reviewer's unplaced lines.
    pub fn quoting(reviewer: Reviewer, lines: &[&str], priority: Priority, place: Place) -> Self {
        let text = lines.join("\n");
        Self {
            reviewer,
            title: shortened(&lines.join(" ")).into_owned(),
            priority,
            place,
            failure: format!("{reviewer} wrote this outside its findings, and the judge raised it: \"{text}\""),
            fix: "Change the plan to answer the quoted text.".to_owned(),
            missing: Vec::new(),
        }
    }

    /// A partial or wrong-tier finding is never merged or trimmed.
    pub fn stands_alone(&self) -> bool {
        !self.missing.is_empty() || self.is_wrong_tier()
    }

    pub fn is_wrong_tier(&self) -> bool {
        matches!(self.place, Place::Code(_))
    }

    /// Returns the name that opens the failure, as a key that ignores case, emphasis and hyphens.
    pub fn principle(&self) -> Option<String> {
        const MAX_WORDS: usize = 6;
        let mut stops = self.failure.match_indices('.').map(|(index, _)| index);
        let end = stops.find(|index| self.failure[index + 1..].starts_with(char::is_whitespace))?;
        let name = &self.failure[..end];
        let key = letters(name);
        (name.split_whitespace().count() <= MAX_WORDS && !key.is_empty()).then_some(key)
    }
}

/// A line of an answer that is in no finding or question. Its number, for the judge, is its index plus one.
#[derive(Debug)]
pub struct UnplacedLine {
    pub reviewer: Reviewer,
    pub text: String,
}

/// All that was read from the six answers, before anything is merged.
#[derive(Debug, Default)]
pub struct Intake {
    pub concerns: Vec<Concern>,
    /// The incomplete answers come first, then the wrong-tier ones, each in reviewer order.
    pub faults: Vec<AnswerFault>,
    /// Exact repeats are dropped. A question's number, for the judge, is its index plus one.
    pub questions: Vec<String>,
    /// The lines are in reviewer order.
    pub unplaced: Vec<UnplacedLine>,
    pub notices: Vec<String>,
    /// This many answers are saved reviews that do not say what plan they are of.
    pub unrecorded: usize,
}

impl Intake {
    /// `answers` has one for each of [`Reviewer::ALL`].
    pub fn new(answers: Vec<Answer>, places: &Places) -> Self {
        let mut intake = Self::default();
        for (reviewer, answer) in Reviewer::ALL.into_iter().zip(answers) {
            intake.add(reviewer, answer, places);
        }
        intake.faults.sort_by_key(|fault| fault.gap().is_none());
        let mut asked = HashSet::new();
        intake.questions.retain(|question| asked.insert(question.clone()));
        intake
    }

    pub fn reviewers_failed(&self) -> usize {
        self.faults.iter().filter(|fault| fault.is_failure()).count()
    }

    fn add(&mut self, reviewer: Reviewer, answer: Answer, places: &Places) {
        let text = answer.text();
        let parsed = prose::parse(&text);
        let mut gap = answer.breakdown.map(AnswerGap::Breakdown).or(gap_in(&text, &parsed));
        let mut missing_fields = Vec::new();
        let mut code_paths = Vec::new();
        for written in parsed.findings {
            let concern = Concern::new(reviewer, written, places);
            let title = shortened(&concern.title);
            if !concern.missing.is_empty() {
                missing_fields.push(format!("the {} of \"{title}\"", concern.missing.join(", ")));
            }
            match &concern.place {
                Place::Code(path) => code_paths.push(path.clone()),
                Place::Other(place) if !concern.missing.contains(&"Location") => {
                    let place = shortened(place);
                    let notice = format!("{reviewer} put \"{title}\" at `{place}`, which is no phase of the plan");
                    self.notices.push(notice);
                }
                _ => {}
            }
            self.concerns.push(concern);
        }
        if gap.is_none() && !missing_fields.is_empty() {
            gap = Some(AnswerGap::MissingFields(missing_fields));
        }
        if let Some(kind) = gap.map(AnswerFaultKind::Incomplete) {
            self.faults.push(AnswerFault { reviewer, kind });
        }
        if !code_paths.is_empty() {
            let kind = AnswerFaultKind::WrongTier(code_paths);
            self.faults.push(AnswerFault { reviewer, kind });
        }
        self.questions.extend(parsed.questions);
        for text in parsed.unplaced {
            self.unplaced.push(UnplacedLine { reviewer, text });
        }
    }

    /// Returns each reviewer that has unplaced lines, with those lines as one text.
    pub fn unplaced_texts(&self) -> Vec<(Reviewer, String)> {
        let mut texts = Vec::new();
        for lines in self.unplaced.chunk_by(|a, b| a.reviewer == b.reviewer) {
            let text: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
            texts.push((lines[0].reviewer, text.join("\n")));
        }
        texts
    }
}

/// Returns why the text is not a whole review, if it is not.
fn gap_in(text: &str, parsed: &ParsedAnswer) -> Option<AnswerGap> {
    let quote = |text: &str| text.chars().take(QUOTED_CHARS).collect::<String>();
    let (answer, _reasoning) = prose::split_reasoning(text);
    match answer.trim() {
        "" => Some(AnswerGap::Empty),
        _ if parsed.is_cut_short => Some(AnswerGap::TooMany),
        _ if !parsed.blockers.is_empty() => Some(AnswerGap::Blockers(parsed.blockers.clone())),
        text if !parsed.is_understood() => Some(AnswerGap::Unparseable(quote(text))),
        _ => parsed
            .not_reviewed_line
            .as_deref()
            .map(quote)
            .map(AnswerGap::NotReviewed),
    }
}
