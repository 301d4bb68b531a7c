//! The work of an `openspec` directory: its changes, each with its tasks.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::archiving::newly_archived;
use super::load::{OpenSpec, OpenSpecReader, TasksFile, change_name};
use super::tasks::{self, ChangeTask};
use crate::claims::ClaimSource;
use crate::contract::{RevisionPair, TargetContext};
use crate::disk::{Source, file_name};
use crate::text::markdown::Markdown;
use crate::text::waiver::Waiver;
use crate::work::{DoneCount, WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};

pub fn list(model: &OpenSpec, context: &TargetContext, pair: Option<RevisionPair<OpenSpec>>) -> WorkList {
    let is_compared = pair.is_some();
    let changes = model.changes.par_iter();
    let items = changes.map(|change| change_item(&change.path, &change.tasks, is_compared));
    let mut list = WorkList {
        unit: Some(WorkUnit::Tasks),
        items: items.collect(),
        project: context.path.parent().unwrap_or(context.path).to_owned(),
        ..WorkList::default()
    };
    list.remark_on_archive(model.archived.len(), "change");
    let Some(pair) = pair else {
        list.prefer_last_committed(context.path);
        return list;
    };
    list.document_names = &["proposal.md", "design.md", "tasks.md"];
    // Many changes are first committed in the archive, so their claims are new there.
    let reader = OpenSpecReader::new(pair.files, context.purpose);
    for path in newly_archived(model, pair.other) {
        let mut item = change_item(path, &reader.tasks(&reader.list(path)), true);
        item.is_counted = false;
        list.items.push(item);
    }
    list
}

fn change_item(directory: &Path, file: &TasksFile, is_compared: bool) -> WorkItem {
    let id = file_name(directory);
    let source = match file {
        TasksFile::Read(source) if !source.is_blank() => source,
        TasksFile::Unreadable => {
            return WorkItem::unread(id, "its tasks.md cannot be read").at(WorkLocation::directory(directory));
        }
        _ => return WorkItem::without_tasks(id).at(WorkLocation::directory(directory)),
    };
    let markdown = Markdown::parse(source);
    let path: Arc<Path> = source.path().into();
    let change = change_name(directory);
    let mut parts = Vec::new();
    for task in tasks::parse(&markdown) {
        let location = WorkLocation::line(Arc::clone(&path), task.line);
        let mut part = task_item(task, source, &change, is_compared).at(location);
        // Messages name a task by its id, so its place in the file stands in for one.
        if part.id.is_empty() {
            part.id = format!("#{}", parts.len() + 1);
        }
        parts.push(part);
    }
    let mut item = WorkItem::with_parts(id, "", parts).at(WorkLocation::line(path, 1));
    if !item.parts.is_empty() && DoneCount::new(&item.parts).total == 0 {
        item.state = WorkState::Dropped;
    }
    if !item.has_open_part()
        && let Some(cause) = why_unread(&markdown, &item)
    {
        return item.marked_unread(cause, None);
    }
    item
}

/// Says why the file may hold tasks that were not read.
fn why_unread(markdown: &Markdown, item: &WorkItem) -> Option<&'static str> {
    if markdown.conflict_line().is_some() {
        Some("its tasks.md has a merge conflict")
    } else if markdown.unclosed().is_some() {
        Some("a fence or comment in its tasks.md never closes")
    } else if item.parts.is_empty() {
        Some("no task with a box was found")
    } else {
        None
    }
}

fn task_item(task: ChangeTask, source: &Arc<Source>, change: &str, is_compared: bool) -> WorkItem {
    let id = &source.text()[task.id.clone()];
    let words = &source.text()[task.text.clone()];
    let waiver = task.waiver(source);
    let state = match (task.box_state, waiver) {
        (state, None) | (state @ WorkState::Done, Some(Waiver::Optional)) => state,
        (_, Some(_)) => WorkState::Dropped,
    };
    let mut item = WorkItem::new(id, words, state);
    if is_compared && task.box_state == WorkState::Done {
        // Its words are a key too, so that renumbering does not make it new.
        item.finished_keys.push(format!("{change}/{words}"));
        if !id.is_empty() {
            item.finished_keys.push(format!("{change}/{id}"));
        }
        if waiver.is_none() {
            item.claims = Some(ClaimSource::Task {
                source: Arc::clone(source),
                line: task.text,
                body: task.body,
                has_steps: false,
            });
        }
    }
    item
}
