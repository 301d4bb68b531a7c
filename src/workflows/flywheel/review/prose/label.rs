//! Recognises `**Severity:** P1` and its many spellings.

use super::markup::{LineMarker, after_emoji, after_number, split_emphasis};
use super::rating::Rating;

/// What a label introduces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingField {
    Title,
    Severity,
    Location,
    Failure,
    Fix,
    Question,
}

/// One spelling of a field's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelName {
    pub word: &'static str,
    pub field: FindingField,
    /// Ordinary prose uses the word too. It counts only in a finding that still lacks the field.
    pub is_loose: bool,
}

/// These are each field's names, then its loose ones.
const NAMES: [(FindingField, &[&str], &[&str]); 6] = [
    (FindingField::Title, &["finding", "title", "finding title"], &[]),
    (
        FindingField::Severity,
        &["severity", "priority", "severity level"],
        &["level"],
    ),
    (
        FindingField::Location,
        &["location", "where", "locations"],
        &["plan location", "affects", "phase/task"],
    ),
    (
        FindingField::Failure,
        &["failure", "issue", "problem", "flaw"],
        &["failure mode", "description", "details", "concern"],
    ),
    (
        FindingField::Fix,
        &[
            "fix",
            "recommendation",
            "suggested fix",
            "proposed fix",
            "recommended fix",
        ],
        &[
            "suggestion",
            "solution",
            "proposed solution",
            "remediation",
            "remedy",
            "resolution",
            "how to fix",
            "fixes",
        ],
    ),
    (FindingField::Question, &["open question", "open_question"], &[]),
];

/// Longer lines are not searched for a second label.
const MAX_SHARED_LINE_BYTES: usize = 4096;

/// A field's name on a line, with the value that follows it there.
#[derive(Clone, Copy, Debug)]
pub struct FieldLabel<'a> {
    pub name: LabelName,
    /// This is the label with its value, as written.
    pub written: &'a str,
    pub value: &'a str,
    /// This stood in brackets after the name: `Finding 1 (P2):`.
    pub remark: &'a str,
    pub is_emphasised: bool,
    pub is_numbered: bool,
    /// The emphasis runs on over the value: `**Severity: P1**`.
    pub open_emphasis: &'a str,
}

impl<'a> FieldLabel<'a> {
    /// Reads the label that opens `text`, which is a line without its marker. In a heading, a bare name is one too.
    pub fn parse(marker: LineMarker, text: &'a str) -> Option<Self> {
        let (mark, rest) = split_emphasis(after_emoji(text));
        let (mut name, rest) = LabelName::at_start(after_emoji(rest))?;
        let numbered = after_number(rest.trim_start_matches([' ', '#']));
        if numbered.is_some() {
            match name.field {
                // `Issue 1:` begins a finding, and `Fix 1:` is no label.
                FindingField::Failure => name.field = FindingField::Title,
                FindingField::Title | FindingField::Question => {}
                _ => return None,
            }
        }
        let (remark, rest) = split_remark(numbered.unwrap_or(rest));
        let (early_closer, rest) = split_emphasis(rest);
        let (late_remark, rest) = split_remark(rest);
        let stands_out = marker.heading_level().is_some() || !mark.is_empty();
        let rest = match rest.trim_start() {
            "" if stands_out || numbered.is_some() => "",
            rest if rest.starts_with("::") => return None,
            rest => after_separator(rest, stands_out)?,
        };
        let is_open = !mark.is_empty() && early_closer.is_empty();
        let (late_closer, after) = split_emphasis(rest.trim_start());
        let closes_late = is_open && !late_closer.is_empty() && (!rest.starts_with(' ') || after.starts_with(' '));
        Some(Self {
            name,
            written: text,
            value: if closes_late { after } else { rest }.trim(),
            remark: if remark.is_empty() { late_remark } else { remark },
            is_emphasised: stands_out,
            is_numbered: numbered.is_some(),
            open_emphasis: if is_open && !closes_late { mark } else { "" },
        })
    }

