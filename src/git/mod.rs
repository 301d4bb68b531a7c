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
mod unsaved;

pub use commit::{commit, is_within_a_commit, is_within_our_commit};
pub use head::Head;
pub use history::{Against, BaseError, History};
pub use layout::{common_directory, own_directory};
pub use paths::{ignored_files, is_ignored, staged_deletions, tracked_files, untracked_files, would_ignore};
pub use program::GitError;
pub use revision::Revision;
pub use settings::hooks_directory;
pub use state::hazard;
pub use unsaved::unsaved_work;
