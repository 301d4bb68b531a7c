//! The work of a spec folder: its features, each with its tasks.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::feature::SpecFolder;
use super::task::{SpecTask, TaskCheckbox, TaskList, TaskNumbering, TaskOutline};
use crate::claims::ClaimSource;
use crate::disk::Files;
use crate::disk::reader::Case;
use crate::text::item::{Item, indentation};
use crate::text::markdown::{Block, Markdown};
use crate::text::words::{range_in, skip_symbols};
use crate::work::{DoneCount, WorkItem, WorkList, WorkState, WorkUnit};

/// `folder` is the target. `compared_files` are those of its revision, if the list is for a comparison.
pub fn list(
    specs: &SpecFolder,
    folder: &Path,
    numbering: TaskNumbering,
    compared_files: Option<&dyn Files>,
) -> WorkList {
    let mut list = WorkList::default();
    for feature in &specs.features {
        let Some(tasks) = &feature.tasks else {
            list.items.push(WorkItem::new(&feature.name, "", WorkState::Todo));
            continue;
        };
        if !tasks.tasks.is_empty() {
            list.unit = Some(WorkUnit::Tasks);
        }
        list.items
            .push(feature_item(&feature.name, tasks, compared_files.is_some()));
    }
    if let Some(files) = compared_files {
        list.items.extend(archived_features(specs, files, numbering));
        let mut parents = folder.ancestors().skip(1);
        let project = parents.find(|path| !path.ends_with(".kiro") && !path.ends_with(".specify"));
        list.project = project.unwrap_or(folder).to_owned();
    }
    list
}

/// An archived feature claims nothing. It is listed so that bringing it back does not make its tasks new.
fn archived_features(specs: &SpecFolder, files: &dyn Files, numbering: TaskNumbering) -> Vec<WorkItem> {
    let mut features = Vec::new();
    for directory in &specs.archived {
        let Some(file) = directory.listing.find("tasks.md", Case::Any) else {
            continue;
        };
        let Ok(source) = files.source(&file.path).map(Arc::new) else {
            continue;
        };
        let tasks = TaskList::parse(&source, &Markdown::parse(&source), numbering);
        let mut feature = feature_item(&directory.name, &tasks, true);
        feature.is_counted = false;
        for task in &mut feature.parts {
            task.claims = None;
        }
        features.push(feature);
    }
    features
}

fn feature_item(feature: &str, list: &TaskList, is_compared: bool) -> WorkItem {
    let outline = TaskOutline::new(list);
    let parents_are_headings = uses_parents_as_headings(&outline);
    let mut parts = Vec::with_capacity(list.tasks.len());
    for task in &list.tasks {
        let is_waived = list.is_waived(task);
        let mut item = WorkItem::new(list.id(task), list.text(task), task_state(list, task, is_waived));
        item.is_counted = !(parents_are_headings && outline.is_parent(task));
        if is_compared && task.is_done() {
            let body: Vec<&str> = list.body(task).collect();
            // Its words are a key too, so that renumbering does not make it new.
            item.finished_keys = vec![
                format!("{feature}/{}/{}", task.list_number, item.id),
                format!("{feature}/{}\n{}", item.name, body.join("\n")),
            ];
            if !is_waived {
                let text = list.source.text();
                let body = body.iter().map(|line| range_in(text, line)).collect();
                item.claims = Some(task_claims(list, range_in(text, list.text(task)), body));
            }
        }
        parts.push(item);
    }
    if is_compared {
        parts.extend(ticked_without_id(feature, list));
    }

    let mut item = WorkItem::with_parts(feature, "", parts);
    if !list.tasks.is_empty() && DoneCount::new(&item.parts).total == 0 {
        item.state = WorkState::Dropped;
    }
    item
}

/// Returns whether the file ticks no parent, not even one whose subtasks are all done.
fn uses_parents_as_headings(outline: &TaskOutline) -> bool {
    let is_due = |task| outline.is_parent(task) && !outline.is_repeated(task) && outline.is_all_done_below(task);
    !outline.ticks_parents() && outline.list.tasks.iter().any(is_due)
}

fn task_state(list: &TaskList, task: &SpecTask, is_waived: bool) -> WorkState {
    match task.checkbox {
        TaskCheckbox::Ticked if is_waived && list.is_dropped(task) => WorkState::Dropped,
        TaskCheckbox::Ticked => WorkState::Done,
        _ if is_waived || task.is_starred => WorkState::Dropped,
        TaskCheckbox::Started | TaskCheckbox::Other => WorkState::Active,
        TaskCheckbox::Empty => WorkState::Todo,
    }
}

fn task_claims(list: &TaskList, line: Range<usize>, body: Vec<Range<usize>>) -> ClaimSource {
    let has_steps = list.numbering == TaskNumbering::Kiro;
    ClaimSource::Task {
        source: Arc::clone(&list.source),
        line,
        body,
        has_steps,
    }
}

/// A ticked box without an id may name files too. The rules take it for no task, since nothing can refer to it.
fn ticked_without_id(feature: &str, list: &TaskList) -> Vec<WorkItem> {
    let body_lines = list.tasks.iter().flat_map(|task| list.body(task));
    let text = list.source.text();
    let starts_in_tasks: HashSet<usize> = body_lines.map(|line| range_in(text, line).start).collect();
    let mut items: Vec<WorkItem> = Vec::new();
    let mut is_below_last_item = false;
    let markdown = Markdown::parse(&list.source);
    for line in markdown.prose().filter(|line| line.block != Block::Blank) {
        let content = line.range_of(line.text.trim());
        if let Some(checkbox) = Item::parse(line).filter(|item| item.mark.is_some()) {
            let has_id = list.numbering.split(skip_symbols(checkbox.text)).is_some();
            is_below_last_item = checkbox.is_ticked() && !has_id && !starts_in_tasks.contains(&content.start);
            if is_below_last_item {
                let claims = task_claims(list, line.range_of(checkbox.text), Vec::new());
                items.push(WorkItem::finished(format!("{feature}/{}", checkbox.text), Some(claims)));
            }
        } else if indentation(line.text) == 0 {
            is_below_last_item = false;
        } else if is_below_last_item
            && let Some(item) = items.last_mut()
            && let Some(ClaimSource::Task { body, .. }) = &mut item.claims
        {
            body.push(content);
        }
    }
    items
}
