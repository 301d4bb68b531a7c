//! The new names of directories, and of the files in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::matching::RoadmapPhase;
use super::merged::MergedDirectory;
use crate::disk::EntryKind;
use crate::repair::journal::{Changes, DirectoryMove, MergedContents, Move, occupied};
use crate::report::Failure;
use crate::text::words;
use crate::workflows::planning::migrate::{refusal, step};
use crate::workflows::planning::model::{PhaseId, StateFolder};

/// Kata's own names have two digits.
const NAME_WIDTH: usize = 2;
/// So that a temporary name is never too long for the file system.
const TEMPORARY_SLUG_CHARS: usize = 60;

/// `new`, with its number padded to `width` and its letter in the case of `old`.
pub fn spell(new: &PhaseId, old: &str, width: usize) -> String {
    let suffix = new
        .to_string()
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .to_owned();
    let suffix = if old.contains(|c: char| c.is_ascii_lowercase()) {
        suffix.to_lowercase()
    } else {
        suffix
    };
    format!("{:0width$}{suffix}", new.number)
}

/// How the files of one phase are renamed, written yet or not.
#[derive(Clone, Debug)]
pub struct FileRule {
    pub old: PhaseId,
    pub new: PhaseId,
    /// The names of the files that it has.
    pub present: HashSet<String>,
}

impl FileRule {
    /// The id that `name` starts with and what takes its place, if the file is renamed.
    pub fn prefix<'n>(&self, name: &'n str) -> Option<(&'n str, String)> {
        let (_, rest) = PhaseId::strip(name).filter(|(id, rest)| *id == self.old && rest.starts_with('-'))?;
        let spelling = words::before(name, rest);
        // In `02-PLAN.md` the number is the plan's, and its summary must go on matching it.
        let has_such_plan = || {
            ["PLAN", "plan"]
                .iter()
                .any(|word| self.present.contains(&format!("{spelling}-{word}.md")))
        };
        let stays =
            rest.eq_ignore_ascii_case("-PLAN.md") || (rest.eq_ignore_ascii_case("-SUMMARY.md") && has_such_plan());
        (!stays).then(|| (spelling, spell(&self.new, spelling, NAME_WIDTH)))
    }
}

/// What becomes of one directory.
pub struct Renumbering<'a> {
    pub merged: &'a MergedDirectory<'a>,
    pub id: PhaseId,
    pub milestone: Option<usize>,
    /// `None` for finished work, inside which nothing changes.
    pub contents: Option<MergedContents>,
    /// `None` unless its files are renamed.
    pub files: Option<FileRule>,
}

impl<'a> Renumbering<'a> {
    pub fn new(
        home: &Path,
        merged: &'a MergedDirectory,
        phase: Option<&RoadmapPhase>,
        id: PhaseId,
    ) -> Result<Self, Failure> {
        let is_closed = merged.is_finished
            || (merged.kept().folder == StateFolder::Flat && phase.is_some_and(RoadmapPhase::is_done));
        let contents = (!is_closed).then(|| merged.contents(home)).transpose()?;
        let files = contents
            .as_ref()
            .filter(|_| id != *merged.id())
            .map(|contents| FileRule {
                old: merged.id().clone(),
                new: id.clone(),
                present: renamable(contents).map(|(_, name)| name).collect(),
            });
        Ok(Self {
            merged,
            id,
            milestone: phase.map(|phase| phase.milestone),
            contents,
            files,
        })
    }

    /// `None` if its id stays.
    pub fn new_name(&self) -> Option<String> {
        let (name, span) = (&self.merged.kept().name, self.merged.name.id_span.clone());
        let id = (self.id != *self.merged.id()).then(|| spell(&self.id, &name[span.clone()], NAME_WIDTH))?;
        Some(format!("{}{id}{}", &name[..span.start], &name[span.end..]))
    }

    fn file_moves(&self, home: &Path, directory: &Path) -> Result<Vec<Move>, Failure> {
        let Some((contents, rule)) = self.contents.as_ref().zip(self.files.as_ref()) else {
            return Ok(Vec::new());
        };
        let (mut moves, mut targets) = (Vec::new(), HashSet::new());
        for (within, name) in renamable(contents) {
            let Some((old, new)) = rule.prefix(&name) else { continue };
            let target = within.with_file_name(format!("{new}{}", &name[old.len()..]));
            let now = self.merged.kept().path.as_path();
            if contents.get(within).is_some_and(|entry| entry.kind == EntryKind::Link) {
                return Err(step::link(&refusal::within(home, &now.join(within))));
            }
            if contents.get(&target).is_some() || !targets.insert(target.clone()) {
                return Err(target_exists(home, &now.join(within), &now.join(target)));
            }
            let from = step::name_for_journal(home, &directory.join(within))?;
            moves.push(Move {
                from,
                to: refusal::within(home, &directory.join(target)),
            });
        }
        Ok(moves)
    }
}

/// Adds the renames of directories and files, in the order of the new ids.
pub fn record(home: &Path, renumberings: &[Renumbering], changes: &mut Changes) -> Result<(), Failure> {
    let mut renamed: Vec<_> = renumberings
        .iter()
        .filter_map(|renumbering| Some((renumbering, renumbering.new_name()?)))
        .collect();
    renamed.sort_by_key(|(renumbering, _)| &renumbering.id);
    let emptied = renumberings
        .iter()
        .flat_map(|renumbering| &renumbering.merged.halves[1..]);
    let vacated: HashSet<&PathBuf> = emptied
        .chain(renamed.iter().map(|(renumbering, _)| &renumbering.merged.halves[0]))
        .map(|each| &each.path)
        .collect();
    for ((renumbering, name), sequence) in renamed.into_iter().zip(1..) {
        let directory = renumbering.merged.kept();
        let slug = directory.name[renumbering.merged.name.id_span.end..].trim_start_matches('-');
        let slug: String = slug.chars().take(TEMPORARY_SLUG_CHARS).collect();
        let [via, to] = [format!("tmp-{sequence}-{slug}"), name].map(|name| directory.path.with_file_name(name));
        if let Some(obstacle) = [&to, &via]
            .into_iter()
            .find(|path| occupied(path) && !vacated.contains(path))
        {
            return Err(target_exists(home, &directory.path, obstacle));
        }
        let from = step::name_for_journal(home, &directory.path)?;
        changes.dirs.push(DirectoryMove {
            from,
            via: refusal::within(home, &via),
            to: refusal::within(home, &to),
        });
        changes.files.extend(renumbering.file_moves(home, &to)?);
    }
    Ok(())
}

/// The files of the directory itself and of its `plans/`, with their names.
fn renamable(contents: &MergedContents) -> impl Iterator<Item = (&Path, String)> {
    contents
        .iter()
        .filter(|(_, entry)| entry.kind != EntryKind::Directory)
        .filter_map(|(within, entry)| {
            let folder = within.parent()?.as_os_str();
            (folder.is_empty() || folder.eq_ignore_ascii_case("plans")).then(|| (within, entry.name().into_owned()))
        })
}

fn target_exists(home: &Path, from: &Path, to: &Path) -> Failure {
    let (from, to) = (refusal::within(home, from), refusal::within(home, to));
    let message = format!("cannot rename {from}: {to} is in the way; rename one of them, then run the command again");
    Failure::new("rename_target_exists", message).with("paths", vec![from, to])
}
