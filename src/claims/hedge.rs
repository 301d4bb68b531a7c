//! Knows the words by which a text names a file without saying that it is there.

use super::path;
use crate::text::vocabulary::Meaning;
use crate::text::words::{self, range_in};

/// Words that all say the same thing about a file.
struct WordSet {
    /// These may have any ending.
    stems: &'static [&'static str],
    phrases: &'static [&'static str],
    /// These count anywhere, even inside a word.
    marks: &'static [&'static str],
}

const REMOVAL: WordSet = WordSet {
    stems: &["delet", "remov", "renam", "elimin", "supprim"],
    phrases: &["moved"],
    marks: &["删除", "削除", "삭제", "удал"],
};

#[rustfmt::skip]
const HEDGES: WordSet = WordSet {
    stems: &["replac", "consolidat", "supersed", "skip", "defer", "cancel", "optional", "reus"],
    phrases: &[
        "move", "merged", "folded", "inline", "inlined", "instead", "if", "or", "already", "covered", "no new",
        "not created", "e.g", "example", "temporary", "untracked", "repo", "repository root", "note",
    ],
    marks: &["→", "->", "=>", "~~", "如果", "或"],
};

#[rustfmt::skip]
const NOT_OWN_WORK: WordSet = WordSet {
    stems: &["referenc", "movid"],
    phrases: &[
        "planned", "to be", "to create", "to modify", "expected", "generated", "existing", "unchanged", "no changes",
        "no code changes",
    ],
    marks: &[],
};

/// Returns whether an entry or a task leaves room for its file to be absent.
pub fn is_hedged(text: &str) -> bool {
    let prose = lowercase_without_paths(text);
    let says_dropped = words::tails(&prose).any(|tail| matches!(Meaning::strip(tail), Some((Meaning::Dropped, _))));
    says_dropped || REMOVAL.is_in(&prose) || HEDGES.is_in(&prose)
}

/// Returns whether a label says that the files below it are not the item's own work.
pub fn introduces_other_files(label: &str) -> bool {
    let prose = lowercase_without_paths(label);
    REMOVAL.is_in(&prose) || NOT_OWN_WORK.is_in(&prose)
}

impl WordSet {
    fn is_in(&self, prose: &str) -> bool {
        words::tails(prose).any(|word| self.stems.iter().any(|stem| word.starts_with(stem)))
            || words::says(prose, self.phrases)
            || self.marks.iter().any(|mark| prose.contains(mark))
    }
}

/// The paths go, since `src/delete_user.py` deletes nothing.
fn lowercase_without_paths(text: &str) -> String {
    let mut prose = String::new();
    let mut copied = 0;
    for path in path::find_all(text) {
        let span = range_in(text, path);
        prose.push_str(&text[copied..span.start]);
        prose.push(',');
        copied = span.end;
    }
    prose.push_str(&text[copied..]);
    prose.to_lowercase()
}
