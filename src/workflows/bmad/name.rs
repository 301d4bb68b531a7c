//! Brings a tracker's keys and the stems of files into the one spelling in which they are compared.

use std::collections::HashSet;

use crate::text::words::starts_with_digit;

const SEPARATORS: [char; 4] = ['-', '.', '_', ' '];
const MOST_DIGITS: usize = 3;
const MOST_WORDS_BEFORE_ID: usize = 3;

/// A key or a file's stem in canonical spelling.
/// `Story-01.2_Sign in` is `1-2-sign-in`, with the id `1-2` and the slug `sign-in`.
#[derive(Clone, Debug, Default)]
pub struct CanonicalName {
    text: String,
    id_length: usize,
}

impl CanonicalName {
    pub fn parse(written: &str) -> Self {
        let lower_case = written.to_lowercase();
        let mut parts = lower_case.split(SEPARATORS).filter(|part| !part.is_empty()).peekable();
        parts.next_if(|part| matches!(*part, "story" | "spec"));
        let mut text = String::with_capacity(written.len());
        for part in parts {
            if !text.is_empty() {
                text.push('-');
            }
            text.push_str(without_leading_zeros(part));
        }
        let numbers = leading_numbers(&text);
        let id_length = if numbers.contains('-') { numbers.len() } else { 0 };
        Self { text, id_length }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn id(&self) -> Option<&str> {
        (self.id_length > 0).then_some(&self.text[..self.id_length])
    }

    /// Returns the id without its last number, which for a story is the id of its epic.
    pub fn parent_id(&self) -> Option<&str> {
        self.id()?.rsplit_once('-').map(|(parent, _)| parent)
    }

    /// Returns what follows the id. It is empty for `1.2.story`, which says no more than `1.2`.
    pub fn slug(&self) -> &str {
        match self.text[self.id_length..].trim_start_matches('-') {
            "story" => "",
            slug => slug,
        }
    }

    /// Returns the `3-5` of `epic-3.5`, or the `ops` of `epic-ops`.
    pub fn epic_id(&self) -> Option<&str> {
        let id = self.text.strip_prefix("epic-")?;
        let is_word = id.starts_with(char::is_alphabetic) && !id.split('-').any(is_retrospective);
        (is_word || leading_numbers(id) == id).then_some(id)
    }

    /// Returns the `3` of `epic-3-retrospective`.
    pub fn retrospective_of(&self) -> Option<&str> {
        let (id, last_word) = self.text.strip_prefix("epic-")?.rsplit_once('-')?;
        is_retrospective(last_word).then_some(id)
    }

    /// Any key is a story, unless it is an epic, a retrospective or some other note on an epic.
    pub fn is_story(&self) -> bool {
        if self.id().is_some() {
            return self.slug() != "retrospective";
        }
        let mut words = self.text.split('-');
        !words.any(|word| matches!(word, "epic" | "retrospective"))
    }

    /// Whether the slugs share at least half the words of the shorter one.
    pub fn resembles(&self, other: &Self) -> bool {
        let ours = self.slug_words();
        let theirs = other.slug_words();
        ours.intersection(&theirs).count() * 2 >= ours.len().min(theirs.len())
    }

    /// Whether a heading gives this id as a story's does: `Story 1.2: Sign in`, but not `Story 1.2 Validation Report`.
    pub fn is_announced_by(&self, heading: &str) -> bool {
        let mut rest = heading;
        // Each number that is passed over counts as a word.
        for _ in 0..=MOST_WORDS_BEFORE_ID {
            let Some(start) = rest.find(|c: char| c.is_ascii_digit()) else {
                return false;
            };
            let before = &heading[..heading.len() - rest.len() + start];
            let numbers = leading_numbers(&rest[start..]);
            rest = &rest[start + numbers.len().max(1)..];
            if self.id().is_some() && Self::parse(numbers).id() == self.id() {
                let tokens = before.split_whitespace();
                let words = tokens.filter(|token| token.contains(char::is_alphanumeric));
                let after = rest.trim_start_matches([' ', '\t', '*', '`', ']']);
                return words.count() <= MOST_WORDS_BEFORE_ID
                    && (after.is_empty() || after.starts_with([':', '：', '-', '–', '—']));
            }
        }
        false
    }

    fn slug_words(&self) -> HashSet<&str> {
        self.slug().split('-').filter(|word| !word.is_empty()).collect()
    }
}

/// Returns an id as people write it: `3.5`.
pub fn dotted(id: &str) -> String {
    if starts_with_digit(id) {
        id.replace('-', ".")
    } else {
        id.to_owned()
    }
}

fn is_retrospective(word: &str) -> bool {
    matches!(word, "retrospective" | "retro")
}

fn without_leading_zeros(mut part: &str) -> &str {
    while let [b'0', b'0'..=b'9', ..] = part.as_bytes() {
        part = &part[1..];
    }
    part
}

/// Returns the numbers that `text` starts with. Each may end in a letter, and one separator stands between two.
fn leading_numbers(text: &str) -> &str {
    let mut end = 0;
    let mut rest = text;
    loop {
        let (part, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()));
        let digits = part.strip_suffix(|c: char| c.is_ascii_alphabetic()).unwrap_or(part);
        if !(1..=MOST_DIGITS).contains(&digits.len()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return &text[..end];
        }
        end = text.len() - after.len();
        let Some(next) = after.strip_prefix(SEPARATORS) else {
            return &text[..end];
        };
        rest = next;
    }
}
