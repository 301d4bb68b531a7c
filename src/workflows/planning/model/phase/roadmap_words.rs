//! Tells the words with which a roadmap describes work from its remarks on how that work stands.

use crate::repair::Grade;
use crate::text::labels::COLONS;
use crate::text::remark::says_set_off;
use crate::text::unfinished::{has_unknown_mark, tells_of_work_left};
use crate::text::vocabulary::{Meaning, has_reservation, strip_share};
use crate::text::words;
use crate::workflows::planning::model::roadmap::PhaseTitle;
use crate::workflows::planning::model::status::{PhaseProgress, ReportedOutcome, falls_short, is_routine_stage};

/// These start a request or a warning, and no description.
pub const WARNINGS: &[&str] = &["do not", "don't", "needs", "note", "rolled back", "redo", "still"];
/// A shorter word in capitals is taken for an abbreviation.
const SHORTEST_SHOUT: usize = 6;

/// Tells whether brackets or dashes set off `TBD`, or a stage short of done. A tick would leave it standing.
pub fn sets_off_open_stage(text: &str) -> bool {
    set_off_parts(text).any(|part| {
        let is_worded = part.contains(char::is_alphabetic);
        is_tbd(part) || (is_worded && PhaseProgress::from_bare_text(part).is_some_and(|stage| !stage.is_finished()))
    })
}

pub fn is_tbd(part: &str) -> bool {
    words::letters(part) == "tbd"
}

pub fn set_off_parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(['(', ')', '（', '）', '[', ']', '*', '—', '–', ':']);
    parts.flat_map(|part| part.split(" - "))
}

pub fn is_plain_status(status: &str) -> bool {
    is_routine_stage(status)
        || (ReportedOutcome::from_status(status) == ReportedOutcome::Succeeded && is_routine_remark(status))
}

pub fn is_plain_title(title: &PhaseTitle, grade: Grade) -> bool {
    let is_plain = |remark: &str| {
        let is_detail = || looks_technical(remark) && !tells_of_work_left(&format!("({remark})"));
        is_routine_remark(remark) || (grade == Grade::Likely && is_detail())
    };
    if !is_routine_remark(title.lead) || !is_plain(title.parenthesis) || !is_description(title.name, grade) {
        return false;
    }
    // Brackets right after the name speak of the phase, and not of its description.
    let mut rest = title.tail.trim_start_matches(['*', '_', ' ']);
    while let Some((remark, after)) = strip_brackets(rest.trim_start_matches(is_decoration)) {
        if !is_plain(remark) {
            return false;
        }
        rest = after;
    }
    // Words that follow the name with no dash or colon are no description either.
    let separated = rest.trim_start_matches(is_decoration);
    let is_separated = separated.starts_with(words::DASHES) || separated.starts_with(COLONS);
    is_routine_remark(rest) || (is_separated && is_description(rest, grade) && !has_unknown_mark(rest))
}

fn is_decoration(c: char) -> bool {
    " *_".contains(c) || Meaning::of_mark(c).is_some_and(|meaning| meaning != Meaning::Blocked)
}

/// Returns what stands in the brackets that `text` starts with, and the rest. The target of a link says nothing.
fn strip_brackets(text: &str) -> Option<(&str, &str)> {
    if let Some(target) = text.strip_prefix("](") {
        return target.split_once(')').map(|(_, rest)| ("", rest));
    }
    text.strip_prefix(['(', '[', '（'])?.split_once([')', ']', '）'])
}

/// Tells whether it holds only stages, counts, dates and ids: `INSERTED`, `2/2 plans, 2026-01-09`, `AUTH-01`.
pub fn is_routine_remark(text: &str) -> bool {
    const FILLER: &[&str] = &[
        "inserted",
        "tbd",
        "n/a",
        "on",
        "waves",
        "requirements",
        "tasks",
        "passed",
    ];
    let is_blocked = text.chars().any(|c| Meaning::of_mark(c) == Some(Meaning::Blocked));
    if is_blocked || text.contains('#') || has_unknown_mark(text) || words::says(text, &["wip", "todo"]) {
        return false;
    }
    if text.contains('%') && !text.contains("100%") {
        return false;
    }
    let pieces = text.split(|c: char| c.is_whitespace() || ",;()*~?（），".contains(c));
    let is_word = |piece: &&str| !is_figure(piece) && !words::is_among(piece, FILLER);
    is_routine_stage(&pieces.filter(is_word).collect::<Vec<_>>().join(" "))
}

/// Recognises a count, a date or an id. In a script with no spaces, a whole sentence may hold a digit.
fn is_figure(piece: &str) -> bool {
    let has_words = piece.contains(|c: char| words::is_unspaced(c) && !"年月日".contains(c));
    piece.contains(|c: char| c.is_ascii_digit()) && !has_words
}

