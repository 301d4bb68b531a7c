//! A plan directory and its task files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::json_file::Unreadable;
use super::layout::{leads_to_file, list_if_present};
use super::lesson_id::LessonId;
use super::plan_id::PlanId;
use super::qgate;
use super::status::{STATUS_FILE, Status};
use super::task::Task;
use crate::disk::{Entry, EntryKind, Files, ReadError};

pub const DEFINING_ARTIFACTS: [&str; 3] = ["request.md", "references.json", "solution_outline.md"];
/// Fewer files than this are not worth handing to another thread.
const TASKS_PER_BATCH: usize = 64;

pub struct Plan {
    pub id: PlanId,
    /// `None` for a lone task file that is labelled with a plan that does not exist.
    pub directory: Option<PathBuf>,
    /// The lessons that were turned into this plan, and now live in its directory.
    pub own_lessons: HashSet<LessonId>,
    /// Only the tasks that cite a lesson or cannot be read, in byte order. The rest are just counted.
    pub notable_tasks: Vec<Task>,
    pub readable_tasks: usize,
    /// This has the name of each task file without `.json`, and whether the task is done.
    pub tasks: Vec<(String, bool)>,
    /// A directory of the plan that could not be listed.
    pub unlisted: Option<(PathBuf, ReadError)>,
    /// Set when the directory lacks what makes it a plan.
    pub remains: Option<Remains>,
}

/// What is left in a directory that has no usable status or no defining artifact.
pub struct Remains {
    pub status: Result<Status, Unreadable>,
    pub has_logs: bool,
    /// It has a file that plan-marshall knows, even an empty one, or any other with content besides the status.
    pub holds_work: bool,
}

impl Plan {
    pub fn load(files: &dyn Files, id: PlanId, directory: PathBuf) -> Self {
        let mut plan = Self::empty(id);
        if let Some(entries) = plan.list(files, &directory) {
            plan.own_lessons = own_lessons(files, &entries);
            let has_tasks = plan.load_tasks(files, &directory.join("tasks"));
            plan.remains = Remains::of(files, &directory, &entries, has_tasks);
        }
        Self {
            directory: Some(directory),
            ..plan
        }
    }

    /// A plan of which only one task, from anywhere, is to be checked.
    pub fn around(files: &dyn Files, task: Task, id: PlanId, directory: Option<PathBuf>) -> Self {
        let mut plan = Self::empty(id);
        let entries = directory.as_deref().and_then(|directory| plan.list(files, directory));
        plan.own_lessons = own_lessons(files, &entries.unwrap_or_default());
        Self {
            directory,
            notable_tasks: vec![task],
            readable_tasks: 1,
            ..plan
        }
    }

    fn empty(id: PlanId) -> Self {
        let (own_lessons, notable_tasks) = (HashSet::new(), Vec::new());
        Self {
            id,
            directory: None,
            own_lessons,
            notable_tasks,
            readable_tasks: 0,
            tasks: Vec::new(),
            unlisted: None,
            remains: None,
        }
    }

    fn list(&mut self, files: &dyn Files, directory: &Path) -> Option<Vec<Entry>> {
        match list_if_present(files, directory) {
            Ok(entries) => Some(entries),
            Err(cause) => {
                self.unlisted = Some((directory.to_owned(), cause));
                None
            }
        }
    }

    /// Returns whether there are any, or may be.
    fn load_tasks(&mut self, files: &dyn Files, directory: &Path) -> bool {
        let Some(mut entries) = self.list(files, directory) else {
            return true;
        };
        entries.retain(|file| Task::is_named_like_one(&file.name()));
        let count = entries.len();
        let tasks = entries
            .into_par_iter()
            .with_min_len(TASKS_PER_BATCH)
            .map(|file| Task::load(files, file.path));
        for task in tasks.collect::<Vec<_>>() {
            self.tasks
                .push((task.name().trim_end_matches(".json").to_owned(), task.is_done));
            if !task.content.as_ref().is_ok_and(Vec::is_empty) {
                self.notable_tasks.push(task);
            }
        }
        self.readable_tasks = count - self.notable_tasks.iter().filter(|task| task.content.is_err()).count();
        count > 0
    }
}

impl Remains {
    /// `None` for a whole plan.
    fn of(files: &dyn Files, directory: &Path, entries: &[Entry], has_tasks: bool) -> Option<Self> {
        let status = Status::load(files, directory);
        let has_artifact = entries
            .iter()
            .any(|entry| DEFINING_ARTIFACTS.contains(&&*entry.name()) && leads_to_file(files, entry));
        if status.is_ok() && has_artifact {
            return None;
        }
        let has_lesson = entries.iter().any(|entry| lesson_named_by(&entry.name()).is_some());
        let holds_work = has_artifact || has_tasks || has_lesson || has_content(files, directory, entries);
        Some(Self {
            status,
            has_logs: has_logs(files, directory),
            holds_work,
        })
    }
}

/// Logs that cannot be listed may be there, and are not to be deleted.
fn has_logs(files: &dyn Files, plan_directory: &Path) -> bool {
    match list_if_present(files, &plan_directory.join("logs")) {
        Ok(logs) => !logs.is_empty(),
        Err(cause) => !matches!(cause, ReadError::BrokenLink),
    }
}

/// What cannot be listed or read may have content. What a scan has filed does not count, since the next would file
/// it again.
fn has_content(files: &dyn Files, plan_directory: &Path, entries: &[Entry]) -> bool {
    let (status, store) = (plan_directory.join(STATUS_FILE), qgate::store_of(plan_directory));
    let mut unseen = entries.to_vec();
    while let Some(entry) = unseen.pop() {
        if entry.kind == EntryKind::Directory {
            let Ok(below) = files.list(&entry.path) else {
                return true;
            };
            unseen.extend(below);
            continue;
        }
        let is_content = match files.bytes(&entry.path) {
            _ if entry.path == status => false,
            Ok(bytes) if entry.path == store => !String::from_utf8_lossy(&bytes).lines().all(qgate::is_as_filed),
            Ok(bytes) => !bytes.trim_ascii().is_empty(),
            Err(cause) => !matches!(cause, ReadError::BrokenLink),
        };
        if is_content {
            return true;
        }
    }
    false
}

fn own_lessons(files: &dyn Files, entries: &[Entry]) -> HashSet<LessonId> {
    let named = |entry: &Entry| LessonId::new(lesson_named_by(&entry.name())?).filter(|_| leads_to_file(files, entry));
    entries.iter().filter_map(named).collect()
}

fn lesson_named_by(file_name: &str) -> Option<&str> {
    file_name.strip_prefix("lesson-")?.strip_suffix(".md")
}
