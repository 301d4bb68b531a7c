//! Recognises a reviewer that found nothing, and one that did not review the plan.

use std::sync::LazyLock;

use regex::Regex;

use super::line::{AnswerLine, AnswerSection, LineKind};
use crate::text::words::{after_each, is_among, says, skip_symbols, strip_any, words};

const APPROVALS: &[&str] = &["lgtm", "nothing to report", "nothing to flag", "nothing to raise"];
const DENIAL_OPENINGS: &[&str] = &["not found", "not applicable", "i found no", "i see no", "there are no"];
const SUBJECTS: &[&str] = &["findings", "finding", "issues", "problems", "concerns"];
/// These words turn "no findings" into an excuse, or into "no more findings".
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
/// These may follow the first word of a text that only says "none".
#[rustfmt::skip]
const AFTER_NONE: &[&str] = &[
    "open", "findings", "finding", "issues", "questions", "found", "identified", "noted", "a", "at", "this", "time",
    "for", "now", "to", "report",
];
/// These follow "no" or "nothing" where it denies a fault, and does not describe one as `No backup is taken` does.
#[rustfmt::skip]
const AFTER_NO: &[&str] = &[
    "p0", "p1", "p2", "p3", "blocker", "blockers", "blocking", "critical", "high", "medium", "low", "major", "minor",
    "significant", "serious", "such", "here", "that", "rises", "worth", "to", "findings", "issues", "problems",
    "concerns",
];

/// Only the plan counts. Reviewers are asked to say so when they could not verify a claim or read a project's file.
static NOT_REVIEWED: LazyLock<Regex> = LazyLock::new(|| {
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

/// Returns the line in which a reviewer says that it could not review the plan.
pub fn not_reviewed_line(text: &str) -> Option<&str> {
    text.lines().map(str::trim).find(|line| {
        // Most answers with no findings are two words, and are spared compiling the pattern.
        line.split(' ').count() > 2 && NOT_REVIEWED.is_match(&line.to_lowercase().replace('*', ""))
    })
}

/// `None.` under one heading does not clear the plan if a severity heading has something else under it.
pub fn says_nothing_found(lines: &[AnswerLine]) -> bool {
    let mut is_said = false;
    let mut is_under_severity = false;
    for line in lines {
        if line.is_placed || words(line.text).next().is_none() {
            continue;
        }
        if is_under_severity && line.kind == LineKind::Text && !denies(line.text) {
            return false;
        }
        is_under_severity = matches!(line.kind, LineKind::Section(AnswerSection::Rated(_)));
        is_said = is_said || (line.kind != LineKind::Code && clears_the_plan(line.text));
    }
    is_said
}

/// Tells whether a line says that the plan as a whole has no fault.
fn clears_the_plan(line: &str) -> bool {
    // `No issues in phase 1. But phase 2 loses data.` clears only a part.
    let is_about_a_part = says(line, &["phase", "task"]) && says(line, CONTRASTS);
    !is_about_a_part && line.split(['.', '!', ';', '—', '–']).any(sentence_clears_the_plan)
}

fn sentence_clears_the_plan(sentence: &str) -> bool {
    let names_subject = |text: &str| words(text).take(5).any(|word| is_among(word, SUBJECTS));
    let is_none = match sentence.split_once(':') {
        Some((caption, rest)) => {
            (names_subject(caption) || says(caption, &["verdict", "result", "p1"])) && is_only_a_denial(rest)
        }
        None => is_only_a_denial(sentence) && !says(sentence, &["n", "questions"]),
    };
    let denies_findings = after_each(sentence, &["no"]).any(names_subject);
    (is_none || denies_findings || says(sentence, APPROVALS)) && !says(sentence, RESERVATIONS)
}

/// Tells whether a text is only a way of saying "none".
pub fn is_only_a_denial(text: &str) -> bool {
    let mut words = words(text);
    let first = words.next().unwrap_or_default();
    is_among(first, &["none", "no", "n", "nothing", "lgtm"]) && words.all(|word| is_among(word, AFTER_NONE))
}

/// Tells whether a text opens by denying that there is a fault, as `None.`, `0`, `No blockers` and `Nothing that
/// blocks` do. `No backup is taken` and `None of the writes is locked` describe one.
pub fn denies(text: &str) -> bool {
    let text = skip_symbols(text);
    let sentence = text.split(['.', ',', ';', '—']).next().unwrap_or_default();
    let first = words(sentence).next().unwrap_or_default();
    let second = words(sentence).nth(1).unwrap_or_default();
    let opens_with_denial = match first.to_ascii_lowercase().as_str() {
        "0" | "zero" => second.is_empty() || is_among(second, AFTER_NO),
        "none" => !is_among(second, &["of"]),
        "no" | "nothing" => is_among(second, AFTER_NO),
        _ => false,
    };
    let after_phrase = strip_any(text, DENIAL_OPENINGS);
    let is_denial = opens_with_denial
        || after_phrase.is_some_and(|rest| words(rest).next().is_none_or(|word| is_among(word, AFTER_NO)))
        || says(sentence, &["found none", "are none", "see none"])
        || is_only_a_denial(sentence)
        || clears_the_plan(sentence);
    is_denial && !says(text, CONTRASTS)
}
