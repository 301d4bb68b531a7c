//! Loads a plan's directory and its task files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::layout::STATUS_FILE;
use super::lesson_id::LessonId;
use super::plan_id::PlanId;
use super::qgate;
use super::reading::{self, JsonFileError, leads_to_file, list_if_present};
use super::task::TaskFile;
use crate::contract::LoadPurpose;
use crate::disk::{Entry, EntryKind, Files, ReadError};
use crate::text::json::Object;
use crate::work::WorkState;

/// A directory needs one of these files, and a status, to be a plan.
pub const DEFINING_ARTIFACTS: [&str; 3] = ["request.md", "references.json", "solution_outline.md"];
/// Fewer files than this are not worth handing to another thread.
const TASKS_PER_BATCH: usize = 64;

/// A plan, reduced to what the rules and `status` need.
pub struct MarshallPlan {
    pub id: PlanId,
    /// This is `None` for a lone task file that is labelled with a plan that does not exist.
    pub directory: Option<PathBuf>,
    /// These lessons were turned into this plan, and lie in its directory.
    pub converted_lessons: HashSet<LessonId>,
    /// These are the tasks that cite a lesson or cannot be read, in the byte order of their names.
    pub tasks_to_check: Vec<TaskFile>,
    pub readable_tasks: usize,
    /// Each task file is here, with the task's title and state, unless the plan is only to be checked.
    pub tasks: Vec<(PathBuf, String, WorkState)>,
    pub unreadable_directory: Option<(PathBuf, ReadError)>,
    pub incomplete: Option<IncompletePlan>,
}

/// What is left in a plan's directory that has no usable status or no defining artifact.
pub struct IncompletePlan {
    pub status_error: Option<JsonFileError>,
    pub is_finalizing: bool,
    pub has_logs: bool,
    /// It has a file that plan-marshall knows, even an empty one, or any other with content besides the status.
    pub holds_work: bool,
}

impl MarshallPlan {
    pub fn load(files: &dyn Files, id: PlanId, directory: PathBuf, purpose: LoadPurpose) -> Self {
        let mut plan = Self::empty(id);
        if let Some(entries) = plan.list(files, &directory) {
            plan.converted_lessons = converted_lessons(files, &entries);
            plan.load_tasks(files, &directory.join("tasks"));
            let may_have_tasks = !plan.tasks.is_empty() || plan.unreadable_directory.is_some();
            plan.incomplete = IncompletePlan::detect(files, &directory, &entries, may_have_tasks);
        }
        if purpose == LoadPurpose::Check {
            // No rule reads the list, and it takes most of the memory of a large scan.
            plan.tasks = Vec::new();
        }
        plan.directory = Some(directory);
        plan
    }

    /// Makes a plan of which only one task, from anywhere, is to be checked.
    pub fn with_one_task(files: &dyn Files, task: TaskFile, id: PlanId, directory: Option<PathBuf>) -> Self {
        let mut plan = Self::empty(id);
        if let Some(directory) = &directory
            && let Some(entries) = plan.list(files, directory)
        {
            plan.converted_lessons = converted_lessons(files, &entries);
        }
        plan.directory = directory;
        plan.tasks_to_check = vec![task];
        plan.readable_tasks = 1;
        plan
    }

    fn empty(id: PlanId) -> Self {
        Self {
            id,
            directory: None,
            converted_lessons: HashSet::new(),
            tasks_to_check: Vec::new(),
            readable_tasks: 0,
            tasks: Vec::new(),
            unreadable_directory: None,
            incomplete: None,
        }
    }

    /// Lists a directory of the plan, or records why that failed.
    fn list(&mut self, files: &dyn Files, directory: &Path) -> Option<Vec<Entry>> {
        match list_if_present(files, directory) {
            Ok(entries) => Some(entries),
            Err(cause) => {
                self.unreadable_directory = Some((directory.to_owned(), cause));
                None
            }
        }
    }

    fn load_tasks(&mut self, files: &dyn Files, directory: &Path) {
        let mut entries = self.list(files, directory).unwrap_or_default();
        entries.retain(|file| TaskFile::is_task_name(&file.name()));
        let batches = entries.into_par_iter().with_min_len(TASKS_PER_BATCH);
        let tasks: Vec<TaskFile> = batches.map(|file| TaskFile::load(files, file.path)).collect();
        self.tasks.reserve_exact(tasks.len());
        for task in tasks {
            if task.content.is_ok() {
                self.readable_tasks += 1;
            }
            if task.content.is_err() || !task.citations().is_empty() {
                self.tasks.push((task.path.clone(), task.title.clone(), task.state));
                self.tasks_to_check.push(task);
            } else {
                self.tasks.push((task.path, task.title, task.state));
            }
        }
    }
}

impl IncompletePlan {
    /// Returns `None` for a directory that has what a plan needs.
    fn detect(files: &dyn Files, directory: &Path, entries: &[Entry], may_have_tasks: bool) -> Option<Self> {
        let is_finalizing = read_is_finalizing(files, directory);
        let is_artifact = |entry: &Entry| DEFINING_ARTIFACTS.contains(&&*entry.name()) && leads_to_file(files, entry);
        let has_artifact = entries.iter().any(is_artifact);
        if is_finalizing.is_ok() && has_artifact {
            return None;
        }
        let has_lesson = entries.iter().any(|entry| lesson_named_by(&entry.name()).is_some());
        Some(Self {
            is_finalizing: matches!(is_finalizing, Ok(true)),
            status_error: is_finalizing.err(),
            has_logs: has_logs(files, directory),
            holds_work: has_artifact || may_have_tasks || has_lesson || has_content(files, directory, entries),
        })
    }
}

/// Reads the plan's status, and returns whether the plan is in its last phase.
fn read_is_finalizing(files: &dyn Files, plan_directory: &Path) -> Result<bool, JsonFileError> {
    let text = reading::read_text(files, &plan_directory.join(STATUS_FILE))?;
    let phase = Object::parse(&text)?.get("current_phase");
    Ok(phase.is_some_and(|phase| phase.is_text("6-finalize")))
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
    let status = plan_directory.join(STATUS_FILE);
    let store = qgate::store_path(plan_directory);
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
            Ok(bytes) if entry.path == store => {
                !String::from_utf8_lossy(&bytes).lines().all(qgate::is_unanswered_record)
            }
            Ok(bytes) => !bytes.trim_ascii().is_empty(),
            Err(cause) => !matches!(cause, ReadError::BrokenLink),
        };
        if is_content {
            return true;
        }
    }
    false
}

fn converted_lessons(files: &dyn Files, entries: &[Entry]) -> HashSet<LessonId> {
    let mut lessons = HashSet::new();
    for entry in entries {
        if let Some(id) = lesson_named_by(&entry.name())
            && leads_to_file(files, entry)
        {
            lessons.extend(LessonId::new(id));
        }
    }
    lessons
}

fn lesson_named_by(file_name: &str) -> Option<&str> {
    file_name.strip_prefix("lesson-")?.strip_suffix(".md")
}
