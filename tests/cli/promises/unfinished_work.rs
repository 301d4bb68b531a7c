//! An open box, a remark or an unknown status never lets `fix` finish a Kiro task or a BMAD story.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{Sandbox, seeded};

const TASKS: &str = ".kiro/specs/map/tasks.md";
const TRACKER: &str = "docs/sprint-status.yaml";
const STORY: &str = "docs/1-1-shelf.md";

/// What a person adds to an item that is not finished.
#[derive(Clone, Debug)]
enum Addition {
    /// A new line, at any depth.
    Line(String),
    /// More text on the line of the item or of one of its parts.
    Remark(String),
}

/// These are words that no list could hold.
fn made_up_words() -> impl Strategy<Value = String> {
    "[qxz][aeiou][b-df-h]{2,5}( [a-z]{2,6}){0,2}"
}

fn open_box() -> impl Strategy<Value = String> {
    let starts = vec![
        "- [ ] ",
        "* [ ] ",
        "1. [ ] ",
        "- [] ",
        "- [~] ",
        "- [-] ",
        "- [?] ",
        "> - [ ] ",
        "- [ ] 2.9.1 ",
    ];
    (select(starts), made_up_words()).prop_map(|(start, words)| format!("{start}{words}"))
}

fn unfinished_status() -> impl Strategy<Value = String> {
    let labels = vec![
        "Status: ",
        "- **Status:** ",
        "- _Status: ",
        "**Review outcome**: ",
        "- QA status：",
    ];
    let known =
        select(vec!["WIP", "❌", "Changes Requested", "done except the docs", "未完成"]).prop_map(str::to_owned);
    (select(labels), prop_oneof![known, made_up_words()]).prop_map(|(label, status)| format!("{label}{status}"))
}

fn known_remark() -> impl Strategy<Value = String> {
    let remarks = vec![
        " REOPENED",
        " (BLOCKED: no key)",
        " — on hold",
        " (partial)",
        " ❌",
        " <!-- not yet -->",
    ];
    select(remarks).prop_map(str::to_owned)
}

fn any_remark() -> impl Strategy<Value = String> {
    let marks = vec![
        (" (", ")"),
        (" — ", ""),
        (" - ", ""),
        (" [", "]"),
        (": ", ""),
        (" _", "_"),
        (" <!-- ", " -->"),
    ];
    let made_up = (select(marks), made_up_words()).prop_map(|((start, end), words)| format!("{start}{words}{end}"));
    prop_oneof![known_remark(), made_up]
}

fn additions(remarks: impl Strategy<Value = String>) -> impl Strategy<Value = Addition> {
    let line = (0..4_usize, prop_oneof![open_box(), unfinished_status()]);
    let line = line.prop_map(|(depth, text)| Addition::Line(format!("{}{text}", "  ".repeat(depth))));
    prop_oneof![line, remarks.prop_map(Addition::Remark)]
}

/// A remark goes on one of the lines that have a box.
fn added_to(text: &str, addition: &Addition, place: Index) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    match addition {
        Addition::Line(line) => lines.insert(place.index(lines.len()) + 1, line.clone()),
        Addition::Remark(remark) => {
            let boxes: Vec<usize> = (0..lines.len()).filter(|&line| lines[line].contains("- [")).collect();
            lines[*place.get(&boxes)].push_str(remark);
        }
    }
    lines.join("\n") + "\n"
}

fn lagging_task() -> impl Strategy<Value = String> {
    (select(vec!["", "  "]), prop::collection::vec(any::<bool>(), 1..4)).prop_map(|(indent, subtasks)| {
        let mut text = "- [ ] 2. Draw the route\n".to_owned();
        for (place, has_details) in subtasks.into_iter().enumerate() {
            text += &format!("{indent}- [x] 2.{} Join the points\n", place + 1);
            if has_details {
                text += &format!("{indent}  - Sort them (by time)\n{indent}  - _Requirements: 2.1_\n");
            }
        }
        text
    })
}

fn finishes_task(task: &str) -> bool {
    let sandbox = Sandbox::new();
    sandbox
        .write(
            TASKS,
            format!("- [x] 1. Load\n  - [x] 1.1 Fetch\n{task}- [ ] 3. Share\n"),
        )
        .run("fix . --yes");
    sandbox.read(TASKS).contains("- [x] 2. ")
}

fn lagging_story() -> impl Strategy<Value = String> {
    let sections = vec![
        "## Dev Notes\n\nShelves are sorted.\n",
        "## Senior Developer Review (AI)\n\n**Outcome:** Approve\n",
        "## Review Findings\n\n- [x] Rename the table\n",
    ];
    prop::sample::subsequence(sections, 0..=3).prop_map(|sections| {
        let head = "# Story 1.1: Shelf\n\nStatus: review\n\n## Tasks\n\n- [x] Build it (AC: 1)\n  - [x] Test it\n\n";
        format!("{head}{}", sections.join("\n"))
    })
}

fn finishes_story(story: &str, after_entry: &str) -> bool {
    let sandbox = Sandbox::new();
    sandbox.write(
        TRACKER,
        format!("development_status:\n  1-1-shelf: done{after_entry}\n"),
    );
    sandbox.write(STORY, story).run("fix . --yes");
    sandbox.read(STORY) != story
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn nothing_that_is_added_to_a_task_lets_it_be_ticked(
        task in lagging_task(),
        addition in additions(any_remark()),
        place in any::<Index>(),
    ) {
        prop_assert!(finishes_task(&task));
        let changed = added_to(&task, &addition, place);
        prop_assert!(!finishes_task(&changed), "{changed}");
    }

    #[test]
    fn nothing_that_is_added_to_a_story_lets_it_be_closed(
        story in lagging_story(),
        addition in additions(known_remark()),
        place in any::<Index>(),
    ) {
        prop_assert!(finishes_story(&story, ""));
        let changed = added_to(&story, &addition, place);
        prop_assert!(!finishes_story(&changed, ""), "{changed}");
    }

    #[test]
    fn a_remark_on_either_status_keeps_a_story_open(story in lagging_story(), remark in any_remark()) {
        let changed = story.replace("Status: review", &format!("Status: review{remark}"));
        prop_assert!(!finishes_story(&changed, ""), "{changed}");
        for after_entry in [format!(" #{remark}"), remark] {
            prop_assert!(!finishes_story(&story, &after_entry), "{after_entry}");
        }
    }
}
