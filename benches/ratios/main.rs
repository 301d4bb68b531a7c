//! `cargo bench [-- NAME...]`: times the release binary against baselines, on generated projects.
//!
//! Prints a Markdown table, and exits 1 if a figure misses its target.

mod bmad;
mod board;
mod check;
mod claims;
mod guard;
mod harness;
mod health;
mod migrate;
mod openspec;
mod review;
mod scan;
mod specs;

use std::process::ExitCode;

use harness::Bench;

type Benchmark = fn(&mut Bench);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("scan", scan::run),
    ("health", health::run),
    ("migrate", migrate::run),
    ("board", board::run),
    ("bmad", bmad::run),
    ("specs", specs::run),
    ("openspec", openspec::run),
    ("review", review::run),
    ("check", check::run),
    ("guard", guard::run),
    ("claims", claims::run),
];

fn main() -> ExitCode {
    harness::serve_as_probe();
    // Cargo passes flags of its own, such as `--bench`.
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for name in &wanted {
        if !BENCHMARKS.iter().any(|(known, _)| known == name) {
            eprintln!("there is no benchmark called {name}");
            return ExitCode::from(2);
        }
    }
    let mut bench = Bench::start();
    for (name, run) in BENCHMARKS {
        if wanted.is_empty() || wanted.contains(&name.to_string()) {
            run(&mut bench);
        }
    }
    bench.finish()
}
