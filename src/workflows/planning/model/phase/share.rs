//! So many done, of so many.

use crate::workflows::planning::model::phase::assembly::Phase;

/// A share counts how many of something are done, out of a total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub done: u64,
    pub total: u64,
}

impl Share {
    /// Rounded; 0 of nothing.
    pub fn percent(self) -> u64 {
        (self.done * 100 + self.total / 2).checked_div(self.total).unwrap_or(0)
    }

    pub fn from_plans(phase: &Phase) -> Self {
        let done = phase.pairing.plans.iter().filter(|plan| plan.has_summary).count();
        Self {
            done: done as u64,
            total: phase.pairing.plans.len() as u64,
        }
    }
}
