//! Files findings in each plan's Q-Gate store, where plan-marshall's `manage-findings` lists and resolves them.

mod ledger;
mod record;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use record::{Record, is_as_filed};
pub use store::store_of;

pub struct Filing {
    /// `None` when the plan has no directory, which is never created here.
    pub plan_directory: Option<PathBuf>,
    pub record: Record,
}

#[derive(Default)]
pub struct Receipt {
    pub appended: usize,
    pub reopened: usize,
    /// One for each finding that could not be filed, in the order of the findings.
    pub unfiled: Vec<Unfiled>,
}

pub struct Unfiled {
    pub record: Record,
    pub message: String,
}

/// A store is written only if it lies in its plan's directory or in `base`, once links are resolved.
pub fn file(filings: Vec<Filing>, base: Option<&Path>) -> Receipt {
    let mut by_plan: BTreeMap<&Path, Vec<&Record>> = BTreeMap::new();
    for filing in &filings {
        if let Some(directory) = &filing.plan_directory {
            by_plan.entry(directory).or_default().push(&filing.record);
        }
    }
    let outcomes: BTreeMap<PathBuf, _> = by_plan
        .into_par_iter()
        .map(|(plan, records)| (plan.to_owned(), store::file(plan, base, &records)))
        .collect();

    let unfiled = filings.into_iter().filter_map(|Filing { plan_directory, record }| {
        let message = match plan_directory {
            Some(directory) => outcomes[&directory].as_ref().err()?.message_for(&record)?,
            None => "plan_not_found".to_owned(),
        };
        Some(Unfiled { record, message })
    });
    let written = || outcomes.values().flatten();
    Receipt {
        appended: written().map(|written| written.appended).sum(),
        reopened: written().map(|written| written.reopened).sum(),
        unfiled: unfiled.collect(),
    }
}
