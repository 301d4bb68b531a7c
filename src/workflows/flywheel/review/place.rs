//! Works out where in the plan a finding points, however its reviewer spelled it.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use serde_json::Value;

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

/// A phase's id, as the plan spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlanPhaseId(String);

/// What a finding's location names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Plan {
        phase: PlanPhaseId,
        task: Option<String>,
    },
    /// This is a file path, which belongs in a code review.
    Code(String),
    Other(String),
}

impl Place {
    pub fn phase(&self) -> Option<&PlanPhaseId> {
        match self {
            Self::Plan { phase, .. } => Some(phase),
            Self::Code(_) | Self::Other(_) => None,
        }
    }

    /// Tells whether the two are the same place, or one is the other's phase.
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_whole_phase = |place: &Self| matches!(place, Self::Plan { task: None, .. });
        self == other || (self.phase() == other.phase() && (is_whole_phase(self) || is_whole_phase(other)))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plan { phase, task } => match task {
                Some(task) => write!(formatter, "{}/{task}", phase.0),
                None => formatter.write_str(&phase.0),
            },
            Self::Code(text) | Self::Other(text) => formatter.write_str(text),
        }
    }
}

/// An id's words and numbers, so that `Phase 2` and `phase-02` are one key.
type IdKey = String;
type Tasks = HashMap<IdKey, String>;

/// The phases and tasks that a location may name.
pub enum Places {
    /// A spec declares its phases and their tasks.
    Declared(HashMap<IdKey, (PlanPhaseId, Tasks)>),
    /// In any other plan, every `phase-N` counts, with every task `tN`.
    Numbered,
}

impl Places {
    /// Reads the ids in the `phases` of a spec.
    pub fn declared(phases: &[Value]) -> Self {
        let mut declared = HashMap::new();
        for phase in phases {
            let Some(id) = phase["id"].as_str() else { continue };
            let tasks = phase["tasks"].as_array().into_iter().flatten();
            let task_ids = tasks.filter_map(|task| task["id"].as_str());
            let tasks = task_ids.map(|task| (key_of(task), task.to_owned())).collect();
            declared.insert(key_of(id), (PlanPhaseId(id.to_owned()), tasks));
        }
        Self::Declared(declared)
    }

    pub fn phase_named(&self, name: &str) -> Option<PlanPhaseId> {
        self.phase(&key_of(name))
    }

    /// Returns the first phase that a location names, or else the location as a file path or other text.
    pub fn resolve(&self, written: &str) -> Place {
        let pieces = LocationPieces::new(written);
        if let Some(place) = (0..pieces.ranges.len()).find_map(|start| self.plan_place(&pieces, start)) {
            return place;
        }
        let unquoted = written.replace('`', "");
        let words: Vec<&str> = unquoted.split_whitespace().collect();
        let mut plain = words.join(" ").trim_matches(['*', ' ']).to_owned();
        if plain.is_empty() {
            plain = written.to_owned();
        }
        if plain.split([' ', ',', ';']).any(is_file_path) {
            Place::Code(plain)
        } else {
            Place::Other(plain)
        }
    }

    fn phase(&self, key: &str) -> Option<PlanPhaseId> {
        match self {
            Self::Declared(phases) => phases.get(key).map(|(id, _)| id.clone()),
            Self::Numbered => number_after("phase ", key).map(|number| PlanPhaseId(format!("phase-{number}"))),
        }
    }

    fn task(&self, phase_key: &str, key: &str) -> Option<String> {
        let key = if key.starts_with("task t ") {
            &key["task ".len()..]
        } else {
            key
        };
        let number = number_after("t ", key).or_else(|| number_after("task ", key));
        match self {
            Self::Declared(phases) => {
                let (_, tasks) = phases.get(phase_key)?;
                tasks.get(key).or_else(|| tasks.get(&format!("t {}", number?))).cloned()
            }
            Self::Numbered => number.map(|number| format!("t{number}")),
        }
    }

    /// Returns the place, if the id of a phase begins at piece `start`.
    fn plan_place(&self, pieces: &LocationPieces, start: usize) -> Option<Place> {
        for (key, end) in pieces.runs_from(start) {
            let Some(phase) = self.phase(&key) else { continue };
            if !pieces.starts_token(start) {
                return None;
            }
            let task_at = |index: usize| {
                let mut runs = pieces.runs_from(index).filter(|(_, end)| pieces.ends_token(*end));
                runs.find_map(|(task, _)| self.task(&key, &task))
            };
            // The task may follow the phase, stand before it, or come after the phase's name.
            let mut task = task_at(end);
            if task.is_none() && pieces.is_word(end, &["task", "tasks"]) {
                task = task_at(end + 1);
            }
            if task.is_some() || pieces.ends_token(end) {
                task = task.or_else(|| (0..start).filter(|&index| pieces.starts_token(index)).find_map(task_at));
                task = task.or_else(|| task_at(pieces.next_task_word(end)? + 1));
                return Some(Place::Plan { phase, task });
            }
        }
        None
    }
}

