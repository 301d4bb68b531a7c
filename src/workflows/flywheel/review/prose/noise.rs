//! Parts an answer from what a terminal or a reasoning model wraps round it.

use std::sync::LazyLock;

use regex::Regex;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
        .expect("the pattern is valid")
});
static THINK_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)<(/?)(?:think|thinking|thought|reasoning)>").expect("the pattern is valid"));

/// Returns plain text with `\n` line endings, and with no terminal escapes or invisible characters.
pub fn clean(raw: &str) -> String {
    let mut text = raw.replace("\r\n", "\n");
    if raw.contains('\x1b') {
        text = ESCAPE.replace_all(raw, "").replace("\r\n", "\n");
    }
    text.chars().filter_map(plain_character).collect()
}

fn plain_character(c: char) -> Option<char> {
    match c {
        '\n' | '\r' => Some('\n'),
        '\t' => Some(c),
        '\u{a0}' | '\u{202f}' => Some(' '),
        '\u{2010}' | '\u{2011}' => Some('-'),
        '\u{feff}' | '\u{2060}' | '\u{200b}' => None,
        _ if c.is_control() => None,
        _ => Some(c),
    }
}

/// Returns the answer, and the reasoning that a model wrapped in tags. A tag within a line is only text.
pub fn split_reasoning(text: &str) -> (String, String) {
    let mut answer = String::new();
    let mut reasoning = String::new();
    if !text.contains('<') {
        return (text.to_owned(), reasoning);
    }
    let mut is_inside = false;
    let mut from = 0;
    for tag in THINK_TAG.find_iter(text) {
        let before = text[..tag.start()].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let after = text[tag.end()..].trim_start_matches(' ');
        let ends_line = after.is_empty() || after.starts_with('\n');
        let closes = tag.as_str().starts_with("</");
        // Some chat templates put the opening tag in the prompt.
        let closes_unopened = from == 0 && starts_line && ends_line;
        if closes && (is_inside || closes_unopened) {
            reasoning.extend([&text[from..tag.start()], "\n"]);
        } else if !closes && !is_inside && starts_line {
            answer.push_str(&text[from..tag.start()]);
        } else {
            continue;
        }
        is_inside = !closes;
        from = tag.end();
    }
    // Reasoning comes first. After part of the answer, a tag that is never closed must not hide the rest.
    if is_inside && answer.trim().is_empty() {
        reasoning.push_str(&text[from..]);
    } else {
        answer.push_str(&text[from..]);
    }
    (answer, reasoning)
}
