//! Holds the rules on what a branch has archived: a delta that reached no spec, and requirements lost on the way.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::load::{Capabilities, OpenSpec, OpenSpecReader, TasksFile, change_name};
use super::requirements::{DeltaOperation, SpecFile, TitleLine};
use super::rules::{UnreadPaths, add_capped, quoted};
use super::tasks;
use crate::base::Base;
use crate::contract::LoadPurpose;
use crate::disk::Files;
use crate::report::text::{agree, listed};
use crate::report::{Advice, CappedFindings, Finding, List, Location, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::text::words::words;
use crate::work::WorkState;

/// Shorter words, such as "the" and "for", do not show that two titles are alike.
const SHORTEST_TELLING_WORD: usize = 4;
/// This bounds the pairs of words that one title gives.
const MOST_TELLING_WORDS: usize = 16;
/// One title that comes from no delta may be a delta's in other words, so it shows no rewriting.
const FEWEST_REWRITTEN_TITLES: usize = 2;

pub static CHANGE_NOT_MERGED: Rule = Rule {
    id: "change_not_merged",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A newly archived OpenSpec change adds requirements that are in no spec.",
    why: "Its folder was moved and its delta was not merged, so later work is planned from specs that lack it. Only \
          `check --base` and the agent hook report this, and only if the delta's spec is unchanged or does not exist. \
          A change is not judged if it has tasks and none is ticked, or its .openspec.yaml says `skip_specs: true`.",
    bad: "this branch: changes/archive/2026-03-02-add-fines/specs/loans/spec.md    (specs/loans/spec.md is unchanged)",
    good: "this branch: changes/archive/2026-03-02-add-fines/specs/loans/spec.md, specs/loans/spec.md",
};

pub static REQUIREMENT_DROPPED: Rule = Rule {
    id: "requirement_dropped",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "An OpenSpec spec lost requirements when a change was archived into it, or was left blank.",
    why: "The delta was probably written over the spec. Only `check --base` and the agent hook report this. A \
          requirement is not lost if a change removes or renames it, if another spec has its title or one of its \
          scenarios, or if a new title takes its place. A spec that was rewritten or mostly retitled is not \
          judged. Pruning a spec apart from any archiving is fine.",
    bad: "merge base:  ### Requirement: Lend a book\nthis branch: ### Requirement: Charge a fine",
    good: "merge base:  ### Requirement: Lend a book\nthis branch: ### Requirement: Lend a book\n             \
           ### Requirement: Charge a fine",
};

static DROPPED_TITLES: List = List {
    key: "id",
    plural: "ids",
    words: |members, titles| {
        let message = format!("this spec has lost {}, and no change removes them", quoted(titles));
        (message, members[0].advice.text.clone())
    },
};

/// An archived change, as it is on the disk.
struct ArchivedChange<'a> {
    path: &'a Path,
    deltas: Capabilities,
    /// It was given up, or says that it leaves the specs alone.
    needs_no_merge: bool,
}

/// The titles and scenarios that the specs and the changes still account for.
#[derive(Default)]
struct KnownRequirements<'a> {
    /// A spec has each of these titles, or a change removes or renames it.
    titles: HashSet<&'a str>,
    /// These scenarios are in the specs that the branch has changed.
    scenarios: HashSet<&'a str>,
    changed_capabilities: HashSet<&'a str>,
    /// Some delta names each of these titles.
    delta_titles: HashSet<&'a str>,
}

pub fn check(model: &OpenSpec, base_model: Option<&OpenSpec>, base: &Base) -> Vec<Finding> {
    let new_paths = newly_archived(model, base_model);
    if new_paths.is_empty() && !model.specs.values().any(|spec| spec.is_blank) {
        return Vec::new();
    }
    let reader = OpenSpecReader::new(base.current, LoadPurpose::CompareOrRepair);
    let new_changes: Vec<_> = new_paths.par_iter().map(|path| read_change(&reader, path)).collect();
    // An older change can only excuse a finding, so the faults of its files are not reported.
    let old_reader = OpenSpecReader::new(base.current, LoadPurpose::Check);
    let old_paths = model.archived.par_iter().filter(|path| !new_paths.contains(path));
    let old_deltas: Vec<_> = old_paths
        .map(|path| old_reader.capabilities(&old_reader.list(path)))
        .collect();

    let mut known = KnownRequirements::in_specs(model, base);
    known.add_changes(model.changes.iter().map(|change| &change.deltas));
    known.add_changes(new_changes.iter().map(|change| &change.deltas));
    known.add_changes(old_deltas.iter());

    let mut findings = reader.into_findings();
    let unread = UnreadPaths::new(&model.file_findings);
    for change in new_changes.iter().filter(|change| !change.needs_no_merge) {
        findings.extend(not_merged(change, model, &known, &unread, base));
    }
    let Some(base_model) = base_model else { return findings };
    let mut archived_into: HashMap<&str, Vec<&TitleLine>> = HashMap::new();
    for (capability, delta) in new_changes.iter().flat_map(|change| &change.deltas) {
        archived_into.entry(capability).or_default().extend(&delta.requirements);
    }
    for (capability, old_spec) in &base_model.specs {
        let spec = model.specs.get(capability);
        let delta_lines = archived_into.get(capability.as_str());
        let is_judged = match spec {
            Some(spec) => spec.is_blank || delta_lines.is_some(),
            None => delta_lines.is_some() && base.is_gone(&old_spec.path),
        };
        if is_judged {
            let delta_lines = delta_lines.map(Vec::as_slice).unwrap_or_default();
            let lost = lost_requirements(old_spec, spec, delta_lines, &known);
            add_capped(&mut findings, dropped(spec.unwrap_or(old_spec), &lost, base));
        }
    }
    findings
}

