//! Reads the ids from the output of `manage-lessons list`.
//!
//! That output is TOON of a loose kind: titles carry raw tabs and backslashes, which fail a real decoder. So only the
//! `id` cell of each row is decoded.

use crate::report::text::shortened;

/// The text completes "the inventory command ...".
#[derive(Debug, thiserror::Error)]
pub enum ListingError {
    #[error("reported an error: {0}")]
    Reported(String),
    #[error("printed no `lessons` table")]
    NoTable,
    #[error("printed a `lessons` table in which a row has no `id`")]
    NoId,
    #[error("printed only {printed} of the {declared} rows that its table declares")]
    Truncated { printed: usize, declared: usize },
}

pub fn ids(output: &str) -> Result<Vec<String>, ListingError> {
    let field = |key: &str| {
        output
            .lines()
            .find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))
            .map(decoded)
    };
    if field("status").as_deref() == Some("error") {
        let said = field("message")
            .or_else(|| field("error"))
            .unwrap_or_else(|| "no message".to_owned());
        return Err(ListingError::Reported(shortened(&said).into_owned()));
    }
    let mut lines = output.lines().filter(|line| !line.trim().is_empty());
    let (declared, id_column) = lines.find_map(table_header).ok_or(ListingError::NoTable)?;
    let rows = lines.take_while(|line| line.starts_with([' ', '\t']));
    let ids: Option<Vec<String>> = rows.map(|row| cells(row).nth(id_column?).map(decoded)).collect();
    match ids.ok_or(ListingError::NoId)? {
        ids if ids.len() < declared => Err(ListingError::Truncated {
            printed: ids.len(),
            declared,
        }),
        ids => Ok(ids),
    }
}

/// The row count and the place of `id` in `lessons[2]{id,title}:`.
fn table_header(line: &str) -> Option<(usize, Option<usize>)> {
    let (count, columns) = line
        .trim_end()
        .strip_prefix("lessons[")?
        .strip_suffix(':')?
        .split_once(']')?;
    Some((
        count.parse().ok()?,
        cells(columns.trim_matches(['{', '}'])).position(|column| decoded(column) == "id"),
    ))
}

/// Splits at the commas outside quotes.
fn cells(row: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    row.split(move |c| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\';
        c == ',' && !quoted
    })
}

fn decoded(cell: &str) -> String {
    let cell = cell.trim();
    serde_json::from_str(cell).unwrap_or_else(|_| cell.trim_matches('"').to_owned())
}
