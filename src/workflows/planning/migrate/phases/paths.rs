//! This module rewrites paths such as `phases/active/01-charts/01-01-PLAN.md`, through which plans load their context.

use std::collections::HashMap;

use super::id_map::TextEdits;
use super::references::{NAME_BYTES, file_name};
use super::renaming::Renumbering;
use crate::text::words;
use crate::workflows::planning::model::StateFolder;

/// Knows every phase directory by its old name, and a merged one by the name of each half.
pub struct PathRewriter<'a>(HashMap<&'a str, Vec<OldDirectory<'a>>>);

/// One of the directories that have a name. They differ in their state folder.
type OldDirectory<'a> = (StateFolder, &'a Renumbering<'a>);

impl<'a> PathRewriter<'a> {
    pub fn new(renumberings: &'a [Renumbering<'a>]) -> Self {
        let mut by_name: HashMap<&str, Vec<_>> = HashMap::new();
        for renumbering in renumberings {
            for half in &renumbering.merged.halves {
                by_name.entry(&half.name).or_default().push((half.folder, renumbering));
            }
        }
        Self(by_name)
    }

    /// `text` starts at offset `start` of its file, and speaks of `milestone`.
    pub fn rewrite(&self, text: &str, start: usize, milestone: Option<usize>, edits: &mut TextEdits) {
        for (offset, marker) in text.match_indices("phases/") {
            if !can_start_path(&text[..offset]) {
                continue;
            }
            let path = &text[offset + marker.len()..];
            for (old, new) in self.replacements(path, milestone).unwrap_or_default() {
                let range = words::range_in(text, old);
                edits.add(start + range.start..start + range.end, Some(new));
            }
        }
    }

    /// Returns the slices of `[STATE/]DIRECTORY[/FILE]` that change, each with what takes its place.
    fn replacements<'t>(&self, path: &'t str, milestone: Option<usize>) -> Option<Vec<(&'t str, String)>> {
        let (folder_in_path, from_name) = split_folder(path);
        let name = self.longest_name(from_name)?;
        let after_name = &from_name[name.len()..];
        let (folder, renumbering) = self.directory_meant(name, folder_in_path, milestone)?;
        let new_name = renumbering.new_name()?;
        let kept = renumbering.merged.kept();

        let is_merged_away = folder == folder_in_path && folder != kept.folder;
        let mut replacements = if is_merged_away {
            let kept_folder = &kept.label[..kept.label.len() - kept.name.len()];
            vec![(words::before(path, after_name), format!("{kept_folder}{new_name}"))]
        } else {
            vec![(name, new_name)]
        };
        if let (Some(file), Some(renaming)) = (file_in(after_name), &renumbering.files) {
            replacements.extend(renaming.new_prefix(file));
        }
        Some(replacements)
    }

    /// Names can hold spaces and punctuation, so only the known names tell where one ends.
    fn longest_name<'t>(&self, text: &'t str) -> Option<&'t str> {
        let bytes = text.bytes().take(NAME_BYTES);
        let limit = bytes.take_while(|byte| !b"/\n".contains(byte)).count();
        for end in (1..=limit).rev() {
            if let Some((name, rest)) = text.split_at_checked(end)
                && self.0.contains_key(name)
                && !continues_name(rest)
            {
                return Some(name);
            }
        }
        None
    }

    /// A path may give the state folder that the directory had, or will have, so that need not match.
    fn directory_meant(&self, name: &str, folder: StateFolder, milestone: Option<usize>) -> Option<OldDirectory<'a>> {
        let named = self.0.get(name)?;
        if let Some(exact) = named.iter().find(|(other, _)| *other == folder) {
            return Some(*exact);
        }
        let (_, first) = named[0];
        if named.iter().all(|(_, other)| std::ptr::eq(*other, first)) {
            return Some(named[0]);
        }
        named.iter().copied().find(|(_, other)| other.milestone == milestone)
    }
}

/// Returns the state folder that a path starts with, and the rest.
fn split_folder(path: &str) -> (StateFolder, &str) {
    let first = file_name(path);
    match (StateFolder::named(first), path[first.len()..].strip_prefix('/')) {
        (Some(folder), Some(rest)) => (folder, rest),
        _ => (StateFolder::Flat, path),
    }
}

/// Returns the name in `/FILE` or `/plans/FILE`. Files that lie deeper are not renamed.
fn file_in(after_directory: &str) -> Option<&str> {
    let inside = after_directory.strip_prefix('/')?;
    let inside = inside.strip_prefix("plans/").unwrap_or(inside);
    let file = file_name(inside);
    (!inside[file.len()..].starts_with('/')).then_some(file)
}

fn continues_name(rest: &str) -> bool {
    let rest = rest.trim_start_matches('.');
    rest.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c))
}

/// The archive's `v1.0-phases/` and `milestones/v1.0/phases/` are other directories.
fn can_start_path(before: &str) -> bool {
    let Some(parent) = before.strip_suffix('/') else {
        return !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-');
    };
    let above_version = parent.trim_end_matches(|c: char| c.is_ascii_digit() || ".v".contains(c));
    !above_version.ends_with("milestones/")
}
