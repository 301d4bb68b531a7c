//! Finds the lines that name a blocker and are no P1 finding. Each fails the review.

use std::collections::{BTreeSet, HashSet};

use super::draft::WrittenFinding;
use super::line::{AnswerLine, LineKind};
use super::rating::{HEDGES, Rating};
use super::verdict::{self, CONTRASTS};
use crate::text::words::{is_among, range_in, says, skip_symbols, starts_with_digit, strip_any, tails, words};
use crate::workflows::flywheel::review::findings_file::Priority;

/// The report has the whole answer, so the finding that fails it quotes only this many lines.
const MAX_QUOTED: usize = 20;
/// Each mention is weighed against the rest of its line, so a line with more is taken to name a blocker.
const MAX_MENTIONS: usize = 20;
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "p0", "p1", "p 1", "priority 0", "priority 1", "severity 1", "sev 1", "high severity", "blocker", "blockers",
    "showstopper", "showstoppers", "show stopper", "stop ship", "deal breaker", "this is critical", "this is blocking",
    "must fix", "must be fixed", "must be addressed", "must be resolved", "needs fixing before", "required changes",
    "blocks the plan", "blocks the release", "blocks release", "blocks shipping", "blocks merging", "block the plan",
    "block this plan", "blocks this", "do not ship", "don't ship", "do not merge", "don't merge", "do not proceed", "do not approve",
    "do not implement this", "cannot ship", "must not ship", "should not ship", "cannot approve", "not ready to ship",
    "not safe to ship", "should not be implemented as written",
];
const REFUSALS: &[&str] = &["reject", "rejected", "block", "blocked", "no go"];
/// These name a blocker alone or before a word for a fault, and not in `blocking I/O` or `the critical path`.
const ADJECTIVES: &[&str] = &["critical", "blocking", "fatal", "severe", "high priority"];
#[rustfmt::skip]
const FAULTS: &[&str] = &[
    "issue", "issues", "problem", "problems", "finding", "findings", "flaw", "flaws", "bug", "bugs", "defect",
    "defects", "gap", "gaps", "concern", "concerns", "risk", "risks", "vulnerability",
];
/// After these, the clause does not say that the plan has a blocker.
#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "no", "not", "t", "cannot", "non", "none", "nothing", "neither", "never", "without", "zero", "0", "looked for",
    "checked for", "already fixes", "addresses", "resolves", "avoids", "rather than", "free of",
];
/// Plans rank these P1 too.
const RANKED: &[&str] = &["story", "stories", "tickets", "incidents", "alerts"];
/// A denial ends at these, as at a contrast: `There is no backup, so this is a P1`.
const TURNS: &[&str] = &["so", "which", "and this", "and that", "and it", "and found", "making"];
/// After a comma these begin a statement of their own: `No nits, one P1`.
const NEW_SUBJECTS: &[&str] = &["this", "it", "that", "a", "one", "two", "three"];
/// With these a denial reaches past the verb, as in `Nothing here is a P1` and not in `Having no backup is a P1`.
const WHOLE_DENIALS: &[&str] = &["nothing", "none", "neither", "think", "believe", "say"];
const COPULAS: &[&str] = &["is", "are", "was", "were", "has", "have"];

/// Returns the lines, as written, that name a blocker outside the P1 findings.
pub fn blocker_lines(lines: &[AnswerLine], findings: &[WrittenFinding]) -> Vec<String> {
    let mut has_p1 = false;
    let mut p1_stems = HashSet::new();
    for finding in findings.iter().filter(|finding| finding.priority == Some(Priority::P1)) {
        has_p1 = true;
        p1_stems.extend(stems(finding.title.as_deref().unwrap_or_default()));
    }
    let mut found = BTreeSet::new();
    let mut is_in_rated_table = false;
    for (index, line) in lines.iter().enumerate() {
        let is_row = line.text.contains('|');
        is_in_rated_table = is_row && (is_in_rated_table || says(line.text, &["severity", "priority"]));
        if is_accounted_for(line) || !names_blocker(line, is_in_rated_table) {
            continue;
        }
        for named in with_its_section(lines, index) {
            // With a P1 the review fails anyway, and most such lines sum up its findings.
            if !has_p1 || is_new_item(&lines[named], &p1_stems) {
                found.insert(named);
            }
        }
        if found.len() >= MAX_QUOTED {
            break;
        }
    }
    let quoted = found.into_iter().take(MAX_QUOTED);
    quoted.map(|index| lines[index].written.trim().to_owned()).collect()
}

