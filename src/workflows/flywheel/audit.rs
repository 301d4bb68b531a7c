//! Checks the active session of a `.flywheel` or `.ixion` directory.

use std::path::Path;

use serde_json::Value;

use super::plugin::{self, Plugin, UnreadableHome};
use super::session::{BrokenPointer, SessionDirectory, unknown_version};
use crate::disk::{Files, ReadError, Source};
use crate::report::text::counted;
use crate::report::{Finding, Location, OwnCommand, Rule, Severity};
use crate::text::json;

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

pub static REVIEW_BLOCKS_PLAN: Rule = Rule {
    id: "review_blocks_plan",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "The active Flywheel session's review holds P1 findings.",
    why: "A P1 blocks the plan until it is settled, and Flywheel deletes review.findings.json once its findings are \
          merged. `count` says how many are waiting. They are a model's opinion, so they do not fail `check`.",
    bad: "review.findings.json: {\"title\": \"Ids are reused\", \"severity\": \"P1\", ...}",
    good: "spec.json, with the fix merged in    (and no review.findings.json)",
};

const FIELDS_NAMED: usize = 5;

/// What a schema requires of a value, as far as presence goes.
enum RequiredShape {
    Any,
    Object(&'static [(&'static str, RequiredShape)]),
    List(&'static RequiredShape),
}

use RequiredShape::{Any, List, Object};

const TASK: RequiredShape = Object(&[
    ("id", Any),
    ("description", Any),
    ("files", Any),
    ("test_scenarios", Any),
]);
const PHASE: RequiredShape = Object(&[
    ("id", Any),
    ("goal", Any),
    ("verification", Any),
    ("files", Any),
    ("tasks", List(&TASK)),
]);
const SPEC: RequiredShape = Object(&[
    ("schema_version", Any),
    ("summary", Any),
    (
        "context",
        Object(&[("key_files", Any), ("patterns", Any), ("constraints", Any)]),
    ),
    ("phases", List(&PHASE)),
    ("success_criteria", Any),
]);
const FINDING: RequiredShape = Object(&[
    ("title", Any),
    ("severity", Any),
    ("location", Any),
    ("failure", Any),
    ("fix", Any),
]);
const FINDINGS: RequiredShape = Object(&[
    ("schema_version", Any),
    ("findings", List(&FINDING)),
    ("open_questions", Any),
]);

/// What `check` reads of a plugin's directory.
pub enum Flywheel {
    Unreadable(UnreadableHome),
    NoSession,
    Broken(BrokenPointer, Plugin),
    Active(Box<SessionFiles>),
}

/// The files of the active session, as they were read.
pub struct SessionFiles {
    directory: SessionDirectory,
    spec: Result<Source, ReadError>,
    findings: Result<Source, ReadError>,
}

impl Flywheel {
    /// Returns `None` if `home` is another program's.
    pub(super) fn read(files: &dyn Files, home: &Path) -> Option<Self> {
        let plugin = Plugin::from_home(home)?;
        match plugin::is_installed(files, home) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(home_error) => return Some(Self::Unreadable(home_error)),
        }
        Some(match SessionDirectory::active(files, home, plugin) {
            Ok(None) => Self::NoSession,
            Err(broken) => Self::Broken(broken, plugin),
            Ok(Some(directory)) => Self::Active(Box::new(SessionFiles {
                spec: files.source(&directory.spec()),
                findings: files.source(&directory.findings_file()),
                directory,
            })),
        })
    }

    pub(super) fn faults(&self) -> Vec<Finding> {
        match self {
            Self::Unreadable(home_error) => vec![Finding::unreadable(&home_error.path, &home_error.cause)],
            Self::NoSession => Vec::new(),
            Self::Broken(broken, plugin) => {
                let plan = plugin.command("plan");
                let advice =
                    format!("set `session_id` to a directory of plugin/sessions, or run {plan} to start a session");
                let location = (*broken.location).clone();
                let finding = Finding::new(&ACTIVE_SESSION_MISSING, location, &broken.message, advice);
                vec![if broken.is_unread { finding.unchecked() } else { finding }]
            }
            Self::Active(session) => {
                let mut findings = Vec::from_iter(session.spec_fault());
                findings.extend(session.review_faults());
                findings
            }
        }
    }
}