/// A text as its runs of letters and its runs of digits.
struct LocationPieces<'a> {
    text: &'a str,
    ranges: Vec<Range<usize>>,
}

impl<'a> LocationPieces<'a> {
    fn new(text: &'a str) -> Self {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (index, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
            let is_full = ranges.len() == MAX_PIECES;
            let continues =
                |last: &Range<usize>| last.end == index && text[..index].ends_with(char::is_numeric) == c.is_numeric();
            match ranges.last_mut() {
                Some(last) if continues(last) => last.end += c.len_utf8(),
                _ if is_full => break,
                _ => ranges.push(index..index + c.len_utf8()),
            }
        }
        Self { text, ranges }
    }

    /// Joins a run of pieces in lower case, without the zeros that pad a number.
    fn key(&self, run: Range<usize>) -> IdKey {
        let mut pieces = Vec::new();
        for range in &self.ranges[run] {
            let unpadded = self.text[range.clone()].trim_start_matches('0');
            pieces.push(if unpadded.is_empty() { "0" } else { unpadded });
        }
        pieces.join(" ").to_lowercase()
    }

    /// Returns the key and the end of each run that could be an id, longest first.
    fn runs_from(&self, start: usize) -> impl Iterator<Item = (IdKey, usize)> {
        (start + 1..=self.ranges.len().min(start + MAX_ID_PIECES))
            .rev()
            .map(move |end| (self.key(start..end), end))
    }

    fn is_word(&self, index: usize, words: &[&str]) -> bool {
        index < self.ranges.len() && is_among(&self.key(index..index + 1), words)
    }

    /// Finds the word `task` in `Phase 2 (Storage), task t1`, but not inside a remark or after another phase.
    fn next_task_word(&self, from: usize) -> Option<usize> {
        let index = (from..self.ranges.len()).find(|&index| self.is_word(index, &["task", "phase"]))?;
        let between = &self.text[self.ranges[from - 1].end..self.ranges[index].start];
        let is_in_remark = between.matches('(').count() > between.matches(')').count();
        (self.is_word(index, &["task"]) && !is_in_remark && between.trim_end().ends_with([',', '/', '>']))
            .then_some(index)
    }

    /// Tells whether an id may begin here. It may not in `multiphase-1`, in `docs/phase-1/notes.md` or at a line
    /// number.
    fn starts_token(&self, index: usize) -> bool {
        let (before, rest) = self.text.split_at(self.ranges[index].start);
        let word = rest.split(char::is_whitespace).next().unwrap_or(rest);
        let is_in_path = before.ends_with(['/', '\\']) && is_file_path(word);
        let is_line_number = before.ends_with(':') && rest.starts_with(char::is_numeric);
        !(is_joined(before.chars().rev()) || is_in_path || is_line_number)
    }

    /// Tells whether an id may end here. It may not after the `1` of `phase-1b` or `phase-1.md`.
    fn ends_token(&self, end: usize) -> bool {
        !is_joined(self.text[self.ranges[end - 1].end..].chars())
    }
}

/// Tells whether the characters next to a piece, nearest first, continue its word.
fn is_joined(mut neighbours: impl Iterator<Item = char>) -> bool {
    match neighbours.next() {
        Some('-' | '_' | '.') => neighbours.next().is_some_and(char::is_alphanumeric),
        neighbour => neighbour.is_some_and(char::is_alphanumeric),
    }
}

fn key_of(id: &str) -> IdKey {
    let pieces = LocationPieces::new(id);
    pieces.key(0..pieces.ranges.len())
}

fn number_after<'a>(word: &str, key: &'a str) -> Option<&'a str> {
    key.strip_prefix(word)
        .filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Accepts `src/auth.ts:42`, `notes.py` and `src/auth`, but not `context.patterns[0]`, `phase-9/t1` or `N/A`.
fn is_file_path(word: &str) -> bool {
    let word = word
        .trim_start_matches(['(', '[', '"', '\'', '`', '*'])
        .trim_end_matches([')', ']', '"', '\'', '`', '*', '.', ':', ',']);
    let word = word.get(1..).and_then(|rest| rest.strip_prefix(":\\")).unwrap_or(word);
    let (path, line) = word.split_once([':', '#', '(']).unwrap_or((word, ""));
    let has_line = line.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit());
    let (directory, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
    let top_directory = directory.split(['/', '\\']).next().unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let could_be_extension = extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric);
    is_among(extension, FILE_EXTENSIONS)
        || is_among(name, &["Makefile", "Dockerfile", "Gemfile", "Rakefile", ".gitignore"])
        || (could_be_extension && (has_line || !directory.is_empty()))
        || (has_line && !directory.is_empty() && !directory.starts_with("phase"))
        || is_among(top_directory, SOURCE_DIRECTORIES)
}
