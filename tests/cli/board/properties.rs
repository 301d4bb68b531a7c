//! What every rebuild keeps, over generated boards with awkward titles and file names.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use super::INDEX;
use crate::support::{Sandbox, seeded};

const LANES: [&str; 3] = ["Open", "Awaiting Owner", "Closed"];
const COLUMNS: [&str; 7] = [
    "Title",
    "Priority",
    "Status",
    "Agents",
    "Waiting on",
    "Closed",
    "Detail",
];
const STATUSES: [&str; 8] = [
    "Open",
    "Epic",
    "Awaiting Owner",
    "Done 2026-03-04",
    "Done — Awaiting Owner",
    "Closed",
    "Blocked: a | b \\",
    "Hm",
];
const TITLE_PIECES: [&str; 26] = [
    "word", " ", "|", "\\|", "\\", "`", "*", "**", "_", "*(", ")*", "(", "[", "](", "<!--", "-->", "<b>", "#", " — ",
    "-", "検索", "é", "\t", "\r", "\x1b[2J", "0002",
];
const NAME_PIECES: [&str; 20] = [
    "a", " ", "|", "(", ")", "[", "]", "#", "%20", "?", "\\", "`", "\"", "'", "<!--", "\n", "&amp;", ":", "é", ".md",
];

#[derive(Clone, Debug)]
struct Entry {
    slug: String,
    title: String,
    priority: String,
    status: &'static str,
    has_file: bool,
    /// The lane of its row, if it has one.
    lane: Option<usize>,
    linked: bool,
}

#[derive(Clone, Debug)]
enum Shape {
    Table(Vec<&'static str>),
    List,
    Absent,
}

#[derive(Clone, Debug)]
struct Generated {
    entries: Vec<Entry>,
    shapes: [Shape; 3],
    order: Vec<usize>,
    crlf: bool,
    final_newline: bool,
}

fn text(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..6).prop_map(|pieces| pieces.concat())
}

fn boards() -> impl Strategy<Value = Generated> {
    let texts = (text(&NAME_PIECES), text(&TITLE_PIECES), text(&TITLE_PIECES));
    let entry = (
        texts,
        select(&STATUSES[..]),
        prop::bool::weighted(0.9),
        prop::option::of(0..3_usize),
        any::<bool>(),
    )
        .prop_map(|((slug, title, priority), status, has_file, lane, linked)| Entry {
            slug,
            title,
            priority,
            status,
            has_file,
            lane,
            linked,
        });
    let columns = subsequence(&COLUMNS[..], 0..=7)
        .prop_map(|names| [vec!["ID"], names].concat())
        .prop_shuffle();
    let shape = prop_oneof![4 => columns.prop_map(Shape::Table), 1 => Just(Shape::List), 1 => Just(Shape::Absent)];
    let order = Just(vec![0, 1, 2]).prop_shuffle();
    (
        prop::collection::vec(entry, 1..12),
        prop::array::uniform3(shape),
        order,
        any::<[bool; 2]>(),
    )
        .prop_map(|(entries, shapes, order, [crlf, final_newline])| Generated {
            entries,
            shapes,
            order,
            crlf,
            final_newline,
        })
        .prop_filter("an index has a lane", |board| {
            board.shapes.iter().any(|shape| !matches!(shape, Shape::Absent))
        })
}

/// A carried cell that no other cell contains.
fn note(id: usize, column: &str) -> String {
    format!("note {id}/{column} **`a \\| b`**.")
}

impl Generated {
    fn rows(&self, lane: usize) -> impl Iterator<Item = (usize, &Entry)> {
        (1..)
            .zip(&self.entries)
            .filter(move |(_, entry)| entry.lane == Some(lane))
    }

    fn lane(&self, lane: usize) -> String {
        let body: String = match &self.shapes[lane] {
            Shape::Absent => return String::new(),
            Shape::List => self
                .rows(lane)
                .map(|(id, _)| format!("- [{id:04}]({id:04}.md) — {}\n", note(id, "Detail")))
                .collect(),
            Shape::Table(columns) => {
                let row = |(id, entry): (usize, &Entry)| {
                    let cell = |column: &&str| match *column {
                        "ID" if entry.linked => format!("[{id:04}]({id:04}.md)"),
                        "ID" => format!("{id:04}"),
                        "Title" | "Priority" => "Stale".to_owned(),
                        carried => note(id, carried),
                    };
                    format!("| {} |\n", columns.iter().map(cell).collect::<Vec<_>>().join(" |  "))
                };
                let header = format!("| {} |\n|{}\n", columns.join(" | "), "---|".repeat(columns.len()));
                header + &self.rows(lane).map(row).collect::<String>()
            }
        };
        format!("## {}\n\nProse of lane {lane}.\n\n{body}", LANES[lane])
    }

