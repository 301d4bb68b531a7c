//! Holds the severities that an answer states against the findings that were read from it, so that none is dropped.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::label::{Field, Label};
use super::markup::words;
use super::stated::{self, Form, Statement};
use super::{Parsed, Written};
use crate::text::words::is_among;
use crate::workflows::flywheel::priority::Priority;

/// How many lines are kept of each priority.
const MAX_QUOTED: usize = 10;
/// A line may be a whole paragraph, and the quotation may be all that is kept of it.
const MAX_QUOTED_CHARS: usize = 2000;
const STEM_CHARS: usize = 4;
/// Words that say nothing about which fault is meant.
const COMMON: &[&str] = &[
    "phase", "task", "plan", "that", "this", "with", "from", "when", "have", "will", "should", "must", "before",
    "after", "there", "which", "into", "first", "fixed", "finding", "findings", "issue", "issues", "above", "below",
];

/// The lines that state a severity for which no finding accounts, worst first.
pub fn lines(text: &str, parsed: &Parsed) -> Vec<String> {
    let given: HashSet<Priority> = parsed.findings.iter().filter_map(|finding| finding.priority).collect();
    let index = LazyCell::new(|| Index::of(parsed));
    let mut unread: [Vec<&str>; 3] = Default::default();
    for statement in stated::statements(text) {
        let priority = statement.rating.priority;
        let is_repeat = statement.form != Form::Item && given.contains(&priority);
        let kept = &mut unread[priority as usize];
        let is_new = kept.len() < MAX_QUOTED && kept.last().is_none_or(|last| !std::ptr::eq(*last, statement.line));
        if !is_repeat && is_new && is_dropped(&statement, given.contains(&priority), parsed, &index) {
            kept.push(statement.line);
        }
    }
    unread.into_iter().flatten().map(quoted).collect()
}

fn quoted(line: &str) -> String {
    line.chars().take(MAX_QUOTED_CHARS).collect()
}

/// `is_given` says whether some finding has the statement's priority.
fn is_dropped(statement: &Statement, is_given: bool, parsed: &Parsed, index: &Index) -> bool {
    let Statement { rating, subject, form, .. } = statement;
    let is_p1 = rating.is_number && rating.priority == Priority::P1;
    if index.holds(subject) {
        // A P1 that ran into another finding's text, or into a question, is published but no longer blocks the plan.
        let stands_apart = matches!(form, Form::Item | Form::Label { is_emphasised: true });
        return is_p1 && stands_apart && !is_given && !subject.ends_with('?');
    }
    match form {
        Form::Item => !(is_given && index.is_recap(subject, rating.priority)),
        Form::Caption => true,
        // Beside findings, these are mostly remarks on them, as in "one critical flaw and a nit".
        Form::Label { .. } | Form::Aside => {
            let introduces_p1 = *form == Form::Aside && rating.priority == Priority::P1 && subject.contains(": ");
            is_p1 || introduces_p1 || parsed.findings.is_empty()
        }
    }
}

/// The words that were read into findings and questions.
#[derive(Default)]
struct Index {
    /// Each word with the next, and with nothing.
    pairs: HashSet<(String, String)>,
    stems: HashSet<(Priority, String)>,
}

impl Index {
    fn of(parsed: &Parsed) -> Self {
        let mut index = Self::default();
        for Written { title, priority, location, failure, fix } in &parsed.findings {
            for text in [title, location, failure, fix].into_iter().flatten() {
                index.add(text);
                index.stems.extend(stems(text).map(|stem| (priority.unwrap_or(Priority::P2), stem)));
            }
        }
        for question in &parsed.questions {
            index.add(question);
        }
        index
    }

    fn add(&mut self, text: &str) {
        self.pairs.extend(pairs(text));
        self.pairs.extend(words(text).map(|word| (word.to_lowercase(), String::new())));
    }

    fn holds(&self, text: &str) -> bool {
        // A label that opens the text is no part of the field that it names.
        let text =
            Label::opening(text).filter(|label| label.name.field != Field::Severity).map_or(text, |label| label.value);
        let has_first =
            words(text).next().is_none_or(|word| self.pairs.contains(&(word.to_lowercase(), String::new())));
        has_first && pairs(text).all(|pair| self.pairs.contains(&pair))
    }

    /// Whether it names, in other words, a finding of that priority. A P1 needs half its words there, and others one.
    fn is_recap(&self, subject: &str, priority: Priority) -> bool {
        let count = stems(subject).count();
        let shared = stems(subject).filter(|stem| self.stems.contains(&(priority, stem.clone()))).count();
        shared >= if priority == Priority::P1 { count.div_ceil(2) } else { count.min(1) }
    }
}

fn pairs(text: &str) -> impl Iterator<Item = (String, String)> {
    words(text).map(str::to_lowercase).zip(words(text).skip(1).map(str::to_lowercase))
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let telling = words(text).filter(|word| word.len() >= STEM_CHARS && !is_among(word, COMMON));
    telling.map(|word| word.to_lowercase().chars().take(STEM_CHARS).collect())
}
