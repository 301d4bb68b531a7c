//! Git: the program, a repository's layout, and the files of other commits.

mod commit;
mod history;
mod layout;
mod objects;
pub mod paths;
mod program;
mod revision;
mod state;

pub use commit::{commit, ignored_files, is_ignored, is_within_a_commit, is_within_our_commit, untracked_files};
pub use history::{BaseError, History};
pub use layout::{common_directory, own_directory};
pub use program::GitError;
pub use revision::Revision;
pub use state::hazard;
