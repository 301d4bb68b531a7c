//! Finds the entries of a document's lists of files. Each is a range of its text, with the lines that continue it.

use std::ops::Range;

use super::{hedge, path};
use crate::disk::Source;
use crate::text::frontmatter::loose;
use crate::text::item::{Item, indentation};
use crate::text::labels::COLONS;
use crate::text::markdown::{self, Block, FrontmatterSpan, Line, Markdown};
use crate::text::words::{range_in, skip_symbols};

/// The frontmatter is read line by line, since the YAML is often invalid, and a parser would drop a comment such as `# deleted`.
pub fn in_frontmatter(text: &str, keys: &[&str]) -> Vec<Range<usize>> {
    let FrontmatterSpan::Closed { yaml, .. } = markdown::frontmatter_span(text) else {
        return Vec::new();
    };
    let mut entries: Vec<Range<usize>> = Vec::new();
    let mut parent = "";
    let mut is_wanted = false;
    // Lines that are indented further than the last item continue it.
    let mut item_indent = None;
    for line in text[yaml].lines() {
        let content = line.trim();
        let indent = indentation(line);
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        if item_indent.is_some_and(|item| indent > item) {
            if is_wanted && let Some(entry) = entries.last_mut() {
                entry.end = range_in(text, content).end;
            }
            continue;
        }
        let item = loose::item(content);
        item_indent = if item.is_some() { Some(indent) } else { None };
        let value = match loose::key_and_value(content) {
            Some((key, value)) if indent == 0 => {
                parent = key;
                is_wanted = keys.contains(&key);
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

/// Leaves out the entries under a label such as `Deleted:`.
pub fn in_sections(source: &Source, is_section: fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut reader = FileListReader::default();
    // This is the level of the heading while its section lists files.
    let mut section_level = None;
    for line in Markdown::parse(source).prose() {
        if let Some((level, heading)) = line.heading()
            && section_level.is_none_or(|open| level <= open)
        {
            section_level = is_section(skip_symbols(heading)).then_some(level);
            reader.lists_other_files = false;
            reader.above = LineAbove::NoItem;
        } else if section_level.is_some() {
            reader.read(line);
        }
    }
    reader.entries
}

/// Collects the entries of the sections that list files.
#[derive(Default)]
struct FileListReader {
    /// The last label said that the files below it are not the item's own work.
    lists_other_files: bool,
    above: LineAbove,
    entries: Vec<Range<usize>>,
}

/// What the line above belongs to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum LineAbove {
    Entry,
    OtherItem,
    #[default]
    NoItem,
}

impl FileListReader {
    fn read(&mut self, line: Line) {
        let content = line.text.trim();
        if let Some(item) = Item::parse(line) {
            self.above = LineAbove::OtherItem;
            if !item.is_unticked() && !self.lists_other_files {
                self.entries.push(line.range_of(item.text));
                self.above = LineAbove::Entry;
            }
            let ends_in_colon = item.text.trim_end_matches(['*', '_']).ends_with(COLONS);
            if ends_in_colon && path::leading(item.text).is_none() {
                self.lists_other_files = hedge::introduces_other_files(item.text);
            }
        } else if let Some(cells) = content.strip_prefix('|') {
            if !self.lists_other_files {
                self.entries.push(line.range_of(cells));
            }
            self.above = LineAbove::NoItem;
        } else if matches!(line.block, Block::Blank | Block::Rule) {
            self.above = LineAbove::NoItem;
        } else if self.above == LineAbove::NoItem || indentation(line.text) == 0 {
            self.lists_other_files = hedge::introduces_other_files(content);
            self.above = LineAbove::NoItem;
        } else if self.above == LineAbove::Entry
            && let Some(entry) = self.entries.last_mut()
        {
            entry.end = line.range_of(content).end;
        }
    }
}
