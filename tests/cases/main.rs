//! Runs each `.case` file below this folder as a test of its own. README.md describes the format.

#[expect(dead_code, reason = "the tests in tests/cli use the rest")]
#[path = "../cli/support/mod.rs"]
mod support;

use std::cmp::Reverse;
use std::path::Path;

use serde_json::Value;

use support::case::{Case, Expectation, Step};
use support::{Run, Sandbox, Snapshot};

datatest_stable::harness! {
    { test = case, root = "tests/cases", pattern = r"\.case$" },
}

fn case(path: &Path, text: String) -> datatest_stable::Result<()> {
    let case = Case::parse(path, &text);
    if !cfg!(unix) && case.steps.iter().any(needs_unix) {
        return Ok(());
    }
    let sandbox = case.lay();
    let original_files = sandbox.snapshot();
    for step in &case.steps {
        check_step(step, &sandbox, &original_files);
    }
    Ok(())
}

/// The cases of `review`, and the commands that cases give to flags such as `--inventory-cmd`, are written for `sh`.
fn needs_unix(step: &Step) -> bool {
    step.arguments.starts_with("review") || step.arguments.contains("-cmd")
}

fn check_step(step: &Step, sandbox: &Sandbox, original_files: &Snapshot) {
    let run = sandbox.json(&step.arguments);
    let report = run.report();
    let unmatched_findings = items(&report["findings"]).to_vec();
    let mut outcome = Outcome {
        run,
        report,
        sandbox,
        original_files,
        unmatched_findings,
    };

    // The most specific expectation takes its finding first, and `only` sees what is left.
    let mut expectations: Vec<&Expectation> = step.expectations.iter().collect();
    expectations.sort_by_key(|line| (line.verb == "only", Reverse(line.argument.matches('=').count())));
    let mut unmet = String::new();
    for Expectation { verb, argument } in expectations {
        if !outcome.meets(verb, argument) {
            unmet += &format!("unmet: {verb}: {argument}\n");
        }
    }
    assert!(
        unmet.is_empty(),
        "run: {}\n{unmet}exit {}: {}",
        step.arguments,
        outcome.run.code,
        outcome.report
    );
}

/// What one step printed, and the files that it left.
struct Outcome<'a> {
    run: Run,
    report: Value,
    sandbox: &'a Sandbox,
    /// The files before the first step.
    original_files: &'a Snapshot,
    /// The findings that no `finding:` line has matched yet.
    unmatched_findings: Vec<Value>,
}

impl Outcome<'_> {
    fn meets(&mut self, verb: &str, argument: &str) -> bool {
        let sandbox = self.sandbox;
        let (first_word, rest) = argument.split_once(' ').unwrap_or((argument, ""));
        match verb {
            "exit" => argument.split('|').any(|code| code == self.run.code.to_string()),
            "error" => self.report["error"] == argument,
            "finding" => self.take_finding(argument),
            "no-finding" => !items(&self.report["findings"])
                .iter()
                .any(|finding| is_match(finding, argument)),
            "only" => self.unmatched_findings.is_empty(),
            "check" => self.has_check(first_word, rest),
            "field" => has_field(&self.report, argument),
            "file-field" => has_field(&serde_json::from_str(&sandbox.read(first_word)).unwrap(), rest),
            "has" => sandbox.read(first_word).contains(rest),
            "lacks" => !sandbox.read(first_word).contains(rest),
            "exists" => sandbox.path(argument).exists(),
            "gone" => !sandbox.path(argument).exists(),
            "lines" => sandbox.read(first_word).lines().count().to_string() == rest,
            "crlf" => is_crlf(&sandbox.read(argument)),
            "same" => self.is_unchanged(argument),
            _ => panic!("unknown expectation {verb}"),
        }
    }

    fn take_finding(&mut self, description: &str) -> bool {
        let Some(index) = self
            .unmatched_findings
            .iter()
            .position(|finding| is_match(finding, description))
        else {
            return false;
        };
        self.unmatched_findings.remove(index);
        true
    }

    fn has_check(&self, id: &str, statuses: &str) -> bool {
        let Some(check) = items(&self.report["checks"]).iter().find(|check| check["id"] == id) else {
            return false;
        };
        statuses.split('|').any(|status| check["status"] == status)
    }

    fn is_unchanged(&self, path: &str) -> bool {
        let mut before = self.original_files.clone();
        let mut after = self.sandbox.snapshot();
        if path != "." {
            before.retain(|name, _| Path::new(name).starts_with(path));
            after.retain(|name, _| Path::new(name).starts_with(path));
            assert!(!before.is_empty(), "the case has no {path}");
        }
        before == after
    }
}

/// Returns the items of a JSON array. The report of a failed run has no arrays.
fn items(array: &Value) -> &[Value] {
    array.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The description has the form `RULE key=value ...`.
fn is_match(finding: &Value, description: &str) -> bool {
    let words = shlex::split(description).unwrap();
    if finding["rule"] != words[0] {
        return false;
    }
    words[1..].iter().all(|pair| {
        let (key, wanted) = pair.split_once('=').unwrap();
        match &finding[key] {
            Value::Null => wanted.is_empty(),
            Value::String(text) => text == wanted,
            Value::Number(number) => number.as_f64() == wanted.parse().ok(),
            other => wanted.parse::<Value>().ok().as_ref() == Some(other),
        }
    })
}

/// The description has the form `a.b.0 JSON`.
fn has_field(document: &Value, description: &str) -> bool {
    let (dotted_path, wanted) = description.split_once(' ').unwrap();
    let wanted: Value = wanted.parse().unwrap();
    let pointer = format!("/{}", dotted_path.replace('.', "/"));
    let Some(counted) = pointer.strip_suffix("/length") else {
        return document.pointer(&pointer) == Some(&wanted);
    };
    match document.pointer(counted) {
        Some(Value::Array(items)) => wanted == items.len(),
        Some(Value::Object(fields)) => wanted == fields.len(),
        _ => false,
    }
}

fn is_crlf(text: &str) -> bool {
    text.contains("\r\n") && !text.replace("\r\n", "").contains('\n')
}
