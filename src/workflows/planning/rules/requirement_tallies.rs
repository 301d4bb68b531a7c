//! This rule of the check `requirements_sync` asks that REQUIREMENTS.md's own counts follow its table.

use crate::repair::{Edit, Grade};
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::{PlanningTree, Requirement, RequirementsFile, TallyKind};
use crate::workflows::planning::repair::{GradedEdits, attach};

pub static REQUIREMENT_COUNT_BEHIND: Rule = Rule {
    id: "requirement_count_behind",
    severity: Severity::Info,
    naming_keys: &["field"],
    summary: "The `Coverage` list of REQUIREMENTS.md counts fewer requirements, or fewer as met, than the file has.",
    why: "A reader takes the milestone for less far on than it is. `fix --likely` raises the total and the counts of \
          those that are mapped or complete, and lowers that of those that are pending.",
    bad: "| AUTH-01 | Phase 1 | Complete |\n\n**Coverage:**\n- Pending: 1",
    good: "| AUTH-01 | Phase 1 | Complete |\n\n**Coverage:**\n- Pending: 0",
};

pub fn check(tree: &PlanningTree, file: &RequirementsFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    for tally in &file.tallies {
        let is_counted = |requirement: &&Requirement| match tally.kind {
            TallyKind::Complete => requirement.is_done,
            TallyKind::Pending => !requirement.is_done,
            TallyKind::Total => true,
            TallyKind::Mapped => requirement.phases.as_ref().is_none_or(|phases| !phases.is_empty()),
        };
        let counted = file.listed.iter().filter(is_counted);
        let ids: Vec<&str> = counted.map(|requirement| requirement.id.as_str()).collect();
        let actual = ids.len() as u64;
        // A total that is far lower counts a part of the file, such as its latest milestone.
        let is_miscounted = tally.stated < actual && tally.stated >= actual - actual / 5;
        let (field, lags) = match tally.kind {
            TallyKind::Complete => ("complete", tally.stated < actual),
            TallyKind::Pending => ("pending", tally.stated > actual),
            TallyKind::Total => ("total", is_miscounted),
            TallyKind::Mapped => ("mapped", is_miscounted),
        };
        if !lags {
            continue;
        }
        let mut text = actual.to_string();
        if tally.lists_ids && actual > 0 {
            text += &format!(" ({})", ids.join(", "));
        }
        let message = format!(
            "the coverage counts {} as {field}, but the file has {actual}",
            tally.stated
        );
        let repair = tree.may_edit_requirements().then(|| GradedEdits {
            grade: Grade::Likely,
            evidence: format!("the file has {actual} {field}"),
            edits: vec![Edit::replace(tally.span.clone(), text)],
        });
        let location = Location::span(&file.source, tally.span.clone());
        let advice = format!("change the count to {actual}");
        let finding = Finding::new(&REQUIREMENT_COUNT_BEHIND, location, message, advice).with("field", field);
        findings.push(attach(finding, tree, &file.source, repair));
    }
    findings
}
