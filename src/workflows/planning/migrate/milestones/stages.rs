//! Decides which milestones are shipped, which one is current, and which are planned.

use std::collections::HashMap;

use super::label::{Label, Stage};
use super::outline::Wrapping;
use super::outline::{Outline, Section, SectionKind};
use super::reading::Milestones;
use crate::text::words;
use crate::workflows::planning::model::id::Version;
use crate::workflows::planning::model::state::State;

impl<'a> Milestones<'a> {
    pub fn read(outline: Outline<'a>, state: Option<&State>) -> Self {
        let mut milestones = Self::provisional(outline);
        let (stages, newcomer) = decide(&milestones, state);
        milestones.settle(stages, newcomer);
        milestones
    }
}

/// The stage of each milestone; and, if none of them is current, the label of one that is.
fn decide(milestones: &Milestones, state: Option<&State>) -> (Vec<Stage>, Option<Label>) {
    let loose = milestones.all.len() - 1;
    let listed = milestones.listed.iter().rev().filter_map(|label| Some((label.version.as_ref()?, label.mark?)));
    let judge = Judge { milestones, loose, listed: listed.collect(), stated: state.and_then(stated_milestone) };
    let latest = (0..loose).filter(|&each| judge.has_phases(each)).filter_map(|each| judge.version(each)).max();
    let stage = |each| if judge.is_shipped(each, latest) { Stage::Shipped } else { Stage::Planned };
    let mut stages: Vec<Stage> = (0..loose).map(stage).collect();
    match judge.current(&stages) {
        Some(current) => {
            stages[current] = Stage::Current;
            (stages, None)
        }
        None => {
            let newcomer = judge.newcomer(&stages);
            (stages, newcomer)
        }
    }
}

/// The milestone that STATE.md names.
pub fn stated_milestone(state: &State) -> Option<Label> {
    let values = state.milestone_line.iter().chain(state.frontmatter.scalar("milestone"));
    values.into_iter().find_map(|text| {
        // `milestone: 1.0` has no `v`.
        Label::mentioned(&text.value).or_else(|| Label::mentioned(&format!("v{}", text.value)))
    })
}

struct Judge<'j> {
    milestones: &'j Milestones<'j>,
    /// The provisional last milestone.
    loose: usize,
    /// The marks in `## Milestones`.
    listed: HashMap<&'j Version, Stage>,
    stated: Option<Label>,
}

