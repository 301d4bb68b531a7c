//! Reads a block with the YAML parser. Working from its events keeps scalars as text and expands no alias.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle};

use super::field::{Field, is_null};
use crate::text::words::Spanned;

pub const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 1_000_000;

pub enum Error {
    /// The parser's message, and where it stopped.
    Syntax(Spanned<String>),
    /// The text completes "the frontmatter ...".
    OverLimit(&'static str),
}

/// The fields of `text[block]`, or `None` if it is valid and no mapping.
pub fn fields(text: &str, block: Range<usize>) -> Result<Option<Vec<Field>>, Error> {
    let (mut walk, mut size) = (Walk::default(), ExpandedSize::default());
    for event in events(text, block) {
        let (event, span) = event?;
        size.count(&event)?;
        match event {
            Event::Scalar { value, style, .. } => walk.scalar(&value, style, span)?,
            Event::MappingStart { .. } => walk.open(Collection::Mapping {
                keys: HashSet::new(),
                slot: Slot::Key,
            }),
            Event::SequenceStart { .. } => walk.open(Collection::Sequence),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                walk.open.pop();
                walk.pass_node();
            }
            Event::Alias { .. } => walk.pass_node(),
            _ => {}
        }
    }
    Ok(walk.is_mapping.then_some(walk.fields))
}

/// Every scalar at any depth, by the offset where it starts; `None` if the YAML is invalid.
pub fn scalars(yaml: &str) -> Option<HashMap<usize, String>> {
    let scalars = events(yaml, 0..yaml.len()).filter_map(|event| match event {
        Ok((Event::Scalar { value, .. }, span)) => Some(Some((span.start, value.into_owned()))),
        Ok(_) => None,
        Err(_) => Some(None),
    });
    scalars.collect()
}

fn events(text: &str, block: Range<usize>) -> impl Iterator<Item = Result<(Event<'_>, Range<usize>), Error>> {
    let mut options = Options::default();
    options.flow_nesting_limit = MAX_DEPTH;
    options.block_nesting_limit = MAX_DEPTH;
    let (yaml, base) = (&text[block.clone()], block.start);
    Parser::new_from_str_with_options(yaml, options).map(move |event| match event {
        Ok((event, span)) => {
            let span = span.byte_range().unwrap_or_default();
            Ok((event, base + span.start..base + span.end))
        }
        Err(error) if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) => {
            Err(Error::OverLimit("is nested more than 64 levels deep"))
        }
        Err(error) => {
            let at = base + error.marker().byte_offset().unwrap_or(0).min(yaml.trim_end().len());
            Err(Error::Syntax(Spanned::new(error.info(), at..at + 1)))
        }
    })
}

/// How many nodes a reader that expands aliases would build.
#[derive(Default)]
struct ExpandedSize {
    nodes: usize,
    /// The anchor of each open collection, and the count before it.
    open: Vec<(usize, usize)>,
    by_anchor: HashMap<usize, usize>,
}

impl ExpandedSize {
    fn count(&mut self, event: &Event) -> Result<(), Error> {
        match event {
            Event::Scalar { .. } => self.nodes += 1,
            Event::Alias { anchor_id, .. } => self.nodes += self.by_anchor.get(anchor_id).unwrap_or(&1),
            Event::MappingStart { anchor_id, .. } | Event::SequenceStart { anchor_id, .. } => {
                self.open.push((*anchor_id, self.nodes));
                self.nodes += 1;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                self.by_anchor
                    .extend(self.open.pop().map(|(anchor, before)| (anchor, self.nodes - before)));
            }
            _ => {}
        }
        if self.nodes > MAX_NODES {
            Err(Error::OverLimit("has aliases that expand past a million nodes"))
        } else {
            Ok(())
        }
    }
}

enum Collection {
    Mapping { keys: HashSet<String>, slot: Slot },
    Sequence,
}

/// What a mapping expects next.
#[derive(Clone, Copy)]
enum Slot {
    Key,
    /// The value of this field, or of a key too deep to be one.
    Value(Option<usize>),
}

#[derive(Default)]
struct Walk {
    open: Vec<Collection>,
    fields: Vec<Field>,
    is_mapping: bool,
}

impl Walk {
    fn open(&mut self, collection: Collection) {
        self.is_mapping |= self.open.is_empty() && matches!(collection, Collection::Mapping { .. });
        self.open.push(collection);
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, span: Range<usize>) -> Result<(), Error> {
        use Collection::{Mapping, Sequence};
        let value = || {
            (!matches!(style, ScalarStyle::Plain { .. }) || !is_null(text))
                .then(|| Spanned::new(text.to_owned(), span.clone()))
        };
        match self.open.as_mut_slice() {
            [
                above @ ..,
                Mapping {
                    keys,
                    slot: slot @ Slot::Key,
                },
            ] => {
                if !keys.insert(text.to_owned()) {
                    return Err(Error::Syntax(Spanned::new("this key is given twice".to_owned(), span)));
                }
                let key = match above {
                    [] => Some(text.to_owned()),
                    [
                        Mapping {
                            slot: Slot::Value(Some(parent)),
                            ..
                        },
                    ] => Some(format!("{}.{text}", self.fields[*parent].key.value)),
                    _ => None,
                };
                *slot = Slot::Value(key.is_some().then_some(self.fields.len()));
                self.fields.extend(key.map(|key| Field::new(key, span)));
                return Ok(());
            }
            [
                ..,
                Mapping {
                    slot: Slot::Value(Some(field)),
                    ..
                },
            ] => self.fields[*field].scalar = value(),
            [
                ..,
                Mapping {
                    slot: Slot::Value(Some(field)),
                    ..
                },
                Sequence,
            ] => self.fields[*field].items.extend(value()),
            _ => {}
        }
        self.pass_node();
        Ok(())
    }

    fn pass_node(&mut self) {
        if let Some(Collection::Mapping { slot, .. }) = self.open.last_mut() {
            *slot = if matches!(slot, Slot::Key) {
                Slot::Value(None)
            } else {
                Slot::Key
            };
        }
    }
}
