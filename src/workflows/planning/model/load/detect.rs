//! Tells the workflows apart by the traces that they leave.

use crate::policy::ProfileChoice;
use crate::workflows::planning::model::profile::{Flavor, Mode, Profile};
use crate::workflows::planning::model::roadmap::Roadmap;
use crate::workflows::planning::model::side_files::config::WorkflowConfig;
use crate::workflows::planning::model::state::StateFile;

/// These are the parts of a tree that may show which workflow wrote it.
#[derive(Default)]
pub struct WorkflowEvidence<'a> {
    pub config: Option<&'a WorkflowConfig>,
    pub state: Option<&'a StateFile>,
    pub roadmap: Option<&'a Roadmap>,
    pub has_hook_log: bool,
    pub has_state_folders: bool,
    pub has_workstreams: bool,
}

impl WorkflowEvidence<'_> {
    pub fn profile(&self, choice: ProfileChoice) -> Profile {
        let found = match choice {
            ProfileChoice::Auto => self.flavor(),
            ProfileChoice::Towline => Some(Flavor::Towline),
            ProfileChoice::Kata => Some(Flavor::Kata),
            ProfileChoice::Gsd => Some(Flavor::Gsd),
        };
        let flavor = found.unwrap_or(Flavor::Gsd);
        let mode = Mode::from(choice);
        Profile {
            flavor,
            mode,
            assumed: found.is_none(),
            prefix: self.prefix(flavor, mode),
        }
    }

    /// Towline's other prefix is its successor's. Those of Kata and GSD are retired, but an old GSD still uses its own.
    fn prefix(&self, flavor: Flavor, mode: Mode) -> &'static str {
        let [usual, other] = flavor.prefixes();
        match flavor {
            Flavor::Towline if mode == Mode::Native && self.names_command(other) => other,
            Flavor::Gsd if self.config.and_then(|config| config.text("runtime")) == Some("codex") => "$gsd-",
            Flavor::Gsd if self.names_command(other) && !self.names_command(usual) => other,
            _ => usual,
        }
    }

    /// The strongest evidence comes first.
    fn flavor(&self) -> Option<Flavor> {
        let state_has = |keys: &[&str]| {
            self.state
                .is_some_and(|state| keys.iter().any(|key| state.frontmatter.has(key)))
        };
        let config_has = |keys: &[&str]| {
            self.config
                .is_some_and(|config| keys.iter().any(|key| config.get(key).is_some()))
        };
        if state_has(&["gsd_state_version"]) {
            return Some(Flavor::Gsd);
        }
        if state_has(&["kata_state_version"]) {
            return Some(Flavor::Kata);
        }
        let has_towline_config = config_has(&["context_strategy", "projectName", "features.goal_verification"]);
        if has_towline_config || state_has(&["progress_percent", "phase_slug"]) || self.has_hook_log {
            return Some(Flavor::Towline);
        }
        if self.has_state_folders || config_has(&["pr_workflow", "github.issue_mode"]) {
            return Some(Flavor::Kata);
        }
        if config_has(&["granularity", "workflow.nyquist_validation"]) || self.has_workstreams {
            return Some(Flavor::Gsd);
        }
        let mut flavors = [Flavor::Towline, Flavor::Kata, Flavor::Gsd].into_iter();
        flavors.find(|flavor| flavor.prefixes().iter().any(|prefix| self.names_command(prefix)))
    }

    /// The same letters within a path or a URL, as in `owner/kata-cloud`, are no command.
    fn names_command(&self, prefix: &str) -> bool {
        let sources = [
            self.state.map(|state| &state.source),
            self.roadmap.map(|roadmap| &roadmap.source),
        ];
        sources.into_iter().flatten().map(|source| source.text()).any(|text| {
            text.match_indices(prefix)
                .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '.'))
        })
    }
}
