//! Everything that talks to git: its program, the state of a checkout, and the files of other commits.

mod checkout;
mod commit;
mod hazard;
mod history;
pub mod merging;
mod objects;
pub mod paths;
mod program;
mod reflog;
mod revision;
mod snapshot_base;
mod staged;
mod unsaved;

pub use checkout::{Head, common_directory, has_global_hooks, hooks_directory, is_linked_worktree, own_directory};
pub use commit::{commit, is_within_a_commit, is_within_our_commit};
pub use hazard::hazard;
pub use history::{Against, BaseError, History};
pub use objects::{ObjectId, ObjectStore, TreeEntry, read_kept_content};
pub use paths::{ignored_files, is_ignored, last_committed, untracked_files, would_ignore};
pub use program::GitError;
pub use reflog::{HeadMove, MoveCause, ReflogPosition};
pub use revision::Revision;
pub use snapshot_base::SnapshotBase;
pub use staged::{StagedFiles, staged_source};
pub use unsaved::{can_restore_deletions, unsaved_work};
