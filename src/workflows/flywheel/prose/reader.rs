//! Walks an answer's lines and decides which finding or question each belongs to.

use super::ahead::Ahead;
use super::draft::{Draft, Joint, Lead, Onset, Passage};
use super::fence::{Fences, Role};
use super::label::{self, Field, Label, Name};
use super::line::{Line, Section};
use super::markup::{self, Marker};
use super::outline::Outline;
use super::title::Title;
use super::{MAX_FINDINGS, MAX_LINES, Parsed, nothing, selection};

/// Where a line of plain text goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    Nothing,
    Field { indent: usize },
    Question { indent: usize },
}

struct Reader<'a> {
    ahead: Ahead<'a>,
    fences: Fences<'a>,
    outline: Outline,
    drafts: Vec<Draft>,
    questions: Vec<Passage>,
    /// Whether the last draft can take more labels.
    in_finding: bool,
    open: Open,
    lead: Option<Lead>,
    after_blank: bool,
}

pub fn read(text: &str) -> Parsed {
    let mut reader = Reader {
        ahead: Ahead::new(text),
        fences: Fences::new(text),
        outline: Outline::default(),
        drafts: Vec::new(),
        questions: Vec::new(),
        in_finding: false,
        open: Open::Nothing,
        lead: None,
        after_blank: true,
    };
    for _ in 0..MAX_LINES {
        let Some(line) = reader.ahead.advance() else { break };
        reader.take(line, reader.ahead.next_line());
        if reader.is_full() {
            break;
        }
    }
    let is_cut_short = reader.is_full() || reader.ahead.advance().is_some();
    reader.finish(is_cut_short)
}

impl<'a> Reader<'a> {
    fn is_full(&self) -> bool {
        self.drafts.len().max(self.questions.len()) > MAX_FINDINGS
    }

    fn current(&self) -> Option<&Draft> {
        self.drafts.last().filter(|_| self.in_finding)
    }

    fn take(&mut self, line: &'a str, next: &str) {
        let in_field = self.open != Open::Nothing && self.drafts.last().is_some_and(Draft::has_labels);
        let kind = match self.fences.role(line, next, in_field) {
            Role::Prose => Line::of(line, next),
            Role::Wrapper => Line::Rule,
            Role::Code if line.trim().is_empty() => Line::Blank,
            Role::Code => {
                self.append(line, Joint::Block);
                self.after_blank = false;
                return;
            }
        };
        let awaits_value = self.open != Open::Nothing && self.current().is_some_and(Draft::awaits_value);
        let is_break = matches!(kind, Line::Blank | Line::Rule | Line::Section(..));
        match kind {
            Line::Blank => {}
            Line::Rule => self.end_field(),
            Line::Label(marker, label) => self.labelled_line(line, marker, label),
            Line::Section(marker, Section::Rated(_)) | Line::Text(marker, _)
                if awaits_value && marker.heading_level().is_none() =>
            {
                self.append(line, joint(marker));
            }
            Line::Section(marker, section) => {
                self.outline.enter(marker, section);
                (self.open, self.in_finding, self.lead) = (Open::Nothing, false, None);
            }
            Line::Text(marker, text) => self.text_line(line, marker, text),
        }
        self.after_blank = is_break;
    }

    fn end_field(&mut self) {
        self.open = Open::Nothing;
        self.in_finding &= self.current().is_some_and(|draft| !draft.has(Field::Fix));
    }

    fn labelled_line(&mut self, line: &str, marker: Marker, first: Label<'a>) {
        let is_title_line = match first.name.field {
            Field::Title => marker.heading_level().is_some() || !first.open_emphasis.is_empty(),
            Field::Failure => {
                marker.heading_level().is_some() && !first.value.is_empty() && self.lacks_open_title(marker)
            }
            _ => false,
        };
        if is_title_line || (first.name.field == Field::Title && first.value.is_empty() && first.is_numbered) {
            return self.text_line(line, marker, first.written);
        }
        let is_in_questions = self.outline.is_in_questions();
        if is_in_questions && first.name.field != Field::Question && first.value.ends_with('?') {
            return self.question_line(line, marker, first.written);
        }
        if self.elaborates_question(line, first.name.field) {
            return if is_in_questions {
                self.question_line(line, marker, first.written)
            } else {
                self.prose(line, marker)
            };
        }
        if self.is_only_text(marker, &first) {
            return self.prose(line, marker);
        }
        self.labels(first, markup::indent(line));
    }

