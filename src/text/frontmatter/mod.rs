//! Reads the YAML block at the top of a Markdown file: its fields, and what is wrong with it.

pub mod loose;
pub mod quoting;
mod yaml;

use std::ops::Range;

use super::markdown::{FrontmatterSpan, frontmatter_span};
use super::words::{self, Spanned};
use yaml::YamlError;
pub use yaml::{Field, faults as yaml_faults};

/// This is far above any real block, and small enough to parse in an instant.
const MAX_BYTES: usize = 1024 * 1024;

/// A file's frontmatter, as far as it can be read.
#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// If the YAML is invalid, these are the fields that can be read line by line.
    pub fields: Vec<Field>,
    pub flaw: Option<Flaw>,
    /// This is the text between the delimiters. It is empty without a closed block.
    pub yaml: Range<usize>,
    /// The body starts at this offset.
    pub end: usize,
}

/// The reason why a file has no valid frontmatter.
#[derive(Clone, Debug)]
pub enum Flaw {
    Absent,
    Unclosed,
    /// The text completes "the frontmatter ...".
    OverLimit(&'static str),
    NotMapping,
    /// `stray` is a line that even a reader of single lines cannot place.
    Invalid {
        error: Spanned<String>,
        stray: Option<Range<usize>>,
    },
}

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        Self::parse_at(text, 0)
    }

    /// Reads the block that opens at offset `start`.
    pub fn parse_at(text: &str, start: usize) -> Self {
        let flaw = match frontmatter_span(&text[start..]) {
            FrontmatterSpan::Absent => Flaw::Absent,
            FrontmatterSpan::Unclosed => Flaw::Unclosed,
            FrontmatterSpan::Closed { yaml, .. } if yaml.len() > MAX_BYTES => Flaw::OverLimit("is larger than 1 MiB"),
            FrontmatterSpan::Closed { yaml, end } => {
                let mut block = Self::of_yaml(text, start + yaml.start..start + yaml.end);
                block.end = start + end;
                return block;
            }
        };
        Self {
            flaw: Some(flaw),
            end: start,
            ..Self::default()
        }
    }

    /// Reads `text[yaml]`, which has no delimiters, as in a YAML file.
    pub fn of_yaml(text: &str, yaml: Range<usize>) -> Self {
        let (fields, flaw) = match yaml::fields(text, yaml.clone()) {
            Ok(Some(fields)) => (fields, None),
            Ok(None) => (Vec::new(), Some(Flaw::NotMapping)),
            Err(YamlError::OverLimit(limit)) => (loose::fields(text, yaml.clone()), Some(Flaw::OverLimit(limit))),
            Err(YamlError::Syntax(error)) => {
                let stray_line = text[yaml.clone()].lines().find(|line| loose::is_stray(line));
                let stray = stray_line.map(|line| words::range_in(text, line.trim()));
                (loose::fields(text, yaml.clone()), Some(Flaw::Invalid { error, stray }))
            }
        };
        Self {
            fields,
            flaw,
            end: yaml.end,
            yaml,
        }
    }

    /// Finds a field by its top-level key, or by `parent.key`.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key.value == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.field(key).is_some()
    }

    pub fn scalar(&self, key: &str) -> Option<&Spanned<String>> {
        self.field(key)?.scalar.as_ref()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        Some(&self.scalar(key)?.value)
    }

    /// Returns the value of `key` if it is a whole number and nothing else.
    pub fn count(&self, key: &str) -> Option<Spanned<u64>> {
        let scalar = self.scalar(key)?;
        match words::number(&scalar.value)? {
            (count, "") => Some(Spanned::new(count, scalar.span.clone())),
            _ => None,
        }
    }
}

impl Flaw {
    /// Tells whether the workflows' own lenient readers are misled. Unquoted prose does them no harm.
    pub fn is_breakage(&self) -> bool {
        matches!(
            self,
            Self::Unclosed | Self::OverLimit(_) | Self::Invalid { stray: Some(_), .. }
        )
    }
}

/// Returns false only for a block that has no [breakage](Flaw::is_breakage). It is many times quicker than parsing.
pub fn may_be_broken(block: &str) -> bool {
    let brackets = memchr::memchr2_iter(b'[', b'{', block.as_bytes()).count();
    let has_aliases = block.contains('&') && block.contains('*');
    // Brackets and indentation nest within each other, so either may be only half as deep as the limit.
    let half_depth = yaml::MAX_DEPTH / 2;
    if block.len() > MAX_BYTES || has_aliases || brackets >= half_depth {
        return true;
    }
    for line in block.lines() {
        let indent = line.len() - line.trim_start_matches([' ', '-', '?', ':']).len();
        if indent + 2 >= half_depth || loose::is_stray(line) {
            return true;
        }
    }
    debug_assert!(
        !Frontmatter::of_yaml(block, 0..block.len())
            .flaw
            .is_some_and(|flaw| flaw.is_breakage())
    );
    false
}
