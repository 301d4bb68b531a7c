//! What every subcommand is handed: the project, its policy, and the user's terminal.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::disk::Project;
use crate::policy::{CONFIG_FILE_NAME, Policy, ProfileChoice, Screened};
use crate::render::{self, Format};
use crate::repair::Repair;
use crate::report::text::Line;
use crate::report::{Failure, Finding, Report, Threshold, fold};

pub struct Session {
    pub project: Project,
    pub policy: Policy,
    pub verbose: bool,
    /// The value of `--format`.
    pub format: Option<Format>,
    /// The values of `-C` and `--config`, which a command that we suggest must repeat.
    pub entered: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub(super) fail_on: Option<Threshold>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Given,
    Declined,
    NoTerminal,
}

impl Consent {
    /// The refusal to report when consent is wanting.
    pub fn require(self) -> Result<(), Failure> {
        let message = match self {
            Self::Given => return Ok(()),
            Self::Declined => "the change was declined, so nothing was written",
            Self::NoTerminal => {
                "nothing was written: there is no terminal to confirm the change on; pass --yes to apply it"
            }
        };
        Err(Failure::new("confirmation_required", message))
    }
}

impl Session {
    /// The flag, else the configuration, else detection.
    pub fn profile(&self, flag: Option<ProfileChoice>) -> ProfileChoice {
        flag.unwrap_or(self.policy.profile())
    }

    /// The command's own threshold, unless `--fail-on` or the configuration replaces it.
    pub fn threshold(&self, own: Threshold) -> Threshold {
        self.fail_on.or(self.policy.fail_on()).unwrap_or(own)
    }

    /// Starts the report from the findings that the policy kept, folded for the reader.
    pub fn report(&self, screened: Screened<Finding>, own_threshold: Threshold) -> Report {
        let threshold = self.threshold(own_threshold);
        let failed = screened
            .kept
            .iter()
            .any(|finding| threshold.is_reached_by(finding.severity));
        Report {
            findings: fold(screened.kept),
            ignored: screened.ignored,
            failed,
            ..Report::default()
        }
    }

    /// How many of its files were written, in their order, and why not all were.
    pub fn apply(&self, repair: &Repair) -> (usize, Option<Failure>) {
        match repair.apply() {
            Ok(()) => (repair.file_count(), None),
            Err(error) => (error.files_written, Some(Failure::of_repair(&error, &self.project))),
        }
    }

    /// A project has one configuration, so that a result does not depend on where the user stands. Whoever put
    /// another in one of these directories expects it to be read, and is told that it is not.
    pub fn name_unread_configurations<'a>(&self, directories: impl IntoIterator<Item = &'a Path>) {
        if self.config.is_some() {
            return;
        }
        for directory in directories {
            let file = directory.join(CONFIG_FILE_NAME);
            if directory != self.project.root() && file.is_file() {
                let root = self.project.root().display();
                self.notice(&format!(
                    "{} is not read: only the one in the project's root ({root}) is. Move it there or name it with \
                     --config; either way its globs start at the root",
                    self.project.relative(&file)
                ));
            }
        }
    }

    /// Prints a warning on stderr.
    pub fn notice(&self, message: &str) {
        render::notice(message);
    }

    /// Shows the lines and the diff on the terminal and asks. Anything but yes declines. A diff that was shown is
    /// emptied, so that what is left of it belongs in the report.
    pub fn confirm(&self, preview: &[Line], diff: &mut String, question: &str) -> Consent {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return Consent::NoTerminal;
        }
        render::prompt(preview, &std::mem::take(diff), question);
        let mut answer = String::new();
        match io::stdin()
            .read_line(&mut answer)
            .map(|_| answer.trim().to_lowercase())
            .as_deref()
        {
            Ok("y" | "yes") => Consent::Given,
            _ => Consent::Declined,
        }
    }
}