/// Returns the archived changes of `model` that `other` had not archived. A new date does not make a change new, but
/// a name may be used again by a change that was live in `other`.
pub fn newly_archived<'a>(model: &'a OpenSpec, other: Option<&OpenSpec>) -> BTreeSet<&'a PathBuf> {
    let Some(other) = other else {
        return model.archived.iter().collect();
    };
    let old_paths: HashSet<&PathBuf> = other.archived.iter().collect();
    let mut old_names: HashSet<String> = other.archived.iter().map(|path| change_name(path)).collect();
    for change in &other.changes {
        old_names.remove(&change_name(&change.path));
    }
    let is_new = |path: &&PathBuf| !old_paths.contains(path) && !old_names.contains(&change_name(path));
    model.archived.iter().filter(is_new).collect()
}

fn read_change<'a>(reader: &OpenSpecReader, path: &'a Path) -> ArchivedChange<'a> {
    let listing = reader.list(path);
    let mut is_given_up = false;
    if let TasksFile::Read(source) = reader.tasks(&listing) {
        let tasks = tasks::parse(&Markdown::parse(&source));
        is_given_up = !tasks.is_empty() && tasks.iter().all(|task| task.box_state != WorkState::Done);
    }
    ArchivedChange {
        path,
        deltas: reader.capabilities(&listing),
        needs_no_merge: is_given_up || reader.skips_specs(&listing),
    }
}

impl<'a> KnownRequirements<'a> {
    fn in_specs(model: &'a OpenSpec, base: &Base) -> Self {
        let mut known = Self::default();
        for (capability, spec) in &model.specs {
            known.titles.extend(spec.keys());
            if base.current.fingerprint(&spec.path) != base.merge_base.fingerprint(&spec.path) {
                known.changed_capabilities.insert(capability);
                let scenarios = spec.requirements.iter().flat_map(|line| &line.scenarios);
                known.scenarios.extend(scenarios.map(String::as_str));
            }
        }
        known
    }

    fn add_changes(&mut self, changes: impl Iterator<Item = &'a Capabilities>) {
        for delta in changes.flat_map(Capabilities::values) {
            for line in &delta.requirements {
                self.delta_titles.insert(&line.key);
                if matches!(
                    line.operation,
                    Some(DeltaOperation::Removed | DeltaOperation::RenamedFrom)
                ) {
                    self.titles.insert(&line.key);
                }
            }
        }
    }

    fn lacks(&self, requirement: &TitleLine) -> bool {
        let is_kept = |scenario: &String| self.scenarios.contains(scenario.as_str());
        !self.titles.contains(requirement.key.as_str()) && !requirement.scenarios.iter().any(is_kept)
    }
}

/// Owners may choose to archive without merging, so this says where the requirements are not, and blames nobody.
fn not_merged(
    change: &ArchivedChange,
    model: &OpenSpec,
    known: &KnownRequirements,
    unread: &UnreadPaths,
    base: &Base,
) -> Option<Finding> {
    let mut titles = Vec::new();
    let mut specs = Vec::new();
    for (capability, delta) in &change.deltas {
        let directory = model.specs_directory.join(capability);
        // A spec that has changed may hold the requirements in other words.
        if known.changed_capabilities.contains(capability.as_str()) || unread.covers(&directory) {
            continue;
        }
        // Some agents merge into a file of the capability's name, which is not read.
        if base
            .current
            .is_file(&model.specs_directory.join(format!("{capability}.md")))
        {
            continue;
        }
        let added: Vec<&TitleLine> = delta
            .declared()
            .filter(|line| line.does(DeltaOperation::Added))
            .collect();
        if !added.is_empty() && added.iter().all(|line| known.lacks(line)) {
            titles.extend(added.iter().map(|line| line.title()));
            specs.push(base.project.relative(&directory.join("spec.md")));
        }
    }
    if specs.is_empty() {
        return None;
    }
    let name = change_name(change.path);
    let message = format!("{name} is archived, but no spec has {}, which it adds", quoted(&titles));
    let advice = format!(
        "merge {} into {}; if the specs are meant to stay as they are, put `skip_specs: true` in the change's \
         .openspec.yaml",
        agree(titles.len(), "it", "them"),
        listed(&specs)
    );
    Some(Finding::new(&CHANGE_NOT_MERGED, Location::path(change.path), message, advice).with("specs", specs))
}

