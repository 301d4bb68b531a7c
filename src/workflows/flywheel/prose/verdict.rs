//! Recognises a reviewer that found nothing, and one that did not review the plan.

use std::sync::LazyLock;

use regex::Regex;

use super::line::{Kind, Line, Section};
use super::markup::words;
use crate::text::words::{after_each, is_among, says, skip_symbols, strip_any};

const SUBJECTS: &[&str] = &["findings", "finding", "issues", "problems", "concerns"];
/// Words that turn "no findings" into an excuse, or into "no more findings".
#[rustfmt::skip]
const RESERVATIONS: &[&str] = &[
    "could", "cannot", "can", "unable", "because", "since", "but", "except", "until", "yet", "other", "further",
    "additional", "more", "besides", "apart", "beyond", "without", "if", "not",
];
pub const CONTRASTS: &[&str] = &[
    "but",
    "however",
    "except",
    "although",
    "though",
    "apart from",
    "other than",
];
/// What may follow the first word of a text that only says "none".
#[rustfmt::skip]
const AFTER_NONE: &[&str] = &[
    "open", "findings", "finding", "issues", "questions", "found", "identified", "noted", "a", "at", "this", "time",
    "for", "now", "to", "report",
];
/// What follows "no" or "nothing" where it denies a fault, and does not describe one as `No backup is taken` does.
#[rustfmt::skip]
const AFTER_NO: &[&str] = &[
    "p0", "p1", "p2", "p3", "blocker", "blockers", "blocking", "critical", "high", "medium", "low", "major", "minor",
    "significant", "serious", "such", "here", "that", "rises", "worth", "to", "findings", "issues", "problems",
    "concerns",
];

/// Only the plan counts. Reviewers are asked to say so when they could not verify a claim or read a project's file.
static EXCUSE: LazyLock<Regex> = LazyLock::new(|| {
    let not = "(?:n(?:'|’)t|cannot| not| never|unable|failed| no)(?: (?:been|able|to|have|get|yet|actually|fully))*";
    let act = "(?:open|read|access|load|see|find|locate|review|view|retrieve|receive|parse)";
    let plan = "(?:(?:(?:the|this|your|a|any) )?(?:implementation |full |whole |attached )?(?:plan|spec)|spec\\.json|plan\\.md)";
    // `the plan's tests` and `a plan for rollback` are other things.
    let end = "(?:[.,;:!?)(]|$| (?:file|text|itself|and|because|since|so|as|due|at|in (?:the|your)|you|to review|-|—))";
    let absent = "(?:empty|missing|truncated|cut off|unreadable|unavailable|inaccessible)";
    let given = "(?:provided|included|attached|given|supplied)";
    let forms = [
        format!("{not} {act}(?: to)?(?: (?:or|and) {act})? `?{plan}`? ?{end}"),
        format!("{not} (?:open|read|access|load|review) (?:it|the files?|anything) ?{end}"),
        format!("{not} (?:complete|finish|perform|do) (?:the|this|my|a) review"),
        format!(
            "(?:^|[.,;:-] |— |but |because |since ){plan}(?: file| text)? (?:could|can|was|is) ?(?:not|n't) (?:be )?(?:opened|read|loaded|found|accessed|reviewed|available|{given}) ?{end}"
        ),
        format!("{plan}(?: file| text)? (?:is|was|appears|seems)(?: to be)? {absent} ?{end}"),
        format!("no (?:plan|spec) (?:(?:was |has been )?{given}|to review) ?{end}"),
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

pub fn excuse_in(text: &str) -> Option<&str> {
    // Most answers with no findings are two words, and are spared compiling the pattern.
    let is_sentence = |line: &&str| line.split(' ').nth(2).is_some();
    text.lines()
        .map(str::trim)
        .filter(is_sentence)
        .find(|line| EXCUSE.is_match(&line.to_lowercase().replace('*', "")))
}

/// `None.` under one heading does not clear the plan if a severity heading has something else under it.
pub fn says_nothing_found(lines: &[Line]) -> bool {
    let mut is_said = false;
    let mut is_under_severity = false;
    for line in lines
        .iter()
        .filter(|line| !line.is_placed && words(line.text).next().is_some())
    {
        if is_under_severity && line.kind == Kind::Text && !denies(line.text) {
            return false;
        }
        is_under_severity = matches!(line.kind, Kind::Section(Section::Rated(_)));
        is_said = is_said || (line.kind != Kind::Code && clears_the_plan(line.text));
    }
    is_said
}

fn clears_the_plan(line: &str) -> bool {
    // `No issues in phase 1. But phase 2 loses data.` clears only a part.
    if says(line, &["phase", "task"]) && says(line, CONTRASTS) {
        return false;
    }
    line.split(['.', '!', ';', '—', '–']).any(|sentence| {
        let names_subject = |text: &str| words(text).take(5).any(|word| is_among(word, SUBJECTS));
        let is_none = match sentence.split_once(':') {
            Some((caption, rest)) => {
                (names_subject(caption) || says(caption, &["verdict", "result", "p1"])) && is_only_a_denial(rest)
            }
            None => is_only_a_denial(sentence) && !says(sentence, &["n", "questions"]),
        };
        let is_stock_phrase = says(
            sentence,
            &["lgtm", "nothing to report", "nothing to flag", "nothing to raise"],
        );
        let denies_findings = after_each(sentence, &["no"]).any(names_subject);
        (is_none || is_stock_phrase || denies_findings) && !says(sentence, RESERVATIONS)
    })
}

/// Whether a text is only a way of saying "none".
pub fn is_only_a_denial(text: &str) -> bool {
    let mut words = words(text);
    words
        .next()
        .is_some_and(|first| is_among(first, &["none", "no", "n", "nothing", "lgtm"]))
        && words.all(|word| is_among(word, AFTER_NONE))
}

/// `None.`, `0`, `No blockers`, `Nothing that blocks`, but not `No backup is taken` or `None of the writes is locked`.
pub fn denies(text: &str) -> bool {
    let text = skip_symbols(text);
    let sentence = text.split(['.', ',', ';', '—']).next().unwrap_or_default();
    let mut opening = words(sentence);
    let first = opening.next().unwrap_or_default();
    let second = opening.next().unwrap_or_default();
    let is_denial = (is_among(first, &["0", "zero"]) && (second.is_empty() || is_among(second, AFTER_NO)))
        || (is_among(first, &["none"]) && !is_among(second, &["of"]))
        || (is_among(first, &["no", "nothing"]) && is_among(second, AFTER_NO))
        || strip_any(
            text,
            &["not found", "not applicable", "i found no", "i see no", "there are no"],
        )
        .is_some_and(|rest| words(rest).next().is_none_or(|word| is_among(word, AFTER_NO)))
        || says(sentence, &["found none", "are none", "see none"])
        || is_only_a_denial(sentence)
        || clears_the_plan(sentence);
    is_denial && !says(text, CONTRASTS)
}
