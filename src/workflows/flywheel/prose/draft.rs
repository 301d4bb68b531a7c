//! Turns the lines of one finding into its fields.

use std::collections::HashSet;

use super::label::{Field, Label, Name};
use super::line::{self, Kind, Line};
use super::markup::{self, Marker, words};
use super::rating::Rating;
use super::title::Title;
use super::verdict;
use crate::text::words::is_among;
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

/// Where a finding's title and labels are, as indices of lines.
pub struct Draft<'a> {
    pub title: Option<usize>,
    pub labels: Vec<(usize, Label<'a>)>,
}

impl Draft<'_> {
    pub fn under(title: Option<usize>) -> Self {
        Self {
            title,
            labels: Vec::new(),
        }
    }

    pub fn first_line(&self) -> usize {
        self.title
            .or(self.labels.first().map(|(at, _)| *at))
            .unwrap_or_default()
    }

    pub fn last_line(&self) -> usize {
        self.labels.last().map_or(self.first_line(), |(at, _)| *at)
    }

    pub fn has(&self, field: Field) -> bool {
        self.labels.iter().any(|(_, label)| label.name.field == field)
    }

    /// The finding ends before line `limit`. If it turns out to be none, its lines stay unplaced.
    pub fn finish(&self, lines: &mut [Line], limit: usize, enclosing: Option<Rating>) -> Option<Written> {
        let mut heading = self.title.and_then(|at| lines[at].as_title());
        if self.is_stray(heading.as_ref(), lines) {
            return None;
        }
        let mut used = Vec::new();
        let mut values = Vec::new();
        for (number, (at, label)) in self.labels.iter().enumerate() {
            let next = self.labels.get(number + 1).map(|(next, _)| *next);
            let end = end_of_field(
                lines,
                *at,
                next.unwrap_or(limit),
                label.value.is_empty(),
                next.is_none(),
            );
            values.push((label.name, line::joined(&label.text(), &lines[at + 1..end])));
            used.extend(*at..end);
        }
        values.retain(|(_, value)| !value.is_empty());
        settle_ambiguous_names(
            &mut values,
            heading.as_ref().is_some_and(|title| !title.text.is_empty()),
        );

        let labelled = value_of(&values, Field::Title);
        if labelled.is_some() {
            heading.take_if(|title| !title.is_announced);
        }
        let mut prose = String::new();
        if let Some(at) = self.title
            && heading.is_some()
        {
            let next = self.labels.first().map(|(next, _)| *next);
            let end = end_of_field(lines, at, next.unwrap_or(limit), true, next.is_none());
            prose = line::joined("", &lines[at + 1..end]);
            used.extend(at..end);
        }
        let is_untitled = heading.as_ref().is_some_and(|title| title.text.is_empty());
        let labelled = labelled.unwrap_or_else(|| {
            if is_untitled {
                std::mem::take(&mut prose)
            } else {
                String::new()
            }
        });
        let (first_line, below) = labelled.split_once('\n').unwrap_or((&labelled, ""));
        let titles: Vec<Title> = [Title::new(Marker::None, first_line)]
            .into_iter()
            .chain(heading)
            .collect();

        let mut ratings: Vec<Rating> = titles.iter().filter_map(|title| title.rating).collect();
        ratings.extend(
            self.labels
                .iter()
                .filter_map(|(_, label)| Rating::alone_in(label.remark)),
        );
        ratings.extend(self.stated_rating(lines));
        let failure = value_of(&values, Field::Failure)
            .or(non_empty(below))
            .or(non_empty(&prose));
        let finding = Written {
            title: titles.iter().find_map(|title| non_empty(&title.text)),
            priority: Rating::worst(ratings).or(enclosing).map(|rating| rating.priority),
            location: value_of(&values, Field::Location),
            failure: failure.and_then(|text| non_empty(&markup::without_leading_emphasis(&text))),
            fix: value_of(&values, Field::Fix),
        };
        let says_none = |text: &Option<String>| text.as_deref().is_some_and(verdict::is_only_a_denial);
        if says_none(&finding.title) && (finding.fix.is_none() || says_none(&finding.fix)) {
            return None;
        }
        mark_placed(&finding, lines, &used);
        Some(finding)
    }

    /// One label alone, such as `Recommendation:` in a sign-off or `- Finding 1:` in a summary, is no finding.
    fn is_stray(&self, heading: Option<&Title>, lines: &[Line]) -> bool {
        let [(at, label)] = self.labels.as_slice() else {
            return false;
        };
        match label.name.field {
            Field::Title => label.is_numbered || lines[*at].marker.is_list_item(),
            Field::Severity => heading.is_none(),
            _ => !heading.is_some_and(|title| title.is_certain() && title.marker != Marker::Bullet),
        }
    }

    /// Only the first line of the value counts, since `Confidence: high` may follow it.
    fn stated_rating(&self, lines: &[Line]) -> Option<Rating> {
        let mut ratings = Vec::new();
        for (at, label) in self
            .labels
            .iter()
            .filter(|(_, label)| label.name.field == Field::Severity)
        {
            let below = lines[at + 1..].iter().find(|line| line.kind != Kind::Blank);
            match below {
                Some(line) if label.value.is_empty() && line.labels.is_empty() => {
                    ratings.extend(Rating::stated_in(line.text));
                }
                _ => ratings.extend(Rating::stated_in(label.value)),
            }
        }
        Rating::worst(ratings)
    }
}

