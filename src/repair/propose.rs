//! The repair loop, which makes fixes in memory and checks again until none is left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fix::{Edit, FileFix, Fix, Grade};
use super::line_diff::replacements;
use super::overlay::Overlay;
use super::rewrite::{Refusal, RepairError, Rewrite};
use super::scope::{OffLimits, WriteScope};
use super::write::Repair;
use crate::disk::Files;

/// Each round can uncover a finding that the last round's hid. There are fewer such rules than this.
const MAX_ROUNDS: usize = 16;

/// A repair that is not written yet, with what a report says about it.
#[derive(Default)]
pub struct Proposal {
    pub repair: Repair,
    /// They are in the order of files and lines.
    pub changes: Vec<ChangedLine>,
    /// The files that have a fix, but may not be written.
    pub held_back: BTreeMap<PathBuf, OffLimits>,
    /// This says what speaks for each likely fix, with the file that it changes.
    pub evidence: BTreeSet<(PathBuf, String)>,
}

impl Proposal {
    pub fn append(&mut self, other: Self) {
        self.repair.append(other.repair);
        self.changes.extend(other.changes);
        self.held_back.extend(other.held_back);
        self.evidence.extend(other.evidence);
    }
}

/// One place that a repair changes, and the rule that asked for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangedLine {
    pub path: PathBuf,
    /// The line in the file as it is on disk, or `None` if the change belongs to no line there.
    pub line: Option<usize>,
    pub rule: &'static str,
}

