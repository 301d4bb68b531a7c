//! Git: the program, a repository's layout, and the files of other commits.

mod commit;
mod history;
mod layout;
mod objects;
mod program;
mod revision;

pub use commit::{commit, is_ignored};
pub use history::{BaseError, History};
pub use layout::{common_directory, own_directory};
pub use revision::Revision;
