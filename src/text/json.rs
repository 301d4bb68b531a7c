//! Reads JSON in place: a value stays a slice of its file, so it has a position and costs nothing until asked for.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::words::range_in;
use crate::disk::Source;

const MAX_DEPTH: usize = 128;
/// This is enough for a task file, so that listing its keys allocates once.
const USUAL_MEMBERS: usize = 16;

/// The reason why a file is no JSON object. The text completes "cannot read FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("it is empty")]
    Empty,
    #[error("it is not valid JSON ({})", syntax_fault(.0))]
    Syntax(#[from] serde_json::Error),
    #[error("its top level is not a JSON object")]
    NotObject,
    #[error("it is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
}

/// serde_json places the end of the input on a line that the file does not have.
fn syntax_fault(error: &serde_json::Error) -> String {
    if error.is_eof() {
        return "it ends before the JSON is complete".to_owned();
    }
    error.to_string()
}

/// Returns the range of the last byte that the parser read before it failed.
pub fn place_of_error(source: &Source, error: &serde_json::Error) -> Range<usize> {
    let end = match source.line(error.line()) {
        Some(line) => line.start + error.column(),
        None => source.text().trim_end().len(),
    };
    end.saturating_sub(1)..end
}

/// The keys and values of an object as they were written, duplicates included.
pub struct Object<'a>(Vec<(Node<'a>, Node<'a>)>);

impl<'a> Object<'a> {
    /// Validates the whole of `text`.
    pub fn parse(text: &'a str) -> Result<Self, Invalid> {
        if text.trim_ascii_start().is_empty() {
            return Err(Invalid::Empty);
        }
        if !text.trim_ascii_start().starts_with('{') {
            serde_json::from_str::<&RawValue>(text)?;
            return Err(Invalid::NotObject);
        }
        let object = Self::read(text)?;
        if is_too_deep(text) {
            return Err(Invalid::TooDeep);
        }
        Ok(object)
    }

    /// Takes each value from between its key and the next, since serde_json reads a raw value twice.
    fn read(text: &'a str) -> serde_json::Result<Self> {
        let ObjectKeys(keys) = serde_json::from_str(text)?;
        let closing_brace = text.trim_ascii_end().len() - 1;
        let mut members = Vec::with_capacity(keys.len());
        for (index, &key) in keys.iter().enumerate() {
            let end = keys
                .get(index + 1)
                .map_or(closing_brace, |next| next.range_in(text).start);
            let from_colon = text[key.range_in(text).end..end].trim_ascii();
            let value = from_colon.strip_suffix(',').unwrap_or(from_colon)[1..].trim_ascii();
            members.push((key, Node(value)));
        }
        Ok(Self(members))
    }

    /// Returns the value of a key. If the key is given twice, the last one wins.
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        let (_, value) = self.0.iter().rfind(|(name, _)| name.is_text(key))?;
        Some(*value)
    }

    pub fn members(&self) -> &[(Node<'a>, Node<'a>)] {
        &self.0
    }
}

/// One valid JSON value.
#[derive(Clone, Copy)]
pub struct Node<'a>(&'a str);

impl<'a> Node<'a> {
    pub fn written(self) -> &'a str {
        self.0
    }

    /// Returns where the value stands in the text that it was parsed from.
    pub fn range_in(self, text: &str) -> Range<usize> {
        range_in(text, self.written())
    }

    pub fn object(self) -> Option<Object<'a>> {
        if !self.written().starts_with('{') {
            return None;
        }
        Object::read(self.written()).ok()
    }

    pub fn items(self) -> Option<Vec<Self>> {
        if !self.written().starts_with('[') {
            return None;
        }
        serde_json::from_str(self.written()).ok()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inside = self.written().strip_prefix('"')?.strip_suffix('"')?;
        if !inside.contains('\\') {
            return Some(Cow::Borrowed(inside));
        }
        let mut deserializer = serde_json::Deserializer::from_str(self.written());
        deserializer.deserialize_bytes(LossyText).ok().map(Cow::Owned)
    }

    /// Returns the value if it is a string, or else every string and key inside it, in one pass however deep they lie.
    pub fn strings(self) -> impl Iterator<Item = Self> {
        let mut rest = self.written();
        std::iter::from_fn(move || {
            rest = &rest[rest.find('"')?..];
            let string = if self.written().starts_with('"') {
                self
            } else {
                Self::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()?
            };
            rest = &rest[string.written().len()..];
            Some(string)
        })
    }

    pub fn is_text(self, wanted: &str) -> bool {
        // Most keys differ in their first letter, which is quicker to see than whether they have an escape.
        let initial = self.written().as_bytes().get(1);
        let may_match = wanted.is_empty() || initial == wanted.as_bytes().first() || initial == Some(&b'\\');
        may_match && self.text().is_some_and(|text| text == wanted)
    }

    /// Reads a finite number, or a string that holds one.
    pub fn number(self) -> Option<f64> {
        let text = self.text().unwrap_or(Cow::Borrowed(self.written()));
        let number: f64 = text.trim().parse().ok()?;
        number.is_finite().then_some(number)
    }

    /// Tells whether the value is null, false, zero or empty.
    pub fn is_falsy(self) -> bool {
        matches!(self.written(), "null" | "false" | "\"\"")
            || self.written().parse() == Ok(0.0)
            || self.items().is_some_and(|items| items.is_empty())
            || self.object().is_some_and(|object| object.0.is_empty())
    }
}

/// serde_json skips values without recursion, and so without its own limit.
fn is_too_deep(valid: &str) -> bool {
    let mut opening_brackets = memchr::memchr2_iter(b'[', b'{', valid.as_bytes());
    if opening_brackets.nth(MAX_DEPTH).is_none() {
        return false;
    }
    let mut depth = 0;
    let mut in_string = false;
    let mut bytes = valid.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string && depth == MAX_DEPTH => return true,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
    }
    false
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

/// The keys of an object whose values are valid.
struct ObjectKeys<'a>(Vec<Node<'a>>);

impl<'de> Deserialize<'de> for ObjectKeys<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

struct ObjectVisitor;

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = ObjectKeys<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut keys = Vec::with_capacity(USUAL_MEMBERS);
        while let Some((key, IgnoredAny)) = map.next_entry()? {
            keys.push(key);
        }
        Ok(ObjectKeys(keys))
    }
}

/// Half a surrogate pair is valid JSON that Python writes, and serde_json hands it over only as bytes.
struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

/// Returns the number and the range of the line that holds `offset`.
pub fn line_at(text: &str, offset: usize) -> (usize, Range<usize>) {
    let (before, after) = text.as_bytes().split_at(offset);
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let end = offset + memchr::memchr(b'\n', after).unwrap_or(after.len());
    let number = 1 + memchr::memchr_iter(b'\n', before).count();
    (number, start..start + text[start..end].trim_end_matches('\r').len())
}
