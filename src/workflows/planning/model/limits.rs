//! The sizes past which a file would take the model too much memory. Each is a hundred times that of a large project.

use std::sync::Arc;

use crate::disk::Source;
use crate::disk::reader::Reader;
use crate::text::words;

/// A JSON value takes up to sixty times the memory of its text.
pub const MAX_JSON_BYTES: usize = 1024 * 1024;
const MAX_PHASE_MENTIONS: usize = 100_000;

/// Returns the roadmap, unless it has too many places that could declare a phase or a dependency.
pub fn roadmap(reader: &Reader, source: Arc<Source>) -> Option<Arc<Source>> {
    // Each takes two bytes at least, so a shorter file is not searched.
    if source.text().len() > 2 * MAX_PHASE_MENTIONS && count_mentions(source.text()) > MAX_PHASE_MENTIONS {
        reader.refuse(
            source.path(),
            "it has more than 100,000 table rows and mentions of a phase".to_owned(),
        );
        return None;
    }
    Some(source)
}

fn count_mentions(roadmap: &str) -> usize {
    roadmap.lines().filter(|line| line.contains('|')).count() + words::after_each(roadmap, &["phase", "phases"]).count()
}

pub fn config(reader: &Reader, source: Arc<Source>) -> Option<Arc<Source>> {
    if source.text().len() > MAX_JSON_BYTES {
        reader.refuse(source.path(), "it is larger than 1 MiB".to_owned());
        return None;
    }
    Some(source)
}
