//! Which workflow wrote the tree, and the commands that advice may name.

use crate::disk::reader::Case;
use crate::policy::ProfileChoice;
use crate::report::OwnCommand;

/// A flavor is one of the workflows that keep a `.planning/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Towline,
    Kata,
    Gsd,
}

impl Flavor {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Towline => "towline",
            Self::Kata => "kata",
            Self::Gsd => "gsd",
        }
    }

    /// Returns what its commands start with. The first is the default.
    pub fn prefixes(self) -> [&'static str; 2] {
        match self {
            Self::Towline => ["/dev:", "/pbr:"],
            Self::Kata => ["/kata-", "/kata:"],
            Self::Gsd => ["/gsd-", "/gsd:"],
        }
    }
}

/// The mode decides which set of rules a tree is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Towline's own health rules apply, to the letter.
    Strict,
    /// Only contradictions are reported, and what would mislead the next agent.
    Native,
}

impl Mode {
    /// Towline opens its files by their exact names.
    pub fn case(self) -> Case {
        if self == Self::Strict { Case::Exact } else { Case::Any }
    }
}

impl From<ProfileChoice> for Mode {
    fn from(choice: ProfileChoice) -> Self {
        if choice == ProfileChoice::Towline {
            Self::Strict
        } else {
            Self::Native
        }
    }
}

/// An action is something that each workflow has a command for.
#[derive(Clone, Copy, Debug)]
pub enum WorkflowAction {
    Start,
    StartMilestone,
    /// It takes a phase, and `--gaps` to plan what its verification found wanting.
    Plan,
    Execute,
    Verify,
    Configure,
    ShowProgress,
}

/// A profile tells which workflow wrote a tree, how it is checked, and how it spells commands.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub flavor: Flavor,
    pub mode: Mode,
    /// Nothing in the tree names a workflow. Early Kata and early GSD look alike, and are taken for GSD.
    pub assumed: bool,
    pub prefix: &'static str,
}

impl Profile {
    pub fn is_strict(&self) -> bool {
        self.mode == Mode::Strict
    }

    pub fn required_files(&self) -> [&'static str; 3] {
        match self.flavor {
            Flavor::Towline => ["STATE.md", "ROADMAP.md", "config.json"],
            Flavor::Kata | Flavor::Gsd => ["PROJECT.md", "ROADMAP.md", "STATE.md"],
        }
    }

    /// Returns the workflow's own command for an action, spelled as this tree spells its commands.
    pub fn command(&self, action: WorkflowAction) -> String {
        let [towline, kata, gsd] = match action {
            WorkflowAction::Start => ["begin", "new-project", "new-project"],
            WorkflowAction::StartMilestone => ["milestone new", "add-milestone", "new-milestone"],
            WorkflowAction::Plan => ["plan", "plan-phase", "plan-phase"],
            WorkflowAction::Execute => ["build", "execute-phase", "execute-phase"],
            WorkflowAction::Verify => ["review", "verify-work", "verify-work"],
            WorkflowAction::Configure => ["config", "configure-settings", "settings"],
            WorkflowAction::ShowProgress => ["status", "track-progress", "progress"],
        };
        self.spell(match self.flavor {
            Flavor::Towline => towline,
            Flavor::Kata => kata,
            Flavor::Gsd => gsd,
        })
    }

    /// Returns our own command that repairs what this profile finds.
    pub fn fix_command(&self) -> OwnCommand {
        if self.is_strict() {
            OwnCommand::FixStrict
        } else {
            OwnCommand::Fix
        }
    }

    pub fn spell(&self, command: &str) -> String {
        format!("{}{command}", self.prefix)
    }
}
