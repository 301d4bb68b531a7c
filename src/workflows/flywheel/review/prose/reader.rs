//! Gathers an answer's labels into findings, and finds the title over each.

use super::draft::{FindingDraft, WrittenFinding};
use super::label::FieldLabel;
use super::label::FindingField::{Failure, Fix, Title};
use super::line::{AnswerLine, AnswerSection, LineKind};
use super::markup::LineMarker;
use super::rating::Rating;
use super::{MAX_FINDINGS, verdict};

/// Looking no further than this keeps the work for one label constant.
const MAX_LINES_AHEAD: usize = 16;

/// Returns the findings, and marks the lines that they hold as placed.
pub fn take_findings(lines: &mut [AnswerLine]) -> Vec<WrittenFinding> {
    let mut drafts = labelled_drafts(lines);
    drafts.extend(unlabelled_drafts(lines, &drafts));
    drafts.sort_by_key(FindingDraft::first_line);
    let enclosing = enclosing_ratings(lines);
    let mut findings = Vec::new();
    for (index, draft) in drafts.iter().enumerate() {
        let limit = drafts.get(index + 1).map_or(lines.len(), FindingDraft::first_line);
        findings.extend(draft.finish(lines, limit, enclosing[draft.first_line()]));
        if findings.len() == MAX_FINDINGS {
            break;
        }
    }
    findings
}

/// Gives each label to the finding above it, or begins a new finding with it.
fn labelled_drafts<'a>(lines: &mut [AnswerLine<'a>]) -> Vec<FindingDraft<'a>> {
    let mut drafts: Vec<FindingDraft> = Vec::new();
    for index in 0..lines.len() {
        let Some(first) = lines[index].labels.first().copied() else {
            continue;
        };
        let previous = drafts.last();
        let gap_start = previous.map_or(0, |draft| draft.last_line() + 1);
        let mut title = title_line(lines, gap_start, index);
        if first.name.field == Title {
            // The label is the title, so a list above it is not.
            title.take_if(|title| *title < index && !lines[*title].is_caption());
        }
        let has_new_title =
            title.is_some_and(|title| previous.is_none_or(|draft| title_begins_another(draft, lines, title)));
        if !has_new_title && is_only_text(&first, previous, lines, index) {
            lines[index].kind = LineKind::Text;
            lines[index].labels.clear();
            continue;
        }
        let is_in_new_section = lines[gap_start..index].iter().any(AnswerLine::is_section);
        if has_new_title || (is_in_new_section && previous.is_some_and(|draft| draft.has(Fix))) {
            drafts.push(FindingDraft::under(title));
        }
        for &label in &lines[index].labels {
            match drafts.last_mut() {
                Some(draft) if !begins_another(&label, draft, lines, index) => draft.labels.push((index, label)),
                last => {
                    // A finding that already has a label on this line has the title too.
                    let is_title_taken = last.is_some_and(|draft| draft.last_line() >= index);
                    let mut draft = FindingDraft::under(if is_title_taken { None } else { title });
                    draft.labels.push((index, label));
                    drafts.push(draft);
                }
            }
        }
    }
    drafts
}

/// Tells whether a line that starts like a label, such as `- location: the shelf`, only continues the field above it.
fn is_only_text(label: &FieldLabel, draft: Option<&FindingDraft>, lines: &[AnswerLine], index: usize) -> bool {
    let field = label.name.field;
    if label.name.is_loose {
        return draft.is_none_or(|draft| draft.has(field));
    }
    let Some(draft) = draft else { return false };
    let Some((_, above)) = draft.labels.last() else {
        return false;
    };
    let runs_on = lines[index].marker.is_list_item() || lines[index - 1].kind != LineKind::Blank;
    if label.is_emphasised || !runs_on || !matches!(above.name.field, Failure | Fix) {
        return false;
    }
    let is_lower_case = above.is_capitalised() && !label.is_capitalised();
    if field == Title {
        return is_lower_case;
    }
    let mut ahead = lines[index + 1..].iter().take(MAX_LINES_AHEAD);
    let next = ahead.find_map(|line| line.labels.first());
    let is_still_to_come = next.is_some_and(|next| next.name.field == field);
    (is_lower_case || above.is_emphasised) && (draft.has(field) || is_still_to_come)
}

