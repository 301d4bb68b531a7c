//! These rules of the check `phase_consistency` ask that the roadmap shows the workflow every phase, once.

use std::collections::HashSet;

use crate::report::text::{counted, numbered, shortened};
use crate::report::{Finding, List, Location, Rule, Severity};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::{EntryLine, Phase, PhaseId, PlanningTree, Roadmap, RoadmapEntry, StateFile};
use crate::workflows::planning::repair::attach;
use crate::workflows::planning::repair::roadmap::restore_milestone;

pub static ROADMAP_PHASE_DUPLICATE: Rule = Rule {
    id: "roadmap_phase_duplicate",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "Two different phases of one milestone have the same number.",
    why: "The workflow takes the first heading or checklist item that matches, so the other phase is never planned, or \
          is ticked for work that it did not do. This often comes from merging two branches that each added a phase. \
          An item that shortens or rewords its heading is the same phase.",
    bad: "### Phase 3: Reports\n### Phase 3: Export",
    good: "### Phase 3: Reports\n### Phase 4: Export",
};

pub static ROADMAP_OVERWRITTEN: Rule = Rule {
    id: "roadmap_overwritten",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "The roadmap has lost half or more of the phases that STATE.md or its own range counts.",
    why: "A planner that means to update its own section can write it over the whole file. The other phases are then \
          never offered. A roadmap is left alone if a range, a list of milestones or the archive accounts for the rest. \
          The range of the milestone in progress accounts for nothing.",
    bad: "ROADMAP.md:  ### Phase 2: Import    (and no other)\nSTATE.md:    Phase: 2 of 4",
    good: "ROADMAP.md:  phases 1 to 4\nSTATE.md:    Phase: 2 of 4",
};

pub static PHASE_IN_SHIPPED_BLOCK: Rule = Rule {
    id: "phase_in_shipped_block",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A phase with a plan to run lies inside the `<details>` of a milestone that shipped without it.",
    why: "The workflow skips that block, so it never offers the phase. A command that adds a phase can put it there.",
    bad: "<details><summary>v1.0 (Phases 1-2) - SHIPPED</summary>\n\n### Phase 4: Reports\n</details>",
    good: "<details><summary>v1.0 (Phases 1-2) - SHIPPED</summary>\n</details>\n\n### Phase 4: Reports",
};

pub static STATUS_UNREAD: Rule = Rule {
    id: "status_unread",
    severity: Severity::Info,
    naming_keys: &["phase"],
    summary: "A phase's Status cell holds no status word that we know.",
    why: "The cell is then compared with nothing. Status words are read in English only, and a date there often means \
          that the row has lost a cell. One finding stands for all such phases; shipped ones are left alone.",
    bad: "| Phase | Status |\n|---|---|\n| 1. Store | 2026-03-02 |",
    good: "| Phase | Status |\n|---|---|\n| 1. Store | Complete |",
};

pub static ROADMAP_ROW_SHIFTED: Rule = Rule {
    id: "roadmap_row_shifted",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A row of the progress table has its count of plans under `Milestone`.",
    why: "A script that expects no such column has written each later cell one place early, and the milestone is lost. \
          One finding stands for all such rows. `fix --likely` puts it back, if the rest of the roadmap or STATE.md names it.",
    bad: "| Phase | Milestone | Plans | Status |\n|---|---|---|---|\n| 1. Store | 2/2 | Complete | |\n\
          | 2. Import | v1.0 | 0/2 | Planned |",
    good: "| Phase | Milestone | Plans | Status |\n|---|---|---|---|\n| 1. Store | v1.0 | 2/2 | Complete |\n\
           | 2. Import | v1.0 | 0/2 | Planned |",
};

const RESTORE_MILESTONE: &str = "put the milestone back before the count, so that each cell stands under its header";

static SHIFTED_ROWS: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!(
            "the rows of {} have their count under `Milestone`",
            numbered("phase", ids)
        );
        (message, RESTORE_MILESTONE.to_owned())
    },
};

const WRITE_A_STATUS: &str = "to have it checked, write Not started, Planned, In progress, Complete or Deferred there";

