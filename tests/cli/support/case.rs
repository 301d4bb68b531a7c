//! Reads the `.case` format, which `tests/cases/README.md` describes.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Sandbox, repository};

const FILE_FLAGS: [&str; 3] = ["crlf", "bom", "exec"];

/// A small project, and the commands to run in it.
pub struct Case {
    pub path: PathBuf,
    pub steps: Vec<Step>,
    files: Vec<CaseFile>,
}

/// One `run:` line and the lines below it.
pub struct Step {
    pub arguments: String,
    pub expectations: Vec<Expectation>,
}

/// A line of the form `verb: argument`.
pub struct Expectation {
    pub verb: String,
    pub argument: String,
}

struct CaseFile {
    path: String,
    flags: String,
    text: String,
}

impl Case {
    /// Reads every case below a folder of the repository.
    pub fn all_in(folder: &str) -> Vec<Self> {
        let mut cases = Vec::new();
        for entry in WalkDir::new(repository().join(folder)).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            if path.extension() == Some("case".as_ref()) {
                cases.push(Self::parse(&path, &fs::read_to_string(&path).unwrap()));
            }
        }
        assert!(!cases.is_empty(), "there is no case in {folder}");
        cases
    }

    pub fn parse(path: &Path, text: &str) -> Self {
        let mut case = Self {
            path: path.to_owned(),
            steps: Vec::new(),
            files: Vec::new(),
        };
        for line in text.split_terminator('\n') {
            if let Some(file) = CaseFile::from_heading(line) {
                case.files.push(file);
            } else if let Some(file) = case.files.last_mut() {
                file.text += line;
                file.text += "\n";
            } else if !line.trim().is_empty() && !line.starts_with('#') {
                case.add_header_line(line);
            }
        }
        assert!(
            case.steps.iter().any(|step| !step.expectations.is_empty()),
            "{} expects nothing",
            path.display()
        );
        case
    }

    fn add_header_line(&mut self, line: &str) {
        let (verb, argument) = line.split_once(':').unwrap_or((line, ""));
        let argument = argument.trim().to_owned();
        if verb == "run" {
            self.steps.push(Step {
                arguments: argument,
                expectations: Vec::new(),
            });
        } else {
            let step = self.steps.last_mut().expect("a case starts with `run:`");
            step.expectations.push(Expectation {
                verb: verb.to_owned(),
                argument,
            });
        }
    }

    /// Writes the files into a new sandbox.
    pub fn lay(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        for file in &self.files {
            let mut text = file.text.clone();
            if file.flags.contains("crlf") {
                text = text.replace('\n', "\r\n");
            }
            if file.flags.contains("bom") {
                text.insert(0, '\u{feff}');
            }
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
}

impl CaseFile {
    /// Reads `-- path --` or `-- path (flags) --`. Any other words in brackets are part of the path.
    fn from_heading(line: &str) -> Option<Self> {
        let heading = line.strip_prefix("-- ")?.strip_suffix(" --")?;
        if let Some((path, rest)) = heading.rsplit_once(" (")
            && let Some(flags) = rest.strip_suffix(')')
            && flags.split(',').all(|flag| FILE_FLAGS.contains(&flag.trim()))
        {
            return Some(Self {
                path: path.to_owned(),
                flags: flags.to_owned(),
                text: String::new(),
            });
        }
        Some(Self {
            path: heading.to_owned(),
            flags: String::new(),
            text: String::new(),
        })
    }
}
