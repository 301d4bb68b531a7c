//! Rewrites a row's ID, Title or Priority where it stands.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::repair::Edit;
use crate::text::link::{self, Target};
use crate::workflows::board::cell::{self, NOTHING};
use crate::workflows::board::index::{Cells, Index, Role, Row};
use crate::workflows::board::ticket::Ticket;

pub fn edits(index: &Index, row: &Row, ticket: &Ticket, roles: &[Role]) -> Vec<Edit> {
    let mut edits = Vec::new();
    if roles.contains(&Role::Id) {
        edits.push(Edit::replace(row.id_range.clone(), relinked(index, row, ticket)));
    }
    let Some(cells) = row.cells() else { return edits };
    let mut absent = BTreeMap::new();
    for (role, &column) in index.places(cells) {
        let Some((value, stale)) = derived(*role, cells.text(column), ticket).filter(|_| roles.contains(role)) else {
            continue;
        };
        match cells.range(column) {
            Some(range) => edits.push(replace_start(index, range.start..range.start + stale, value)),
            None => absent.extend([(column, value)]),
        }
    }
    edits.extend(extend_row(cells, &absent));
    edits
}

/// The row's link, led to its ticket. Other words in its label, an anchor and a tooltip stay.
pub fn relinked(index: &Index, row: &Row, ticket: &Ticket) -> String {
    let old = &index.source.text()[row.id_range.clone()];
    let Some((label, destination)) = old.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
        return ticket.link();
    };
    if matches!(row.target, None | Some(Target::External)) && !destination.is_empty() {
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
pub fn drops_remark(index: &Index, row: &Row, ticket: &Ticket, role: Role) -> bool {
    match role {
        Role::Id => row.leads_to_other_file,
        _ => replacement(index, row, ticket, role).is_some_and(|(old, new)| cell::drops_remark(old, &new)),
    }
}

/// Whether an update loses any word of a title, or more of a priority than one word such as `Low`.
pub fn drops_words(index: &Index, row: &Row, ticket: &Ticket, role: Role) -> bool {
    const LONGEST_PRIORITY: usize = 12;
    let Some((old, new)) = replacement(index, row, ticket, role) else {
        return false;
    };
    let is_one_short_word = matches!(cell::words(old).as_slice(), [word] if word.len() <= LONGEST_PRIORITY);
    cell::drops_remark(old, &new) || !(cell::keeps_words(old, &new) || (role == Role::Priority && is_one_short_word))
}

/// The text that an update of the Title or Priority takes out, and the text that it puts in.
fn replacement<'i>(index: &'i Index, row: &Row, ticket: &Ticket, role: Role) -> Option<(&'i str, String)> {
    let cells = row.cells()?;
    let column = *index.places(cells).get(&role)?;
    let (value, stale) = derived(role, cells.text(column), ticket)?;
    Some((&index.source.text()[cells.range(column)?][..stale], value))
}

/// The ticket's value for a Title or Priority cell, and how much of the cell it replaces. The rest is a note.
pub fn derived(role: Role, shown: &str, ticket: &Ticket) -> Option<(String, usize)> {
    match role {
        Role::Title => {
            let title = cell::escaped(&ticket.title());
            let (stale, note) = cell::split_title(shown);
            let stale = if title.ends_with(note) { shown } else { stale };
            Some((title, stale.len()))
        }
        Role::Priority => {
            let stale = cell::split_priority(shown).0;
            // In `**Low (for now)**` the bold closes in the remark.
            let bold = if stale.starts_with("**") && stale.matches("**").count() == 1 {
                "**"
            } else {
                ""
            };
            Some((format!("{bold}{}", cell::escaped(ticket.priority()?)), stale.len()))
        }
        _ => None,
    }
}

/// Pads the value where it fills an empty cell, or where its last character would escape the next pipe.
fn replace_start(index: &Index, range: Range<usize>, value: String) -> Edit {
    let (before, after) = (&index.source.text()[..range.start], &index.source.text()[range.end..]);
    let lead = if range.is_empty() && before.ends_with('|') {
        " "
    } else {
        ""
    };
    let tail = if (range.is_empty() || value.ends_with('\\')) && !after.starts_with(' ') {
        " "
    } else {
        ""
    };
    Edit::replace(range, format!("{lead}{value}{tail}"))
}

/// Lengthens a row that stops short of the columns to fill.
fn extend_row(cells: &Cells, values: &BTreeMap<usize, String>) -> Option<Edit> {
    let (&last, _) = values.last_key_value()?;
    let is_closed = cells.range(cells.ranges.len() - 1)?.end < cells.end();
    let added = (cells.ranges.len()..=last).map(|column| values.get(&column).map_or(NOTHING, String::as_str));
    let text = added.fold(if is_closed { "" } else { " |" }.to_owned(), |text, value| {
        text + " " + value + " |"
    });
    Some(Edit::replace(cells.end()..cells.end(), text))
}
