//! The lessons that are live, from the store on disk or from a command.

mod command;
pub mod listing;
mod store;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::lesson_id::LessonId;
use crate::disk::{Files, ReadError};
use crate::report::Failure;
use crate::report::text::{counted, shortened};
use command::CommandError;

pub use store::Fate;

pub enum Origin<'a> {
    Store { files: &'a dyn Files, directory: &'a Path },
    Command { line: &'a str, directory: &'a Path },
}

#[derive(Default)]
pub struct Inventory {
    live: HashSet<LessonId>,
    fates: HashMap<LessonId, Fate>,
    /// Lesson files that could not be read. Each is reported, and taken to be live under its file name.
    pub unreadable: Vec<(PathBuf, ReadError)>,
}

impl Inventory {
    /// An inventory that is unavailable is an error if anything is `cited`, and a warning otherwise.
    pub fn load(origin: Origin, cited: &HashSet<&LessonId>, warnings: &mut Vec<String>) -> Result<Self, Failure> {
        let cause = match origin {
            Origin::Store { files, directory } => match store::read(files, directory) {
                Ok(store) => return Self::of_store(store, cited, warnings),
                Err(cause) => format!("cannot read lessons-learned: {cause}"),
            },
            Origin::Command { line, directory } => match command::live_ids(line, directory) {
                Ok(ids) => {
                    return Ok(Self {
                        live: well_formed(&ids, warnings)?,
                        ..Self::default()
                    });
                }
                Err(cause @ CommandError::Interrupted) => return Err(unavailable(&cause.to_string())),
                Err(cause) => cause.to_string(),
            },
        };
        if !cited.is_empty() {
            return Err(unavailable(&cause));
        }
        warnings.push(format!(
            "the lesson inventory is unavailable, but no task cites a lesson: {cause}"
        ));
        Ok(Self::default())
    }

    fn of_store(store: store::Store, cited: &HashSet<&LessonId>, warnings: &mut Vec<String>) -> Result<Self, Failure> {
        let live = well_formed(&store.live_ids, warnings)?;
        let missing = cited.iter().filter(|id| !live.contains(id));
        let fates = missing.filter_map(|&id| Some((id.clone(), store.fate(id)?))).collect();
        Ok(Self {
            live,
            fates,
            unreadable: store.unreadable,
        })
    }

    pub fn is_live(&self, lesson: &LessonId) -> bool {
        self.live.contains(lesson)
    }

    /// What became of a cited lesson that is not live, if the store says.
    pub fn fate(&self, lesson: &LessonId) -> Option<&Fate> {
        self.fates.get(lesson)
    }
}

fn unavailable(cause: &str) -> Failure {
    Failure::new(
        "lesson_inventory_unavailable",
        format!("cited lessons cannot be checked: {cause}"),
    )
}

/// If no id has the shape that we search tasks for, the workflow has changed it and a clean scan would mean nothing.
fn well_formed(ids: &[String], warnings: &mut Vec<String>) -> Result<HashSet<LessonId>, Failure> {
    let live: HashSet<LessonId> = ids.iter().filter_map(|id| LessonId::new(id)).collect();
    match ids.first() {
        None => warnings.push("there are no live lessons, so any lesson that a task cites is a phantom".to_owned()),
        Some(example) if live.is_empty() => {
            let (count, example) = (counted(ids.len(), "live lesson"), shortened(example));
            let message = format!(
                "the inventory has {count}, such as `{example}`, and no id of the form YYYY-MM-DD-HH-NNN; citations of \
                 them would go unseen"
            );
            return Err(Failure::new("lesson_regex_anchored_to_drifted_inventory", message));
        }
        Some(_) => {}
    }
    Ok(live)
}
