//! Tells a sentence that rates a fault from one that only uses a severity's name.

use super::markup::words;
use super::nothing;
use super::rating::{Rating, spelled_number, terms};
use crate::text::words::{is_among, range_in};
use crate::workflows::flywheel::priority::Priority;

/// What may follow a severity. Before any other word it describes something of the plan's own, as in `P1 tickets`.
const SEQUELS: &[&str] = &[
    "issue", "issues", "finding", "findings", "problem", "problems", "flaw", "bug", "defect", "gap", "concern",
    "blocker", "risk", "severity", "because", "since", "in", "for", "remains", "exists", "the", "a", "an", "this",
    "there",
];
const MAX_FILLER: usize = 8;
const COUNTS: &[&str] = &["a", "an", "one", "two", "three"];
/// These deny a severity up to the end of their clause.
const HEDGES: &[&str] =
    &["no", "not", "t", "never", "without", "if", "unless", "than", "below", "could", "may", "might", "considered"];
/// These deny it up to the end of the sentence.
const DENIALS: &[&str] = &["nothing", "none", "neither"];
/// These end a denial: `There is no backup, so this is a P1`.
const TURNS: &[&str] = &["except", "so"];

/// `This is a P1.`, `one critical flaw`, `"severity": "high"`, `the table is dropped (P1), so`
pub fn rating_in(sentence: &str) -> Option<Rating> {
    let (mut is_denied, mut is_hedged) = (false, false);
    let (mut before, mut read_to) = (["", ""], 0);
    for word in terms(sentence) {
        let range = range_in(sentence, word);
        let starts_clause = sentence[read_to..range.start].contains([',', '—']);
        let turns = is_among(word, TURNS);
        is_denied = !turns && (is_denied || is_among(word, DENIALS));
        is_hedged = !turns && ((is_hedged && !starts_clause) || is_among(word, HEDGES));
        let rating = Rating::of_word(word).filter(|_| !is_denied && !is_hedged);
        if rating.is_some_and(|rating| rates_a_fault(rating, word, before, &sentence[range.end..])) {
            return rating;
        }
        (before, read_to) = ([before[1], word], range.end);
    }
    None
}

fn rates_a_fault(rating: Rating, written: &str, [earlier, last]: [&str; 2], after: &str) -> bool {
    let spaced = after.trim_start_matches('*').trim_start_matches(' ');
    let next = spaced.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let ends_phrase =
        (next.is_empty() && !after.starts_with('-') && !spaced.starts_with('=')) || is_among(next, SEQUELS);
    let is_counted = is_among(last, COUNTS);
    if is_among(last, &["severity"])
        || (is_counted && words(after).next().is_some_and(|next| is_among(next, &["severity"])))
    {
        return true;
    }
    let is_in_list =
        Rating::of_word(last).is_some() || (is_among(last, &["or", "and"]) && Rating::of_word(earlier).is_some());
    let is_sought = is_among(last, &["for", "0", "zero"]) || (is_counted && is_among(earlier, &["for"]));
    // Plans rank things of their own in these words: `Jobs get priority 1`.
    let may_be_the_plans = spelled_number(written).is_some() && !spaced.starts_with(':');
    let is_stated = match rating {
        // A P1 is too costly to miss, so it counts wherever nothing speaks against it.
        Rating { priority: Priority::P1, is_number: true } if !may_be_the_plans => !is_in_list && !is_sought,
        Rating { is_number: true, .. } => {
            (is_counted && !is_sought) || is_among(last, &["is", "s", "as", "it", "this", "rated", "priority"])
        }
        Rating { priority: Priority::P1, .. } => {
            is_counted && (earlier.is_empty() || is_among(earlier, &["is", "s", "has", "have", "found", "see"]))
        }
        Rating { .. } => false,
    };
    is_stated && ends_phrase && !is_none(after)
}

/// Whether the text after a severity says that there is none of it: `P1 (must fix): none`.
pub fn is_none(after: &str) -> bool {
    let mut telling = words(after).take(MAX_FILLER).filter(|word| *word == "0" || !Rating::is_part_of_one(word));
    telling.next().is_some_and(|word| nothing::denies(&after[range_in(after, word).start..]))
}
