//! The tasks that are ticked, each with its line and its body.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::feature::Specs;
use super::folder::FeatureDirectory;
use super::task::TaskList;
use super::task_id::Numbering;
use crate::claims::{Finished, Item, Text};
use crate::disk::Files;
use crate::disk::reader::Case;
use crate::text::item::{self, indentation};
use crate::text::markdown::{Block, Markdown};
use crate::text::words::{range_in, skip_symbols};

/// `folder` is the target: `specs`, or that of a dot directory.
pub fn finished(specs: &Specs, files: &dyn Files, folder: &Path, numbering: Numbering) -> Finished {
    let mut items = Vec::new();
    for feature in &specs.features {
        items.extend(feature.tasks.iter().flat_map(|list| ticked(&feature.name, list)));
    }
    for directory in &specs.archived {
        let list = archived_tasks(files, directory, numbering);
        let archived = list.iter().flat_map(|list| ticked(&directory.name, list));
        items.extend(archived.map(|item| Item {
            text: Text::Nowhere,
            ..item
        }));
    }
    let project = folder
        .ancestors()
        .skip(1)
        .find(|above| !above.ends_with(".kiro") && !above.ends_with(".specify"));
    Finished {
        project: project.unwrap_or(folder).to_owned(),
        items,
    }
}

fn archived_tasks(files: &dyn Files, directory: &FeatureDirectory, numbering: Numbering) -> Option<TaskList> {
    let source = Arc::new(
        files
            .source(&directory.listing.find("tasks.md", Case::Any)?.path)
            .ok()?,
    );
    Some(TaskList::parse(&source, &Markdown::parse(&source), numbering))
}

fn ticked(feature: &str, list: &TaskList) -> Vec<Item> {
    let text = list.source.text();
    let item = |identities, text| Item {
        identities,
        document: list.source.path().to_owned(),
        source: Some(Arc::clone(&list.source)),
        text,
    };
    let mut items = Vec::new();
    for task in list.tasks.iter().filter(|task| task.is_done()) {
        let (line, body): (&str, Vec<&str>) = (list.text(task), list.body(task).collect());
        // Its words identify it too, so that renumbering does not make it new.
        let identities = vec![
            format!("{feature}/{}/{}", task.list_number, list.id(task)),
            format!("{feature}/{line}\n{}", body.join("\n")),
        ];
        let claims = Text::Task {
            line: range_in(text, line),
            body: body.iter().map(|line| range_in(text, line)).collect(),
            has_steps: list.numbering == Numbering::Kiro,
        };
        items.push(item(
            identities,
            if list.is_waived(task) { Text::Nowhere } else { claims },
        ));
    }
    for Unnumbered { line, body } in ticked_without_id(list) {
        let identities = vec![format!("{feature}/{}", &text[line.clone()])];
        items.push(item(
            identities,
            Text::Task {
                line,
                body,
                has_steps: list.numbering == Numbering::Kiro,
            },
        ));
    }
    items
}

struct Unnumbered {
    line: Range<usize>,
    body: Vec<Range<usize>>,
}

/// The other rules take such an item for no task, since nothing can refer to it.
fn ticked_without_id(list: &TaskList) -> Vec<Unnumbered> {
    let bodies = list.tasks.iter().flat_map(|task| list.body(task));
    let in_a_task: HashSet<usize> = bodies.map(|line| range_in(list.source.text(), line).start).collect();
    let (mut found, mut is_open) = (Vec::<Unnumbered>::new(), false);
    for line in Markdown::parse(&list.source)
        .prose()
        .filter(|line| line.block != Block::Blank)
    {
        let content = line.range_of(line.text.trim());
        if let Some(item) = item::Item::parse(line).filter(|item| item.mark.is_some()) {
            let has_id = list.numbering.split(skip_symbols(item.text)).is_some();
            is_open = item.is_ticked() && !has_id && !in_a_task.contains(&content.start);
            found.extend(is_open.then(|| Unnumbered {
                line: line.range_of(item.text),
                body: Vec::new(),
            }));
        } else {
            is_open &= indentation(line.text) > 0;
            if let Some(task) = found.last_mut().filter(|_| is_open) {
                task.body.push(content);
            }
        }
    }
    found
}
