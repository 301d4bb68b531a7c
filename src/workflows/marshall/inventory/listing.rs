//! Reads the ids from the output of `manage-lessons list`.
//!
//! That output is TOON of a loose kind: titles carry raw tabs and backslashes, which fail a real decoder. So only the
//! `id` cell of each row is decoded.

use crate::report::text::shortened;

/// Why the output is no list of lessons. The text completes "the inventory command ...".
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
    if field(output, "status").as_deref() == Some("error") {
        let message = field(output, "message").or(field(output, "error"));
        let message = message.as_deref().unwrap_or("no message");
        return Err(ListingError::Reported(shortened(message).into_owned()));
    }
    let mut lines = output.lines().filter(|line| !line.trim().is_empty());
    let (declared, id_column) = lines.find_map(table_header).ok_or(ListingError::NoTable)?;
    let mut ids = Vec::new();
    for row in lines.take_while(|line| line.starts_with([' ', '\t'])) {
        let id_column = id_column.ok_or(ListingError::NoId)?;
        ids.push(decoded(cells(row).nth(id_column).ok_or(ListingError::NoId)?));
    }
    let printed = ids.len();
    if printed < declared {
        return Err(ListingError::Truncated { printed, declared });
    }
    Ok(ids)
}

/// Returns the value of the first line that reads `key: value`.
fn field(output: &str, key: &str) -> Option<String> {
    let label = format!("{key}:");
    output.lines().find_map(|line| line.strip_prefix(&label)).map(decoded)
}

/// Reads a line such as `lessons[2]{id,title}:`, and returns the row count and the index of the `id` column.
fn table_header(line: &str) -> Option<(usize, Option<usize>)> {
    let header = line.trim_end().strip_prefix("lessons[")?.strip_suffix(':')?;
    let (count, columns) = header.split_once(']')?;
    let id_column = cells(columns.trim_matches(['{', '}'])).position(|column| decoded(column) == "id");
    Some((count.parse().ok()?, id_column))
}

/// Splits at the commas outside quotes.
fn cells(row: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let mut escaped = false;
    row.split(move |c| {
        if c == '"' && !escaped {
            quoted = !quoted;
        }
        escaped = quoted && c == '\\';
        c == ',' && !quoted
    })
}

fn decoded(cell: &str) -> String {
    let cell = cell.trim();
    serde_json::from_str(cell).unwrap_or_else(|_| cell.trim_matches('"').to_owned())
}
