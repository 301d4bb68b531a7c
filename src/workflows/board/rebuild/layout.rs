//! Where rows join and leave an index, as edits that keep every other byte.

use std::collections::{BTreeMap, HashMap};

use super::arrival::{Arrival, table_line};
use crate::repair::{self, Edit};
use crate::text::words::is_among;
use crate::workflows::board::cell::{self, NOTHING};
use crate::workflows::board::fault::Repairer;
use crate::workflows::board::folder::Kind;
use crate::workflows::board::index::{Column, Index, Row, Section, Table};
use crate::workflows::board::lane::{Area, Lane};
use crate::workflows::board::status::Status;

/// An index with the three lanes and no rows.
pub fn empty_index(kind: Kind) -> String {
    let title = match kind {
        Kind::Backlog => "Backlog",
        Kind::Bugs => "Bugs",
    };
    let lane = |lane: Lane| format!("\n## {lane}\n\n{}\n", new_table(lane, &[]).join("\n"));
    format!("# {title}\n{}", Lane::ALL.map(lane).concat())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    /// By its place in the index's tables.
    Table(usize),
    /// A lane that has no table.
    Lane(Lane),
}

pub struct Layout<'b> {
    index: &'b Index,
    repairer: Repairer,
    epics_table: Option<usize>,
    lane_tables: [Option<usize>; 3],
    edits: Vec<Edit>,
    arrivals: BTreeMap<Destination, Vec<Arrival<'b>>>,
    /// How many bytes leave each table's body.
    departures: HashMap<usize, usize>,
}

impl<'b> Layout<'b> {
    pub fn new(index: &'b Index, repairer: Repairer) -> Self {
        let first_table = |area| index.contents.tables.iter().position(|table| table.area == area);
        Self {
            index,
            repairer,
            epics_table: first_table(Area::Epics),
            lane_tables: Lane::ALL.map(|lane| first_table(Area::Lane(lane))),
            edits: Vec::new(),
            arrivals: BTreeMap::new(),
            departures: HashMap::new(),
        }
    }

    pub fn edit(&mut self, edits: Vec<Edit>) {
        self.edits.extend(edits);
    }

    pub fn remove(&mut self, row: &Row) {
        self.edits.push(Edit::replace(row.span.clone(), ""));
        let in_body = |table: usize| self.index.contents.tables[table].body.contains(&row.span.start);
        if let Some(cells) = row.cells().filter(|cells| in_body(cells.table)) {
            *self.departures.entry(cells.table).or_default() += row.span.len();
        }
    }

    /// Adds a ticket's first row.
    pub fn add(&mut self, arrival: Arrival<'b>) {
        match self.epics_table.filter(|_| arrival.ticket.status == Status::Epic) {
            Some(table) => self
                .arrivals
                .entry(Destination::Table(table))
                .or_default()
                .push(arrival),
            None => self.join_lane(arrival),
        }
    }

    pub fn join_lane(&mut self, arrival: Arrival<'b>) {
        let lane = arrival.ticket.status.lane();
        let destination = self.lane_tables[lane as usize].map_or(Destination::Lane(lane), Destination::Table);
        self.arrivals.entry(destination).or_default().push(arrival);
    }

    /// The new text, or `None` if edits overlap. Arrivals keep the order in which they came.
    pub fn finish(mut self) -> Option<String> {
        let source = &self.index.source;
        let mut absent_lanes = Vec::new();
        self.mark_emptied_tables();
        for (destination, arrivals) in std::mem::take(&mut self.arrivals) {
            match destination {
                Destination::Table(table) => self.join_table(&self.index.contents.tables[table], &arrivals),
                Destination::Lane(lane) => match self.section(lane) {
                    Some(section) => self.join_section(lane, section, &arrivals),
                    None => absent_lanes
                        .push([vec![format!("## {lane}"), String::new()], new_table(lane, &arrivals)].concat()),
                },
            }
        }
        let mut text = repair::edited(source.text(), std::mem::take(&mut self.edits))?;
        for lines in absent_lanes {
            let gap = if !text.ends_with('\n') {
                2
            } else {
                usize::from(!ends_with_blank_line(&text))
            };
            text += &(source.newline().repeat(gap) + &self.joined(&lines));
        }
        if !source.text().ends_with('\n') && text.ends_with('\n') && !ends_with_blank_line(&text) {
            text.truncate(text.len() - if text.ends_with("\r\n") { 2 } else { 1 });
        }
        Some(text)
    }

