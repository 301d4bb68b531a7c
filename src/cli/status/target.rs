//! What `status` knows of each target, and the short name by which a reader knows it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::check::CheckTarget;
use crate::disk::relative_to;
use crate::work::TargetProgress;

/// One target, with its progress and the number of its findings.
pub struct TargetStatus {
    pub target: CheckTarget,
    pub progress: Option<TargetProgress>,
    pub errors: usize,
    pub warnings: usize,
}

/// Names each target after its project, and adds its place in the project where the name is not enough.
pub fn short_names(statuses: &[TargetStatus], searched: &[PathBuf]) -> Vec<String> {
    let projects: Vec<(&Path, String)> = statuses.iter().map(|status| status.project(searched)).collect();
    let mut namesakes: HashMap<(&str, &str), usize> = HashMap::new();
    for (status, (_, name)) in statuses.iter().zip(&projects) {
        *namesakes.entry((name, status.target.workflow.info.name)).or_default() += 1;
    }
    let mut names = Vec::new();
    for (status, (project, name)) in statuses.iter().zip(&projects) {
        let target = &status.target;
        let package = status.package();
        let has_namesake = namesakes[&(name.as_str(), target.workflow.info.name)] > 1;
        let place = if target.has_ordinary_name() {
            &target.path
        } else if has_namesake {
            &target.holder
        } else {
            package
        };
        let is_below_top = place.starts_with(project) && place != *project;
        if is_below_top && (has_namesake || package != *project) {
            names.push(format!("{name}/{}", relative_to(project, place)));
        } else {
            names.push(name.clone());
        }
    }
    names
}

impl TargetStatus {
    /// Returns the directory whose work the target plans. A tracker lies some way below it.
    fn package(&self) -> &Path {
        match &self.progress {
            Some(progress) if progress.project.is_absolute() => &progress.project,
            _ => &self.target.holder,
        }
    }

    /// Returns the directory and name of the project: its checkout or, outside git, a child of the searched folder.
    fn project<'a>(&'a self, searched: &'a [PathBuf]) -> (&'a Path, String) {
        let holder = &self.target.holder;
        let start = searched.iter().find(|start| holder.starts_with(start));
        let start = start.unwrap_or(holder);
        let package = self.package();
        let child = package.ancestors().find(|directory| directory.parent() == Some(start));
        let project = self.target.checkout().or(child).unwrap_or(package);
        if project.starts_with(start) && project != start {
            return (project, relative_to(start, project));
        }
        let name = project.file_name().unwrap_or(project.as_os_str());
        (project, name.to_string_lossy().into_owned())
    }
}
