//! Works out what filing some records changes in the text of a store. It touches no file.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::record::{QGateRecord, RecordKey, UNRESOLVED};
use crate::repair::{self, Edit, Refusal};
use crate::text::json::Object;

/// The number of a line that makes a store unreadable.
#[derive(Debug, thiserror::Error)]
#[error("line {0} is not a JSON object")]
pub struct CorruptLine(usize);

/// The lines to append to a store, and the edits that reopen its resolved records.
#[derive(Default)]
pub struct StoreChange {
    /// These records are not pending yet, and so are lost if the change cannot be written.
    pub affected: HashSet<RecordKey>,
    pub reopened: usize,
    /// These edits reopen records, and leave every other byte alone.
    edits: Vec<Edit>,
    /// This holds whole lines to append, after the newline that the store may lack.
    pub tail: String,
}

impl StoreChange {
    pub fn to_file(records: &[&QGateRecord], store: &str) -> Result<Self, CorruptLine> {
        let mut stored = StoredRecords::parse(store)?;
        let timestamp = format!("{:.0}", jiff::Timestamp::now());
        let mut change = Self::default();
        for record in records {
            let key = record.key();
            if change.affected.contains(&key) {
                continue;
            }
            match stored.first_by_key.get(&key) {
                Some(existing) if existing.get("resolution").is_some_and(|value| value.is_text("pending")) => continue,
                Some(existing) => change.reopen(existing, store),
                None => change.tail.push_str(&record.line(&stored.unused_hash_id(), &timestamp)),
            }
            change.affected.insert(key);
        }
        if !change.tail.is_empty() && !store.is_empty() && !store.ends_with('\n') {
            change.tail.insert(0, '\n');
        }
        Ok(change)
    }

    /// Returns the whole store after the change.
    /// The whole store after the change.
    pub fn applied_to(&self, store: &str) -> Result<String, Refusal> {
        Ok(repair::edited(store, self.edits.clone()).ok_or(Refusal::OverlappingEdits)? + &self.tail)
    }

    /// Resets the keys of a record's resolution. One that it lacks is added after its last value.
    fn reopen(&mut self, record: &Object, store: &str) {
        let end = record
            .members()
            .last()
            .map_or(0, |(_, value)| value.range_in(store).end);
        for (key, json) in UNRESOLVED {
            self.edits.push(match record.get(key) {
                Some(value) => Edit::replace(value.range_in(store), json),
                None => Edit::replace(end..end, format!(", \"{key}\": {json}")),
            });
        }
        self.reopened += 1;
    }
}

/// The records that a store already has.
#[derive(Default)]
struct StoredRecords<'a> {
    first_by_key: HashMap<RecordKey, Object<'a>>,
    hash_ids: HashSet<String>,
}

impl<'a> StoredRecords<'a> {
    fn parse(store: &'a str) -> Result<Self, CorruptLine> {
        let mut stored = Self::default();
        for (index, line) in store.lines().enumerate() {
            if line.trim().is_empty() {
                continue;
            }
            let record = Object::parse(line).or(Err(CorruptLine(index + 1)))?;
            let text = |key| Some(record.get(key)?.text()?.into_owned());
            stored.hash_ids.extend(text("hash_id"));
            if let (Some(title), Some(discriminator)) = (text("title"), text("content_discriminator")) {
                let key = RecordKey { title, discriminator };
                stored.first_by_key.entry(key).or_insert(record);
            }
        }
        Ok(stored)
    }

    fn unused_hash_id(&mut self) -> String {
        loop {
            // Each `RandomState` has fresh random keys, which is all the randomness that a handle needs.
            let hash_id = format!("{:06x}", RandomState::new().hash_one(()) & 0xff_ffff);
            if self.hash_ids.insert(hash_id.clone()) {
                return hash_id;
            }
        }
    }
}
