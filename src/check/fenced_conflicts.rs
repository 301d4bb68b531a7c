//! Finds the conflicts that git has just written inside fenced code, where markers are otherwise taken for an example.

use std::path::Path;

use super::request::Audits;
use crate::disk::Files;
use crate::disk::reader::has_plan_extension;
use crate::git::{Against, BaseError, History, merging};
use crate::report::{Finding, Location, MERGE_CONFLICT_MARKER};
use crate::text::conflict::{self, Conflicts};

/// While a merge is under way, reports each document that has more conflicts than either side had.
pub fn add_to(audits: &mut Audits, files: &dyn Files, top_level: &Path) -> Result<(), BaseError> {
    let commits = merging::commits_being_applied(top_level);
    if commits.is_empty() {
        return Ok(());
    }
    let mut sides = vec![History::new(Some(top_level), Against::Ref("HEAD"))?.merge_base()?];
    for commit in &commits {
        sides.push(History::new(Some(top_level), Against::Commit(commit))?.merge_base()?);
    }
    for file in merging::staged_paths(top_level)? {
        let path = top_level.join(file);
        let holders = audits.iter_mut().map(|(_, audit)| audit);
        let holders = holders.filter(|audit| audit.home.as_ref().is_some_and(|home| path.starts_with(home)));
        if let Some(audit) = holders.last()
            && has_plan_extension(&path.to_string_lossy())
            && let Ok(source) = files.source(&path)
            && let Some(conflicts) = Conflicts::of(&source)
        {
            let count = conflict::count(&source);
            let mut versions = sides.iter().filter_map(|side| side.source(&path).ok());
            let is_example = versions.any(|version| conflict::count(&version) >= count);
            let mut of_file = audit.findings.iter().filter(|finding| finding.location.path == path);
            let is_reported = of_file.any(|finding| finding.rule == &MERGE_CONFLICT_MARKER || finding.is_unchecked);
            if !is_example && !is_reported {
                let location = Location::line(&source, conflicts.first_line);
                audit.findings.push(Finding::merge_conflict(location).of_size(count));
            }
        }
    }
    Ok(())
}