/// Tells whether the label cannot belong to `draft`, and so begins the next finding.
fn begins_another(label: &FieldLabel, draft: &FindingDraft, lines: &[AnswerLine], index: usize) -> bool {
    if draft.labels.iter().any(|(_, earlier)| earlier.name == label.name) {
        return true;
    }
    let between = &lines[draft.last_line()..index];
    let is_set_apart = between.iter().any(|line| line.kind == LineKind::Blank);
    match label.name.field {
        Title => {
            let ahead = lines[index..].iter().take(MAX_LINES_AHEAD);
            let paragraph = ahead.take_while(|line| line.kind != LineKind::Blank);
            let mut labels = paragraph.flat_map(|line| &line.labels);
            let repeats = labels.any(|label| draft.has(label.name.field));
            let is_whole = draft.has(Title) && (draft.has(Failure) || draft.has(Fix));
            is_whole || (is_set_apart && repeats)
        }
        // This is a closing `Recommendation:`.
        Fix => is_set_apart && draft.has(Fix),
        _ => false,
    }
}

/// Returns the line from `start` on that is the title, should the label on line `index` begin a finding.
fn title_line(lines: &[AnswerLine], start: usize, index: usize) -> Option<usize> {
    if lines[index].kind == LineKind::Text {
        return Some(index);
    }
    let mut adjacent = None;
    let mut is_adjacent = true;
    for above in (start.max(index.saturating_sub(4 * MAX_LINES_AHEAD))..index).rev() {
        let line = &lines[above];
        if matches!(line.kind, LineKind::Section(_) | LineKind::Question) {
            break;
        }
        let Some(title) = line.as_title() else { continue };
        let begins_paragraph = above == 0 || lines[above - 1].kind != LineKind::Text;
        let is_phrase = title.is_possible() && title.text.contains(' ') && (is_adjacent || line.is_caption());
        if line.is_heading() || title.is_certain() || (is_phrase && title.is_emphasised) {
            return Some(above);
        }
        if is_adjacent && title.is_possible() {
            let is_numbered = matches!(line.marker, LineMarker::Number { .. });
            if is_numbered && lines[index].indent() > line.indent() {
                return Some(above);
            }
            let is_after_label = above == start && start > 0;
            if is_numbered || title.is_emphasised || (begins_paragraph && !is_after_label) {
                adjacent = Some(above);
            }
        }
        is_adjacent = false;
    }
    adjacent
}

/// Tells whether the title begins the next finding. If not, it only divides this one.
fn title_begins_another(draft: &FindingDraft, lines: &[AnswerLine], title: usize) -> bool {
    let marker = lines[title].marker;
    let draft_marker = draft.title.map(|index| lines[index].marker);
    let is_peer = match (marker, draft_marker) {
        (LineMarker::Heading { level }, Some(LineMarker::Heading { level: draft_level })) => level <= draft_level,
        (LineMarker::Number { .. }, _) => draft_marker == Some(marker),
        _ => false,
    };
    let is_certain = lines[title].as_title().is_some_and(|title| title.is_certain());
    is_peer || is_certain || (lines[title].is_heading() && draft.has(Fix))
}

/// A heading such as `### [P1] T` is a finding even with no labels, unless it heads a section.
fn unlabelled_drafts<'a>(lines: &[AnswerLine], labelled: &[FindingDraft]) -> Vec<FindingDraft<'a>> {
    let begins_labelled = |index| labelled.binary_search_by_key(&index, FindingDraft::first_line).is_ok();
    let mut drafts = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !line.is_heading() || begins_labelled(index) {
            continue;
        }
        let Some(title) = line.as_title() else { continue };
        let next = (index + 1..lines.len()).find(|&next| lines[next].kind != LineKind::Blank);
        let heads_section = match next {
            Some(next) if lines[next].is_heading() => lines[next].marker.heading_level() > line.marker.heading_level(),
            Some(next) => verdict::denies(lines[next].text) || begins_labelled(next),
            None => false,
        };
        if title.is_certain() && !title.text.is_empty() && !heads_section {
            drafts.push(FindingDraft::under(Some(index)));
        }
    }
    drafts
}

/// Returns, for each line, the severity of the heading that it stands under.
fn enclosing_ratings(lines: &[AnswerLine]) -> Vec<Option<Rating>> {
    // These are the rated headings in force, with their levels. A bold line has none, and lasts to the next section.
    let mut open: Vec<(Option<usize>, Rating)> = Vec::new();
    let mut ratings = Vec::new();
    for line in lines {
        let level = line.marker.heading_level();
        if line.is_section() {
            open.pop_if(|(outer, _)| outer.is_none());
        }
        if let Some(closed) = open.iter().position(|(outer, _)| level.is_some() && *outer >= level) {
            open.truncate(closed);
        }
        ratings.push(open.last().map(|(_, rating)| *rating));
        if let LineKind::Section(AnswerSection::Rated(rating)) = line.kind {
            open.push((level, rating));
        } else if line.is_heading()
            && let Some(rating) = line.as_title().and_then(|title| title.rating)
        {
            open.push((level, rating));
        }
    }
    ratings
}
