//! Git: the program, a repository's layout, and the files of other commits.

mod commit;
mod head;
mod history;
mod layout;
mod objects;
pub mod paths;
mod program;
mod revision;
mod settings;
mod state;

pub use commit::{
    commit, ignored_files, is_ignored, is_within_a_commit, is_within_our_commit, tracked_files, untracked_files,
};
pub use head::Head;
pub use history::{Against, BaseError, History};
pub use layout::{common_directory, own_directory};
pub use program::GitError;
pub use revision::Revision;
pub use settings::{hooks_directory, would_ignore};
pub use state::hazard;
