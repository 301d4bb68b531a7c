//! The stories that are finished, each with its File List.

use std::collections::HashSet;
use std::path::Path;

use super::sprint::Sprint;
use super::status::Stage;
use super::story::Story;
use crate::claims::{Finished, Item, Text};
use crate::text::words::{skip_symbols, strip_phrase};
use crate::workflow::Context;

const FOLDERS: &[&str] = &["_bmad-output", "docs"];

pub fn finished(sprint: &Sprint, at: &Context) -> Finished {
    let pairs = sprint.pairs();
    let tracked: HashSet<&Path> = pairs.iter().flat_map(|pair| &pair.files).map(|file| &*file.path).collect();
    let mut items = Vec::new();
    for story in sprint.stories.files.iter().filter(|story| is_finished(story)) {
        // A story that is not yet in the tracker is listed too, so that adding it there does not make it new.
        let is_tracked = tracked.contains(&*story.path);
        let text = if is_tracked { Text::Lists { keys: &[], is_section } } else { Text::Nowhere };
        items.push(Item { identities: vec![story.stem()], document: story.path.clone(), source: None, text });
    }
    Finished { project: project_of(at).to_owned(), items }
}

fn is_finished(story: &Story) -> bool {
    story.statuses.iter().any(|status| matches!(status.stage, Some(Stage::Review | Stage::Done)))
}

fn is_section(heading: &str) -> bool {
    strip_phrase(heading, "file list").is_some_and(|rest| skip_symbols(rest).is_empty())
}

/// The directory above BMAD's folder or, if that has a name of the user's own, above the tracker's.
fn project_of<'a>(at: &Context<'a>) -> &'a Path {
    let mut directories = at.path.ancestors().skip(1).take_while(|directory| *directory != at.root).peekable();
    let own = directories.peek().copied();
    let folder = directories.find(|directory| FOLDERS.iter().any(|name| directory.ends_with(name)));
    folder.or(own).and_then(Path::parent).unwrap_or(at.root)
}