/// Returns the line that names a blocker and the unplaced lines under it, or none if it heads an empty section.
fn with_its_section(lines: &[AnswerLine], index: usize) -> Vec<usize> {
    let caption = &lines[index];
    let mut named = vec![index];
    if !caption.is_caption() {
        return named;
    }
    let below = section_under(lines, index);
    let first = below.first().map(|&first| lines[first].text);
    let says_none = first.is_some_and(verdict::denies);
    for inner in below {
        let line = &lines[inner];
        if !line.is_placed && !verdict::denies(line.text) && (line.marker.is_list_item() || !says_none) {
            named.push(inner);
        }
    }
    // `## Cancelling is a blocker` is a fault by itself, and `## Blockers` is not.
    let is_only_a_heading =
        caption.is_section() || first.is_some_and(|first| verdict::denies(first) && !says(first, &["findings"]));
    if named.len() == 1 && is_only_a_heading && (says_none || first.is_none()) {
        named.clear();
    }
    named
}

/// Tells whether a line sets apart a fault that shares no word with the title of a P1 finding.
fn is_new_item(line: &AnswerLine, p1_stems: &HashSet<String>) -> bool {
    let is_item = line.marker.is_list_item() || line.as_title().is_some_and(|title| title.rating.is_some());
    let is_item = is_item && !says(line.text, &["finding"]);
    let line_stems: HashSet<String> = stems(line.text).collect();
    is_item
        && line.kind == LineKind::Text
        && !line.is_heading()
        && !line_stems.is_empty()
        && line_stems.is_disjoint(p1_stems)
}

/// A finding's own text is rated by its severity. A sentence on a line of its own may only have run into it.
fn is_accounted_for(line: &AnswerLine) -> bool {
    match line.kind {
        LineKind::Blank | LineKind::Rule => true,
        _ if line.priority == Some(Priority::P1) => true,
        LineKind::Labelled => line.priority.is_some() && (line.is_placed || says(line.text, HEDGES)),
        LineKind::Code => line.is_placed && !["P1: ", "BLOCKER: "].iter().any(|tag| line.text.starts_with(tag)),
        LineKind::Question => line.text.trim_end_matches('*').ends_with('?'),
        LineKind::Text | LineKind::Section(_) => {
            line.is_placed && (line.is_heading() || line.text.starts_with(char::is_lowercase))
        }
    }
}

/// Returns the lines with text under a caption, up to the next one that is its peer.
fn section_under(lines: &[AnswerLine], index: usize) -> Vec<usize> {
    let level = lines[index].marker.heading_level();
    let mut below = Vec::new();
    for (next, line) in lines.iter().enumerate().skip(index + 1).take(10 * MAX_QUOTED) {
        let is_inner_heading = level.is_some() && line.marker.heading_level() > level;
        if (line.is_heading() || line.is_section()) && !is_inner_heading {
            break;
        }
        if words(line.text).next().is_some() {
            below.push(next);
        }
    }
    below
}

/// Tells whether any clause of the line says that the plan has a blocker.
fn names_blocker(line: &AnswerLine, is_in_rated_table: bool) -> bool {
    let is_break = |c| matches!(c, '.' | ';' | ':' | '!' | '?' | '(' | ')' | '[' | ']' | '|' | '—' | '–');
    let parts = line.text.split(is_break).flat_map(|part| part.split(" - "));
    let clauses = parts.flat_map(|part| part.split("\", "));
    let mut previous = "";
    let mut mentions = 0;
    for clause in clauses.filter(|clause| words(clause).next().is_some()) {
        if says(previous, &["verdict"]) && strip_any(skip_symbols(clause), REFUSALS).is_some() {
            return true;
        }
        // A bare `high` may rate anything, as in `Confidence: high`.
        let is_labelled = is_in_rated_table || says(previous, &["severity", "priority"]);
        let may_be_high = is_labelled || (previous.is_empty() && !line.is_placed);
        let is_rating = Rating::alone_in(clause).is_some_and(|rating| rating.priority == Priority::P1);
        let is_rating = is_rating && (may_be_high || !says(clause, &["high"]));
        let is_of_a_story = says(previous, &["user story"]) || says(clause, &["user story"]);
        for rest in after_names(clause, is_rating) {
            mentions += 1;
            if mentions > MAX_MENTIONS {
                return true;
            }
            let after = &line.text[range_in(line.text, clause).end - rest.len()..];
            if strip_any(after.trim_start_matches([' ', '=']), &["means", "blocks the plan"]).is_some() {
                // This is a legend of the severities.
                break;
            }
            let is_ranking = is_of_a_story || words(rest).take(2).any(|word| is_among(word, RANKED));
            let is_the_plans_own = is_ranking && says(clause, &["p1", "priority 1"]) && !says(clause, &["a p1"]);
            if !is_the_plans_own && !says_none(after) && !is_called_settled(rest) {
                return true;
            }
        }
        previous = clause;
    }
    false
}

