//! Holds the rules that need no base: on specs that were merged badly, and on deltas that cannot be merged.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::load::OpenSpec;
use super::requirements::{DeltaOperation, SpecFile, TitleLine};
use crate::report::text::{listed, shortened};
use crate::report::{
    CappedFindings, Finding, List, MOST_PER_TARGET, REQUIREMENT_ID_DUPLICATE, Rule, Severity, counts_only,
};

pub static SPEC_IS_DELTA: Rule = Rule {
    id: "spec_is_delta",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A spec has the headings of a delta, so a change was copied there and not merged.",
    why: "OpenSpec reads no requirement under such a heading, and refuses to archive another change into that spec. \
          If the delta was written over the spec, the requirements that were there are left only in git's history.",
    bad: "specs/loans/spec.md:  ## ADDED Requirements",
    good: "specs/loans/spec.md:  ## Requirements",
};

pub static DELTA_TARGET_MISSING: Rule = Rule {
    id: "delta_target_missing",
    severity: Severity::Warning,
    naming_keys: &["target"],
    summary: "A live change modifies or renames a requirement that its spec does not have.",
    why: "OpenSpec will refuse to archive the change, and an agent may then move it without merging it. It is fine if \
          a live change adds that title to the spec or renames to it, or if the rename is already made. Titles are \
          compared by their letters and digits.",
    bad: "## MODIFIED Requirements\n### Requirement: Charge a fine    (not in the spec)",
    good: "## ADDED Requirements\n### Requirement: Charge a fine",
};

static REPEATED_TITLES: List = List {
    key: "id",
    plural: "ids",
    words: |_, titles| {
        let message = format!("the requirements {} are each declared more than once", quoted(titles));
        let advice = "join the copies of each into one, or give them titles of their own";
        (message, advice.to_owned())
    },
};

static MISSING_TARGETS: List = List {
    key: "target",
    plural: "targets",
    words: |_, titles| {
        let message = format!("this delta changes {}, but its spec has none of them", quoted(titles));
        let advice = "use the titles that the spec has, or move the new requirements under `## ADDED Requirements`";
        (message, advice.to_owned())
    },
};

/// Lists requirements' titles for a message.
pub fn quoted(titles: &[impl AsRef<str>]) -> String {
    let mut names = Vec::new();
    for title in titles {
        names.push(format!("\"{}\"", shortened(title.as_ref())));
    }
    listed(&names)
}

/// Adds the findings of one file to those of its target.
pub fn add_capped(findings: &mut Vec<Finding>, of_file: Vec<Finding>) {
    if findings.len() < MOST_PER_TARGET {
        findings.extend(of_file);
    } else {
        findings.extend(counts_only(of_file));
    }
}

pub fn check(model: &OpenSpec) -> Vec<Finding> {
    let mut findings = model.file_findings.clone();
    for spec in model.specs.values() {
        add_capped(&mut findings, check_spec(spec));
    }
    let unread = UnreadPaths::new(&model.file_findings);
    let known = known_titles(model);
    for change in &model.changes {
        for (capability, delta) in &change.deltas {
            if !unread.covers(&model.specs_directory.join(capability)) {
                let is_known = |line: &TitleLine| known.contains(&(capability.as_str(), line.key.as_str()));
                let spec = model.specs.get(capability);
                add_capped(&mut findings, missing_targets(capability, delta, spec, is_known));
            }
        }
    }
    findings
}

/// The files and directories that could not be read. Nothing can be said to be missing from them.
pub struct UnreadPaths(HashSet<PathBuf>);

impl UnreadPaths {
    pub fn new(file_findings: &[Finding]) -> Self {
        let mut paths = HashSet::new();
        for finding in file_findings.iter().filter(|finding| finding.is_unchecked) {
            let path = &finding.location.path;
            let is_spec = path
                .file_name()
                .is_some_and(|name| name.eq_ignore_ascii_case("spec.md"));
            paths.insert(if is_spec { path.with_file_name("") } else { path.clone() });
        }
        Self(paths)
    }

