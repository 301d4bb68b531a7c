//! Finds the hints of open work that keep a repair from calling an item finished.
//!
//! A hint that is imagined only leaves a tick to a person, so doubt counts as a hint.

use std::borrow::Cow;

use super::item::Item;
use super::labels::{COLONS, find_colon};
use super::vocabulary::{Meaning, WrittenStatus, has_reservation, strip_share};
use super::words::{self, before, ends_with_word, is_among, says, skip_symbols, strip_any, tails};

/// A label that ends in one of these states a status: `Review outcome: Approve`.
#[rustfmt::skip]
pub const STATUS_LABELS: &[&str] = &[
    "status", "outcome", "verdict", "estado", "statut", "stato", "zustand", "статус", "Статус", "状态", "状態", "ステータス",
];
/// A line below a task with one of these labels is a note on how it went, and no part of its description.
pub const NOTE_LABELS: &[&str] = &["note", "notes", "warning", "remaining", "follow up"];
/// A review with one of these outcomes leaves nothing to do.
const APPROVALS: &[&str] = &[
    "approve",
    "approved",
    "accepted",
    "pass",
    "passed",
    "lgtm",
    "ready for done",
];
/// These make an approval or a `done` depend on something: `Approved once the tests pass`.
const CONDITIONS: &[&str] = &[
    "with",
    "once",
    "if",
    "when",
    "subject to",
    "provided",
    "conditional",
    "conditionally",
];

/// These tell of open work wherever they stand in a sentence.
#[rustfmt::skip]
const WORK_LEFT: &[&str] = &[
    "fixme", "reopened", "not yet", "not done", "not working", "not implemented", "not tested", "not verified",
    "still needs", "still fails", "still failing", "still open", "still missing", "still to", "needs review",
    "needs rework", "needs work", "needs changes", "changes requested", "changes required", "request changes",
    "blocked on", "waiting on", "waiting for", "waits for", "blocked by", "on hold", "not finished", "not complete",
    "needs qa", "is broken", "are failing", "was reverted", "bloqueado", "bloqueada", "pendiente", "pendente", "bloqué",
    "en attente", "blockiert", "bloccato", "заблокировано",
];
/// With no spaces to go by, these count inside a word too.
const WORK_LEFT_UNSPACED: &[&str] = &["未完成", "未完了"];
const KEEP_OPEN: &[&str] = &[
    "do not close",
    "don't close",
    "do not mark",
    "don't mark",
    "do not tick",
    "do not merge",
    "keep open",
];
/// In capitals these are remarks, though they are as short as abbreviations.
const SHORT_ALERTS: &[&str] = &["HOLD", "REDO", "FAIL", "FAILS", "BUG", "STUB", "WAIT"];
/// After a status word these start its reason, so the word describes no other: `paused until May`, not `paused jobs`.
const REASONS: &[&str] = &["on", "for", "by", "until", "in", "after", "since", "because", "due"];
const WARNING_MARKS: [char; 10] = ['⚠', '⏳', '⌛', '❗', '❓', '🔴', '🟠', '🟡', '🚫', '🚨'];

/// Each of these parts a title from a remark on it.
const REMARK_MARKS: &[&str] = &[
    " - ", " -- ", "–", "—", "->", "<-", "→", "←", "//", " #", "~~", ". ", "。", ";", "?", "!", "=>", "…", " | ", " {",
    " @",
];
const OPENING_BRACKETS: [char; 4] = ['(', '[', '（', '【'];
const CLOSING_BRACKETS: [char; 4] = [')', ']', '）', '】'];
/// With a number, these cite something: `(Property 3)`, `Phase 2: Draw the route`.
const CITED: &[&str] = &[
    "property",
    "properties",
    "requirement",
    "requirements",
    "req",
    "phase",
    "step",
    "task",
];
/// A longer word in capitals is a remark, and no abbreviation.
const LONGEST_ABBREVIATION: usize = 5;

/// Whether a line has a box that is not ticked, be it in a list, a heading, a quote or a table.
pub fn has_open_box(line: &str) -> bool {
    if !line.contains('[') && !line.contains('☐') {
        return false;
    }
    let prose = without_code(line);
    if prose.contains('☐') || ["[ ]", "[~]", "[-]"].iter().any(|open| prose.contains(open)) {
        return true;
    }
    let unquoted = prose.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
    Item::parse_text(unquoted).is_some_and(|item| item.is_unticked())
}

