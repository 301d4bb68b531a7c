//! This module gives directories, and the files in them, their new names.

use std::collections::HashSet;
use std::path::Path;

use super::matching::RoadmapPhase;
use super::merged::MergedDirectory;
use crate::disk::{EntryKind, relative_to};
use crate::repair::journal::{Changes, DirectoryMove, MergedContents, Move, occupied};
use crate::report::Failure;
use crate::text::words;
use crate::workflows::planning::migrate::refusal::{self, name_for_journal};
use crate::workflows::planning::model::{PhaseId, StateFolder};

/// Kata's own names have two digits.
const NAME_WIDTH: usize = 2;
/// The limit keeps a temporary name short enough for the file system.
const TEMPORARY_SLUG_CHARS: usize = 60;

/// Spells `new` with its number padded to `width`, and its letter in the case of `old`.
pub fn spell(new: &PhaseId, old: &str, width: usize) -> String {
    let mut id = new.to_string();
    if old.contains(|c: char| c.is_ascii_lowercase()) {
        id = id.to_lowercase();
    }
    let suffix = id.trim_start_matches(|c: char| c.is_ascii_digit());
    format!("{:0width$}{suffix}", new.number)
}

/// How the files of one phase are renamed, whether they are written yet or not.
#[derive(Clone, Debug)]
pub struct FileRenaming {
    pub old: PhaseId,
    pub new: PhaseId,
    pub existing_names: HashSet<String>,
}

impl FileRenaming {
    pub fn new(old: &PhaseId, new: &PhaseId, existing_names: HashSet<String>) -> Self {
        Self {
            old: old.clone(),
            new: new.clone(),
            existing_names,
        }
    }

    /// Returns the id that `name` starts with and what takes its place, if the file is renamed.
    pub fn new_prefix<'n>(&self, name: &'n str) -> Option<(&'n str, String)> {
        let (id, rest) = PhaseId::strip(name)?;
        let prefix = words::before(name, rest);
        // In `02-PLAN.md` the number is the plan's, and its summary must go on matching it.
        let exists = |word: &str| self.existing_names.contains(&format!("{prefix}-{word}.md"));
        let is_plan_number = rest.eq_ignore_ascii_case("-PLAN.md")
            || (rest.eq_ignore_ascii_case("-SUMMARY.md") && (exists("PLAN") || exists("plan")));
        if id != self.old || !rest.starts_with('-') || is_plan_number {
            return None;
        }
        Some((prefix, spell(&self.new, prefix, NAME_WIDTH)))
    }
}

/// What becomes of one directory.
pub struct Renumbering<'a> {
    pub merged: &'a MergedDirectory<'a>,
    pub new_id: PhaseId,
    pub milestone: Option<usize>,
    /// This is `None` for finished work, inside which nothing changes.
    pub contents: Option<MergedContents>,
    /// This is `None` unless its files are renamed.
    pub files: Option<FileRenaming>,
}

impl<'a> Renumbering<'a> {
    /// Returns one for each directory. `new_ids` are in the order of the directories.
    pub fn all(
        home: &Path,
        directories: &'a [MergedDirectory],
        phases: &[RoadmapPhase],
        new_ids: Vec<PhaseId>,
    ) -> Result<Vec<Self>, Failure> {
        let mut phase_of_directory = vec![None; directories.len()];
        for phase in phases {
            if let Some(index) = phase.directory {
                phase_of_directory[index] = Some(phase);
            }
        }
        let mut renumberings = Vec::new();
        for (index, new_id) in new_ids.into_iter().enumerate() {
            let merged = &directories[index];
            let phase = phase_of_directory[index];
            let is_flat_and_done =
                merged.kept().folder == StateFolder::Flat && phase.is_some_and(RoadmapPhase::is_finished);
            let mut contents = None;
            let mut files = None;
            if !merged.is_finished && !is_flat_and_done {
                let contents = contents.insert(merged.contents(home)?);
                if new_id != *merged.id() {
                    let names = renamable_files(contents).into_iter().map(|(_, name)| name);
                    files = Some(FileRenaming::new(merged.id(), &new_id, names.collect()));
                }
            }
            let milestone = phase.map(|phase| phase.milestone);
            renumberings.push(Self {
                merged,
                new_id,
                milestone,
                contents,
                files,
            });
        }
        Ok(renumberings)
    }

