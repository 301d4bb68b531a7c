//! Turns six answers into one numbered list of findings, and notes what is wrong with each answer.

use std::collections::HashSet;

use super::answer::Answer;
use super::fault::{Fault, FaultKind, Gap};
use super::findings_file::Coverage;
use super::place::{Place, Places};
use super::priority::Priority;
use super::prose::{self, Parsed, Written};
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
    /// The labels that its reviewer left out.
    missing: Vec<&'static str>,
}

impl Concern {
    fn new(reviewer: Reviewer, written: Written, places: &Places) -> Self {
        let given = [
            ("Title", written.title.is_some()),
            ("Severity", written.priority.is_some()),
            ("Location", written.location.is_some()),
            ("Failure", written.failure.is_some()),
            ("Fix", written.fix.is_some()),
        ];
        let text = |text: Option<String>| text.unwrap_or_else(|| NOT_PROVIDED.to_owned());
        Self {
            reviewer,
            title: text(written.title),
            priority: written.priority.unwrap_or(Priority::P2),
            place: places.resolve(&text(written.location)),
            failure: text(written.failure),
            fix: text(written.fix),
            missing: given
                .into_iter()
                .filter(|(_, is_given)| !is_given)
                .map(|(label, _)| label)
                .collect(),
        }
    }

    /// A finding that the judge raised from a reviewer's unplaced lines.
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

    /// The name that opens the failure, as a key that ignores case, emphasis and hyphens.
    pub fn principle(&self) -> Option<String> {
        const MAX_WORDS: usize = 6;
        let ends_sentence = |(at, _): &(usize, &str)| self.failure[at + 1..].starts_with(char::is_whitespace);
        let name = &self.failure[..self.failure.match_indices('.').find(ends_sentence)?.0];
        (name.split_whitespace().count() <= MAX_WORDS)
            .then(|| letters(name))
            .filter(|key| !key.is_empty())
    }

    fn place_notice(&self) -> Option<String> {
        let Place::Other(place) = &self.place else { return None };
        let (reviewer, title, place) = (self.reviewer, shortened(&self.title), shortened(place));
        (!self.missing.contains(&"Location"))
            .then(|| format!("{reviewer} put \"{title}\" at `{place}`, which is no phase of the plan"))
    }
}

/// A line of an answer that is in no finding or question. Its number, for the judge, is its index plus one.
#[derive(Debug)]
pub struct Unplaced {
    pub reviewer: Reviewer,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Intake {
    pub concerns: Vec<Concern>,
    /// The incomplete answers, then the wrong-tier ones, each in reviewer order.
    pub faults: Vec<Fault>,
    /// Without exact repeats. A question's number, for the judge, is its index plus one.
    pub questions: Vec<String>,
    /// In reviewer order.
    pub unplaced: Vec<Unplaced>,
    pub notices: Vec<String>,
}

impl Intake {
    /// `answers` has one for each of [`Reviewer::ALL`].
    pub fn of(answers: Vec<Answer>, places: &Places) -> Self {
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

    pub fn coverage(&self) -> Coverage {
        if self.reviewers_failed() == 0 {
            Coverage::Whole
        } else {
            Coverage::Partial
        }
    }

    fn add(&mut self, reviewer: Reviewer, answer: Answer, places: &Places) {
        let text = answer.text();
        let parsed = prose::parse(&text);
        let unread = unread(&text, &parsed);
        let concerns: Vec<_> = parsed
            .findings
            .into_iter()
            .map(|written| Concern::new(reviewer, written, places))
            .collect();
        let gap = answer
            .breakdown
            .map(Gap::Breakdown)
            .or(unread)
            .or_else(|| missing_fields(&concerns));
        let kinds = gap.map(FaultKind::Incomplete).into_iter().chain(wrong_tier(&concerns));
        self.faults.extend(kinds.map(|kind| Fault { reviewer, kind }));
        self.notices.extend(concerns.iter().filter_map(Concern::place_notice));
        self.concerns.extend(concerns);
        self.questions.extend(parsed.questions);
        self.unplaced
            .extend(parsed.unplaced.into_iter().map(|text| Unplaced { reviewer, text }));
    }

    /// Each reviewer that has unplaced lines, with those lines as one text.
    pub fn unplaced_texts(&self) -> Vec<(Reviewer, String)> {
        let mut texts = Vec::new();
        for lines in self.unplaced.chunk_by(|a, b| a.reviewer == b.reviewer) {
            let text: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
            texts.push((lines[0].reviewer, text.join("\n")));
        }
        texts
    }
}

fn unread(text: &str, parsed: &Parsed) -> Option<Gap> {
    let quote = |text: &str| text.chars().take(QUOTED_CHARS).collect::<String>();
    let (answer, _reasoning) = prose::split_reasoning(text);
    match answer.trim() {
        "" => Some(Gap::Empty),
        _ if parsed.is_cut_short => Some(Gap::TooMany),
        _ if !parsed.blockers.is_empty() => Some(Gap::Blockers(parsed.blockers.clone())),
        text if !parsed.is_understood() => Some(Gap::Unparseable(quote(text))),
        _ => parsed.excuse.as_deref().map(quote).map(Gap::Excused),
    }
}

fn missing_fields(concerns: &[Concern]) -> Option<Gap> {
    let partial = concerns.iter().filter(|concern| !concern.missing.is_empty());
    let named = |concern: &Concern| {
        format!(
            "the {} of \"{}\"",
            concern.missing.join(", "),
            shortened(&concern.title)
        )
    };
    Some(partial.map(named).collect::<Vec<_>>())
        .filter(|fields| !fields.is_empty())
        .map(Gap::MissingFields)
}

fn wrong_tier(concerns: &[Concern]) -> Option<FaultKind> {
    let in_code = concerns.iter().filter(|concern| concern.is_wrong_tier());
    let paths: Vec<String> = in_code.map(|concern| concern.place.to_string()).collect();
    (!paths.is_empty()).then_some(FaultKind::WrongTier(paths))
}
