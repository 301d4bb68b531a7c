//! Reads ticket IDs, and the file names that carry them.

use std::fmt;

use crate::text::words::{leading_date, starts_with_digit};

const DIGITS: usize = 4;

/// A ticket's number. It is unique within one board only: `backlog/0001` and `bugs/0001` are different tickets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TicketId(u32);

impl TicketId {
    /// Returns the ID that `text` starts with, and the rest. A longer number is no ID, and neither is a date.
    pub fn split(text: &str) -> Option<(Self, &str)> {
        let (digits, rest) = text.split_at_checked(DIGITS)?;
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) || starts_with_digit(rest) {
            return None;
        }
        if matches!(&digits[..2], "19" | "20") && leading_date(text).is_some() {
            return None;
        }
        Some((Self(digits.parse().ok()?), rest))
    }

    /// Returns the ID and slug of a ticket's file name: `0007-csv-export.md` has the slug `csv-export`.
    pub fn of_file(name: &str) -> Option<(Self, &str)> {
        let (stem, extension) = name.rsplit_once('.')?;
        if !extension.eq_ignore_ascii_case("md") {
            return None;
        }
        let (id, rest) = Self::split(stem)?;
        Some((id, rest.trim_start_matches(['-', '_', '.', ' '])))
    }

    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl fmt::Display for TicketId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:0DIGITS$}", self.0)
    }
}

/// Returns the first `YYYY-MM-DD` in the text.
pub fn first_date(text: &str) -> Option<&str> {
    (0..text.len()).find_map(|start| leading_date(text.get(start..)?))
}
