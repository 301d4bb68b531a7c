//! Questions that a spec still asks while its feature is being built.

use crate::report::text::{agree, counted};
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::specs::task::TaskList;

const MARKER: &str = "[NEEDS CLARIFICATION";
/// What follows the marker where a text only describes it.
const PLACEHOLDERS: &[&str] = &["specific question", "...", "…"];
const MOST_SHOWN: usize = 3;

pub static CLARIFICATION_OPEN: Rule = Rule {
    id: "clarification_open",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "Tasks are ticked while the spec still asks for a clarification.",
    why: "Either the work rests on a guess, or the answer never reached the spec. A marker is passed over if it is \
          struck, in a code span, or on a line that says it is resolved.",
    bad: "spec.md:   A hold MUST end after [NEEDS CLARIFICATION: how many minutes?]\ntasks.md:  - [x] T001 Hold a seat",
    good: "spec.md:   A hold MUST end after ten minutes.\ntasks.md:  - [x] T001 Hold a seat",
};

pub fn check(spec: &Markdown, tasks: &TaskList) -> Option<Finding> {
    let done = tasks.tasks.iter().find(|task| task.is_done())?;
    // Few specs hold the marker, and one search of the whole text is quicker than one for each line.
    memchr::memmem::find(spec.source().text().as_bytes(), MARKER.as_bytes())?;
    let questions: Vec<_> = spec
        .prose()
        .filter_map(|line| Some(line.range_of(open_marker(line.text)?)))
        .collect();
    let (first, others) = questions.split_first()?;
    let count = questions.len();
    let message = format!(
        "work has begun, but spec.md still has {}",
        counted(count, "open question")
    );
    let advice = format!("write the answer in place of {} marker", agree(count, "the", "each"));
    let mut finding = Finding::new(
        &CLARIFICATION_OPEN,
        Location::span(spec.source(), first.clone()),
        message,
        advice,
    );
    for other in others.iter().take(MOST_SHOWN - 1) {
        finding = finding.related(Location::span(spec.source(), other.clone()), "also open");
    }
    Some(
        finding
            .related(tasks.locate(done), "already ticked")
            .with("count", count)
            .of_size(count),
    )
}

/// The first marker on a line that asks a real question.
fn open_marker(line: &str) -> Option<&str> {
    let (mut is_code, mut is_struck, mut read_to) = (false, false, 0);
    for (at, marker) in line.match_indices(MARKER) {
        let passed = &line[read_to..at];
        is_code ^= passed.split(|c| c != '`').filter(|run| !run.is_empty()).count() % 2 == 1;
        is_struck ^= passed.matches("~~").count() % 2 == 1;
        read_to = at;
        let question = line[at + marker.len()..].strip_prefix([':', '：']).map(str::trim_start);
        let is_asked = question.is_some_and(|text| PLACEHOLDERS.iter().all(|sample| !text.starts_with(sample)));
        if is_asked && !is_code && !is_struck {
            return (!words::says(line, &["resolved"])).then_some(marker);
        }
    }
    None
}
