//! Checks the id of a plan, which is also the name of its directory.

use std::fmt;
use std::str::FromStr;

use crate::report::Failure;
use crate::report::text::shortened;

const SENTINEL: &str = "NO_PLAN";

/// A plan's id. It is `[a-z][a-z0-9-]*` or `NO_PLAN`, so it is safe as a path component and as a shell word.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlanId(String);

impl PlanId {
    pub fn new(text: &str) -> Option<Self> {
        let has_slug_bytes = text
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let is_slug = has_slug_bytes && text.starts_with(|c: char| c.is_ascii_lowercase());
        if !is_slug && text != SENTINEL {
            return None;
        }
        Some(Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns whether this names the directory that plan-marshall keeps for work that belongs to no plan.
    pub fn is_sentinel(&self) -> bool {
        self.0 == SENTINEL
    }
}

impl FromStr for PlanId {
    type Err = Failure;

    fn from_str(typed: &str) -> Result<Self, Failure> {
        if let Some(id) = Self::new(typed) {
            return Ok(id);
        }
        let grammar = "use lower-case letters, digits and hyphens, starting with a letter";
        let message = format!("`{}` is not a plan id: {grammar}", shortened(typed));
        Err(Failure::new("invalid_plan_id", message))
    }
}

impl fmt::Display for PlanId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