impl Judge<'_> {
    fn version(&self, milestone: usize) -> Option<&Version> {
        self.milestones.all[milestone].label.version.as_ref()
    }

    fn has_phases(&self, milestone: usize) -> bool {
        self.milestones.roster.phases(milestone).next().is_some()
    }

    fn mark(&self, milestone: usize) -> Option<Stage> {
        let outline = &self.milestones.outline;
        let blocks = self.milestones.all[milestone].blocks.iter().map(|&block| &outline.blocks[block]);
        let sections = blocks.filter(|block| block.label.is_some()).map(|block| &outline.sections[block.section]);
        let mut enclosing = sections.filter_map(|section| self.mark_within(section, milestone));
        let own = self.milestones.openers(milestone).find_map(|label| label.mark);
        own.or_else(|| enclosing.next()).or_else(|| self.listed.get(self.version(milestone)?).copied())
    }

    /// The mark that a section gives a milestone that opens in it.
    fn mark_within(&self, section: &Section, milestone: usize) -> Option<Stage> {
        let heading = section.lines.start;
        match section.kind {
            // History often trails the current milestone with no heading of its own.
            SectionKind::Gathering(Stage::Current) => {
                let named = self.milestones.owners[heading].and_then(|named| self.version(named));
                (self.version(milestone) >= named).then_some(Stage::Current)
            }
            SectionKind::Gathering(stage) => Some(stage),
            SectionKind::Obsolete => {
                let (_, title) = self.milestones.outline.lines[heading].heading()?;
                let rest = words::strip_phrase(words::skip_symbols(title), "current milestone")?;
                words::skip_symbols(rest).is_empty().then_some(Stage::Current)
            }
            _ => None,
        }
    }

    /// `latest` is the highest version that has phases.
    fn is_shipped(&self, milestone: usize, latest: Option<&Version>) -> bool {
        let mut blocks =
            self.milestones.all[milestone].blocks.iter().map(|&block| &self.milestones.outline.blocks[block]);
        let is_collapsed = blocks.any(|block| block.wrapping == Wrapping::Collapsed);
        let mut phases = self.milestones.roster.phases(milestone).map(|(_, phase)| phase);
        match self.mark(milestone) {
            Some(Stage::Current | Stage::Planned) => false,
            _ if is_collapsed => true,
            Some(Stage::Shipped) => phases.all(|phase| phase.is_done() || phase.progress.is_none()),
            // The last milestone stays open, every box ticked, until Kata's own command completes it.
            None => {
                let is_followed = self.version(milestone) < latest || self.has_phases(self.loose);
                self.has_phases(milestone) && phases.all(|phase| phase.is_done()) && is_followed
            }
        }
    }

    fn current(&self, stages: &[Stage]) -> Option<usize> {
        let mut sections = self.milestones.outline.sections.iter();
        let heading = sections.find(|section| section.kind == SectionKind::Gathering(Stage::Current));
        let lowest = |is_eligible: &dyn Fn(usize) -> bool| {
            let unshipped = (0..self.loose).filter(|&each| stages[each] != Stage::Shipped);
            unshipped.filter(|&each| is_eligible(each)).min_by_key(|&each| self.version(each))
        };
        let has_begun = |milestone: usize| {
            self.mark(milestone) != Some(Stage::Planned)
                || self.milestones.roster.phases(milestone).any(|(_, phase)| phase.is_done())
                || self.stated.as_ref().is_some_and(|stated| stated.version.as_ref() == self.version(milestone))
        };
        heading
            .and_then(|section| self.milestones.owners[section.lines.start])
            .or_else(|| lowest(&|each| self.mark(each) == Some(Stage::Current)))
            .or_else(|| lowest(&|each| self.has_phases(each) && has_begun(each)))
    }

    /// The milestone that `## Milestones` marks current, or else the one that the loose phases form.
    fn newcomer(&self, stages: &[Stage]) -> Option<Label> {
        let is_shipped = |label: &Label| {
            label.version.as_ref().is_some_and(|version| match self.milestones.with_version(version) {
                Some(milestone) => stages[milestone] == Stage::Shipped,
                None => self.listed.get(version) == Some(&Stage::Shipped),
            })
        };
        let title =
            self.milestones.outline.lines.iter().filter_map(|line| line.heading()).find(|(level, _)| *level == 1);
        let title = title.map_or("", |(_, text)| text);
        let titled = Label::mentioned(title).map(|label| Label { name: String::new(), ..label });
        let marked = self.milestones.listed.iter().filter(|label| label.mark == Some(Stage::Current));
        let has_loose = self.has_phases(self.loose);
        let inferred = self.stated.iter().chain(&titled).filter(|_| has_loose);
        let label = marked.chain(inferred).find(|label| !is_shipped(label)).cloned();
        let label = label.or_else(|| has_loose.then(|| self.next_minor(is_shipped)))?;
        Some(if label.name.is_empty() { Label { name: default_name(title), ..label } } else { label })
    }

    /// After the highest shipped version, and past those that are spoken for.
    fn next_minor(&self, is_shipped: impl Fn(&Label) -> bool) -> Label {
        let known = self.milestones.all.iter().map(|milestone| &milestone.label).chain(&self.milestones.listed);
        let highest = known.filter(|label| is_shipped(label)).max_by_key(|label| &label.version);
        let (major, first) = match highest.and_then(|label| label.version.as_ref()) {
            Some(Version(parts)) => (parts[0], parts.get(1).unwrap_or(&0) + 1),
            None => (1, 0),
        };
        let patch = if highest.is_some_and(|label| label.spelling.matches('.').count() > 1) { ".0" } else { "" };
        let candidates = (first..).map_while(|minor| Label::opener(&format!("v{major}.{minor}{patch}")));
        let is_taken = |version: &Version| self.milestones.with_version(version).is_some();
        candidates.into_iter().find(|label| !label.version.as_ref().is_some_and(is_taken)).unwrap_or_default()
    }
}

/// The title, less its version and the word Roadmap.
fn default_name(title: &str) -> String {
    let is_filler = |word: &&str| {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        Version::strip(bare).is_some() || words::strip_any(bare, &["roadmap", "milestone"]) == Some("")
    };
    let kept: Vec<&str> = title.split_whitespace().filter(|word| !is_filler(word)).collect();
    kept.join(" ").trim_matches([' ', ':', '-', '–', '—', '*']).to_owned()
}
