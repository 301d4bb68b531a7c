//! Reports the questions that a spec still asks while its feature is being built.

use crate::report::text::{agree, counted};
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::labels::COLONS;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::specs::task::TaskList;

const MARKER: &str = "[NEEDS CLARIFICATION";
/// These follow the marker where a text only describes it.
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
    let mut markers = Vec::new();
    for line in spec.prose() {
        if let Some(marker) = open_marker(line.text) {
            markers.push(line.range_of(marker));
        }
    }
    let location = Location::span(spec.source(), markers.first()?.clone());
    let count = markers.len();
    let questions = counted(count, "open question");
    let message = format!("work has begun, but spec.md still has {questions}");
    let advice = format!("write the answer in place of {} marker", agree(count, "the", "each"));
    let mut finding = Finding::new(&CLARIFICATION_OPEN, location, message, advice);
    for marker in markers.into_iter().take(MOST_SHOWN).skip(1) {
        finding = finding.related(Location::span(spec.source(), marker), "also open");
    }
    finding = finding.related(tasks.locate(done), "already ticked");
    Some(finding.with("count", count).of_size(count))
}

/// Returns the first marker on a line that asks a real question.
fn open_marker(line: &str) -> Option<&str> {
    let mut backtick_runs = 0;
    let mut strike_marks = 0;
    let mut read_to = 0;
    for (start, marker) in line.match_indices(MARKER) {
        let passed = &line[read_to..start];
        backtick_runs += passed.split(|c| c != '`').filter(|run| !run.is_empty()).count();
        strike_marks += passed.matches("~~").count();
        read_to = start;
        let is_code_or_struck = backtick_runs % 2 == 1 || strike_marks % 2 == 1;
        let Some(question) = line[start + marker.len()..].strip_prefix(COLONS) else {
            continue;
        };
        let question = question.trim_start();
        if is_code_or_struck || PLACEHOLDERS.iter().any(|sample| question.starts_with(sample)) {
            continue;
        }
        let is_open = !words::says(line, &["resolved"]);
        return is_open.then_some(marker);
    }
    None
}
