//! Reads spec.md: its stories and requirements.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};

use crate::report::{Finding, Location};
use crate::text::item::Item;
use crate::text::markdown::{Line, Markdown};
use crate::text::words::{self, letters, starts_with_word};
use crate::workflows::specs::rules::RepeatedRequirements;

const ID_PREFIXES: &[&str] = &["FR-", "NFR-", "SC-"];

pub struct Spec<'a> {
    markdown: &'a Markdown<'a>,
    /// The numbers that have a heading.
    stories: BTreeSet<u64>,
    /// The numbers of the `FR-` ids that are declared, sorted.
    functional: Vec<u64>,
    /// Sought only when a task cites something that is not declared.
    mentions: OnceCell<Mentions>,
}

#[derive(Default)]
struct Mentions {
    stories: BTreeSet<u64>,
    functional: BTreeSet<u64>,
}

struct Declaration<'a> {
    /// Sections of one name share a number.
    section: usize,
    line: Line<'a>,
    id: &'a str,
    text: &'a str,
}

impl<'a> Spec<'a> {
    /// Also returns the requirement ids that it repeats.
    pub fn parse(markdown: &'a Markdown) -> (Self, Vec<Finding>) {
        let mut spec = Self {
            markdown,
            stories: BTreeSet::new(),
            functional: Vec::new(),
            mentions: OnceCell::new(),
        };
        let (mut sections, mut section): (BTreeMap<String, usize>, usize) = (BTreeMap::new(), 0);
        let mut declarations = Vec::new();
        for line in markdown.prose() {
            if let Some((level, title)) = line.heading() {
                spec.stories.extend(story_number(title));
                if level <= 2 {
                    let next = sections.len() + 1;
                    section = *sections.entry(letters(title)).or_insert(next);
                }
            } else if let Some(declared) = declaration(line, section) {
                spec.functional.extend(
                    declared
                        .id
                        .strip_prefix("FR-")
                        .and_then(words::number)
                        .map(|(number, _)| number),
                );
                declarations.push(declared);
            }
        }
        // Ids are nearly always written in order, which makes sorting them quicker than keeping a set.
        spec.functional.sort_unstable();
        let repeated = spec.repeated(declarations);
        (spec, repeated)
    }

    fn repeated(&self, mut declarations: Vec<Declaration>) -> Vec<Finding> {
        declarations.retain(|declared| !declared.text.starts_with("~~"));
        declarations.sort_by_key(|declared| (declared.section, declared.id));
        let mut clashes = Vec::new();
        for namesakes in declarations.chunk_by(|a, b| (a.section, a.id) == (b.section, b.id)) {
            let [first, others @ ..] = namesakes else { continue };
            let words = LazyCell::new(|| letters(first.text));
            clashes.extend(
                others
                    .iter()
                    .filter(|later| letters(later.text) != *words)
                    .map(|later| (first, later)),
            );
        }
        clashes.sort_by_key(|(_, later)| later.line.number);
        let mut repeated = RepeatedRequirements::default();
        for (first, later) in clashes {
            repeated.add(later.id, self.locate(first), self.locate(later));
        }
        repeated.into_findings()
    }

    /// Whether it has stories, and neither this one nor any mention of it.
    pub fn lacks_story(&self, number: u64) -> bool {
        let is_undeclared = !self.stories.is_empty() && !self.stories.contains(&number);
        is_undeclared && !self.mentions().stories.contains(&number)
    }

    /// Whether it has `FR-` ids, and nowhere this one.
    pub fn lacks_functional(&self, number: u64) -> bool {
        if self.functional.binary_search(&number).is_ok() {
            return false;
        }
        let mentioned = &self.mentions().functional;
        !mentioned.is_empty() && !mentioned.contains(&number)
    }

    fn mentions(&self) -> &Mentions {
        self.mentions.get_or_init(|| Mentions::of(self.markdown))
    }

    fn locate(&self, declaration: &Declaration) -> Location {
        Location::span(self.markdown.source(), declaration.line.range_of(declaration.id))
    }
}

impl Mentions {
    fn of(markdown: &Markdown) -> Self {
        let mut mentions = Self::default();
        for line in markdown.prose() {
            mentions
                .stories
                .extend(words::tails(line.text).filter_map(leading_story));
            mentions
                .functional
                .extend(functional_ids(line.text).map(|(number, _)| number));
        }
        mentions
    }
}

/// Each `FR-012` in a text: its number, and the id as written without a final letter.
pub fn functional_ids(text: &str) -> impl Iterator<Item = (u64, &str)> {
    memchr::memchr_iter(b'F', text.as_bytes()).filter_map(|at| {
        let (head, tail) = text.split_at(at);
        let (number, rest) = words::number(tail.strip_prefix("FR-")?)?;
        (!head.ends_with(|c: char| c.is_ascii_alphanumeric())).then_some((number, words::before(tail, rest)))
    })
}

/// A list item that starts `**FR-001**:` or `**FR-001:**`.
fn declaration(line: Line<'_>, section: usize) -> Option<Declaration<'_>> {
    let from_id = Item::parse(line)?.text.strip_prefix("**")?;
    let rest = from_id.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.'));
    let id = words::before(from_id, rest);
    let text = ["**:", ":**", "**：", "：**"]
        .iter()
        .find_map(|closer| rest.strip_prefix(closer))?;
    let is_id = ID_PREFIXES.iter().any(|prefix| id.starts_with(prefix));
    is_id.then_some(Declaration {
        section,
        line,
        id,
        text: text.trim_start(),
    })
}

/// Of a heading that starts as a story does or, in any language, reads like `Words 2 … (… P1)`.
fn story_number(title: &str) -> Option<u64> {
    let title = words::skip_symbols(title);
    if let Some(number) = leading_story(words::strip_phrase(title, "user").map_or(title, str::trim_start)) {
        return Some(number);
    }
    let from_number = title.trim_start_matches(|c: char| c.is_alphabetic() || c.is_whitespace() || c == '\'');
    let (number, rest) = words::number(from_number).filter(|_| from_number.len() < title.len())?;
    let (_, remarks) = rest.split_once(['(', '（'])?;
    words::tails(remarks).any(is_priority).then_some(number)
}

fn is_priority(text: &str) -> bool {
    text.strip_prefix('P')
        .and_then(words::number)
        .is_some_and(|(_, rest)| !starts_with_word(rest))
}

/// The number of `Story 2`, `US2` or `US-2` at the start of a text.
fn leading_story(text: &str) -> Option<u64> {
    let rest = text.strip_prefix("US").or_else(|| words::strip_prefix(text, "story"))?;
    words::number(rest.trim_start().trim_start_matches(['-', '#'])).map(|(number, _)| number)
}