/// Works out the repair of a model, and writes nothing. `home` is the workflow's own directory, and `find_fixes`
/// returns the fixes to make, each with the id of its rule.
pub fn propose<M>(
    home: &Path,
    scope: &WriteScope,
    model: &M,
    load: impl Fn(&dyn Files) -> Option<M>,
    find_fixes: impl Fn(&M) -> Vec<(&'static str, Fix)>,
) -> Result<Proposal, RepairError> {
    let mut proposal = Proposal::default();
    let mut overlay = Overlay::default();
    let mut repaired = None;
    for _ in 0..MAX_ROUNDS {
        let mut fixes = find_fixes(repaired.as_ref().unwrap_or(model));
        fixes.retain(|(_, fix)| scope.allows(fix.grade));
        hold_back(&mut fixes, home, scope, &mut proposal.held_back);
        if fixes.is_empty() {
            break;
        }
        // Sure fixes go first, so that the result is the same whether the grades are accepted together or in turn.
        if fixes.iter().any(|(_, fix)| fix.grade == Grade::Sure) {
            fixes.retain(|(_, fix)| fix.grade == Grade::Sure);
        }
        for (_, fix) in &fixes {
            if let (Some(evidence), Some(file)) = (&fix.evidence, fix.files.first()) {
                proposal.evidence.insert((file.path().to_owned(), evidence.clone()));
            }
        }
        for (path, mut file) in by_file(fixes) {
            if let Some(earlier) = overlay.get(&path) {
                renumber_as_on_disk(&mut file.changes, earlier);
            }
            proposal.changes.append(&mut file.changes);
            overlay.add(rewrite_for(file.fix, home)?);
        }
        repaired = load(&overlay);
        if repaired.is_none() {
            return Err(RepairError::new(home, Refusal::Unloadable));
        }
    }
    proposal.repair = overlay.into_repair();
    proposal.changes.sort();
    proposal.changes.dedup();
    Ok(proposal)
}

/// Takes out each fix that would write a forbidden file, even if it may write its other files.
fn hold_back(
    fixes: &mut Vec<(&'static str, Fix)>,
    home: &Path,
    scope: &WriteScope,
    held_back: &mut BTreeMap<PathBuf, OffLimits>,
) {
    let mut paths: Vec<&Path> = fixes
        .iter()
        .flat_map(|(_, fix)| &fix.files)
        .map(FileFix::path)
        .collect();
    paths.sort();
    paths.dedup();
    for path in paths {
        if let Some(reason) = scope.forbids(path, home) {
            held_back.insert(path.to_owned(), reason);
        }
    }
    fixes.retain(|(_, fix)| !fix.files.iter().any(|file| held_back.contains_key(file.path())));
}

/// What all the fixes of one round do to one file.
struct JoinedFix {
    fix: FileFix,
    changes: Vec<ChangedLine>,
    /// The edits that replace text, by where they start.
    replacements: BTreeMap<usize, Edit>,
}

impl JoinedFix {
    fn admits(&self, edit: &Edit) -> bool {
        match self.replacements.range(..edit.range.end).next_back() {
            Some((_, taken)) => taken == edit || taken.range.end <= edit.range.start,
            None => true,
        }
    }
}

/// Only edits that do not overlap can share a file. Any other fix is left out, for the next round to find again.
fn by_file(fixes: Vec<(&'static str, Fix)>) -> BTreeMap<PathBuf, JoinedFix> {
    let mut files: BTreeMap<PathBuf, JoinedFix> = BTreeMap::new();
    for (rule, fix) in fixes {
        let fits = |file: &FileFix| match files.get(file.path()) {
            Some(joined) => match file {
                FileFix::Edit(_, edits) => {
                    matches!(joined.fix, FileFix::Edit(..)) && edits.iter().all(|edit| joined.admits(edit))
                }
                _ => false,
            },
            None => true,
        };
        if !fix.files.iter().all(fits) {
            continue;
        }
        for file in fix.files {
            let changes = changed_lines(&file, rule);
            let joined = files.entry(file.path().to_owned()).or_insert_with(|| JoinedFix {
                fix: match &file {
                    FileFix::Edit(source, _) => FileFix::Edit(Arc::clone(source), Vec::new()),
                    other => other.clone(),
                },
                changes: Vec::new(),
                replacements: BTreeMap::new(),
            });
            joined.changes.extend(changes);
            if let (FileFix::Edit(_, edits), FileFix::Edit(_, more)) = (&mut joined.fix, file) {
                for edit in more.iter().filter(|edit| !edit.range.is_empty()) {
                    joined.replacements.insert(edit.range.start, edit.clone());
                }
                edits.extend(more);
            }
        }
    }
    files
}

fn changed_lines(file: &FileFix, rule: &'static str) -> Vec<ChangedLine> {
    let change_at = |line| ChangedLine {
        path: file.path().to_owned(),
        line,
        rule,
    };
    match file {
        FileFix::Edit(source, edits) => edits
            .iter()
            .map(|edit| change_at(Some(source.line_of(edit.range.start))))
            .collect(),
        _ => vec![change_at(None)],
    }
}

/// Takes account of the lines that earlier rounds have added to the file or removed from it.
fn renumber_as_on_disk(changes: &mut [ChangedLine], earlier: &Rewrite) {
    let on_disk = earlier.text_before();
    let in_memory = earlier.text_after();
    if on_disk.lines().count() == in_memory.lines().count() {
        return;
    }
    let mut disk_lines = Vec::new();
    let mut next_index = 0;
    for replacement in replacements(&on_disk, &in_memory) {
        disk_lines.extend((next_index..replacement.old.start).map(|index| Some(index + 1)));
        next_index = replacement.old.end;
        let mut old_lines = replacement.old;
        for _ in replacement.new {
            disk_lines.push(old_lines.next().map(|index| index + 1));
        }
    }
    disk_lines.extend((next_index..on_disk.lines().count()).map(|index| Some(index + 1)));
    for change in changes {
        change.line = change.line.and_then(|line| *disk_lines.get(line - 1)?);
    }
}

fn rewrite_for(file: FileFix, home: &Path) -> Result<Rewrite, RepairError> {
    match file {
        FileFix::Edit(source, edits) => Rewrite::edit(home, &source, edits),
        FileFix::Delete(source) => Rewrite::delete(home, &source),
        // A workflow that rebuilds a file makes its own proposal, so nothing here knows the new text.
        FileFix::Rebuild(path) => Err(RepairError::new(&path, Refusal::Unloadable)),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::disk::{Disk, Project, Source};
    use crate::repair::Exclusions;

    struct Excluding(Project, &'static str);

    impl Exclusions for Excluding {
        fn project(&self) -> &Project {
            &self.0
        }

        fn excludes(&self, path: &Path) -> bool {
            path.ends_with(self.1)
        }
    }

    /// One fix deletes `note` and adds a line to `list`. Once that is seen, another ticks the box.
    fn fixes(home: &Path, sources: &[Arc<Source>]) -> Vec<(&'static str, Fix)> {
        let find = |name| sources.iter().find(|source| source.path() == home.join(name)).cloned();
        let list = find("list").unwrap();
        if let Some(note) = find("note") {
            let edit = FileFix::Edit(list, vec![Edit::replace(0..0, "deleted\n")]);
            return vec![("delete", Fix::sure(vec![FileFix::Delete(note), edit]))];
        }
        let Some(start) = list.text().find("[ ]") else {
            return Vec::new();
        };
        vec![(
            "tick",
            Fix::sure(vec![FileFix::Edit(list, vec![Edit::replace(start..start + 3, "[x]")])]),
        )]
    }

    fn proposal(home: &Path, excluded: &'static str) -> Proposal {
        fs::write(home.join("list"), "title\n[ ]\n").unwrap();
        fs::write(home.join("note"), "text\n").unwrap();
        let load = |files: &dyn Files| {
            files
                .below(home)
                .iter()
                .map(|path| files.source(path).ok().map(Arc::new))
                .collect()
        };
        let model: Option<Vec<_>> = load(&Disk);
        let exclusions = Excluding(Project::containing(home.to_owned()), excluded);
        let scope = WriteScope::new(&[home.to_owned()], &exclusions);
        propose(home, &scope, &model.unwrap(), load, |sources| fixes(home, sources)).unwrap()
    }

    #[test]
    fn a_later_round_sees_added_lines_and_deleted_files() {
        let directory = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(directory.path()).unwrap();
        let proposal = proposal(&home, "nothing");
        assert!(proposal.changes.contains(&ChangedLine {
            path: home.join("list"),
            line: Some(2),
            rule: "tick"
        }));
        proposal.repair.apply().unwrap();
        assert_eq!(fs::read_to_string(home.join("list")).unwrap(), "deleted\ntitle\n[x]\n");
        assert!(!home.join("note").exists());
    }

    #[test]
    fn one_forbidden_file_holds_back_the_whole_fix() {
        let directory = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(directory.path()).unwrap();
        let proposal = proposal(&home, "list");
        assert!(proposal.repair.is_empty() && proposal.changes.is_empty());
        assert_eq!(
            proposal.held_back,
            BTreeMap::from([(home.join("list"), OffLimits::Excluded)])
        );
    }
}
