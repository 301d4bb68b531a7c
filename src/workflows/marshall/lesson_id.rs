//! The name of a lesson, and how to find such names in prose.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::words::starts_with_shape;

/// Date and hour, where `0` is any ASCII digit. A counter of any length follows.
const STAMP: &[u8] = b"0000-00-00-00-";
const YEAR_DIGITS: usize = 4;

/// `2026-03-04-10-001`. Ids compare as text, so `-1` is not `-001`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LessonId(String);

impl LessonId {
    pub fn new(text: &str) -> Option<Self> {
        (length_of_id(text.as_bytes()) == Some(text.len())).then(|| Self(text.to_owned()))
    }

    /// Every id in `text` that has no digit directly before or after it, leftmost first and without overlap.
    pub fn find_all(text: &str) -> impl Iterator<Item = (Self, Range<usize>)> {
        let mut taken = 0;
        memchr::memchr_iter(b'-', text.as_bytes()).filter_map(move |hyphen| {
            let start = hyphen.checked_sub(YEAR_DIGITS).filter(|&start| start >= taken)?;
            let end = start + length_of_id(&text.as_bytes()[start..])?;
            let neighbours = [text[..start].chars().next_back(), text[end..].chars().next()];
            if neighbours.into_iter().flatten().any(is_decimal_digit) {
                return None;
            }
            taken = end;
            Some((Self(text[start..end].to_owned()), start..end))
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for LessonId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The length of the id that `bytes` starts with.
fn length_of_id(bytes: &[u8]) -> Option<usize> {
    if !starts_with_shape(bytes, STAMP) {
        return None;
    }
    let counter = bytes[STAMP.len()..]
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    (counter > 0).then_some(STAMP.len() + counter)
}

/// In any script. `char::is_numeric` alone would also take `²` and `½`.
fn is_decimal_digit(c: char) -> bool {
    static DIGIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d").expect("the pattern is valid"));
    c.is_ascii_digit() || (c.is_numeric() && DIGIT.is_match(c.encode_utf8(&mut [0; 4])))
}
