//! Lines that give one number to different phases.

use std::collections::{HashMap, HashSet};

use super::entry::RoadmapEntry;
use super::line::{EntryLine, SignalKind};
use crate::text::words::{self, is_unspaced};
use crate::workflows::planning::model::status::PhaseProgress;

/// Words that start alike for this long are taken for one: `auth` and `authentication`.
const STEM_CHARS: usize = 4;
const FILLER: &[&str] = &["a", "an", "and", "for", "in", "of", "on", "the", "to", "with"];

impl RoadmapEntry {
    /// Returns each pair of headings or checklist items in one milestone that name different work, the earlier first.
    pub fn conflicting_names(&self) -> Vec<(&EntryLine, &EntryLine)> {
        let mut lines: Vec<&EntryLine> = self.lines.iter().map(AsRef::as_ref).collect();
        lines.retain(|line| gives_name(line));
        let has_first_name = |line: &&EntryLine| !line.slug.is_empty() && line.slug == lines[0].slug;
        if lines.iter().all(has_first_name) {
            return Vec::new();
        }
        // The details of a milestone's phases often stand outside it, under a heading of their own.
        let milestones: HashSet<_> = lines.iter().filter_map(|line| line.scope.milestone).collect();
        let only_milestone = match milestones.len() {
            1 => milestones.into_iter().next(),
            _ => None,
        };

        let mut first_lines = HashMap::new();
        let mut first_headings = HashMap::new();
        let mut conflicts = Vec::new();
        for line in lines {
            if line.is_heading() {
                let first: &EntryLine = first_headings.entry(line.scope.milestone).or_insert(line);
                if !first.slug.resembles(&line.slug) {
                    conflicts.push((first, line));
                    continue;
                }
            }
            let milestone = line.scope.milestone.or(only_milestone);
            let (first, name) = first_lines
                .entry(milestone)
                .or_insert_with(|| (line, NameStems::new(line)));
            if !(first.is_heading() && line.is_heading()) && name.is_unrelated_to(&NameStems::new(line)) {
                conflicts.push((*first, line));
            }
        }
        conflicts
    }
}

fn gives_name(line: &EntryLine) -> bool {
    let has_box = line.signals.iter().any(|signal| signal.kind == SignalKind::Checkbox);
    (line.is_heading() || has_box) && line.progress() != Some(PhaseProgress::Dropped)
}

/// The starts of the words in a phase's name, by which two names are compared.
struct NameStems<'a> {
    line: &'a EntryLine,
    stems: HashSet<String>,
    /// These are the stems of the words after the name, where a shortened name often has the rest.
    described_by: HashSet<String>,
}

impl<'a> NameStems<'a> {
    fn new(line: &'a EntryLine) -> Self {
        Self {
            line,
            stems: stems(&line.name),
            described_by: stems(&line.description),
        }
    }

    fn is_unrelated_to(&self, other: &Self) -> bool {
        // One may be the other's translation.
        let is_same_script = self.line.name.is_ascii() == other.line.name.is_ascii();
        is_same_script
            && !self.line.slug.resembles(&other.line.slug)
            && self.stems.is_disjoint(&other.stems)
            && self.stems.is_disjoint(&other.described_by)
            && other.stems.is_disjoint(&self.described_by)
    }
}

fn stems(text: &str) -> HashSet<String> {
    let mut stems = HashSet::new();
    for word in words::words(&text.to_lowercase()) {
        let letters: Vec<char> = word.chars().collect();
        // Chinese, Japanese and Korean run words together, so each pair of characters stands for one.
        if letters.iter().any(|letter| is_unspaced(*letter)) {
            stems.extend(letters.windows(2).map(String::from_iter));
        } else if !FILLER.contains(&word) {
            stems.insert(letters.iter().take(STEM_CHARS).collect());
        }
    }
    stems
}
