//! Splits an answer into lines, and tells what part each plays.

use super::MAX_LINES;
use super::label::{self, FieldLabel, FindingField};
use super::markup::{self, LineMarker};
use super::rating::Rating;
use super::title::TitleText;
use crate::text::words::{is_among, leading_space, words};
use crate::workflows::flywheel::review::findings_file::Priority;

/// One line of an answer.
pub struct AnswerLine<'a> {
    pub written: &'a str,
    pub kind: LineKind,
    pub marker: LineMarker,
    /// This is what follows the marker. In a title, it ends where a label begins.
    pub text: &'a str,
    pub labels: Vec<FieldLabel<'a>>,
    /// A finding or a question holds all that it says.
    pub is_placed: bool,
    /// This is the severity of the finding that the line belongs to.
    pub priority: Option<Priority>,
}

/// The part that a line plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Blank,
    /// The line is `---`, or a fence round the findings.
    Rule,
    Code,
    Labelled,
    /// The line is a heading that names a part of the answer, and no finding.
    Section(AnswerSection),
    /// The line belongs to a question that has been taken.
    Question,
    /// The line is prose, or a title.
    Text,
}

/// A part of an answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AnswerSection {
    Rated(Rating),
    Questions,
    Other,
}

#[rustfmt::skip]
const SECTION_WORDS: &[&str] = &[
    "review", "findings", "issues", "problems", "concerns", "summary", "plan", "detailed", "other", "architecture",
    "code", "quality", "patterns", "performance", "data", "integrity", "elegance",
];
const PROSE_LANGUAGES: &[&str] = &["", "markdown", "md", "text", "txt", "plain", "plaintext", "yaml"];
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

/// Classifies the first [`MAX_LINES`] lines of an answer.
pub fn read(answer: &str) -> Vec<AnswerLine<'_>> {
    let mut fences = FenceTracker::new(answer);
    let mut lines = Vec::new();
    let mut is_in_field = false;
    let mut rest = answer.lines().take(MAX_LINES).peekable();
    while let Some(written) = rest.next() {
        let next = rest.peek().copied().unwrap_or_default();
        let (marker, text) = markup::split_marker(written);
        let mut line = AnswerLine {
            written,
            kind: fences.advance(written, next, is_in_field),
            marker,
            text,
            labels: Vec::new(),
            is_placed: false,
            priority: None,
        };
        if text.is_empty() {
            line.kind = LineKind::Blank;
        } else if line.kind == LineKind::Text {
            line.classify(next);
        }
        if let Some(label) = line.labels.last() {
            fences.note_label(label.value);
            is_in_field = true;
        } else if line.ends_a_field() {
            is_in_field = false;
        }
        lines.push(line);
    }
    lines
}

impl<'a> AnswerLine<'a> {
    /// Sets the kind and the labels of a line of prose. `next` is the line under it.
    fn classify(&mut self, next: &str) {
        if is_rule(self.written) {
            self.kind = LineKind::Rule;
            return;
        }
        let is_table_row = self.text.starts_with('|');
        let label = if is_table_row {
            FieldLabel::in_table_row(self.text, is_rule(next))
        } else {
            FieldLabel::parse(self.marker, self.text)
        };
        let has_value = label.is_some_and(|label| !label.value.is_empty());
        if let Some(section) = self.section()
            && (!has_value || self.is_heading())
        {
            self.kind = LineKind::Section(section);
        } else if let Some(label) = label
            && !self.is_title_line(&label)
        {
            self.kind = LineKind::Labelled;
            self.labels = label::split_shared_line(label);
        } else if (self.marker != LineMarker::None || self.text.starts_with(['*', '_', '[']))
            && let Some((title, label)) = label::split_at_next(self.text, FindingField::Title)
            && !is_table_row
        {
            self.text = title;
            self.labels = label::split_shared_line(label);
        }
    }

    /// `## Finding 1: T`, `**Finding: T**` and `### Issue: T` begin like a label, and are titles.
    fn is_title_line(&self, label: &FieldLabel) -> bool {
        match label.name.field {
            FindingField::Title => self.is_heading() || !label.open_emphasis.is_empty(),
            FindingField::Failure => self.is_heading() && label.name.word == "issue" && !label.value.is_empty(),
            _ => false,
        }
    }

    /// Returns the part of the answer that this line heads, if it says nothing else.
    fn section(&self) -> Option<AnswerSection> {
        let is_made_of = |list| words(self.text).all(|word| is_among(word, list) || word.parse::<u8>().is_ok());
        let has = |list| words(self.text).any(|word| is_among(word, list));
        let is_questions = is_made_of(QUESTION_WORDS) && has(&["question", "questions"]);
        if is_questions && (self.is_caption() || has(&["open"])) {
            return Some(AnswerSection::Questions);
        }
        if !self.is_caption() {
            return None;
        }
        if is_made_of(SECTION_WORDS) && has(SECTION_WORDS) {
            return Some(AnswerSection::Other);
        }
        Rating::alone_in(self.text).map(AnswerSection::Rated)
    }

