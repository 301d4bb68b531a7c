//! What each line of an answer is.

use super::MAX_LINES;
use super::fence::{Fences, Role};
use super::label::{self, Field, Label};
use super::markup::{self, Marker, words};
use super::rating::Rating;
use super::title::Title;
use crate::text::words::is_among;
use crate::workflows::flywheel::priority::Priority;

/// One line of an answer.
pub struct Line<'a> {
    pub written: &'a str,
    pub kind: Kind,
    pub marker: Marker,
    /// What follows the marker. In a title, it ends where a label begins.
    pub text: &'a str,
    pub labels: Vec<Label<'a>>,
    /// A finding or a question holds all that it says.
    pub is_placed: bool,
    /// The severity of the finding that it is a line of.
    pub priority: Option<Priority>,
}

/// The part that a line plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Blank,
    /// `---`, or a fence round the findings.
    Rule,
    Code,
    Labelled,
    /// A heading that names a part of the answer, and no finding.
    Section(Section),
    /// A line of a question, once that has been taken.
    Question,
    /// Prose, or a title.
    Text,
}

/// A part of an answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Rated(Rating),
    Questions,
    Other,
}

#[rustfmt::skip]
const SECTION_WORDS: &[&str] = &[
    "review", "findings", "issues", "problems", "concerns", "summary", "plan", "detailed", "other", "architecture",
    "code", "quality", "patterns", "performance", "data", "integrity", "elegance",
];
const QUESTION_WORDS: &[&str] = &[
    "open",
    "question",
    "questions",
    "for",
    "the",
    "user",
    "you",
    "author",
    "outstanding",
    "remaining",
    "unresolved",
];

pub fn read(answer: &str) -> Vec<Line<'_>> {
    let mut fences = Fences::new(answer);
    let mut lines = Vec::new();
    let mut is_in_field = false;
    let mut rest = answer.lines().take(MAX_LINES).peekable();
    while let Some(written) = rest.next() {
        let next = rest.peek().copied().unwrap_or_default();
        let (marker, text) = markup::split_marker(written);
        let mut line = Line {
            written,
            kind: Kind::Text,
            marker,
            text,
            labels: Vec::new(),
            is_placed: false,
            priority: None,
        };
        match fences.role(written, next, is_in_field) {
            _ if text.is_empty() => line.kind = Kind::Blank,
            Role::Code => line.kind = Kind::Code,
            Role::Wrapper => line.kind = Kind::Rule,
            Role::Prose => line.classify(next),
        }
        if let Some(label) = line.labels.last() {
            fences.saw_label(label.value);
            is_in_field = true;
        } else if line.ends_a_field() {
            is_in_field = false;
        }
        lines.push(line);
    }
    lines
}

impl<'a> Line<'a> {
    fn classify(&mut self, next: &str) {
        if is_rule(self.written) {
            self.kind = Kind::Rule;
            return;
        }
        let label = match self.text.starts_with('|') {
            true => Label::of_table_row(self.text, is_rule(next)),
            false => Label::after_marker(self.marker, self.text),
        };
        let has_value = label.is_some_and(|label| !label.value.is_empty());
        if let Some(section) = self.section()
            && (!has_value || self.is_heading())
        {
            self.kind = Kind::Section(section);
        } else if let Some(label) = label
            && !self.is_title_line(&label)
        {
            self.kind = Kind::Labelled;
            self.labels = label::with_those_after(label);
        } else if (self.marker != Marker::None || self.text.starts_with(['*', '_', '[']))
            && let Some((title, label)) = label::split_at_next(self.text, Field::Title)
            && !self.text.starts_with('|')
        {
            self.text = title;
            self.labels = label::with_those_after(label);
        }
    }

    /// `## Finding 1: T`, `**Finding: T**` and `### Issue: T` begin like a label, and are titles.
    fn is_title_line(&self, label: &Label) -> bool {
        match label.name.field {
            Field::Title => self.is_heading() || !label.open_emphasis.is_empty(),
            Field::Failure => self.is_heading() && label.name.word == "issue" && !label.value.is_empty(),
            _ => false,
        }
    }

    fn section(&self) -> Option<Section> {
        let is_made_of = |list| words(self.text).all(|word| is_among(word, list) || word.parse::<u8>().is_ok());
        let has = |list| words(self.text).any(|word| is_among(word, list));
        let is_questions = is_made_of(QUESTION_WORDS) && has(&["question", "questions"]);
        if is_questions && (self.is_caption() || has(&["open"])) {
            return Some(Section::Questions);
        }
        if !self.is_caption() {
            return None;
        }
        if is_made_of(SECTION_WORDS) && has(SECTION_WORDS) {
            return Some(Section::Other);
        }
        Rating::alone_in(self.text).map(Section::Rated)
    }

    pub fn is_heading(&self) -> bool {
        self.marker.heading_level().is_some()
    }

    /// Whether it stands over what follows: a heading, a bold line, or one that ends in a colon.
    pub fn is_caption(&self) -> bool {
        let text = markup::after_emoji(self.text);
        self.is_heading() || text.ends_with(':') || (text.starts_with("**") && text.ends_with("**"))
    }

    pub fn ends_a_field(&self) -> bool {
        match self.kind {
            Kind::Rule | Kind::Section(_) | Kind::Question => true,
            Kind::Text | Kind::Labelled => self.is_heading(),
            Kind::Blank | Kind::Code => false,
        }
    }

    pub fn indent(&self) -> usize {
        markup::indent(self.written)
    }

    pub fn as_title(&self) -> Option<Title> {
        let may_be_one = self.kind == Kind::Text && !self.text.starts_with('|');
        may_be_one.then(|| Title::new(self.marker, self.text))
    }
}

/// `first`, continued by the lines. Wrapped text is joined, and lists and code keep their line breaks.
pub fn joined(first: &str, lines: &[Line]) -> String {
    let mut text = first.to_owned();
    let mut previous = Kind::Text;
    for line in lines {
        let is_block = line.kind == Kind::Code || line.marker.is_list_item() || line.text.starts_with('|');
        if line.kind != Kind::Blank {
            text.push_str(match previous {
                Kind::Blank => "\n\n",
                Kind::Code => "\n",
                _ if is_block => "\n",
                _ => " ",
            });
            let unquoted = line.written.trim().trim_start_matches(['>', ' ']);
            text.push_str(if is_block { line.written.trim_end() } else { unquoted });
        }
        previous = line.kind;
    }
    text.trim().to_owned()
}

fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| matches!(c, '-' | '*' | '_' | '=' | '─' | '━' | '═' | '—');
    line.chars()
        .all(|c| is_stroke(c) || matches!(c, ' ' | '\t' | '|' | ':'))
        && line.matches(is_stroke).nth(2).is_some()
}
