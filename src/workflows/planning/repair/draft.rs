//! The repaired files, held in memory until the user has agreed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::Source;
use crate::disk::repair::{Edit, Repair, RepairError, Rewrite};
use crate::report::Rule;
use crate::workflows::planning::diagnosis::Diagnosis;
use crate::workflows::planning::model::tree::Drafts;

/// One line that a repair changes. No repair adds or removes a line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub path: PathBuf,
    pub line: usize,
    pub rule: &'static str,
}

#[derive(Debug, Default)]
pub struct Draft {
    rewrites: BTreeMap<PathBuf, Rewrite>,
    changes: Vec<Change>,
}

impl Draft {
    /// Takes in the mends of some findings, and returns the new text of each file that they touch.
    pub fn add(&mut self, home: &Path, diagnoses: &[Diagnosis]) -> Result<Drafts, RepairError> {
        let mut by_file: BTreeMap<&Path, (&Source, Vec<Edit>)> = BTreeMap::new();
        for Diagnosis { finding, mend } in diagnoses {
            let Some(mend) = mend else { continue };
            self.note(finding.rule, &mend.source, &mend.edits);
            by_file
                .entry(mend.source.path())
                .or_insert((&mend.source, Vec::new()))
                .1
                .extend(mend.edits.iter().cloned());
        }
        let mut drafts = Drafts::new();
        for (path, (source, edits)) in by_file {
            let rewrite = Rewrite::edit(home, source, edits)?;
            drafts.insert(path.to_owned(), Arc::new(Source::decode(path, rewrite.after.as_bytes())));
            let earlier = self.rewrites.entry(path.to_owned()).or_insert_with(|| rewrite.clone());
            earlier.after = rewrite.after;
        }
        Ok(drafts)
    }

    fn note(&mut self, rule: &'static Rule, source: &Source, edits: &[Edit]) {
        let lines = edits.iter().map(|edit| source.line_of(edit.range.start));
        self.changes.extend(lines.map(|line| Change { path: source.path().to_owned(), line, rule: rule.id }));
    }

    /// The repair, and its changes in the order of files and lines.
    pub fn finish(mut self) -> (Repair, Vec<Change>) {
        let mut repair = Repair::default();
        self.rewrites.into_values().for_each(|rewrite| repair.add(rewrite));
        self.changes.sort();
        self.changes.dedup();
        (repair, self.changes)
    }
}
