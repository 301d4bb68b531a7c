//! The project's say over findings: rule levels, ignores and the baseline.

pub mod baseline;
mod config;
pub mod schema;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::disk::Project;
use crate::git;
use crate::repair::{Exclusions, Grade, protection};
use crate::report::{Failure, Finding, Rule, Severity, Threshold};

use config::{Config, Level};
pub use config::{FILE_NAME as CONFIG_FILE_NAME, ProfileChoice};

pub static UNUSED_IGNORE: Rule = Rule {
    id: "unused_ignore",
    severity: Severity::Info,
    naming_keys: &["ignored_rule", "glob"],
    summary: "An `[[ignore]]` in the configuration hides nothing.",
    why: "The fault was put right or the path moved, and the ignore would now hide the next fault of its kind. Only a \
          `check` of the whole project reports this, since a narrower run cannot tell.",
    bad: "[[ignore]]\nrule = \"id_collision\"\npath = \"backlog/**\"\nreason = \"two tickets 0007\"    (since renumbered)",
    good: "(the block is deleted)",
};

/// A project's configuration, as it applies to findings and paths.
#[derive(Clone)]
pub struct Policy {
    project: Project,
    config: Arc<Config>,
    /// A configuration may name these rules.
    rules: Arc<[&'static Rule]>,
    /// This is another project's policy, which screens what this one keeps.
    second: Option<Box<Policy>>,
}

/// What is left of some findings once the configuration is applied.
pub struct Screened<T> {
    pub kept: Vec<T>,
    /// How many an `[[ignore]]` hid. Findings of a rule that is off are not counted.
    pub ignored: usize,
}

impl Policy {
    /// Reads `explicit`, or else the project's `plan-doctor.toml` if it has one.
    pub fn load(project: &Project, explicit: Option<&Path>, rules: &[&'static Rule]) -> Result<Self, Failure> {
        Ok(Self::new(project, Config::load(project, explicit, rules)?, rules))
    }

    /// Reads the `plan-doctor.toml` that is staged or, if git does not track one, the one on disk.
    pub fn load_staged(project: &Project, rules: &[&'static Rule]) -> Result<Self, Failure> {
        let Some(source) = git::staged_source(project, CONFIG_FILE_NAME) else {
            return Self::load(project, None, rules);
        };
        Ok(Self::new(project, Config::from_source(&source, project, rules)?, rules))
    }

    fn new(project: &Project, config: Config, rules: &[&'static Rule]) -> Self {
        Self {
            project: project.clone(),
            config: Arc::new(config),
            rules: rules.into(),
            second: None,
        }
    }

    /// The policy of a target's checkout, if that is another one than this project.
    pub fn of_other(&self, checkout: Option<&Path>) -> Result<Option<Self>, Failure> {
        match checkout {
            Some(other) if other != self.project.root() => {
                let project = Project::containing(other.to_owned());
                Ok(Some(Self::load(&project, None, &self.rules)?))
            }
            _ => Ok(None),
        }
    }

    /// Keeps only the findings that `other` keeps too.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            second: Some(Box::new(other.clone())),
            ..self.clone()
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn profile(&self) -> ProfileChoice {
        self.config.profile
    }

    pub fn fail_on(&self) -> Option<Threshold> {
        self.config.fail_on
    }

    /// Whether its project has a configuration file.
    pub fn has_file(&self) -> bool {
        self.project.root().join(config::FILE_NAME).exists()
    }

    /// Whether discovery passes over `path`.
    pub fn excludes(&self, path: &Path) -> bool {
        // The root is spelled `.`, which a glob such as `.*` would match.
        if self.config.exclude.is_empty() || path == self.project.root() {
            return false;
        }
        let relative = self.project.relative(path);
        self.config.exclude.covering(&relative).next().is_some()
    }

    /// Drops what is off or ignored and sets the levels of the rest. Act only on what it keeps.
    pub fn screen<T: AsMut<Finding>>(&self, mut items: Vec<T>) -> Screened<T> {
        let mut ignored = 0;
        items.retain_mut(|item| {
            let finding = item.as_mut();
            let hidden = self.ignores(finding);
            if matches!(self.config.levels.get(finding.rule.id), Some(Level::Off)) {
                return false;
            }
            self.set_level(finding);
            ignored += usize::from(hidden);
            !hidden
        });
        if let Some(second) = &self.second {
            items = second.screen(items).kept;
        }
        Screened { kept: items, ignored }
    }

    /// Gives a finding the level that the configuration sets for its rule, if it sets one.
    pub fn set_level(&self, finding: &mut Finding) {
        if let Some(Level::At(severity)) = self.config.levels.get(finding.rule.id) {
            finding.severity = *severity;
        }
    }

    /// Takes the fix from each finding whose files no command writes, so that `fixable` and the advice stay true.
    pub fn withdraw_forbidden_fixes(&self, findings: &mut [Finding], home: &Path) {
        // Nobody reads a diff in a hook of `git commit`, so no likely fix is advised there.
        let is_in_hook = git::is_within_a_commit();
        for finding in findings.iter_mut() {
            if let Some(fix) = &finding.fix
                && ((is_in_hook && fix.grade == Grade::Likely) || !git::can_restore_deletions(fix))
            {
                finding.withdraw_fix();
            }
        }
        // The findings of one file mostly stand together, and each verdict asks the file system.
        for of_same_files in findings.chunk_by_mut(|a, b| a.fixed_files().eq(b.fixed_files())) {
            let is_protected = |file| protection(file, home, self).is_some();
            if of_same_files[0].fixed_files().any(is_protected) {
                of_same_files.iter_mut().for_each(Finding::withdraw_fix);
            }
        }
    }

    /// The ignores that have matched nothing so far. Those of the rules in `not_run` had no chance to.
    pub fn unused_ignores(&self, not_run: &[&Rule]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for ignore in &self.config.ignores {
            if ignore.used.load(Ordering::Relaxed) || ignore.rule == &UNUSED_IGNORE || not_run.contains(&ignore.rule) {
                continue;
            }
            let scope = match &ignore.glob {
                Some(glob) => format!(" in `{glob}`"),
                None => String::new(),
            };
            let message = format!("the ignore of `{}`{scope} matches no finding", ignore.rule.id);
            let advice = "delete the block, or give it the path that the finding shows after `-->`";
            let finding = Finding::new(&UNUSED_IGNORE, ignore.location.clone(), message, advice)
                .with("ignored_rule", ignore.rule.id)
                .with("glob", ignore.glob.clone());
            findings.push(finding);
        }
        findings
    }

    /// Whether an `[[ignore]]` hides the finding. Each one that does is marked as used.
    fn ignores(&self, finding: &Finding) -> bool {
        if self.config.ignores.is_empty() {
            return false;
        }
        let mut is_ignored = false;
        let mut paths = vec![&finding.location.path];
        if let Some(membership) = &finding.membership
            && membership.path != finding.location.path
        {
            paths.push(&membership.path);
        }
        for path in paths {
            for place in self.config.ignored_paths.covering(&self.project.relative(path)) {
                let ignore = &self.config.ignores[place];
                if ignore.rule == finding.rule {
                    ignore.used.store(true, Ordering::Relaxed);
                    is_ignored = true;
                }
            }
        }
        is_ignored
    }
}

impl Exclusions for Policy {
    fn project(&self) -> &Project {
        &self.project
    }

    fn excludes(&self, path: &Path) -> bool {
        Policy::excludes(self, path)
    }

    fn excludes_nothing(&self) -> bool {
        self.config.exclude.is_empty()
    }
}
