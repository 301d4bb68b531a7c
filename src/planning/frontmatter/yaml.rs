//! Reads a block with the YAML parser. Working from its events keeps scalars as text and expands no alias.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle};

use super::field::{Field, is_null};
use crate::planning::words::Spanned;

const MAX_DEPTH: usize = 64;

/// The parser's message, and where it stopped.
pub type Error = Spanned<String>;

/// The fields of `text[block]`, or `None` if it is valid and no mapping.
pub fn fields(text: &str, block: Range<usize>) -> Result<Option<Vec<Field>>, Error> {
    let mut walk = Walk::default();
    for event in events(text, block) {
        let (event, span) = event?;
        match event {
            Event::Scalar { value, style, .. } => walk.scalar(&value, style, span)?,
            Event::MappingStart { .. } => walk.open(Collection::Mapping { keys: HashSet::new(), slot: Slot::Key }),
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
        Err(error) => {
            let at = base + error.marker().byte_offset().unwrap_or(0).min(yaml.trim_end().len());
            Err(Spanned::new(error.info(), at..at + 1))
        }
    })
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
            [above @ .., Mapping { keys, slot: slot @ Slot::Key }] => {
                if !keys.insert(text.to_owned()) {
                    return Err(Spanned::new("this key is given twice".to_owned(), span));
                }
                let key = match above {
                    [] => Some(text.to_owned()),
                    [Mapping { slot: Slot::Value(Some(parent)), .. }] => {
                        Some(format!("{}.{text}", self.fields[*parent].key.value))
                    }
                    _ => None,
                };
                *slot = Slot::Value(key.is_some().then_some(self.fields.len()));
                self.fields.extend(key.map(|key| Field::new(key, span)));
                return Ok(());
            }
            [.., Mapping { slot: Slot::Value(Some(field)), .. }] => self.fields[*field].scalar = value(),
            [.., Mapping { slot: Slot::Value(Some(field)), .. }, Sequence] => self.fields[*field].items.extend(value()),
            _ => {}
        }
        self.pass_node();
        Ok(())
    }

    fn pass_node(&mut self) {
        if let Some(Collection::Mapping { slot, .. }) = self.open.last_mut() {
            *slot = if matches!(slot, Slot::Key) { Slot::Value(None) } else { Slot::Key };
        }
    }
}
