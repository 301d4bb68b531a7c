//! The project's say over findings: rule levels, ignores and the baseline.

mod config;

use std::path::Path;
use std::sync::atomic::Ordering;

use crate::disk::Project;
use crate::report::{Failure, Finding, Rule};

pub use config::ProfileChoice;
use config::{Config, Level};

pub struct Policy {
    project: Project,
    config: Config,
}

pub struct Screened<T> {
    pub kept: Vec<T>,
    /// How many an `[[ignore]]` hid. Findings of a rule that is off are not counted.
    pub ignored: usize,
}

impl Policy {
    /// Reads `explicit`, or else the project's `plan-doctor.toml` if it has one.
    pub fn load(project: &Project, explicit: Option<&Path>, rules: &[&'static Rule]) -> Result<Self, Failure> {
        Ok(Self { project: project.clone(), config: Config::load(project, explicit, rules)? })
    }

    pub fn profile(&self) -> ProfileChoice {
        self.config.profile
    }

    /// Whether discovery passes over `path`.
    pub fn excludes(&self, path: &Path) -> bool {
        !self.config.exclude.is_empty() && self.config.exclude.cover(&self.project.relative(path))
    }

    /// Drops what is off or ignored and sets the levels of the rest. Act only on what it keeps.
    pub fn screen<T: AsMut<Finding>>(&self, mut items: Vec<T>) -> Screened<T> {
        let mut ignored = 0;
        items.retain_mut(|item| {
            let finding = item.as_mut();
            let hidden = self.ignores(finding);
            match self.config.levels.get(finding.rule.id) {
                Some(Level::Off) => return false,
                Some(Level::At(severity)) => finding.severity = *severity,
                None => {}
            }
            ignored += usize::from(hidden);
            !hidden
        });
        Screened { kept: items, ignored }
    }

    fn ignores(&self, finding: &Finding) -> bool {
        let of_rule = self.config.ignores.iter().filter(|ignore| ignore.rule == finding.rule);
        let matching = of_rule.filter(|ignore| ignore.covers(&self.project.relative(&finding.location.path)));
        matching.inspect(|ignore| ignore.used.store(true, Ordering::Relaxed)).count() > 0
    }
}
