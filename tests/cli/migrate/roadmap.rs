//! Whole roadmaps, before and after. A `|` stands for a blank line between two others.

use super::{ROADMAP, STATE, migrate};
use crate::support::Sandbox;

fn text(compact: &str) -> String {
    compact.replace('|', "\n\n") + "\n"
}

fn converted(old: &str, state: &str) -> String {
    let sandbox = Sandbox::new();
    let run = migrate(sandbox.write(ROADMAP, text(old)).write(STATE, state));
    assert_eq!(run.report()["roadmap"], "migrated", "{run:?}");
    sandbox.read(ROADMAP)
}

fn assert_converts(old: &str, new: &str) {
    assert_eq!(converted(old, ""), text(new));
}

#[test]
fn details_follow_their_milestone_and_the_footer_stays_last() {
    assert_converts(
        "# Roadmap|## Phases|### v1.0 Core|- [x] Phase 1: Store\n- [x] Phase 2: Import 2026-01-09|### v1.1 Reports|\
         - [ ] Phase 3: Charts|## Phase Details|### Phase 1: Store|Stored.|## Phase 3: Charts|Drawn.|---\n*Updated*",
        "# Roadmap|## Milestones|- ✅ **v1.0 Core** — Phases 1-2 (shipped 2026-01-09)\n\
         - 🔄 **v1.1 Reports** — Phase 3 (in progress)|## Completed Milestones|\
         <details>\n<summary>✅ v1.0 Core (Phases 1-2) — SHIPPED 2026-01-09</summary>|### v1.0 Core|\
         - [x] Phase 1: Store\n- [x] Phase 2: Import 2026-01-09|### Phase 1: Store|Stored.|</details>|\
         ## Current Milestone: v1.1 Reports|### v1.1 Reports|- [ ] Phase 3: Charts|### Phase 3: Charts|Drawn.|---\n*Updated*",
    );
}

#[test]
fn existing_sections_are_added_to_in_place() {
    assert_converts(
        "## Planned Milestones|### v3.0 Sync|## Current Milestone: v2.0 Print|Goal.|## Phases|- [ ] Phase 4: Page|### 📋 v4.0 Tax",
        "## Milestones|- 🔄 **v2.0 Print** — Phase 4 (in progress)\n- ○ **v3.0 Sync** (planned)\n- ○ **v4.0 Tax** (planned)|\
         ## Planned Milestones|### v3.0 Sync|### 📋 v4.0 Tax|## Current Milestone: v2.0 Print|Goal.|- [ ] Phase 4: Page",
    );
}

#[test]
fn another_section_gives_up_only_the_current_milestone() {
    assert_converts(
        "## Milestones|See v1.0.|## History|### v1.0 Core (shipped)|### v1.1 Reports 🚧|## Backlog|### v2.0 Ideas|### Phase 999.1: Tax",
        "## Milestones|See v1.0.|## History|### v1.0 Core (shipped)|## Current Milestone: v1.1 Reports|### v1.1 Reports 🚧|\
         ## Backlog|### v2.0 Ideas|### Phase 999.1: Tax",
    );
}

#[test]
fn a_details_of_several_milestones_is_never_cut() {
    let history = "<details>\n<summary>History</summary>|### v1.0 Core|- [x] Phase 1: Store|</details>";
    assert_converts(
        &format!("## Milestones|- v1.0|{history}|## Current Milestone: None|## Phases|- [ ] Phase 2: Charts"),
        &format!("## Milestones|- v1.0|{history}|## Current Milestone: v1.1|- [ ] Phase 2: Charts"),
    );
}

#[test]
fn a_heading_that_says_more_is_kept() {
    assert!(
        converted("## Phases <!-- by hand -->|- [ ] Phase 1: Store", "").contains("\n### Phases <!-- by hand -->\n")
    );
    for rest in ["", "|- [ ] Phase 1: Store"] {
        let heading = "## Current Milestone: None (ask Ana about billing)";
        assert!(converted(&format!("{heading}|## Phases{rest}"), "").contains(heading));
    }
}

#[test]
fn the_current_milestone_is_chosen_in_order() {
    let shipped = "<details><summary><b>v0.7.0</b> Core</summary>|- [ ] Phase 1: Store|</details>";
    let loose = "## Phases|- [ ] Phase 2: Charts";
    let open = "- [ ] Phase 2: Charts";
    for (old, state, current) in [
        (format!("# Ledger Roadmap|{shipped}"), "", "None"),
        (
            format!("# Ledger Roadmap|{shipped}|{loose}"),
            "Milestone: v0.7 Core",
            "v0.8.0 Ledger",
        ),
        (format!("# Roadmap: Ledger v2|{loose}"), "", "v2 Ledger"),
        (
            format!("# Roadmap: Ledger v2|{loose}"),
            "**Milestone:** v3.0 Print — In progress",
            "v3.0 Print",
        ),
        (
            format!("## Milestones|- 🚧 **v4.0 Tax** - Phase 2|{loose}"),
            "Milestone: v3.0",
            "v4.0 Tax",
        ),
        ("### v1.0 Core|- [x] Phase 1: Store".to_owned(), "", "v1.0 Core"),
        (format!("### v1.10 Late|{open}|### v1.9 Early|{open}"), "", "v1.9 Early"),
        (
            format!("### v1.0 Core|{open}|### Milestone: v1.1 Planned Upkeep (In Progress)"),
            "",
            "v1.1 Planned Upkeep",
        ),
        (format!("### v1.1 Reports (Planned)|{open}"), "", "None"),
        (
            format!("### v1.1 Reports (Planned)|{open}"),
            "Milestone: v1.1",
            "v1.1 Reports",
        ),
        (
            "## Current Milestone: v0.7 Core|### v1.0 Next 🔄".to_owned(),
            "",
            "v0.7 Core",
        ),
    ] {
        let new = converted(&old, state);
        assert!(
            new.contains(&format!("## Current Milestone: {current}\n")),
            "{old}\n\n{new}"
        );
    }
}
