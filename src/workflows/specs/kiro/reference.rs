//! Reads references such as `_Requirements: 1.1, 2.3_`, and reports those that lead nowhere.

use std::collections::HashSet;

use super::requirement_id::{RequirementId, strip_label, strip_label_before_number};
use super::requirements::KiroRequirements;
use crate::disk::Source;
use crate::report::{CHECK_BLOCKED, CappedFindings, Finding, Location};
use crate::text::item::Item;
use crate::text::labels::{COLONS, find_colon};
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
        let Some(reference) = emphasised_label(line.text) else {
            continue;
        };
        let wrapped = wrapped_reference(source, line.start, reference);
        for RequirementCitation { id, written } in citations(wrapped.unwrap_or(reference)) {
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
    let cites = |reference| !citations(reference).is_empty();
    let line = markdown
        .prose()
        .find(|line| emphasised_label(line.text).is_some_and(cites))?;
    let location = Location::line(markdown.source(), line.number);
    let message = "the requirements are not numbered in a known way, so citations of them were not checked";
    let advice = "to have them checked, head each requirement as `### Requirement 1`, with a whole number";
    let finding = Finding::new(&CHECK_BLOCKED, location, message, advice);
    Some(finding.with("check", "references").with("needs", "requirements.md"))
}

/// If the `reference` on the line at offset `start` goes on below it, returns all of it as one slice of the source.
fn wrapped_reference<'a>(source: &'a Source, start: usize, reference: &str) -> Option<&'a str> {
    if !is_cut_short(reference) {
        return None;
    }
    let number = source.line_of(start);
    let mut wrapped = None;
    for next in (number + 1..=number + MOST_WRAPPED_LINES).map_while(|number| source.line(number)) {
        let content = next.text.trim_start();
        if content.is_empty() || content.starts_with(['#', '`']) || Item::parse_text(content).is_some() {
            break;
        }
        let joined = emphasised_label(&source.text()[start..next.end()]).unwrap_or_default();
        wrapped = Some(joined);
        if !is_cut_short(joined) {
            break;
        }
    }
    wrapped
}

/// Whether a text leaves its emphasis open, or ends where a list cannot.
fn is_cut_short(text: &str) -> bool {
    let text = text.trim_end();
    let marks = memchr::memchr2_iter(b'_', b'*', text.as_bytes());
    let emphasis_runs = marks.filter(|&mark| !text[..mark].ends_with(EMPHASIS));
    emphasis_runs.count() % 2 == 1 || text.ends_with(SEPARATORS) || text.ends_with(" and")
}

/// Returns false if [`unknown`] would find nothing. It takes code for prose, so the file need not be parsed.
pub fn may_be_unknown(source: &Source, requirements: &KiroRequirements) -> bool {
    // A line may read as a reference only once its comment is taken out.
    if source.text().contains("<!--") {
        return true;
    }
    let is_unknown = |citation: &RequirementCitation| contradiction(citation.id, requirements).is_some();
    for line in words::lines_with(source.text(), find_colon) {
        if let Some(reference) = emphasised_label(line) {
            let wrapped = wrapped_reference(source, range_in(source.text(), line).start, reference);
            if citations(wrapped.unwrap_or(reference)).iter().any(is_unknown) {
                return true;
            }
        }
    }
    false
}

/// Returns whether the line cites requirements, and says nothing else.
pub fn is_only_reference(line: &str) -> bool {
    emphasised_label(line)
        .and_then(cited_list)
        .is_some_and(|list| !list.contains(char::is_alphabetic))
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
    find_colon(line)?;
    let text = Item::parse_text(line).map_or_else(|| line.trim_start(), |item| item.text);
    let label = text.strip_prefix(EMPHASIS)?.trim_start_matches(EMPHASIS);
    let is_reference = words::strip_prefix(label, "validates").is_some() || strip_label(label).is_some();
    is_reference.then_some(text)
}

/// Returns what follows the label of a reference, which is `Requirements:` or `Validates: Requirements` in emphasis.
fn cited_list(reference: &str) -> Option<&str> {
    let text = reference.trim_start_matches(EMPHASIS);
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

/// Returns the ids that a reference cites, up to the first item of its list that is not just a number or a range.
fn citations(reference: &str) -> Vec<RequirementCitation<'_>> {
    let mut citations = Vec::new();
    let Some(mut rest) = cited_list(reference) else {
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
