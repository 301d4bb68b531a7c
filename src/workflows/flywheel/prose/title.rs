//! Parts a title from its numbering, severity and emphasis.

use super::markup::{self, Marker, after_emoji, after_number};
use super::rating::{Rating, terms};
use crate::text::words::is_among;

const MAX_PHRASE_BYTES: usize = 160;
const SEPARATORS: [char; 8] = [':', '：', '.', '-', '–', '—', '|', '·'];

/// A line, read as a finding's title.
#[derive(Clone, Debug)]
pub struct Title {
    pub text: String,
    pub rating: Option<Rating>,
    pub marker: Marker,
    pub is_emphasised: bool,
    /// It began `Finding 1`, or the like.
    pub is_announced: bool,
    ends_with_colon: bool,
}

impl Title {
    pub fn new(marker: Marker, written: &str) -> Self {
        let written = after_emoji(written);
        let plain = markup::without_emphasis(written);
        let mut text = plain.as_str();
        let (mut ratings, mut is_announced) = (Vec::new(), false);
        // Numbering and severity come in either order, and a severity may be given twice: `1. P1 (High): T`.
        for _ in 0..4 {
            text = after_emoji(text);
            if let Some(rest) = after_announcement(text) {
                (text, is_announced) = (rest, true);
            } else if let Some((rating, rest)) = leading_rating(text) {
                ratings.push(rating);
                text = rest;
            } else if let Some(rest) = after_numbering(text) {
                text = rest;
            }
        }
        if let Some((rating, rest)) = trailing_rating(text) {
            ratings.push(rating);
            text = rest;
        }
        let text = text.trim_end_matches(|c: char| c == ':' || c.is_whitespace() || markup::is_emoji(c));
        let is_emphasised = plain.len() < written.len() && written.starts_with(['*', '_', '[']);
        let is_unknown_label = ratings.is_empty() && (written.contains(":** ") || written.contains("**: "));
        Self {
            text: markup::without_leading_emphasis(text).into_owned(),
            rating: Rating::worst(ratings),
            marker,
            is_emphasised: is_emphasised && !is_unknown_label,
            is_announced,
            ends_with_colon: plain.ends_with(':'),
        }
    }

    /// Whether the line can be nothing but a title.
    pub fn is_certain(&self) -> bool {
        let is_heading = self.marker.heading_level().is_some();
        let stands_out = self.is_emphasised || matches!(self.marker, Marker::Number { .. });
        let is_rated = self
            .rating
            .is_some_and(|rating| is_heading || (rating.is_number && stands_out));
        self.is_announced || is_rated
    }

    /// Whether the line is a title if labels follow it.
    pub fn is_possible(&self) -> bool {
        let is_phrase = self.text.len() <= MAX_PHRASE_BYTES && !self.text.ends_with(['.', '!', '?']);
        match self.marker {
            Marker::Heading { .. } | Marker::Number { .. } => true,
            Marker::Bullet => self.is_emphasised || self.rating.is_some(),
            Marker::None => is_phrase && (self.is_emphasised || !self.ends_with_colon),
        }
    }
}

fn after_separator(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix(SEPARATORS)?.trim_start_matches('-');
    (rest.is_empty() || rest.starts_with(' ') || text.starts_with(['—', '：'])).then(|| rest.trim_start())
}

fn past_separator(text: &str) -> &str {
    after_separator(text).unwrap_or(text.trim_start())
}

/// `Finding 1:`, `Issue #2 [P1]`, `Finding:`
fn after_announcement(text: &str) -> Option<&str> {
    let rest = text
        .strip_prefix(char::is_uppercase)?
        .trim_start_matches(|c: char| c.is_ascii_alphabetic());
    if !is_among(
        &text[..text.len() - rest.len()],
        &["finding", "issue", "problem", "concern", "flaw", "title"],
    ) {
        return None;
    }
    let Some(rest) = after_number(rest.trim_start_matches([' ', '#'])) else {
        return rest.strip_prefix(':');
    };
    let ends_here = rest.is_empty() || leading_rating(after_emoji(rest)).is_some();
    after_separator(rest).or(ends_here.then_some(rest))
}

/// `1.`, `2)`, `#3`, `F4:`, `[5]`
fn after_numbering(text: &str) -> Option<&str> {
    let rest = after_number(text.strip_prefix(['#', 'F', '[', '(']).unwrap_or(text))?;
    let closed = rest.strip_prefix([')', ']']).or(text.starts_with('#').then_some(rest));
    closed.map(past_separator).or_else(|| after_separator(rest))
}

/// `[High] T`, `P1 T`, `Critical: T`, but not `High memory use`.
fn leading_rating(text: &str) -> Option<(Rating, &str)> {
    if let Some(inside) = text.strip_prefix(['[', '(', '`']) {
        let (inside, rest) = inside.split_once([']', ')', '`'])?;
        return Some((bracketed_rating(inside)?, past_separator(rest.trim_start_matches(']'))));
    }
    let word = terms(text).next()?;
    let (rating, rest) = (Rating::of_word(word)?, text.strip_prefix(word)?);
    let numbered = rest.strip_prefix(['-', '.']).and_then(after_number).unwrap_or(rest);
    match after_separator(numbered) {
        Some(rest) => Some((rating, rest)),
        None => (rating.is_number && rest.starts_with(' ')).then(|| (rating, rest.trim_start())),
    }
}

/// `T (P2)`, `T [High]`, `T — P2`
fn trailing_rating(text: &str) -> Option<(Rating, &str)> {
    let text = text.trim_end_matches([':', '.', ' ']);
    let bracketed = text.strip_suffix([')', ']']).and_then(|open| {
        let (rest, inside) = open.rsplit_once(['(', '['])?;
        Some((bracketed_rating(inside)?, rest))
    });
    let dashed = ["—", "–", " - ", "|"].into_iter().find_map(|dash| {
        let (rest, tail) = text.rsplit_once(dash)?;
        Some((Rating::alone_in(tail)?, rest))
    });
    let (rating, rest) = dashed.or(bracketed)?;
    Some((rating, rest.trim_end_matches([' ', '—', '–', '-', '|'])))
}

fn bracketed_rating(inside: &str) -> Option<Rating> {
    let opens_with_number = || Rating::of_word(terms(inside).next()?).filter(|rating| rating.is_number);
    Rating::alone_in(inside).or_else(opens_with_number)
}