    /// Returns `None` if the directory keeps its id.
    pub fn new_name(&self) -> Option<String> {
        if self.new_id == *self.merged.id() {
            return None;
        }
        let name = &self.merged.kept().name;
        let span = &self.merged.name.id_span;
        let id = spell(&self.new_id, &name[span.clone()], NAME_WIDTH);
        Some(format!("{}{id}{}", &name[..span.start], &name[span.end..]))
    }

    /// Returns the renames of its files, which are made once the directory is at `new_path`.
    fn file_moves(&self, home: &Path, new_path: &Path) -> Result<Vec<Move>, Failure> {
        let (Some(contents), Some(renaming)) = (&self.contents, &self.files) else {
            return Ok(Vec::new());
        };
        let old_path = &self.merged.kept().path;
        let mut moves = Vec::new();
        let mut targets = HashSet::new();
        for (file, name) in renamable_files(contents) {
            let Some((old, new)) = renaming.new_prefix(&name) else {
                continue;
            };
            let target = file.with_file_name(format!("{new}{}", &name[old.len()..]));
            if contents.get(file).is_some_and(|entry| entry.kind == EntryKind::Link) {
                return Err(refusal::symbolic_link(&relative_to(home, &old_path.join(file))));
            }
            if contents.get(&target).is_some() || !targets.insert(target.clone()) {
                return Err(target_exists(home, &old_path.join(file), &old_path.join(target)));
            }
            let from = name_for_journal(home, &new_path.join(file))?;
            let to = relative_to(home, &new_path.join(target));
            moves.push(Move { from, to });
        }
        Ok(moves)
    }
}

/// Adds the renames of directories and files, in the order of the new ids.
pub fn add_renames(home: &Path, renumberings: &[Renumbering], changes: &mut Changes) -> Result<(), Failure> {
    let mut renamed = Vec::new();
    let mut vacated = HashSet::new();
    for renumbering in renumberings {
        vacated.extend(renumbering.merged.halves[1..].iter().map(|half| &half.path));
        if let Some(name) = renumbering.new_name() {
            vacated.insert(&renumbering.merged.kept().path);
            renamed.push((renumbering, name));
        }
    }
    renamed.sort_by_key(|(renumbering, _)| &renumbering.new_id);
    for (index, (renumbering, name)) in renamed.into_iter().enumerate() {
        let directory = renumbering.merged.kept();
        let slug = directory.name[renumbering.merged.name.id_span.end..].trim_start_matches('-');
        let slug: String = slug.chars().take(TEMPORARY_SLUG_CHARS).collect();
        let via = directory.path.with_file_name(format!("tmp-{}-{slug}", index + 1));
        let to = directory.path.with_file_name(name);
        for path in [&to, &via] {
            if occupied(path) && !vacated.contains(path) {
                return Err(target_exists(home, &directory.path, path));
            }
        }
        changes.dirs.push(DirectoryMove {
            from: name_for_journal(home, &directory.path)?,
            via: relative_to(home, &via),
            to: relative_to(home, &to),
        });
        changes.files.extend(renumbering.file_moves(home, &to)?);
    }
    Ok(())
}

/// Returns the files of the directory itself and of its `plans/`, with their names.
fn renamable_files(contents: &MergedContents) -> Vec<(&Path, String)> {
    let mut files = Vec::new();
    for (path, entry) in contents.iter() {
        let Some(folder) = path.parent().map(Path::as_os_str) else {
            continue;
        };
        if entry.kind != EntryKind::Directory && (folder.is_empty() || folder.eq_ignore_ascii_case("plans")) {
            files.push((path, entry.name().into_owned()));
        }
    }
    files
}

fn target_exists(home: &Path, from: &Path, to: &Path) -> Failure {
    let from = relative_to(home, from);
    let to = relative_to(home, to);
    let message = format!("cannot rename {from}: {to} is in the way; rename one of them, then run the command again");
    Failure::new("rename_target_exists", message).with("paths", vec![from, to])
}