    /// Returns whether the spec.md in this directory may be among them.
    pub fn covers(&self, directory: &Path) -> bool {
        !self.0.is_empty() && directory.ancestors().any(|path| self.0.contains(path))
    }
}

pub fn check_spec(spec: &SpecFile) -> Vec<Finding> {
    let mut findings = CappedFindings::default();
    if let Some(heading) = &spec.delta_heading {
        let message = "this spec has a delta's heading, so a change was copied here and not merged";
        let advice = "put its requirements under one `## Requirements`, with any that git's history shows it replaced";
        findings.push(Finding::new(&SPEC_IS_DELTA, heading.clone(), message, advice));
    }
    let mut by_title: HashMap<&str, Vec<&TitleLine>> = HashMap::new();
    for line in spec.declared() {
        by_title.entry(&line.key).or_default().push(line);
    }
    for line in spec.declared() {
        if let Some(copies) = by_title.remove(line.key.as_str())
            && let [first, later, ..] = copies[..]
        {
            let message = format!(
                "the requirement {} is declared more than once",
                quoted(&[first.title()])
            );
            let advice = "join the copies into one, or give this one a title of its own";
            let finding = Finding::new(&REQUIREMENT_ID_DUPLICATE, spec.locate(later), message, advice)
                .related(spec.locate(first), "it is first declared here")
                .of_size(copies.len());
            findings.push(finding.member_of(&REPEATED_TITLES, &spec.path, first.title()));
        }
    }
    findings.into_vec()
}

/// Pairs each capability with the titles that its spec has, or will have once some live change is archived.
fn known_titles(model: &OpenSpec) -> HashSet<(&str, &str)> {
    let mut known = HashSet::new();
    for (capability, spec) in &model.specs {
        known.extend(spec.keys().map(|key| (capability.as_str(), key)));
    }
    for (capability, delta) in model.changes.iter().flat_map(|change| &change.deltas) {
        for line in &delta.requirements {
            if matches!(line.operation, Some(DeltaOperation::Added | DeltaOperation::RenamedTo)) {
                known.insert((capability, &line.key));
            }
        }
    }
    known
}

pub fn missing_targets(
    capability: &str,
    delta: &SpecFile,
    spec: Option<&SpecFile>,
    is_known: impl Fn(&TitleLine) -> bool,
) -> Vec<Finding> {
    let mut findings = CappedFindings::default();
    let mut in_spec: Option<HashSet<&str>> = None;
    let mut reported = HashSet::new();
    for (index, line) in delta.requirements.iter().enumerate() {
        // A heading under RENAMED may as well show the new title.
        let is_renamed = line.does(DeltaOperation::RenamedFrom) && !line.is_heading;
        if !(is_renamed || line.does(DeltaOperation::Modified)) || is_known(line) {
            continue;
        }
        if is_renamed
            && let Some(spec) = spec
            && let Some(next) = delta.requirements.get(index + 1)
            && next.does(DeltaOperation::RenamedTo)
            && in_spec
                .get_or_insert_with(|| spec.keys().collect())
                .contains(&*next.key)
        {
            continue;
        }
        if !reported.insert(&line.key) {
            continue;
        }
        let verb = if is_renamed { "renames" } else { "modifies" };
        let contradiction = match spec {
            Some(_) => format!("the spec `{capability}` has no such requirement"),
            None => format!("there is no spec `{capability}`"),
        };
        let message = format!("this delta {verb} {}, but {contradiction}", quoted(&[line.title()]));
        let advice = "use the title that the spec has or, if the requirement is new, put it under \
                      `## ADDED Requirements`";
        let finding = Finding::new(&DELTA_TARGET_MISSING, delta.locate(line), message, advice);
        findings.push(finding.member_of(&MISSING_TARGETS, &delta.path, line.title()));
    }
    findings.into_vec()
}
