//! The old and new ids of one milestone, and the edits that carry a text from the first to the second.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::matching::RoadmapPhase;
use super::references::{Kind, Reference};
use super::renaming::{FileRule, Renumbering, spell};
use crate::repair::Edit;
use crate::text::words;
use crate::workflows::planning::model::PhaseId;

#[derive(Debug, Default)]
pub struct Map {
    /// By the id that the roadmap gives a phase.
    entries: HashMap<PhaseId, PhaseId>,
    /// By the id that its directory has, where that may be another.
    directories: HashMap<PhaseId, PhaseId>,
    files: HashMap<PhaseId, FileRule>,
    /// The number of the milestone's last phase, before and after.
    last: Option<(u64, u64)>,
    /// Of its last phase in the order of time; 0 if it has shipped.
    position: usize,
    unshipped: Rc<Unshipped>,
}

/// For each id in the roadmap, the unshipped phases that have it: their positions, in order, and their new ids.
type Unshipped = HashMap<PhaseId, Vec<(usize, PhaseId)>>;

impl Map {
    /// The map of each of `count` milestones.
    pub fn all(
        count: usize,
        phases: &[RoadmapPhase],
        new_ids: &[Option<PhaseId>],
        renumberings: &[Renumbering],
    ) -> Vec<Self> {
        let mut maps: Vec<Self> = (0..count).map(|_| Self::default()).collect();
        let mut unshipped = Unshipped::new();
        for (position, (phase, new)) in phases
            .iter()
            .zip(new_ids)
            .filter_map(|(phase, new)| Some((phase, new.as_ref()?)))
            .enumerate()
        {
            maps[phase.milestone].add(phase, new, phase.directory.map(|index| &renumberings[index]));
            if !phase.is_shipped {
                maps[phase.milestone].position = position;
                unshipped
                    .entry(phase.id.clone())
                    .or_default()
                    .push((position, new.clone()));
            }
        }
        let unshipped = Rc::new(unshipped);
        maps.into_iter()
            .map(|map| Self {
                unshipped: Rc::clone(&unshipped),
                ..map
            })
            .collect()
    }

    fn add(&mut self, phase: &RoadmapPhase, new: &PhaseId, renumbering: Option<&Renumbering>) {
        self.entries.insert(phase.id.clone(), new.clone());
        let (old_last, new_last) = self.last.unwrap_or_default();
        self.last = Some((old_last.max(phase.id.number), new_last.max(new.number)));
        match renumbering {
            Some(renumbering) => {
                self.directories.insert(renumbering.merged.id().clone(), new.clone());
                self.files
                    .extend(renumbering.files.clone().map(|rule| (rule.old.clone(), rule)));
            }
            // Its plans may be listed before they are written.
            None if !phase.is_done() && phase.id != new => {
                let rule = FileRule {
                    old: phase.id.clone(),
                    new: new.clone(),
                    present: Default::default(),
                };
                self.files.entry(phase.id.clone()).or_insert(rule);
            }
            None => {}
        }
    }

    /// What `Phase N` becomes.
    pub fn phase(&self, id: &PhaseId) -> Option<&PhaseId> {
        self.entries
            .get(id)
            .or_else(|| self.directories.get(id))
            .or_else(|| self.earlier(id))
    }

    /// What the id becomes where a plan's frontmatter names it.
    pub fn directory(&self, id: &PhaseId) -> Option<&PhaseId> {
        self.directories.get(id).or_else(|| self.phase(id))
    }

    /// A planned milestone that counts on from the current one depends on its phases by number.
    fn earlier(&self, id: &PhaseId) -> Option<&PhaseId> {
        let holders = self.unshipped.get(id)?;
        holders[..holders.partition_point(|(position, _)| *position < self.position)]
            .last()
            .map(|(_, new)| new)
    }

    /// What the T of `N of T` becomes.
    pub fn total(&self, total: u64) -> Option<PhaseId> {
        self.last
            .filter(|(old, _)| *old == total)
            .map(|(_, new)| PhaseId::from_number(new))
    }

    /// The new spelling of a reference.
    pub fn respell(&self, reference: &Reference) -> Option<String> {
        let Reference { kind, id, spelling } = reference;
        match kind {
            Kind::Phase => self.phase(id).map(|new| respelled(spelling, new)),
            Kind::Total => self
                .total(id.number)
                .filter(|_| !id.is_decimal())
                .map(|new| respelled(spelling, &new)),
            Kind::Plan => self.files.get(id).map(|rule| respelled(spelling, &rule.new)),
            Kind::File(name) => {
                let rule = self.files.get(id)?;
                // `01-intro.md` may be any document, unless the phase has it. The workflow's own have a word in capitals.
                let stem = words::strip_suffix(name, ".md")?;
                let is_own = rule.present.contains(*name) || stem.ends_with(|c: char| c.is_ascii_uppercase());
                rule.prefix(name).filter(|_| is_own).map(|(_, new)| new)
            }
        }
    }
}

/// `new`, padded as `old` is.
pub fn respelled(old: &str, new: &PhaseId) -> String {
    let digits = old.bytes().take_while(u8::is_ascii_digit).count();
    spell(
        new,
        old,
        if old.starts_with('0') {
            digits.min(usize::from(u8::MAX))
        } else {
            0
        },
    )
}

/// The edits to one text. All are made in one pass, so that 1→3 and 3→5 never chain.
#[derive(Default)]
pub struct Edits(BTreeMap<usize, Edit>);

impl Edits {
    /// Of edits that overlap, the first one offered holds.
    pub fn offer(&mut self, range: Range<usize>, text: Option<String>) {
        let overlaps = self
            .0
            .range(..range.end)
            .next_back()
            .is_some_and(|(_, earlier)| earlier.range.end > range.start);
        if let Some(text) = text.filter(|_| !overlaps) {
            self.0.insert(range.start, Edit::replace(range, text));
        }
    }

    /// Less those that would change nothing in `text`.
    pub fn effective(self, text: &str) -> Vec<Edit> {
        self.0
            .into_values()
            .filter(|edit| text.get(edit.range.clone()) != Some(&edit.text))
            .collect()
    }
}
