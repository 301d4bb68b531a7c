//! Reads spec.md: its stories and requirements.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::report::{Finding, Location};
use crate::text::item::Item;
use crate::text::markdown::{Line, Markdown};
use crate::text::words::{self, letters, starts_with_word};
use crate::workflows::specs::rules::RepeatedRequirements;

const ID_PREFIXES: &[&str] = &["FR-", "NFR-", "SC-"];
const ID_CLOSERS: &[&str] = &["**:", ":**", "**：", "：**"];

/// The stories and functional requirements of one spec.md.
pub struct Spec<'a> {
    markdown: &'a Markdown<'a>,
    /// These story numbers have a heading.
    stories: BTreeSet<u64>,
    /// These are the numbers of the `FR-` ids that are declared, sorted.
    functional: Vec<u64>,
    /// Mentions are sought only when a task cites something that is not declared.
    mentions: OnceCell<MentionedIds>,
}

/// The numbers of the stories and `FR-` ids that stand anywhere in the prose.
#[derive(Default)]
struct MentionedIds {
    stories: BTreeSet<u64>,
    functional: BTreeSet<u64>,
}

/// A list item that gives a requirement its id.
struct RequirementDeclaration<'a> {
    /// Sections of one name share a number.
    section: usize,
    line: Line<'a>,
    id: &'a str,
    text: &'a str,
}

impl<'a> Spec<'a> {
    /// Returns the spec, and a finding for each requirement id that it repeats.
    pub fn parse(markdown: &'a Markdown) -> (Self, Vec<Finding>) {
        let mut spec = Self {
            markdown,
            stories: BTreeSet::new(),
            functional: Vec::new(),
            mentions: OnceCell::new(),
        };
        let mut sections = BTreeMap::new();
        let mut section = 0;
        let mut declarations = Vec::new();
        for line in markdown.prose() {
            if let Some((level, title)) = line.heading() {
                spec.stories.extend(story_number(title));
                if level <= 2 {
                    let next = sections.len() + 1;
                    section = *sections.entry(letters(title)).or_insert(next);
                }
            } else if let Some(declared) = declaration(line, section) {
                if let Some((number, _)) = declared.id.strip_prefix("FR-").and_then(words::number) {
                    spec.functional.push(number);
                }
                declarations.push(declared);
            }
        }
        // Ids are nearly always written in order, which makes sorting them quicker than keeping a set.
        spec.functional.sort_unstable();
        let repeated = spec.repeated(declarations);
        (spec, repeated)
    }

    /// Reports the ids that one section declares twice in different words. A struck declaration does not count.
    fn repeated(&self, mut declarations: Vec<RequirementDeclaration>) -> Vec<Finding> {
        declarations.retain(|declared| !declared.text.starts_with("~~"));
        declarations.sort_by_key(|declared| (declared.section, declared.id));
        let mut clashes = Vec::new();
        for same_id in declarations.chunk_by(|a, b| (a.section, a.id) == (b.section, b.id)) {
            let [first, _, ..] = same_id else { continue };
            let first_words = letters(first.text);
            for later in &same_id[1..] {
                if letters(later.text) != first_words {
                    clashes.push((first, later));
                }
            }
        }
        clashes.sort_by_key(|(_, later)| later.line.number);
        let mut repeated = RepeatedRequirements::default();
        for (first, later) in clashes {
            repeated.add(later.id, self.locate(first), self.locate(later));
        }
        repeated.into_findings()
    }

    /// Returns whether the spec has stories, and neither this one nor any mention of it.
    pub fn lacks_story(&self, number: u64) -> bool {
        let is_undeclared = !self.stories.is_empty() && !self.stories.contains(&number);
        is_undeclared && !self.mentions().stories.contains(&number)
    }

    /// Returns whether the spec has `FR-` ids, and nowhere this one.
    pub fn lacks_functional(&self, number: u64) -> bool {
        if self.functional.binary_search(&number).is_ok() {
            return false;
        }
        let mentioned = &self.mentions().functional;
        !mentioned.is_empty() && !mentioned.contains(&number)
    }

    fn mentions(&self) -> &MentionedIds {
        self.mentions.get_or_init(|| MentionedIds::find(self.markdown))
    }

    fn locate(&self, declaration: &RequirementDeclaration) -> Location {
        Location::span(self.markdown.source(), declaration.line.range_of(declaration.id))
    }
}

impl MentionedIds {
    fn find(markdown: &Markdown) -> Self {
        let mut mentions = Self::default();
        for line in markdown.prose() {
            let stories = words::tails(line.text).filter_map(leading_story);
            mentions.stories.extend(stories);
            for (number, _) in functional_ids(line.text) {
                mentions.functional.insert(number);
            }
        }
        mentions
    }
}

/// Finds each `FR-012` in a text, and returns its number, and the id as written without a final letter.
pub fn functional_ids(text: &str) -> impl Iterator<Item = (u64, &str)> {
    memchr::memchr_iter(b'F', text.as_bytes()).filter_map(|offset| {
        let (head, tail) = text.split_at(offset);
        let (number, rest) = words::number(tail.strip_prefix("FR-")?)?;
        (!head.ends_with(|c: char| c.is_ascii_alphanumeric())).then_some((number, words::before(tail, rest)))
    })
}

/// Reads a list item that starts `**FR-001**:` or `**FR-001:**`.
fn declaration(line: Line<'_>, section: usize) -> Option<RequirementDeclaration<'_>> {
    let from_id = Item::parse(line)?.text.strip_prefix("**")?;
    let rest = from_id.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.'));
    let id = words::before(from_id, rest);
    let text = ID_CLOSERS.iter().find_map(|closer| rest.strip_prefix(closer))?;
    let is_id = ID_PREFIXES.iter().any(|prefix| id.starts_with(prefix));
    is_id.then_some(RequirementDeclaration {
        section,
        line,
        id,
        text: text.trim_start(),
    })
}

/// Returns the number of a heading that starts as a story does or, in any language, reads like `Words 2 … (… P1)`.
fn story_number(title: &str) -> Option<u64> {
    let title = words::skip_symbols(title);
    if let Some(number) = leading_story(words::strip_phrase(title, "user").map_or(title, str::trim_start)) {
        return Some(number);
    }
    let from_number = title.trim_start_matches(|c: char| c.is_alphabetic() || c.is_whitespace() || c == '\'');
    if from_number.len() == title.len() {
        return None;
    }
    let (number, rest) = words::number(from_number)?;
    let (_, remarks) = rest.split_once(['(', '（'])?;
    words::tails(remarks).any(is_priority).then_some(number)
}

fn is_priority(text: &str) -> bool {
    let number = text.strip_prefix('P').and_then(words::number);
    number.is_some_and(|(_, rest)| !starts_with_word(rest))
}

/// Returns the number of `Story 2`, `US2` or `US-2` at the start of a text.
fn leading_story(text: &str) -> Option<u64> {
    let rest = text.strip_prefix("US").or_else(|| words::strip_prefix(text, "story"))?;
    words::number(rest.trim_start().trim_start_matches(['-', '#'])).map(|(number, _)| number)
}