    /// A `Recommendation:` right under a question, or any label indented under one, is part of that question.
    fn elaborates_question(&self, line: &str, field: Field) -> bool {
        let Open::Question { indent } = self.open else { return false };
        let is_nested = markup::indent(line) > indent && !matches!(field, Field::Title | Field::Question);
        let is_advice = field == Field::Fix && !self.after_blank;
        (is_nested || is_advice) && self.current().is_none_or(|draft| draft.has(field))
    }

    /// `### Issue: T` is a title, unless it stands under one.
    fn lacks_open_title(&self, marker: Marker) -> bool {
        let above = self.lead.as_ref().map(|lead| lead.title.marker).or_else(|| self.current()?.marker());
        let is_wanted = self.lead.is_some() || self.current().is_some_and(|draft| !draft.has(Field::Failure));
        !(is_wanted && above.is_some_and(|above| above != marker))
    }

    fn is_only_text(&self, marker: Marker, label: &Label) -> bool {
        let field = label.name.field;
        let Some(draft) = self.current().filter(|_| field != Field::Question) else {
            return label.name.is_loose && self.lead.is_none();
        };
        let could_continue = self.open != Open::Nothing && (marker.is_list_item() || !self.after_blank);
        let is_closing_advice =
            field == Field::Fix && self.is_set_apart() && draft.has_firm(field) && !draft.is_ended_by_label(label);
        let is_surplus = (label.name.is_loose && draft.has(field)) || is_closing_advice;
        (is_surplus && self.lead.is_none())
            || (could_continue && (draft.is_too_plain_for_a_label(label) || self.ahead.has_better_label_than(label)))
    }

    /// Whether a blank line lies between this line and the last label's own text.
    fn is_set_apart(&self) -> bool {
        self.after_blank || self.current().is_some_and(Draft::has_trailed_off)
    }

    fn labels(&mut self, first: Label<'a>, indent: usize) {
        let mut next = Some(first);
        while let Some(mut label) = next {
            let (value, following) = label::split_at_next(label.value, label.name.field).unzip();
            (label.value, next) = (value.unwrap_or(label.value), following);
            self.fences.saw_label(label.value);
            if label.name.field == Field::Question {
                self.ask(label.text(), indent);
            } else {
                self.field(&label, indent);
            }
        }
    }

    fn field(&mut self, label: &Label, indent: usize) {
        let lead = self.lead.take();
        let starts_finding = self.current().is_none_or(|draft| {
            let opens_its_own = label.name.field == Field::Title
                && self.after_blank
                && self.ahead.paragraph().any(|field| draft.has(field));
            opens_its_own
                || draft.is_ended_by_label(label)
                || lead.as_ref().is_some_and(|lead| draft.is_ended_by_title(&lead.title))
        });
        if starts_finding {
            let follows_on = self.in_finding && !(self.is_set_apart() && label.name.field == Field::Fix);
            self.start(lead, if follows_on { Onset::RightAfterAnother } else { Onset::Apart });
        }
        if let Some(draft) = self.drafts.last_mut() {
            draft.add(label);
        }
        self.open = Open::Field { indent };
    }

    fn start(&mut self, lead: Option<Lead>, onset: Onset) {
        let marker = lead.as_ref().map_or(Marker::None, |lead| lead.title.marker);
        // A heading such as `## P1: data loss`, with titles under it, was a section after all.
        let encloses = |draft: &mut Draft| {
            let level = draft.marker().and_then(Marker::heading_level).filter(|_| !draft.has_labels());
            level.is_some_and(|level| marker.heading_level().is_none_or(|inner| inner > level))
        };
        self.drafts.pop_if(encloses);
        self.outline.leave_questions();
        self.drafts.push(Draft::new(lead, onset, &self.outline));
        self.in_finding = true;
    }

    fn ask(&mut self, text: String, indent: usize) {
        self.questions.push(Passage::new(text));
        (self.open, self.lead) = (Open::Question { indent }, None);
    }

