//! This module words the lines that the repair adds.

use crate::workflows::planning::migrate::milestones::Milestones;
use crate::workflows::planning::model::MilestoneStage;

pub const MILESTONES: &str = "## Milestones";
pub const CURRENT: &str = "## Current Milestone:";

pub fn heading(milestones: &Milestones, stage: MilestoneStage) -> String {
    match (stage, milestones.current()) {
        (MilestoneStage::Shipped, _) => "## Completed Milestones".to_owned(),
        (MilestoneStage::Planned, _) => "## Planned Milestones".to_owned(),
        (MilestoneStage::Current, Some(current)) => format!("{CURRENT} {}", milestones.all[current].label),
        (MilestoneStage::Current, None) => format!("{CURRENT} None"),
    }
}

/// Returns the lines of `## Milestones`: one for each milestone, oldest first.
pub fn list(milestones: &Milestones) -> Vec<String> {
    let mut lines = Vec::new();
    for index in milestones.chronology() {
        let milestone = &milestones.all[index];
        let (symbol, status) = match milestone.stage {
            MilestoneStage::Shipped => ('✅', with_shipping_date("shipped", milestones, index)),
            MilestoneStage::Current => ('🔄', "in progress".to_owned()),
            MilestoneStage::Planned => ('○', "planned".to_owned()),
        };
        lines.push(match phase_range(milestones, index) {
            Some(phases) => format!("- {symbol} **{}** — {phases} ({status})", milestone.label),
            None => format!("- {symbol} **{}** ({status})", milestone.label),
        });
    }
    lines
}

/// Returns the `<summary>` line of a shipped milestone.
pub fn summary(milestones: &Milestones, index: usize) -> String {
    let label = &milestones.all[index].label;
    let status = with_shipping_date("SHIPPED", milestones, index);
    match phase_range(milestones, index) {
        Some(phases) => format!("<summary>✅ {label} ({phases}) — {status}</summary>"),
        None => format!("<summary>✅ {label} — {status}</summary>"),
    }
}

fn with_shipping_date(word: &str, milestones: &Milestones, index: usize) -> String {
    match milestones.shipping_date(index) {
        Some(date) => format!("{word} {date}"),
        None => word.to_owned(),
    }
}

fn phase_range(milestones: &Milestones, index: usize) -> Option<String> {
    let mut phases = milestones.phases.in_milestone(index);
    let (first, _) = phases.next()?;
    match phases.next_back() {
        Some((last, _)) => Some(format!("Phases {first}-{last}")),
        None => Some(format!("Phase {first}")),
    }
}
