//! The short name by which a reader knows each target: that of its project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Standing;
use crate::disk::relative_to;
use crate::workflow::Marker;

pub fn of(standings: &[Standing], searched: &[PathBuf]) -> Vec<String> {
    let projects: Vec<(PathBuf, String)> = standings
        .iter()
        .map(|standing| project_of(standing, searched))
        .collect();
    let mut namesakes: HashMap<(&str, &str), usize> = HashMap::new();
    for (standing, (_, name)) in standings.iter().zip(&projects) {
        *namesakes
            .entry((name, standing.target.workflow.about.name))
            .or_default() += 1;
    }
    let mut names = Vec::new();
    for (Standing { target, .. }, (project, name)) in standings.iter().zip(&projects) {
        let place = if target.has_ordinary_name() {
            &target.path
        } else {
            &target.holder
        };
        let within = place.strip_prefix(project).unwrap_or(Path::new(""));
        let is_shared = namesakes.get(&(name.as_str(), target.workflow.about.name)) > Some(&1);
        // Boards and trackers lie anywhere in a project. The others lie at its top, or belong to a package of it.
        let marks_a_top = matches!(target.marker, Marker::Reserved { .. } | Marker::Tree { .. });
        let is_of_a_package = marks_a_top && target.holder != *project;
        let needs_place = (is_shared || is_of_a_package) && !within.as_os_str().is_empty();
        names.push(if needs_place {
            format!("{name}/{}", relative_to(project, place))
        } else {
            name.clone()
        });
    }
    names
}

/// The directory and the name of a target's project: its checkout or, outside git, a child of the searched folder.
fn project_of(standing: &Standing, searched: &[PathBuf]) -> (PathBuf, String) {
    let holder = &standing.target.holder;
    let start = searched
        .iter()
        .find(|start| holder.starts_with(start))
        .unwrap_or(holder);
    let child = holder.ancestors().find(|directory| directory.parent() == Some(start));
    let project = standing.checkout.as_deref().or(child).unwrap_or(start);
    let name = match project.strip_prefix(start) {
        Ok(_) if project != start => relative_to(start, project),
        _ => project
            .file_name()
            .unwrap_or(project.as_os_str())
            .to_string_lossy()
            .into_owned(),
    };
    (project.to_owned(), name)
}
