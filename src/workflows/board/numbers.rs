//! Ticket numbers that this branch and its base have both taken.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::folder::Kind;
use super::id::TicketId;
use crate::base::Base;
use crate::disk::{Disk, Files};
use crate::git::BaseError;
use crate::report::{Finding, Location};

pub fn tickets_taken(base: &Base, board: &Path) -> Result<Vec<Finding>, BaseError> {
    let (ours, at_fork, theirs) = (tickets(&Disk, board), tickets(&base.fork, board), tickets(&base.tip, board));
    let clashes = ours.iter().filter(|(id, _)| !at_fork.contains_key(id)).filter_map(|(id, ours)| {
        let theirs = theirs.get(id)?;
        let mine = ours.iter().find(|mine| theirs.iter().all(|other| other.slug != mine.slug))?;
        Some((id, mine, theirs.first()?))
    });
    let clashes: Vec<_> = clashes.collect();
    if clashes.is_empty() {
        return Ok(Vec::new());
    }
    let elsewhere = base.versions_of(board)?.filter_map(|files| tickets(files, board).into_keys().next_back());
    let next_free = elsewhere.chain(ours.keys().copied()).max().map(|highest| highest.next().to_string());
    let board_name = Kind::of_directory(board).map(Kind::as_str);
    let findings = clashes.into_iter().map(|(id, mine, other)| {
        let what = format!("ticket {id}");
        base.number_taken(Location::path(&mine.path), &what, &mine.name, &other.name, next_free.clone())
            .with("board", board_name)
            .with("id", id.to_string())
    });
    Ok(findings.collect())
}

struct TicketFile {
    path: PathBuf,
    name: String,
    slug: String,
}

/// Names alone decide, so no ticket is read.
fn tickets(files: &dyn Files, board: &Path) -> BTreeMap<TicketId, Vec<TicketFile>> {
    let mut tickets: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in files.list(board).unwrap_or_default() {
        let name = entry.name().into_owned();
        if let Some((id, slug)) = TicketId::of_file(&name) {
            tickets.entry(id).or_default().push(TicketFile { slug: slug.to_lowercase(), path: entry.path, name });
        }
    }
    tickets
}
