//! Turns the lines of one finding into its fields.

use std::collections::HashSet;

use super::label::FindingField::{Failure, Fix, Location, Severity, Title};
use super::label::{FieldLabel, FindingField, LabelName};
use super::line::{self, AnswerLine, LineKind};
use super::markup::{self, LineMarker};
use super::rating::Rating;
use super::title::TitleText;
use super::verdict;
use crate::text::words::{is_among, words};
use crate::workflows::flywheel::review::findings_file::Priority;

/// A finding as its reviewer wrote it. No text is empty.
#[derive(Debug)]
pub struct WrittenFinding {
    pub title: Option<String>,
    pub priority: Option<Priority>,
    pub location: Option<String>,
    pub failure: Option<String>,
    pub fix: Option<String>,
}

/// Where a finding's title and labels are, as indices of lines.
pub struct FindingDraft<'a> {
    pub title: Option<usize>,
    pub labels: Vec<(usize, FieldLabel<'a>)>,
}

impl FindingDraft<'_> {
    /// Begins a finding whose title, if it has one, is on that line.
    pub fn under(title: Option<usize>) -> Self {
        let labels = Vec::new();
        Self { title, labels }
    }

    pub fn first_line(&self) -> usize {
        let first_label = self.labels.first().map(|(index, _)| *index);
        self.title.or(first_label).unwrap_or_default()
    }

    pub fn last_line(&self) -> usize {
        self.labels.last().map_or(self.first_line(), |(index, _)| *index)
    }

    pub fn has(&self, field: FindingField) -> bool {
        self.labels.iter().any(|(_, label)| label.name.field == field)
    }

    /// Reads the finding, which ends before line `limit`. If it turns out to be none, its lines stay unplaced.
    pub fn finish(&self, lines: &mut [AnswerLine], limit: usize, enclosing: Option<Rating>) -> Option<WrittenFinding> {
        let mut heading = self.title.and_then(|index| lines[index].as_title());
        if self.is_stray(heading.as_ref(), lines) {
            return None;
        }
        let mut used = Vec::new();
        let mut values = Vec::new();
        for (number, (index, label)) in self.labels.iter().enumerate() {
            let end = self.end_of_field(lines, *index, number + 1, limit, label.value.is_empty());
            values.push((label.name, line::joined(&label.text(), &lines[index + 1..end])));
            used.extend(*index..end);
        }
        values.retain(|(_, value)| !value.is_empty());
        let has_heading = heading.as_ref().is_some_and(|title| !title.text.is_empty());
        settle_ambiguous_names(&mut values, has_heading);

        let mut labelled_title = value_of(&values, Title);
        if labelled_title.is_some() {
            heading.take_if(|title| !title.is_announced);
        }
        // The prose under a heading stands in for the title or the failure, if that is missing.
        let mut prose = String::new();
        if let Some(index) = self.title
            && heading.is_some()
        {
            let end = self.end_of_field(lines, index, 0, limit, true);
            prose = line::joined("", &lines[index + 1..end]);
            used.extend(index..end);
            if labelled_title.is_none() && !has_heading {
                labelled_title = Some(std::mem::take(&mut prose));
            }
        }
        let labelled_title = labelled_title.unwrap_or_default();
        let (first_line, below) = labelled_title.split_once('\n').unwrap_or((&labelled_title, ""));
        let mut titles = vec![TitleText::new(LineMarker::None, first_line)];
        titles.extend(heading);

        let unlabelled_failure = non_empty(below).or(non_empty(&prose));
        let failure = value_of(&values, Failure).or(unlabelled_failure);
        let finding = WrittenFinding {
            title: titles.iter().find_map(|title| non_empty(&title.text)),
            priority: self.rating(&titles, lines).or(enclosing).map(|rating| rating.priority),
            location: value_of(&values, Location),
            failure: failure.and_then(|text| non_empty(&markup::without_leading_emphasis(&text))),
            fix: value_of(&values, Fix),
        };
        let has_no_fix = finding.fix.as_deref().is_none_or(verdict::is_only_a_denial);
        if has_no_fix && finding.title.as_deref().is_some_and(verdict::is_only_a_denial) {
            return None;
        }
        mark_placed(&finding, lines, &used);
        Some(finding)
    }

    /// One label alone, such as `Recommendation:` in a sign-off or `- Finding 1:` in a summary, is no finding.
    fn is_stray(&self, heading: Option<&TitleText>, lines: &[AnswerLine]) -> bool {
        let [(index, label)] = self.labels.as_slice() else {
            return false;
        };
        match label.name.field {
            Title => label.is_numbered || lines[*index].marker.is_list_item(),
            Severity => heading.is_none(),
            _ => !heading.is_some_and(|title| title.is_certain() && title.marker != LineMarker::Bullet),
        }
    }

    /// Returns the worst severity that the titles and labels give.
    fn rating(&self, titles: &[TitleText], lines: &[AnswerLine]) -> Option<Rating> {
        let mut ratings: Vec<Rating> = titles.iter().filter_map(|title| title.rating).collect();
        for (index, label) in &self.labels {
            ratings.extend(Rating::alone_in(label.remark));
            if label.name.field == Severity {
                // Only the first line of the value counts, since `Confidence: high` may follow it.
                let value = match lines[index + 1..].iter().find(|line| line.kind != LineKind::Blank) {
                    Some(below) if label.value.is_empty() && below.labels.is_empty() => below.text,
                    _ => label.value,
                };
                ratings.extend(Rating::stated_in(value));
            }
        }
        Rating::worst(ratings)
    }

    /// Returns the end of the text that begins on line `start`. It runs up to label number `next`, or else to `limit`.
    ///
    /// The last field also ends at a blank line, unless code or a list follows, which keeps a sign-off out of it.
    fn end_of_field(&self, lines: &[AnswerLine], start: usize, next: usize, limit: usize, is_empty: bool) -> usize {
        let is_last = next == self.labels.len();
        let limit = if is_last { limit } else { self.labels[next].0 };
        let mut end = start + 1;
        for (index, line) in lines.iter().enumerate().take(limit).skip(start + 1) {
            if line.kind == LineKind::Blank {
                continue;
            }
            let is_first_value = is_empty && end == start + 1;
            let is_bold_value = is_first_value && line.is_section() && !line.is_heading();
            let is_indented = line.indent() > lines[start].indent();
            let is_attached = line.kind == LineKind::Code || line.marker.is_list_item() || is_indented;
            let is_sign_off = is_last && index > end && !is_first_value && !is_attached;
            if is_sign_off || (line.ends_a_field() && !is_bold_value) {
                break;
            }
            end = index + 1;
        }
        end
    }
}