    pub fn is_section(&self) -> bool {
        matches!(self.kind, LineKind::Section(_))
    }

    pub fn is_heading(&self) -> bool {
        self.marker.heading_level().is_some()
    }

    /// Tells whether it stands over what follows: a heading, a bold line, or one that ends in a colon.
    pub fn is_caption(&self) -> bool {
        let text = markup::after_emoji(self.text);
        self.is_heading() || text.ends_with(':') || (text.starts_with("**") && text.ends_with("**"))
    }

    pub fn ends_a_field(&self) -> bool {
        match self.kind {
            LineKind::Rule | LineKind::Section(_) | LineKind::Question => true,
            LineKind::Text | LineKind::Labelled => self.is_heading(),
            LineKind::Blank | LineKind::Code => false,
        }
    }

    pub fn indent(&self) -> usize {
        leading_space(self.written).len()
    }

    /// Reads the line as a title. Returns `None` unless it is prose outside a table.
    pub fn as_title(&self) -> Option<TitleText> {
        if self.kind != LineKind::Text || self.text.starts_with('|') {
            return None;
        }
        Some(TitleText::new(self.marker, self.text))
    }
}

/// Continues `first` with the lines. Wrapped text is joined, and lists and code keep their line breaks.
pub fn joined(first: &str, lines: &[AnswerLine]) -> String {
    let mut text = first.to_owned();
    let mut previous = LineKind::Text;
    for line in lines {
        let is_block = line.kind == LineKind::Code || line.marker.is_list_item() || line.text.starts_with('|');
        if line.kind != LineKind::Blank {
            text.push_str(match previous {
                LineKind::Blank => "\n\n",
                LineKind::Code => "\n",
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

/// Tells whether the line is `---` or the like, which includes the line under a table's head.
fn is_rule(line: &str) -> bool {
    const STROKES: [char; 8] = ['-', '*', '_', '=', '─', '━', '═', '—'];
    let has_only_strokes = line.chars().all(|c| STROKES.contains(&c) || " \t|:".contains(c));
    has_only_strokes && line.matches(STROKES).count() >= 3
}

/// A line that opens or closes a code block.
#[derive(Clone, Copy)]
struct CodeFence<'a> {
    mark: &'a str,
    language: &'a str,
}

impl<'a> CodeFence<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let symbol = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let rest = line.trim_start_matches(symbol);
        let mark = &line[..line.len() - rest.len()];
        let language = rest.trim();
        (mark.len() >= 3 && !language.contains(symbol)).then_some(Self { mark, language })
    }

    fn closes(self, opener: Self) -> bool {
        self.language.is_empty() && self.mark.starts_with(opener.mark)
    }
}

/// Tells a fence round an answer, whose lines are prose, from a fence inside a finding, whose lines are code.
#[derive(Default)]
struct FenceTracker<'a> {
    wrapper: Option<CodeFence<'a>>,
    code_block: Option<CodeFence<'a>>,
    /// A fence that nothing can close must not swallow the findings after it.
    closers_left: usize,
    has_unfenced_label: bool,
}

impl<'a> FenceTracker<'a> {
    fn new(text: &str) -> Self {
        let mut tracker = Self::default();
        let fences = text.lines().filter_map(CodeFence::parse);
        tracker.closers_left = fences.filter(|fence| fence.language.is_empty()).count();
        tracker
    }

    /// Moves past `line`. Returns `Code` for a code block, `Rule` for a fence round findings, and else `Text`.
    fn advance(&mut self, line: &'a str, next: &str, is_in_field: bool) -> LineKind {
        let fence = CodeFence::parse(line);
        if fence.is_some_and(|fence| fence.language.is_empty()) {
            self.closers_left -= 1;
        }
        if let Some(opener) = self.code_block {
            if fence.is_some_and(|fence| fence.closes(opener)) {
                self.code_block = None;
            }
            return LineKind::Code;
        }
        let Some(fence) = fence else { return LineKind::Text };
        let can_close = self.closers_left > 0;
        let code_follows = is_in_field && can_close && !next.trim().is_empty() && CodeFence::parse(next).is_none();
        let may_wrap = !is_in_field && !self.has_unfenced_label && is_among(fence.language, PROSE_LANGUAGES);
        match self.wrapper {
            Some(opener) if fence.closes(opener) && !code_follows => self.wrapper = None,
            None if may_wrap => self.wrapper = Some(fence),
            _ => {
                self.code_block = can_close.then_some(fence);
                return LineKind::Code;
            }
        }
        LineKind::Rule
    }

    /// Notes a label with this value, since a fence may open on the label's own line.
    fn note_label(&mut self, value: &'a str) {
        self.has_unfenced_label |= self.wrapper.is_none();
        if self.closers_left > 0 {
            self.code_block = CodeFence::parse(value);
        }
    }
}
