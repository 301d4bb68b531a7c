//! The read-only checks of a `.flywheel` or `.ixion` directory.

use std::path::Path;

use serde_json::Value;

use super::findings_file;
use super::plugin::{self, Closed, Plugin};
use super::session::{BrokenPointer, SessionDirectory};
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
enum Shape {
    Any,
    Object(&'static [(&'static str, Shape)]),
    List(&'static Shape),
}

use Shape::{Any, List, Object};

const TASK: Shape = Object(&[
    ("id", Any),
    ("description", Any),
    ("files", Any),
    ("test_scenarios", Any),
]);
const PHASE: Shape = Object(&[
    ("id", Any),
    ("goal", Any),
    ("verification", Any),
    ("files", Any),
    ("tasks", List(&TASK)),
]);
const SPEC: Shape = Object(&[
    ("schema_version", Any),
    ("summary", Any),
    (
        "context",
        Object(&[("key_files", Any), ("patterns", Any), ("constraints", Any)]),
    ),
    ("phases", List(&PHASE)),
    ("success_criteria", Any),
]);
const FINDING: Shape = Object(&[
    ("title", Any),
    ("severity", Any),
    ("location", Any),
    ("failure", Any),
    ("fix", Any),
]);
const FINDINGS: Shape = Object(&[
    ("schema_version", Any),
    ("findings", List(&FINDING)),
    ("open_questions", Any),
]);

/// What `check` reads of a plugin's directory.
pub enum Flywheel {
    Closed(Closed),
    NoSession,
    Broken(BrokenPointer, Plugin),
    Active(Box<SessionFiles>),
}

pub struct SessionFiles {
    directory: SessionDirectory,
    spec: Result<Source, ReadError>,
    findings: Result<Source, ReadError>,
}

impl Flywheel {
    /// `None` if `home` is another program's.
    pub(super) fn read(files: &dyn Files, home: &Path) -> Option<Self> {
        let plugin = Plugin::of(home)?;
        match plugin::is_installed(files, home) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(closed) => return Some(Self::Closed(closed)),
        }
        Some(match SessionDirectory::active(files, home, plugin) {
            Ok(None) => Self::NoSession,
            Err(broken) => Self::Broken(broken, plugin),
            Ok(Some(directory)) => {
                let (spec, findings) = (
                    files.source(&directory.spec()),
                    files.source(&directory.findings_file()),
                );
                Self::Active(Box::new(SessionFiles {
                    directory,
                    spec,
                    findings,
                }))
            }
        })
    }

    pub(super) fn faults(&self) -> Vec<Finding> {
        match self {
            Self::Closed(closed) => vec![Finding::unreadable(&closed.path, &closed.cause)],
            Self::NoSession => Vec::new(),
            Self::Broken(broken, plugin) => {
                let plan = plugin.command("plan");
                let advice =
                    format!("set `session_id` to a directory of plugin/sessions, or run {plan} to start a session");
                let finding = Finding::new(
                    &ACTIVE_SESSION_MISSING,
                    (*broken.location).clone(),
                    &broken.message,
                    advice,
                );
                vec![if broken.is_unread { finding.unchecked() } else { finding }]
            }
            Self::Active(session) => session
                .spec_fault()
                .into_iter()
                .chain(session.review_faults())
                .collect(),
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
                return vec![unreadable(
                    &self.directory.findings_file(),
                    cause,
                    "make it readable, or move it away",
                )];
            }
        };
        let advice = "correct the file";
        let document = match parse(source, advice) {
            Ok(document) => document,
            Err(fault) => return vec![or_review(*fault)],
        };
        let invalid = missing_fields(source, &document, &FINDINGS, advice).map(|fault| {
            match findings_file::unknown_version(&document) {
                Some(version) => of_unknown_version(source, &version),
                None => or_review(fault),
            }
        });
        invalid.into_iter().chain(self.blockers(source, &document)).collect()
    }

    fn blockers(&self, source: &Source, document: &Value) -> Option<Finding> {
        let count = document["findings"]
            .as_array()?
            .iter()
            .filter(|finding| finding["severity"] == "P1")
            .count();
        if count == 0 {
            return None;
        }
        let location = Location::line(source, line_of_first_p1(source).unwrap_or(1));
        let message = format!("the active session's review holds {}", counted(count, "P1 finding"));
        let next = self.directory.plugin.command("plan-consolidation");
        let advice = format!("settle each before you go on; after a review of the plan, {next} merges them into it");
        Some(
            Finding::new(&REVIEW_BLOCKS_PLAN, location, message, advice)
                .with("count", count)
                .of_size(count),
        )
    }
}

fn line_of_first_p1(source: &Source) -> Option<usize> {
    let findings = json::Object::parse(source.text()).ok()?.get("findings")?.items()?;
    let mut severities = findings
        .into_iter()
        .filter_map(|finding| finding.object()?.get("severity"));
    let first = severities.find(|severity| severity.is_text("P1"))?;
    Some(source.line_of(first.range_in(source.text()).start))
}

/// `fault` follows the file's name.
fn invalid(location: Location, fault: &str, advice: &str) -> Finding {
    let message = format!("{} {fault}", location.path.file_name().unwrap_or_default().display());
    Finding::new(&SESSION_FILE_INVALID, location, message, advice)
}

fn unreadable(path: &Path, cause: &ReadError, advice: &str) -> Finding {
    let message = format!(
        "cannot read {}: {cause}",
        path.file_name().unwrap_or_default().display()
    );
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

/// It has a size, so that accepting one missing field does not accept the next.
fn missing_fields(source: &Source, document: &Value, shape: &Shape, advice: &str) -> Option<Finding> {
    let mut missing = Missing::default();
    shape.collect_missing(document, "", &mut missing);
    let more = if missing.count > FIELDS_NAMED { " and more" } else { "" };
    let fault = format!("lacks the required {}{more}", missing.named.join(", "));
    (missing.count > 0).then(|| invalid(Location::line(source, 1), &fault, advice).of_size(missing.count))
}

#[derive(Default)]
struct Missing {
    named: Vec<String>,
    count: usize,
}

impl Missing {
    fn push(&mut self, field: String) {
        self.count += 1;
        if self.count <= FIELDS_NAMED {
            self.named.push(field);
        }
    }
}

impl Shape {
    fn collect_missing(&self, value: &Value, path: &str, missing: &mut Missing) {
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
