//! What shipped milestones left in `milestones/`, `archive/` and MILESTONES.md. None of it is checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::disk::Source;
use crate::disk::archives::is_archive_folder;
use crate::disk::reader::{Listing, Reader};
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::id::{PhaseId, Slug};
use crate::workflows::planning::model::limits;
use crate::workflows::planning::model::milestone::{MilestoneLabel, MilestoneStatus};
use crate::workflows::planning::model::phase::directory::{DirectoryName, StateFolder};
use crate::workflows::planning::model::roadmap::{CoveredNumbers, Roadmap, entry_lines, phase_ranges};

/// `milestones/v1.0/phases/completed` is the deepest that phase directories lie.
const MAX_DEPTH: usize = 3;

/// An archived directory is a phase directory below `milestones/` or `archive/`.
#[derive(Debug)]
pub struct ArchivedDirectory {
    pub path: PathBuf,
    pub name: DirectoryName,
}

/// The archive holds the directories and roadmaps of shipped milestones, and MILESTONES.md.
#[derive(Debug, Default)]
pub struct MilestoneArchive {
    /// These are in id order.
    pub directories: Vec<ArchivedDirectory>,
    roadmaps: Vec<Arc<Source>>,
    /// MILESTONES.md.
    summary: Option<Arc<Source>>,
    /// The documents are parsed only when the live roadmap cannot answer.
    listed: OnceLock<BTreeMap<PhaseId, Vec<Slug>>>,
    summarised: OnceLock<CoveredNumbers>,
}

impl MilestoneArchive {
    /// `tree` lists the directory that holds ROADMAP.md.
    pub fn load(reader: &Reader, tree: &Listing, summary: Option<Arc<Source>>, code: Option<&str>) -> Self {
        let mut archive = Self {
            summary,
            ..Self::default()
        };
        let milestones = reader.list_child(tree, "milestones");
        archive.add_roadmaps(reader, &milestones);
        for milestone in milestones.directories() {
            archive.add_directory(reader, &milestone.path, code, 1);
        }
        for folder in tree.directories() {
            if is_archive_folder(&folder.name()) {
                archive.add_directory(reader, &folder.path, code, 0);
            }
        }
        archive.directories.sort_by(|a, b| a.name.id.cmp(&b.name.id));
        archive
    }

    fn add_roadmaps(&mut self, reader: &Reader, listing: &Listing) {
        for file in listing.files() {
            if words::strip_suffix(&file.name(), "roadmap.md").is_some()
                && let Some(source) = reader.read(&file.path)
            {
                self.roadmaps.extend(limits::roadmap(reader, source));
            }
        }
    }

