//! The commands of ours that advice names, and how one is spelled for the user who reads it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnCommand {
    /// Repairs the `.planning/` of the working directory.
    Fix,
    FixStrict,
    /// Repairs every workflow at or below the working directory.
    FixHere,
    Migrate,
    BoardWrite,
    Review,
}

impl OwnCommand {
    /// Whether it is a form of `fix`.
    pub fn is_fix(self) -> bool {
        matches!(self, Self::Fix | Self::FixStrict | Self::FixHere)
    }

    /// Whether it asks before it writes, unless it is given `--yes`.
    pub fn asks_first(self) -> bool {
        self != Self::Review
    }
}

impl fmt::Display for OwnCommand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Call::from(*self).fmt(formatter)
    }
}

/// A command with what it needs in order to work from where the user stands. Paths are quoted for a shell.
#[derive(Clone, Debug)]
pub struct Call {
    pub command: OwnCommand,
    /// The value of `-C`.
    pub directory: Option<String>,
    /// What to repair, in place of the command's default.
    pub path: Option<String>,
    pub says_yes: bool,
}

impl From<OwnCommand> for Call {
    fn from(command: OwnCommand) -> Self {
        Self {
            command,
            directory: None,
            path: None,
            says_yes: false,
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = vec!["plan-doctor"];
        if let Some(directory) = &self.directory {
            words.extend(["-C", directory]);
        }
        let path = self.path.as_deref();
        match self.command {
            OwnCommand::Fix => words.extend(["fix", path.unwrap_or(".planning")]),
            OwnCommand::FixStrict => words.extend(["fix", path.unwrap_or(".planning"), "--profile towline"]),
            OwnCommand::FixHere => words.extend(["fix", path.unwrap_or(".")]),
            OwnCommand::Migrate => words.push("migrate"),
            OwnCommand::BoardWrite => words.extend(["board"].into_iter().chain(path).chain(["--write"])),
            OwnCommand::Review => words.push("review"),
        }
        if self.says_yes {
            words.push("--yes");
        }
        formatter.write_str(&words.join(" "))
    }
}
