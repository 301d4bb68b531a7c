//! The lines that the repair adds.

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

/// One line for each milestone, oldest first.
pub fn list(milestones: &Milestones) -> Vec<String> {
    let line = |index: usize| {
        let milestone = &milestones.all[index];
        let (symbol, status) = match milestone.stage {
            MilestoneStage::Shipped => ('✅', dated("shipped", milestones, index)),
            MilestoneStage::Current => ('🔄', "in progress".to_owned()),
            MilestoneStage::Planned => ('○', "planned".to_owned()),
        };
        let phases = phases(milestones, index)
            .map(|phases| format!(" — {phases}"))
            .unwrap_or_default();
        format!("- {symbol} **{}**{phases} ({status})", milestone.label)
    };
    milestones.chronology().into_iter().map(line).collect()
}

pub fn summary(milestones: &Milestones, index: usize) -> String {
    let phases = phases(milestones, index)
        .map(|phases| format!(" ({phases})"))
        .unwrap_or_default();
    format!(
        "<summary>✅ {}{phases} — {}</summary>",
        milestones.all[index].label,
        dated("SHIPPED", milestones, index)
    )
}

fn dated(word: &str, milestones: &Milestones, index: usize) -> String {
    milestones
        .shipping_date(index)
        .map_or_else(|| word.to_owned(), |date| format!("{word} {date}"))
}

fn phases(milestones: &Milestones, index: usize) -> Option<String> {
    let mut ids = milestones.roster.phases(index).map(|(id, _)| id);
    let first = ids.next()?;
    Some(
        ids.next_back()
            .map_or_else(|| format!("Phase {first}"), |last| format!("Phases {first}-{last}")),
    )
}
