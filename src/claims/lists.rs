//! The entries of a document's lists of files. Each is a range of its text, with the lines that continue it.

use std::ops::Range;

use super::{hedge, path};
use crate::disk::Source;
use crate::text::frontmatter::loose;
use crate::text::item::{Item, indentation};
use crate::text::markdown::{self, Block, FrontmatterSpan, Line, Markdown};
use crate::text::words::{range_in, skip_symbols};

/// Read line by line, since the YAML is often invalid, and a parser would drop a comment such as `# deleted`.
pub fn in_frontmatter(text: &str, keys: &[&str]) -> Vec<Range<usize>> {
    let FrontmatterSpan::Closed { yaml, .. } = markdown::frontmatter_span(text) else {
        return Vec::new();
    };
    let mut entries: Vec<Range<usize>> = Vec::new();
    let (mut parent, mut is_wanted) = ("", false);
    // That of the item which deeper lines continue.
    let mut item_indent = None;
    for line in text[yaml].lines() {
        let (content, indent) = (line.trim(), indentation(line));
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        if item_indent.is_some_and(|item| indent > item) {
            if let Some(entry) = entries.last_mut().filter(|_| is_wanted) {
                entry.end = range_in(text, content).end;
            }
            continue;
        }
        let item = loose::item(content);
        item_indent = item.map(|_| indent);
        let value = match loose::key_and_value(content) {
            Some((key, value)) if indent == 0 => {
                (parent, is_wanted) = (key, keys.contains(&key));
                value
            }
            Some((key, value)) => {
                is_wanted = keys.contains(&format!("{parent}.{key}").as_str());
                value
            }
            None => item.unwrap_or(content),
        };
        match loose::flow_items(value) {
            _ if !is_wanted => {}
            Some(items) => entries.extend(items.map(|item| range_in(text, item))),
            None => entries.push(range_in(text, value)),
        }
    }
    entries
}

/// Less those under a label that disowns them, such as `Deleted:`.
pub fn in_sections(source: &Source, is_section: fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut section = Section::default();
    for line in Markdown::parse(source).prose() {
        match line.heading() {
            Some((level, heading)) if section.level.is_none_or(|open| level <= open) => {
                let level = is_section(skip_symbols(heading)).then_some(level);
                section = Section {
                    level,
                    entries: section.entries,
                    ..Section::default()
                };
            }
            _ if section.level.is_some() => section.read(line),
            _ => {}
        }
    }
    section.entries
}

#[derive(Default)]
struct Section {
    /// `None` between the sections that list files.
    level: Option<u8>,
    is_disowned: bool,
    last: Last,
    entries: Vec<Range<usize>>,
}

/// What the line above belongs to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Last {
    Entry,
    OtherItem,
    #[default]
    NoItem,
}

impl Section {
    fn read(&mut self, line: Line) {
        let content = line.text.trim();
        if let Some(item) = Item::parse(line) {
            self.last = if !item.is_unticked() && self.add(line, item.text) {
                Last::Entry
            } else {
                Last::OtherItem
            };
            if path::leading(item.text).is_none() && item.text.trim_end_matches(['*', '_']).ends_with([':', '：']) {
                self.is_disowned = hedge::disowns(item.text);
            }
        } else if let Some(cells) = content.strip_prefix('|') {
            self.add(line, cells);
            self.last = Last::NoItem;
        } else if matches!(line.block, Block::Blank | Block::Rule) {
            self.last = Last::NoItem;
        } else if self.last == Last::NoItem || indentation(line.text) == 0 {
            self.is_disowned = hedge::disowns(content);
            self.last = Last::NoItem;
        } else if let Some(entry) = self.entries.last_mut().filter(|_| self.last == Last::Entry) {
            entry.end = line.range_of(content).end;
        }
    }

    fn add(&mut self, line: Line, text: &str) -> bool {
        if !self.is_disowned {
            self.entries.push(line.range_of(text));
        }
        !self.is_disowned
    }
}
