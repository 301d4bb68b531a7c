//! Words by which a text names a file without saying that it is there.

use super::path;
use crate::text::vocabulary::Meaning;
use crate::text::words::{self, range_in};

struct Vocabulary {
    /// These may have any ending.
    stems: &'static [&'static str],
    phrases: &'static [&'static str],
    /// These count anywhere, even inside a word.
    marks: &'static [&'static str],
}

const GONE: Vocabulary = Vocabulary {
    stems: &["delet", "remov", "renam", "elimin", "supprim"],
    phrases: &["moved"],
    marks: &["删除", "削除", "삭제", "удал"],
};

#[rustfmt::skip]
const HEDGES: Vocabulary = Vocabulary {
    stems: &["replac", "consolidat", "supersed", "skip", "defer", "cancel", "optional", "reus"],
    phrases: &[
        "move", "merged", "folded", "inline", "inlined", "instead", "if", "or", "already", "covered", "no new",
        "not created", "e.g", "example", "temporary", "untracked", "repo", "repository root", "note",
    ],
    marks: &["→", "->", "=>", "~~", "如果", "或"],
};

#[rustfmt::skip]
const DISOWNING: Vocabulary = Vocabulary {
    stems: &["referenc", "movid"],
    phrases: &[
        "planned", "to be", "to create", "to modify", "expected", "generated", "existing", "unchanged", "no changes",
        "no code changes",
    ],
    marks: &[],
};

/// Whether an entry or a task leaves room for its file to be absent.
pub fn is_hedged(text: &str) -> bool {
    let prose = prose_of(text);
    let says_dropped = words::tails(&prose).any(|tail| matches!(Meaning::strip(tail), Some((Meaning::Dropped, _))));
    says_dropped || GONE.is_in(&prose) || HEDGES.is_in(&prose)
}

/// Whether a label says that the files below it are not the item's own work.
pub fn disowns(label: &str) -> bool {
    let prose = prose_of(label);
    GONE.is_in(&prose) || DISOWNING.is_in(&prose)
}

impl Vocabulary {
    fn is_in(&self, prose: &str) -> bool {
        words::tails(prose).any(|word| self.stems.iter().any(|stem| word.starts_with(stem)))
            || words::says(prose, self.phrases)
            || self.marks.iter().any(|mark| prose.contains(mark))
    }
}

/// In lower case and less its paths, since `src/delete_user.py` deletes nothing.
fn prose_of(text: &str) -> String {
    let (mut prose, mut copied) = (String::new(), 0);
    for span in path::all(text).map(|path| range_in(text, path)) {
        prose.push_str(&text[copied..span.start]);
        prose.push(',');
        copied = span.end;
    }
    prose.push_str(&text[copied..]);
    prose.to_lowercase()
}
