//! What a roadmap holds about a phase besides its description and its stage: open boxes, remarks and notes.

use std::collections::{HashMap, HashSet};

use crate::text::item::{Item, indentation};
use crate::text::labels::{COLONS, Labelled};
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::remark::says_set_off;
use crate::text::table::Row;
use crate::text::unfinished::{has_open_box, has_unknown_mark, tells_of_work_left};
use crate::text::vocabulary::{Meaning, has_reservation};
use crate::text::words;
use crate::workflows::planning::model::id::PlanNumber;
use crate::workflows::planning::model::phase::assembly::Phase;
use crate::workflows::planning::model::roadmap::{EntryForm, EntryLine, PhaseTitle, Roadmap, SignalKind};
use crate::workflows::planning::model::status::{PhaseProgress, ReportedOutcome, is_routine_stage};

/// These labels and columns describe a phase. Any other may hold a note.
#[rustfmt::skip]
const DESCRIPTION_LABELS: &[&str] = &[
    "goal", "goals", "objective", "purpose", "description", "details", "name", "title", "focus", "scope", "milestone",
    "requirements", "reqs", "success criteria", "acceptance criteria", "criteria", "deliverables", "key deliverables",
    "delivers", "features", "tasks", "research", "gap closure", "canonical refs", "files", "key files", "phase",
];
/// The value of these labels is one line, so a list below them is not theirs.
const ONE_LINE_LABELS: &[&str] = &[
    "depends on",
    "dependencies",
    "plans",
    "ui hint",
    "mode",
    "priority",
    "estimated",
    "estimate",
    "complexity",
    "wave",
];
/// These start a request or a warning, and no description.
const WARNINGS: &[&str] = &["do not", "don't", "needs", "note", "rolled back", "redo", "still"];
/// A shorter line was not wrapped.
const SHORTEST_WRAPPED: usize = 60;
/// A shorter word in capitals is taken for an abbreviation.
const SHORTEST_SHOUT: usize = 6;

/// This maps the line that declares a phase to the first line about it that `fix` does not understand.
#[derive(Clone, Debug)]
pub struct RoadmapNotes(HashMap<usize, usize>);

impl RoadmapNotes {
    pub fn of(roadmap: &Roadmap) -> Self {
        let markdown = Markdown::parse(&roadmap.source);
        let lines: Vec<Line> = markdown.lines().collect();
        let declarations: HashSet<usize> = roadmap.lines.iter().map(|entry| entry.line).collect();
        let plans = roadmap.lines.iter().flat_map(|entry| &entry.plans);
        let plan_lines: HashSet<usize> = plans.map(|plan| roadmap.source.line_of(plan.span.start)).collect();
        let mut notes = HashMap::new();
        for entry in roadmap.lines.iter().filter(|entry| !entry.scope.is_history) {
            let Some((declaration, after)) = lines.get(entry.line - 1..).and_then(<[Line]>::split_first) else {
                continue;
            };
            let header = entry.table().and_then(|number| lines.get(number - 1));
            if has_comment(roadmap, declaration) || has_remark(entry, declaration, header) {
                notes.insert(entry.line, entry.line);
                continue;
            }
            let length = after
                .iter()
                .take_while(|line| is_below(entry, declaration, line, &declarations))
                .count();
            if let Some(note) = first_note(roadmap, entry, &after[..length], &plan_lines) {
                notes.insert(entry.line, note);
            }
        }
        Self(notes)
    }

    /// Returns the number of the first line that leaves the phase in doubt.
    pub fn first_about(&self, roadmap: &Roadmap, phase: &Phase) -> Option<usize> {
        let entry = phase.live_entry()?;
        if let Some(note) = entry.lines.iter().find_map(|line| self.0.get(&line.line)) {
            return Some(*note);
        }
        let on_disk: HashSet<PlanNumber> = phase.pairing.files().map(|file| file.number).collect();
        for plan in entry.plans() {
            let Some(item) = Item::parse_text(&roadmap.source.text()[plan.span.clone()]) else {
                continue;
            };
            let is_clear = if has_custom_mark(&item) {
                false
            } else if plan.is_ticked {
                !tells_of_work_left(item.text)
            } else {
                let description = item.text.split_once(' ').map_or("", |(_, after_name)| after_name);
                plan.is_struck || (on_disk.contains(&plan.number) && is_description(description))
            };
            if !is_clear && !is_placeholder(item.text) {
                return Some(roadmap.source.line_of(plan.span.start));
            }
        }
        None
    }
}

