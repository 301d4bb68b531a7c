//! Reads a block with the YAML parser. Working from its events keeps scalars as text and expands no alias.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle};

use crate::text::words::Spanned;

pub const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 1_000_000;

/// One key of a block and its value. Scalars stay text, so `01` and `2.10` survive. Their spans include their quotes.
#[derive(Clone, Debug)]
pub struct Field {
    /// This is a top-level key, or `parent.key` one level below.
    pub key: Spanned<String>,
    /// This is `None` for null, a list or a mapping.
    pub scalar: Option<Spanned<String>>,
    /// These are the scalars of a list.
    pub items: Vec<Spanned<String>>,
}

impl Field {
    pub(super) fn new(key: String, span: Range<usize>) -> Self {
        Self {
            key: Spanned::new(key, span),
            scalar: None,
            items: Vec::new(),
        }
    }

    /// Returns the items of a list, or a lone scalar.
    pub fn values(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.scalar.iter().chain(&self.items)
    }
}

pub(super) fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

/// The reason why the parser gave up on a block.
pub enum YamlError {
    /// This holds the parser's message, and where it stopped.
    Syntax(Spanned<String>),
    /// The text completes "the frontmatter ...".
    OverLimit(&'static str),
}

/// Reads the fields of `text[block]`. Returns `None` if it is valid, but is no mapping.
pub fn fields(text: &str, block: Range<usize>) -> Result<Option<Vec<Field>>, YamlError> {
    let mut collector = FieldCollector::default();
    let outcome = collect(text, block, &mut collector);
    if let Some(key) = collector.repeated_keys.first() {
        let message = "this key is given twice".to_owned();
        return Err(YamlError::Syntax(Spanned::new(message, key.span.clone())));
    }
    outcome?;
    Ok(collector.is_mapping.then_some(collector.fields))
}

/// Returns each key that its mapping has had before, and the syntax error at which the parser stops, if any.
pub fn faults(yaml: &str) -> (Vec<Spanned<String>>, Option<Spanned<String>>) {
    let mut collector = FieldCollector::default();
    match collect(yaml, 0..yaml.len(), &mut collector) {
        Err(YamlError::Syntax(error)) => (collector.repeated_keys, Some(error)),
        _ => (collector.repeated_keys, None),
    }
}

fn collect(text: &str, block: Range<usize>, collector: &mut FieldCollector) -> Result<(), YamlError> {
    let mut size = ExpandedSize::default();
    for event in events(text, block) {
        let (event, span) = event?;
        size.count(&event)?;
        match event {
            Event::Scalar { value, .. } if collector.expects_key() => collector.add_key(&value, span),
            Event::Scalar { value, style, .. } => collector.add_value(&value, style, span),
            Event::MappingStart { .. } => {
                collector.is_mapping |= collector.open.is_empty();
                collector.open.push(Collection::Mapping(HashSet::new(), Expected::Key));
            }
            Event::SequenceStart { .. } => collector.open.push(Collection::Sequence),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                collector.open.pop();
                collector.pass_node();
            }
            Event::Alias { .. } => collector.pass_node(),
            _ => {}
        }
    }
    Ok(())
}

/// Returns every scalar at any depth, by the offset where it starts, or `None` if the YAML is invalid.
pub fn scalars(yaml: &str) -> Option<HashMap<usize, String>> {
    let mut scalars = HashMap::new();
    for event in events(yaml, 0..yaml.len()) {
        if let (Event::Scalar { value, .. }, span) = event.ok()? {
            scalars.insert(span.start, value.into_owned());
        }
    }
    Some(scalars)
}

fn events(text: &str, block: Range<usize>) -> impl Iterator<Item = Result<(Event<'_>, Range<usize>), YamlError>> {
    let mut options = Options::default();
    options.flow_nesting_limit = MAX_DEPTH;
    options.block_nesting_limit = MAX_DEPTH;
    let base = block.start;
    let yaml = &text[block];
    Parser::new_from_str_with_options(yaml, options).map(move |event| match event {
        Ok((event, span)) => {
            let span = span.byte_range().unwrap_or_default();
            Ok((event, base + span.start..base + span.end))
        }
        Err(error) if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) => {
            Err(YamlError::OverLimit("is nested more than 64 levels deep"))
        }
        Err(error) => {
            let offset = base + error.marker().byte_offset().unwrap_or(0).min(yaml.trim_end().len());
            Err(YamlError::Syntax(Spanned::new(error.info(), offset..offset + 1)))
        }
    })
}

