//! Takes the questions for the user out of an answer.

use super::label::FindingField;
use super::line::{self, AnswerLine, AnswerSection, LineKind};
use super::{MAX_FINDINGS, markup, verdict};

/// A question is an `OPEN QUESTION:` line, or an item or the first paragraph under an `Open questions` heading.
pub fn take_questions(lines: &mut [AnswerLine]) -> Vec<String> {
    let mut questions = Vec::new();
    // This is the `Open questions` heading that is in force.
    let mut heading: Option<usize> = None;
    for index in 0..lines.len() {
        let line = &lines[index];
        let label = line.labels.first();
        let is_listed = heading.is_some_and(|heading| line.marker.is_list_item() || !lines[heading].is_placed);
        let opening = match (line.kind, label) {
            (LineKind::Section(AnswerSection::Questions), _) => {
                heading = Some(index);
                continue;
            }
            (LineKind::Labelled, Some(label)) if label.name.field == FindingField::Question => label.text(),
            (LineKind::Labelled, _) if is_listed && line.text.ends_with('?') => line.text.to_owned(),
            (LineKind::Text, None) if is_listed && !line.is_heading() && !is_introduction(line) => line.text.to_owned(),
            _ => {
                if matches!(line.kind, LineKind::Labelled | LineKind::Section(_)) || line.is_heading() {
                    heading = None;
                }
                continue;
            }
        };
        let end = end_of_question(lines, index, opening.is_empty());
        let question = markup::without_emphasis(&line::joined(&opening, &lines[index + 1..end]));
        let is_asked = !question.is_empty() && !verdict::is_only_a_denial(&question);
        let has_remark = label.is_some_and(|label| !label.remark.is_empty());
        for line in &mut lines[index..end] {
            if line.kind != LineKind::Blank {
                line.kind = LineKind::Question;
            }
            line.labels.clear();
            line.is_placed = true;
        }
        lines[index].is_placed = !has_remark;
        if let Some(heading) = heading {
            lines[heading].is_placed = true;
        }
        if is_asked {
            questions.push(question);
        }
        if questions.len() == MAX_FINDINGS {
            break;
        }
    }
    questions
}

fn is_introduction(line: &AnswerLine) -> bool {
    line.text.ends_with(':') && !line.marker.is_list_item()
}

/// A question runs on over its paragraph, and over whatever is indented under it.
fn end_of_question(lines: &[AnswerLine], start: usize, is_empty: bool) -> usize {
    let first = &lines[start];
    let mut end = start + 1;
    for (index, line) in lines.iter().enumerate().skip(start + 1) {
        if line.kind == LineKind::Blank {
            continue;
        }
        let is_adjacent = index == end || (is_empty && end == start + 1);
        let is_nested = line.indent() > first.indent();
        let is_sibling = line.marker.is_list_item() && first.marker.is_list_item();
        let continues = match line.labels.first() {
            Some(label) if matches!(label.name.field, FindingField::Title | FindingField::Question) => false,
            Some(label) => is_nested || (is_adjacent && label.name.word == "recommendation"),
            None => is_nested || (is_adjacent && !is_sibling),
        };
        if !continues || line.ends_a_field() {
            break;
        }
        end = index + 1;
    }
    end
}
