//! Tells a remark about an item, as in `Add export (deferred)`, from the item's own sentence: `Refund cancelled orders`.
//!
//! A remark that is missed gives a false alarm, so a word is one unless it plainly belongs to the sentence.

use std::borrow::Cow;

use super::words::{DASHES, before, ends_with_word, is_among, starts_with_word, strip_any, tails, words};

/// What follows one of these is said of the item: `Export was dropped last week`.
const LEAD_INS: &[&str] = &[
    "is",
    "are",
    "was",
    "were",
    "be",
    "been",
    "being",
    "got",
    "remains",
    "stays",
    "now",
    "still",
    "currently",
    "temporarily",
    "intentionally",
    "deliberately",
    "marked",
    "as",
    "task",
    "step",
    "item",
    "status",
];

/// These start a reason or a time, and not the thing that the word describes: `Add export deferred to v2`.
const CONNECTIVES: &[&str] = &[
    "to",
    "by",
    "until",
    "till",
    "for",
    "in",
    "from",
    "as",
    "because",
    "since",
    "per",
    "pending",
    "if",
    "due",
    "on",
    "at",
    "after",
    "with",
    "but",
    "unless",
    "when",
    "while",
    "during",
    "this",
    "here",
    "now",
    "entirely",
    "completely",
    "intentionally",
    "permanently",
    "indefinitely",
    "post",
    "following",
    "upstream",
    "anymore",
    "today",
];

/// What follows one of these is a condition, and no fact: `Remove the shim if no longer needed`.
const CONDITIONS: &[&str] = &["if", "when", "whenever", "unless", "where", "whether"];
/// What follows one of these is said of the product: `Verify that the order is cancelled`.
const ASSERTIONS: &[&str] = &["that", "verify", "ensure", "assert", "confirm", "mark", "treat"];
/// A word that is said of one of these is said of the item: `(optional enhancement)`.
#[rustfmt::skip]
const NAMES_FOR_WORK: &[&str] = &[
    "task", "step", "item", "work", "feature", "enhancement", "improvement", "optimization", "polish", "extra", "stretch",
    "follow", "test", "tests", "check",
];
/// Like a connective, none of these is a thing that a word describes.
#[rustfmt::skip]
const SMALL_WORDS: &[&str] = &[
    "and", "or", "yet", "though", "so", "see", "via", "given", "based", "depending", "later", "para", "si", "en",
];
/// A clause is searched this many words back.
const LONGEST_CLAUSE: usize = 8;

/// Replaces each code span with a neutral word, since it names something. A span that is set off as a tag stays.
pub fn without_names(text: &str) -> Cow<'_, str> {
    if !text.contains('`') || text.matches('`').count() % 2 == 1 {
        return Cow::Borrowed(text);
    }
    let mut result = String::with_capacity(text.len());
    let mut may_be_tag = true;
    for (index, piece) in text.split('`').enumerate() {
        if index % 2 == 0 {
            let lead = piece.trim_end();
            may_be_tag = (index == 0 && lead.is_empty()) || lead.ends_with(DASHES) || lead.ends_with(']');
            result.push_str(piece);
        } else if may_be_tag && !piece.contains(['.', '_', '(', '@']) {
            result.extend(["`", piece, "`"]);
        } else {
            result.push_str("name");
        }
    }
    Cow::Owned(result)
}

/// Whether one of the phrases starts the text or follows punctuation, as in `Add export — removed`.
pub fn says_set_off(text: &str, phrases: &[&str]) -> bool {
    tails(text).any(|tail| strip_any(tail, phrases).is_some() && is_set_off(before(text, tail)))
}

/// Whether one of the phrases is a verdict on the whole item: `Skipped: no key`, `Export — deferred`, `Export (n/a)`.
pub fn says_as_verdict(text: &str, phrases: &[&str]) -> bool {
    let mut unsearched = text;
    for tail in tails(text) {
        let Some(rest) = strip_any(tail, phrases) else { continue };
        let lead = before(text, tail);
        let phrase = before(tail, rest);
        if rest.starts_with('/') || names_a_thing(phrase, rest) {
            continue;
        }
        let opener = lead.trim_end_matches(|c: char| c.is_whitespace() || "*_`".contains(c) || is_emoji(c));
        let is_in_capitals = !phrase.contains(char::is_lowercase);
        let is_verdict = if let Some(before_bracket) = opener.strip_suffix(['(', '[']) {
            let opens_the_text = !before_bracket.contains(char::is_alphanumeric);
            is_in_capitals || opens_the_text || closes_the_text(rest, &mut unsearched)
        } else if is_set_off(lead) {
            let starts_sentence = opener.ends_with([':', '.']) && phrase.starts_with(char::is_uppercase);
            let is_last_word = opener.ends_with(',') && rest.trim_end_matches(['.', ' ']).is_empty();
            let follows_title = opener.is_empty() || opener.ends_with(DASHES) || opener.ends_with(']');
            is_in_capitals || starts_sentence || is_last_word || follows_title
        } else {
            // `Set the status to CANCELLED` and `(set CANCELLED)` name a value.
            let is_value = is_among(last_word(opener), CONNECTIVES) || rest.starts_with([')', ',']);
            is_in_capitals && !is_value && !lead.ends_with(['`', '"', '\'', '/', '_'])
        };
        if is_verdict {
            return true;
        }
    }
    false
}

