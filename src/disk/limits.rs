//! Checks the limits on a file's shape, past which it would be misread or take the parser too much memory.

use std::path::Path;

const MAX_LINE_BYTES: usize = 8 * 1024 * 1024;
/// The parser keeps a few nodes for each line and each mark.
const MAX_MARKS: usize = 1_000_000;
/// A level of quotation or list takes one to four bytes at the start of its line.
const MAX_NESTING_BYTES: usize = 2048;
/// A parsed value takes up to 400 bytes, however short it is.
const MAX_JSON_MARKS: usize = 250_000;
const MAX_YAML_LINES: usize = 100_000;

/// One character in ten of encrypted or compressed data is a control character. Text has a stray one at most.
const CHARS_PER_CONTROL: usize = 32;

/// Returns false for a file of zero bytes throughout, for encrypted data, and for UTF-16 with no byte-order mark.
pub fn is_text(text: &str) -> bool {
    if !may_hold_control(text) {
        return true;
    }
    let controls = text.bytes().filter(is_control).count();
    controls <= 1 || controls * CHARS_PER_CONTROL < text.chars().count()
}

/// Tabs, line endings and the codes of pasted terminal output do not count.
fn is_control(byte: &u8) -> bool {
    matches!(byte, 0x00..0x07 | 0x0e..0x20) && *byte != b'\x1b'
}

/// Whether a byte lies in one of the two ranges of [`is_control`]. The compiler finds a minimum many bytes at a time.
fn may_hold_control(text: &str) -> bool {
    let mut lowest = u8::MAX;
    let mut lowest_from_0e = u8::MAX;
    for byte in text.bytes() {
        lowest = lowest.min(byte);
        lowest_from_0e = lowest_from_0e.min(byte.wrapping_sub(0x0e));
    }
    lowest < 0x07 || lowest_from_0e < 0x20 - 0x0e
}

/// The limit that a file is past. The text completes "cannot read FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum ShapeLimit {
    #[error("line {0} is longer than the limit of 8 MiB")]
    LineTooLong(usize),
    #[error("line {0} is nested many hundreds of levels deep")]
    TooDeep(usize),
    #[error("it has more than a million lines and Markdown marks")]
    TooManyMarks,
    #[error("its lines end in a bare CR; save it with LF or CRLF line endings")]
    BareCarriageReturns,
    #[error("it has more than 250,000 commas and opening brackets")]
    TooManyValues,
    #[error("it has more than 100,000 lines")]
    TooManyLines,
}

/// Holds a text to the limits of the format that its path names.
pub fn check_shape(path: &Path, text: &str) -> Result<(), ShapeLimit> {
    let extension = path.extension().unwrap_or_default();
    let has_extension = |format: &str| extension.eq_ignore_ascii_case(format);
    if has_extension("md") {
        return check_markdown(text);
    }
    if has_extension("json") && memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count() > MAX_JSON_MARKS {
        return Err(ShapeLimit::TooManyValues);
    }
    if has_extension("yaml") && memchr::memchr_iter(b'\n', text.as_bytes()).count() > MAX_YAML_LINES {
        return Err(ShapeLimit::TooManyLines);
    }
    Ok(())
}

fn check_markdown(text: &str) -> Result<(), ShapeLimit> {
    if !text.trim_end().contains('\n') && text.trim_end().contains('\r') {
        return Err(ShapeLimit::BareCarriageReturns);
    }
    // A long line covers a whole chunk, and ruling that out is far quicker than splitting every line.
    let mut chunks = text.as_bytes().chunks_exact(MAX_NESTING_BYTES / 2);
    if chunks.any(|chunk| memchr::memchr(b'\n', chunk).is_none()) {
        check_long_lines(text)?;
    }
    let mut marks = text.bytes().filter(|byte| b"\n\r>-*+_[]`<&!\\)".contains(byte));
    if text.len() > MAX_MARKS && marks.nth(MAX_MARKS).is_some() {
        return Err(ShapeLimit::TooManyMarks);
    }
    Ok(())
}

fn check_long_lines(text: &str) -> Result<(), ShapeLimit> {
    for (index, line) in text.lines().enumerate() {
        if line.len() > MAX_LINE_BYTES {
            return Err(ShapeLimit::LineTooLong(index + 1));
        }
        let content = line.trim_start_matches([' ', '\t', '>', '-', '*', '+']);
        let openers = &line[..line.len() - content.len()];
        if openers.len() > MAX_NESTING_BYTES && !openers.trim().is_empty() && !content.is_empty() {
            return Err(ShapeLimit::TooDeep(index + 1));
        }
    }
    Ok(())
}
