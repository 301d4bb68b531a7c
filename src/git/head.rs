//! Where a checkout stands.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::program::{GitError, output};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Head {
    /// `None` before the first commit.
    pub(super) commit: Option<String>,
    /// `None` if it is on no branch.
    pub(super) branch: Option<String>,
}

impl Head {
    pub fn read(top_level: &Path) -> Result<Self, GitError> {
        let answer = output(top_level, ["rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD"])?;
        let answer = String::from_utf8_lossy(&answer);
        let mut lines = answer.lines().map(str::to_owned);
        Ok(Self { commit: lines.next(), branch: lines.next().filter(|name| name != "HEAD") })
    }
}
