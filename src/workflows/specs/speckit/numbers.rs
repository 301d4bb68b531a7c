//! The numbers of features, and two features that have one.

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

/// `004` and `0004` are one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FeatureNumber(u32);

impl FeatureNumber {
    /// The number that a directory's name starts with. A date or a timestamp is none.
    pub fn of(name: &str) -> Option<Self> {
        let (digits, slug) = name.split_once('-')?;
        let next_part = slug.split('-').next().unwrap_or_default();
        let is_number = (3..=7).contains(&digits.len()) && is_digits(digits) && !is_digits(next_part);
        digits.parse().ok().filter(|_| is_number).map(Self)
    }

    fn plus(self, count: usize) -> Self {
        Self(self.0.saturating_add(u32::try_from(count).unwrap_or(u32::MAX)))
    }

    /// With as many digits as the number in `name`.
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
        if let Some(place) = feature.path.parent().zip(FeatureNumber::of(&feature.name)) {
            by_number.entry(place).or_default().push(&feature.name);
        }
    }
    let (mut findings, mut offered) = (Vec::new(), 0);
    for ((folder, number), names) in by_number.into_iter().filter(|(_, names)| names.len() > 1) {
        let (id, free) = (written_number(names[0]), highest.unwrap_or(number).plus(offered + 1));
        offered += names.len() - 1;
        let message = format!("{} features share the number {id}: {}", names.len(), listed(&names));
        let advice = format!(
            "renumber all but one; the next free number is {}",
            free.padded_like(names[0])
        );
        let finding = Finding::new(&FEATURE_COLLISION, Location::path(folder), message, advice).with("id", id);
        findings.push(about_number(
            finding.of_size(names.len()).with("dirs", names),
            folder,
            number,
        ));
    }
    findings
}

pub fn taken_on_base(
    base: &Base,
    features: &[Feature],
    highest: Option<FeatureNumber>,
) -> Result<Vec<Finding>, BaseError> {
    let folders: BTreeSet<&Path> = features.iter().filter_map(|feature| feature.path.parent()).collect();
    let mut findings = Vec::new();
    for folder in folders {
        for taken in base.numbers_taken(folder, numbered_feature)? {
            let (ours, id) = (&taken.name, written_number(&taken.name));
            let next_free = taken
                .highest
                .max(highest.unwrap_or(taken.number))
                .plus(1)
                .padded_like(ours);
            let (location, what) = (Location::path(&taken.path), format!("feature {id}"));
            let finding = base.number_taken(location, &what, ours, &taken.other, Some(next_free));
            findings.push(about_number(
                finding.with("id", id).with("feature", ours.as_str()),
                folder,
                taken.number,
            ));
        }
    }
    Ok(findings)
}

fn numbered_feature(files: &dyn Files, entry: &Entry) -> Option<(FeatureNumber, String)> {
    let name = entry.name();
    let number = FeatureNumber::of(&name).filter(|_| holds_any(&Reader::new(files).list(&entry.path), &FILES))?;
    Some((number, name[written_number(&name).len()..].to_lowercase()))
}

/// A number that is taken on the base may also collide here. The reader sees one finding.
fn about_number(finding: Finding, folder: &Path, number: FeatureNumber) -> Finding {
    finding.grouped_under(folder.join(number.0.to_string()), 0)
}
