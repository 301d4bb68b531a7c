//! Runs the `.case` files of `tests/cases`, whose README gives the format.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::{Run, Sandbox, Snapshot, repository};

pub struct Case {
    pub path: PathBuf,
    pub steps: Vec<Step>,
    files: Vec<CaseFile>,
}

pub struct Step {
    pub arguments: String,
    pub expectations: Vec<(String, String)>,
}

struct CaseFile {
    path: String,
    flags: String,
    lines: Vec<String>,
}

/// The folders of `tests/cases`.
pub fn families() -> Vec<String> {
    let entries = fs::read_dir(repository().join("tests/cases"))
        .unwrap()
        .map(Result::unwrap);
    entries
        .filter(|entry| entry.path().is_dir())
        .map(|entry| entry.file_name().into_string().unwrap())
        .collect()
}

/// Runs every case of `tests/cases/FAMILY`, or only the one that `CASE` names, and reports all that fail.
pub fn run_family(family: &str) {
    let mut cases = Case::family(family);
    if let Ok(name) = std::env::var("CASE") {
        let is_named = |case: &Case| case.path.file_stem().unwrap() == name.trim_end_matches(".case");
        assert!(
            families()
                .iter()
                .any(|family| Case::family(family).iter().any(is_named)),
            "no case is called {name}"
        );
        cases.retain(is_named);
    }
    cases.retain(|case| cfg!(unix) || !case.needs_a_shell());
    let failures: Vec<String> = cases.iter().filter_map(Case::failure).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

impl Case {
    pub fn family(family: &str) -> Vec<Self> {
        let directory = fs::read_dir(repository().join("tests/cases").join(family)).unwrap();
        let mut paths: Vec<PathBuf> = directory.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        assert!(!paths.is_empty(), "no cases for {family}");
        paths.into_iter().map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let (mut steps, mut files) = (Vec::<Step>::new(), Vec::<CaseFile>::new());
        for line in text.split_terminator('\n') {
            if let Some(name) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
                let flagged = name.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
                let known = |flags: &str| {
                    flags
                        .split(',')
                        .all(|flag| ["crlf", "bom", "exec"].contains(&flag.trim()))
                };
                let (name, flags) = flagged.filter(|(_, flags)| known(flags)).unwrap_or((name, ""));
                files.push(CaseFile {
                    path: name.to_owned(),
                    flags: flags.to_owned(),
                    lines: Vec::new(),
                });
            } else if let Some(file) = files.last_mut() {
                file.lines.push(line.to_owned());
            } else if !line.trim().is_empty() && !line.starts_with('#') {
                match line.split_once(':').unwrap_or((line, "")) {
                    ("run", rest) => steps.push(Step {
                        arguments: rest.trim().to_owned(),
                        expectations: Vec::new(),
                    }),
                    (verb, rest) => steps
                        .last_mut()
                        .unwrap()
                        .expectations
                        .push((verb.to_owned(), rest.trim().to_owned())),
                }
            }
        }
        assert!(
            steps.iter().any(|step| !step.expectations.is_empty()),
            "{} expects nothing",
            path.display()
        );
        Self { path, steps, files }
    }

    pub fn lay(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        for file in &self.files {
            let newline = if file.flags.contains("crlf") { "\r\n" } else { "\n" };
            let bom = if file.flags.contains("bom") { "\u{feff}" } else { "" };
            let text = file
                .lines
                .iter()
                .fold(bom.to_owned(), |text, line| text + line + newline);
            if file.path.ends_with('/') {
                sandbox.mkdir(&file.path);
            } else if file.flags.contains("exec") {
                sandbox.write_executable(&file.path, text);
            } else {
                sandbox.write(&file.path, text);
            }
        }
        sandbox
    }

    /// The commands that cases give to our flags are written for `sh`.
    fn needs_a_shell(&self) -> bool {
        self.steps.iter().any(|step| step.arguments.contains("-cmd"))
    }

    fn failure(&self) -> Option<String> {
        let sandbox = self.lay();
        let laid = sandbox.snapshot();
        self.steps.iter().find_map(|step| {
            let problems = step.problems(&sandbox.json(&step.arguments), &sandbox, &laid);
            let heading = format!("{} ({})", self.path.display(), step.arguments);
            (!problems.is_empty()).then(|| format!("{heading}\n    {}", problems.join("\n    ")))
        })
    }
}

