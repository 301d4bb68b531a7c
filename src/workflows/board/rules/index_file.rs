//! These rules report an index that is missing or cannot be read.

use crate::disk::file_name;
use crate::report::text::counted;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::folder::Board;
use crate::workflows::board::index::{IndexFile, UnreadableCause};

pub static MISSING_INDEX: Rule = Rule {
    id: "missing_index",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A board has tickets and no STATUS.md.",
    why: "Agents read the index to learn what is open and what waits for the Owner, so without one every ticket is \
          out of sight. `board --write` creates it, with the three lanes and a row for each ticket.",
    bad: "backlog/0001-login.md",
    good: "backlog/0001-login.md\nbacklog/STATUS.md",
};

pub static UNREADABLE_INDEX: Rule = Rule {
    id: "unreadable_index",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "A board's STATUS.md cannot be read with confidence.",
    why: "The file cannot be opened, holds bytes that do not decode, has merge conflict markers, has a code fence or \
          comment that never closes, or has no lane heading. Any verdict on its rows would be a guess, so only the \
          ticket files are checked, and `board --write` leaves this board alone.",
    bad: "<<<<<<< HEAD\n| [0001](0001-login.md) | Login | Open |\n=======\n\
          | [0001](0001-login.md) | Login | Open — started |\n>>>>>>> topic",
    good: "| [0001](0001-login.md) | Login | Open — started |",
};

pub fn check(board: &Board) -> Option<BoardFault<'_>> {
    let name = file_name(&board.index_path);
    match &board.index {
        IndexFile::Read(_) => None,
        IndexFile::Absent => {
            let tickets = counted(board.tickets.len(), "ticket");
            let message = format!("{} has {tickets} and no {name}", board.kind.as_str());
            let advice = "create it, with a row for each ticket";
            let finding = Finding::new(&MISSING_INDEX, Location::path(&board.index_path), message, advice);
            Some(BoardFault::new(None, finding).fixed_by(IndexFix::CreateIndex, Safety::Sure))
        }
        IndexFile::Unreadable(unreadable) => {
            let advice = match unreadable.cause {
                UnreadableCause::File(_) => "make it readable, then run the command again",
                UnreadableCause::Encoding(_) => "save it as UTF-8",
                UnreadableCause::Conflict => "finish the merge, keeping the notes of both sides",
                UnreadableCause::Unclosed(_) => "close it",
                UnreadableCause::TooLong => "remove what is repeated, or move old notes to another file",
                UnreadableCause::NoLane => {
                    "put the rows under the headings `## Open`, `## Awaiting Owner` and `## Closed`"
                }
            };
            let message = format!("cannot read {name}: {}", unreadable.cause);
            let finding = Finding::new(&UNREADABLE_INDEX, unreadable.location.clone(), message, advice);
            Some(BoardFault::new(None, finding.unchecked()))
        }
    }
}
