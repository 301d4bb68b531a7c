//! A small GSD project for a test to vary.

use std::ops::Deref;

use crate::support::Sandbox;

pub const ROADMAP: &str =
    "# Roadmap\n\n- [x] **Phase 1: Store**\n- [ ] **Phase 2: Import**\n- [ ] **Phase 3: Reports**\n";

pub struct Project(Sandbox);

impl Project {
    /// Healthy: phase 1 is done, and phase 2 has one plan to run.
    pub fn new() -> Self {
        let project = Self::bare();
        project.roadmap(ROADMAP).position("Phase: 2 of 3\nStatus: In progress");
        project.finished("01-store/01-01").plan("02-import/02-01", "wave: 1");
        project
    }

    /// With PROJECT.md alone.
    pub fn bare() -> Self {
        let project = Self(Sandbox::new());
        project.file("PROJECT.md", "# Ledger\n");
        project
    }

    pub fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(&format!(".planning/{path}"), content);
        self
    }

    pub fn text(&self, path: &str) -> String {
        self.read(&format!(".planning/{path}"))
    }

    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path(".planning").join(path);
        if path.is_dir() {
            std::fs::remove_dir_all(path)
        } else {
            std::fs::remove_file(path)
        }
        .unwrap();
        self
    }

    pub fn roadmap(&self, text: &str) -> &Self {
        self.file("ROADMAP.md", text)
    }

    pub fn position(&self, lines: &str) -> &Self {
        self.file(
            "STATE.md",
            format!("# Project State\n\n## Current Position\n\n{lines}\n"),
        )
    }

    pub fn state(&self, frontmatter: &str, lines: &str) -> &Self {
        self.file(
            "STATE.md",
            format!("---\n{frontmatter}\n---\n## Current Position\n\n{lines}\n"),
        )
    }

    /// `stem` is a path below `phases/`, less `-PLAN.md`.
    pub fn plan(&self, stem: &str, frontmatter: &str) -> &Self {
        self.phase_file(&format!("{stem}-PLAN.md"), frontmatter)
    }

    /// A plan and its summary.
    pub fn finished(&self, stem: &str) -> &Self {
        self.plan(stem, "wave: 1")
            .phase_file(&format!("{stem}-SUMMARY.md"), "duration: 5min")
    }

    pub fn phase_file(&self, path: &str, frontmatter: &str) -> &Self {
        self.file(&format!("phases/{path}"), format!("---\n{frontmatter}\n---\n"))
    }

    /// The value of a key of `health`'s report.
    pub fn reads(&self, key: &str) -> serde_json::Value {
        self.json("health").report()[key].clone()
    }

    /// Asserts the rules that `health` finds, in order.
    #[track_caller]
    pub fn finds(&self, rules: &[&str]) -> &Self {
        let run = self.json("health");
        assert_eq!(run.rules(), rules, "{}", run.stdout);
        self
    }

    /// Asserts that `health` finds this alone, and returns it.
    #[track_caller]
    pub fn only(&self, rule: &str) -> serde_json::Value {
        let run = self.json("health");
        assert_eq!(run.rules(), [rule], "{}", run.stdout);
        run.finding(rule)
    }
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}