impl SessionFiles {
    fn spec_fault(&self) -> Option<Finding> {
        let plan = self.directory.plugin.command("plan");
        let advice = format!("correct or restore the file, or run {plan} to write it again");
        match &self.spec {
            Ok(source) => match parse(source, &advice) {
                Ok(document) => missing_fields(source, &document, &SPEC, &advice),
                Err(fault) => Some(*fault),
            },
            Err(cause) => Some(unreadable(&self.directory.spec(), cause, &advice)),
        }
    }

    fn review_faults(&self) -> Vec<Finding> {
        let or_review = |fault: Finding| fault.mentioning(", or run ", OwnCommand::Review, " to write it again");
        let source = match &self.findings {
            Ok(source) => source,
            Err(ReadError::NotFound) => return Vec::new(),
            Err(cause) => {
                let advice = "make it readable, or move it away";
                return vec![unreadable(&self.directory.findings_file(), cause, advice)];
            }
        };
        let advice = "correct the file";
        let document = match parse(source, advice) {
            Ok(document) => document,
            Err(fault) => return vec![or_review(*fault)],
        };
        let mut findings = Vec::new();
        if let Some(fault) = missing_fields(source, &document, &FINDINGS, advice) {
            findings.push(match unknown_version(&document) {
                Some(version) => of_unknown_version(source, &version),
                None => or_review(fault),
            });
        }
        findings.extend(self.blockers(source, &document));
        findings
    }

    /// Reports how many P1 findings the findings file holds, if it holds any.
    fn blockers(&self, source: &Source, document: &Value) -> Option<Finding> {
        let findings = document["findings"].as_array()?;
        let count = findings.iter().filter(|finding| finding["severity"] == "P1").count();
        if count == 0 {
            return None;
        }
        let location = Location::line(source, line_of_first_p1(source).unwrap_or(1));
        let message = format!("the active session's review holds {}", counted(count, "P1 finding"));
        let next = self.directory.plugin.command("plan-consolidation");
        let advice = format!("settle each before you go on; after a review of the plan, {next} merges them into it");
        let finding = Finding::new(&REVIEW_BLOCKS_PLAN, location, message, advice);
        Some(finding.with("count", count).of_size(count))
    }
}

fn line_of_first_p1(source: &Source) -> Option<usize> {
    let findings = json::Object::parse(source.text()).ok()?.get("findings")?.items()?;
    let objects = findings.into_iter().filter_map(|finding| finding.object());
    let mut severities = objects.filter_map(|finding| finding.get("severity"));
    let first = severities.find(|severity| severity.is_text("P1"))?;
    Some(source.line_of(first.range_in(source.text()).start))
}

/// Reports a fault in a session's file. `fault` follows the file's name in the message.
fn invalid(location: Location, fault: &str, advice: &str) -> Finding {
    let message = format!("{} {fault}", location.path.file_name().unwrap_or_default().display());
    Finding::new(&SESSION_FILE_INVALID, location, message, advice)
}

fn unreadable(path: &Path, cause: &ReadError, advice: &str) -> Finding {
    let name = path.file_name().unwrap_or_default().display();
    let message = format!("cannot read {name}: {cause}");
    Finding::new(&SESSION_FILE_INVALID, Location::path(path), message, advice).unchecked()
}

fn of_unknown_version(source: &Source, version: &str) -> Finding {
    let fault = format!("has `schema_version` {version}, which this release cannot check");
    invalid(Location::line(source, 1), &fault, "upgrade plan-doctor").unchecked()
}

fn parse(source: &Source, advice: &str) -> Result<Value, Box<Finding>> {
    serde_json::from_str(source.text()).map_err(|error| {
        let fault = format!("is not valid JSON: {error}");
        Box::new(invalid(Location::line(source, error.line()), &fault, advice).unchecked())
    })
}

/// Reports the fields that `document` lacks. The finding has a size, so that accepting one does not accept the next.
fn missing_fields(source: &Source, document: &Value, shape: &RequiredShape, advice: &str) -> Option<Finding> {
    let mut missing = Vec::new();
    shape.collect_missing(document, "", &mut missing);
    let count = missing.len();
    if count == 0 {
        return None;
    }
    missing.truncate(FIELDS_NAMED);
    let more = if count > FIELDS_NAMED { " and more" } else { "" };
    let fault = format!("lacks the required {}{more}", missing.join(", "));
    Some(invalid(Location::line(source, 1), &fault, advice).of_size(count))
}

impl RequiredShape {
    fn collect_missing(&self, value: &Value, path: &str, missing: &mut Vec<String>) {
        match (self, value) {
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
