//! Gathers an answer's labels into findings, and finds the title over each.

use super::draft::{Draft, Written};
use super::label::{Field, Label};
use super::line::{Kind, Line, Section};
use super::markup::Marker;
use super::rating::Rating;
use super::title::Title;
use super::{MAX_FINDINGS, verdict};

/// Looking no further than this keeps the work for one label constant.
const MAX_LINES_AHEAD: usize = 16;

/// Marks the lines that the findings hold as placed.
pub fn take_findings(lines: &mut [Line]) -> Vec<Written> {
    let mut drafts = labelled_drafts(lines);
    drafts.extend(unlabelled_drafts(lines, &drafts));
    drafts.sort_by_key(Draft::first_line);
    let enclosing = enclosing_ratings(lines);
    let mut findings = Vec::new();
    for (at, draft) in drafts.iter().enumerate() {
        let limit = drafts.get(at + 1).map_or(lines.len(), Draft::first_line);
        findings.extend(draft.finish(lines, limit, enclosing[draft.first_line()]));
        if findings.len() == MAX_FINDINGS {
            break;
        }
    }
    findings
}

fn labelled_drafts<'a>(lines: &mut [Line<'a>]) -> Vec<Draft<'a>> {
    let mut drafts: Vec<Draft> = Vec::new();
    for at in 0..lines.len() {
        let Some(first) = lines[at].labels.first().copied() else {
            continue;
        };
        let gap_start = drafts.last().map_or(0, |draft| draft.last_line() + 1);
        let mut title = title_line(lines, gap_start, at);
        if first.name.field == Field::Title {
            // The label is the title, so a list above it is not.
            title.take_if(|title| *title < at && !lines[*title].is_caption());
        }
        let is_titled_anew = title.is_some_and(|title| drafts.last().is_none_or(|draft| ends(draft, lines, title)));
        if !is_titled_anew && is_only_text(&first, drafts.last(), lines, at) {
            lines[at].kind = Kind::Text;
            lines[at].labels.clear();
            continue;
        }
        let is_in_new_section = lines[gap_start..at]
            .iter()
            .any(|line| matches!(line.kind, Kind::Section(_)));
        let is_after_fix = drafts.last().is_some_and(|draft| draft.has(Field::Fix));
        if is_titled_anew || (is_in_new_section && is_after_fix) {
            drafts.push(Draft::under(title));
        }
        for label in lines[at].labels.clone() {
            if drafts
                .last()
                .is_none_or(|draft| begins_another(&label, draft, lines, at))
            {
                let is_free = drafts.last().is_none_or(|draft| draft.last_line() < at);
                drafts.push(Draft::under(title.filter(|_| is_free)));
            }
            if let Some(draft) = drafts.last_mut() {
                draft.labels.push((at, label));
            }
        }
    }
    drafts
}

/// Whether a line that starts like a label, such as `- location: the shelf`, only continues the field above it.
fn is_only_text(label: &Label, draft: Option<&Draft>, lines: &[Line], at: usize) -> bool {
    let field = label.name.field;
    if label.name.is_loose {
        return draft.is_none_or(|draft| draft.has(field));
    }
    let Some((draft, (_, above))) = draft.and_then(|draft| Some((draft, draft.labels.last()?))) else {
        return false;
    };
    let runs_on = lines[at].marker.is_list_item() || lines[at - 1].kind != Kind::Blank;
    if label.is_emphasised || !runs_on || !matches!(above.name.field, Field::Failure | Field::Fix) {
        return false;
    }
    let is_lower_case = above.is_capitalised() && !label.is_capitalised();
    if field == Field::Title {
        return is_lower_case;
    }
    let next = lines[at + 1..]
        .iter()
        .take(MAX_LINES_AHEAD)
        .find_map(|line| line.labels.first());
    let is_still_to_come = next.is_some_and(|next| next.name.field == field);
    (is_lower_case || above.is_emphasised) && (draft.has(field) || is_still_to_come)
}

