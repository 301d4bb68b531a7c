//! A scratch project, and the executable run in it.

pub mod case;
#[cfg(target_os = "linux")]
pub mod terminal;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

/// A run that takes this long has hung, and is killed.
const TIMEOUT: Duration = Duration::from_secs(300);

/// Environment variables that start with one of these would change what a run does.
const SETTING_PREFIXES: [&str; 6] = ["PLAN_", "CLAUDE_PROJECT_DIR", "GIT_", "GITHUB_", "CLICOLOR", "NO_COLOR"];

/// The bytes at each path of a tree. A directory has `None`.
pub type Snapshot = BTreeMap<String, Option<Vec<u8>>>;

/// A temporary project directory, which is deleted when this is dropped.
pub struct Sandbox {
    root: PathBuf,
    _directory: TempDir,
    cache: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self {
            root: dunce::canonicalize(directory.path()).unwrap(),
            _directory: directory,
            cache: TempDir::new().unwrap(),
        }
    }

    /// Makes a copy of `fixtures/NAME`.
    pub fn from_fixture(name: &str) -> Self {
        let sandbox = Self::new();
        sandbox.lay(&snapshot(&repository().join("fixtures").join(name)));
        sandbox
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// This directory stands for the user's cache directory, outside the project.
    pub fn cache(&self) -> &Path {
        self.cache.path()
    }

    /// Returns the directory of the agent hook's snapshots, of which there must be one.
    pub fn snapshot_store(&self) -> PathBuf {
        let mut stores = fs::read_dir(self.cache().join("plan-doctor/snapshots")).unwrap();
        stores.next().unwrap().unwrap().path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn write_executable(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(path, content);
        #[cfg(unix)]
        fs::set_permissions(self.path(path), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    pub fn mkdir(&self, path: &str) -> &Self {
        fs::create_dir_all(self.path(path)).unwrap();
        self
    }

    pub fn lay(&self, files: &Snapshot) -> &Self {
        for (path, content) in files {
            match content {
                Some(bytes) => self.write(path, bytes),
                None => self.mkdir(path),
            };
        }
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn snapshot(&self) -> Snapshot {
        snapshot(&self.root)
    }

    /// Prepares a program to run in the sandbox with no terminal, and with none of the user's settings.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if SETTING_PREFIXES
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .env("XDG_CACHE_HOME", self.cache());
        command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
    }

    /// Prepares `plan-doctor ARGUMENTS`, which are split as a shell would split them.
    pub fn command(&self, arguments: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::from_std(self.std_command(arguments));
        command.timeout(TIMEOUT);
        command
    }

    /// Prepares the same for a test that spawns the process or redirects its output, which `assert_cmd` cannot do.
    pub fn std_command(&self, arguments: &str) -> Command {
        let mut command = self.program(executable());
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs with `--format json`.
    pub fn json(&self, arguments: &str) -> Run {
        self.run(&format!("{arguments} --format json"))
    }

    /// Runs `git ARGUMENTS`, which must succeed, and returns its output.
    pub fn git(&self, arguments: &str) -> String {
        let run = Run::from(
            self.program("git")
                .args(shlex::split(arguments).unwrap())
                .output()
                .unwrap(),
        );
        assert_eq!(run.code, 0, "git {arguments}: {run:?}");
        run.stdout
    }

    /// Commits everything, in a repository on `main` that is created if need be.
    pub fn commit(&self, message: &str) -> &Self {
        if !self.path(".git").exists() {
            self.git("init -q -b main");
        }
        self.git("add -A");
        self.git(&format!("commit -q --allow-empty -m '{message}'"));
        self
    }
}

/// What a finished process printed, and how it ended.
#[derive(Debug)]
pub struct Run {
    /// The exit code is -1 if a signal ended the process.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Run {
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn findings(&self) -> Vec<Value> {
        self.report()["findings"]
            .as_array()
            .unwrap_or_else(|| panic!("no findings: {self:?}"))
            .clone()
    }

    /// Returns the rule of each finding, in order.
    pub fn rules(&self) -> Vec<String> {
        self.findings()
            .iter()
            .map(|finding| finding["rule"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Returns the first finding of a rule.
    pub fn finding(&self, rule: &str) -> Value {
        let found = self.findings().into_iter().find(|finding| finding["rule"] == rule);
        found.unwrap_or_else(|| panic!("no {rule}: {}", self.stdout))
    }
}

pub fn executable() -> &'static Path {
    assert_cmd::cargo::cargo_bin!("plan-doctor")
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Configures a property test to try the same inputs on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn snapshot(root: &Path) -> Snapshot {
    let mut files = Snapshot::new();
    for entry in WalkDir::new(root).min_depth(1) {
        let entry = entry.unwrap();
        let path = entry
            .path()
            .strip_prefix(root)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/");
        if entry.file_type().is_file() {
            files.insert(path, Some(fs::read(entry.path()).unwrap()));
        } else {
            files.insert(path, None);
        }
    }
    files
}