/// Whether a title has more than its own sentence, in whatever words: `Draw the route (ask Ana first)`.
pub fn has_remark(title: &str) -> bool {
    if has_unknown_mark(title) || ends_with_open_status(title) {
        return true;
    }
    let prose = without_code(title);
    // Bold may wrap the whole title.
    let prose = prose.trim_matches(|c: char| c.is_whitespace() || c == '*' || c == '.');
    let has_emphasis = prose.contains('*') || prose.contains(" _");
    if has_emphasis || REMARK_MARKS.iter().any(|mark| prose.contains(mark)) || tells_of_work_left(prose) {
        return true;
    }
    for opened in prose.split(OPENING_BRACKETS).skip(1) {
        let inside = opened.split(CLOSING_BRACKETS).next().unwrap_or_default();
        if !only_cites(inside) {
            return true;
        }
    }
    if let Some((label, _)) = prose.rsplit_once(COLONS)
        && !label.ends_with(|c: char| c.is_ascii_digit())
    {
        return true;
    }
    prose.split_whitespace().any(is_long_word_in_capitals)
}

/// Whether words or marks in a title, and not its punctuation alone, may mean that work is left.
pub fn hints_at_open_work(title: &str) -> bool {
    let prose = without_code(title);
    let has_share = tails(&prose).any(|tail| strip_share(tail).is_some());
    let is_stressed = prose.contains(['?', '!']) || prose.split_whitespace().any(is_long_word_in_capitals);
    let has_status = ends_with_open_status(title) || tells_of_work_left(&prose) || has_reservation(&prose);
    has_share || is_stressed || has_status || has_unknown_mark(title)
}

fn is_long_word_in_capitals(word: &str) -> bool {
    is_in_capitals(word) && word.len() > LONGEST_ABBREVIATION && !["README", "CHANGELOG"].contains(&word)
}

/// Whether the text has an emoji that is no status mark. Only its writer knows what it means.
pub fn has_unknown_mark(text: &str) -> bool {
    let is_emoji = |c: char| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{1f300}'..='\u{1faff}');
    text.chars().any(|c| is_emoji(c) && Meaning::of_mark(c).is_none())
}

/// Whether a title ends as `Draw the route in progress` does. The status may be in a code span.
fn ends_with_open_status(title: &str) -> bool {
    let mut statuses = tails(title).filter_map(Meaning::strip);
    statuses.any(|(meaning, rest)| meaning.is_owed() && skip_symbols(rest).is_empty())
}

/// Whether a line asks that the work stay open, whatever section it is in.
pub fn asks_to_keep_open(line: &str) -> bool {
    let start = skip_symbols(line);
    let flags = ["TODO:", "FIXME", "WIP", "BLOCKED", "REOPENED"];
    let is_flagged = flags.iter().any(|flag| start.starts_with(flag));
    is_flagged || says(line, KEEP_OPEN)
}

/// Whether a heading stands above work that is left: `Task 3 (WIP)`, `Remaining work`.
pub fn heads_work_left(title: &str) -> bool {
    const LEFT_OVER: &[&str] = &[
        "remaining work",
        "remaining tasks",
        "incomplete",
        "unfinished",
        "blocked",
        "checkpoint reached",
    ];
    tells_of_work_left(title) || strip_any(skip_symbols(title), LEFT_OVER).is_some()
}

/// Whether the text is only numbers, abbreviations and what they cite: `P`, `Properties 1, 2`, `API`.
fn only_cites(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_share = text.contains(['%', '/']);
    !is_share && words.all(|word| is_among(word, CITED) || (is_in_capitals(word) && word.len() <= LONGEST_ABBREVIATION))
}

/// Whether free text, such as a task's description, has a word or a mark for work that is still owed.
pub fn tells_of_work_left(text: &str) -> bool {
    let prose = without_code(text);
    if flags_work_left(&prose) {
        return true;
    }
    for tail in tails(&prose) {
        // Most words follow another and are not in capitals, so they cannot stand out and need no looking up.
        let lead = before(&prose, tail);
        let follows_word = ends_with_word(lead.trim_end());
        let is_not_in_capitals = tail.bytes().take(2).any(|byte| byte.is_ascii_lowercase());
        if follows_word && is_not_in_capitals {
            continue;
        }
        if let Some((meaning, rest)) = Meaning::strip(tail)
            && meaning.is_owed()
            && stands_out(lead, before(tail, rest), rest)
        {
            return true;
        }
    }
    false
}

/// Whether prose has a mark or a phrase that means open work wherever it stands, as no single status word does.
pub fn flags_work_left(prose: &str) -> bool {
    let has_mark = prose.chars().filter_map(Meaning::of_mark).any(Meaning::is_owed) || prose.contains(WARNING_MARKS);
    let mut words = prose.split([' ', '(', ')', '[', ']', '*', ':']);
    let has_alert = words.any(|word| SHORT_ALERTS.contains(&word));
    let has_unspaced = WORK_LEFT_UNSPACED.iter().any(|word| prose.contains(word));
    has_mark || has_alert || has_unspaced || says(prose, WORK_LEFT) || says(prose, KEEP_OPEN)
}

