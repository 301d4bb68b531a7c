//! Plain Markdown is read without the parser. A debug build reads it both ways, and stops if they disagree.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{Sandbox, seeded};

const DOCUMENTS: usize = 3_000;
const INDENTS: &[&str] = &[
    "", "", "", "", " ", "  ", "  ", "   ", "    ", "     ", "      ", "        ",
];
/// Pieces of a document, with `|` between them.
const PLAIN: &str = "||text|**bold**|- item|- [ ] task|*   wide|1. one|2) two|10. ten|1.5 half|# Title|###|#tag|---|***|\
                     ```\ncode\n```|````sh\n- a\n\n```\n````|~~~\n\tcode\n~~~ |> quote|>|<details>|<!-- note -->|\
                     <!--\n- [ ] old\n\n--> after|-->|\u{a0}|\u{3000}text";
const ODD: &str = "===|-----|- - -|-|1.|- 1. two|> - quoted|>     code|\t- tab|-\ttab|[a]: b|a <!-- b -->|`<!--`|```|\
                   ``` `|```\t|<!--|<!-->|<?php|a\rb|-      far|\t```|#\ttab|___|- # Title";

fn document() -> impl Strategy<Value = String> {
    let [plain, odd] = [PLAIN, ODD].map(|pieces| select(pieces.split('|').collect::<Vec<_>>()));
    let pieces = prop::collection::vec((select(INDENTS), prop_oneof![15 => plain, 1 => odd]), 1..10);
    (pieces, select(&["\n", "\r\n"][..])).prop_map(|(pieces, newline)| {
        let mut text = format!("- [ ] 1. A task{newline}");
        for (indent, piece) in pieces {
            for line in piece.split('\n') {
                text += &format!("{indent}{line}{newline}");
            }
        }
        text
    })
}

#[test]
fn the_quick_way_agrees_with_the_parser() {
    let sandbox = Sandbox::new();
    let documents = document();
    let mut runner = TestRunner::new(seeded(1));
    for number in 0..DOCUMENTS {
        let text = documents.new_tree(&mut runner).unwrap().current();
        sandbox.write(&format!(".kiro/specs/{number}/tasks.md"), text);
    }
    let run = sandbox.json("status");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    assert_eq!(run.report()["items"].as_array().unwrap().len(), DOCUMENTS);
}

/// In quadratic time this would take many minutes. The comment within a line is what calls for the parser.
#[test]
fn a_link_title_that_never_closes_hides_nothing_and_holds_nothing_up() {
    let sandbox = Sandbox::new();
    let paragraph = "text\n".repeat(200_000);
    let tasks = format!("See [notes](notes.md \"title\n{paragraph}\n- [x] 1. Done <!-- a note -->\n- [ ] 2. Open\n");
    sandbox.write(".kiro/specs/map/tasks.md", tasks);
    assert_eq!(sandbox.json("status").report()["targets"][0]["total"], 2);
}
