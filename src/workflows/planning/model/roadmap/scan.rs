//! Finds the lines that declare phases. A mention in prose declares nothing.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::line::{EntryForm, EntryLine, PlanItem, SignalKind};
use super::outline::MilestoneScopes;
use super::row::entry_rows;
use super::title::PhaseTitle;
use crate::text::item::Item;
use crate::text::labels::Labelled;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::table::tables_across_blank_lines;
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::{PhaseId, requirement_ids};
use crate::workflows::planning::model::status::PhaseProgress;

/// Every heading, list item and table row that declares a phase, in file order.
pub fn entry_lines(markdown: &Markdown) -> Vec<EntryLine> {
    let scopes = MilestoneScopes::read(markdown);
    let mut entries: Vec<EntryLine> = Vec::new();
    let mut open_heading = None;
    let mut latest: HashMap<PhaseId, usize> = HashMap::new();
    let mut listed_plans = HashSet::new();
    for line in markdown.prose() {
        if line.heading().is_some() {
            let entry = heading(&line, &scopes);
            open_heading = entry.is_some().then_some(entries.len());
            entries.extend(entry);
        } else if let Some(entry) = item(&line, &scopes) {
            entries.push(entry);
        } else if let Some((phase, mut plan)) = Item::parse(line).as_ref().and_then(PlanItem::parse) {
            if let Some(owner) = phase.map_or(open_heading, |phase| latest.get(&phase).copied()) {
                let is_listed = !listed_plans.insert((owner, plan.number));
                plan.is_stray_copy = is_listed && open_heading.is_some_and(|heading| heading != owner);
                entries[owner].plans.push(plan);
            }
        } else if line.block == Block::Rule || line.text.contains("</details>") {
            open_heading = None;
        } else if let (Some(heading), Some(labelled)) = (open_heading, Labelled::parse(line.text)) {
            read_detail(&mut entries[heading], &line, labelled);
        }
        if let Some(entry) = entries.last().filter(|entry| entry.line == line.number) {
            latest.insert(entry.id.clone(), entries.len() - 1);
        }
    }
    for table in tables_across_blank_lines(markdown) {
        entries.extend(entry_rows(&table, &scopes));
    }
    entries.sort_by_key(|entry| entry.line);
    entries
}

/// Returns the live headings and boxes that give a phase an id which is no number, as `Phase B: Sync` does.
pub fn unread_ids(markdown: &Markdown, entries: &[EntryLine]) -> Vec<Spanned<String>> {
    let scopes = LazyCell::new(|| MilestoneScopes::read(markdown));
    let mut ids = Vec::new();
    let mut seen = HashSet::new();
    for line in markdown.prose() {
        let checkbox = || Some(Item::parse(line).filter(|item| item.mark.is_some())?.text);
        let text = line.heading().map(|(_, text)| text).or_else(checkbox);
        let Some(id) = text.and_then(id_in_capitals) else {
            continue;
        };
        let is_read = entries.binary_search_by_key(&line.number, |entry| entry.line).is_ok();
        if !is_read && !scopes.scope_of(line.number).is_history && seen.insert(id) {
            ids.push(Spanned::new(id.to_owned(), line.range_of(id)));
        }
    }
    ids
}

/// The capitals tell an id from the word in `Phase Details:`.
fn id_in_capitals(text: &str) -> Option<&str> {
    let (id, _) = words::strip_phrase(words::skip_symbols(text), "phase")?.split_once(':')?;
    let id = id.trim_matches([' ', '*']);
    let is_in_id = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '-' || c == '.';
    (id.starts_with(|c: char| c.is_ascii_uppercase()) && id.chars().all(is_in_id)).then_some(id)
}

fn heading(line: &Line, scopes: &MilestoneScopes) -> Option<EntryLine> {
    let (level, text) = line.heading().filter(|(level, _)| (2..=4).contains(level))?;
    let title = PhaseTitle::parse(text)?;
    let mut entry = EntryLine::new(EntryForm::Heading(level), line, &title, scopes.scope_of(line.number));
    entry.signal(SignalKind::Mark, PhaseProgress::from_marks(text), line.range_of(text));
    for remark in [title.parenthesis, title.tail.trim()]
        .into_iter()
        .filter(|remark| PhaseProgress::first_word(remark).is_some())
    {
        entry.signal(
            SignalKind::Remark,
            PhaseProgress::from_text(remark),
            line.range_of(remark),
        );
    }
    Some(entry)
}

fn item(line: &Line, scopes: &MilestoneScopes) -> Option<EntryLine> {
    let Block::Item(_) = line.block else { return None };
    let (_, text) = line
        .text
        .trim()
        .split_once([' ', '\t'])
        .filter(|(bullet, _)| !bullet.starts_with('>'))?;
    let text = text.trim_start();
    let checkbox = PhaseProgress::strip_checkbox(text);
    let title = PhaseTitle::parse(checkbox.map_or(text, |(_, rest)| rest))?;
    // A box with a mark of the writer's own, such as `[-]`, still makes an entry.
    let has_box = checkbox.is_some() || Item::parse(*line).is_some_and(|item| item.mark.is_some());
    if !has_box && !title.is_bold() {
        return None;
    }
    let mut entry = EntryLine::new(EntryForm::Item, line, &title, scopes.scope_of(line.number));
    match checkbox {
        Some((progress, rest)) => entry.signal(
            SignalKind::Checkbox,
            Some(progress),
            line.range_of(words::before(text, rest)),
        ),
        None => entry.signal(SignalKind::Mark, PhaseProgress::from_marks(text), line.range_of(text)),
    }
    Some(entry)
}

/// Reads a labelled line under a phase's heading.
fn read_detail(entry: &mut EntryLine, line: &Line, labelled: Labelled) {
    let value = labelled.value;
    if labelled.is("status") && entry.signals.iter().all(|signal| signal.kind != SignalKind::StatusLine) {
        entry.signal(
            SignalKind::StatusLine,
            PhaseProgress::from_text(value),
            line.range_of(value),
        );
    } else if labelled.is("depends on") {
        entry
            .depends_on
            .extend(PhaseId::mentions(value).map(|(id, spelling)| Spanned::new(id, line.range_of(spelling))));
    } else if labelled.is("requirements") {
        entry
            .requirements
            .extend(requirement_ids(&words::without_parentheses(value)).map(str::to_owned));
    } else if labelled.is("plans") {
        entry.read_plan_count(line, value);
        let is_bare_count = words::number(value).is_some_and(|(_, rest)| [" plan", " plans"].contains(&rest));
        if is_bare_count || value == "TBD" {
            entry.plan_total = Some(line.range_of(value));
        }
    }
}
