//! Finds each place where an answer states a severity, in whatever form, and whether or not it became a finding.

use super::label::Field;
use super::line::{Line, Section};
use super::markup::{Marker, words};
use super::nothing::denies;
use super::rating::{Rating, terms};
use super::title::Title;
use super::{aside, bare};
use crate::text::words::is_among;
use crate::workflows::flywheel::priority::Priority;

pub struct Statement<'a> {
    pub line: &'a str,
    pub rating: Rating,
    /// What is rated.
    pub subject: String,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One fault, set apart: `P1: the table is dropped`, or a row of a table.
    Item,
    /// What may stand for several faults, or for one that is given in full elsewhere: a heading, or a line of a summary.
    Caption,
    /// `**Severity:** P1`
    Label { is_emphasised: bool },
    /// In running text: `I rate this a P1`.
    Aside,
}

/// Where a line stands.
#[derive(Default)]
struct Setting {
    is_in_recap: bool,
    /// The table that is being read has a column of severities.
    is_in_rated_table: bool,
    /// A heading that is only a severity, with nothing read under it yet.
    heading: Option<(Rating, Marker)>,
}

pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut setting = Setting::default();
    lines().zip(lines().skip(1).chain([""])).flat_map(move |(line, next)| setting.read(line, next))
}

impl Setting {
    fn read<'a>(&mut self, line: &'a str, next: &str) -> Vec<Statement<'a>> {
        let statement = |rating, subject: &str, form| Statement { line, rating, subject: subject.to_owned(), form };
        let heading = self.heading.take();
        let item = if self.is_in_recap { Form::Caption } else { Form::Item };
        self.is_in_rated_table &= line.contains('|');
        let (marker, text) = match Line::of(line, next) {
            Line::Blank => return Vec::new(),
            Line::Rule => {
                self.is_in_rated_table |= words(line).any(|word| is_among(word, &["severity", "priority"]));
                return Vec::new();
            }
            Line::Section(marker, section) => {
                self.is_in_recap = section == Section::Recap;
                self.heading = if let Section::Rated(rating) = section { Some((rating, marker)) } else { None };
                return Vec::new();
            }
            Line::Label(_, label) if label.name.field == Field::Severity && !label.name.is_loose => {
                let rating = Rating::anywhere_in(label.value).filter(|_| !denies(label.value));
                let form = Form::Label { is_emphasised: label.is_emphasised };
                return Vec::from_iter(rating.map(|rating| statement(rating, line, form)));
            }
            Line::Label(_, label) => return asides(line, label.written),
            Line::Text(marker, text) => (marker, text),
        };
        if text.matches('|').nth(1).is_some() {
            let row = rated_row(text, self.is_in_rated_table);
            return Vec::from_iter(row.map(|(rating, subject)| statement(rating, &subject, item)));
        }
        let is_heading = marker.heading_level().is_some();
        self.is_in_recap &= !is_heading;
        if is_heading && !next.is_empty() && denies(next) {
            return Vec::new();
        }
        let mut found = asides(line, text);
        let is_under =
            |outer: Marker| !is_heading || (outer != Marker::None && marker.heading_level() > outer.heading_level());
        if let Some((rating, _)) = heading.filter(|&(_, outer)| is_under(outer) && !denies(text)) {
            found.push(statement(rating, text, Form::Caption));
        }
        if has_rating(text) {
            let form = if is_heading { Form::Caption } else { item };
            // A title may hold a full stop, and a rated sentence may follow another.
            let whole = rated_title(marker, text);
            let later = || sentences(text).skip(1).find_map(|sentence| rated_title(Marker::None, sentence));
            found.extend(whole.or_else(later).map(|(rating, subject)| statement(rating, &subject, form)));
        }
        found
    }
}

fn has_rating(text: &str) -> bool {
    terms(text).any(|word| Rating::of_word(word).is_some())
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(". ").flat_map(|sentence| sentence.split("; "))
}

/// `P1: T`, `- [High] T`, `T (P2)`
fn rated_title(marker: Marker, text: &str) -> Option<(Rating, String)> {
    let text = text.trim_start_matches("[ ] ");
    let title = Title::new(marker, text);
    let rating = title.rating?;
    let first = terms(text).next()?;
    let opens_with_rating = Rating::of_word(first).is_some();
    // `P1 tickets come first` speaks of the plan's own priorities, and `Important:` opens any remark.
    let run_on = text.strip_prefix(first).and_then(|rest| rest.strip_prefix(' '));
    let is_adjective = run_on.is_some_and(|rest| {
        let is_bare_p1 = rating.priority == Priority::P1 && !is_of_a_story(rest) && bare::states_a_fault(rest);
        rest.starts_with(char::is_lowercase) && !(rating.is_number && is_bare_p1)
    });
    // After the text, a word such as `low` may rate anything: `Coupling (low)`.
    let is_listed_fault = marker != Marker::None && text.ends_with([')', ']']) && words(&title.text).nth(3).is_some();
    let is_severity = rating.is_number
        || is_listed_fault
        || words(text).any(|word| is_among(word, &["critical", "blocker", "severity"]));
    let is_rated = if opens_with_rating {
        !is_adjective && !is_among(first, &["important"])
    } else {
        is_severity && !is_of_a_story(text)
    };
    (is_rated && names_fault(&title.text)).then_some((rating, title.text))
}

/// `| Ids are reused | P1 | phase-2 |`. A word such as `Low` may rate anything, so it needs its column's name.
fn rated_row(row: &str, has_column: bool) -> Option<(Rating, String)> {
    let (rated, others): (Vec<&str>, Vec<&str>) = row.split('|').partition(|cell| Rating::alone_in(cell).is_some());
    let rating = Rating::best(rated.into_iter().filter_map(Rating::alone_in))?;
    let longest = others.into_iter().map(str::trim).max_by_key(|cell| cell.len())?;
    let is_fault = (rating.is_number || has_column) && names_fault(longest) && (has_column || !is_of_a_story(row));
    is_fault.then(|| (rating, longest.to_owned()))
}

/// Specs rank their user stories P1, P2 and P3 too.
fn is_of_a_story(text: &str) -> bool {
    words(text).any(|word| is_among(word, &["story", "stories"]))
}

/// Whether it says more than a count, a legend or "none".
fn names_fault(subject: &str) -> bool {
    !words(subject).all(Rating::is_part_of_one)
        && !subject.starts_with('=')
        && !denies(subject)
        && !aside::is_none(subject)
}

fn asides<'a>(line: &'a str, text: &str) -> Vec<Statement<'a>> {
    if !has_rating(text) {
        return Vec::new();
    }
    let clauses = sentences(text).flat_map(|sentence| sentence.split(" but ")).filter(|part| !is_of_a_story(part));
    let statement = |clause: &str| {
        Some(Statement { line, rating: aside::rating_in(clause)?, subject: clause.to_owned(), form: Form::Aside })
    };
    clauses.filter_map(statement).collect()
}