/// Returns what follows each name for a blocker that the clause does not deny.
fn after_names(clause: &str, is_rating: bool) -> Vec<&str> {
    let mut found = Vec::new();
    let mut is_denied = false;
    let mut reaches_past_verb = false;
    for tail in tails(clause) {
        let word = words(tail).next().unwrap_or_default();
        let is_p1 = is_rating && Rating::of_word(word).is_some_and(|rating| rating.priority == Priority::P1);
        let rest = match strip_any(tail, ADJECTIVES) {
            Some(rest) if describes_a_fault(rest) => Some(rest),
            _ if is_p1 => tail.get(word.len()..),
            _ => strip_any(tail, NAMES),
        };
        if !is_denied {
            found.extend(rest);
        }
        let before = clause[..clause.len() - tail.len()].trim_end();
        let is_new_subject = before.ends_with(',') && (is_among(word, NEW_SUBJECTS) || starts_with_digit(word));
        reaches_past_verb |= is_among(word, WHOLE_DENIALS) || is_among(word, FAULTS);
        let is_verb = !reaches_past_verb && is_among(word, &["is", "are"]);
        let is_turn = strip_any(tail, TURNS).is_some() || strip_any(tail, CONTRASTS).is_some();
        if strip_any(tail, DENIALS).is_some() {
            is_denied = true;
        } else if is_new_subject || is_verb || is_turn {
            is_denied = false;
        }
    }
    found
}

/// Tells whether the rest of a clause only says that what it names is in order: `P1 coverage is complete`.
fn is_called_settled(after_name: &str) -> bool {
    const SETTLED: &[&str] = &[
        "complete",
        "covered",
        "resolved",
        "fixed",
        "addressed",
        "met",
        "adequate",
        "sufficient",
        "fine",
        "good",
    ];
    let is_filler = |word: &&str| is_among(word, &["all", "been", "now", "fully", "already", "well"]);
    let rest: Vec<&str> = words(after_name).filter(|word| !is_filler(word)).take(10).collect();
    let [subject @ .., verb, state] = rest.as_slice() else {
        return false;
    };
    // A longer subject may hide a condition: `a blocker until it is fixed`.
    let is_subject = subject.len() <= 1 || (subject.len() <= 5 && subject[..2].contains(&"from"));
    is_subject && is_among(verb, COPULAS) && is_among(state, SETTLED)
}

/// Tells whether the next few words hold a word for a fault, as after the `critical` of `critical security gap`.
fn describes_a_fault(after_adjective: &str) -> bool {
    let next_words = words(after_adjective).take(5);
    let mut noun_phrase = next_words.take_while(|word| !is_among(word, &["path", "i", "is", "no"]));
    noun_phrase.any(|word| is_among(word, FAULTS))
}

/// Tells whether the text after a blocker's name says that there is none: `P1 (must fix): none`.
fn says_none(after: &str) -> bool {
    for word in words(after).take(12) {
        if word == "0" || !Rating::is_rating_word(word) {
            let (skipped, rest) = after.split_at(range_in(after, word).start);
            return !skipped.contains(['.', '!']) && (word == "0" || verdict::denies(rest));
        }
    }
    false
}

/// Returns the beginnings of a text's telling words, by which two wordings of one fault are matched.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let telling = words(text).filter(|word| word.len() >= 4 && !Rating::is_rating_word(word));
    telling.map(|word| word.to_lowercase().chars().take(4).collect())
}
