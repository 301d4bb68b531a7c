//! Checks `.specify/feature.json`, which names the feature that is being worked on.

use std::path::{Path, PathBuf};

use super::HOME;
use crate::disk::{Files, ReadError};
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::json::{Invalid, Node, Object};

const ADVICE: &str = "before the next Spec Kit command, set `feature_directory` to the feature that you are working on";

pub static ACTIVE_FEATURE_MISSING: Rule = Rule {
    id: "active_feature_missing",
    severity: Severity::Info,
    naming_keys: &["target"],
    summary: "`.specify/feature.json` does not lead to a feature's directory.",
    why: "Spec Kit's commands work on the feature that this file names. It is only info, because the file often \
          names another branch's feature after a checkout. A path that is absolute or leaves the project is not judged.",
    bad: "{\"feature_directory\": \"specs/002-refunds\"}    (only specs/001-seats exists)",
    good: "{\"feature_directory\": \"specs/001-seats\"}",
};

/// Returns the directory that the file names, whether or not it exists.
pub fn directory(files: &dyn Files, project: &Path) -> Option<PathBuf> {
    let source = files.source(&project.join(HOME).join("feature.json")).ok()?;
    let written = Object::parse(source.text()).ok()?.get("feature_directory")?.text()?;
    Some(project.join(written.replace('\\', "/")))
}

pub fn check(files: &dyn Files, project: &Path) -> Option<Finding> {
    let path = project.join(HOME).join("feature.json");
    let source = match files.source(&path) {
        Ok(source) => source,
        Err(ReadError::NotFound) => return None,
        Err(cause) => return Some(Finding::unreadable(&path, &cause)),
    };
    if let Some(conflict) = Location::merge_conflict(&source) {
        return Some(Finding::merge_conflict(conflict));
    }
    let object = match Object::parse(source.text()) {
        Ok(object) => object,
        Err(cause @ Invalid::TooDeep) => return Some(Finding::unreadable(&path, &cause)),
        Err(cause) => return Some(names_no_feature(&path, &cause.to_string())),
    };
    let value = object.get("feature_directory");
    let written = value.and_then(Node::text).unwrap_or_default();
    if written.is_empty() {
        return Some(names_no_feature(&path, "it has no `feature_directory`"));
    }
    let target = written.replace('\\', "/");
    let is_elsewhere =
        target.starts_with(['/', '~']) || target.contains(":/") || target.split('/').any(|part| part == "..");
    if is_elsewhere || files.is_dir(&project.join(&target)) {
        return None;
    }
    let shown = shortened(&target);
    let message = format!("the active feature is `{shown}`, but there is no such directory");
    let location = Location::span(&source, value?.range_in(source.text()));
    Some(Finding::new(&ACTIVE_FEATURE_MISSING, location, message, ADVICE).with("target", target))
}

fn names_no_feature(path: &Path, cause: &str) -> Finding {
    let message = format!("feature.json names no feature: {cause}");
    Finding::new(&ACTIVE_FEATURE_MISSING, Location::path(path), message, ADVICE).with("target", None::<String>)
}