/// `Issue:` may be the title, and `Finding:` may be the failure. The other labels tell.
fn settle_ambiguous_names(values: &mut [(LabelName, String)], has_heading: bool) {
    let titles = values.iter().filter(|(name, _)| name.field == Title).count();
    let failures = values.iter().filter(|(name, _)| name.field == Failure).count();
    for (index, (name, _)) in values.iter_mut().enumerate() {
        match name.word {
            "issue" | "problem" if index == 0 && titles == 0 && failures > 1 && !has_heading => name.field = Title,
            "finding" if failures == 0 && index > 0 && (titles > 1 || has_heading) => name.field = Failure,
            _ => {}
        }
    }
}

/// Two names for one field keep both texts, with the loose one last so that the principle stays first.
fn value_of(values: &[(LabelName, String)], field: FindingField) -> Option<String> {
    let mut given: Vec<&(LabelName, String)> = values.iter().filter(|(name, _)| name.field == field).collect();
    given.sort_by_key(|(name, _)| (name.is_loose, name.word != "title"));
    let texts: Vec<&str> = given.iter().map(|(_, text)| text.as_str()).collect();
    non_empty(&texts.join("\n"))
}

fn non_empty(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

/// A line is placed only if the finding keeps its words. A remark beside a severity or a location is not kept.
fn mark_placed(finding: &WrittenFinding, lines: &mut [AnswerLine], used: &[usize]) {
    let mut kept: HashSet<&str> = HashSet::new();
    for text in [&finding.title, &finding.failure, &finding.fix].into_iter().flatten() {
        kept.extend(words(text));
    }
    let location = finding.location.as_deref().unwrap_or_default();
    kept.extend(location.split([' ', '\n', ',', ';', '(']).take(1).flat_map(words));
    for &index in used {
        let line = &mut lines[index];
        line.is_placed = words(line.written).all(|word| kept.contains(word) || is_formal_word(word, &line.labels));
        line.priority = finding.priority;
    }
}

/// Tells whether a word says nothing by itself: an id such as `t1`, a label's name or a severity.
fn is_formal_word(word: &str, labels: &[FieldLabel]) -> bool {
    let is_id = word.len() <= 3 && word.ends_with(|c: char| c.is_ascii_digit());
    let mut label_words = labels.iter().flat_map(|label| words(label.name.word));
    let is_label = label_words.any(|name| name.eq_ignore_ascii_case(word));
    is_id || is_label || is_among(word, &["phase", "task"]) || Rating::is_rating_word(word)
}
