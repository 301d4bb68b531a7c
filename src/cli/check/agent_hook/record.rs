//! What the hook remembers of one agent session in one checkout: a small file in the user's cache.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::drift::Drifts;
use super::last_stop::LastStop;
use crate::disk::{Project, cache};
use crate::git::Head;
use crate::report::{AcceptedFindings, Allowance, Identity};

const VERSION: u64 = 1;
/// Counted from its last use. A session can be resumed for weeks.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// What the hook knows of a session from its earlier calls.
#[derive(Default)]
pub struct Record {
    /// The checkout stood here when the session began. It is `None` outside git, or if the hook did not see it begin.
    pub head: Option<Head>,
    /// The findings that were there already.
    pub at_start: AcceptedFindings,
    /// The agent has been told of these findings.
    pub said: AcceptedFindings,
    pub drifts: Drifts,
    pub last_stop: Option<LastStop>,
    /// How often the agent was sent back since it was last let go.
    pub blocks_in_a_row: usize,
}

impl Record {
    pub fn parse(bytes: &[u8]) -> io::Result<Self> {
        let stored: StoredRecord = serde_json::from_slice(bytes)?;
        if stored.version != VERSION {
            return Err(io::Error::other(format!("it is of version {}", stored.version)));
        }
        Ok(Self {
            head: stored.head,
            at_start: AcceptedFindings(stored.at_start.into_iter().collect()),
            said: AcceptedFindings(stored.said.into_iter().collect()),
            drifts: stored.drifts,
            last_stop: stored.last_stop,
            blocks_in_a_row: stored.blocks_in_a_row,
        })
    }
}

#[derive(Deserialize, Serialize)]
struct StoredRecord {
    version: u64,
    head: Option<Head>,
    at_start: Vec<(Identity, Allowance)>,
    said: Vec<(Identity, Allowance)>,
    drifts: Drifts,
    last_stop: Option<LastStop>,
    #[serde(default)]
    blocks_in_a_row: usize,
}

/// The file of a record. It is locked until it is dropped, so that of two hooks at once only one speaks.
pub struct RecordFile(File);

impl RecordFile {
    pub fn open(session_id: &str, project: &Project) -> io::Result<Self> {
        let directory = cache::directory("sessions")?;
        let with_directory = |error: io::Error| io::Error::other(format!("{}: {error}", directory.display()));
        let path = directory.join(file_name(session_id, project));
        if !path.exists() {
            fs::create_dir_all(&directory).map_err(with_directory)?;
            remove_old(&directory);
        }
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(with_directory)?;
        file.lock().map_err(with_directory)?;
        Ok(Self(file))
    }

    /// Returns `None` if the session has no record yet.
    pub fn read(&self) -> io::Result<Option<Record>> {
        let mut bytes = Vec::new();
        // It is read whole however large, since a record that begins anew at each stop would hold the agent.
        (&self.0).read_to_end(&mut bytes)?;
        if bytes.is_empty() {
            return Ok(None);
        }
        Record::parse(&bytes).map(Some)
    }

    /// Writes in place, because the lock would not follow a rename. A record that is cut short is only begun anew.
    pub fn write(&mut self, record: Record) -> io::Result<()> {
        let stored = StoredRecord {
            version: VERSION,
            head: record.head,
            at_start: record.at_start.0.into_iter().collect(),
            said: record.said.0.into_iter().collect(),
            drifts: record.drifts,
            last_stop: record.last_stop,
            blocks_in_a_row: record.blocks_in_a_row,
        };
        let bytes = serde_json::to_vec(&stored)?;
        self.0.rewind()?;
        self.0.write_all(&bytes)?;
        self.0.set_len(bytes.len() as u64)
    }
}

/// Returns a hash, since the id is the caller's text and must never become a path.
fn file_name(session_id: &str, project: &Project) -> String {
    let checkout = project.root().as_os_str().as_encoded_bytes();
    cache::name_for(&[checkout, &[0], session_id.as_bytes()].concat()) + ".json"
}

fn remove_old(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            // Another hook may have removed it just now.
            let _ = fs::remove_file(entry.path());
        }
    }
}
