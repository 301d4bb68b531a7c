//! Reads references such as `_Requirements: 1.1, 2.3_`, and reports those that lead nowhere.

use std::collections::HashSet;

use super::requirement_id::{RequirementId, strip_label, strip_label_before_number};
use super::requirements::KiroRequirements;
use crate::disk::Source;
use crate::report::{CHECK_BLOCKED, CappedFindings, Finding, Location};
use crate::text::item::Item;
use crate::text::labels::COLONS;
use crate::text::markdown::Markdown;
use crate::text::words::{self, range_in};
use crate::workflows::specs::rules::unknown_requirement;

const EMPHASIS: [char; 2] = ['_', '*'];
const SEPARATORS: [char; 5] = [',', '，', ';', '；', '、'];
const RANGE_MARKS: [char; 6] = ['-', '–', '—', '~', '〜', '～'];
/// No formatter wraps a reference onto more lines than this.
const MOST_WRAPPED_LINES: usize = 8;

/// Returns one finding for each requirement or criterion that the file cites and the feature lacks.
pub fn unknown(markdown: &Markdown, requirements: &KiroRequirements) -> Vec<Finding> {
    let mut findings = CappedFindings::default();
    let mut reported = HashSet::new();
    let source = markdown.source();
    for line in markdown.prose() {
        let wrapped = wrapped_reference(source, line.number, line.text);
        for RequirementCitation { id, written } in citations(wrapped.unwrap_or(line.text)) {
            if let Some(contradiction) = contradiction(id, requirements)
                && reported.insert(id)
            {
                let span = match wrapped {
                    Some(_) => range_in(source.text(), written),
                    None => line.range_of(written),
                };
                let location = Location::span(source, span);
                findings.push(unknown_requirement(location, &id.to_string(), &contradiction));
            }
        }
    }
    findings.into_vec()
}

/// Says that the file's citations were not checked, if it has any.
pub fn not_checked(markdown: &Markdown) -> Option<Finding> {
    let line = markdown.prose().find(|line| !citations(line.text).is_empty())?;
    let location = Location::line(markdown.source(), line.number);
    let message = "the requirements are not numbered in a known way, so citations of them were not checked";
    let advice = "to have them checked, head each requirement as `### Requirement 1`, with a whole number";
    let finding = Finding::new(&CHECK_BLOCKED, location, message, advice);
    Some(finding.with("check", "references").with("needs", "requirements.md"))
}

/// Returns a reference that starts on line `number` and goes on below it, as one slice of the source.
fn wrapped_reference<'a>(source: &'a Source, number: usize, line: &str) -> Option<&'a str> {
    if !is_cut_short(emphasised_label(line)?) {
        return None;
    }
    let start = source.line(number)?.start;
    let mut wrapped = None;
    for next in (number + 1..=number + MOST_WRAPPED_LINES).map_while(|number| source.line(number)) {
        let content = next.text.trim_start();
        if content.is_empty() || content.starts_with(['#', '`']) || Item::parse_text(content).is_some() {
            break;
        }
        let joined = &source.text()[start..next.end()];
        wrapped = Some(joined);
        if !emphasised_label(joined).is_some_and(is_cut_short) {
            break;
        }
    }
    wrapped
}

/// Whether a text leaves its emphasis open, or ends where a list cannot.
fn is_cut_short(text: &str) -> bool {
    let text = text.trim_end();
    let emphasis_runs = text.split(|c| !EMPHASIS.contains(&c)).filter(|run| !run.is_empty());
    emphasis_runs.count() % 2 == 1 || text.ends_with(SEPARATORS) || text.ends_with(" and")
}

/// Returns false if [`unknown`] would find nothing. It takes code for prose, so the file need not be parsed.
pub fn may_be_unknown(source: &Source, requirements: &KiroRequirements) -> bool {
    // A line may read as a reference only once its comment is taken out.
    if source.text().contains("<!--") {
        return true;
    }
    let is_unknown = |citation: &RequirementCitation| contradiction(citation.id, requirements).is_some();
    for line in source.lines() {
        if emphasised_label(line.text).is_some() {
            let wrapped = wrapped_reference(source, line.number, line.text);
            if citations(wrapped.unwrap_or(line.text)).iter().any(is_unknown) {
                return true;
            }
        }
    }
    false
}