fn is_emoji(c: char) -> bool {
    c >= '\u{2300}' && !c.is_alphanumeric()
}

/// Whether no word follows the bracket that is open where `rest` starts. If one does, `unsearched` moves on to it.
fn closes_the_text<'a>(rest: &'a str, unsearched: &mut &'a str) -> bool {
    // That word also follows each bracket inside, so nested brackets are not searched again.
    if rest.len() > unsearched.len() {
        return false;
    }
    let mut depth = 1_usize;
    for (index, c) in rest.char_indices() {
        match c {
            _ if depth == 0 && c.is_alphanumeric() => {
                *unsearched = &rest[index..];
                return false;
            }
            '(' | '[' if depth > 0 => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    true
}

/// Whether `phrase` starts the name of something other than the item: `Abandoned carts`, `(optional page size)`.
fn names_a_thing(phrase: &str, rest: &str) -> bool {
    let Some(next) = first_plain_word(rest) else {
        return false;
    };
    if !describes_next_word(phrase, rest) || next.ends_with("ly") || is_among(next, SMALL_WORDS) {
        return false;
    }
    let mut next_words = words(rest).take(2);
    !next_words.any(|word| is_among(word, NAMES_FOR_WORK))
}

/// Whether `optional` is in the bracket of one of several fields: `name (text), due (date, optional), owner`.
fn describes_a_field(lead: &str, phrase: &str, rest: &str) -> bool {
    let closing_word = rest.split(' ').take(LONGEST_CLAUSE).find(|word| word.contains(')'));
    let mut earlier_words = lead.rsplit(' ').take(LONGEST_CLAUSE);
    let ends_field = |word: &str| word.ends_with("),");
    phrase == "optional" && closing_word.is_some_and(|word| ends_field(word) || earlier_words.any(ends_field))
}

/// Whether the word after `lead` starts the text or follows punctuation.
fn is_set_off(lead: &str) -> bool {
    // `user-blocked`, `is_blocked` and `@deprecated` are one word each.
    let is_joined = lead.strip_suffix(['-', '_']).is_some_and(ends_with_word) || lead.ends_with('@');
    let before_spaces = lead.trim_end();
    !is_joined && !ends_with_word(before_spaces) && !before_spaces.ends_with(['`', '"', '\'', '/'])
}

/// Whether `phrase` is said of the word that `rest` starts with: `Closed beta`, but not `Closed on Friday`.
pub fn describes_next_word(phrase: &str, rest: &str) -> bool {
    if let Some(second_half) = rest.strip_prefix('-') {
        return second_half.starts_with(char::is_alphabetic);
    }
    first_plain_word(rest).is_some_and(|next| !is_among(next, CONNECTIVES) && !ends_with_connective(phrase))
}

/// Whether `text` has one of the phrases, in whole words, as a remark.
pub fn says_in_remark(text: &str, phrases: &[&str]) -> bool {
    let mut open_marks = OpenMarks::default();
    for tail in tails(text) {
        let Some(rest) = strip_any(tail, phrases) else { continue };
        let lead = before(text, tail);
        let phrase = before(tail, rest);
        if is_negation(lead) || is_in_list(lead, rest) || is_mentioned(lead, rest) || is_in_clause(lead, phrase) {
            continue;
        }
        // `Optional smoke test` is an optional task, while `Abandoned carts` is a topic.
        let is_topic = lead.is_empty() && phrase.ends_with("ed");
        let opens_bracket = lead.ends_with('(') && phrase.starts_with(char::is_lowercase);
        if ((is_topic || opens_bracket) && names_a_thing(phrase, rest)) || describes_a_field(lead, phrase, rest) {
            continue;
        }
        open_marks.read_up_to(text, lead.len());
        let is_set_apart = open_marks.encloses_text() && !names_a_thing(phrase, rest);
        if is_set_apart || !belongs_to_sentence(lead, phrase, rest) {
            return true;
        }
    }
    false
}

/// Whether `lead` ends in `not`, `non-` or `no longer`.
fn is_negation(lead: &str) -> bool {
    let previous = last_word(lead.trim_end_matches([' ', '-', '*']));
    is_among(previous, &["not", "non", "never", "longer"])
}

/// Whether the word between `lead` and `rest` is one of several things: `(required, optional, bound)`.
fn is_in_list(lead: &str, rest: &str) -> bool {
    let Some(earlier) = lead.strip_suffix(", ") else {
        return false;
    };
    let before_previous = earlier.trim_end_matches(char::is_alphabetic);
    rest.starts_with(',') || before_previous.ends_with(", ")
}

/// Whether the word between `lead` and `rest` is quoted or a part of a name: `"deferred" notes`, `order.cancelled`.
fn is_mentioned(lead: &str, rest: &str) -> bool {
    let is_quoted = lead.ends_with(['"', '\'', '“']) && rest.starts_with(['"', '\'', '”']);
    let follows_text = lead.contains(char::is_alphanumeric);
    (is_quoted && follows_text) || lead.strip_suffix('.').is_some_and(ends_with_word)
}

/// Whether `phrase` stands in a clause about something other than the item, which `lead` has begun.
fn is_in_clause(lead: &str, phrase: &str) -> bool {
    let Some(previous) = last_plain_word(lead) else {
        return false;
    };
    if !phrase.starts_with(char::is_lowercase) {
        return false;
    }
    // Without a verb, the word in `Check that it prints deferred to v2` is still a remark.
    let follows_verb = is_among(previous, LEAD_INS);
    for piece in lead.split_whitespace().rev().take(LONGEST_CLAUSE) {
        let word = piece.trim_start_matches(['(', '*', '_']);
        if !starts_with_word(word) || !ends_with_word(word) {
            break;
        }
        let starts_clause = is_among(word, CONDITIONS) || is_among(word, ASSERTIONS);
        let asks_for_it = phrase == "optional" && is_among(word, &["make"]);
        if (follows_verb && starts_clause) || asks_for_it {
            return true;
        }
    }
    is_among(previous, CONDITIONS)
}

/// Whether `phrase`, which stands between `lead` and `rest`, is an ordinary word in the middle of a sentence.
fn belongs_to_sentence(lead: &str, phrase: &str, rest: &str) -> bool {
    let Some(previous) = last_plain_word(lead) else {
        // As in `Take a page size: optional limit and offset`.
        let goes_on = lead.trim_end().ends_with([',', ':', '+']) && phrase.starts_with(char::is_lowercase);
        return goes_on && describes_next_word(phrase, rest);
    };
    let Some(next) = first_plain_word(rest) else {
        return false;
    };
    let is_in_capitals = !phrase.contains(char::is_lowercase);
    let has_connective = is_among(next, CONNECTIVES) || ends_with_connective(phrase);
    !is_in_capitals && !is_among(previous, LEAD_INS) && !has_connective
}

/// A phrase such as `moved to` brings its own connective.
fn ends_with_connective(phrase: &str) -> bool {
    phrase
        .rsplit_once(' ')
        .is_some_and(|(_, last)| is_among(last, CONNECTIVES))
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(char::is_alphanumeric).len()..]
}

