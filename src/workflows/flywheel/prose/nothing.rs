//! Recognises a sentence that says there is nothing to report.

use std::cell::LazyCell;

use super::markup::words;
use crate::text::words::is_among;

const MAX_WORDS: usize = 24;
const MAX_DENIAL_CHARS: usize = 200;
/// What may stand right before "no findings".
const LEAD_IN: &[&str] = &["found", "find", "see", "identified", "have", "are", "were", "overall", "so", "and"];
/// What may stand before ": none".
const CAPTIONS: &[&str] = &["findings", "issues", "problems", "concerns", "result", "verdict", "p1", "p2", "p3"];
const SUBJECTS: &[&str] = &["findings", "finding", "issues", "problems", "concerns"];
/// Words that turn "no findings" into an excuse, or into "no more findings".
#[rustfmt::skip]
const RESERVATIONS: &[&str] = &[
    "could", "cannot", "can", "unable", "because", "since", "but", "except", "until", "yet", "other", "further",
    "additional", "more", "besides", "apart", "beyond", "without", "if", "not",
];
/// What may follow the first word of a text that only says "none".
#[rustfmt::skip]
const AFTER_NONE: &[&str] = &[
    "open", "findings", "finding", "issues", "questions", "found", "identified", "noted", "a", "at", "this", "time",
    "for", "now", "to", "report",
];

pub fn is_said_in(line: &str) -> bool {
    // `No issues in phase 1. But phase 2 loses data.` clears only a part.
    let is_contrasted = LazyCell::new(|| words(line).any(|word| is_among(word, &["but", "however"])));
    line.split(['.', '!', ';', '—', '–']).any(|sentence| {
        // Every verdict has one of these words, and most sentences are spared the rest.
        let has = |list: &[&str]| words(sentence).take(MAX_WORDS).any(|word| is_among(word, list));
        has(&["no", "none", "nothing", "lgtm"])
            && !has(RESERVATIONS)
            && !(has(&["phase", "task"]) && *is_contrasted)
            && (has(&["lgtm"]) || says_none(sentence) || denies_findings(sentence))
    })
}

fn says_none(sentence: &str) -> bool {
    let (caption, rest) = sentence.split_once(':').unwrap_or(("findings", sentence));
    let rest: Vec<&str> = words(rest).take(MAX_WORDS).collect();
    let is_to_report = |three: &[&str]| {
        is_among(three[0], &["nothing", "none"])
            && is_among(three[1], &["to"])
            && is_among(three[2], &["report", "flag", "raise"])
    };
    let is_bare = match rest.as_slice() {
        [none] => is_among(none, &["none"]),
        [none, verb] => is_among(none, &["none", "nothing"]) && is_among(verb, &["found", "identified", "noted"]),
        _ => false,
    };
    (is_bare && words(caption).any(|word| is_among(word, CAPTIONS))) || rest.windows(3).any(is_to_report)
}

/// `No issues found`, `I found no performance problems`, `The plan is sound, no findings`
fn denies_findings(sentence: &str) -> bool {
    const MAX_QUALIFIERS: usize = 5;
    let all: Vec<&str> = words(sentence).take(MAX_WORDS).collect();
    let opens_clause = sentence
        .split([',', ':', '-'])
        .any(|clause| words(clause).next().is_some_and(|first| is_among(first, &["no"])));
    (0..all.len()).filter(|&at| is_among(all[at], &["no"])).any(|at| {
        (opens_clause || all[..at].last().is_some_and(|before| is_among(before, LEAD_IN)))
            && all[at + 1..].iter().take(MAX_QUALIFIERS).any(|word| is_among(word, SUBJECTS))
    })
}

/// Whether a short text, such as a title or a question, is only a way of saying "none".
pub fn is_only_a_denial(text: &str) -> bool {
    let mut words = words(text);
    words.next().is_some_and(|first| is_among(first, &["none", "no", "n", "nothing", "lgtm"]))
        && words.all(|word| is_among(word, AFTER_NONE))
}

/// `None.`, `0`, `No blockers`, `Nothing that blocks`, but not `No backup is taken` or `None of the writes is locked`.
pub fn denies(text: &str) -> bool {
    #[rustfmt::skip]
    const AFTER_NO: &[&str] = &[
        "p0", "p1", "p2", "p3", "blocker", "blockers", "blocking", "critical", "high", "medium", "low", "major",
        "minor", "significant", "serious", "such", "here", "that", "rises", "worth", "at", "in", "from",
    ];
    let start = text.char_indices().nth(MAX_DENIAL_CHARS).map_or(text, |(end, _)| &text[..end]);
    let first = start.split(['.', ',', ';', '—']).next().unwrap_or_default();
    let mut opening = words(first);
    let (Some(word), next) = (opening.next(), opening.next().unwrap_or_default()) else { return true };
    word == "0"
        || (is_among(word, &["none"]) && !is_among(next, &["of"]))
        || (is_among(word, &["no", "nothing"]) && is_among(next, AFTER_NO))
        || is_only_a_denial(first)
        || is_said_in(first)
}