/// Returns whether the line cites requirements, and says nothing else.
pub fn is_only_reference(line: &str) -> bool {
    cited_list(line).is_some_and(|list| !list.contains(char::is_alphabetic))
}

/// Says why the feature does not have `id`, or returns `None` if it does.
fn contradiction(id: RequirementId, requirements: &KiroRequirements) -> Option<String> {
    let requirement = id.requirement;
    let Some(last) = requirements.last_criterion(requirement) else {
        return Some(format!("this feature has no requirement {requirement}"));
    };
    // A requirement without numbered criteria may be cited with any number.
    if last == 0 || id.criterion? <= last {
        return None;
    }
    Some(format!(
        "the criteria of requirement {requirement} end at {requirement}.{last}"
    ))
}

/// Returns a line without its bullet, if it starts in emphasis with `Req…` or `Validates` and has a colon.
fn emphasised_label(line: &str) -> Option<&str> {
    // Most lines have no colon of either width, which is far quicker to see than that they are no reference.
    let wide_colon_first_byte = "：".as_bytes()[0];
    memchr::memchr2(b':', wide_colon_first_byte, line.as_bytes())?;
    let text = Item::parse_text(line).map_or(line.trim_start(), |item| item.text);
    let label = text.strip_prefix(EMPHASIS)?.trim_start_matches(EMPHASIS);
    let is_reference = words::strip_prefix(label, "validates").is_some() || strip_label(label).is_some();
    is_reference.then_some(text)
}

/// Returns what follows the label, on a line that starts in emphasis with `Requirements:` or `Validates: Requirements`.
fn cited_list(line: &str) -> Option<&str> {
    let text = emphasised_label(line)?.trim_start_matches(EMPHASIS);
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

/// One id in a reference, with the text that it was read from.
struct RequirementCitation<'a> {
    id: RequirementId,
    written: &'a str,
}

/// Returns the ids that a line cites, up to the first item of its list that is not just a number or a range.
fn citations(line: &str) -> Vec<RequirementCitation<'_>> {
    let mut citations = Vec::new();
    let Some(mut rest) = cited_list(line) else {
        return citations;
    };
    while let Some((first, mut after_item)) = split_citation(rest) {
        let mut range_end = None;
        if let Some((last, after_last)) = after_item.strip_prefix(RANGE_MARKS).and_then(split_citation) {
            range_end = Some(complete_range_end(first.id, last));
            after_item = after_last;
        }
        let ends_list = skip_decoration(after_item.trim_start_matches(['.', '。'])).is_empty();
        rest = match strip_separator(after_item) {
            Some(next) => next,
            None if ends_list => "",
            None => break,
        };
        citations.push(first);
        citations.extend(range_end);
    }
    citations
}

/// The range `1.2-4` ends at 1.4.
fn complete_range_end(start: RequirementId, mut end: RequirementCitation<'_>) -> RequirementCitation<'_> {
    if start.criterion.is_some() && end.id.criterion.is_none() {
        end.id.criterion = Some(end.id.requirement);
        end.id.requirement = start.requirement;
    }
    end
}

/// Returns the id that `text` starts with, perhaps after a label such as `Req`, and the rest.
fn split_citation(text: &str) -> Option<(RequirementCitation<'_>, &str)> {
    let mut text = skip_decoration(text);
    if !words::starts_with_digit(text) {
        text = strip_label_before_number(text)?;
    }
    let (id, rest) = RequirementId::split(text)?;
    let written = words::before(text, rest);
    Some((RequirementCitation { id, written }, skip_decoration(rest)))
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
    for (offset, c) in text.char_indices() {
        match c {
            '(' | '（' => depth += 1,
            ')' | '）' if depth > 0 => depth -= 1,
            _ if depth > 0 || c.is_whitespace() || EMPHASIS.contains(&c) => {}
            _ => return &text[offset..],
        }
    }
    &text[text.len()..]
}
