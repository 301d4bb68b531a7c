//! Parts an answer from what a terminal or a reasoning model wraps round it.

use std::sync::LazyLock;

use regex::Regex;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
        .expect("the pattern is valid")
});
static THINK_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)<(/?)(?:think|thinking|thought|reasoning)>").expect("the pattern is valid"));

/// Plain text with `\n` line endings.
pub fn clean(raw: &str) -> String {
    let visible = if raw.contains('\x1b') {
        ESCAPE.replace_all(raw, "")
    } else {
        raw.into()
    };
    visible
        .replace("\r\n", "\n")
        .chars()
        .filter_map(plain_character)
        .collect()
}

fn plain_character(c: char) -> Option<char> {
    match c {
        '\n' | '\r' => Some('\n'),
        '\t' => Some(c),
        '\u{a0}' | '\u{202f}' => Some(' '),
        '\u{2010}' | '\u{2011}' => Some('-'),
        '\u{feff}' | '\u{2060}' | '\u{200b}' => None,
        _ => (!c.is_control()).then_some(c),
    }
}

/// The answer, and the reasoning that a model wrapped in tags. A tag in the middle of a line is only text.
pub fn split_reasoning(text: &str) -> (String, String) {
    let (mut answer, mut reasoning) = (String::new(), String::new());
    if !text.contains('<') {
        return (text.to_owned(), reasoning);
    }
    let mut is_inside = false;
    let mut from = 0;
    for tag in THINK_TAG.find_iter(text) {
        let before = text[..tag.start()].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let ends_line = matches!(
            text[tag.end()..].trim_start_matches(' ').chars().next(),
            None | Some('\n')
        );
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
