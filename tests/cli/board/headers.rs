//! How a ticket's header is read, seen in the row that is written for it.

use super::INDEX;
use crate::support::Sandbox;

/// The lane and the cells after the ID of each ticket's new row.
fn rows(tickets: &[String]) -> Vec<(String, String)> {
    let sandbox = Sandbox::new();
    let lane = |name| format!("## {name}\n| ID | Title | Priority | Status |\n|-|-|-|-|\n");
    sandbox.write(INDEX, ["Open", "Awaiting Owner", "Closed"].map(lane).concat());
    for (id, text) in (1..).zip(tickets) {
        sandbox.write(&format!("backlog/{id:04}-the-slug.md"), text);
    }
    assert_eq!(sandbox.json("board --write").report()["status"], "success");
    let index = sandbox.read(INDEX);
    let row = |id: usize| {
        let (before, after) = index.split_once(&format!("({id:04}-the-slug.md) | ")).unwrap();
        let lane = before.lines().rev().find_map(|line| line.strip_prefix("## ")).unwrap();
        (
            lane.to_owned(),
            after.lines().next().unwrap().trim_end_matches(" |").to_owned(),
        )
    };
    (1..=tickets.len()).map(row).collect()
}

fn assert_cells(expected: &[(&str, &str)]) {
    let tickets: Vec<String> = expected.iter().map(|(text, _)| (*text).to_owned()).collect();
    for ((text, cells), (_, found)) in expected.iter().zip(rows(&tickets)) {
        assert_eq!(found, *cells, "{text}");
    }
}

#[test]
fn titles_lose_only_a_ticket_prefix() {
    assert_cells(&[
        ("# Story 0001: Own number", "Own number | — | —"),
        ("# RFC 7231: Caching", "RFC 7231: Caching | — | —"),
        ("# Ticket 0099 — Other number", "Other number | — | —"),
        ("# 0004 - Bare #", "Bare | — | —"),
        ("# BUG-0005: Joined", "Joined | — | —"),
        ("# 2026-03-01 retro", "2026-03-01 retro | — | —"),
        ("No heading\n## Plan\n# Late", "the-slug | — | —"),
        (
            "```sh\n# comment\n## not a section\n```\n# After code\n# Second",
            "After code | — | —",
        ),
    ]);
}

#[test]
fn labels_are_read_in_every_style() {
    assert_cells(&[
        ("# T\n* status: Open\n* PRIORITY: P0 (urgent)", "T | P0 | Open"),
        ("# T\n**Status**: Open | **Severity**: Low - cosmetic", "T | Low | Open"),
        ("# T\n**Status: Open** · **Priority: High**", "T | High | Open"),
        (
            "# T\n**Opened:** today · **Status:** Open — **blocked: key** · **Epic:** x",
            "T | — | Open — **blocked: key**",
        ),
        (
            "# T\nSeverity: Low\nPriority: High\nStatus: Open\nStatus: Done",
            "T | High | Open",
        ),
        (
            "# T\n> Status: Done, we hope\nSet **Status:** Done later.\n- **Status:** Open",
            "T | — | Open",
        ),
        (
            "# T\n<!--\n**Status:** Done\n-->\n**Status:** Open <!-- or Done -->",
            "T | — | Open",
        ),
        ("# T\n**Priority:** High · **Est. (days):** 3", "T | High | —"),
        (
            "# T\n**Owner's call:** yes **Status:** Open **Blocked by #3**: no",
            "T | — | Open",
        ),
        ("# T\n## Plan\n**Status:** Done", "T | — | —"),
        ("# T\n**Priority:** **High (for now)**", "T | High | —"),
        ("# T\nPriority: High **(for now)", "T | High | —"),
    ]);
}

#[test]
fn only_the_start_of_a_status_chooses_the_lane() {
    let lanes = [
        (
            "Closed",
            &[
                "✅ **DONE**",
                "Resolved.",
                "Won’t fix",
                "wont_fix",
                "Canceled",
                "~~Open~~ Superseded by 0002",
            ][..],
        ),
        ("Awaiting Owner", &["awaiting-owner", "Fixed, awaiting *owner*"]),
        (
            "Open",
            &[
                "In progress — phase 1 done",
                "to_do",
                "Doneness unclear",
                "Not done",
                "Open — Awaiting Owner",
            ],
        ),
    ];
    for (lane, statuses) in lanes {
        let tickets: Vec<String> = statuses.iter().map(|status| format!("Status: {status}")).collect();
        for (status, (found, _)) in statuses.iter().zip(rows(&tickets)) {
            assert_eq!(found, lane, "{status}");
        }
    }
}
