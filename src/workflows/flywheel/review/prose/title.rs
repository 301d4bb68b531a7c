//! Parts a title from its numbering, severity and emphasis.

use super::markup::{self, LineMarker, after_emoji, after_number};
use super::rating::{Rating, terms};
use crate::text::words::is_among;

const MAX_PHRASE_BYTES: usize = 160;
const ANNOUNCEMENTS: &[&str] = &["finding", "issue", "problem", "concern", "flaw", "title"];
const SEPARATORS: [char; 8] = [':', '：', '.', '-', '–', '—', '|', '·'];

/// A line, read as a finding's title.
#[derive(Clone, Debug)]
pub struct TitleText {
    pub text: String,
    pub rating: Option<Rating>,
    pub marker: LineMarker,
    pub is_emphasised: bool,
    /// It began `Finding 1`, or the like.
    pub is_announced: bool,
    ends_with_colon: bool,
}

impl TitleText {
    pub fn new(marker: LineMarker, written: &str) -> Self {
        let written = after_emoji(written);
        let plain = markup::without_emphasis(written);
        let mut text = plain.as_str();
        let mut ratings = Vec::new();
        let mut is_announced = false;
        // Numbering and severity come in either order, and a severity may be given twice: `1. P1 (High): T`.
        for _ in 0..4 {
            text = after_emoji(text);
            if let Some(rest) = after_announcement(text) {
                is_announced = true;
                text = rest;
            } else if let Some((rating, rest)) = leading_rating(text) {
                ratings.push(rating);
                text = rest;
            } else if let Some(rest) = after_numbering(text) {
                text = rest;
            }
        }
        if let Some((rating, rest)) = trailing_rating(text) {
            ratings.push(rating);
            text = rest.trim_end_matches([' ', '—', '–', '-', '|']);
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

    /// Tells whether the line can be nothing but a title.
    pub fn is_certain(&self) -> bool {
        let is_heading = self.marker.heading_level().is_some();
        let stands_out = self.is_emphasised || matches!(self.marker, LineMarker::Number { .. });
        let Some(rating) = self.rating else {
            return self.is_announced;
        };
        self.is_announced || is_heading || (rating.is_number && stands_out)
    }

    /// Tells whether the line is a title if labels follow it.
    pub fn is_possible(&self) -> bool {
        let is_phrase = self.text.len() <= MAX_PHRASE_BYTES && !self.text.ends_with(['.', '!', '?']);
        match self.marker {
            LineMarker::Heading { .. } | LineMarker::Number { .. } => true,
            LineMarker::Bullet => self.is_emphasised || self.rating.is_some(),
            LineMarker::None => is_phrase && (self.is_emphasised || !self.ends_with_colon),
        }
    }
}

/// Returns what follows a separator that opens `text`, unless that is part of a word, as in `-based`.
fn after_separator(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix(SEPARATORS)?.trim_start_matches('-');
    (rest.is_empty() || rest.starts_with(' ') || text.starts_with(['—', '：'])).then(|| rest.trim_start())
}

fn skip_separator(text: &str) -> &str {
    after_separator(text).unwrap_or(text.trim_start())
}

/// Returns what follows `Finding 1:`, `Finding:`, or the `Issue #2` of `Issue #2 [P1]`.
fn after_announcement(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let word = &text[..text.len() - rest.len()];
    if !word.starts_with(char::is_uppercase) || !is_among(word, ANNOUNCEMENTS) {
        return None;
    }
    let Some(rest) = after_number(rest.trim_start_matches([' ', '#'])) else {
        return rest.strip_prefix(':');
    };
    let ends_here = rest.is_empty() || leading_rating(after_emoji(rest)).is_some();
    after_separator(rest).or(ends_here.then_some(rest))
}

/// Returns what follows `1.`, `2)`, `#3`, `F4:` or `[5]`.
fn after_numbering(text: &str) -> Option<&str> {
    let rest = after_number(text.strip_prefix(['#', 'F', '[', '(']).unwrap_or(text))?;
    match rest.strip_prefix([')', ']']) {
        Some(rest) => Some(skip_separator(rest)),
        None if text.starts_with('#') => Some(skip_separator(rest)),
        None => after_separator(rest),
    }
}

/// Splits the severity off `[High] T`, `P1 T` or `Critical: T`, but not off `High memory use`.
fn leading_rating(text: &str) -> Option<(Rating, &str)> {
    if let Some(inside) = text.strip_prefix(['[', '(', '`']) {
        let (inside, rest) = inside.split_once([']', ')', '`'])?;
        return Some((bracketed_rating(inside)?, skip_separator(rest.trim_start_matches(']'))));
    }
    let word = terms(text).next()?;
    let rating = Rating::of_word(word)?;
    let rest = text.strip_prefix(word)?;
    let numbered = rest.strip_prefix(['-', '.']).and_then(after_number).unwrap_or(rest);
    match after_separator(numbered) {
        Some(rest) => Some((rating, rest)),
        None if rating.is_number && rest.starts_with(' ') => Some((rating, rest.trim_start())),
        None => None,
    }
}

/// Splits the severity off `T (P2)`, `T [High]` or `T — P2`.
fn trailing_rating(text: &str) -> Option<(Rating, &str)> {
    let text = text.trim_end_matches([':', '.', ' ']);
    for dash in ["—", "–", " - ", "|"] {
        if let Some((rest, tail)) = text.rsplit_once(dash)
            && let Some(rating) = Rating::alone_in(tail)
        {
            return Some((rating, rest));
        }
    }
    let (rest, inside) = text.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    Some((bracketed_rating(inside)?, rest))
}

/// Reads what stands in brackets: a severity alone, or a P number with anything after it.
fn bracketed_rating(inside: &str) -> Option<Rating> {
    let opening_number = terms(inside).next().and_then(Rating::of_word).filter(|it| it.is_number);
    Rating::alone_in(inside).or(opening_number)
}
