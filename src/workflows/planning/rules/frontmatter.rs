//! The check `frontmatter_validity`: the frontmatter that the workflow acts on can be read.

use super::dependencies;
use crate::disk::Source;
use crate::repair::{Edit, edited};
use crate::report::text::shortened;
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::frontmatter::{Flaw, quoting};
use crate::workflows::planning::model::{Phase, PhaseDocument, PlanningTree, Profile};

pub static FRONTMATTER_MISSING: Rule = Rule {
    id: "frontmatter_missing",
    severity: Severity::Warning,
    naming_keys: &["file"],
    summary: "A plan that is still to run has no frontmatter.",
    why: "The other plans of its phase run in waves, and this one has no place among them. In strict mode every plan \
          and summary needs a block, and this is an error.",
    bad: "# Read QIF files",
    good: "---\nwave: 2\ndepends_on: [02-01]\n---\n# Read QIF files",
};

pub static FRONTMATTER_MALFORMED: Rule = Rule {
    id: "frontmatter_malformed",
    severity: Severity::Warning,
    naming_keys: &["file"],
    summary: "A plan's frontmatter is broken.",
    why: "The block never closes, or holds a line that is no key, item or comment, so the workflow may misread the \
          plan's wave and dependencies. Unquoted prose does no harm, since the workflows read line by line. It is \
          info for a plan that has run, in a done phase. In strict \
          mode any invalid YAML in a plan or summary is an error, and `fix` quotes the prose that causes it.",
    bad: "---\nwave: 1\n</must_haves>\n---",
    good: "---\nwave: 1\n---",
};

pub static FRONTMATTER_FIELD_MISSING: Rule = Rule {
    id: "frontmatter_field_missing",
    severity: Severity::Warning,
    naming_keys: &["file", "field"],
    summary: "A plan that is still to run has no `wave`, though others in its phase do.",
    why: "It may then run before the plans that it builds on. In strict mode every plan and summary needs `title` and \
          `status` instead, and this is an error.",
    bad: "---\nplan: 02\n---",
    good: "---\nplan: 02\nwave: 2\n---",
};

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let mut findings = Vec::new();
    for phase in tree.live() {
        for plan in &phase.pairing.plans {
            let document = &plan.file.document;
            if document.conflict.is_none() && document.is_broken() {
                let severity = if plan.has_summary && phase.is_done() {
                    Severity::Info
                } else {
                    Severity::Warning
                };
                findings.extend(malformed(document, &tree.profile).map(|finding| finding.severity(severity)));
            }
        }
        if phase.is_open() {
            findings.extend(without_wave(phase));
            findings.extend(dependencies::check(tree, phase));
        }
    }
    findings
}

fn without_wave(phase: &Phase) -> Vec<Finding> {
    let plans = phase.pairing.plans.iter();
    let waves = plans.filter_map(|plan| plan.file.document.frontmatter().count("wave"));
    let Some(last_wave) = waves.map(|wave| wave.value).max() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for plan in phase.pairing.unsummarised() {
        let document = &plan.document;
        let Some(source) = &document.head else { continue };
        if document.conflict.is_some() || document.frontmatter().scalar("wave").is_some() {
            continue;
        }
        match document.flaw() {
            Some(Flaw::Absent) => findings.push(missing(document, source, "`wave` and `depends_on`")),
            Some(flaw) if flaw.is_breakage() => {}
            _ => findings.push(missing_field(document, source, "wave", &(last_wave + 1).to_string())),
        }
    }
    findings
}

pub fn missing(document: &PhaseDocument, source: &Source, fields: &str) -> Finding {
    let advice = format!("start the file with a block between `---` lines that gives {fields}");
    let location = Location::line(source, 1);
    let message = format!("{} has no frontmatter", document.name);
    Finding::new(&FRONTMATTER_MISSING, location, message, advice).with("file", &*document.name)
}

pub fn missing_field(document: &PhaseDocument, source: &Source, field: &str, value: &str) -> Finding {
    let message = format!("the frontmatter of {} lacks `{field}`", document.name);
    let location = Location::line(source, 1);
    let advice = format!("add `{field}: {value}`");
    Finding::new(&FRONTMATTER_FIELD_MISSING, location, message, advice)
        .with("file", &*document.name)
        .with("field", field)
}

pub fn malformed(document: &PhaseDocument, profile: &Profile) -> Option<Finding> {
    let source = document.head.as_ref()?;
    let flaw = document.flaw()?;
    let edits = quoting::edits(source.text(), document.frontmatter().yaml.clone());
    let mut location = Location::line(source, 1);
    let (fault, advice) = match flaw {
        Flaw::Absent => return None,
        Flaw::Unclosed => ("never closes".to_owned(), "add a `---` line after its last key"),
        Flaw::OverLimit(limit) => {
            let advice = "keep the block to plain keys and lists, and move the rest to the body";
            ((*limit).to_owned(), advice)
        }
        Flaw::NotMapping => ("has no keys".to_owned(), "write it as `key: value` lines"),
        Flaw::Invalid { stray: Some(stray), .. } if !profile.is_strict() => {
            location = Location::span(source, stray.clone());
            let advice = "take the line out, or move it below the closing `---`";
            ("has a line that is not YAML".to_owned(), advice)
        }
        Flaw::Invalid { error, .. } => {
            location = Location::span(source, error.span.clone());
            let fault = format!("is not valid YAML: {}", shortened(&error.value));
            (fault, "correct the YAML between the `---` lines")
        }
    };
    let edits = edits.unwrap_or_default();
    let message = format!("the frontmatter of {} {fault}", document.name);
    let advice = quoting_advice(source, &edits).unwrap_or(advice.to_owned());
    let finding = Finding::new(&FRONTMATTER_MALFORMED, location, message, advice).with("file", &*document.name);
    Some(finding.repaired_by(profile.fix_command(), source, edits))
}

/// Returns the first faulty line as it should be written.
fn quoting_advice(source: &Source, edits: &[Edit]) -> Option<String> {
    let line = source.line(source.line_of(edits.first()?.range.start))?;
    let (on_line, later) = edits.split_at(edits.partition_point(|edit| edit.range.start < line.end()));
    let corrected = edited(&source.text()[..line.range().end], on_line.to_vec())?;
    let mut advice = format!("write line {} as `{}`", line.number, corrected[line.start..].trim());
    if !later.is_empty() {
        advice += &format!(" (and {} more like it)", later.len());
    }
    Some(advice)
}
