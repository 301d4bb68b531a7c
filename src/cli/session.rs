//! What every subcommand is handed: the project and its policy.

use std::path::{Path, PathBuf};

use crate::disk::Project;
use crate::policy::{CONFIG_FILE_NAME, Policy, ProfileChoice, Screened};
use crate::render::{self, Format};
use crate::report::{Finding, Report, Threshold, fold};

/// The project, its policy, and the flags that all subcommands share.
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

impl Session {
    /// The flag comes first, then the configuration, and then detection.
    pub fn profile(&self, flag: Option<ProfileChoice>) -> ProfileChoice {
        flag.unwrap_or(self.policy.profile())
    }

    /// Returns the command's own threshold, unless `--fail-on` or the configuration replaces it.
    pub fn threshold(&self, own_threshold: Threshold) -> Threshold {
        self.fail_on.or(self.policy.fail_on()).unwrap_or(own_threshold)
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
}