impl Step {
    fn problems(&self, run: &Run, sandbox: &Sandbox, laid: &Snapshot) -> Vec<String> {
        let report = run.report();
        let findings = report["findings"].as_array().cloned().unwrap_or_default();
        let mut observed = Observed {
            run,
            sandbox,
            laid,
            report,
            unclaimed: findings.clone(),
            findings,
        };
        // The most specific expectation claims its finding first, and `only` sees what is left.
        let mut expectations: Vec<_> = self.expectations.iter().collect();
        expectations.sort_by_key(|(_, rest)| std::cmp::Reverse((rest.matches('=').count(), !rest.is_empty())));
        let mut problems = Vec::new();
        for (verb, rest) in expectations {
            if !observed.meets(verb, rest) {
                problems.push(format!("unmet: {verb}: {rest}"));
            }
        }
        if !problems.is_empty() {
            problems.push(format!("exit {}: {}", run.code, observed.report));
        }
        problems
    }
}

/// What one step printed, and the files that it left.
struct Observed<'a> {
    run: &'a Run,
    sandbox: &'a Sandbox,
    /// The files before the first step.
    laid: &'a Snapshot,
    report: Value,
    findings: Vec<Value>,
    /// The findings that no `finding:` has matched yet.
    unclaimed: Vec<Value>,
}

impl Observed<'_> {
    fn meets(&mut self, verb: &str, rest: &str) -> bool {
        let (sandbox, laid) = (self.sandbox, self.laid);
        let (first, tail) = rest.split_once(' ').unwrap_or((rest, ""));
        match verb {
            "exit" => rest.split('|').any(|code| code == self.run.code.to_string()),
            "error" => self.report["error"] == rest,
            "finding" => self.claim(rest),
            "no-finding" => !self.findings.iter().any(|finding| matches(finding, rest)),
            "only" => self.unclaimed.is_empty(),
            "check" => self.report["checks"]
                .as_array()
                .into_iter()
                .flatten()
                .any(|check| check["id"] == first && tail.split('|').any(|status| check["status"] == status)),
            "field" => holds(&self.report, rest),
            "file-field" => holds(&serde_json::from_str(&sandbox.read(first)).unwrap(), tail),
            "has" => sandbox.read(first).contains(tail),
            "lacks" => !sandbox.read(first).contains(tail),
            "exists" => sandbox.path(rest).exists(),
            "gone" => !sandbox.path(rest).exists(),
            "lines" => sandbox.read(first).lines().count().to_string() == tail,
            "crlf" => sandbox.read(rest).contains("\r\n") && !sandbox.read(rest).replace("\r\n", "").contains('\n'),
            "same" => {
                (rest == "." || !below(laid, rest).is_empty()) && below(laid, rest) == below(&sandbox.snapshot(), rest)
            }
            _ => panic!("unknown expectation {verb}"),
        }
    }

    fn claim(&mut self, expectation: &str) -> bool {
        let Some(at) = self.unclaimed.iter().position(|finding| matches(finding, expectation)) else {
            return false;
        };
        self.unclaimed.remove(at);
        true
    }
}

fn matches(finding: &Value, expectation: &str) -> bool {
    let words = shlex::split(expectation).unwrap();
    finding["rule"] == words[0]
        && words[1..]
            .iter()
            .map(|pair| pair.split_once('=').unwrap())
            .all(|(key, wanted)| match &finding[key] {
                Value::Null => wanted.is_empty(),
                Value::String(text) => text == wanted,
                Value::Number(number) => number.as_f64() == wanted.parse().ok(),
                other => wanted.parse::<Value>().is_ok_and(|wanted| wanted == *other),
            })
}

/// `a.b.0 JSON`
fn holds(document: &Value, expectation: &str) -> bool {
    let (dotted, wanted) = expectation.split_once(' ').unwrap();
    let found = dotted.split('.').try_fold(document.clone(), |value, key| match &value {
        Value::Array(items) if key == "length" => Some(items.len().into()),
        Value::Object(fields) if key == "length" => Some(fields.len().into()),
        Value::Array(items) => items.get(key.parse::<usize>().ok()?).cloned(),
        _ => value.get(key).cloned(),
    });
    found == Some(wanted.parse().unwrap())
}

fn below(tree: &Snapshot, path: &str) -> Snapshot {
    let inside = |name: &str| path == "." || std::path::Path::new(name).starts_with(path);
    tree.iter()
        .filter(|(name, _)| inside(name))
        .map(|(name, bytes)| (name.clone(), bytes.clone()))
        .collect()
}
