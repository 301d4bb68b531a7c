//! `plan-doctor.baseline.json`: the findings that a project has accepted for now.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::disk::{Files, MAX_FILE_BYTES, Project, ReadError, Source, read_bytes};
use crate::git::staged_source;
use crate::repair::{Repair, Rewrite};
use crate::report::{AcceptedFindings, Allowance, Failure, Finding, Identity, Severity};

pub const FILE_NAME: &str = "plan-doctor.baseline.json";
const VERSION: u64 = 1;

/// The version is read first, since another one may have another shape. `expecting` words the error for a wrong type.
#[derive(Deserialize)]
#[serde(expecting = "an object with a `version`")]
struct BaselineHeader {
    version: u64,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `findings`")]
struct StoredBaseline {
    findings: Vec<WrittenEntry>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `path`, a `rule` and a `count`")]
struct WrittenEntry {
    path: String,
    rule: String,
    #[serde(default)]
    keys: BTreeMap<String, String>,
    count: usize,
    /// An entry without a size accepts a collision of any size.
    size: Option<usize>,
    /// This is the highest severity that the entry accepts. An entry without one accepts any.
    severity: Option<Severity>,
}

#[derive(Debug, thiserror::Error)]
enum BaselineError {
    #[error("cannot read {FILE_NAME}: {0}; restore it, or delete it and run `plan-doctor check --write-baseline`")]
    Unreadable(ReadError),
    #[error("{FILE_NAME} is damaged ({0}); correct it, or write it anew with `plan-doctor check --write-baseline`")]
    Damaged(#[from] serde_json::Error),
    #[error("{FILE_NAME} is of version {0}, and this release reads version {VERSION}; upgrade plan-doctor")]
    OtherVersion(u64),
}

impl From<BaselineError> for Failure {
    fn from(cause: BaselineError) -> Self {
        Self::new("invalid_baseline", cause.to_string()).with("path", FILE_NAME)
    }
}

/// Returns the accepted findings, of which there are none if the project has no baseline.
pub fn read(project: &Project) -> Result<AcceptedFindings, Failure> {
    match source(project)? {
        Some(source) => Ok(parse(&source)?),
        None => Ok(AcceptedFindings::default()),
    }
}

/// Reads the baseline that is staged or, if git does not track one, the one on disk.
pub fn read_staged(project: &Project) -> Result<AcceptedFindings, Failure> {
    match staged_source(project, FILE_NAME) {
        Some(source) => Ok(parse(&source)?),
        None => read(project),
    }
}

/// Returns what the baseline of another commit accepts, which is nothing if it cannot be read.
pub fn read_other(files: &dyn Files, project: &Project) -> AcceptedFindings {
    let path = project.root().join(FILE_NAME);
    let bytes = files.bytes(&path).unwrap_or_default();
    parse(&Source::decode(path, &bytes)).unwrap_or_default()
}

/// The places of which a run has seen every finding, so that an entry there which matches none has been mended.
pub struct BaselineCoverage {
    is_whole_project: bool,
    /// Relative to the project, as the paths of entries are.
    checked: HashSet<PathBuf>,
    unread: HashSet<PathBuf>,
}

impl BaselineCoverage {
    /// Covers all that lies at or below `checked`, except what lies at or below `unread`.
    pub fn new(checked: &[&Path], unread: &[&Path], project: &Project) -> Self {
        Self {
            is_whole_project: checked.iter().any(|path| project.root().starts_with(path)),
            checked: checked.iter().map(|path| project.relative(path).into()).collect(),
            unread: unread.iter().map(|path| project.relative(path).into()).collect(),
        }
    }

