//! This module carries the new ids into every file that uses the old ones.

use std::path::Path;

use super::id_map::{IdMap, TextEdits};
use super::paths::PathRewriter;
use super::renaming::Renumbering;
use super::{documents, roadmap};
use crate::disk::{ReadError, Source, relative_to};
use crate::repair::Rewrite;
use crate::report::Failure;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::migrate::milestones::{Milestones, milestone_in_state};
use crate::workflows::planning::migrate::refusal;
use crate::workflows::planning::model::{MilestoneStage, PlanningTree, StateFile};

/// Computes the rewrites that follow from renumbering the phases.
pub struct ReferenceRewriter<'a> {
    pub tree: &'a PlanningTree,
    pub milestones: &'a Milestones<'a>,
    /// Each milestone has a map.
    pub maps: Vec<IdMap>,
    pub renumberings: &'a [Renumbering<'a>],
}

impl ReferenceRewriter<'_> {
    /// Returns the rewrites of ROADMAP.md, STATE.md, REQUIREMENTS.md and the files of unfinished phases.
    pub fn rewrites(&self, roadmap: &Markdown, state: &StateFile) -> Result<Vec<Rewrite>, Failure> {
        let paths = PathRewriter::new(self.renumberings);
        let mut rewrites = Vec::new();
        let in_roadmap = roadmap::edits(roadmap, self.milestones, &self.maps, &paths);
        rewrites.extend(self.rewrite(roadmap.source(), in_roadmap)?);

        let requirements = match self.tree.listing.find("REQUIREMENTS.md", self.tree.profile.mode.case()) {
            Some(entry) => self.read(&entry.path)?,
            None => None,
        };
        let mut in_state = TextEdits::default();
        let mut in_requirements = TextEdits::default();
        let milestone = self.milestone_of_state(state);
        paths.rewrite(state.source.text(), 0, milestone, &mut in_state);
        if let Some(milestone) = milestone {
            let version = self.milestones.version(milestone);
            documents::renumber_state(state, version, &self.maps[milestone], &mut in_state);
            if let Some(source) = &requirements {
                documents::renumber_requirements(source, version, &self.maps[milestone], &mut in_requirements);
            }
        }
        rewrites.extend(self.rewrite(&state.source, in_state)?);
        if let Some(source) = &requirements {
            rewrites.extend(self.rewrite(source, in_requirements)?);
        }

        for renumbering in self.renumberings {
            let map = renumbering.milestone.map(|milestone| &self.maps[milestone]);
            for source in self.markdown_files(renumbering)? {
                let mut edits = TextEdits::default();
                paths.rewrite(source.text(), 0, renumbering.milestone, &mut edits);
                documents::renumber_frontmatter(source.text(), renumbering, map, &mut edits);
                rewrites.extend(self.rewrite(&source, edits)?);
            }
        }
        Ok(rewrites)
    }

    /// Returns the milestone that STATE.md names, else the current one, else the last shipped.
    fn milestone_of_state(&self, state: &StateFile) -> Option<usize> {
        let milestones = self.milestones;
        let named = milestone_in_state(state).and_then(|label| milestones.with_version_of(&label));
        let mut oldest_first = milestones.chronology().into_iter();
        let last_shipped = oldest_first.rfind(|&index| milestones.all[index].stage == MilestoneStage::Shipped);
        named.or(milestones.current()).or(last_shipped)
    }

    /// Reads the Markdown files of an unfinished phase, except for archived copies.
    fn markdown_files(&self, renumbering: &Renumbering) -> Result<Vec<Source>, Failure> {
        let mut sources = Vec::new();
        for (path, entry) in renumbering.contents.iter().flat_map(|contents| contents.iter()) {
            if !is_archived(path) && words::strip_suffix(&entry.name(), ".md").is_some() {
                sources.extend(self.read(&entry.path)?);
            }
        }
        Ok(sources)
    }

    /// Returns `None` for what holds no text at all.
    fn read(&self, path: &Path) -> Result<Option<Source>, Failure> {
        use ReadError::{BrokenLink, Directory, NotFound, NotRegular, NotText};
        let name = relative_to(&self.tree.path, path);
        match Source::read(path) {
            Ok(source) => Ok(Some(source)),
            Err(NotFound | BrokenLink | Directory | NotRegular | NotText) => Ok(None),
            Err(cause) => Err(refusal::unsafe_input(&name, cause)),
        }
    }

    /// Returns `None` if the edits change nothing.
    fn rewrite(&self, source: &Source, edits: TextEdits) -> Result<Option<Rewrite>, Failure> {
        let edits = edits.effective(source.text());
        if edits.is_empty() {
            return Ok(None);
        }
        match Rewrite::edit(&self.tree.path, source, edits) {
            Ok(rewrite) => Ok(Some(rewrite)),
            Err(error) => Err(refusal::from_repair_error(&self.tree.path, &error)),
        }
    }
}

/// Tells whether a file of a phase lies in an archive, a backup or a dot directory.
fn is_archived(path: &Path) -> bool {
    let mut folders = path.parent().into_iter().flatten().map(|name| name.to_string_lossy());
    folders.any(|name| name.starts_with('.') || words::says(&name, &["archive", "archived", "backup", "backups"]))
}
