//! Checks the new roadmap against the old one before anything is written.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::disk::Source;
use crate::repair::Rewrite;
use crate::report::Failure;
use crate::workflows::planning::migrate::milestones::Outline;
use crate::workflows::planning::model::{Mode, Roadmap};

/// The new roadmap, if it is in the current format and has every line and entry of the old one.
pub fn read_back(old: &Roadmap, rewrite: &Rewrite, mode: Mode) -> Result<Roadmap, Failure> {
    let new = Roadmap::parse(
        Arc::new(Source::decode(&rewrite.path, rewrite.text_after().as_bytes())),
        mode,
        HashSet::new,
    );
    let flaw = match lost_line(&old.source, &new.source) {
        Some(line) => format!("line {line} would be lost"),
        None if new.lines.len() != old.lines.len() => "some phases would read differently".to_owned(),
        None if !new.format.is_current() || new.unclosed.is_some() => {
            "the result would not be in the current format".to_owned()
        }
        None => return Ok(new),
    };
    Err(Failure::new(
        "verify_failed",
        format!("cannot convert ROADMAP.md: {flaw}; convert it by hand"),
    ))
}

fn lost_line(old: &Source, new: &Source) -> Option<usize> {
    let mut supply: HashMap<&str, usize> = HashMap::new();
    for line in new.lines() {
        *supply.entry(line.text).or_default() += 1;
    }
    let mut take = |text: &str| {
        supply
            .get_mut(text)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    };
    let needed = old
        .lines()
        .filter(|line| !line.text.trim().is_empty() && !Outline::is_dispensable(line.text));
    let changed: Vec<_> = needed.filter(|line| !take(line.text)).collect();
    let lost = changed
        .into_iter()
        .find(|line| !(line.text.starts_with("## ") && take(&format!("#{}", line.text))));
    lost.map(|line| line.number)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost(old: &str, new: &str) -> Option<usize> {
        lost_line(
            &Source::decode("old", old.as_bytes()),
            &Source::decode("new", new.as_bytes()),
        )
    }

    #[test]
    fn only_the_old_headings_may_go_and_only_a_section_heading_may_deepen() {
        assert_eq!(lost("## Phases\n\n## v1.0\ntext\n", "text\n### v1.0\n"), None);
        assert_eq!(lost("text\ntext\n", "text\n"), Some(2));
        assert_eq!(lost("### v1.0\n", "#### v1.0\n"), Some(1));
        assert_eq!(lost("## Current Milestone: v1.0\n", ""), Some(1));
    }
}