    /// A table of two columns can hold one finding: `| Severity | P1 |`. Its head may only name the columns.
    pub fn in_table_row(row: &'a str, is_head: bool) -> Option<Self> {
        let (name, value) = row.trim_matches('|').split_once('|')?;
        let (name, rest) = LabelName::at_start(name.trim_matches([' ', '*', ':']))?;
        if !rest.is_empty() || value.contains('|') || (is_head && Rating::alone_in(value).is_none()) {
            return None;
        }
        let value = value.trim();
        Some(Self {
            name,
            written: row,
            value,
            remark: "",
            is_emphasised: true,
            is_numbered: false,
            open_emphasis: "",
        })
    }

    pub fn is_capitalised(&self) -> bool {
        let first_letter = self.written.chars().find(|c| c.is_alphabetic());
        first_letter.is_some_and(char::is_uppercase)
    }

    /// Returns the value, without the end of the label's own emphasis.
    pub fn text(&self) -> String {
        self.value.replacen(self.open_emphasis, "", 1)
    }
}

impl LabelName {
    /// Returns the longest name that opens `text` as whole words, and what follows it.
    fn at_start(text: &str) -> Option<(Self, &str)> {
        let mut longest: Option<(Self, &str)> = None;
        for (field, firm, loose) in NAMES {
            for &word in firm.iter().chain(loose) {
                if let Some((head, rest)) = text.split_at_checked(word.len())
                    && head.eq_ignore_ascii_case(word)
                    && !rest.starts_with(char::is_alphabetic)
                    && longest.is_none_or(|(name, _)| name.word.len() < word.len())
                {
                    let is_loose = loose.contains(&word);
                    longest = Some((Self { word, field, is_loose }, rest));
                }
            }
        }
        longest
    }
}

/// Splits `(P2): T` into `P2` and `: T`. The remark is empty if the text opens with no bracket.
fn split_remark(text: &str) -> (&str, &str) {
    match text.trim_start().strip_prefix(['(', '[']) {
        Some(inside) => inside.split_once([')', ']']).unwrap_or(("", text)),
        None => ("", text),
    }
}

/// Returns what follows the colon or dash after a label's name. A full stop does too in `**Fix.** T`.
fn after_separator(text: &str, stands_out: bool) -> Option<&str> {
    if stands_out && text.starts_with(".*") {
        return Some(&text[1..]);
    }
    let separators = [":", "：", "—", "–", "- ", "-- "];
    separators.iter().find_map(|separator| text.strip_prefix(separator))
}

/// Returns the label, and the others that share its line.
pub fn split_shared_line(first: FieldLabel<'_>) -> Vec<FieldLabel<'_>> {
    let mut labels = Vec::new();
    let mut label = first;
    while label.name.field != FindingField::Question
        && let Some((value, next)) = split_at_next(label.value, label.name.field)
    {
        labels.push(FieldLabel { value, ..label });
        label = next;
    }
    labels.push(label);
    labels
}

/// Parts a line where another label starts: `Severity: P1 | Location: phase-2`.
///
/// `field` is the one that `text` is a value of. After a short value, such as a severity, a comma is enough; in running
/// text it takes a bar or bold type.
pub fn split_at_next(text: &str, field: FindingField) -> Option<(&str, FieldLabel<'_>)> {
    if text.len() > MAX_SHARED_LINE_BYTES {
        return None;
    }
    let is_short_value = matches!(field, FindingField::Severity | FindingField::Location);
    let mut in_code = false;
    for (index, c) in text.char_indices() {
        in_code ^= c == '`';
        let after = &text[index + c.len_utf8()..];
        let is_bar = matches!(c, '|' | '·' | '•');
        let is_punctuation = is_short_value && matches!(c, ',' | ';' | '—' | '–' | '.');
        let may_part = is_bar || is_punctuation || (c == ' ' && after.starts_with("**"));
        if may_part
            && !in_code
            && let Some(label) = FieldLabel::parse(LineMarker::None, after.trim())
        {
            let has_colon = label.written[..label.written.len() - label.value.len()].contains(':');
            if !label.name.is_loose && label.name.field != FindingField::Question && (is_bar || has_colon) {
                return Some((text[..index].trim_end_matches([' ', '-', '—', '–']), label));
            }
        }
    }
    None
}
