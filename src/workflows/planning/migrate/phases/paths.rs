//! Rewrites paths such as `phases/active/01-charts/01-01-PLAN.md`, through which plans load their context.

use std::collections::HashMap;

use super::map::Edits;
use super::references::{NAME_BYTES, file_name};
use super::renaming::Renumbering;
use crate::text::words;
use crate::workflows::planning::model::StateFolder;

/// Every directory by its name; a merged one under the name of each half.
pub struct Paths<'a>(HashMap<&'a str, Vec<Namesake<'a>>>);

/// One of the directories that have a name, which differ in their state folder.
struct Namesake<'a> {
    folder: StateFolder,
    renumbering: &'a Renumbering<'a>,
}

/// A slice of the text, and what takes its place.
type Replacement<'t> = (&'t str, String);

impl<'a> Paths<'a> {
    pub fn of(renumberings: &'a [Renumbering<'a>]) -> Self {
        let mut by_name: HashMap<&str, Vec<_>> = HashMap::new();
        for renumbering in renumberings {
            for half in &renumbering.merged.halves {
                by_name.entry(&half.name).or_default().push(Namesake {
                    folder: half.folder,
                    renumbering,
                });
            }
        }
        Self(by_name)
    }

    /// `text` starts at offset `start` of its file, and speaks for `milestone`.
    pub fn rewrite(&self, text: &str, start: usize, milestone: Option<usize>, edits: &mut Edits) {
        for (at, marker) in text
            .match_indices("phases/")
            .filter(|(at, _)| starts_path(&text[..*at]))
        {
            for (part, new) in self
                .replacements(&text[at + marker.len()..], milestone)
                .unwrap_or_default()
            {
                let range = words::range_in(text, part);
                edits.offer(start + range.start..start + range.end, Some(new));
            }
        }
    }

    /// The parts of `[STATE/]DIRECTORY[/FILE]` that change.
    fn replacements<'t>(&self, path: &'t str, milestone: Option<usize>) -> Option<Vec<Replacement<'t>>> {
        let (folder, from_name) = split_folder(path);
        let (name, namesakes) = self.longest_name(from_name)?;
        let after_name = &from_name[name.len()..];
        let meant = meant_among(namesakes, folder, milestone)?;
        let (new_name, kept) = (meant.renumbering.new_name()?, meant.renumbering.merged.kept());

        let is_merged_away = meant.folder == folder && folder != kept.folder;
        let mut replacements = if is_merged_away {
            let kept_folder = &kept.label[..kept.label.len() - kept.name.len()];
            vec![(words::before(path, after_name), format!("{kept_folder}{new_name}"))]
        } else {
            vec![(name, new_name)]
        };
        if let (Some(file), Some(rule)) = (file_in(after_name), &meant.renumbering.files) {
            replacements.extend(rule.prefix(file));
        }
        Some(replacements)
    }

    /// Names can hold spaces and punctuation, so a name is known by being one.
    fn longest_name<'t>(&self, text: &'t str) -> Option<(&'t str, &[Namesake<'a>])> {
        let limit = text
            .bytes()
            .take(NAME_BYTES)
            .take_while(|byte| !b"/\n".contains(byte))
            .count();
        for (name, rest) in (1..=limit).rev().filter_map(|end| text.split_at_checked(end)) {
            if let Some(namesakes) = self.0.get(name)
                && !continues_name(rest)
            {
                return Some((name, namesakes));
            }
        }
        None
    }
}

/// The state folder that a path starts with, and the rest.
fn split_folder(path: &str) -> (StateFolder, &str) {
    let first = file_name(path);
    match (StateFolder::named(first), path[first.len()..].strip_prefix('/')) {
        (Some(folder), Some(rest)) => (folder, rest),
        _ => (StateFolder::Flat, path),
    }
}

/// A path may give the state folder that the directory had, or will have, so that need not match.
fn meant_among<'n, 'a>(
    namesakes: &'n [Namesake<'a>],
    folder: StateFolder,
    milestone: Option<usize>,
) -> Option<&'n Namesake<'a>> {
    if let Some(exact) = namesakes.iter().find(|namesake| namesake.folder == folder) {
        return Some(exact);
    }
    let first = namesakes.first()?;
    if namesakes
        .iter()
        .all(|namesake| std::ptr::eq(namesake.renumbering, first.renumbering))
    {
        return Some(first);
    }
    namesakes
        .iter()
        .find(|namesake| namesake.renumbering.milestone == milestone)
}

/// The name in `/FILE` or `/plans/FILE`. Files that lie deeper are not renamed.
fn file_in(after_directory: &str) -> Option<&str> {
    let inside = after_directory.strip_prefix('/')?;
    let inside = inside.strip_prefix("plans/").unwrap_or(inside);
    let file = file_name(inside);
    (!inside[file.len()..].starts_with('/')).then_some(file)
}

fn continues_name(rest: &str) -> bool {
    rest.trim_start_matches('.')
        .starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c))
}

/// The archive's `v1.0-phases/` and `milestones/v1.0/phases/` are other directories.
fn starts_path(before: &str) -> bool {
    let above = before
        .strip_suffix('/')
        .map(|rest| rest.trim_end_matches(|c: char| c.is_ascii_digit() || ".v".contains(c)));
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-')
        && !above.is_some_and(|rest| rest.ends_with("milestones/"))
}
