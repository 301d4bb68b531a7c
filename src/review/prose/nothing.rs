//! Recognises a sentence that says there is nothing to report.

use super::markup::{is_among, words};

const MAX_WORDS: usize = 24;
const LEAD_IN: &str = "i we ve have has had found find see identified there are is were overall so and the this plan \
    it reviewed read review";
const SUBJECTS: &str = "findings finding issues problems concerns";
/// Words that turn "no findings" into an excuse, or into "no more findings".
const RESERVATIONS: &str = "could cannot can unable because since but except until yet other further additional more \
    besides apart beyond without if";

pub fn is_said_in(line: &str) -> bool {
    line.split(['.', '!', ';', ':', '—', '–']).any(|sentence| {
        let sentence: Vec<&str> = words(sentence).take(MAX_WORDS).collect();
        is_verdict(&sentence) && !sentence.iter().any(|word| is_among(word, RESERVATIONS))
    })
}

fn is_verdict(sentence: &[&str]) -> bool {
    let is = |word: &&str, list| is_among(word, list);
    if sentence.iter().any(|word| is(word, "lgtm")) {
        return !sentence.iter().any(|word| is(word, "not"));
    }
    let lead_in = sentence.iter().take_while(|word| is(word, LEAD_IN)).count();
    match &sentence[lead_in..] {
        [none] => is(none, "none"),
        [none, verb] if is(none, "none nothing") => is(verb, "found identified noted"),
        [nothing, to, verb, ..] if is(nothing, "nothing none") => is(to, "to") && is(verb, "report flag raise"),
        [no, rest @ ..] => is(no, "no") && rest.iter().take(4).any(|word| is(word, SUBJECTS)),
        [] => false,
    }
}

/// Whether a short text, such as a title or a question, is only a way of saying "none".
pub fn is_all_of(text: &str) -> bool {
    let mut words = words(text);
    let rest = "open findings finding issues questions found identified noted a at this time for now to report";
    words.next().is_some_and(|first| is_among(first, "none no n nothing lgtm"))
        && words.all(|word| is_among(word, rest))
}
