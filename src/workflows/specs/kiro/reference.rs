//! References such as `_Requirements: 1.1, 2.3_`, and those that lead nowhere.

use std::collections::HashSet;

use super::label::{RequirementId, strip_label, strip_label_before_number};
use super::requirements::Requirements;
use crate::disk::Source;
use crate::report::{CappedFindings, Finding, Location};
use crate::text::item::Item;
use crate::text::labels::COLONS;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::specs::rules::unknown_requirement;

const EMPHASIS: [char; 2] = ['_', '*'];
const SEPARATORS: [char; 5] = [',', '，', ';', '；', '、'];
const RANGE_MARKS: [char; 6] = ['-', '–', '—', '~', '〜', '～'];

/// One finding for each requirement or criterion that the file cites and the feature lacks.
pub fn unknown(markdown: &Markdown, requirements: &Requirements) -> Vec<Finding> {
    let (mut findings, mut reported) = (CappedFindings::default(), HashSet::new());
    for line in markdown.prose() {
        for Citation { id, written } in cited_list(line.text).map(citations).unwrap_or_default() {
            if let Some(contradiction) = contradiction(id, requirements)
                && reported.insert(id)
            {
                let location = Location::span(markdown.source(), line.range_of(written));
                findings.push(unknown_requirement(location, &id.to_string(), &contradiction));
            }
        }
    }
    findings.into_vec()
}

/// False if [`unknown`] would find nothing. It takes code for prose, so the file need not be parsed.
pub fn may_be_unknown(source: &Source, requirements: &Requirements) -> bool {
    // A line may read as a reference only once its comment is taken out.
    if source.text().contains("<!--") {
        return true;
    }
    let mut cited = source
        .lines()
        .filter_map(|line| cited_list(line.text))
        .flat_map(citations);
    cited.any(|citation| contradiction(citation.id, requirements).is_some())
}

/// Whether the line cites requirements, and says nothing else.
pub fn is_only_reference(line: &str) -> bool {
    cited_list(line).is_some_and(|list| !list.contains(char::is_alphabetic))
}

fn contradiction(id: RequirementId, requirements: &Requirements) -> Option<String> {
    let RequirementId { requirement, criterion } = id;
    match requirements.size_of(requirement) {
        None => Some(format!("this feature has no requirement {requirement}")),
        Some(size) if size > 0 && criterion > Some(size) => Some(format!(
            "the criteria of requirement {requirement} end at {requirement}.{size}"
        )),
        Some(_) => None,
    }
}

/// What follows the label, on a line that starts in emphasis with `Requirements:` or `Validates: Requirements`.
fn cited_list(line: &str) -> Option<&str> {
    // Most lines have no colon of either width, which is far quicker to see than that they are no reference.
    memchr::memchr2(b':', "：".as_bytes()[0], line.as_bytes())?;
    let text = Item::parse_text(line).map_or(line.trim_start(), |item| item.text);
    let text = text.strip_prefix(EMPHASIS)?.trim_start_matches(EMPHASIS);
    match words::strip_prefix(text, "validates") {
        Some(rest) => {
            let rest = strip_label(skip_decoration(strip_colon(rest)?))?;
            Some(strip_colon(rest).unwrap_or(rest))
        }
        None => strip_colon(strip_label(text)?),
    }
}

fn strip_colon(text: &str) -> Option<&str> {
    skip_decoration(text).strip_prefix(COLONS)
}

struct Citation<'a> {
    id: RequirementId,
    written: &'a str,
}

/// The numbers that lead a list, up to the first item that is not just a number or a range.
fn citations(list: &str) -> Vec<Citation<'_>> {
    let mut citations = Vec::new();
    let mut rest = list;
    while let Some((first, after_first)) = split_citation(rest) {
        let range_end = after_first.strip_prefix(RANGE_MARKS).and_then(split_citation);
        let after_item = range_end.as_ref().map_or(after_first, |(_, after)| after);
        let is_last = skip_decoration(after_item.trim_start_matches(['.', '。'])).is_empty();
        let next = strip_separator(after_item);
        if !is_last && next.is_none() {
            break;
        }
        let last = range_end.map(|(last, _)| within(first.id, last));
        citations.push(first);
        citations.extend(last);
        rest = next.unwrap_or_default();
    }
    citations
}

/// The range `1.2-4` ends at 1.4.
fn within(start: RequirementId, end: Citation<'_>) -> Citation<'_> {
    if start.criterion.is_some() && end.id.criterion.is_none() {
        return Citation {
            id: RequirementId {
                criterion: Some(end.id.requirement),
                ..start
            },
            ..end
        };
    }
    end
}

fn split_citation(text: &str) -> Option<(Citation<'_>, &str)> {
    let text = skip_decoration(text);
    let text = if words::starts_with_digit(text) {
        text
    } else {
        strip_label_before_number(text)?
    };
    let (id, rest) = RequirementId::split(text)?;
    Some((
        Citation {
            id,
            written: words::before(text, rest),
        },
        skip_decoration(rest),
    ))
}

fn strip_separator(text: &str) -> Option<&str> {
    match text.strip_prefix(SEPARATORS).map(skip_decoration) {
        Some(rest) => Some(words::strip_phrase(rest, "and").unwrap_or(rest)),
        None => words::strip_phrase(text, "and"),
    }
}

/// Skips spaces, emphasis and remarks in parentheses.
fn skip_decoration(text: &str) -> &str {
    if text.is_empty() || words::starts_with_word(text) {
        return text;
    }
    let mut depth = 0_usize;
    let start = text.find(|c: char| {
        match c {
            '(' | '（' => depth += 1,
            ')' | '）' if depth > 0 => depth -= 1,
            _ => return depth == 0 && !c.is_whitespace() && !EMPHASIS.contains(&c),
        }
        false
    });
    &text[start.unwrap_or(text.len())..]
}