/// Returns the word at the end of `lead`, if only spaces follow it.
fn last_plain_word(lead: &str) -> Option<&str> {
    let word = last_word(lead.strip_suffix(' ')?.trim_end());
    word.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(word)
}

/// Returns the word at the start of `rest`, if only spaces precede it.
fn first_plain_word(rest: &str) -> Option<&str> {
    let start = rest.strip_prefix(' ')?.trim_start();
    let word = before(start, start.trim_start_matches(char::is_alphanumeric));
    word.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(word)
}

/// The brackets and emphasis that are open at some place in a text.
#[derive(Default)]
struct OpenMarks {
    place: usize,
    brackets: usize,
    is_emphasised: bool,
}

impl OpenMarks {
    /// Goes on from the last place, so that a text is read once however many words are asked about.
    fn read_up_to(&mut self, text: &str, place: usize) {
        for (index, c) in text[self.place..place].char_indices() {
            match c {
                '(' | '[' | '（' | '【' => self.brackets += 1,
                ')' | ']' | '）' | '】' => self.brackets = self.brackets.saturating_sub(1),
                // Emphasis opens after a space and closes before one. The marks in `2 * 3` and `user_id` do neither.
                '*' | '_' => {
                    let offset = self.place + index;
                    let next = text[offset + 1..].chars().next();
                    if offset == 0 || text[..offset].ends_with(char::is_whitespace) {
                        self.is_emphasised |= next.is_some_and(|next| !next.is_whitespace());
                    } else if next.is_none_or(|next| !next.is_alphanumeric() && next != c) {
                        self.is_emphasised = false;
                    }
                }
                _ => {}
            }
        }
        self.place = place;
    }

    fn encloses_text(&self) -> bool {
        self.brackets > 0 || self.is_emphasised
    }
}
