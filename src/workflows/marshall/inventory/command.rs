//! Runs the command that lists the live lessons.

use std::io;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use super::listing::{self, ListingError};
use crate::process::{self, Ending, shell};
use crate::report::text::shortened;

const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("the inventory command could not start: {0}")]
    NotStarted(#[from] io::Error),
    #[error("the inventory command failed ({status}){last_words}")]
    Failed { status: ExitStatus, last_words: String },
    #[error("the inventory command was ended after {} seconds", TIMEOUT.as_secs())]
    TimedOut,
    #[error("the inventory command printed more than the limit of 8 MiB")]
    TooMuchOutput,
    #[error("the inventory command was interrupted")]
    Interrupted,
    #[error("the inventory command {0}")]
    Output(#[from] ListingError),
}

pub fn live_ids(line: &str, directory: &Path) -> Result<Vec<String>, CommandError> {
    let mut command = shell::command(line);
    command.current_dir(directory);
    let finished = process::run(command, Arc::default(), TIMEOUT)?;
    match finished.ending {
        Ending::Exited(status) if status.success() => Ok(listing::ids(&encoding_rs::UTF_8.decode(&finished.stdout).0)?),
        Ending::Exited(status) => {
            let last_words = finished
                .stderr_tail
                .lines()
                .next_back()
                .map(|line| format!(": {}", shortened(line)));
            Err(CommandError::Failed {
                status,
                last_words: last_words.unwrap_or_default(),
            })
        }
        Ending::TimedOut => Err(CommandError::TimedOut),
        Ending::TooMuchOutput => Err(CommandError::TooMuchOutput),
        Ending::Interrupted => Err(CommandError::Interrupted),
    }
}