    fn section(&self, lane: Lane) -> Option<&'b Section> {
        self.index
            .contents
            .sections
            .iter()
            .find(|section| section.area == Area::Lane(lane))
    }

    fn mark_emptied_tables(&mut self) {
        for (at, table) in self.index.contents.tables.iter().enumerate() {
            let is_emptied = self.departures.get(&at) == Some(&table.body.len());
            if is_emptied && !self.arrivals.contains_key(&Destination::Table(at)) {
                self.insert(
                    table.body.end,
                    &[table.indent.clone() + &placeholder(table.columns.len())],
                );
            }
        }
    }

    fn join_table(&mut self, table: &Table, arrivals: &[Arrival]) {
        self.edits
            .extend(table.placeholders.iter().map(|line| Edit::replace(line.clone(), "")));
        let rows: Vec<String> = arrivals
            .iter()
            .map(|row| table.indent.clone() + &row.table_row(&table.columns))
            .collect();
        self.insert(table.body.end, &rows);
    }

    fn join_section(&mut self, lane: Lane, section: &Section, arrivals: &[Arrival]) {
        if let Some(item) = self.index.contents.rows.iter().rfind(|row| row.lane == lane) {
            return self.insert(
                item.span.end,
                &arrivals.iter().map(Arrival::list_item).collect::<Vec<_>>(),
            );
        }
        let text = self.index.source.text();
        let place = match section.empty_marks.as_slice() {
            [lone] if self.says_lane_is_empty(&text[lone.clone()]) => lone.clone(),
            _ => section.end..section.end,
        };
        let blank_before = (!ends_with_blank_line(&text[..place.start])).then(String::new);
        let blank_after = text[place.end..]
            .lines()
            .next()
            .filter(|line| !line.trim().is_empty())
            .map(|_| String::new());
        let lines: Vec<String> = blank_before
            .into_iter()
            .chain(new_table(lane, arrivals))
            .chain(blank_after)
            .collect();
        self.edits.push(Edit::replace(place.clone(), ""));
        self.insert(place.end, &lines);
    }

    /// Whether an aside is a mere `*(none yet)*`, and no note. In another language only its length can tell.
    fn says_lane_is_empty(&self, aside: &str) -> bool {
        const WORDS: &[&str] = &[
            "none", "nothing", "no", "empty", "yet", "here", "so", "far", "tickets", "items",
        ];
        const SHORT_BYTES: usize = 20;
        let words = cell::words(aside);
        let is_short_translation = !aside.is_ascii() && words.concat().len() <= SHORT_BYTES;
        words.iter().all(|word| is_among(word, WORDS))
            || (is_short_translation && self.repairer == Repairer::BoardWrite)
    }

    /// Inserts whole lines after the line that ends at `at`. The file's last line may lack its ending.
    fn insert(&mut self, at: usize, lines: &[String]) {
        let source = &self.index.source;
        let is_gone = || {
            self.edits
                .iter()
                .any(|edit| edit.range.end == at && edit.text.is_empty() && !edit.range.is_empty())
        };
        let ending = if source.text()[..at].ends_with('\n') || is_gone() {
            ""
        } else {
            source.newline()
        };
        self.edits
            .push(Edit::replace(at..at, ending.to_owned() + &self.joined(lines)));
    }

    fn joined(&self, lines: &[String]) -> String {
        let newline = self.index.source.newline();
        lines.join(newline) + newline
    }
}

fn new_table(lane: Lane, arrivals: &[Arrival]) -> Vec<String> {
    let names = lane.default_columns();
    let columns = Column::named(names);
    let delimiter = names
        .iter()
        .fold("|".to_owned(), |line, name| line + &"-".repeat(name.len() + 2) + "|");
    let rows = arrivals.iter().map(|arrival| arrival.table_row(&columns));
    let placeholder = arrivals.is_empty().then(|| placeholder(names.len()));
    [table_line(names.iter().copied()), delimiter]
        .into_iter()
        .chain(rows)
        .chain(placeholder)
        .collect()
}

fn placeholder(columns: usize) -> String {
    table_line(std::iter::repeat_n(NOTHING, columns))
}

fn ends_with_blank_line(text: &str) -> bool {
    text.lines().next_back().is_some_and(|line| line.trim().is_empty())
}