    pub fn includes(&self, entry: &Identity) -> bool {
        let path = Path::new(&entry.path);
        let is_checked = (self.is_whole_project && !path.starts_with("..")) || is_below(path, &self.checked);
        is_checked && !is_below(path, &self.unread)
    }
}

fn is_below(path: &Path, places: &HashSet<PathBuf>) -> bool {
    path.ancestors().any(|place| places.contains(place)) || (places.contains(Path::new(".")) && !path.starts_with(".."))
}

/// Records `findings` in place of the entries that the run covered, and keeps the other entries.
pub fn write<'a>(
    project: &Project,
    coverage: &BaselineCoverage,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Result<(), Failure> {
    let source = source(project)?;
    let mut accepted = match source.as_ref().map(parse).transpose() {
        // Writing it anew is how a merge conflict in the file is settled.
        Err(BaselineError::Damaged(_)) if coverage.is_whole_project => AcceptedFindings::default(),
        other => other?.unwrap_or_default(),
    };
    accepted.0.retain(|entry, _| !coverage.includes(entry));
    accepted.0.extend(AcceptedFindings::of(findings, project).0);

    let text = render(&accepted, source.as_ref().map_or("\n", Source::newline));
    if text.len() as u64 > MAX_FILE_BYTES {
        let message = format!(
            "nothing was written: {FILE_NAME} would pass the limit of 16 MiB; in plan-doctor.toml, turn off or \
             ignore the rules with the most findings"
        );
        return Err(Failure::new("baseline_too_large", message).with("path", FILE_NAME));
    }
    let refused = |error| Failure::of_repair(&error, project);
    let mut repair = Repair::default();
    repair.add(match &source {
        Some(source) => Rewrite::replace(project.root(), source, &text).map_err(refused)?,
        None => Rewrite::create(project.root(), project.root().join(FILE_NAME), text),
    });
    repair.apply().map_err(refused)
}

fn source(project: &Project) -> Result<Option<Source>, BaselineError> {
    let path = project.root().join(FILE_NAME);
    // Only its size is limited, so that every baseline that was written can be read.
    match read_bytes(&path) {
        Ok(bytes) => Ok(Some(Source::decode(path, &bytes))),
        Err(ReadError::NotFound) => Ok(None),
        Err(cause) => Err(BaselineError::Unreadable(cause)),
    }
}

fn parse(source: &Source) -> Result<AcceptedFindings, BaselineError> {
    let BaselineHeader { version } = serde_json::from_str(source.text())?;
    if version != VERSION {
        return Err(BaselineError::OtherVersion(version));
    }
    let stored: StoredBaseline = serde_json::from_str(source.text())?;
    let mut accepted = AcceptedFindings::default();
    for entry in stored.findings {
        let identity = Identity {
            path: entry.path,
            rule: entry.rule,
            keys: entry.keys,
        };
        let allowance = Allowance {
            count: entry.count,
            size: entry.size,
            severity: entry.severity.or(Some(Severity::Error)),
        };
        accepted.add(identity, allowance);
    }
    Ok(accepted)
}

/// Writes one entry a line, sorted by path, so that a diff shows exactly what was accepted or fixed.
fn render(accepted: &AcceptedFindings, newline: &str) -> String {
    let mut lines = Vec::new();
    for (identity, allowance) in &accepted.0 {
        lines.push(format!("{newline}    {}", render_entry(identity, allowance)));
    }
    let entries = lines.join(",");
    format!(r#"{{{newline}  "version": {VERSION},{newline}  "findings": [{entries}{newline}  ]{newline}}}{newline}"#)
}

fn render_entry(identity: &Identity, allowance: &Allowance) -> String {
    let pair = |key: &str, value: &str| format!("{}: {}", Value::from(key), Value::from(value));
    let mut fields = vec![pair("path", &identity.path), pair("rule", &identity.rule)];
    if !identity.keys.is_empty() {
        let keys: Vec<String> = identity.keys.iter().map(|(key, value)| pair(key, value)).collect();
        fields.push(format!(r#""keys": {{{}}}"#, keys.join(", ")));
    }
    if let Some(size) = allowance.size {
        fields.push(format!(r#""size": {size}"#));
    }
    // Whoever accepts a remark has not accepted a fault.
    if allowance.severity == Some(Severity::Info) {
        fields.push(pair("severity", "info"));
    }
    fields.push(format!(r#""count": {}"#, allowance.count));
    format!("{{{}}}", fields.join(", "))
}
