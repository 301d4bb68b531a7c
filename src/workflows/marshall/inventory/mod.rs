//! Learns which lessons are live, from the store on disk or from a command.

mod command;
pub mod listing;
mod store;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::lesson_id::LessonId;
use crate::disk::{Files, ReadError};
use crate::report::Failure;
use crate::report::text::{counted, shortened};
use command::InventoryCommandError;

pub use store::Retirement;

/// Where the live lessons are listed: in the store on disk, or by a shell command.
pub enum InventorySource<'a> {
    Store { files: &'a dyn Files, directory: &'a Path },
    Command { line: &'a str, directory: &'a Path },
}

/// The lessons that are live, and what became of the cited ones that are not.
#[derive(Default)]
pub struct LessonInventory {
    live: HashSet<LessonId>,
    retirements: HashMap<LessonId, Retirement>,
    /// These lesson files could not be read. Each is reported, and taken to be live under its file name.
    pub unreadable: Vec<(PathBuf, ReadError)>,
}

impl LessonInventory {
    /// An inventory that is unavailable is an error if anything is `cited`, and a warning otherwise.
    pub fn load(
        source: InventorySource,
        cited: &HashSet<&LessonId>,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Failure> {
        let cause = match source {
            InventorySource::Store { files, directory } => match store::read(files, directory) {
                Ok(store) => return Self::from_store(store, cited, warnings),
                Err(cause) => format!("cannot read lessons-learned: {cause}"),
            },
            InventorySource::Command { line, directory } => match command::live_ids(line, directory) {
                Ok(ids) => {
                    let live = well_formed(&ids, warnings)?;
                    return Ok(Self {
                        live,
                        ..Self::default()
                    });
                }
                Err(cause @ InventoryCommandError::Interrupted) => return Err(unavailable(&cause.to_string())),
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

    fn from_store(
        store: store::LessonStore,
        cited: &HashSet<&LessonId>,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Failure> {
        let live = well_formed(&store.live_ids, warnings)?;
        let mut retirements = HashMap::new();
        for &id in cited {
            if !live.contains(id)
                && let Some(retirement) = store.retirement(id)
            {
                retirements.insert(id.clone(), retirement);
            }
        }
        Ok(Self {
            live,
            retirements,
            unreadable: store.unreadable,
        })
    }

    pub fn is_live(&self, lesson: &LessonId) -> bool {
        self.live.contains(lesson)
    }

    /// Returns what became of a cited lesson that is not live, if the store says.
    pub fn retirement(&self, lesson: &LessonId) -> Option<&Retirement> {
        self.retirements.get(lesson)
    }
}

fn unavailable(cause: &str) -> Failure {
    let message = format!("cited lessons cannot be checked: {cause}");
    Failure::new("lesson_inventory_unavailable", message)
}

/// If no id has the shape that we search tasks for, the workflow has changed it and a clean scan would mean nothing.
fn well_formed(ids: &[String], warnings: &mut Vec<String>) -> Result<HashSet<LessonId>, Failure> {
    let live: HashSet<LessonId> = ids.iter().filter_map(|id| LessonId::new(id)).collect();
    match ids.first() {
        None => warnings.push("there are no live lessons, so any lesson that a task cites is a phantom".to_owned()),
        Some(example) if live.is_empty() => {
            let count = counted(ids.len(), "live lesson");
            let example = shortened(example);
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
