//! This module maps the old ids of a milestone to the new ones, and collects the edits that this makes in a text.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::matching::RoadmapPhase;
use super::references::{PhaseReference, ReferenceKind};
use super::renaming::{FileRenaming, Renumbering, spell};
use crate::repair::Edit;
use crate::text::markdown::Line;
use crate::text::words;
use crate::workflows::planning::model::PhaseId;

/// What each phase id becomes in a text that speaks of one milestone.
#[derive(Debug, Default)]
pub struct IdMap {
    by_roadmap_id: HashMap<PhaseId, PhaseId>,
    /// A phase's directory may have another id than the roadmap gives it.
    by_directory_id: HashMap<PhaseId, PhaseId>,
    files: HashMap<PhaseId, FileRenaming>,
    /// This is the number of the milestone's last phase, before and after.
    last_number: Option<(u64, u64)>,
    /// This is the place of its last phase in the order of time, or 0 if it has shipped.
    last_position: usize,
    unshipped: Rc<UnshippedPhases>,
}

/// For each id in the roadmap, the unshipped phases that have it: their positions, in order, and their new ids.
type UnshippedPhases = HashMap<PhaseId, Vec<(usize, PhaseId)>>;

impl IdMap {
    /// Returns the map of each of `count` milestones.
    pub fn all(
        count: usize,
        phases: &[RoadmapPhase],
        new_ids: &[Option<PhaseId>],
        renumberings: &[Renumbering],
    ) -> Vec<Self> {
        let mut maps: Vec<Self> = (0..count).map(|_| Self::default()).collect();
        let mut unshipped = UnshippedPhases::new();
        for (position, phase) in phases.iter().enumerate() {
            let Some(new) = &new_ids[position] else { continue };
            let map = &mut maps[phase.milestone];
            map.add(phase, new, renumberings);
            if !phase.is_shipped {
                map.last_position = position;
                let with_id = unshipped.entry(phase.id.clone()).or_default();
                with_id.push((position, new.clone()));
            }
        }
        let unshipped = Rc::new(unshipped);
        for map in &mut maps {
            map.unshipped = Rc::clone(&unshipped);
        }
        maps
    }

    fn add(&mut self, phase: &RoadmapPhase, new: &PhaseId, renumberings: &[Renumbering]) {
        self.by_roadmap_id.insert(phase.id.clone(), new.clone());
        let (old_last, new_last) = self.last_number.unwrap_or_default();
        self.last_number = Some((old_last.max(phase.id.number), new_last.max(new.number)));
        if let Some(index) = phase.directory {
            let old = renumberings[index].merged.id();
            self.by_directory_id.insert(old.clone(), new.clone());
            if let Some(renaming) = &renumberings[index].files {
                self.files.insert(old.clone(), renaming.clone());
            }
        } else if !phase.is_finished() && phase.id != new {
            // Its plans may be listed before they are written.
            let renaming = FileRenaming::new(phase.id, new, HashSet::new());
            self.files.entry(phase.id.clone()).or_insert(renaming);
        }
    }

    /// Returns what `Phase N` becomes.
    pub fn phase(&self, id: &PhaseId) -> Option<&PhaseId> {
        if let Some(new) = self.by_roadmap_id.get(id).or(self.by_directory_id.get(id)) {
            return Some(new);
        }
        // A planned milestone that counts on from the current one depends on its phases by number.
        let with_id = self.unshipped.get(id)?;
        let earlier = with_id.partition_point(|(position, _)| *position < self.last_position);
        let (_, new) = with_id[..earlier].last()?;
        Some(new)
    }

    /// Returns what the id becomes where a plan's frontmatter names it.
    pub fn directory(&self, id: &PhaseId) -> Option<&PhaseId> {
        self.by_directory_id.get(id).or(self.phase(id))
    }

    /// Returns the new spelling of a reference, or `None` if it stays.
    pub fn respell(&self, reference: &PhaseReference) -> Option<String> {
        let PhaseReference { kind, id, spelling } = reference;
        match kind {
            ReferenceKind::Phase => spell_like(spelling, self.phase(id)),
            ReferenceKind::Plan => spell_like(spelling, Some(&self.files.get(id)?.new)),
            ReferenceKind::Total => {
                let (old, new) = self.last_number?;
                if id.number != old || id.is_decimal() {
                    return None;
                }
                spell_like(spelling, Some(&PhaseId::from_number(new)))
            }
            ReferenceKind::File(name) => {
                let renaming = self.files.get(id)?;
                let (_, new) = renaming.new_prefix(name)?;
                // `01-intro.md` may be any document, unless the phase has it. The workflow's own end in capitals.
                let ends_in_capital = words::strip_suffix(name, ".md")?.ends_with(|c: char| c.is_ascii_uppercase());
                (ends_in_capital || renaming.existing_names.contains(*name)).then_some(new)
            }
        }
    }
}

/// Spells `new`, if there is one, padded as `old` is.
pub fn spell_like(old: &str, new: Option<&PhaseId>) -> Option<String> {
    let digits = old.bytes().take_while(u8::is_ascii_digit).count();
    let width = if old.starts_with('0') { digits } else { 0 };
    Some(spell(new?, old, width.min(usize::from(u8::MAX))))
}

/// The edits to one text. All are made in one pass, so that 1→3 and 3→5 never chain.
#[derive(Default)]
pub struct TextEdits(BTreeMap<usize, Edit>);

impl TextEdits {
    /// Does nothing if there is no `text`, or if the range overlaps that of an edit added before.
    pub fn add(&mut self, range: Range<usize>, text: Option<String>) {
        let Some(text) = text else { return };
        let nearest = self.0.range(..range.end).next_back();
        if nearest.is_none_or(|(_, edit)| edit.range.end <= range.start) {
            self.0.insert(range.start, Edit::replace(range, text));
        }
    }

    /// Adds an edit for each of a line's references that the map changes.
    pub fn renumber(&mut self, line: &Line, references: &[PhaseReference], map: &IdMap) {
        for reference in references {
            self.add(line.range_of(reference.spelling), map.respell(reference));
        }
    }

    /// Returns the edits that change something in `text`.
    pub fn effective(mut self, text: &str) -> Vec<Edit> {
        self.0
            .retain(|_, edit| text.get(edit.range.clone()) != Some(&edit.text));
        self.0.into_values().collect()
    }
}
