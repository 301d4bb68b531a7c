//! `board` against `cat` reading the same files.

use crate::harness::{Bench, Comparison, Tree};

const TICKETS: usize = 5_000;

pub fn run(bench: &mut Bench) {
    for (name, boards, max_mib) in [
        ("board, 5,000 tickets", 1, Some(64.0)),
        ("board, ten such boards", 10, None),
    ] {
        let tree = Tree::new();
        for project in 0..boards {
            write_board(&tree, &format!("project-{project}/backlog"));
        }
        let report = tree.report("board");
        let count = |rule: &str| {
            report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|finding| finding["rule"] == rule)
                .count()
        };
        assert_eq!(count("lane_drift"), boards * TICKETS / 500);
        assert_eq!(count("unlisted_ticket"), boards);
        assert_eq!(count("stale_awaiting_owner"), boards * TICKETS / 100);
        assert_eq!(report["findings_count"], boards * (TICKETS / 500 + 1 + TICKETS / 100));
        bench.compare(Comparison {
            name,
            ours: tree.plan_doctor("board"),
            baseline_name: "`cat`",
            baseline: tree.shell("for board in */backlog; do (cd $board && cat *.md); done"),
            max_ratio: Some(1.0),
            max_mib,
        });
    }
}

/// A third of the tickets are open and one in 100 awaits the Owner. One in 500 has drifted, and the last has no row.
fn write_board(tree: &Tree, directory: &str) {
    let mut open = "## Open\n\n| ID | Title | Priority | Status | Agents |\n|---|---|---|---|---|\n".to_owned();
    let mut awaiting = "## Awaiting Owner\n\n| ID | Title | Waiting on | Detail |\n|---|---|---|---|\n".to_owned();
    let mut closed = "## Closed\n\n| ID | Title | Closed | Detail |\n|---|---|---|---|\n".to_owned();
    for id in 1..=TICKETS {
        let file = format!("{id:04}-report-{id}.md");
        let title = format!("Monthly report number {id}");
        let start = format!("| [{id:04}]({file}) | {title} |");
        let open_row = format!("{start} High | **In progress** — waits on [0001](0001-report-1.md) | app |\n");
        let (status, lane, row) = match id {
            TICKETS => ("Open", &mut open, String::new()),
            _ if id % 500 == 1 => ("Done 2026-03-04", &mut open, open_row),
            _ if id % 100 == 2 => (
                "Awaiting Owner",
                &mut awaiting,
                format!("{start} Commit | Four files are ready |\n"),
            ),
            _ if id % 3 == 0 => ("In progress — phase 1 done", &mut open, open_row),
            _ => (
                "Done 2026-03-04",
                &mut closed,
                format!("{start} 2026-03-04 | Merged as `1c2d3e4` |\n"),
            ),
        };
        lane.push_str(&row);
        tree.write(&format!("{directory}/{file}"), ticket(id, &title, status));
    }
    tree.write(&format!("{directory}/STATUS.md"), [open, awaiting, closed].join("\n"));
}

/// A ticket has about 2 KB, with a code block, a comment and an Outcome.
fn ticket(id: usize, title: &str, status: &str) -> String {
    let steps = "- [ ] Sum the **ledger** by month, and compare it with `expected.csv` before the export.\n".repeat(20);
    format!(
        "# Backlog {id:04}: {title}\n\n**Status:** {status}  ·  **Priority:** High  ·  **Surfaces:** app\n\
         **Opened:** 2026-01-05\n\n## Plan\n\n{steps}\n```sh\nmake report\n```\n\n## Outcome\n\n<!-- When it is done. -->\n"
    )
}
