//! The read-only checks of a `.flywheel` directory.

use std::path::Path;

use serde_json::Value;

use super::session::{BrokenPointer, SessionDirectory};
use crate::disk::{Files, ReadError, Source};
use crate::report::{Finding, Location, Rule, Severity};

pub static ACTIVE_SESSION_MISSING: Rule = Rule {
    id: "active_session_missing",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "Flywheel's active.json leads to no session.",
    why: "Every Flywheel command starts from the session that .flywheel/plugin/active.json names. When the file does \
          not parse, has no plain `session_id`, or names a directory that is gone, they all stop. A project with no \
          active.json has no active session, which is no fault.",
    bad: "active.json: {\"schema_version\": 1, \"session_id\": \"notes-2026-04-23\"}\nsessions/notes-2026-04-24/",
    good: "active.json: {\"schema_version\": 1, \"session_id\": \"notes-2026-04-24\"}\nsessions/notes-2026-04-24/",
};

pub static SESSION_FILE_INVALID: Rule = Rule {
    id: "session_file_invalid",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "The active Flywheel session's spec or findings file is unreadable or lacks a required field.",
    why: "Flywheel's next step reads spec.json, and review.findings.json if there is one, and relies on the fields \
          that its schemas require. A file gives one finding, which names the first few fields that are missing. \
          Sessions other than the active one are not checked.",
    bad: "review.findings.json: {\"schema_version\": 1, \"findings\": []}",
    good: "review.findings.json: {\"schema_version\": 1, \"findings\": [], \"open_questions\": []}",
};

const FIELDS_NAMED: usize = 5;

/// What a schema requires of a value, as far as presence goes.
enum Shape {
    Any,
    Object(&'static [(&'static str, Shape)]),
    List(&'static Shape),
}

use Shape::{Any, List, Object};

const TASK: Shape = Object(&[("id", Any), ("description", Any), ("files", Any), ("test_scenarios", Any)]);
const PHASE: Shape =
    Object(&[("id", Any), ("goal", Any), ("verification", Any), ("files", Any), ("tasks", List(&TASK))]);
const SPEC: Shape = Object(&[
    ("schema_version", Any),
    ("summary", Any),
    ("context", Object(&[("key_files", Any), ("patterns", Any), ("constraints", Any)])),
    ("phases", List(&PHASE)),
    ("success_criteria", Any),
]);
const FINDING: Shape = Object(&[("title", Any), ("severity", Any), ("location", Any), ("failure", Any), ("fix", Any)]);
const FINDINGS: Shape = Object(&[("schema_version", Any), ("findings", List(&FINDING)), ("open_questions", Any)]);

/// What `check` reads of a `.flywheel` directory.
pub enum Flywheel {
    NoSession,
    Broken(BrokenPointer),
    Active(Box<SessionFiles>),
}

pub struct SessionFiles {
    directory: SessionDirectory,
    spec: Result<Source, ReadError>,
    findings: Result<Source, ReadError>,
}

impl Flywheel {
    pub(super) fn read(files: &dyn Files, flywheel: &Path) -> Self {
        match SessionDirectory::active(files, flywheel) {
            Ok(None) => Self::NoSession,
            Err(broken) => Self::Broken(broken),
            Ok(Some(directory)) => {
                let (spec, findings) = (files.source(&directory.spec()), files.source(&directory.findings_file()));
                Self::Active(Box::new(SessionFiles { directory, spec, findings }))
            }
        }
    }

    pub(super) fn faults(&self) -> Vec<Finding> {
        match self {
            Self::NoSession => Vec::new(),
            Self::Broken(broken) => {
                let advice = "set `session_id` to a directory of plugin/sessions, or run /plan to start a session";
                vec![Finding::new(&ACTIVE_SESSION_MISSING, broken.location.clone(), &broken.message, advice)]
            }
            Self::Active(session) => session.faults(),
        }
    }
}

impl SessionFiles {
    fn faults(&self) -> Vec<Finding> {
        let advice = "correct or restore the file, or run /plan to write it again";
        let mut faults = Vec::from_iter(check(&self.directory.spec(), &self.spec, &SPEC, advice));
        if !matches!(self.findings, Err(ReadError::NotFound)) {
            let advice = "correct the file, or run `plan-doctor review` to write it again";
            let fault = check(&self.directory.findings_file(), &self.findings, &FINDINGS, advice);
            faults.extend(fault.map(|fault| fault.names_command("plan-doctor review")));
        }
        faults
    }
}

fn check(path: &Path, read: &Result<Source, ReadError>, shape: &Shape, advice: &str) -> Option<Finding> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let invalid = |location, message: String| Some(Finding::new(&SESSION_FILE_INVALID, location, message, advice));
    let source = match read {
        Ok(source) => source,
        Err(cause) => {
            return invalid(Location::path(path), format!("cannot read {name}: {cause}")).map(Finding::unchecked);
        }
    };
    let document = match serde_json::from_str(source.text()) {
        Ok(document) => document,
        Err(error) => {
            return invalid(Location::line(source, error.line()), format!("{name} is not valid JSON: {error}"));
        }
    };
    let mut missing = Vec::new();
    shape.collect_missing(&document, "", &mut missing);
    if missing.is_empty() {
        return None;
    }
    let more = if missing.len() > FIELDS_NAMED { " and more" } else { "" };
    missing.truncate(FIELDS_NAMED);
    invalid(Location::line(source, 1), format!("{name} lacks the required {}{more}", missing.join(", ")))
}

impl Shape {
    fn collect_missing(&self, value: &Value, path: &str, missing: &mut Vec<String>) {
        match (self, value) {
            _ if missing.len() > FIELDS_NAMED => {}
            (_, Value::Null) if !path.is_empty() => missing.push(format!("`{path}`")),
            (Any, _) => {}
            (Object(fields), _) => {
                let dot = if path.is_empty() { "" } else { "." };
                for (key, shape) in *fields {
                    shape.collect_missing(&value[key], &format!("{path}{dot}{key}"), missing);
                }
            }
            (List(shape), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    shape.collect_missing(item, &format!("{path}[{index}]"), missing);
                }
            }
            (List(_), _) => missing.push(format!("list `{path}`")),
        }
    }
}
