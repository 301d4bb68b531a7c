//! Keeps text from users' files from driving a terminal or a CI runner.

use std::fmt::Write;

/// Control characters, and the ones that break a line or reorder it on the screen.
pub fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One printable line. GitHub's runner obeys `##[` anywhere in a line, so that is parted too.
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

/// As [`inline`], for text that starts a line, where `::` would start a workflow command.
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
