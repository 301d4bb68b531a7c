//! The check `roadmap_format`: a Kata roadmap is in the format that Kata's commands now expect.

use crate::report::{Advice, Finding, Location, OwnCommand, Rule, Severity};
use crate::workflows::planning::model::{Roadmap, RoadmapFormat};

pub static ROADMAP_OLD_FORMAT: Rule = Rule {
    id: "roadmap_old_format",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A Kata roadmap is in the old format.",
    why: "Kata's commands look for `## Milestones` and `## Current Milestone:`, and take `## Phases` for the old \
          format. It is only info when nothing but the current milestone's heading is wanting, as between \
          milestones. `migrate` converts the file and keeps every line.",
    bad: "## Phases\n\n- [ ] Phase 1: Store",
    good: "## Milestones\n\n## Current Milestone: v1.0 Core\n\n- [ ] Phase 1: Store",
};

pub fn check(roadmap: &Roadmap) -> Option<Finding> {
    let format: &RoadmapFormat = &roadmap.format;
    if format.is_current() {
        return None;
    }
    let (severity, fault) = if format.phases_line.is_some() {
        (Severity::Warning, "is in Kata's old format, with a `## Phases` section")
    } else if !format.has_milestones {
        (Severity::Warning, "is in Kata's old format, with no `## Milestones`")
    } else {
        (Severity::Info, "has no `## Current Milestone:` heading")
    };
    let location = Location::line(&roadmap.source, roadmap.format.phases_line.unwrap_or(1));
    let advice = Advice::run(OwnCommand::Migrate, "");
    let finding = Finding::new(&ROADMAP_OLD_FORMAT, location, format!("ROADMAP.md {fault}"), advice);
    Some(finding.severity(severity))
}
