//! A finding while its lines are being gathered.

use super::label::{Field, Label, Name};
use super::markup::{self, Marker};
use super::outline::Outline;
use super::rating::Rating;
use super::title::Title;
use crate::workflows::flywheel::priority::Priority;

/// A finding as its reviewer wrote it. No text is empty.
#[derive(Debug)]
pub struct Written {
    pub title: Option<String>,
    pub priority: Option<Priority>,
    pub location: Option<String>,
    pub failure: Option<String>,
    pub fix: Option<String>,
}

/// How a line joins the text before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// Running text, whose line breaks are only wrapping.
    Wrapped,
    /// A line of a list or of code.
    Block,
}

/// The value of one label.
#[derive(Debug, Default)]
pub struct Passage {
    text: String,
    /// Where the text ends if it turns out to be its finding's last field, so that a sign-off stays out.
    end_if_last: Option<usize>,
}

impl Passage {
    pub fn new(text: String) -> Self {
        Self { text, end_if_last: None }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn push(&mut self, line: &str, joint: Joint, after_blank: bool) {
        let after_fence = self.text.ends_with("```") || self.text.ends_with("~~~");
        self.text.push_str(match joint {
            _ if self.is_empty() => "",
            _ if after_blank => "\n\n",
            Joint::Wrapped if !after_fence => " ",
            _ => "\n",
        });
        self.text.push_str(if joint == Joint::Block { line.trim_end() } else { line.trim() });
    }

    pub fn end_here_if_last(&mut self) {
        if !self.is_empty() {
            self.end_if_last.get_or_insert(self.len());
        }
    }

    /// The text of a last field, without what may be a sign-off.
    pub fn into_last_text(mut self) -> Option<String> {
        self.text.truncate(self.end_if_last.unwrap_or(self.len()));
        self.into_text()
    }

    fn into_text(self) -> Option<String> {
        Some(self.text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

/// A line that is the title of the finding that follows, if one does.
#[derive(Debug)]
pub struct Lead {
    pub title: Title,
    /// Unlabelled text under it.
    pub prose: Passage,
    /// It was also read as part of the field before it, which was this long until then.
    pub taken_from: Option<usize>,
}

#[derive(Debug)]
struct Entry {
    name: Name,
    is_emphasised: bool,
    is_capitalised: bool,
    value: Passage,
}

/// How a finding began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Onset {
    Apart,
    /// A label came a second time.
    RightAfterAnother,
}

#[derive(Debug)]
pub struct Draft {
    lead: Option<Lead>,
    entries: Vec<Entry>,
    remark: Option<Rating>,
    /// The rating of the heading that it stands under.
    enclosing: Option<Rating>,
    onset: Onset,
    pub is_in_recap: bool,
}

impl Draft {
    pub fn new(lead: Option<Lead>, onset: Onset, outline: &Outline) -> Self {
        let (enclosing, is_in_recap) = (outline.rating(), outline.is_in_recap());
        Self { lead, entries: Vec::new(), remark: None, enclosing, onset, is_in_recap }
    }

    pub fn has_labels(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn has(&self, field: Field) -> bool {
        self.entries.iter().any(|entry| entry.name.field == field)
    }

    pub fn has_firm(&self, field: Field) -> bool {
        self.entries.iter().any(|entry| entry.name.field == field && !entry.name.is_loose)
    }

    pub fn marker(&self) -> Option<Marker> {
        self.lead.as_ref().map(|lead| lead.title.marker)
    }

    /// A finding has few labels, since none is taken twice.
    pub fn add(&mut self, label: &Label) {
        if label.name.field == Field::Title {
            self.remark = Rating::alone_in(label.remark);
        }
        let (is_emphasised, is_capitalised) = (label.is_emphasised, label.is_capitalised());
        self.entries.push(Entry { name: label.name, is_emphasised, is_capitalised, value: Passage::new(label.text()) });
    }

    /// Whether the label belongs to the next finding.
    pub fn is_ended_by_label(&self, label: &Label) -> bool {
        let is_titled = self.has(Field::Title) || self.lead.as_ref().is_some_and(|lead| lead.title.is_certain());
        let needs_no_title = is_titled && (self.has(Field::Failure) || self.has(Field::Fix));
        self.entries.iter().any(|entry| entry.name == label.name)
            || (label.name.field == Field::Title && needs_no_title)
    }

    /// Whether a paragraph that may be a sign-off has followed the last field.
    pub fn has_trailed_off(&self) -> bool {
        self.entries.last().is_some_and(|entry| entry.value.end_if_last.is_some())
    }

    /// Whether a doubtful title starts the next finding, rather than dividing this one.
    pub fn is_ended_by_title(&self, title: &Title) -> bool {
        let Some(own) = self.lead.as_ref().map(|lead| &lead.title) else {
            return title.marker.heading_level().is_some() && self.has(Field::Fix);
        };
        // Under `## P1: data loss`, a phrase is a title, and one word, such as `Details`, is not.
        let may_be_section = !own.is_announced || own.text.is_empty();
        let is_first_under_section = !self.has_labels() && may_be_section && title.text.contains(' ');
        match (title.marker, own.marker) {
            (Marker::Heading { level }, Marker::Heading { level: outer }) => level <= outer || is_first_under_section,
            (Marker::Heading { .. }, _) => self.has(Field::Fix),
            (Marker::Number { .. }, Marker::Heading { .. }) => title.is_emphasised && is_first_under_section,
            (Marker::Number { .. }, outer) => title.marker == outer,
            _ => false,
        }
    }

    /// Whether a line that starts like a label, such as `- location: the shelf`, is set too plainly to be one here.
    pub fn is_too_plain_for_a_label(&self, label: &Label) -> bool {
        let is_title = label.name.field == Field::Title;
        let earlier = self.entries.iter().find(|entry| is_title || entry.name.field == label.name.field);
        earlier.filter(|_| !label.is_emphasised).is_some_and(|earlier| {
            (earlier.is_emphasised && !is_title)
                || (earlier.is_capitalised && !label.is_capitalised() && self.has(Field::Failure))
        })
    }

    /// The text that the next line continues.
    pub fn open_passage(&mut self) -> Option<&mut Passage> {
        self.entries.last_mut().map(|entry| &mut entry.value).or(self.lead.as_mut().map(|lead| &mut lead.prose))
    }

    /// Whether a label has been seen and its value has not.
    pub fn awaits_value(&self) -> bool {
        self.entries.last().is_some_and(|entry| entry.value.is_empty())
    }

    /// How much of the previous finding's last field is its own, if this finding's title was read into it.
    pub fn title_taken_from(&self) -> Option<usize> {
        self.lead.as_ref().filter(|_| !self.has(Field::Title))?.taken_from
    }

    pub fn cut_last_field(&mut self, length: usize) {
        if let Some(passage) = self.open_passage() {
            passage.end_if_last = Some(passage.end_if_last.map_or(length, |end| end.min(length)));
        }
    }

    /// One label alone, such as `Recommendation:` in a sign-off, is no finding.
    pub fn is_stray(&self) -> bool {
        let is_titled = self.lead.as_ref().is_some_and(|lead| lead.title.is_certain() || self.has(Field::Severity));
        let follows_on = self.onset == Onset::RightAfterAnother;
        self.entries.len() == 1 && (self.is_in_recap || !(follows_on || is_titled || self.has(Field::Title)))
    }

    pub fn finish(self) -> Written {
        let count = self.entries.len();
        let mut values = Values(Vec::new());
        for (Entry { name, value, .. }, number) in self.entries.into_iter().zip(1..) {
            let text = if number == count { value.into_last_text() } else { value.into_text() };
            values.0.extend(text.map(|text| (name, text)));
        }
        let (heading, prose) = self.lead.map(|lead| (lead.title, lead.prose.into_last_text())).unzip();
        values.settle_ambiguous_names(heading.as_ref().is_some_and(|title| !title.text.is_empty()));

        let mut prose = prose.flatten();
        let is_untitled = heading.as_ref().is_some_and(|title| title.text.is_empty());
        let labelled = values.take(Field::Title).or_else(|| prose.take_if(|_| is_untitled));
        let (first_line, below) = labelled.as_deref().map_or((None, None), split_paragraph);
        let labelled = first_line.map(|text| Title::new(Marker::None, text));
        let ratings = [
            values.take(Field::Severity).and_then(|text| Rating::anywhere_in(&text)),
            self.remark,
            labelled.as_ref().and_then(|title| title.rating),
            heading.as_ref().and_then(|title| title.rating),
        ];
        let failure = values.take(Field::Failure).or(below.map(str::to_owned)).or(prose);
        Written {
            title: labelled.into_iter().chain(heading).map(|title| title.text).find(|text| !text.is_empty()),
            priority: Rating::best(ratings.into_iter().flatten()).or(self.enclosing).map(|rating| rating.priority),
            location: values.take(Field::Location),
            failure: failure
                .map(|text| markup::without_leading_emphasis(&text).into_owned())
                .filter(|text| !text.trim().is_empty()),
            fix: values.take(Field::Fix),
        }
    }
}

/// The labels of a finding that have a value, in the order written.
struct Values(Vec<(Name, String)>);

impl Values {
    /// `Issue:` may be the title, and `Finding:` may be the failure. The other labels tell.
    fn settle_ambiguous_names(&mut self, has_heading: bool) {
        let count = |field| self.0.iter().filter(|(name, _)| name.field == field).count();
        let (titles, failures) = (count(Field::Title), count(Field::Failure));
        for (at, (name, _)) in self.0.iter_mut().enumerate() {
            match name.word {
                "issue" | "problem" if at == 0 && titles == 0 && failures > 1 && !has_heading => {
                    name.field = Field::Title
                }
                "finding" if failures == 0 && at > 0 && (titles > 1 || has_heading) => name.field = Field::Failure,
                _ => {}
            }
        }
    }

    /// Two names for one field keep both texts, with the loose one last so that the principle stays first.
    fn take(&mut self, field: Field) -> Option<String> {
        let mut taken: Vec<_> = self.0.extract_if(.., |(name, _)| name.field == field).collect();
        taken.sort_by_key(|(name, _)| (name.is_loose, name.word != "title"));
        taken.into_iter().map(|(_, text)| text).reduce(|first, next| format!("{first}\n{next}"))
    }
}

fn split_paragraph(text: &str) -> (Option<&str>, Option<&str>) {
    text.split_once('\n').map_or((Some(text), None), |(first, rest)| (Some(first), Some(rest.trim())))
}
