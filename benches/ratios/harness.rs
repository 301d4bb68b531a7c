//! Measures wall time and peak memory of whole commands.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use serde_json::Value;
use tempfile::TempDir;

const PROBE: &str = "--probe-memory";
const ROUNDS: usize = 7;

/// A generated project, deleted when dropped.
pub struct Tree(TempDir);

impl Tree {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn plan_doctor(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plan-doctor"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.root());
        command
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.root());
        command
    }

    /// Returns the JSON report, with which a benchmark asserts that the run being timed does the whole job.
    pub fn report(&self, arguments: &str) -> Value {
        let output = self.plan_doctor(arguments).args(["--format", "json"]).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// A command of ours, the command that it is timed against, and its targets.
pub struct Comparison<'a> {
    pub name: &'a str,
    pub ours: Command,
    pub baseline_name: &'a str,
    pub baseline: Command,
    pub max_ratio: Option<f64>,
    pub max_mib: Option<f64>,
}

/// The table of results, which is printed row by row.
pub struct Bench {
    missed: bool,
}

impl Bench {
    pub fn start() -> Self {
        println!("| Benchmark | Time | Baseline | Ratio (target) | Peak MiB (target) |\n|---|---|---|---|---|");
        Self { missed: false }
    }

    /// Prints one row: the medians of alternating runs, after one run of each that warms the cache.
    pub fn compare(&mut self, mut comparison: Comparison) {
        time(&mut comparison.ours);
        time(&mut comparison.baseline);
        let mut our_times = Vec::new();
        let mut baseline_times = Vec::new();
        for _ in 0..ROUNDS {
            our_times.push(time(&mut comparison.ours));
            baseline_times.push(time(&mut comparison.baseline));
        }
        let ours = median_ms(our_times);
        let baseline = median_ms(baseline_times);
        let ratio = self.judge(ours / baseline, 2, comparison.max_ratio);
        let memory = self.judge(peak_mib(&comparison.ours), 0, comparison.max_mib);
        let Comparison {
            name, baseline_name, ..
        } = comparison;
        println!("| {name} | {ours:.0} ms | {baseline_name}: {baseline:.0} ms | {ratio} | {memory} |");
    }

    pub fn finish(self) -> ExitCode {
        ExitCode::from(u8::from(self.missed))
    }

    /// Formats a figure beside its target, and records a miss.
    fn judge(&mut self, figure: f64, decimals: usize, target: Option<f64>) -> String {
        let mut cell = format!("{figure:.decimals$}");
        if let Some(target) = target {
            cell += &format!(" ({target})");
            if figure > target {
                self.missed = true;
                cell += " MISSED";
            }
        }
        cell
    }
}

fn time(command: &mut Command) -> Duration {
    let started = Instant::now();
    let status = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .unwrap();
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
    started.elapsed()
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// The system keeps one high-water mark for all of a process's children, so a fresh process measures each command.
fn peak_mib(command: &Command) -> f64 {
    let mut probe = Command::new(std::env::current_exe().unwrap());
    probe.arg(PROBE).arg(command.get_program()).args(command.get_args());
    let output = probe.current_dir(command.get_current_dir().unwrap()).output().unwrap();
    let units_per_mib = if cfg!(target_os = "macos") {
        1024.0 * 1024.0
    } else {
        1024.0
    };
    String::from_utf8(output.stdout).unwrap().trim().parse::<f64>().unwrap() / units_per_mib
}

/// If [`peak_mib`] started this process, runs the command, prints its peak memory and exits.
pub fn serve_as_probe() {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if let [flag, program, rest @ ..] = arguments.as_slice()
        && flag == PROBE
    {
        time(Command::new(program).args(rest));
        println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss());
        std::process::exit(0);
    }
}
