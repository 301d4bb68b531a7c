//! Keeps text from users' files from driving a terminal or a CI runner.

use std::fmt::Write;

use serde::Serialize;

/// Whether `c` is a control character, or one that breaks a line or reorders it on the screen.
pub fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns `text` as one printable line. GitHub's runner obeys `##[` anywhere in a line, so that is parted too.
pub fn inline(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '[' if safe.ends_with("##") => safe.push_str(" ["),
            '\t' => safe.push(c),
            c if is_hazard(c) => safe.extend(c.escape_default()),
            c => safe.push(c),
        }
    }
    safe
}

/// Works as [`inline`], for text that starts a line, where `::` would start a workflow command.
pub fn line_start(text: &str) -> String {
    let safe = inline(text);
    if safe.trim_start().starts_with("::") {
        safe.replacen("::", "\\::", 1)
    } else {
        safe
    }
}

/// Appends `\uXXXX`, which JSON and TOON both read. Every hazard fits four digits.
pub fn push_escape(out: &mut String, c: char) {
    let _ = write!(out, "\\u{:04x}", u32::from(c));
}

/// Encodes JSON that is also safe to print on a terminal or in a CI log.
pub fn json(document: &impl Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(document)? + "\n";
    let mut safe = String::with_capacity(json.len());
    // Neither case can occur outside a string, where an escape reads back as the same character.
    for c in json.chars() {
        if (c != '\n' && is_hazard(c)) || (c == '[' && safe.ends_with("##")) {
            push_escape(&mut safe, c);
        } else {
            safe.push(c);
        }
    }
    Ok(safe)
}