fn has_comment(roadmap: &Roadmap, line: &Line) -> bool {
    line.block != Block::Code && roadmap.source.text()[line.range_of(line.text)].contains("<!--")
}

fn has_custom_mark(item: &Item) -> bool {
    item.is_unticked() && item.mark.is_some_and(|mark| !mark.trim().is_empty())
}

/// Recognises the template's `TBD (run /gsd-plan-phase 2)` or `02-01: TBD`, which the plans on disk have replaced.
fn is_placeholder(text: &str) -> bool {
    let after_number = text.trim_start_matches(|c: char| !c.is_alphabetic());
    words::strip_phrase(after_number, "tbd").is_some_and(|rest| rest.is_empty() || words::says(rest, &["plan phase"]))
}

/// Tells whether the line that declares a phase says more than its name, its description and its stage.
fn has_remark(entry: &EntryLine, line: &Line, header: Option<&Line>) -> bool {
    if let Some(header) = header {
        return entry.unread_status.is_some() || has_remark_in_row(entry, &Row::split(*line), &Row::split(*header));
    }
    let text = match (line.heading(), Item::parse(*line)) {
        (Some((_, text)), _) => text,
        (_, Some(item)) if !has_custom_mark(&item) => item.text,
        _ => return true,
    };
    !PhaseTitle::parse(text).is_some_and(|title| is_plain_title(&title))
}

fn has_remark_in_row(entry: &EntryLine, row: &Row, header: &Row) -> bool {
    if !PhaseTitle::parse_cell(row.cell(0)).is_some_and(|title| is_plain_title(&title)) {
        return true;
    }
    let status = entry.signals.iter().find(|signal| signal.kind == SignalKind::Cell);
    for (column, cell) in row.cells.iter().enumerate().skip(1) {
        let is_plain = if status.is_some_and(|status| status.span == row.line.range_of(cell)) {
            is_plain_status(cell)
        } else if words::says(header.cell(column), DESCRIPTION_LABELS)
            || words::says(header.cell(column), ONE_LINE_LABELS)
        {
            is_routine_remark(cell) || is_description(cell)
        } else {
            is_routine_remark(cell)
        };
        if !is_plain {
            return true;
        }
    }
    false
}

fn is_plain_status(status: &str) -> bool {
    is_routine_stage(status)
        || (ReportedOutcome::from_status(status) == ReportedOutcome::Succeeded && is_routine_remark(status))
}

