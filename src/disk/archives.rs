//! Tells the copies that were put away from the files that are live, by the names of their directories.

use std::path::Path;

use super::listing::file_name;

use super::is_checkout;

const ARCHIVE_WORDS: &[&str] = &["archive", "archives", "archived", "backup", "backups", "bak", "old"];

/// Whether `directory` is, or lies in, an archive, a backup or a dot directory. A workflow's own dot directories start
/// with `own_prefix`. Only the names below the project's `root`, and within one checkout, count.
pub fn is_put_away(directory: &Path, root: &Path, own_prefix: &str) -> bool {
    for ancestor in directory.ancestors() {
        if root.starts_with(ancestor) || is_checkout(ancestor) {
            break;
        }
        let name = file_name(ancestor);
        if is_archive(&name) || (name.starts_with('.') && !name.starts_with(own_prefix)) {
            return true;
        }
    }
    false
}

/// Whether a folder is named as people and agents name the one that they move finished work into.
pub fn is_archive_folder(name: &str) -> bool {
    let name = name.trim_start_matches('_').to_ascii_lowercase();
    matches!(name.as_str(), "archive" | "archived" | "archives")
}

/// Whether a name is that of a copy: `map.bak`, `map-old-2`, `map copy`.
pub fn is_named_as_copy(name: &str) -> bool {
    words_of(name).next_back().is_some_and(is_archive_word) || is_named_by_file_manager(name)
}

/// File managers write `map copy 2`, `map - Copy`, `map (copy)` and `Copy of map`. Without a space, as in `deep-copy`,
/// the word is a topic.
fn is_named_by_file_manager(name: &str) -> bool {
    let name = name.to_lowercase();
    let ending = name.split_once(' ').and_then(|(_, rest)| words_of(rest).next_back());
    ending == Some("copy") || name.starts_with("copy of ")
}

/// In the middle of a name, as in `web-archive-viewer`, the word tells what the project is about.
fn is_archive(name: &str) -> bool {
    is_named_as_copy(name) || words_of(name).next().is_some_and(is_archive_word)
}

fn is_archive_word(word: &str) -> bool {
    ARCHIVE_WORDS.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Splits a name into words, and leaves out numbers and versions.
fn words_of(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1)
}
