//! A frontmatter block: its fields, and what is wrong with it.

use std::ops::Range;

use super::field::Field;
use super::{loose, yaml};
use crate::text::markdown;
use crate::text::words::{self, Spanned};

/// Far above any real block, and small enough to parse in an instant.
const MAX_BYTES: usize = 1024 * 1024;

#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// Of invalid YAML, what can be read line by line.
    pub fields: Vec<Field>,
    pub flaw: Option<Flaw>,
    /// The text between the delimiters; empty without a closed block.
    pub yaml: Range<usize>,
    /// Where the body starts.
    pub end: usize,
}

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

    /// The block that opens at offset `start`.
    pub fn parse_at(text: &str, start: usize) -> Self {
        let flawed = |flaw| Self {
            flaw: Some(flaw),
            end: start,
            ..Self::default()
        };
        let (yaml, end) = match markdown::frontmatter_span(&text[start..]) {
            markdown::FrontmatterSpan::Absent => return flawed(Flaw::Absent),
            markdown::FrontmatterSpan::Unclosed => return flawed(Flaw::Unclosed),
            markdown::FrontmatterSpan::Closed { yaml, .. } if yaml.len() > MAX_BYTES => {
                return flawed(Flaw::OverLimit("is larger than 1 MiB"));
            }
            markdown::FrontmatterSpan::Closed { yaml, end } => (start + yaml.start..start + yaml.end, start + end),
        };
        Self {
            end,
            ..Self::of_yaml(text, yaml)
        }
    }

    /// `text[yaml]`, which has no delimiters, as in a YAML file.
    pub fn of_yaml(text: &str, yaml: Range<usize>) -> Self {
        let (fields, flaw) = match yaml::fields(text, yaml.clone()) {
            Ok(Some(fields)) => (fields, None),
            Ok(None) => (Vec::new(), Some(Flaw::NotMapping)),
            Err(yaml::Error::OverLimit(limit)) => {
                (loose::read(text, yaml.clone()).fields, Some(Flaw::OverLimit(limit)))
            }
            Err(yaml::Error::Syntax(error)) => {
                let loose::Reading { fields, stray } = loose::read(text, yaml.clone());
                (fields, Some(Flaw::Invalid { error, stray }))
            }
        };
        Self {
            fields,
            flaw,
            end: yaml.end,
            yaml,
        }
    }

    /// `key` is top-level, or `parent.key`.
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
        self.scalar(key).map(|scalar| scalar.value.as_str())
    }

    pub fn count(&self, key: &str) -> Option<Spanned<u64>> {
        let scalar = self.scalar(key)?;
        let (count, rest) = words::number(&scalar.value)?;
        rest.is_empty().then(|| Spanned::new(count, scalar.span.clone()))
    }
}

impl Flaw {
    /// Whether the workflows' own lenient readers are misled. Unquoted prose does them no harm.
    pub fn is_breakage(&self) -> bool {
        matches!(
            self,
            Self::Unclosed | Self::OverLimit(_) | Self::Invalid { stray: Some(_), .. }
        )
    }
}

/// False only for a block that can have no [breakage](Flaw::is_breakage). It is many times quicker than parsing.
pub fn may_be_broken(block: &str) -> bool {
    let brackets = memchr::memchr2_iter(b'[', b'{', block.as_bytes()).count();
    let has_aliases = block.contains('&') && block.contains('*');
    // Brackets and indentation nest within each other, so either may be only half as deep as the limit.
    let half_depth = yaml::MAX_DEPTH / 2;
    let is_deep = |line: &str| line.len() - line.trim_start_matches([' ', '-', '?', ':']).len() + 2 >= half_depth;
    block.len() > MAX_BYTES
        || has_aliases
        || brackets >= half_depth
        || block.lines().any(|line| is_deep(line) || loose::is_stray(line))
}
