//! Recognises the lines that look like tasks, and are not written in a form that is read.

use std::collections::HashSet;
use std::ops::Range;

use super::TaskNumbering;
use crate::text::item::Item;
use crate::text::markdown::{Block, Line};
use crate::text::waiver::Waiver;
use crate::text::words::{self, skip_symbols, starts_with_digit};

/// More letters or digits than this before a box make a sentence about it.
const MOST_STRAY_LETTERS: usize = 2;

/// A line that looks like a task, and was not read as one. Its ranges point into the source of its list.
#[derive(Debug)]
pub struct UnreadTask {
    pub line: Range<usize>,
    pub id: Option<Range<usize>>,
    /// It has a box and an id, and only damage keeps it from being read.
    pub is_hidden: bool,
    pub(super) is_fenced: bool,
}

impl UnreadTask {
    fn new(line: Line, id: Option<&str>) -> Self {
        Self {
            line: line.range_of(line.text.trim()),
            id: id.map(|id| line.range_of(id)),
            is_hidden: false,
            is_fenced: line.block == Block::Code,
        }
    }

    /// Reads a box and an id that lie in a fence, stand behind a stray character or have lost their dash.
    pub(super) fn with_box_and_id(line: Line, numbering: TaskNumbering) -> Option<Self> {
        let (lead, from_bracket) = line.text.split_at(memchr::memchr(b'[', line.text.as_bytes())?);
        let (mark, text) = from_bracket[1..].split_once(']')?;
        let stray_letters = lead.chars().filter(|c| c.is_alphanumeric()).count();
        if !matches!(mark.trim(), "" | "x" | "X" | "-" | "~") || stray_letters > MOST_STRAY_LETTERS {
            return None;
        }
        let (id, _) = numbering.split(skip_symbols(text))?;
        // A table or a numbered list is a form of the writer's own, and no damage.
        let is_own_form = lead.contains(['|', '`']) || Item::parse(line).is_some_and(|item| item.is_numbered());
        Some(Self {
            is_hidden: !is_own_form,
            ..Self::new(line, Some(id))
        })
    }

    /// Reads a box whose id is absent or of no known form. Many such boxes belong to checklists, so one counts only
    /// if it stands among tasks or starts as an id does.
    pub(super) fn with_box(line: Line, item: Item, numbering: TaskNumbering, is_among_tasks: bool) -> Option<Self> {
        let text = skip_symbols(item.text);
        if item.text.starts_with("~~") || !(is_among_tasks || starts_like_id(text, numbering)) {
            return None;
        }
        // A box such as `T001-T004` only speaks of tasks, if they are read elsewhere.
        Some(Self::new(line, numbering.first_id(text)))
    }

    /// Reads a heading, item or row that starts with an id and has no box, as `### T001: Create the table`.
    pub(super) fn with_id(line: Line, numbering: TaskNumbering) -> Option<Self> {
        let text = skip_symbols(line.text);
        let after_label = words::strip_phrase(text, "task").map(skip_symbols);
        let (id, rest) = match numbering {
            // A line that starts with the id itself goes on with a sentence.
            TaskNumbering::SpecKit if text.len() == line.text.trim_start().len() => return None,
            TaskNumbering::SpecKit => numbering.split(after_label.unwrap_or(text))?,
            TaskNumbering::Kiro if matches!(line.block, Block::Heading(_)) => {
                let from_id = after_label?;
                let id = numbering.first_id(from_id)?;
                (id, &from_id[id.len()..])
            }
            TaskNumbering::Kiro => return None,
        };
        if words::before(line.text, text).contains("~~") || Waiver::of(rest) == Some(Waiver::Dropped) {
            return None;
        }
        Some(Self::new(line, Some(id)))
    }
}

/// Whether a text starts as `TD01`, `T001/2` or `Task 4` does or, in Kiro, with a number.
fn starts_like_id(text: &str, numbering: TaskNumbering) -> bool {
    if words::strip_phrase(text, "task").is_some_and(|rest| starts_with_digit(rest.trim_start())) {
        return true;
    }
    match numbering {
        TaskNumbering::SpecKit => {
            let after_letters = text.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '-');
            text.starts_with('T') && starts_with_digit(after_letters)
        }
        TaskNumbering::Kiro => numbering.first_id(text).is_some_and(|id| id.contains('.')),
    }
}

/// Keeps the first line of each id that is read nowhere, and each line that has no id. `text` is their source's.
pub(super) fn drop_known<'a>(unread: &mut Vec<UnreadTask>, read_ids: impl Iterator<Item = &'a str>, text: &'a str) {
    let mut known = HashSet::new();
    for id in read_ids {
        known.insert(id);
        // `T012` is known if its parts `T012a` or `T012.1` are.
        known.insert(id.trim_end_matches(|c: char| c.is_ascii_lowercase()));
        known.extend(id.rsplit_once('.').map(|(parent, _)| parent));
    }
    // A line that is hidden says more than a mention of its id.
    unread.sort_by_key(|task| !task.is_hidden);
    unread.retain(|task| task.id.as_ref().is_none_or(|id| known.insert(&text[id.clone()])));
    unread.sort_by_key(|task| task.line.start);
}
