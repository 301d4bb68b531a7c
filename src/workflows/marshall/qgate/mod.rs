//! Files findings in each plan's Q-Gate store, where plan-marshall's `manage-findings` lists and resolves them.

mod change;
mod record;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use record::{QGateRecord, is_unanswered_record};
pub use store::store_path;

/// What came of filing a scan's records.
#[derive(Default)]
pub struct FilingReceipt {
    pub appended: usize,
    pub reopened: usize,
    /// This has each record that could not be filed, with the reason, in the order of the findings.
    pub unfiled: Vec<(QGateRecord, String)>,
}

/// A store is written only if it lies in its plan's directory or in `base`, once links are resolved.
pub fn file(records: Vec<QGateRecord>, base: Option<&Path>) -> FilingReceipt {
    let mut by_plan: BTreeMap<&Path, Vec<&QGateRecord>> = BTreeMap::new();
    for record in &records {
        if let Some(directory) = &record.plan_directory {
            by_plan.entry(directory).or_default().push(record);
        }
    }
    let outcomes: BTreeMap<PathBuf, _> = by_plan
        .into_par_iter()
        .map(|(plan, records)| (plan.to_owned(), store::file(plan, base, &records)))
        .collect();

    let mut receipt = FilingReceipt::default();
    for counts in outcomes.values().flatten() {
        receipt.appended += counts.appended;
        receipt.reopened += counts.reopened;
    }
    for record in records {
        let Some(directory) = &record.plan_directory else {
            receipt.unfiled.push((record, "plan_not_found".to_owned()));
            continue;
        };
        if let Err(failure) = &outcomes[directory]
            && failure.affects(&record)
        {
            receipt.unfiled.push((record, failure.message.clone()));
        }
    }
    receipt
}
