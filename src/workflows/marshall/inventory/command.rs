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

/// Why the command given as `--inventory-cmd` listed no lessons.
#[derive(Debug, thiserror::Error)]
pub enum InventoryCommandError {
    #[error("the inventory command could not start: {0}")]
    NotStarted(#[from] io::Error),
    #[error("the inventory command failed ({status}){last_line}")]
    Failed { status: ExitStatus, last_line: String },
    #[error("the inventory command was ended after {} seconds", TIMEOUT.as_secs())]
    TimedOut,
    #[error("the inventory command printed more than the limit of 8 MiB")]
    TooMuchOutput,
    #[error("the inventory command was interrupted")]
    Interrupted,
    #[error("the inventory command {0}")]
    Output(#[from] ListingError),
}

pub fn live_ids(line: &str, directory: &Path) -> Result<Vec<String>, InventoryCommandError> {
    let mut command = shell::command(line);
    command.current_dir(directory);
    let finished = process::run(command, Arc::default(), TIMEOUT)?;
    match finished.ending {
        Ending::Exited(status) if status.success() => Ok(listing::ids(&encoding_rs::UTF_8.decode(&finished.stdout).0)?),
        Ending::Exited(status) => {
            let last_line = match finished.stderr_tail.lines().next_back() {
                Some(line) => format!(": {}", shortened(line)),
                None => String::new(),
            };
            Err(InventoryCommandError::Failed { status, last_line })
        }
        Ending::TimedOut => Err(InventoryCommandError::TimedOut),
        Ending::TooMuchOutput => Err(InventoryCommandError::TooMuchOutput),
        Ending::Interrupted => Err(InventoryCommandError::Interrupted),
    }
}