    fn add_directory(&mut self, reader: &Reader, path: &Path, code: Option<&str>, depth: usize) {
        let listing = reader.list(path);
        self.add_roadmaps(reader, &listing);
        for entry in listing.directories() {
            let name = entry.name();
            let is_dated = words::starts_with_shape(name.as_bytes(), b"0000-00");
            // A folder directly in `archive/` may be a milestone's.
            let may_hold_phases =
                depth == 0 || name.eq_ignore_ascii_case("phases") || StateFolder::named(&name).is_some();
            if !is_dated && let Some(name) = DirectoryName::parse(&name, code) {
                self.directories.push(ArchivedDirectory {
                    path: entry.path.clone(),
                    name,
                });
            } else if depth < MAX_DEPTH && may_hold_phases {
                self.add_directory(reader, &entry.path, code, depth + 1);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.directories.is_empty() && self.roadmaps.is_empty() && self.summary.is_none()
    }

    pub fn has_roadmap(&self) -> bool {
        !self.roadmaps.is_empty()
    }

    pub fn has_directory(&self, id: &PhaseId) -> bool {
        self.directories
            .binary_search_by(|directory| directory.name.id.cmp(id))
            .is_ok()
    }

    /// Tells whether it, or its number, is an archived directory or entry, or lies in a range of MILESTONES.md.
    pub fn has_phase(&self, id: &PhaseId) -> bool {
        let ids = [id, &PhaseId::from_number(id.number)];
        ids.iter().any(|id| self.has_directory(id))
            || self.summarised().covers(id)
            || ids.iter().any(|id| self.listed().contains_key(id))
    }

    /// Tells whether the directory of a phase with this id and about this name is archived. Its name may have drifted
    /// from the one that the archived roadmap gives.
    pub fn holds(&self, id: &PhaseId, slug: &Slug) -> bool {
        let start = self.directories.partition_point(|directory| directory.name.id < *id);
        let mut with_id = self.directories[start..]
            .iter()
            .take_while(|directory| directory.name.id == *id);
        with_id.any(|directory| directory.name.slug.resembles(slug) || self.lists(id, slug))
    }

    /// Tells whether an archived roadmap gives this number to a phase of about this name.
    pub fn lists(&self, id: &PhaseId, slug: &Slug) -> bool {
        let names = self.listed().get(id).into_iter().flatten();
        !slug.is_empty() && names.filter(|name| !name.is_empty()).any(|name| name.resembles(slug))
    }

    /// The number and the name of each archived directory and entry.
    pub fn names(&self) -> Vec<(PhaseId, Slug)> {
        let mut names = Vec::new();
        for roadmap in &self.roadmaps {
            for line in entry_lines(&Markdown::parse(roadmap)) {
                names.push((line.id, line.slug));
            }
        }
        for directory in &self.directories {
            names.push((directory.name.id.clone(), directory.name.slug.clone()));
        }
        names
    }

    /// Each milestone that MILESTONES.md or its archived roadmap calls shipped, with the file that does.
    pub fn shipped_milestones(&self) -> Vec<(MilestoneLabel, &Path)> {
        let mut shipped = Vec::new();
        if let Some(summary) = &self.summary {
            for line in Markdown::parse(summary).prose() {
                let label = line.heading().and_then(|(_, text)| MilestoneLabel::from_heading(text));
                if let Some(label) = label
                    && label.mark.is_shipped()
                {
                    shipped.push((label, summary.path()));
                }
            }
        }
        for roadmap in &self.roadmaps {
            // Some projects keep the roadmap of the milestone under way here too, so only its own status tells.
            let markdown = Markdown::parse(roadmap);
            let mut head = markdown
                .prose()
                .take_while(|line| line.heading().is_none_or(|(level, _)| level == 1));
            if !head
                .find_map(|line| MilestoneStatus::from_status_line(&line))
                .is_some_and(MilestoneStatus::is_shipped)
            {
                continue;
            }
            // It is `v1.0-ROADMAP.md` or `v1.0/ROADMAP.md`.
            let mut names = roadmap.path().iter().rev().take(2).filter_map(|name| name.to_str());
            let label = names.find_map(|name| {
                MilestoneLabel::from_heading(words::strip_suffix(name, "-roadmap.md").unwrap_or(name))
            });
            shipped.extend(label.map(|label| (label, roadmap.path())));
        }
        shipped
    }

    /// Of MILESTONES.md, in words.
    pub fn summary_length(&self) -> usize {
        self.summary
            .as_ref()
            .map_or(0, |source| source.text().split_whitespace().count())
    }

    /// The highest number, less the backlog.
    pub fn highest(&self) -> Option<u64> {
        let ids = self
            .directories
            .iter()
            .map(|directory| &directory.name.id)
            .chain(self.listed().keys());
        ids.filter(|id| !id.is_backlog())
            .map(|id| id.number)
            .chain(self.summarised().highest())
            .max()
    }

    fn listed(&self) -> &BTreeMap<PhaseId, Vec<Slug>> {
        self.listed.get_or_init(|| {
            let mut names: BTreeMap<PhaseId, Vec<Slug>> = BTreeMap::new();
            for roadmap in &self.roadmaps {
                for line in entry_lines(&Markdown::parse(roadmap)) {
                    names.entry(line.id).or_default().push(line.slug);
                }
            }
            names
        })
    }

    fn summarised(&self) -> &CoveredNumbers {
        let coverage = |source: &Arc<Source>| CoveredNumbers::new(&phase_ranges(&Markdown::parse(source)));
        self.summarised
            .get_or_init(|| self.summary.as_ref().map(coverage).unwrap_or_default())
    }
}

/// The index looks a phase id up in both the roadmap and the archive.
#[derive(Clone, Copy)]
pub struct PhaseIndex<'a> {
    pub roadmap: Option<&'a Roadmap>,
    pub archive: &'a MilestoneArchive,
}

impl PhaseIndex<'_> {
    /// It belongs to a milestone that has shipped.
    pub fn is_shipped(&self, id: &PhaseId) -> bool {
        let by_roadmap = self.roadmap.is_some_and(|roadmap| {
            roadmap.in_shipped_range.covers(id)
                || roadmap
                    .entries_with(&PhaseId::from_number(id.number))
                    .first()
                    .is_some_and(|entry| entry.is_history)
                || roadmap
                    .entries
                    .first()
                    .is_some_and(|first| !first.id.is_backlog() && id.number < first.id.number)
        });
        by_roadmap || self.archive.has_phase(id)
    }

    /// As [`Self::is_shipped`], but only where something says so, and not for lying below the roadmap's first number.
    pub fn is_recorded_as_shipped(&self, id: &PhaseId) -> bool {
        let by_roadmap = |roadmap: &Roadmap| {
            roadmap.in_shipped_range.covers(id)
                || roadmap.entries_with(id).first().is_some_and(|entry| entry.is_history)
        };
        self.roadmap.is_some_and(by_roadmap) || self.archive.has_phase(id)
    }

    /// It is an entry, lies in a range that stands for its phases, or is old.
    pub fn is_known(&self, id: &PhaseId) -> bool {
        self.roadmap
            .is_some_and(|roadmap| !roadmap.entries_with(id).is_empty() || roadmap.in_vouching_range.covers(id))
            || self.is_shipped(id)
    }
}