fn is_plain_title(title: &PhaseTitle) -> bool {
    if !is_routine_remark(title.lead) || !is_routine_remark(title.parenthesis) || !is_description(title.name) {
        return false;
    }
    // Brackets right after the name speak of the phase, and not of its description.
    let mut rest = title.tail.trim_start_matches(['*', '_', ' ']);
    while let Some((remark, after)) = strip_brackets(rest.trim_start_matches(is_decoration)) {
        if !is_routine_remark(remark) {
            return false;
        }
        rest = after;
    }
    // Words that follow the name with no dash or colon are no description either.
    let separated = rest.trim_start_matches(is_decoration);
    let is_separated = separated.starts_with(words::DASHES) || separated.starts_with(COLONS);
    is_routine_remark(rest) || (is_separated && is_description(rest) && !has_unknown_mark(rest))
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
fn is_routine_remark(text: &str) -> bool {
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
    let pieces = text.split(|c: char| c.is_whitespace() || ",;()*~?".contains(c));
    let is_word = |piece: &&str| !piece.contains(|c: char| c.is_ascii_digit()) && !words::is_among(piece, FILLER);
    is_routine_stage(&pieces.filter(is_word).collect::<Vec<_>>().join(" "))
}

/// Tells whether it reads as what the work is, with no remark on how it stands.
fn is_description(text: &str) -> bool {
    if tells_of_work_left(text) || says_set_off(text, WARNINGS) {
        return false;
    }
    let mut parts = text
        .split(['(', ')', '[', ']', '*', '—', '–', ':'])
        .flat_map(|part| part.split(" - "));
    if parts.any(|part| is_shouted(part.trim()) && !is_routine_remark(part)) {
        return false;
    }
    // What closes it may list things, as `(CSV, OFX)`. Plain words there may be a remark in any language.
    closing_remark(text)
        .is_none_or(|remark| is_routine_remark(remark) || (names_things(remark) && !has_reservation(remark)))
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
    let is_name = |word: &str| {
        word.chars()
            .skip(1)
            .any(|c| c.is_uppercase() || c.is_ascii_digit() || c == '.')
    };
    !remark.contains(['#', '%'])
        && things.all(|thing| thing.split(' ').count() <= 2 && (is_list || thing.split(' ').all(is_name)))
}

/// Tells whether a line after the one that declares a phase still belongs to it.
fn is_below(entry: &EntryLine, declaration: &Line, line: &Line, declarations: &HashSet<usize>) -> bool {
    if declarations.contains(&line.number) || line.text.contains("</details>") || line.text.contains("<details") {
        return false;
    }
    match (entry.form, line.block) {
        (EntryForm::Row { .. }, _) => false,
        (EntryForm::Heading(level), Block::Heading(other)) => other > level,
        (EntryForm::Heading(_), _) => true,
        (EntryForm::Item, Block::Blank) => true,
        (EntryForm::Item, Block::Text) if line.number == declaration.number + 1 => true,
        (EntryForm::Item, _) => indentation(line.text) > indentation(declaration.text),
    }
}

/// Returns the first of the lines below a phase that is no part of its description. Its plans are judged with their files.
fn first_note(roadmap: &Roadmap, entry: &EntryLine, below: &[Line], plan_lines: &HashSet<usize>) -> Option<usize> {
    // With no `Goal`, what stands right below a heading is its description.
    let has_goal = below
        .iter()
        .any(|line| Labelled::parse(line.text).is_some_and(|pair| pair.is("goal")));
    let mut awaits_text = entry.is_heading() && !has_goal;
    let mut is_in_description = awaits_text;
    let mut previous = "";
    let mut is_past_rule = false;
    for line in below {
        let text = line.text.trim();
        let is_wrapped = previous.len() >= SHORTEST_WRAPPED && !previous.ends_with(['.', ')']);
        previous = text;
        if has_comment(roadmap, line) {
            return Some(line.number);
        }
        is_past_rule |= line.block == Block::Rule;
        // After a rule comes the file's footer, in which only a box can be the phase's.
        if !line.is_prose() || text.is_empty() || (is_past_rule && !has_open_box(text)) {
            continue;
        }
        let item = Item::parse(*line);
        let start = words::skip_symbols(text);
        let label = Labelled::parse(text);
        let is_label = label.is_some() || line.heading().is_some() || text.starts_with("**");
        let is_plain = if plan_lines.contains(&line.number) {
            is_in_description = false;
            true
        } else if let Some(item) = item.filter(|item| item.mark.is_some()) {
            is_placeholder(item.text) || (item.is_ticked() && !tells_of_work_left(item.text))
        } else if text.starts_with('>') || has_open_box(text) {
            false
        } else if let Some(status) = label.filter(|pair| pair.is("status")) {
            is_plain_status(status.value)
        } else if words::strip_phrase(start, "wave").is_some() {
            // GSD writes `Wave 2 (blocked on Wave 1 completion)`.
            words::says(text, &["blocked on wave"]) || !tells_of_work_left(text)
        } else if is_label && words::strip_any(start, ONE_LINE_LABELS).is_some() {
            is_in_description = false;
            label.is_none_or(|pair| {
                is_routine_remark(pair.value) || !(pair.is("plans") || tells_of_work_left(pair.value))
            })
        } else if is_label && words::strip_any(start, DESCRIPTION_LABELS).is_some() {
            is_in_description = true;
            awaits_text = label.is_none_or(|pair| pair.value.is_empty());
            if tells_of_work_left(text) {
                return Some(line.number);
            }
            continue;
        } else if label.is_some()
            && is_routine_remark(text)
            && PhaseProgress::from_text(text) == Some(PhaseProgress::Done)
        {
            // `Completed: 2026-01-09` is a stage and a date.
            true
        } else {
            let is_listed = item.is_some() || text.starts_with('|') || indentation(line.text) > 0;
            let belongs = is_wrapped || (is_in_description && (is_listed || awaits_text));
            belongs && !tells_of_work_left(text) && words::strip_any(start, WARNINGS).is_none()
        };
        if !is_plain {
            return Some(line.number);
        }
        awaits_text = false;
    }
    None
}
