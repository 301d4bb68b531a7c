//! What holds for any roadmap, and for any numbering.

use std::collections::{HashMap, HashSet};

use proptest::prelude::*;
use proptest::sample::select;

use super::{ROADMAP, STATE, migrate};
use crate::support::{Sandbox, seeded};

const DISPENSABLE: [&str; 4] = [
    "## Phases",
    "## Phase Details",
    "## Current Milestone",
    "## Current Milestone: None",
];
const FRAGMENTS: &[&str] = &[
    "# Roadmap v2",
    "## Milestones",
    "## Completed Milestones",
    "## Planned Milestones",
    "## Current Milestone: v1.1 Reports",
    "## Current Milestone: Polish",
    "## Overview",
    "## v1.0 Core (shipped 2026-01-09)",
    "### v1.1 Reports",
    "#### 📋 v2.0 Sync",
    "### Notes",
    "## Phase 1: Store",
    "### Phase 2: Charts",
    "- [x] Phase 1: Store",
    "- [ ] **Phase 2: Charts** - größer",
    "- 🔄 **v1.1 Reports**",
    "\n| Phase | Status |\n|---|---|\n| 1. Store | Complete |\n",
    "<details>\n<summary>✅ v1.0 Core</summary>\n\n- [x] Phase 1: Store\n\n</details>",
    "<details open><summary>v1.1 Reports</summary>\n\n## Phase 2: Charts\n</details>",
    "<details>\n<summary>More</summary>\n\n### v0.9 Spike\n\n</details>",
    "<details>\n<summary>Aside</summary>\n\n### Phase 3: Print\n\n</details>",
    "```\n## Phases\n\n### v9 Fenced\n```",
    "<!--\n## Phases\n\n-->",
    "Prose about Phase 1.  ",
    "\n---",
];

fn roadmap() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![5 => select(FRAGMENTS), 1 => select(&DISPENSABLE[..])];
    let fragments = prop::collection::vec((fragment, select(&["\n", "\n\n", "\n\n\n"][..])), 0..14);
    (fragments, select(&["\n", "\r\n"][..]), any::<bool>()).prop_map(|(fragments, newline, is_trimmed)| {
        let text: String = fragments.into_iter().flat_map(<[&str; 2]>::from).collect();
        (if is_trimmed { text.trim_end() } else { &text }).replace('\n', newline)
    })
}

/// Each milestone's first number, and for each of its phases whether it is an insertion and has a directory.
fn milestones() -> impl Strategy<Value = Vec<(u32, Vec<(bool, bool)>)>> {
    let phases = prop::collection::vec((prop::bool::weighted(0.2), prop::bool::weighted(0.8)), 1..5);
    prop::collection::vec((0..4_u32, phases), 2..5)
}

struct Phase {
    milestone: usize,
    slug: String,
    id: String,
    has_directory: bool,
}

fn phases(milestones: &[(u32, Vec<(bool, bool)>)]) -> Vec<Phase> {
    let mut phases = Vec::new();
    for (milestone, (first, members)) in milestones.iter().enumerate() {
        let mut number = *first;
        for (at, &(is_insertion, has_directory)) in members.iter().enumerate() {
            number += u32::from(at > 0 && !is_insertion);
            let id = if at > 0 && is_insertion {
                format!("{number:02}.{at}")
            } else {
                format!("{number:02}")
            };
            phases.push(Phase {
                milestone,
                slug: format!("m{milestone}p{at}"),
                id,
                has_directory,
            });
        }
    }
    phases
}

