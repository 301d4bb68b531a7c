//! The roadmap repair gathers an old roadmap's blocks under the current format's headings.

mod arrange;
mod piece;
mod verify;
mod wording;

use super::milestones::Milestones;
use super::refusal;
use super::step::{MigrationStep, StepKind};
use crate::repair::Rewrite;
use crate::report::Failure;
use crate::text::markdown::Markdown;
use crate::workflows::planning::model::{PlanningTree, Roadmap};

/// Returns the repair of an old roadmap, and the roadmap that it leaves.
pub fn plan(tree: &PlanningTree, roadmap: &Roadmap) -> Result<(MigrationStep, Roadmap), Failure> {
    let home = &tree.path;
    let markdown = Markdown::parse(&roadmap.source);
    refusal::require_well_formed(tree, &markdown)?;
    let (milestones, certainty) = Milestones::read(tree, roadmap, &markdown);
    certainty?;
    let text = piece::join(&milestones.layout, &arrange::pieces(&milestones));
    let rewrite =
        Rewrite::replace(home, &roadmap.source, &text).map_err(|error| refusal::from_repair_error(home, &error))?;
    let new_roadmap = verify::read_back(roadmap, &rewrite, tree.profile.mode)?;
    let step = MigrationStep::new(StepKind::Roadmap, home, Default::default(), vec![rewrite])?;
    Ok((step, new_roadmap))
}
