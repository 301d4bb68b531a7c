//! Finds the lines that declare phases. A mention in prose declares nothing.

use std::collections::HashMap;

use super::line::{EntryForm, EntryLine, PlanItem, SignalKind};
use super::outline::MilestoneScopes;
use super::row::entry_rows;
use super::title::PhaseTitle;
use crate::text::item::Item;
use crate::text::labels::Labelled;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::table::tables_across_blank_lines;
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::status::PhaseProgress;

/// Every heading, list item and table row that declares a phase, in file order.
pub fn entry_lines(markdown: &Markdown) -> Vec<EntryLine> {
    let scopes = MilestoneScopes::read(markdown);
    let mut entries: Vec<EntryLine> = Vec::new();
    let mut open_heading = None;
    let mut latest: HashMap<PhaseId, usize> = HashMap::new();
    for line in markdown.prose() {
        if line.heading().is_some() {
            let entry = heading(&line, &scopes);
            open_heading = entry.is_some().then_some(entries.len());
            entries.extend(entry);
        } else if let Some(entry) = item(&line, &scopes) {
            entries.push(entry);
        } else if let Some((phase, plan)) = Item::parse(line).as_ref().and_then(PlanItem::parse) {
            if let Some(owner) = phase.map_or(open_heading, |phase| latest.get(&phase).copied()) {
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
    } else if labelled.is("plans") {
        entry.read_plan_count(line, value);
    }
}
