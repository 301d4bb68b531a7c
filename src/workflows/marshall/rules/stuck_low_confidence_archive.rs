use std::path::Path;

use crate::report::{Finding, Rule, Severity};
use crate::workflows::marshall::archive::{Archive, Confidence};
use crate::workflows::marshall::fault::Fault;

pub static RULE: Rule = Rule {
    id: "stuck_low_confidence_archive",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "A plan was archived unrefined, with no reason given.",
    why: "The plan never reached the confidence it needed to leave 2-refine, and nobody recorded why it was dropped, \
          so the request behind it may have been forgotten rather than declined. The threshold is \
          plan.\"phase-2-refine\".confidence_threshold in marshal.json, or 95.",
    bad: "archived-plans/2026-05-18-retry/status.json    (every phase after 2-refine is pending)\n\
          \"metadata\": {\"confidence\": 47}",
    good: "archived-plans/2026-05-18-retry/status.json\n\
           \"metadata\": {\"confidence\": 47, \"archived_reason\": \"scope_changed\"}",
};

/// `namesake` is the directory of a live plan that is named exactly like the archive.
pub fn check(archive: &Archive, threshold: Confidence, namesake: Option<&Path>) -> Option<Fault> {
    let Archive { name, confidence, .. } = archive;
    if *confidence >= threshold || archive.has_reason || !archive.stopped_at_refine {
        return None;
    }
    let message = format!(
        "{name} was archived in 2-refine at confidence {}, below the threshold of {}, with no reason given",
        confidence.0, threshold.0
    );
    let advice = "restore the plan and refine it further, or record an `archived_reason` in its metadata";
    let finding = Finding::new(&RULE, archive.location.clone(), message, advice)
        .with("plan_id", name.as_str())
        .with("confidence", confidence.0)
        .with("threshold", threshold.0);
    let fault = Fault::new(finding);
    if namesake.is_none() {
        return Some(fault);
    }
    let detail = format!(
        "Archived plan '{name}' reached confidence {confidence} (threshold {threshold}), never advanced past 2-refine, \
         and carries no archived_reason."
    );
    Some(fault.filed_in(namesake, format!("Stuck-low-confidence archive: {name}"), detail))
}