/// Takes out the brackets that most likely name the product's own states: a list of single words, or a few quiet words
/// in the middle of a sentence, as in `disable the button (pending) while it saves`.
pub fn without_product_states(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((lead, opened)) = rest.split_once(['(', '（'])
        && let Some((inside, after)) = opened.split_once([')', '）'])
    {
        let is_inner = ends_with_word(lead.trim_end()) && words::starts_with_word(after.trim_start());
        let is_quiet = inside.contains(char::is_lowercase) && !inside.contains(COLONS) && !flags_work_left(inside);
        let names = || inside.split([',', '/']).map(str::trim);
        let is_list =
            names().count() > 2 && names().all(|name| !name.contains(' ') && name.contains(char::is_lowercase));
        if is_list || (is_inner && is_quiet) {
            kept += lead;
        } else {
            kept += before(rest, after);
        }
        rest = after;
    }
    kept + rest
}

/// Whether a phrase is in capitals, opens a parenthesis, or stands apart from the words on both sides.
fn stands_out(lead: &str, phrase: &str, rest: &str) -> bool {
    let is_joined = lead.strip_suffix(['-', '_', '/', '.']).is_some_and(ends_with_word);
    // `TODO-01` and `OPEN_PANEL` are names.
    let continues_name = rest.strip_prefix('_').is_some_and(words::starts_with_word);
    if is_joined || continues_name || rest.strip_prefix('-').is_some_and(words::starts_with_digit) {
        return false;
    }
    if !phrase.contains(char::is_lowercase) || lead.ends_with(['(', '（']) {
        return true;
    }
    let follows_word = ends_with_word(lead.trim_end()) || lead.trim_end().ends_with([',', '"', '\'']);
    let next = rest.strip_prefix([' ', '-']).unwrap_or(rest);
    let precedes_word = words::starts_with_word(next) && strip_any(next, REASONS).is_none();
    !follows_word && (!precedes_word || phrase.eq_ignore_ascii_case("awaiting"))
}

/// Returns the value of each label on the line that ends in one of `labels`. It is empty where the label stands alone.
pub fn stated_statuses(line: &str, labels: &[&str]) -> Vec<String> {
    let mut statuses = Vec::new();
    if find_colon(line).is_none() {
        return statuses;
    }
    let prose = without_code(line);
    let mut last_value: Option<&str> = None;
    for tail in tails(&prose) {
        let Some(rest) = strip_any(tail, labels) else { continue };
        let Some(value) = rest.trim_start_matches(['*', '_', ' ']).strip_prefix(COLONS) else {
            continue;
        };
        // A task's `Expected outcome:` is part of its description.
        if words::strip_suffix(before(&prose, tail), "expected ").is_some() {
            continue;
        }
        // The value of the label before this one ends here.
        if let Some(previous) = last_value {
            statuses.push(trim_status(before(previous, tail)));
        }
        last_value = Some(value);
    }
    statuses.extend(last_value.map(trim_status));
    statuses
}

fn trim_status(value: &str) -> String {
    value.trim_matches(['*', '_', ' ', '\t']).to_owned()
}

/// Whether a status, or the outcome of a review, is known to leave nothing to do.
pub fn is_finished(status: &str) -> bool {
    let status = WrittenStatus::read_with(status, &[((), Meaning::Done, APPROVALS)]);
    status.meaning == Meaning::Done && is_unreserved(status.remark)
}

/// Whether what follows a status word takes nothing back.
pub fn is_unreserved(remark: &str) -> bool {
    let start = skip_symbols(remark);
    let is_conditional = strip_any(start, CONDITIONS).is_some() && strip_any(start, &["with no"]).is_none();
    let falls_short = remark.starts_with("-ish") || says(remark, &["broken", "stub", "stubbed"]);
    if is_conditional || falls_short || tails(remark).any(counts_tasks_left) {
        return false;
    }
    !has_reservation(remark) && !tells_of_work_left(remark)
}

/// Whether `text` starts as `2 of 3 tasks` does. The numbers in `plan 2 of 3` count nothing.
fn counts_tasks_left(text: &str) -> bool {
    strip_share(text).is_some_and(|(_, rest)| strip_any(rest.trim_start(), &["tasks", "tests", "done"]).is_some())
}

fn is_in_capitals(word: &str) -> bool {
    word.chars().all(char::is_uppercase)
}

/// Replaces each code span with a neutral word, since a span names something and says nothing of the work.
fn without_code(text: &str) -> Cow<'_, str> {
    let backticks = memchr::memchr_iter(b'`', text.as_bytes()).count();
    if backticks == 0 || backticks % 2 == 1 {
        return Cow::Borrowed(text);
    }
    let outside: Vec<&str> = text.split('`').step_by(2).collect();
    Cow::Owned(outside.join("code"))
}