/// The first `shipped` milestones are done. Each plan names its own path.
fn lay(phases: &[Phase], shipped: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut roadmap = "## Phases\n".to_owned();
    for milestone in phases.chunk_by(|a, b| a.milestone == b.milestone) {
        roadmap += &format!("\n### v1.{}\n\n", milestone[0].milestone);
        for Phase {
            milestone,
            slug,
            id,
            has_directory,
        } in milestone
        {
            let (tick, folder) = if *milestone < shipped {
                ('x', "completed")
            } else {
                (' ', "pending")
            };
            roadmap += &format!("- [{tick}] Phase {id}: {slug} — AUTH-01, due 2026-01-02\n");
            let path = format!(".planning/phases/{folder}/{id}-{slug}/{id}-01-PLAN.md");
            if *has_directory {
                sandbox.write(&path, format!("---\nphase: {id}-{slug}\n---\n@{path}\n"));
            }
        }
    }
    sandbox.write(ROADMAP, roadmap).write(STATE, "");
    sandbox
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_line_of_a_roadmap_survives(old in roadmap()) {
        prop_assume!(!old.trim().is_empty());
        let sandbox = Sandbox::new();
        let run = migrate(sandbox.write(ROADMAP, &old));
        let new = sandbox.read(ROADMAP);
        if run.report()["error"] == "ambiguous_milestone" {
            prop_assert_eq!(&new, &old);
        }
        prop_assume!(run.report()["error"] != "ambiguous_milestone");
        prop_assert_eq!(run.code, 0, "{:?}", run);
        let mut left: Vec<&str> = new.lines().collect();
        for line in old.lines().filter(|line| !line.is_empty() && !DISPENSABLE.contains(line)) {
            let deepened = || left.iter().position(|each| line.starts_with("## ") && each.strip_prefix('#') == Some(line));
            let found = left.iter().position(|each| *each == line).or_else(deepened);
            prop_assert!(found.is_some(), "lost {line:?}:\n{new}");
            left.swap_remove(found.unwrap());
        }
        prop_assert!(!old.contains('\r') || !new.replace("\r\n", "").contains('\n'));
        prop_assert_eq!(&migrate(&sandbox).report()["roadmap"], "current");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn renumbering_leaves_one_directory_for_each_id_and_every_reference_true(milestones in milestones(), shipped in 0..4_usize) {
        let phases = phases(&milestones);
        let shipped = shipped.min(milestones.len() - 1);
        let sandbox = lay(&phases, shipped);
        let before = sandbox.snapshot();
        let run = migrate(&sandbox);
        prop_assert!(run.code == 0 && run.rules().is_empty(), "{:?}", run);
        let after = sandbox.snapshot();
        let roadmap = sandbox.read(ROADMAP);
        let plans = after.keys().filter(|path| path.ends_with("-PLAN.md"));
        let by_slug: HashMap<_, _> = plans.map(|path| {
            let (id, slug) = path.split('/').nth(3).unwrap().split_once('-').unwrap();
            (slug, (id, path))
        }).collect();
        let mut ids = HashSet::new();
        let mut last_whole = None;
        for phase in phases.iter().filter(|phase| phase.has_directory) {
            let ((id, path), slug) = (by_slug[phase.slug.as_str()], &phase.slug);
            prop_assert!(ids.insert(id), "{id} is given twice");
            if phase.milestone == 0 {
                prop_assert_eq!(id, &phase.id);
            }
            if run.report()["phases"] == "migrated" && !id.contains('.') {
                prop_assert!(last_whole.replace(id) < Some(id), "{id} is out of order");
            }
            let listed = if phase.milestone < shipped { &phase.id } else { id };
            let entry = format!("Phase {listed}: {slug} — AUTH-01, due 2026-01-02");
            prop_assert!(roadmap.contains(&entry), "no {entry} in\n{roadmap}");
            if phase.milestone < shipped {
                prop_assert_eq!(&after[path], &before[&path.replacen(&format!("/{id}-{slug}"), &format!("/{}-{slug}", phase.id), 1)]);
            } else {
                prop_assert_eq!(sandbox.read(path), format!("---\nphase: {id}-{slug}\n---\n@{path}\n"));
            }
        }
        prop_assert_eq!(&migrate(&sandbox).report()["changed"], false);
    }
}