/// Returns the requirements of `old_spec` that are nowhere, and that no title new to the spec stands for.
fn lost_requirements<'a>(
    old_spec: &'a SpecFile,
    spec: Option<&SpecFile>,
    delta_lines: &[&TitleLine],
    known: &KnownRequirements,
) -> Vec<&'a TitleLine> {
    let old_keys: HashSet<&str> = old_spec.keys().collect();
    let mut new_titles: Vec<&TitleLine> = spec.iter().flat_map(|spec| &spec.requirements).collect();
    new_titles.retain(|line| !old_keys.contains(line.key.as_str()));
    let mut seen = HashSet::new();
    let mut gone: Vec<&TitleLine> = old_spec.declared().collect();
    gone.retain(|line| !known.titles.contains(line.key.as_str()) && seen.insert(&line.key));

    let is_in_no_delta = |line: &&&TitleLine| !known.delta_titles.contains(line.key.as_str());
    let rewritten_count = new_titles.iter().filter(is_in_no_delta).count();
    // Whoever rewrites a spec joins and retitles its requirements, in ways that no comparison of words can follow.
    let is_rewritten = rewritten_count >= FEWEST_REWRITTEN_TITLES && rewritten_count * 2 >= gone.len();
    if is_rewritten || gone.len() <= count_meant_in_other_words(delta_lines, &old_keys, &new_titles) {
        return Vec::new();
    }
    let new_pairs: HashSet<_> = new_titles.iter().flat_map(|line| word_pairs(line)).collect();
    let mut lost = gone.clone();
    lost.retain(|line| known.lacks(line) && !word_pairs(line).iter().any(|pair| new_pairs.contains(pair)));
    // Where a merge gave most of the old titles a successor, the rest are likely to have one too.
    let is_merged = spec.is_some_and(|spec| spec.delta_heading.is_none());
    if is_merged && lost.len() * 2 < gone.len() {
        return Vec::new();
    }
    lost
}

/// Counts the titles that the deltas modify or remove, and that the old spec did not have. Each of them means some
/// requirement of the old spec, in any language, but does not say which.
fn count_meant_in_other_words(
    delta_lines: &[&TitleLine],
    old_keys: &HashSet<&str>,
    new_titles: &[&TitleLine],
) -> usize {
    let new_keys: HashSet<&str> = new_titles.iter().map(|line| line.key.as_str()).collect();
    let mut retitled = HashSet::new();
    let mut removed = HashSet::new();
    for line in delta_lines {
        let key = line.key.as_str();
        if line.does(DeltaOperation::Modified) && new_keys.contains(key) {
            retitled.insert(key);
        } else if line.does(DeltaOperation::Removed) && !old_keys.contains(key) {
            removed.insert(key);
        }
    }
    // A delta that adds a title, or renames to it, has said where it comes from.
    for line in delta_lines {
        if line.does(DeltaOperation::Added) || line.does(DeltaOperation::RenamedTo) {
            retitled.remove(line.key.as_str());
        }
    }
    retitled.len() + removed.len()
}

/// Returns each pair of a title's longer words. Two titles that share a pair are taken for one requirement.
fn word_pairs(line: &TitleLine) -> Vec<(String, String)> {
    let telling = words(line.title()).filter(|word| word.chars().count() >= SHORTEST_TELLING_WORD);
    let sorted: BTreeSet<String> = telling.take(MOST_TELLING_WORDS).map(str::to_lowercase).collect();
    let mut pairs = Vec::new();
    for (index, first) in sorted.iter().enumerate() {
        for second in sorted.iter().skip(index + 1) {
            pairs.push((first.clone(), second.clone()));
        }
    }
    pairs
}

fn dropped(spec: &SpecFile, lost: &[&TitleLine], base: &Base) -> Vec<Finding> {
    // Git may never have had the text that an agent's session lost.
    let advice = match base.snapshot() {
        Some(snapshot) => base.advice_to_agent(snapshot, std::slice::from_ref(&spec.path)),
        None => Advice::from(
            "restore the text from git's history, or list what is meant to go under `## REMOVED Requirements` in the \
             change's delta",
        ),
    };
    let mut findings = CappedFindings::default();
    for line in lost {
        let title = quoted(&[line.title()]);
        let message = format!("this spec has lost {title}, and no change removes it");
        let finding = Finding::new(
            &REQUIREMENT_DROPPED,
            Location::path(&spec.path),
            message,
            advice.clone(),
        );
        findings.push(finding.member_of(&DROPPED_TITLES, &spec.path, line.title()));
    }
    findings.into_vec()
}