/// The last field also ends at a blank line, unless code or a list follows, which keeps a sign-off out of it.
fn end_of_field(lines: &[Line], start: usize, limit: usize, is_empty: bool, is_last: bool) -> usize {
    let mut end = start + 1;
    for (at, line) in lines.iter().enumerate().take(limit).skip(start + 1) {
        if line.kind == Kind::Blank {
            continue;
        }
        let is_first_value = is_empty && end == start + 1;
        let is_bold_value = is_first_value && matches!(line.kind, Kind::Section(_)) && !line.is_heading();
        let is_attached =
            line.kind == Kind::Code || line.marker.is_list_item() || line.indent() > lines[start].indent();
        let is_sign_off = is_last && at > end && !is_first_value && !is_attached;
        if is_sign_off || (line.ends_a_field() && !is_bold_value) {
            break;
        }
        end = at + 1;
    }
    end
}

/// `Issue:` may be the title, and `Finding:` may be the failure. The other labels tell.
fn settle_ambiguous_names(values: &mut [(Name, String)], has_heading: bool) {
    let titles = values.iter().filter(|(name, _)| name.field == Field::Title).count();
    let failures = values.iter().filter(|(name, _)| name.field == Field::Failure).count();
    for (at, (name, _)) in values.iter_mut().enumerate() {
        match name.word {
            "issue" | "problem" if at == 0 && titles == 0 && failures > 1 && !has_heading => name.field = Field::Title,
            "finding" if failures == 0 && at > 0 && (titles > 1 || has_heading) => name.field = Field::Failure,
            _ => {}
        }
    }
}

/// Two names for one field keep both texts, with the loose one last so that the principle stays first.
fn value_of(values: &[(Name, String)], field: Field) -> Option<String> {
    let mut given: Vec<&(Name, String)> = values.iter().filter(|(name, _)| name.field == field).collect();
    given.sort_by_key(|(name, _)| (name.is_loose, name.word != "title"));
    let texts: Vec<&str> = given.iter().map(|(_, text)| text.as_str()).collect();
    non_empty(&texts.join("\n"))
}

fn non_empty(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

/// A line is placed only if the finding keeps its words. A remark beside a severity or a location is not kept.
fn mark_placed(finding: &Written, lines: &mut [Line], used: &[usize]) {
    let mut kept: HashSet<&str> = HashSet::new();
    for text in [&finding.title, &finding.failure, &finding.fix].into_iter().flatten() {
        kept.extend(words(text));
    }
    let location = finding.location.as_deref().unwrap_or_default();
    kept.extend(location.split([' ', '\n', ',', ';', '(']).take(1).flat_map(words));
    for &at in used {
        let line = &mut lines[at];
        let is_form = |word: &str| {
            let is_id = word.len() <= 3 && word.ends_with(|c: char| c.is_ascii_digit());
            let is_label = line
                .labels
                .iter()
                .any(|label| words(label.name.word).any(|name| is_among(word, &[name])));
            is_id || is_label || is_among(word, &["phase", "task"]) || Rating::is_part_of_one(word)
        };
        let is_placed = words(line.written).all(|word| kept.contains(word) || is_form(word));
        line.is_placed = is_placed;
        line.priority = finding.priority;
    }
}