static UNREAD_PHASES: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!("the Status cells of {} hold no known status", numbered("phase", ids));
        (message, WRITE_A_STATUS.to_owned())
    },
};

pub fn check(tree: &PlanningTree, roadmap: &Roadmap) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in roadmap.live() {
        findings.extend(duplicate(roadmap, entry));
        findings.extend(unread_status(roadmap, entry));
    }
    findings.extend(shifted_rows(tree, roadmap));
    for phase in tree.checked_phases() {
        findings.extend(in_shipped_block(roadmap, phase));
    }
    findings
}

/// Where every row of a table is shifted, the column is not in use, and nothing was lost.
fn shifted_rows(tree: &PlanningTree, roadmap: &Roadmap) -> Vec<Finding> {
    let mut shifted = Vec::new();
    let mut with_milestones = HashSet::new();
    for row in roadmap.lines.iter().filter(|line| line.is_row()) {
        if let Some(finding) = shifted_row(tree, roadmap, row) {
            shifted.push((row.table(), finding));
        } else {
            with_milestones.insert(row.table());
        }
    }
    shifted.retain(|(table, _)| with_milestones.contains(table));
    shifted.into_iter().map(|(_, finding)| finding).collect()
}

fn shifted_row(tree: &PlanningTree, roadmap: &Roadmap, row: &EntryLine) -> Option<Finding> {
    let source = &roadmap.source;
    let count = row.plan_fraction.clone()?;
    let header = source.line(row.table()?)?;
    let column = source.text()[source.line(row.line)?.start..count.start]
        .matches('|')
        .count();
    if words::letters(header.text.split('|').nth(column)?) != "milestone" {
        return None;
    }
    let message = format!("the row of phase {} has its count under `Milestone`", row.id);
    let finding = Finding::new(
        &ROADMAP_ROW_SHIFTED,
        Location::span(source, count),
        message,
        RESTORE_MILESTONE,
    );
    let finding = finding.member_of(&SHIFTED_ROWS, source.path(), row.id.to_string());
    Some(attach(finding, tree, source, restore_milestone(tree, roadmap, row)))
}

fn duplicate(roadmap: &Roadmap, entry: &RoadmapEntry) -> Option<Finding> {
    let conflicts = entry.conflicting_names();
    let (first, second) = conflicts.first()?;
    let other_names: HashSet<_> = conflicts.iter().map(|(_, later)| &later.slug).collect();
    let message = format!(
        "phase {} is both \"{}\" and \"{}\"",
        entry.id,
        shortened(&first.name),
        shortened(&second.name)
    );
    let advice = "give one of the two a number of its own or, if they are one phase, the same name";
    let location = Location::span(&roadmap.source, second.id_span.clone());
    let finding = Finding::new(&ROADMAP_PHASE_DUPLICATE, location, message, advice)
        .related(
            Location::span(&roadmap.source, first.id_span.clone()),
            "the number is first used here",
        )
        .with("phase", entry.id.to_string())
        .of_size(1 + other_names.len());
    Some(finding)
}

fn unread_status(roadmap: &Roadmap, entry: &RoadmapEntry) -> Option<Finding> {
    let cell = entry.lines.iter().find_map(|line| line.unread_status.clone())?;
    let written = shortened(&roadmap.source.text()[cell.clone()]);
    let message = format!(
        "the Status cell of phase {} holds \"{written}\", which is no known status",
        entry.id
    );
    let location = Location::span(&roadmap.source, cell);
    let finding = Finding::new(&STATUS_UNREAD, location, message, WRITE_A_STATUS);
    Some(finding.member_of(&UNREAD_PHASES, roadmap.source.path(), entry.id.to_string()))
}

