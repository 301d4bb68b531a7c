//! Rewrites a row's ID, Title or Priority where it stands.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::repair::Edit;
use crate::text::link::{self, LinkTarget};
use crate::workflows::board::cell::{self, NOTHING};
use crate::workflows::board::index::{BoardIndex, ColumnRole, IndexRow, RowCells};
use crate::workflows::board::ticket::Ticket;

/// Returns the edits that bring the row's cells with these roles in line with its ticket.
pub fn edits(index: &BoardIndex, row: &IndexRow, ticket: &Ticket, roles: &[ColumnRole]) -> Vec<Edit> {
    let mut edits = Vec::new();
    if roles.contains(&ColumnRole::Id) {
        edits.push(Edit::replace(row.id_range.clone(), relinked(index, row, ticket)));
    }
    let Some(cells) = &row.cells else { return edits };
    let mut past_row_end = BTreeMap::new();
    for (role, &column) in &index.contents.tables[cells.table].column_by_role {
        if roles.contains(role)
            && let Some((value, length)) = value_from_ticket(*role, cells.text(column), ticket)
        {
            match cells.range(column) {
                Some(range) => edits.push(replace_padded(index, range.start..range.start + length, value)),
                None => _ = past_row_end.insert(column, value),
            }
        }
    }
    edits.extend(extend_row(cells, &past_row_end));
    edits
}

/// Returns the row's link, pointed at its ticket. Other words in its label, an anchor and a tooltip stay.
pub fn relinked(index: &BoardIndex, row: &IndexRow, ticket: &Ticket) -> String {
    let old = &index.source.text()[row.id_range.clone()];
    let Some((label, destination)) = old.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
        return ticket.link();
    };
    if matches!(row.target, None | Some(LinkTarget::External)) && !destination.is_empty() {
        return old.to_owned();
    }
    let label = label.replacen(&row.id.to_string(), &ticket.id.to_string(), 1);
    let inside = destination.strip_suffix(')').unwrap_or(destination);
    let extra_start = ["#", " \"", " '"].iter().filter_map(|mark| inside.find(mark)).min();
    let mut extra = extra_start.map_or("", |start| &inside[start..]).to_owned();
    if inside.starts_with("(<") && extra.starts_with('#') {
        extra = extra.replacen('>', "", 1);
    }
    format!("[{label}]({}{extra})", link::encoded(ticket.name_bytes()))
}

/// Whether an update replaces more than an old value. Only the index may hold the rest.
pub fn drops_remark(index: &BoardIndex, row: &IndexRow, ticket: &Ticket, role: ColumnRole) -> bool {
    match role {
        ColumnRole::Id => row.leads_to_other_file,
        _ => replacement(index, row, ticket, role).is_some_and(|(old, new)| cell::drops_remark(old, &new)),
    }
}

/// Whether an update loses any word of a title, or more of a priority than one word such as `Low`.
pub fn drops_words(index: &BoardIndex, row: &IndexRow, ticket: &Ticket, role: ColumnRole) -> bool {
    const LONGEST_PRIORITY: usize = 12;
    let Some((old, new)) = replacement(index, row, ticket, role) else {
        return false;
    };
    let is_one_short_word = matches!(cell::words(old).as_slice(), [word] if word.len() <= LONGEST_PRIORITY);
    cell::drops_remark(old, &new)
        || !(cell::keeps_words(old, &new) || (role == ColumnRole::Priority && is_one_short_word))
}

/// Returns the text that an update of the Title or Priority takes out, and the text that it puts in.
fn replacement<'i>(
    index: &'i BoardIndex,
    row: &IndexRow,
    ticket: &Ticket,
    role: ColumnRole,
) -> Option<(&'i str, String)> {
    let cells = row.cells.as_ref()?;
    let column = index.find_column(cells, role)?;
    let (value, length) = value_from_ticket(role, cells.text(column), ticket)?;
    Some((&index.source.text()[cells.range(column)?][..length], value))
}

/// Returns the ticket's value for a Title or Priority cell, and how many bytes of it that replaces. The rest is a note.
pub fn value_from_ticket(role: ColumnRole, shown: &str, ticket: &Ticket) -> Option<(String, usize)> {
    match role {
        ColumnRole::Title => {
            let title = cell::escaped(&ticket.title());
            let (stale, note) = cell::split_title(shown);
            let stale = if title.ends_with(note) { shown } else { stale };
            Some((title, stale.len()))
        }
        ColumnRole::Priority => {
            let stale = cell::split_priority(shown).0;
            // In `**Low (for now)**` the bold closes in the remark.
            let is_bold_open = stale.starts_with("**") && stale.matches("**").count() == 1;
            let bold = if is_bold_open { "**" } else { "" };
            Some((format!("{bold}{}", cell::escaped(ticket.priority()?)), stale.len()))
        }
        _ => None,
    }
}

/// Pads the value where it fills an empty cell, or where its last character would escape the next pipe.
fn replace_padded(index: &BoardIndex, range: Range<usize>, mut value: String) -> Edit {
    let text = index.source.text();
    if range.is_empty() && text[..range.start].ends_with('|') {
        value.insert(0, ' ');
    }
    if (range.is_empty() || value.ends_with('\\')) && !text[range.end..].starts_with(' ') {
        value.push(' ');
    }
    Edit::replace(range, value)
}

/// Lengthens a row that stops short of the columns to fill.
fn extend_row(cells: &RowCells, values: &BTreeMap<usize, String>) -> Option<Edit> {
    let (&last_column, _) = values.last_key_value()?;
    let ends_with_pipe = cells.range(cells.ranges.len() - 1)?.end < cells.end();
    let mut text = String::from(if ends_with_pipe { "" } else { " |" });
    for column in cells.ranges.len()..=last_column {
        text += &format!(" {} |", values.get(&column).map_or(NOTHING, String::as_str));
    }
    Some(Edit::replace(cells.end()..cells.end(), text))
}
