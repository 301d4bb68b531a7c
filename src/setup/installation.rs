//! Works out whether a hook will find this program later, when the PATH of this run is gone.

use std::path::{Path, PathBuf};

use crate::disk::Project;

pub const PROGRAM: &str = "plan-doctor";

/// Where hooks can find the program.
#[derive(PartialEq, Eq)]
pub enum Installation {
    OnPath,
    /// It is a dependency of the project, in this directory, which only `npx` or the like puts on the PATH.
    InProject(PathBuf),
    /// It is not on the PATH, or only for this run, as under `uvx`.
    Temporary,
}

impl Installation {
    pub fn find(project: &Project) -> Self {
        let mut programs: Vec<PathBuf> = which::which_all(PROGRAM).into_iter().flatten().collect();
        programs.push(project.root().join("node_modules/.bin").join(PROGRAM));
        for program in programs.iter().filter(|program| program.is_file()) {
            let Some(Ok(directory)) = program.parent().map(dunce::canonicalize) else {
                continue;
            };
            if directory.iter().any(|name| name == ".cache" || name == "_npx") && !project.owns(&directory) {
                continue;
            }
            if !is_environment(&directory) {
                return Self::OnPath;
            }
            if project.owns(&directory) {
                return Self::InProject(directory);
            }
        }
        Self::Temporary
    }
}

/// Whether the directory holds the programs of a Node package or of a Python environment.
fn is_environment(directory: &Path) -> bool {
    directory.ends_with("node_modules/.bin") || directory.with_file_name("pyvenv.cfg").exists()
}
