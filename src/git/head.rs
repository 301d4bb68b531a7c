//! Where a checkout stands.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::layout::{common_directory, own_directory};
use super::program::{GitError, output};
use crate::disk::Source;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Head {
    /// `None` before the first commit.
    pub(super) commit: Option<String>,
    /// `None` if it is on no branch.
    pub(super) branch: Option<String>,
}

impl Head {
    pub fn read(top_level: &Path) -> Result<Self, GitError> {
        if let Some(head) = Self::from_files(top_level) {
            return Ok(head);
        }
        let answer = output(
            top_level,
            ["rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD"],
        )?;
        let answer = String::from_utf8_lossy(&answer);
        let mut lines = answer.lines().map(str::to_owned);
        Ok(Self {
            commit: lines.next(),
            branch: lines.next().filter(|name| name != "HEAD"),
        })
    }

    /// Starting git takes as long as checking a small project. `None` where only git can tell, as for a packed ref.
    fn from_files(top_level: &Path) -> Option<Self> {
        let head = Source::read(own_directory(top_level)?.join("HEAD")).ok()?;
        let branch = head.text().trim().strip_prefix("ref: ").map(str::to_owned);
        let holder = match &branch {
            Some(branch) => Source::read(common_directory(top_level)?.join(branch)).ok()?,
            None => head,
        };
        let commit = holder.text().trim();
        is_object_id(commit).then(|| Self {
            commit: Some(commit.to_owned()),
            branch,
        })
    }
}

pub(super) fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
