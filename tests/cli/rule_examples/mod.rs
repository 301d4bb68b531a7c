//! Runs the examples that `explain` shows: the bad one must give its rule, and the good one must not.
//!
//! An example is a fragment, so `projects.txt` has a small project to lay it into. Each line of an example is one of:
//!
//! - `NAME:  text`, which is text of the file with that name, and goes on in the indented lines below;
//! - a path alone, which is a file or directory that exists;
//! - any other text, which belongs to the project's file that holds `<example>`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::case::Case;
use crate::support::{Sandbox, repository};

const PLACEHOLDER: &str = "<example>\n";

/// The rules whose examples describe files instead of showing them.
const CANNOT_RUN: &[&str] = &[
    // These describe two commits, or a file that git never had.
    "archive_resurrected",
    "change_not_merged",
    "claimed_file_missing",
    "number_taken_on_base",
    "progress_regressed",
    "requirement_dropped",
    "work_vanished",
    // These say in words what a file holds.
    "document_empty",
    "file_unreadable",
    "review_blocks_plan",
    "roadmap_overwritten",
    "state_phase_stale",
    "state_progress_wrong",
    "stuck_low_confidence_archive",
    "target_failed",
    "unused_ignore",
    // Only a model can tell these two apart.
    "review_finding",
];

static REMARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" {4}\(.*\)$").unwrap());
static NAMED_TEXT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\S+\.(?:md|json|yaml)):? +").unwrap());
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[\w./-]+(/|\.\w+)$").unwrap());

#[test]
fn each_bad_example_gives_its_rule_and_no_good_example_does() {
    let mut projects = Vec::new();
    let path = repository().join("tests/cli/rule_examples/projects.txt");
    for text in fs::read_to_string(&path).unwrap().split("\n====\n") {
        projects.push(Case::parse(&path, text));
    }
    let mut failures = Vec::new();
    for rule in Sandbox::new().json("explain").report()["rules"].as_array().unwrap() {
        let id = rule["id"].as_str().unwrap();
        let project = projects
            .iter()
            .find(|project| header_values(project, "rule").contains(&id));
        assert_ne!(
            project.is_some(),
            CANNOT_RUN.contains(&id),
            "{id} must be in either projects.txt or CANNOT_RUN"
        );
        let Some(project) = project else { continue };
        for kind in ["bad", "good"] {
            let run = lay_example(project, rule[kind].as_str().unwrap()).json(&project.steps[0].arguments);
            if run.report()["findings"].is_null() {
                failures.push(format!(
                    "the {kind} example of {id} cannot be checked: {}",
                    run.report()
                ));
            } else if run.rules().contains(&id.to_owned()) != (kind == "bad") {
                failures.push(format!("the {kind} example of {id} gives {:?}", run.rules()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn header_values<'a>(project: &'a Case, verb: &str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for line in &project.steps[0].expectations {
        if line.verb == verb {
            values.extend(line.argument.split_whitespace());
        }
    }
    values
}

fn lay_example(project: &Case, example: &str) -> Sandbox {
    let sandbox = project.lay();
    let folder = header_values(project, "folder").concat();
    let mut files = BTreeMap::new();
    for (path, bytes) in sandbox.snapshot() {
        if let Some(bytes) = bytes {
            files.insert(path, String::from_utf8(bytes).unwrap());
        }
    }
    for (name, text) in split_into_files(example) {
        if name.ends_with('/') {
            sandbox.mkdir(&format!("{folder}{name}"));
            continue;
        }
        let existing = if name.is_empty() {
            files.iter().find(|(_, content)| content.contains(PLACEHOLDER))
        } else {
            files.iter().find(|(path, _)| Path::new(path).ends_with(&name))
        };
        let path = existing.map_or(format!("{folder}{name}"), |(path, _)| path.clone());
        let content = files.entry(path).or_default();
        insert(content, &text);
    }
    for (path, content) in files {
        let content = content.replace(PLACEHOLDER, "");
        sandbox.write(&path, with_table_headers(&content, &header_values(project, "columns")));
    }
    sandbox
}

/// Puts the text at the placeholder, indented as that is, or else at the end.
fn insert(content: &mut String, text: &str) {
    if let Some((before, _)) = content.split_once(PLACEHOLDER) {
        let indent = &before[before.trim_end_matches(' ').len()..];
        let indented = text.replace('\n', &format!("\n{indent}"));
        *content = content.replace(PLACEHOLDER, &indented);
    } else {
        *content += text;
    }
    // Many rules treat an empty file as an absent one.
    if content.is_empty() {
        *content += "Notes.\n";
    }
}

/// Examples show a table's rows without its header.
fn with_table_headers(content: &str, columns: &[&str]) -> String {
    let mut result = String::new();
    let mut is_in_table = false;
    for line in content.lines() {
        if line.starts_with('|') && !is_in_table && !columns.is_empty() {
            result += &format!("\n| {} |\n|{}\n", columns.join(" | "), "---|".repeat(columns.len()));
        }
        is_in_table = line.starts_with('|');
        result += &format!("{line}\n");
    }
    result
}

/// Returns the text that the example gives for each name. Text that names no file is under the empty name.
fn split_into_files(example: &str) -> BTreeMap<String, String> {
    let mut files = BTreeMap::<String, String>::new();
    let mut name = String::new();
    let mut indent = " ".repeat(example.len() - example.trim_start().len());
    for line in example.lines() {
        let line = REMARK.replace(line, "");
        if PATH.is_match(&line) {
            files.entry(line.into_owned()).or_default();
            continue;
        }
        if let Some(start) = NAMED_TEXT.captures(&line) {
            name = start[1].to_owned();
            indent = " ".repeat(start[0].len());
        } else if !line.starts_with(&indent) {
            name.clear();
            indent.clear();
        }
        *files.entry(name.clone()).or_default() += &format!("{}\n", &line[indent.len()..]);
    }
    files
}
