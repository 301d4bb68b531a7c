//! Where git stood in each repository of a project. There are several in a folder of checkouts, or with a submodule.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::disk::{checkout_of, relative_to};
use crate::git::{GitError, HeadMove, ReflogPosition};

/// This is how the project's root is written.
const ROOT: &str = ".";

/// The position of each checkout that has plan files, by its path from the project's root.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct CheckoutPositions(BTreeMap<String, ReflogPosition>);

impl CheckoutPositions {
    /// The checkouts of `earlier` are read too, since a switch of branch may have taken all their plan files away.
    pub fn read(root: &Path, snapshot: &Snapshot, earlier: &Self) -> Self {
        let mut names: BTreeSet<String> = earlier.0.keys().cloned().collect();
        names.insert(ROOT.to_owned());
        for target in &snapshot.targets {
            if let Some(checkout) = checkout_of(&root.join(target)).filter(|checkout| checkout.starts_with(root)) {
                names.insert(relative_to(root, checkout));
            }
        }
        let mut positions = BTreeMap::new();
        for name in names {
            if let Some(position) = ReflogPosition::read(&root.join(&name)) {
                positions.insert(name, position);
            }
        }
        Self(positions)
    }

    /// Lists the moves of `HEAD` from here to `later`. The paths of their changes start at the project's root.
    pub fn moves_until(&self, later: &Self, root: &Path) -> Result<Vec<HeadMove>, GitError> {
        let mut moves = Vec::new();
        for (name, position) in &self.0 {
            let Some(later) = later.0.get(name) else { continue };
            for mut head_move in position.moves_until(later, &root.join(name))? {
                if name != ROOT {
                    for (path, _) in &mut head_move.changes {
                        *path = format!("{name}/{path}");
                    }
                }
                moves.push(head_move);
            }
        }
        Ok(moves)
    }

    /// Lists the files of a stash that was made in the project's own repository between here and `later`.
    pub fn stashed_until(&self, later: &Self, root: &Path) -> Vec<PathBuf> {
        match (self.0.get(ROOT), later.0.get(ROOT)) {
            (Some(position), Some(later)) => position.stashed_until(later, root),
            _ => Vec::new(),
        }
    }

    /// Makes a stash that is new since `earlier` count as new since these positions too.
    pub fn take_stash_from(&mut self, earlier: &Self) {
        if let (Some(position), Some(earlier)) = (self.0.get_mut(ROOT), earlier.0.get(ROOT)) {
            position.stash = earlier.stash.clone();
        }
    }
}
