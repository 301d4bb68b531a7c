//! The stories that are finished, each with its File List.

use std::collections::HashSet;
use std::path::Path;

use super::search;
use super::sprint::Sprint;
use super::status::Stage;
use super::story::Story;
use super::tracker::Tracker;
use crate::claims::{Finished, Item, Text};
use crate::disk::Files;
use crate::text::words::{skip_symbols, strip_phrase};
use crate::workflow::Context;

const FOLDERS: &[&str] = &["_bmad-output", "docs"];

pub fn finished(sprint: &Sprint, files: &dyn Files, at: &Context) -> Finished {
    let pairs = sprint.pairs();
    let tracked: HashSet<&Path> = pairs
        .iter()
        .flat_map(|pair| &pair.files)
        .map(|file| &*file.path)
        .collect();
    let mut items = Vec::new();
    let archived = archived(sprint, files);
    for story in sprint
        .stories
        .files
        .iter()
        .chain(&archived)
        .filter(|story| is_finished(story))
    {
        // A story that is archived or not yet in the tracker is listed too, so that bringing it in does not make it new.
        let is_tracked = tracked.contains(&*story.path);
        let text = if is_tracked {
            Text::Lists { keys: &[], is_section }
        } else {
            Text::Nowhere
        };
        items.push(Item {
            identities: vec![story.stem()],
            document: story.path.clone(),
            source: None,
            text,
        });
    }
    Finished {
        project: project_of(at).to_owned(),
        items,
    }
}

/// As among live files, only one whose name has an id or is a key is opened.
fn archived(sprint: &Sprint, files: &dyn Files) -> Vec<Story> {
    let live = sprint.tracker.iter().flat_map(Tracker::stories);
    let keys: HashSet<&str> = live.map(|entry| entry.name.as_str()).collect();
    let mut stories: Vec<Story> = search::archived(files, &sprint.stories.archives)
        .into_iter()
        .map(Story::named)
        .collect();
    stories.retain(|story| story.name.id().is_some() || keys.contains(story.name.as_str()));
    for story in &mut stories {
        if let Ok(source) = files.source(&story.path) {
            story.read(&source);
        }
    }
    stories
}

fn is_finished(story: &Story) -> bool {
    story
        .statuses
        .iter()
        .any(|status| matches!(status.stage, Some(Stage::Review | Stage::Done)))
}

fn is_section(heading: &str) -> bool {
    strip_phrase(heading, "file list").is_some_and(|rest| skip_symbols(rest).is_empty())
}

/// The directory above BMAD's folder or, if that has a name of the user's own, above the tracker's.
pub(super) fn project_of<'a>(at: &Context<'a>) -> &'a Path {
    let mut directories = at
        .path
        .ancestors()
        .skip(1)
        .take_while(|directory| *directory != at.root)
        .peekable();
    let own = directories.peek().copied();
    let folder = directories.find(|directory| FOLDERS.iter().any(|name| directory.ends_with(name)));
    folder.or(own).and_then(Path::parent).unwrap_or(at.root)
}