    fn text_line(&mut self, line: &str, marker: Marker, text: &'a str) {
        let is_heading = marker.heading_level().is_some();
        let is_announced =
            Name::opening(text.trim_start_matches('*')).is_some_and(|(name, _)| name.field == Field::Title);
        if self.outline.is_in_questions() && !is_heading && Label::opening(text).is_none() {
            return self.question_line(line, marker, text);
        }
        let stands_out = marker != Marker::None || markup::after_emoji(text).starts_with(['*', '_', '[']);
        if !(stands_out || self.after_blank || is_announced) {
            return self.prose(line, marker);
        }
        let (head, inline) = label::split_at_next(text, Field::Title).filter(|_| stands_out).unzip();
        let title = Title::new(marker, head.unwrap_or(text));
        if is_heading {
            self.outline.pass_heading(&title);
            self.open = Open::Nothing;
        }
        let is_weaker_than_lead = title.is_plain() && self.lead.is_some();
        if title.is_certain() || inline.is_some() || (title.is_possible() && !is_weaker_than_lead) {
            self.title_line(line, title);
        } else {
            self.prose(line, marker);
        }
        if let Some(label) = inline {
            self.labels(label, markup::indent(line));
        }
    }

    /// A doubtful title is also read as text, until a label after it settles the matter.
    fn title_line(&mut self, line: &str, title: Title) {
        if title.is_certain() {
            self.start(Some(Lead { title, prose: Passage::default(), taken_from: None }), Onset::Apart);
            (self.open, self.lead) = (Open::Field { indent: markup::indent(line) }, None);
        } else {
            let taken_from = self.open_passage().map(|passage| passage.len());
            self.prose(line, title.marker);
            self.lead = Some(Lead { title, prose: Passage::default(), taken_from });
        }
    }

    /// Under an `Open questions` heading, each item is a question, and so is a first paragraph.
    fn question_line(&mut self, line: &str, marker: Marker, text: &str) {
        let indent = markup::indent(line);
        match self.open {
            Open::Question { indent: outer } if indent > outer || !(marker.is_list_item() || self.after_blank) => {
                self.append(line, joint(marker));
            }
            Open::Question { .. } if !marker.is_list_item() => self.prose(line, marker),
            _ if text.ends_with(':') && !marker.is_list_item() => {}
            _ => self.ask(text.to_owned(), indent),
        }
    }

    fn prose(&mut self, line: &str, marker: Marker) {
        if marker.heading_level().is_none() {
            self.outline.pass_prose(line);
        }
        // Only a title that stands out keeps its claim across other text.
        self.lead.take_if(|lead| lead.title.is_plain());
        self.append(line, joint(marker));
    }

    fn open_passage(&mut self) -> Option<&mut Passage> {
        match self.open {
            Open::Nothing => None,
            Open::Field { .. } => self.drafts.last_mut()?.open_passage(),
            Open::Question { .. } => self.questions.last_mut(),
        }
    }

    fn append(&mut self, line: &str, joint: Joint) {
        let after_blank = self.after_blank;
        let is_outdented =
            matches!(self.open, Open::Field { indent } | Open::Question { indent } if markup::indent(line) <= indent);
        let is_table = line.trim_start().starts_with('|');
        let text = if joint == Joint::Wrapped { markup::split_marker(line).1 } else { line };
        if let Some(lead) = &mut self.lead {
            lead.prose.push(text, joint, after_blank);
        }
        if let Some(passage) = self.open_passage() {
            if after_blank && is_outdented && (joint == Joint::Wrapped || is_table) {
                passage.end_here_if_last();
            }
            passage.push(text, joint, after_blank);
        }
    }

    fn finish(self, is_cut_short: bool) -> Parsed {
        let questions = self.questions.into_iter().take(MAX_FINDINGS).filter_map(Passage::into_last_text);
        let questions =
            questions.filter(|text| !nothing::is_only_a_denial(text)).map(|text| markup::without_emphasis(&text));
        let (empty, findings): (Vec<_>, _) =
            selection::findings(self.drafts).into_iter().take(MAX_FINDINGS).partition(selection::says_none);
        Parsed {
            findings,
            questions: questions.collect(),
            says_nothing_found: !empty.is_empty() || self.outline.says_nothing_found(),
            is_cut_short,
            ..Parsed::default()
        }
    }
}

fn joint(marker: Marker) -> Joint {
    if marker.is_list_item() { Joint::Block } else { Joint::Wrapped }
}
