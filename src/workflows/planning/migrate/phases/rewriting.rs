//! Carries the new ids into every file that uses the old ones.

use std::path::Path;
use std::sync::Arc;

use super::map::{Edits, Map};
use super::paths::Paths;
use super::renaming::Renumbering;
use super::{documents, roadmap};
use crate::disk::{ReadError, Source};
use crate::repair::Rewrite;
use crate::report::Failure;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::migrate::milestones::{Milestones, stated_milestone};
use crate::workflows::planning::migrate::refusal;
use crate::workflows::planning::model::{MilestoneStage, PlanningTree, StateFile};

pub struct Rewriting<'a> {
    pub tree: &'a PlanningTree,
    pub milestones: &'a Milestones<'a>,
    /// One for each milestone.
    pub maps: Vec<Map>,
    pub renumberings: &'a [Renumbering<'a>],
}

impl Rewriting<'_> {
    pub fn rewrites(&self, roadmap: &Markdown, state: &StateFile) -> Result<Vec<Rewrite>, Failure> {
        let paths = Paths::of(self.renumberings);
        let mut rewrites = Vec::from_iter(self.rewrite(
            roadmap.source(),
            roadmap::edits(roadmap, self.milestones, &self.maps, &paths),
        )?);

        let subject = self.subject_of(state);
        let (mut in_state, mut in_requirements) = (Edits::default(), Edits::default());
        paths.rewrite(state.source.text(), 0, subject, &mut in_state);
        let listed = self.tree.listing.find("REQUIREMENTS.md", self.tree.profile.mode.case());
        let requirements = listed.map(|entry| self.read(&entry.path)).transpose()?.flatten();
        if let Some(subject) = subject {
            let (version, map) = (self.milestones.all[subject].label.version.as_ref(), &self.maps[subject]);
            documents::state(state, version, map, &mut in_state);
            for source in requirements.iter() {
                documents::requirements(source, version, map, &mut in_requirements);
            }
        }
        rewrites.extend(self.rewrite(&state.source, in_state)?);
        if let Some(source) = requirements {
            rewrites.extend(self.rewrite(&source, in_requirements)?);
        }
        for renumbering in self.renumberings {
            for source in self.notes_of(renumbering)? {
                let mut edits = Edits::default();
                paths.rewrite(source.text(), 0, renumbering.milestone, &mut edits);
                documents::frontmatter(
                    source.text(),
                    renumbering,
                    renumbering.milestone.map(|milestone| &self.maps[milestone]),
                    &mut edits,
                );
                rewrites.extend(self.rewrite(&source, edits)?);
            }
        }
        Ok(rewrites)
    }

    /// The milestone that STATE.md names, else the current one, else the last shipped.
    fn subject_of(&self, state: &StateFile) -> Option<usize> {
        let milestones = self.milestones;
        let stated = stated_milestone(state).and_then(|label| milestones.with_version(&label.version?));
        let last_shipped = || {
            milestones
                .chronology()
                .into_iter()
                .rfind(|&each| milestones.all[each].stage == MilestoneStage::Shipped)
        };
        stated.or_else(|| milestones.current()).or_else(last_shipped)
    }

    /// The Markdown files of an unfinished phase, less the copies that it has put away.
    fn notes_of(&self, renumbering: &Renumbering) -> Result<Vec<Arc<Source>>, Failure> {
        let entries = renumbering.contents.iter().flat_map(|contents| contents.iter());
        let entries = entries
            .filter(|(within, _)| !is_put_away(within))
            .map(|(_, entry)| entry);
        let notes = entries.filter(|entry| words::strip_suffix(&entry.name(), ".md").is_some());
        notes.filter_map(|entry| self.read(&entry.path).transpose()).collect()
    }

    /// `None` for what holds no text at all.
    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>, Failure> {
        match Source::read(path) {
            Ok(source) => Ok(Some(Arc::new(source))),
            Err(
                ReadError::NotFound
                | ReadError::BrokenLink
                | ReadError::Directory
                | ReadError::NotRegular
                | ReadError::NotText,
            ) => Ok(None),
            Err(cause) => Err(refusal::unsafe_input(&refusal::within(&self.tree.path, path), cause)),
        }
    }

    fn rewrite(&self, source: &Source, edits: Edits) -> Result<Option<Rewrite>, Failure> {
        let (home, edits) = (&self.tree.path, edits.effective(source.text()));
        let rewrite = (!edits.is_empty()).then(|| Rewrite::edit(home, source, edits));
        rewrite.transpose().map_err(|error| refusal::of_repair(home, &error))
    }
}

/// Whether a file of a phase lies in an archive, a backup or a dot directory.
fn is_put_away(within: &Path) -> bool {
    let mut folders = within.parent().into_iter().flatten().map(|name| name.to_string_lossy());
    folders.any(|name| name.starts_with('.') || words::says(&name, &["archive", "archived", "backup", "backups"]))
}