/// Counts how many nodes a reader that expands aliases would build.
#[derive(Default)]
struct ExpandedSize {
    nodes: usize,
    /// This holds the anchor of each open collection, and the count before it.
    open: Vec<(usize, usize)>,
    by_anchor: HashMap<usize, usize>,
}

impl ExpandedSize {
    fn count(&mut self, event: &Event) -> Result<(), YamlError> {
        match event {
            Event::Scalar { .. } => self.nodes += 1,
            Event::Alias { anchor_id, .. } => self.nodes += self.by_anchor.get(anchor_id).unwrap_or(&1),
            Event::MappingStart { anchor_id, .. } | Event::SequenceStart { anchor_id, .. } => {
                self.open.push((*anchor_id, self.nodes));
                self.nodes += 1;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                if let Some((anchor, nodes_before)) = self.open.pop() {
                    self.by_anchor.insert(anchor, self.nodes - nodes_before);
                }
            }
            _ => {}
        }
        if self.nodes > MAX_NODES {
            return Err(YamlError::OverLimit("has aliases that expand past a million nodes"));
        }
        Ok(())
    }
}

enum Collection {
    /// A mapping has the keys that were seen so far, and what comes next.
    Mapping(HashSet<String>, Expected),
    Sequence,
}

/// What a mapping expects next.
enum Expected {
    Key,
    /// The value belongs to the field with this index.
    ValueOf(usize),
    /// The value belongs to a key that is no field, as one that lies too deep.
    IgnoredValue,
}

/// Gathers the fields of the top two levels from the parser's events.
#[derive(Default)]
struct FieldCollector {
    /// These collections have started and not ended, the outermost first.
    open: Vec<Collection>,
    fields: Vec<Field>,
    repeated_keys: Vec<Spanned<String>>,
    is_mapping: bool,
}

impl FieldCollector {
    fn expects_key(&self) -> bool {
        matches!(self.open.last(), Some(Collection::Mapping(_, Expected::Key)))
    }

    fn add_key(&mut self, key: &str, span: Range<usize>) {
        let [outer @ .., Collection::Mapping(keys, expected)] = self.open.as_mut_slice() else {
            return;
        };
        if !keys.insert(key.to_owned()) {
            self.repeated_keys.push(Spanned::new(key.to_owned(), span.clone()));
        }
        let path = match outer {
            [] => key.to_owned(),
            [Collection::Mapping(_, Expected::ValueOf(parent))] => format!("{}.{key}", self.fields[*parent].key.value),
            _ => {
                *expected = Expected::IgnoredValue;
                return;
            }
        };
        *expected = Expected::ValueOf(self.fields.len());
        self.fields.push(Field::new(path, span));
    }

    fn add_value(&mut self, text: &str, style: ScalarStyle, span: Range<usize>) {
        use Collection::{Mapping, Sequence};
        if !matches!(style, ScalarStyle::Plain { .. }) || !is_null(text) {
            let value = || Spanned::new(text.to_owned(), span);
            match self.open[..] {
                [.., Mapping(_, Expected::ValueOf(field))] => self.fields[field].scalar = Some(value()),
                [.., Mapping(_, Expected::ValueOf(field)), Sequence] => self.fields[field].items.push(value()),
                _ => {}
            }
        }
        self.pass_node();
    }

    /// Moves the innermost mapping on from a key to its value, or from a value to the next key.
    fn pass_node(&mut self) {
        if let Some(Collection::Mapping(_, expected)) = self.open.last_mut() {
            *expected = match expected {
                Expected::Key => Expected::IgnoredValue,
                _ => Expected::Key,
            };
        }
    }
}