    fn lay(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        let index: String = self.order.iter().map(|&lane| self.lane(lane)).collect();
        let index = if self.final_newline { &index } else { index.trim_end() };
        sandbox.write(INDEX, index.replace('\n', if self.crlf { "\r\n" } else { "\n" }));
        for (
            id,
            Entry {
                slug,
                title,
                priority,
                status,
                ..
            },
        ) in (1..).zip(&self.entries).filter(|(_, entry)| entry.has_file)
        {
            let ticket = format!("# Backlog {id:04}: {title}\n\n**Status:** {status}\n\n**Priority:** {priority}\n");
            sandbox.write(&format!("backlog/{id:04}-{slug}.md"), ticket);
        }
        sandbox
    }
}

fn section<'a>(index: &'a str, lane: &str) -> &'a str {
    index
        .split_once(&format!("## {lane}"))
        .map_or("", |(_, rest)| rest.split("\n## ").next().unwrap())
}

/// Adds a word of its own to each place that `choices` picks: a link, a cell, the end of a row, or a lane.
fn annotated(index: &str, choices: &[u8]) -> (String, Vec<String>) {
    const PLACES: [(&str, &str); 12] = [
        ("](", " WORD]("),
        (".md)", ".md#WORD)"),
        (".md)", ".md \"WORD\")"),
        (".md)", ".md) WORD"),
        ("Stale", "Stale WORD"),
        ("Stale", "Stale (WORD)"),
        ("Stale", "Stale *(WORD)*"),
        ("Stale", "Sta<!-- WORD -->le"),
        (" |\n", " | WORD |\n"),
        (" |\n", " | <!-- WORD -->\n"),
        ("\n", "\n  WORD\n"),
        (".\n", ".\n\n*(WORD)*\n"),
    ];
    let mut text = String::new();
    let mut words = Vec::new();
    for (number, (line, &choice)) in index.split_inclusive('\n').zip(choices.iter().cycle()).enumerate() {
        let word = format!("remark{number}x");
        let is_header = line.starts_with("|-") || line.contains(" ID ");
        match PLACES.get(usize::from(choice)) {
            Some((old, new)) if !is_header && line.contains(old) => {
                text += &line.replacen(old, &new.replace("WORD", &word), 1);
                words.push(word);
            }
            None if line.contains(".md)") && choice == 12 => {
                text += &(line.replacen(".md)", &format!(".md) {word}"), 1) + "\n" + line);
                words.push(word);
            }
            _ => text += line,
        }
    }
    (text, words)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn fix_keeps_all_of_a_persons_words(board in boards(), choices in prop::collection::vec(0..16_u8, 1..30)) {
        let sandbox = board.lay();
        let (before, mut words) = annotated(&sandbox.read(INDEX), &choices);
        for id in 1..=board.entries.len() {
            words.extend(COLUMNS.map(|column| note(id, column)).into_iter().filter(|note| before.contains(note)));
        }
        let run = sandbox.write(INDEX, &before).json("fix --yes");
        prop_assert_eq!(&run.report()["status"], "success", "{}\n{}", run.report()["message"], before);
        let after = sandbox.read(INDEX);
        for word in words {
            prop_assert!(after.contains(&word), "{word} of {before} is not in {after}");
        }
        prop_assert_eq!(&sandbox.json("fix --yes").report()["changed"], &false);
    }

    #[test]
    fn a_rebuild_settles_and_loses_nothing(board in boards()) {
        let sandbox = board.lay();
        let mut files = sandbox.snapshot();
        let before = sandbox.read(INDEX);
        let first = sandbox.json("board --write --yes");
        prop_assert_eq!(&first.report()["status"], "success", "{}", first.stdout);
        let after = sandbox.read(INDEX);

        let second = sandbox.json("board --write");
        prop_assert_eq!(&second.report()["changes"], &json!([]));
        prop_assert_eq!(second.findings(), first.findings());
        files.insert(INDEX.to_owned(), Some(after.clone().into_bytes()));
        prop_assert_eq!(sandbox.snapshot(), files, "a ticket changed, or the second write did something");
        for rule in ["unlisted_ticket", "malformed_row", "duplicate_row", "broken_link", "title_drift", "priority_drift"] {
            prop_assert!(!second.rules().contains(&rule.to_owned()), "{rule} in {after}");
        }

        for (id, entry) in (1..).zip(&board.entries) {
            for note in COLUMNS.map(|column| note(id, column)).iter().filter(|note| before.contains(*note)) {
                let place = if entry.lane == Some(1) { section(&after, LANES[1]) } else { &after };
                let survives = entry.has_file || entry.lane == Some(1);
                prop_assert_eq!(place.matches(note).count(), usize::from(survives), "{} in {}", note, after);
            }
        }
        let mut kept = after.lines();
        let mut prose = before.lines().filter(|line| !line.starts_with(['|', '-']));
        prop_assert!(prose.all(|line| kept.any(|same| same == line)), "prose lost in {after}");
        prop_assert_eq!(after.matches("\r\n").count(), if board.crlf { after.matches('\n').count() } else { 0 });
        prop_assert!(!before.ends_with('\n') || after.ends_with('\n'));
    }
}
