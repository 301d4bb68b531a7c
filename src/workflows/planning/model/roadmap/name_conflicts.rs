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
    /// Each heading or checklist item that names other work than an earlier one of its milestone, after that one.
    pub fn conflicting_names(&self) -> Vec<(&EntryLine, &EntryLine)> {
        let lines: Vec<&EntryLine> = self
            .lines
            .iter()
            .map(AsRef::as_ref)
            .filter(|line| gives_name(line))
            .collect();
        if lines
            .iter()
            .all(|line| !line.slug.is_empty() && line.slug == lines[0].slug)
        {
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
        let mut rivals = Vec::new();
        for line in lines {
            if line.is_heading() {
                let first: &EntryLine = first_headings.entry(line.scope.milestone).or_insert(line);
                if !first.slug.resembles(&line.slug) {
                    rivals.push((first, line));
                    continue;
                }
            }
            let milestone = line.scope.milestone.or(only_milestone);
            let (first, name) = first_lines
                .entry(milestone)
                .or_insert_with(|| (line, NameStems::of(line)));
            if !(first.is_heading() && line.is_heading()) && name.is_unrelated_to(&NameStems::of(line)) {
                rivals.push((*first, line));
            }
        }
        rivals
    }
}

fn gives_name(line: &EntryLine) -> bool {
    let has_box = line.signals.iter().any(|signal| signal.kind == SignalKind::Checkbox);
    (line.is_heading() || has_box) && line.progress() != Some(PhaseProgress::Dropped)
}

struct NameStems<'a> {
    line: &'a EntryLine,
    stems: HashSet<String>,
    /// Those of the words after the name, where a shortened name often has the rest.
    described_by: HashSet<String>,
}

impl<'a> NameStems<'a> {
    fn of(line: &'a EntryLine) -> Self {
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
