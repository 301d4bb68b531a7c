//! What the hook remembers of one agent session: a small file in the user's cache.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::drift::Drifts;
use super::held::HeldWarnings;
use crate::disk::cache;
use crate::report::AcceptedFindings;
use crate::snapshots::CheckoutPositions;

const VERSION: u64 = 2;
const DIRECTORY: &str = "sessions";
/// Each earlier base costs a comparison, so only this many of each kind are remembered.
const MOST_EARLIER_BASES: usize = 3;

/// What one hook remembers of one session.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SessionRecord {
    version: u64,
    /// This is a hash of the hook's arguments.
    hook: String,
    /// The session began in this directory.
    pub home: Option<String>,
    /// The keys are the roots of the session's project and of the linked worktrees that it entered.
    pub checkouts: BTreeMap<String, CheckoutRecord>,
    /// This counts how often the agent was sent back since it was last let go.
    pub blocks_in_a_row: usize,
    /// This is the time that the last event gave, by which a second hook for the same event is known.
    pub event_time: Option<String>,
    /// The agent was let go at the last event because it had been sent back too often.
    pub was_freed: bool,
}

/// Where a session stands in one checkout. Snapshots are named by their ids.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct CheckoutRecord {
    /// The next stop is compared with this snapshot.
    pub base: Option<String>,
    pub positions: CheckoutPositions,
    /// There was news since each of these snapshots, at a stop that had to be silent.
    pub unsaid: Vec<String>,
    /// Some work is missing since each of these, but too little to be a loss so far.
    pub watched: Vec<String>,
    /// A loss since this snapshot was said. The old faults of the files that come back from it are no news.
    pub before_loss: Option<String>,
    /// The agent has been told of these faults, and they still stand.
    pub said: AcceptedFindings,
    /// Earlier sessions were told of these faults. The next comparison shows which of them were left standing.
    pub said_earlier: AcceptedFindings,
    pub drifts: Drifts,
    pub held: HeldWarnings,
    /// Only such a session takes over from the last one, and hands on to the next.
    pub has_stopped_since_snapshot: bool,
}

impl CheckoutRecord {
    /// Takes over what the last session in the checkout at `root` was told, and what it was yet to be told.
    pub fn follow_last_session(&mut self, root: &str) {
        if let Some(last) = Self::of_last_session(root) {
            self.said_earlier = last.said_earlier;
            self.said_earlier.0.extend(last.said.0);
            self.held = last.held;
        }
    }

    fn of_last_session(root: &str) -> Option<Self> {
        let hook = hash_of_arguments();
        let mut paths = cache::paths_in(&cache::directory(DIRECTORY).ok()?);
        paths.sort_by_cached_key(|path| cache::age(path));
        for path in paths {
            if let Ok(Some(mut record)) = fs::read(path).and_then(|bytes| SessionRecord::parse(&bytes))
                && record.hook == hook
                && let Some(checkout) = record.checkouts.remove(root)
                && checkout.has_stopped_since_snapshot
            {
                return Some(checkout);
            }
        }
        None
    }

    pub fn advance(&mut self, base: String, positions: CheckoutPositions) {
        self.base = Some(base);
        self.positions = positions;
    }
}

/// Adds a base to a list. The oldest one stays when the list is full, since the most has changed since that one.
pub fn remember(bases: &mut Vec<String>, id: String) {
    if !bases.contains(&id) {
        bases.push(id);
    }
    if bases.len() > MOST_EARLIER_BASES {
        bases.remove(1);
    }
}

impl SessionRecord {
    /// Returns `None` for a new file, and for the record of another release, which is begun anew.
    pub fn parse(bytes: &[u8]) -> io::Result<Option<Self>> {
        // Only one value is read, since a kill may have left the end of a longer record behind it.
        let record: Option<Self> = serde_json::Deserializer::from_slice(bytes)
            .into_iter()
            .next()
            .transpose()?;
        Ok(record.filter(|record| record.version == VERSION))
    }
}

fn hash_of_arguments() -> String {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    cache::name_for(format!("{arguments:?}").as_bytes())
}

/// The file of a record. It is locked until it is dropped, so that of two hooks at once only one speaks.
pub struct RecordFile(File);

impl RecordFile {
    /// Hooks with other arguments have other things to say, so each has a record of its own.
    pub fn open(session_id: &str) -> io::Result<Self> {
        Self::open_by_key(&format!("{:?}", (session_id, hash_of_arguments())), ".json")
    }

    /// Opens the record of the session's start, for a hook that was not called then, or with other arguments.
    pub fn open_start(session_id: &str) -> io::Result<Self> {
        Self::open_by_key(session_id, ".start")
    }

    fn open_by_key(key: &str, extension: &str) -> io::Result<Self> {
        let directory = cache::directory(DIRECTORY)?;
        // The name is a hash, since the id is the caller's text and must never become a path.
        let path: PathBuf = directory.join(cache::name_for(key.as_bytes()) + extension);
        if !path.exists() {
            cache::create_private_directory(&directory)?;
            for old in cache::paths_in(&directory).iter().filter(|old| cache::is_expired(old)) {
                // Another hook may have removed it just now.
                let _ = fs::remove_file(old);
            }
        }
        let opened = cache::private_file()
            .read(true)
            .create(true)
            .truncate(false)
            .open(&path);
        let file = opened.map_err(|error| io::Error::other(format!("{}: {error}", directory.display())))?;
        file.lock()?;
        Ok(Self(file))
    }

    pub fn read(&self) -> io::Result<Option<SessionRecord>> {
        let mut bytes = Vec::new();
        // It is read whole however large, since a record that begins anew at each stop would hold the agent.
        (&self.0).read_to_end(&mut bytes)?;
        SessionRecord::parse(&bytes)
    }

    /// Writes in place, because the lock would not follow a rename.
    pub fn write(&mut self, record: &mut SessionRecord) -> io::Result<()> {
        record.version = VERSION;
        record.hook = hash_of_arguments();
        let bytes = serde_json::to_vec(record)?;
        self.0.rewind()?;
        self.0.write_all(&bytes)?;
        self.0.set_len(bytes.len() as u64)
    }
}
