//! This module checks the new roadmap against the old one before anything is written.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::disk::Source;
use crate::repair::Rewrite;
use crate::report::Failure;
use crate::workflows::planning::migrate::milestones::is_obsolete_heading;
use crate::workflows::planning::model::{Mode, Roadmap};

/// Returns the new roadmap, if it is in the current format and has every line and entry of the old one.
pub fn read_back(old: &Roadmap, rewrite: &Rewrite, mode: Mode) -> Result<Roadmap, Failure> {
    let source = Source::decode(&rewrite.path, rewrite.text_after().as_bytes());
    let new = Roadmap::parse(Arc::new(source), mode, None, HashSet::new);
    let flaw = if let Some(line) = lost_line(&old.source, &new.source) {
        format!("line {line} would be lost")
    } else if new.lines.len() != old.lines.len() {
        "some phases would read differently".to_owned()
    } else if !new.format.is_current() || new.unclosed.is_some() {
        "the result would not be in the current format".to_owned()
    } else {
        return Ok(new);
    };
    let message = format!("cannot convert ROADMAP.md: {flaw}; convert it by hand");
    Err(Failure::new("verify_failed", message))
}

/// Returns the number of the first old line that the new text lacks. A `##` heading may have become a `###`.
fn lost_line(old: &Source, new: &Source) -> Option<usize> {
    let mut unclaimed: HashMap<&str, isize> = HashMap::new();
    for line in new.lines() {
        *unclaimed.entry(line.text).or_default() += 1;
    }
    let mut claim = |text: &str| {
        let Some(count) = unclaimed.get_mut(text) else {
            return false;
        };
        *count -= 1;
        *count >= 0
    };
    let mut changed: Vec<_> = old.lines().collect();
    changed.retain(|line| !line.text.trim().is_empty() && !is_obsolete_heading(line.text) && !claim(line.text));
    changed.retain(|line| !(line.text.starts_with("## ") && claim(&format!("#{}", line.text))));
    Some(changed.first()?.number)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost(old: &str, new: &str) -> Option<usize> {
        let old = Source::decode("old", old.as_bytes());
        lost_line(&old, &Source::decode("new", new.as_bytes()))
    }

    #[test]
    fn only_the_old_headings_may_go_and_only_a_section_heading_may_deepen() {
        assert_eq!(lost("## Phases\n\n## v1.0\ntext\n", "text\n### v1.0\n"), None);
        assert_eq!(lost("text\ntext\n", "text\n"), Some(2));
        assert_eq!(lost("### v1.0\n", "#### v1.0\n"), Some(1));
        assert_eq!(lost("## Current Milestone: v1.0\n", ""), Some(1));
    }
}
