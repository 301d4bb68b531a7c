//! The line of STATE.md that tells the next session what to run, as ``Next step: `/gsd-plan-phase 3` ``.

use crate::text::labels::Labelled;
use crate::text::markdown::{Line, Markdown};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::PhaseId;

const LABELS: &[&str] = &[
    "next",
    "next step",
    "next steps",
    "next action",
    "next command",
    "resume with",
    "resume command",
];
const ORDERS: &[&str] = &["discuss phase", "plan phase", "execute phase"];

/// Returns for each such line of the body the phase that it says to plan or run, if it says that. A section is not read.
pub fn ordered_phases(markdown: &Markdown, body_start: usize) -> Vec<Option<Spanned<PhaseId>>> {
    let mut phases = Vec::new();
    for line in markdown.prose().filter(|line| line.start >= body_start) {
        if let Some((_, text)) = line.heading()
            && words::strip_phrase(words::skip_symbols(text), "next").is_some()
        {
            phases.push(None);
        } else if let Some(labelled) = Labelled::parse(line.text)
            && LABELS.iter().any(|label| labelled.is(label))
        {
            phases.push(ordered_phase(&line, labelled.value));
        }
    }
    phases
}

fn ordered_phase(line: &Line, order: &str) -> Option<Spanned<PhaseId>> {
    // Gaps are closed in a phase that is done, and a new milestone may use its number again.
    if words::says(order, &["gap", "gaps", "milestone"]) {
        return None;
    }
    let at_id = words::after_each(order, ORDERS).last()?.trim_start();
    let (id, rest) = PhaseId::strip(at_id)?;
    Some(Spanned::new(id, line.range_of(words::before(at_id, rest))))
}
