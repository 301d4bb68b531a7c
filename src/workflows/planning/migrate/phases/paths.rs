//! Rewrites paths such as `phases/active/01-charts/01-01-PLAN.md`, through which plans load their context.

use std::collections::HashMap;

use super::map::Edits;
use super::references::{NAME_BYTES, file_name};
use super::renaming::Fate;
use crate::text::words;
use crate::workflows::planning::model::directory::Folder;

/// Every directory by its name; a merged one under the name of each half.
pub struct Paths<'a>(HashMap<&'a str, Vec<(Folder, &'a Fate<'a>)>>);

impl<'a> Paths<'a> {
    pub fn of(fates: &'a [Fate<'a>]) -> Self {
        let mut by_name: HashMap<&str, Vec<_>> = HashMap::new();
        for fate in fates {
            for half in fate.place.halves.iter() {
                by_name.entry(&half.name).or_default().push((half.folder, fate));
            }
        }
        Self(by_name)
    }

    /// `text` starts at offset `start` of its file, and speaks for `milestone`.
    pub fn rewrite(&self, text: &str, start: usize, milestone: Option<usize>, edits: &mut Edits) {
        for (at, marker) in text.match_indices("phases/").filter(|(at, _)| starts_path(&text[..*at])) {
            for (part, new) in self.replacements(&text[at + marker.len()..], milestone).into_iter().flatten() {
                let range = words::range_in(text, part);
                edits.offer(start + range.start..start + range.end, Some(new));
            }
        }
    }

    /// The parts of `[STATE/]DIRECTORY[/FILE]` that change.
    fn replacements<'t>(&self, path: &'t str, milestone: Option<usize>) -> Option<Vec<(&'t str, String)>> {
        let state = file_name(path);
        let (folder, at_name) = match Folder::named(state).zip(path[state.len()..].strip_prefix('/')) {
            Some(found) => found,
            None => (Folder::Flat, path),
        };
        let (name, candidates) = self.longest_name(at_name)?;
        // A path may give the state folder that the directory had, or will have.
        let exact = candidates.iter().find(|(own, _)| *own == folder);
        let sole =
            || candidates.first().filter(|(_, first)| candidates.iter().all(|(_, each)| std::ptr::eq(*each, *first)));
        let (_, fate) =
            exact.or_else(sole).or_else(|| candidates.iter().find(|(_, fate)| fate.milestone == milestone))?;
        let (new_name, directory) = (fate.new_name()?, fate.place.directory());
        let mut changes = vec![match exact.filter(|_| folder != directory.folder) {
            // The half that it names is merged away.
            Some(_) => {
                let state = &directory.label[..directory.label.len() - directory.name.len()];
                (words::before(path, &at_name[name.len()..]), format!("{state}{new_name}"))
            }
            None => (name, new_name),
        }];
        let inside = at_name[name.len()..].strip_prefix('/').map(|rest| rest.strip_prefix("plans/").unwrap_or(rest));
        let file =
            inside.map(|rest| (file_name(rest), rest)).filter(|(file, rest)| !rest[file.len()..].starts_with('/'));
        changes.extend(file.zip(fate.files.as_ref()).and_then(|((file, _), rule)| rule.prefix(file)));
        Some(changes)
    }

    /// Names can hold spaces and punctuation, so a name is known by being one.
    fn longest_name<'t>(&self, text: &'t str) -> Option<(&'t str, &[(Folder, &'a Fate<'a>)])> {
        let limit = text.bytes().take(NAME_BYTES).take_while(|byte| !b"/\n".contains(byte)).count();
        let ends_name =
            |rest: &str| !rest.trim_start_matches('.').starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c));
        let splits = (1..=limit).rev().filter_map(|end| text.split_at_checked(end));
        splits.filter_map(|(name, rest)| Some((name, self.0.get(name).filter(|_| ends_name(rest))?.as_slice()))).next()
    }
}

/// The archive's `v1.0-phases/` and `milestones/v1.0/phases/` are other directories.
fn starts_path(before: &str) -> bool {
    let above =
        before.strip_suffix('/').map(|rest| rest.trim_end_matches(|c: char| c.is_ascii_digit() || ".v".contains(c)));
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-')
        && !above.is_some_and(|rest| rest.ends_with("milestones/"))
}
