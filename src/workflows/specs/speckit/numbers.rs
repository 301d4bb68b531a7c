//! Reads the numbers of features, and reports features that share one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::FILES;
use crate::base::Base;
use crate::disk::reader::Reader;
use crate::disk::{Entry, Files};
use crate::git::BaseError;
use crate::report::text::listed;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::specs::feature::Feature;
use crate::workflows::specs::folder::holds_any;

pub static FEATURE_COLLISION: Rule = Rule {
    id: "feature_collision",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "Two or more features of one folder have the same number.",
    why: "Two branches each took the next number, and git merged them without a conflict. Older Spec Kit scripts \
          then stop, and every mention of the number is ambiguous. Branches and commits cite these numbers, so it is \
          for you to choose which feature keeps it. Dates and timestamps are not numbers.",
    bad: "specs/002-refunds/spec.md\nspecs/002-waiting-list/spec.md",
    good: "specs/002-refunds/spec.md\nspecs/003-waiting-list/spec.md",
};

/// The number in the name of a feature's directory. `004` and `0004` are one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FeatureNumber(u32);

impl FeatureNumber {
    /// Returns the number that a directory's name starts with. A date or a timestamp is none.
    pub fn parse(name: &str) -> Option<Self> {
        let (digits, slug) = name.split_once('-')?;
        let next_part = slug.split('-').next().unwrap_or_default();
        // No year is as short as the `002` of `002-404-page`, or starts with a zero.
        let is_date = digits.len() > 3 && !digits.starts_with('0') && is_digits(next_part);
        if !(3..=7).contains(&digits.len()) || !is_digits(digits) || is_date {
            return None;
        }
        digits.parse().ok().map(Self)
    }

    fn plus(self, count: usize) -> Self {
        Self(self.0.saturating_add(u32::try_from(count).unwrap_or(u32::MAX)))
    }

    /// Writes the number with as many digits as the number in `name`.
    fn padded_like(self, name: &str) -> String {
        format!("{:0width$}", self.0, width = written_number(name).len())
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn written_number(name: &str) -> &str {
    name.split('-').next().unwrap_or_default()
}

/// Each collision is offered free numbers of its own, so that following all the advice makes no new one.
pub fn collisions(features: &[Feature], highest: Option<FeatureNumber>) -> Vec<Finding> {
    let mut by_number: BTreeMap<(&Path, FeatureNumber), Vec<&str>> = BTreeMap::new();
    for feature in features {
        if let Some(folder) = feature.path.parent()
            && let Some(number) = FeatureNumber::parse(&feature.name)
        {
            by_number.entry((folder, number)).or_default().push(&feature.name);
        }
    }
    by_number.retain(|_, names| names.len() > 1);
    let mut findings = Vec::new();
    let mut numbers_offered = 0;
    for ((folder, number), names) in by_number {
        let id = written_number(names[0]);
        let free = highest.unwrap_or(number).plus(numbers_offered + 1);
        let free = free.padded_like(names[0]);
        numbers_offered += names.len() - 1;
        let message = format!("{} features share the number {id}: {}", names.len(), listed(&names));
        let advice = format!("renumber all but one; the next free number is {free}");
        let finding = Finding::new(&FEATURE_COLLISION, Location::path(folder), message, advice);
        let finding = finding.with("id", id).of_size(names.len()).with("dirs", names);
        findings.push(grouped_by_number(finding, folder, number, 1));
    }
    findings
}

/// Reports each feature whose number the base branch has given to another feature.
pub fn taken_on_base(
    base: &Base,
    features: &[Feature],
    highest: Option<FeatureNumber>,
) -> Result<Vec<Finding>, BaseError> {
    let folders: BTreeSet<&Path> = features.iter().filter_map(|feature| feature.path.parent()).collect();
    let mut findings = Vec::new();
    for folder in folders {
        for taken in base.numbers_taken(folder, numbered_feature)? {
            let name = &taken.name;
            let id = written_number(name);
            let highest = taken.highest.max(highest.unwrap_or(taken.number));
            let next_free = highest.plus(1).padded_like(name);
            let location = Location::path(&taken.path);
            let finding = base.number_taken(location, &format!("feature {id}"), name, &taken.other, Some(next_free));
            let finding = finding.with("id", id).with("feature", name.as_str());
            findings.push(grouped_by_number(finding, folder, taken.number, 0));
        }
    }
    Ok(findings)
}

/// Splits the name of a feature's directory into its number and the rest, in lower case.
fn numbered_feature(files: &dyn Files, entry: &Entry) -> Option<(FeatureNumber, String)> {
    let name = entry.name();
    let number = FeatureNumber::parse(&name)?;
    if !holds_any(&Reader::new(files).list(&entry.path), &FILES) {
        return None;
    }
    Some((number, name[written_number(&name).len()..].to_lowercase()))
}

/// A number that is taken on the base may also collide here. The reader sees the finding of lower `rank`.
fn grouped_by_number(finding: Finding, folder: &Path, number: FeatureNumber, rank: u8) -> Finding {
    finding.grouped_under(folder.join(number.0.to_string()), rank)
}