fn begins_another(label: &Label, draft: &Draft, lines: &[Line], at: usize) -> bool {
    if draft.labels.iter().any(|(_, earlier)| earlier.name == label.name) {
        return true;
    }
    let is_set_apart = lines[draft.last_line()..at].iter().any(|line| line.kind == Kind::Blank);
    match label.name.field {
        Field::Title => {
            let paragraph = lines[at..]
                .iter()
                .take(MAX_LINES_AHEAD)
                .take_while(|line| line.kind != Kind::Blank);
            let repeats = paragraph
                .flat_map(|line| &line.labels)
                .any(|label| draft.has(label.name.field));
            let is_whole = draft.has(Field::Title) && (draft.has(Field::Failure) || draft.has(Field::Fix));
            is_whole || (is_set_apart && repeats)
        }
        // This is a closing `Recommendation:`.
        Field::Fix => is_set_apart && draft.has(Field::Fix),
        _ => false,
    }
}

/// The line from `start` on that is the title, if the label on line `at` begins a finding.
fn title_line(lines: &[Line], start: usize, at: usize) -> Option<usize> {
    if lines[at].kind == Kind::Text {
        return Some(at);
    }
    let mut adjacent = None;
    let mut is_adjacent = true;
    for above in (start.max(at.saturating_sub(4 * MAX_LINES_AHEAD))..at).rev() {
        let line = &lines[above];
        if matches!(line.kind, Kind::Section(_) | Kind::Question) {
            break;
        }
        let Some(title) = line.as_title() else { continue };
        let begins_paragraph = above == 0 || lines[above - 1].kind != Kind::Text;
        let is_phrase = title.is_possible() && title.text.contains(' ') && (is_adjacent || line.is_caption());
        if line.is_heading() || title.is_certain() || (is_phrase && title.is_emphasised) {
            return Some(above);
        }
        if is_adjacent && title.is_possible() {
            let is_numbered = matches!(line.marker, Marker::Number { .. });
            if is_numbered && lines[at].indent() > line.indent() {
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

/// Whether the title begins the next finding. If not, it only divides this one.
fn ends(draft: &Draft, lines: &[Line], title: usize) -> bool {
    let marker = lines[title].marker;
    let own = draft.title.map(|own| lines[own].marker);
    let is_peer = match (marker, own) {
        (Marker::Heading { level }, Some(Marker::Heading { level: own })) => level <= own,
        (Marker::Number { .. }, own) => own == Some(marker),
        _ => false,
    };
    let is_certain = lines[title].as_title().is_some_and(|title| title.is_certain());
    is_peer || is_certain || (lines[title].is_heading() && draft.has(Field::Fix))
}

/// A heading such as `### [P1] T` is a finding even with no labels, unless it heads a section.
fn unlabelled_drafts<'a>(lines: &[Line], labelled: &[Draft]) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let Some(level) = line.marker.heading_level() else {
            continue;
        };
        let is_title = line
            .as_title()
            .is_some_and(|title| title.is_certain() && !title.text.is_empty());
        if !is_title || labelled.binary_search_by_key(&at, Draft::first_line).is_ok() {
            continue;
        }
        let next = lines
            .iter()
            .enumerate()
            .skip(at + 1)
            .find(|(_, line)| line.kind != Kind::Blank);
        let is_section = next.is_some_and(|(next_at, next)| match next.marker.heading_level() {
            Some(inner) => inner > level,
            None => verdict::denies(next.text) || labelled.binary_search_by_key(&next_at, Draft::first_line).is_ok(),
        });
        if !is_section {
            drafts.push(Draft::under(Some(at)));
        }
    }
    drafts
}

/// For each line, the severity of the heading that it stands under.
fn enclosing_ratings(lines: &[Line]) -> Vec<Option<Rating>> {
    // These are the rated headings in force, with their levels. A bold line has none, and lasts to the next section.
    let mut open: Vec<(Option<usize>, Rating)> = Vec::new();
    let mut ratings = Vec::new();
    for line in lines {
        let level = line.marker.heading_level();
        if matches!(line.kind, Kind::Section(_)) {
            open.pop_if(|(outer, _)| outer.is_none());
        }
        if let Some(closed) = open.iter().position(|(outer, _)| level.is_some() && *outer >= level) {
            open.truncate(closed);
        }
        ratings.push(open.last().map(|(_, rating)| *rating));
        if let Kind::Section(Section::Rated(rating)) = line.kind {
            open.push((level, rating));
        } else if line.is_heading()
            && let Some(Title {
                rating: Some(rating), ..
            }) = line.as_title()
        {
            open.push((level, rating));
        }
    }
    ratings
}
