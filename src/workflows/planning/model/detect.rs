//! Tells the workflows apart by the traces that they leave.

use super::config::Config;
use super::profile::{Mode, Profile, Workflow};
use super::roadmap::Roadmap;
use super::state::State;
use crate::policy::ProfileChoice;

#[derive(Default)]
pub struct Evidence<'a> {
    pub config: Option<&'a Config>,
    pub state: Option<&'a State>,
    pub roadmap: Option<&'a Roadmap>,
    pub has_hook_log: bool,
    pub has_state_folders: bool,
    pub has_workstreams: bool,
}

impl Evidence<'_> {
    pub fn profile(&self, choice: ProfileChoice) -> Profile {
        let found = match choice {
            ProfileChoice::Auto => self.workflow(),
            ProfileChoice::Towline => Some(Workflow::Towline),
            ProfileChoice::Kata => Some(Workflow::Kata),
            ProfileChoice::Gsd => Some(Workflow::Gsd),
        };
        let (workflow, mode) = (found.unwrap_or(Workflow::Gsd), Mode::from(choice));
        let [usual, other] = workflow.prefixes();
        // Kata's other prefix is the retired one; for the rest it is the successor.
        let uses_other = mode == Mode::Native && workflow != Workflow::Kata && self.names_command(other);
        Profile { workflow, mode, assumed: found.is_none(), prefix: if uses_other { other } else { usual } }
    }

    /// The strongest evidence comes first.
    fn workflow(&self) -> Option<Workflow> {
        let state_has =
            |keys: &[&str]| self.state.is_some_and(|state| keys.iter().any(|key| state.frontmatter.has(key)));
        let config_has =
            |keys: &[&str]| self.config.is_some_and(|config| keys.iter().any(|key| config.get(key).is_some()));
        let markers = [
            (Workflow::Gsd, state_has(&["gsd_state_version"])),
            (Workflow::Kata, state_has(&["kata_state_version"])),
            (Workflow::Towline, config_has(&["context_strategy", "projectName", "features.goal_verification"])),
            (Workflow::Towline, state_has(&["progress_percent", "phase_slug"]) || self.has_hook_log),
            (Workflow::Kata, self.has_state_folders || config_has(&["pr_workflow", "github.issue_mode"])),
            (Workflow::Gsd, config_has(&["granularity", "workflow.nyquist_validation"]) || self.has_workstreams),
        ];
        markers.into_iter().find_map(|(workflow, found)| found.then_some(workflow)).or_else(|| {
            [Workflow::Towline, Workflow::Kata, Workflow::Gsd]
                .into_iter()
                .find(|workflow| workflow.prefixes().iter().any(|prefix| self.names_command(prefix)))
        })
    }

    /// The same letters within a path or a URL, as in `owner/kata-cloud`, are no command.
    fn names_command(&self, prefix: &str) -> bool {
        let sources = [self.state.map(|state| &state.source), self.roadmap.map(|roadmap| &roadmap.source)];
        sources.into_iter().flatten().map(|source| source.text()).any(|text| {
            text.match_indices(prefix)
                .any(|(at, _)| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '.'))
        })
    }
}
