//! Where in the plan a finding points, however its reviewer spelled it.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use crate::text::words::is_among;

/// Only the first place counts, so a long location is read this far.
const MAX_PIECES: usize = 128;
const MAX_ID_PIECES: usize = 16;
const FILE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cfg", "cjs", "clj", "conf", "cpp", "cs", "css", "csv", "dart", "env", "erb", "erl", "ex", "exs", "go",
    "gradle", "graphql", "h", "hpp", "hs", "html", "ini", "ipynb", "java", "js", "json", "jsx", "kt", "lock", "lua",
    "md", "mjs", "mod", "php", "pl", "prisma", "proto", "ps1", "py", "r", "rake", "rb", "rs", "scala", "scss", "sh",
    "sql", "svelte", "swift", "tf", "toml", "ts", "tsx", "txt", "vue", "xml", "yaml", "yml", "zig",
];
const SOURCE_DIRECTORIES: &[&str] = &[
    ".", "..", "src", "lib", "app", "apps", "pkg", "cmd", "internal", "test", "tests", "packages", "crates", "scripts",
    "docs", "db", "config",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PhaseId(String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Plan {
        phase: PhaseId,
        task: Option<String>,
    },
    /// A file path, which belongs in a code review.
    Code(String),
    Other(String),
}

impl Place {
    pub fn phase(&self) -> Option<&PhaseId> {
        match self {
            Self::Plan { phase, .. } => Some(phase),
            Self::Code(_) | Self::Other(_) => None,
        }
    }

    /// The same place, or one is the other's phase.
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_whole_phase = |place: &Self| matches!(place, Self::Plan { task: None, .. });
        self == other || (self.phase() == other.phase() && (is_whole_phase(self) || is_whole_phase(other)))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plan {
                phase,
                task: Some(task),
            } => write!(formatter, "{}/{task}", phase.0),
            Self::Plan {
                phase: PhaseId(text),
                task: None,
            }
            | Self::Code(text)
            | Self::Other(text) => formatter.write_str(text),
        }
    }
}

/// An id's words and numbers, so that `Phase 2` and `phase-02` are one key.
type Key = String;
type Tasks = HashMap<Key, String>;

pub enum Places {
    /// The phases and tasks of a spec.
    Declared(HashMap<Key, (PhaseId, Tasks)>),
    /// Any `phase-N`, with any task `tN`.
    Numbered,
}

impl Places {
    pub fn declared<'a>(phases: impl Iterator<Item = (&'a str, impl Iterator<Item = &'a str>)>) -> Self {
        let keyed = phases.map(|(id, tasks)| {
            (
                key_of(id),
                (
                    PhaseId(id.to_owned()),
                    tasks.map(|task| (key_of(task), task.to_owned())).collect(),
                ),
            )
        });
        Self::Declared(keyed.collect())
    }

    pub fn phase_named(&self, name: &str) -> Option<PhaseId> {
        self.phase(&key_of(name))
    }

    pub fn resolve(&self, written: &str) -> Place {
        let pieces = Pieces::of(written);
        if let Some(place) = (0..pieces.ranges.len()).find_map(|start| self.plan_place(&pieces, start)) {
            return place;
        }
        let plain = written
            .replace('`', "")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let plain = Some(plain.trim_matches(['*', ' ']))
            .filter(|plain| !plain.is_empty())
            .unwrap_or(written)
            .to_owned();
        if plain.split([' ', ',', ';']).any(is_file_path) {
            Place::Code(plain)
        } else {
            Place::Other(plain)
        }
    }

    fn phase(&self, key: &str) -> Option<PhaseId> {
        match self {
            Self::Declared(phases) => phases.get(key).map(|(id, _)| id.clone()),
            Self::Numbered => number_after("phase ", key).map(|number| PhaseId(format!("phase-{number}"))),
        }
    }

    fn task(&self, phase_key: &str, key: &str) -> Option<String> {
        let key = key
            .strip_prefix("task ")
            .filter(|rest| rest.starts_with("t "))
            .unwrap_or(key);
        let number = number_after("t ", key).or_else(|| number_after("task ", key));
        match self {
            Self::Declared(phases) => {
                let (_, tasks) = phases.get(phase_key)?;
                tasks.get(key).or_else(|| tasks.get(&format!("t {}", number?))).cloned()
            }
            Self::Numbered => number.map(|number| format!("t{number}")),
        }
    }

    fn plan_place(&self, pieces: &Pieces, start: usize) -> Option<Place> {
        pieces.runs_from(start).find_map(|(key, end)| {
            let phase = self.phase(&key).filter(|_| pieces.starts_token(start))?;
            let task_at = |at: usize| {
                let mut whole_runs = pieces.runs_from(at).filter(|(_, end)| pieces.ends_token(*end));
                whole_runs.find_map(|(task, _)| self.task(&key, &task))
            };
            let following = task_at(end).or_else(|| {
                pieces
                    .is_word(end, &["task", "tasks"])
                    .then(|| task_at(end + 1))
                    .flatten()
            });
            if following.is_none() && !pieces.ends_token(end) {
                return None;
            }
            let preceding = || (0..start).filter(|&at| pieces.starts_token(at)).find_map(task_at);
            let after_phase_name = || task_at(pieces.next_task_word(end)? + 1);
            Some(Place::Plan {
                phase,
                task: following.or_else(preceding).or_else(after_phase_name),
            })
        })
    }
}

