//! What a finding tells the user to do, and the command of ours that it names.

use std::fmt;

/// The next thing to do. Its words and its command are joined only when it is displayed, so that the command can still
/// be given the path or the flag that it needs.
#[derive(Clone, Debug, Default)]
pub struct Advice {
    pub text: String,
    pub kind: AdviceKind,
    pub mention: Option<Box<CommandMention>>,
}

/// Which members of a list can be given one piece of advice together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AdviceKind {
    /// It fits this finding alone.
    #[default]
    Particular,
    /// It is the rule's usual step, as "mark the phase done".
    Routine,
    /// It is the usual step and one more, as "mark the phase done, and close its requirements".
    RoutineWithFollowUp,
}

/// A command at the end of some advice, with the words before and after it.
#[derive(Clone, Debug)]
pub struct CommandMention {
    pub before: &'static str,
    pub call: CommandCall,
    pub after: String,
}

impl Advice {
    /// Reads "run `COMMAND`", followed by `purpose`.
    pub fn run(command: OwnCommand, purpose: &str) -> Self {
        let mut advice = Self::default();
        advice.mention("run ", command, purpose);
        advice
    }

    pub fn mention(&mut self, before: &'static str, command: OwnCommand, after: &str) {
        let call = CommandCall {
            command,
            directory: None,
            path: None,
            snapshot: None,
            is_likely: false,
            says_yes: false,
        };
        self.mention = Some(Box::new(CommandMention {
            before,
            call,
            after: after.to_owned(),
        }));
    }

    pub fn call(&self) -> Option<&CommandCall> {
        Some(&self.mention.as_ref()?.call)
    }
}

impl<T: Into<String>> From<T> for Advice {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)?;
        match self.mention.as_deref() {
            Some(CommandMention { before, call, after }) => write!(formatter, "{before}`{call}`{after}"),
            None => Ok(()),
        }
    }
}

/// A command of ours that advice can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnCommand {
    /// It repairs the `.planning/` of the working directory.
    Fix,
    FixStrict,
    /// It repairs every workflow at or below the working directory.
    FixHere,
    Check,
    Migrate,
    BoardWrite,
    Review,

    Restore,
}

impl OwnCommand {
    pub fn is_fix(self) -> bool {
        matches!(self, Self::Fix | Self::FixStrict | Self::FixHere)
    }
}

/// A command with what it needs in order to work from where the user stands. Its paths are quoted for a shell.
#[derive(Clone, Debug)]
pub struct CommandCall {
    pub command: OwnCommand,
    /// The value of `-C`.
    pub directory: Option<String>,
    /// What to repair, in place of the command's default.
    pub path: Option<String>,
    /// `restore` takes its files from the snapshot with this id.
    pub snapshot: Option<String>,
    /// The repair is a likely one, which takes `--likely`.
    pub is_likely: bool,
    pub says_yes: bool,
}

impl fmt::Display for CommandCall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = vec!["plan-doctor"];
        if self.command == OwnCommand::Restore {
            words.extend(["restore", "--yes"]);
        }
        if let Some(directory) = &self.directory {
            words.extend(["-C", directory]);
        }
        if let Some(snapshot) = &self.snapshot {
            words.extend(["--from", snapshot]);
        }
        let path = self.path.as_deref();
        match self.command {
            OwnCommand::Fix => words.extend(["fix", path.unwrap_or(".planning")]),
            OwnCommand::FixStrict => words.extend(["fix", path.unwrap_or(".planning"), "--profile towline"]),
            OwnCommand::FixHere => words.extend(["fix", path.unwrap_or(".")]),
            OwnCommand::Check => words.push("check"),
            OwnCommand::Migrate => words.push("migrate"),
            OwnCommand::BoardWrite => match path {
                Some(path) => words.extend(["board", path, "--write"]),
                None => words.push("board --write"),
            },
            OwnCommand::Review => words.push("review"),
            OwnCommand::Restore => words.extend(path),
        }
        if self.is_likely {
            words.push("--likely");
        }
        if self.says_yes {
            words.push("--yes");
        }
        formatter.write_str(&words.join(" "))
    }
}
