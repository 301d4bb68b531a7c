//! The names of things: phase ids, plan numbers, slugs and milestone versions.

use std::fmt;

use crate::text::words;

const BACKLOG: u64 = 999;

/// `2`, `2A` or `2.1`. Leading zeros and letter case make no difference; `2.1` and `2.10` differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhaseId {
    pub number: u64,
    /// In upper case.
    pub letter: Option<char>,
    pub decimals: Vec<u64>,
}

impl PhaseId {
    pub fn from_number(number: u64) -> Self {
        Self {
            number,
            letter: None,
            decimals: Vec::new(),
        }
    }

    /// The id that `text` starts with, and the rest.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        let (number, rest) = words::number(text)?;
        let (letter, rest) = strip_letter(rest);
        let (decimals, rest) = strip_decimals(rest);
        let id = Self {
            number,
            letter: letter.map(|letter| letter.to_ascii_uppercase()),
            decimals,
        };
        (!words::starts_with_word(rest)).then_some((id, rest))
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::strip(text).filter(|(_, rest)| rest.is_empty()).map(|(id, _)| id)
    }

    /// Each `Phase ID` in `text`, with the id as it is spelled.
    pub fn mentions(text: &str) -> impl Iterator<Item = (Self, &str)> {
        words::after_each(text, &["phase"])
            .map(str::trim_start)
            .filter_map(|tail| {
                let (id, rest) = Self::strip(tail)?;
                Some((id, words::before(tail, rest)))
            })
    }

    pub fn is_decimal(&self) -> bool {
        !self.decimals.is_empty()
    }

    /// GSD parks ideas under `999` and `999.x`.
    pub fn is_backlog(&self) -> bool {
        self.number == BACKLOG
    }
}

impl fmt::Display for PhaseId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.number)?;
        self.letter
            .iter()
            .try_for_each(|letter| write!(formatter, "{letter}"))?;
        self.decimals.iter().try_for_each(|part| write!(formatter, ".{part}"))
    }
}

/// A plan's number within its phase: `1` or `1a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlanNumber {
    pub number: u64,
    letter: Option<char>,
}

impl PlanNumber {
    pub const FIRST: Self = Self {
        number: 1,
        letter: None,
    };

    /// The number that `text` starts with, and the rest.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        let (number, rest) = words::number(text)?;
        let (letter, rest) = strip_letter(rest);
        let plan = Self {
            number,
            letter: letter.map(|letter| letter.to_ascii_lowercase()),
        };
        (!words::starts_with_word(rest)).then_some((plan, rest))
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::strip(text)
            .filter(|(_, rest)| rest.is_empty())
            .map(|(plan, _)| plan)
    }

    /// The `02-01` that `text` starts with, and the rest.
    pub fn strip_with_phase(text: &str) -> Option<(PhaseId, Self, &str)> {
        let (phase, rest) = PhaseId::strip(text)?;
        let (plan, rest) = Self::strip(rest.strip_prefix('-')?)?;
        Some((phase, plan, rest))
    }
}

impl fmt::Display for PlanNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.number)?;
        self.letter.iter().try_for_each(|letter| write!(formatter, "{letter}"))
    }
}

/// A name reduced to its letters and digits, in any script, so that `Read CSV` equals `read-csv`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slug(String);

impl Slug {
    pub fn new(name: &str) -> Self {
        Self(words::letters(name))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Tells whether one starts with the other.
    pub fn resembles(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }
}

/// Tells whether two names have a word in common, or one that starts with the other's, as `auth` and `authentication`.
pub fn share_a_word(one: &str, other: &str) -> bool {
    let other_words = telling_words(other);
    telling_words(one)
        .iter()
        .any(|word| other_words.iter().any(|other| word.resembles(other)))
}

fn telling_words(name: &str) -> Vec<Slug> {
    const SHORTEST: usize = 3;
    let is_telling =
        |word: &&str| word.len() >= SHORTEST && !words::is_among(word, &["and", "the", "for", "with", "phase"]);
    name.split(|c: char| !c.is_alphabetic())
        .filter(is_telling)
        .map(Slug::new)
        .collect()
}

/// A milestone's version, compared by number: `v1.9` < `v1.10`, and `v1` = `v1.0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub Vec<u64>);

impl Version {
    /// The `v1.2` that `text` starts with, and the rest.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        let (major, rest) = words::number(text.strip_prefix(['v', 'V'])?)?;
        let (mut parts, rest) = strip_decimals(rest);
        while parts.pop_if(|part| *part == 0).is_some() {}
        parts.insert(0, major);
        (!words::starts_with_word(rest)).then_some((Self(parts), rest))
    }

    /// Each version in `text`, with its spelling.
    pub fn mentions(text: &str) -> impl Iterator<Item = (Self, &str)> {
        words::tails(text)
            .filter_map(|tail| Self::strip(tail).map(|(version, rest)| (version, words::before(tail, rest))))
    }
}

/// Returns the `AUTH-01`, `A11Y-3` or `REQ-DB-2b` that `text` starts with.
pub fn leading_requirement_id(text: &str) -> Option<&str> {
    let end = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.')
        .unwrap_or(text.len());
    let id = text[..end].trim_end_matches('.');
    let (prefix, number) = id.rsplit_once('-')?;
    let is_capitals = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_uppercase())
            && part.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
    };
    // It is numbered as a phase is: `2`, `2b` or `2.1`.
    (prefix.split('-').all(is_capitals) && PhaseId::parse(number).is_some()).then_some(id)
}

/// Returns each requirement id in a text, such as `AUTH-01, **AUTH-02**`.
pub fn requirement_ids(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.');
    pieces.filter_map(leading_requirement_id)
}

fn strip_letter(text: &str) -> (Option<char>, &str) {
    match text.chars().next().filter(char::is_ascii_alphabetic) {
        Some(letter) => (Some(letter), &text[1..]),
        None => (None, text),
    }
}

fn strip_decimals(mut text: &str) -> (Vec<u64>, &str) {
    let mut decimals = Vec::new();
    while let Some((part, rest)) = text.strip_prefix('.').and_then(words::number) {
        decimals.push(part);
        text = rest;
    }
    (decimals, text)
}