/// A text as its runs of letters and its runs of digits.
struct Pieces<'a> {
    text: &'a str,
    ranges: Vec<Range<usize>>,
}

impl<'a> Pieces<'a> {
    fn of(text: &'a str) -> Self {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
            let is_full = ranges.len() == MAX_PIECES;
            let continues =
                |last: &Range<usize>| last.end == at && text[..at].ends_with(char::is_numeric) == c.is_numeric();
            match ranges.last_mut() {
                Some(last) if continues(last) => last.end += c.len_utf8(),
                _ if is_full => break,
                _ => ranges.push(at..at + c.len_utf8()),
            }
        }
        Self { text, ranges }
    }

    fn key(&self, run: Range<usize>) -> Key {
        let pieces = self.ranges[run].iter().map(|range| &self.text[range.clone()]);
        let unpadded = pieces.map(|piece| {
            Some(piece.trim_start_matches('0'))
                .filter(|rest| !rest.is_empty())
                .unwrap_or("0")
        });
        unpadded.collect::<Vec<_>>().join(" ").to_lowercase()
    }

    /// The key and the end of each run that could be an id, longest first.
    fn runs_from(&self, start: usize) -> impl Iterator<Item = (Key, usize)> {
        (start + 1..=self.ranges.len().min(start + MAX_ID_PIECES))
            .rev()
            .map(move |end| (self.key(start..end), end))
    }

    fn is_word(&self, at: usize, words: &[&str]) -> bool {
        at < self.ranges.len() && is_among(&self.key(at..at + 1), words)
    }

    /// The word `task` in `Phase 2 (Storage), task t1`, but not inside a remark or after another phase.
    fn next_task_word(&self, from: usize) -> Option<usize> {
        let at = (from..self.ranges.len()).find(|&at| self.is_word(at, &["task", "phase"]))?;
        let between = &self.text[self.ranges[from - 1].end..self.ranges[at].start];
        let is_in_remark = between.matches('(').count() > between.matches(')').count();
        (self.is_word(at, &["task"]) && !is_in_remark && between.trim_end().ends_with([',', '/', '>'])).then_some(at)
    }

    /// Not in `multiphase-1`, nor in `docs/phase-1/notes.md`, nor a line number.
    fn starts_token(&self, at: usize) -> bool {
        let (before, rest) = self.text.split_at(self.ranges[at].start);
        let word = rest.split(char::is_whitespace).next().unwrap_or(rest);
        let is_in_path = before.ends_with(['/', '\\']) && is_file_path(word);
        let is_line_number = before.ends_with(':') && rest.starts_with(char::is_numeric);
        !(is_joined(before.chars().rev()) || is_in_path || is_line_number)
    }

    /// Not in `phase-1b` or `phase-1.md`.
    fn ends_token(&self, end: usize) -> bool {
        !is_joined(self.text[self.ranges[end - 1].end..].chars())
    }
}

fn is_joined(mut neighbours: impl Iterator<Item = char>) -> bool {
    match neighbours.next() {
        Some('-' | '_' | '.') => neighbours.next().is_some_and(char::is_alphanumeric),
        neighbour => neighbour.is_some_and(char::is_alphanumeric),
    }
}

fn key_of(id: &str) -> Key {
    let pieces = Pieces::of(id);
    pieces.key(0..pieces.ranges.len())
}

fn number_after<'a>(word: &str, key: &'a str) -> Option<&'a str> {
    key.strip_prefix(word)
        .filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// `src/auth.ts:42`, `notes.py` or `src/auth`, but not `context.patterns[0]`, `phase-9/t1` or `N/A`.
fn is_file_path(word: &str) -> bool {
    let word = word
        .trim_start_matches(['(', '[', '"', '\'', '`', '*'])
        .trim_end_matches([')', ']', '"', '\'', '`', '*', '.', ':', ',']);
    let word = word.get(1..).and_then(|rest| rest.strip_prefix(":\\")).unwrap_or(word);
    let (path, line) = word.split_once([':', '#', '(']).unwrap_or((word, ""));
    let has_line = line.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit());
    let (directory, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let could_be_extension = extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric);
    is_among(extension, FILE_EXTENSIONS)
        || is_among(name, &["Makefile", "Dockerfile", "Gemfile", "Rakefile", ".gitignore"])
        || (could_be_extension && (has_line || !directory.is_empty()))
        || (has_line && !directory.is_empty() && !directory.starts_with("phase"))
        || directory
            .split(['/', '\\'])
            .next()
            .is_some_and(|first| is_among(first, SOURCE_DIRECTORIES))
}
