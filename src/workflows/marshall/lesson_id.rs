//! Recognises the ids of lessons, and finds them in prose.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::words::starts_with_shape;

/// An id starts with a date and an hour in this shape, where `0` is any ASCII digit. A counter of any length follows.
const STAMP: &[u8] = b"0000-00-00-00-";
const YEAR_DIGITS: usize = 4;

/// A lesson's id, such as `2026-03-04-10-001`. Ids compare as text, so `-1` is not `-001`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LessonId(String);

impl LessonId {
    pub fn new(text: &str) -> Option<Self> {
        if length_of_id(text.as_bytes())? != text.len() {
            return None;
        }
        Some(Self(text.to_owned()))
    }

    /// Finds every id in `text` that has no digit directly before or after it, leftmost first and without overlap.
    pub fn find_all(text: &str) -> Vec<(Self, Range<usize>)> {
        let mut found = Vec::new();
        let mut end_of_last = 0;
        for hyphen in memchr::memchr_iter(b'-', text.as_bytes()) {
            if hyphen < end_of_last + YEAR_DIGITS {
                continue;
            }
            let start = hyphen - YEAR_DIGITS;
            let Some(length) = length_of_id(&text.as_bytes()[start..]) else {
                continue;
            };
            let end = start + length;
            if !text[..start].ends_with(is_decimal_digit) && !text[end..].starts_with(is_decimal_digit) {
                found.push((Self(text[start..end].to_owned()), start..end));
                end_of_last = end;
            }
        }
        found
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

/// Returns the length of the id that `bytes` starts with.
fn length_of_id(bytes: &[u8]) -> Option<usize> {
    if !starts_with_shape(bytes, STAMP) {
        return None;
    }
    let counter = &bytes[STAMP.len()..];
    let digits = counter.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0).then_some(STAMP.len() + digits)
}

/// Accepts the digits of any script. `char::is_numeric` alone would also take `²` and `½`.
fn is_decimal_digit(c: char) -> bool {
    static DIGIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d").expect("the pattern is valid"));
    c.is_ascii_digit() || (c.is_numeric() && DIGIT.is_match(c.encode_utf8(&mut [0; 4])))
}
