//! Removes what a terminal or a reasoning model wraps round an answer.

use std::sync::LazyLock;

use regex::Regex;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
        .expect("the pattern is valid")
});
static THINK_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)<(/?)(?:think|thinking|thought|reasoning)>").expect("the pattern is valid"));

/// Plain text with `\n` line endings and no reasoning blocks.
pub fn clean(raw: &str) -> String {
    let visible = if raw.contains('\x1b') { ESCAPE.replace_all(raw, "") } else { raw.into() };
    let plain: String = visible.replace("\r\n", "\n").chars().filter_map(plain_character).collect();
    if plain.contains('<') { without_reasoning(&plain) } else { plain }
}

fn plain_character(c: char) -> Option<char> {
    match c {
        '\n' | '\r' => Some('\n'),
        '\t' => Some(c),
        '\u{a0}' | '\u{202f}' => Some(' '),
        '\u{2010}' | '\u{2011}' => Some('-'),
        '\u{feff}' | '\u{200b}' => None,
        _ => (!c.is_control()).then_some(c),
    }
}

/// A tag in the middle of a line is a finding's subject, not a block.
fn without_reasoning(text: &str) -> String {
    let mut kept = String::new();
    let mut kept_from = Some(0);
    let mut opened_at = 0;
    for tag in THINK_TAG.find_iter(text) {
        let before = text[..tag.start()].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let ends_line = matches!(text[tag.end()..].trim_start_matches(' ').chars().next(), None | Some('\n'));
        match (tag.as_str().starts_with("</"), kept_from) {
            (false, Some(from)) if starts_line => {
                kept.push_str(&text[from..tag.start()]);
                (kept_from, opened_at) = (None, tag.end());
            }
            (true, None) => kept_from = Some(tag.end()),
            // Some chat templates put the opening tag in the prompt.
            (true, Some(0)) if starts_line && ends_line => kept_from = Some(tag.end()),
            _ => {}
        }
    }
    // Reasoning comes first. After part of the answer, a tag that is never closed must not hide the rest.
    let rest = kept_from.or((!kept.trim().is_empty()).then_some(opened_at));
    kept + rest.map_or("", |from| &text[from..])
}
