//! `plan-doctor.baseline.json`: the findings that a project has accepted for now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::disk::repair::{Repair, Rewrite};
use crate::disk::{Project, ReadError, Source};
use crate::report::{Failure, Finding, Identity, Known};

pub const FILE_NAME: &str = "plan-doctor.baseline.json";
const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
struct Written {
    findings: Vec<WrittenEntry>,
}

#[derive(Deserialize)]
struct WrittenEntry {
    path: String,
    rule: String,
    #[serde(default)]
    keys: BTreeMap<String, String>,
    count: usize,
}

#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error("cannot read {FILE_NAME}: {0}")]
    Unreadable(ReadError),
    #[error("{FILE_NAME} is damaged ({0}); mend it, or write it anew with `plan-doctor check --write-baseline`")]
    Damaged(#[from] serde_json::Error),
    #[error("{FILE_NAME} is of version {0}, and this release reads version {VERSION}; upgrade plan-doctor")]
    OtherVersion(u64),
}

impl From<Unusable> for Failure {
    fn from(cause: Unusable) -> Self {
        Self::new("invalid_baseline", cause.to_string()).with("path", FILE_NAME)
    }
}

/// The accepted findings; none if the project has no baseline.
pub fn read(project: &Project) -> Result<Known, Failure> {
    Ok(source(project)?.as_ref().map(parse).transpose()?.unwrap_or_default())
}

/// Records `findings` in place of the entries at or below the `checked` directories, and keeps the other entries.
pub fn write<'a>(
    project: &Project,
    checked: &[PathBuf],
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Result<(), Failure> {
    let source = source(project)?;
    let whole_project = checked.iter().any(|directory| project.root().starts_with(directory));
    let mut accepted = match source.as_ref().map(parse).transpose() {
        // Writing it anew is how a merge conflict in the file is settled.
        Err(Unusable::Damaged(_)) if whole_project => Known::default(),
        other => other?.unwrap_or_default(),
    };
    let checked: Vec<String> = checked.iter().map(|directory| project.relative(directory)).collect();
    accepted.0.retain(|identity, _| {
        let path = Path::new(&identity.path);
        !((whole_project && !path.starts_with("..")) || checked.iter().any(|directory| path.starts_with(directory)))
    });
    accepted.0.extend(Known::of(findings, project).0);

    let refused = |error| Failure::of_repair(&error, project);
    let mut repair = Repair::default();
    repair.add(match &source {
        Some(source) => {
            Rewrite::replace(project.root(), source, &render(&accepted, source.newline())).map_err(refused)?
        }
        None => Rewrite::create(project.root(), project.root().join(FILE_NAME), render(&accepted, "\n")),
    });
    repair.apply().map_err(refused)
}

fn source(project: &Project) -> Result<Option<Source>, Unusable> {
    match Source::read(project.root().join(FILE_NAME)) {
        Ok(source) => Ok(Some(source)),
        Err(ReadError::NotFound) => Ok(None),
        Err(cause) => Err(Unusable::Unreadable(cause)),
    }
}

fn parse(source: &Source) -> Result<Known, Unusable> {
    let Header { version } = serde_json::from_str(source.text())?;
    if version != VERSION {
        return Err(Unusable::OtherVersion(version));
    }
    let mut known = Known::default();
    for WrittenEntry { path, rule, keys, count } in serde_json::from_str::<Written>(source.text())?.findings {
        known.add(Identity { path, rule, keys }, count);
    }
    Ok(known)
}

/// One entry a line, sorted by path, so that a diff shows exactly what was accepted or mended.
fn render(accepted: &Known, newline: &str) -> String {
    let quoted = |text: &str| Value::from(text).to_string();
    let entries = accepted.0.iter().map(|(Identity { path, rule, keys }, count)| {
        let keys: Vec<String> = keys.iter().map(|(key, value)| format!("{}: {}", quoted(key), quoted(value))).collect();
        let keys = if keys.is_empty() { String::new() } else { format!(r#""keys": {{{}}}, "#, keys.join(", ")) };
        format!(r#"{newline}    {{"path": {}, "rule": {}, {keys}"count": {count}}}"#, quoted(path), quoted(rule))
    });
    let entries = entries.collect::<Vec<_>>().join(",");
    format!(r#"{{{newline}  "version": {VERSION},{newline}  "findings": [{entries}{newline}  ]{newline}}}{newline}"#)
}
