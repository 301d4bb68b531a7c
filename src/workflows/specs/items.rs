//! The work of a spec folder: its features, each with its tasks.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::feature::{DOCUMENTS, Feature, SpecFolder};
use super::other_lists::OtherTaskFile;
use super::task::{SpecTask, TaskCheckbox, TaskList, TaskNumbering, TaskOutline};
use crate::claims::ClaimSource;
use crate::disk::reader::Case;
use crate::disk::{Files, relative_to};
use crate::text::item::{Item, indentation};
use crate::text::markdown::{Block, Markdown};
use crate::text::words::{number, range_in, skip_symbols};
use crate::work::{DoneCount, WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};

const SOME_UNREAD: &str = "some tasks are in a form that is not read";
const OUTSIDE_TASKS_FILE: &str = "some tasks lie outside tasks.md";

/// `folder` is the target. `compared_files` are those of its revision, if the list is for a comparison.
pub fn list(
    specs: &SpecFolder,
    folder: &Path,
    numbering: TaskNumbering,
    compared_files: Option<&dyn Files>,
) -> WorkList {
    let mut list = WorkList::default();
    for feature in &specs.features {
        let mut item = match &feature.tasks {
            Some(tasks) => feature_item(&feature.name, tasks, compared_files.is_some()),
            None => feature_without_tasks(feature),
        };
        if compared_files.is_none() {
            item = with_tasks_elsewhere(item, &feature.other_task_files);
        }
        let group = feature.path.parent().filter(|group| *group != folder);
        item.group = group.map(|group| relative_to(folder, group));
        list.items.push(item);
    }
    let archived = specs.archived.len();
    list.remark_on_archive(archived, "feature");
    if !list.items.is_empty() || archived > 0 {
        list.unit = Some(WorkUnit::Tasks);
    }
    if let Some(files) = compared_files {
        list.items.extend(archived_features(specs, files, numbering));
        list.document_names = DOCUMENTS;
        let mut parents = folder.ancestors().skip(1);
        let project = parents.find(|path| !path.ends_with(".kiro") && !path.ends_with(".specify"));
        list.project = project.unwrap_or(folder).to_owned();
    }
    list
}

/// Prefers the feature in `active_directory` if that is open, and else the open feature with the highest number.
pub fn prefer_active_or_newest(list: &mut WorkList, specs: &SpecFolder, active_directory: Option<&Path>) {
    let features = specs.features.iter().zip(&mut list.items);
    let open = features.filter(|(_, item)| item.is_open());
    let best = open.max_by_key(|(feature, _)| {
        let number = number(&feature.name).map(|(number, _)| number);
        // An absolute path may be that of another machine.
        let has_active_name = active_directory.is_some_and(|active| active.ends_with(&feature.name));
        (active_directory == Some(&*feature.path), has_active_name, number)
    });
    if let Some((_, item)) = best {
        item.is_preferred = true;
    }
}

/// Adds the tasks of `files` as unread. The feature is unread itself unless tasks.md has work left.
fn with_tasks_elsewhere(mut feature: WorkItem, files: &[OtherTaskFile]) -> WorkItem {
    let Some(first) = files.first() else { return feature };
    for (id, _) in files.iter().flat_map(|file| &file.tasks) {
        feature.parts.push(WorkItem::unread(id, OUTSIDE_TASKS_FILE));
    }
    if feature.has_open_part() || feature.state == WorkState::Unread {
        return feature;
    }
    let location = WorkLocation::line(&*first.path, first.tasks[0].1);
    feature.marked_unread(OUTSIDE_TASKS_FILE, Some(location))
}

fn feature_without_tasks(feature: &Feature) -> WorkItem {
    let item = if feature.has_unreadable_tasks {
        WorkItem::unread(&feature.name, "its tasks.md cannot be read")
    } else {
        WorkItem::without_tasks(&feature.name)
    };
    match &feature.latest_document {
        Some(document) => item.at(WorkLocation::line(&**document, 1)),
        None => item.at(WorkLocation::directory(&feature.path)),
    }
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
    let path: Arc<Path> = list.source.path().into();
    let mut parts = Vec::with_capacity(list.tasks.len());
    for task in &list.tasks {
        let is_waived = list.is_waived(task);
        let mut item = WorkItem::new(list.id(task), list.sentence(task), task_state(list, task, is_waived));
        let line = list.source.line_of(task.checkbox_span.start);
        item.location = Some(WorkLocation::line(Arc::clone(&path), line));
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
    for task in &list.unread {
        let text = list.source.text();
        let item = WorkItem::unread(&text[task.id.clone().unwrap_or_default()], SOME_UNREAD);
        parts.push(item.at(WorkLocation::line(
            Arc::clone(&path),
            list.source.line_of(task.line.start),
        )));
    }
    if is_compared {
        parts.extend(ticked_without_id(feature, list));
    }

    let mut item = WorkItem::with_parts(feature, "", parts).at(WorkLocation::line(path, 1));
    if !list.tasks.is_empty() && DoneCount::new(&item.parts).total == 0 {
        item.state = WorkState::Dropped;
    }
    if list.source.is_blank() {
        return item.noted("has no tasks yet", None);
    }
    if !item.has_open_part()
        && let Some(cause) = why_unread(list)
    {
        return item.marked_unread(cause, None);
    }
    item
}

/// Says why the file may hold tasks that were not read.
fn why_unread(list: &TaskList) -> Option<&'static str> {
    if list.has_conflict {
        Some("its tasks.md has a merge conflict")
    } else if list.hiding_block.is_some() {
        Some("a fence or comment in its tasks.md never closes")
    } else if list.tasks.is_empty() {
        Some("no task with a box and an id was found")
    } else if !list.unread.is_empty() {
        Some(SOME_UNREAD)
    } else {
        None
    }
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
