//! The roadmap repair: gathers an old roadmap's blocks under the current format's headings.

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

/// The repair of an old roadmap, and the roadmap that it leaves.
pub fn plan(tree: &PlanningTree, roadmap: &Roadmap) -> Result<(MigrationStep, Roadmap), Failure> {
    let markdown = Markdown::parse(&roadmap.source);
    refusal::require_sound(tree, &markdown)?;
    let (milestones, certainty) = Milestones::read(tree, roadmap, &markdown);
    certainty?;
    let text = piece::join(&milestones.outline, &arrange::pieces(&milestones));
    let rewrite =
        Rewrite::replace(&tree.path, &roadmap.source, &text).map_err(|error| refusal::of_repair(&tree.path, &error))?;
    let result = verify::read_back(roadmap, &rewrite, tree.profile.mode)?;
    Ok((
        MigrationStep::new(
            StepKind::Roadmap,
            &tree.path,
            Default::default(),
            vec![rewrite],
            Vec::new(),
        )?,
        result,
    ))
}