/// Tells whether it reads as what the work is, with no remark on how it stands.
pub fn is_description(text: &str, grade: Grade) -> bool {
    if tells_of_work_left(text) || says_set_off(text, WARNINGS) {
        return false;
    }
    if set_off_parts(text).any(|part| is_shouted(part.trim()) && !is_routine_remark(part)) {
        return false;
    }
    // What closes it may list things, as `(CSV, OFX)`. Plain words there may be a remark in any language.
    let Some(remark) = closing_remark(text) else {
        return true;
    };
    let is_detail = grade == Grade::Likely && looks_technical(remark);
    is_detail || is_routine_remark(remark) || (names_things(remark) && !hints_at_trouble(remark))
}

/// Returns what brackets, emphasis, a dash or an arrow set off at the end of a description.
fn closing_remark(text: &str) -> Option<&str> {
    let text = words::skip_symbols(text).trim_end_matches(['.', ' ']);
    let unmarked = text.trim_end_matches(['*', '_']);
    for (opening, closing) in [(" (", ")"), ("*(", ")"), (" [", "]"), ("（", "）")] {
        if let Some(unclosed) = unmarked.strip_suffix(closing)
            && let Some((_, remark)) = unclosed.rsplit_once(opening)
        {
            return Some(remark);
        }
    }
    let ends_in_emphasis = unmarked.len() < text.len();
    let emphasis: &[&str] = if ends_in_emphasis { &[" *", " _"] } else { &[] };
    for separator in emphasis.iter().chain(&[" — ", " – ", " - ", " -- ", " <- ", " ← "]) {
        if let Some((_, remark)) = unmarked.rsplit_once(separator) {
            return Some(remark);
        }
    }
    None
}

fn is_shouted(text: &str) -> bool {
    text.chars().count() >= SHORTEST_SHOUT && text.chars().all(|c| c.is_uppercase() || c == '!')
}

fn names_things(remark: &str) -> bool {
    let mut things = remark.split([',', '/', '+']).map(str::trim);
    let is_list = remark.contains([',', '/', '+']);
    let is_long_list = remark.matches(',').count() >= 2;
    let most_words = if is_long_list { 4 } else { 2 };
    let is_name = |word: &str| {
        let mut inner = word.chars().skip(1);
        !word.contains(words::is_unspaced) && inner.any(|c| c.is_uppercase() || c.is_ascii_digit() || c == '.')
    };
    things.all(|thing| thing.split(' ').count() <= most_words && (is_list || thing.split(' ').all(is_name)))
}

pub fn hints_at_trouble(remark: &str) -> bool {
    #[rustfmt::skip]
    const TROUBLE: &[&str] = &[
        "ask", "see", "until", "broken", "broke", "reverted", "regressed", "regression", "fails", "failed", "missing",
        "left", "not", "only", "later", "deferred", "moved", "skipped", "stub", "stubbed", "untested", "awaiting",
        "bugs", "crashes", "flaky", "wrong",
    ];
    remark.contains(['#', '%', '?', '!']) || words::says(remark, TROUBLE) || has_reservation(remark)
}

/// Tells whether it lists things or names one, as `(5 components)` does. A sentence is a remark, whatever it names.
fn looks_technical(remark: &str) -> bool {
    if hints_at_trouble(remark) || falls_short(remark) || strip_share(remark).is_some() {
        return false;
    }
    let is_technical = |word: &str| {
        let word = word.trim_end_matches([',', '.', ';']);
        let has_inner_capital = word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
        has_inner_capital || word.contains(|c: char| c.is_ascii_digit() || "`_.+→".contains(c))
    };
    let is_sentence = |part: &str| part.split_whitespace().count() > 2 || part.contains(words::is_unspaced);
    let is_list = remark.matches([',', '+']).count() >= 2;
    // Nobody writes a remark in title case.
    let is_subtitle = remark.contains([' ', '/'])
        && remark
            .split([' ', '/'])
            .all(|word| word.starts_with(char::is_uppercase))
        && (remark.contains(char::is_lowercase) || remark.contains('/'));
    is_list
        || is_subtitle
        || cites_other_work(remark)
        || (remark.split(' ').any(is_technical) && !remark.split([',', ';', '+', '→']).any(is_sentence))
}

/// Recognises `depends on 02-01` or `quick task 14`.
fn cites_other_work(remark: &str) -> bool {
    let cited = words::strip_any(remark, &["depends on", "builds on", "quick task"]);
    cited.is_some_and(|cited| cited.split_whitespace().all(is_figure))
}

/// Takes out the names that a success criterion gives to the product's own states, as in `counts (Pending status)`.
pub fn without_state_names(criterion: &str) -> String {
    const STATES: &[&str] = &["Pending", "Active", "Unstarted", "Open", "Paused", "Planned"];
    let mut text = criterion.to_owned();
    for state in STATES {
        text = text.replace(&format!("{state} "), "").replace(&format!("{state}/"), "");
    }
    text
}
