//! Works out what filing some records changes in the text of a store. Touches no file.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::record::{Key, Record, UNRESOLVED};
use crate::repair::{self, Edit, Refusal};
use crate::text::json::Object;

#[derive(Debug, thiserror::Error)]
#[error("line {0} is not a JSON object")]
pub struct CorruptLine(usize);

#[derive(Default)]
pub struct Change {
    /// The records that are not pending yet, and so are lost if the change cannot be written.
    pub affected: HashSet<Key>,
    pub reopened: usize,
    /// Replacements that reopen records, leaving every other byte alone.
    edits: Vec<Edit>,
    /// Whole lines to append, after the newline that the store may lack.
    pub tail: String,
}

impl Change {
    pub fn of(store: &str, records: &[&Record]) -> Result<Self, CorruptLine> {
        let mut ledger = Ledger::parse(store)?;
        let timestamp = format!("{:.0}", jiff::Timestamp::now());
        let mut change = Self::default();
        for record in records {
            let key = record.key();
            match ledger.first_by_key.get(&key) {
                _ if change.affected.contains(&key) => continue,
                Some(twin) if twin.get("resolution").is_some_and(|it| it.is_text("pending")) => continue,
                Some(twin) => change.reopen(twin, store),
                None => change.tail.push_str(&record.line(&ledger.unused_hash_id(), &timestamp)),
            }
            change.affected.insert(key);
        }
        if !change.tail.is_empty() && !store.is_empty() && !store.ends_with('\n') {
            change.tail.insert(0, '\n');
        }
        Ok(change)
    }

    /// The whole store after the change.
    pub fn applied_to(&self, store: &str) -> Result<String, Refusal> {
        Ok(repair::edited(store, self.edits.clone()).ok_or(Refusal::OverlappingEdits)? + &self.tail)
    }

    fn reopen(&mut self, twin: &Object, store: &str) {
        let end = twin
            .members()
            .iter()
            .map(|(_, value)| value.range_in(store).end)
            .max()
            .unwrap_or_default();
        self.edits.extend(UNRESOLVED.map(|(key, json)| match twin.get(key) {
            Some(value) => Edit::replace(value.range_in(store), json),
            None => Edit::replace(end..end, format!(", \"{key}\": {json}")),
        }));
        self.reopened += 1;
    }
}

#[derive(Default)]
struct Ledger<'a> {
    first_by_key: HashMap<Key, Object<'a>>,
    hash_ids: HashSet<String>,
}

impl<'a> Ledger<'a> {
    fn parse(store: &'a str) -> Result<Self, CorruptLine> {
        let mut ledger = Self::default();
        for (line, number) in store.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let record = Object::parse(line).map_err(|_| CorruptLine(number))?;
            let text = |key| Some(record.get(key)?.text()?.into_owned());
            ledger.hash_ids.extend(text("hash_id"));
            if let (Some(title), Some(discriminator)) = (text("title"), text("content_discriminator")) {
                ledger
                    .first_by_key
                    .entry(Key { title, discriminator })
                    .or_insert(record);
            }
        }
        Ok(ledger)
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