fn in_shipped_block(roadmap: &Roadmap, phase: &Phase) -> Option<Finding> {
    let entry = phase.entry.as_ref()?;
    let line = entry.lines.first()?;
    let (first, last) = line.scope.shipped_as?;
    if !entry.is_history || entry.is_finished() || (first..=last).contains(&entry.id.number) {
        return None;
    }
    let plan = phase.pairing.unsummarised().next()?;
    let message = format!(
        "phase {} has a plan to run, but lies in the block that shipped as phases {first}-{last}",
        entry.id
    );
    let advice = "move it out of that `<details>` block, to the current milestone";
    let location = Location::span(&roadmap.source, line.id_span.clone());
    let finding = Finding::new(&PHASE_IN_SHIPPED_BLOCK, location, message, advice)
        .related(
            Location::path(&plan.document.path),
            "the workflow will never offer this",
        )
        .with("phase", entry.id.to_string());
    Some(finding)
}

pub fn overwritten(tree: &PlanningTree, roadmap: &Roadmap) -> Option<Finding> {
    short_of_state(tree, roadmap).or_else(|| short_of_range(tree, roadmap))
}

/// Compares the entries with the range of the milestone in progress. With no entry in it, they are yet to be written.
fn short_of_range(tree: &PlanningTree, roadmap: &Roadmap) -> Option<Finding> {
    let range = roadmap.ranges.iter().find(|range| range.is_in_progress())?;
    let numbers: HashSet<u64> = roadmap.phases().map(|entry| entry.id.number).collect();
    let listed = numbers.iter().filter(|number| range.numbers.contains(number)).count();
    let stated = (range.numbers.end() - range.numbers.start()).saturating_add(1);
    let absent = stated - listed as u64;
    // Some projects keep the roadmap of the milestone under way in `milestones/`.
    let is_kept_elsewhere = tree.archive.has_phase(&PhaseId::from_number(*range.numbers.end()));
    if listed == 0 || absent < 2 || absent < listed as u64 || is_kept_elsewhere || roadmap.unclosed.is_some() {
        return None;
    }
    let message = format!("the milestone in progress spans {stated} phases, but ROADMAP.md has only {listed} of them");
    let advice = "look in git's history of ROADMAP.md for the other phases, and put them back; if they were dropped, \
                  correct the range";
    let location = Location::line(&roadmap.source, range.line);
    let finding = Finding::new(&ROADMAP_OVERWRITTEN, location, message, advice);
    Some(finding.with("stated", stated).with("actual", listed))
}

fn short_of_state(tree: &PlanningTree, roadmap: &Roadmap) -> Option<Finding> {
    let state = tree.state.as_deref()?;
    let stated = stated_phases(state)?;
    let listed = roadmap.ids().len();
    if listed == 0 || stated.value < 2 * listed as u64 || accounts_for_the_rest(tree, roadmap) {
        return None;
    }
    let message = format!(
        "ROADMAP.md has only {}, but STATE.md counts {}",
        counted(listed, "phase"),
        stated.value
    );
    let advice = "look in git's history of ROADMAP.md for the other phases, and put them back; if they were dropped, \
                  correct the count in STATE.md";
    let location = Location::line(&roadmap.source, 1);
    let finding = Finding::new(&ROADMAP_OVERWRITTEN, location, message, advice)
        .related(state.locate(&stated.span), counted(stated.value as usize, "phase"))
        .with("stated", stated.value)
        .with("actual", listed);
    Some(finding)
}

/// Returns the lowest count, so that one stale figure does not put the blame on the roadmap.
fn stated_phases(state: &StateFile) -> Option<Spanned<u64>> {
    let in_body = state.phase_counter.as_ref().map(|counter| counter.total.clone());
    let in_frontmatter = state.frontmatter.count("progress.total_phases");
    in_body
        .into_iter()
        .chain(in_frontmatter)
        .min_by_key(|count| count.value)
}

fn accounts_for_the_rest(tree: &PlanningTree, roadmap: &Roadmap) -> bool {
    let is_listed = |phase: &Phase| phase.entry.is_some() || tree.archive.has_phase(&phase.id);
    let is_archived = !tree.archive.is_empty() && tree.checked_phases().all(is_listed);
    is_archived || !roadmap.ranges.is_empty() || roadmap.format.has_milestones || roadmap.unclosed.is_some()
}
