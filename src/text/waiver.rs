//! Reads the remarks that excuse an item from being done, or that call it blocked.

use super::remark::{says_as_verdict, says_in_remark, says_set_off, without_names};
use super::vocabulary::{DROPPED, DROPPED_IF_SET_OFF};

const OPTIONAL: &[&str] = &["optional", "opcional"];
/// With no spaces to go by, these count wherever they stand.
const OPTIONAL_UNSPACED: &[&str] = &["可选", "可選", "任意"];

/// Why nobody expects an item's box to be ticked. Blocked work is still owed, so it is never waived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiver {
    Dropped,
    Optional,
}

impl Waiver {
    /// Reads an item's text, as `Cache tiles (out of scope)`, or the value of its `Status` line.
    pub fn of(text: &str) -> Option<Self> {
        let is_struck = text.trim_start_matches(['*', '_', ' ']).starts_with("~~") && text.matches("~~").count() > 1;
        if is_struck {
            return Some(Self::Dropped);
        }
        let text = &*without_names(text);
        if says_in_remark(text, DROPPED) || says_set_off(text, DROPPED_IF_SET_OFF) {
            return if says_blocked(text) { None } else { Some(Self::Dropped) };
        }
        let is_optional = says_in_remark(text, OPTIONAL) || OPTIONAL_UNSPACED.iter().any(|word| text.contains(word));
        is_optional.then_some(Self::Optional)
    }
}

/// Whether the text of a ticked item takes the tick back. Most such words tell what the code skips or what the work
/// removed, so only a verdict counts.
pub fn says_dropped_despite_tick(text: &str) -> bool {
    let prose = without_names(text);
    let is_struck = text.trim_start_matches(['*', '_', ' ']).starts_with("~~");
    let is_shouted = prose.contains("REMOVED") && says_as_verdict(&prose, &["removed"]);
    let has_verdict = says_as_verdict(&prose, DROPPED) || says_as_verdict(&prose, &["not required", "withdrawn"]);
    (is_struck || is_shouted || has_verdict) && Waiver::of(text) == Some(Waiver::Dropped)
}

/// Whether a remark in an item's text calls it blocked: `(BLOCKED: no key)`, `_Blocked: legal_`, `— on hold`.
pub fn says_blocked(text: &str) -> bool {
    says_set_off(text, &["blocked", "on hold"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_remark_waives_an_item() {
        for text in [
            "Cache (out of scope)",
            "Cache — won't do",
            "~~Cache~~",
            "Cache (removed)",
            "Skipped",
            "Cache — `deferred`",
            "Cache in `tiles.rs` deferred to v2",
            "Check that it prints deferred to v2",
            "Verify the cache, which is deferred",
            "Cache: not needed anymore",
        ] {
            assert_eq!(Waiver::of(text), Some(Waiver::Dropped), "{text}");
        }
        for text in [
            "Cache (optional)",
            "Cache (optional speed improvement)",
            "Cache (optional but wise): a, b",
        ] {
            assert_eq!(Waiver::of(text), Some(Waiver::Optional), "{text}");
        }
        assert_eq!(Waiver::of("Store each input (required, optional, bound)"), None);
        for text in [
            "Refund cancelled orders",
            "Old files are removed",
            "A (not optional)",
            "A (blocked, skipped)",
            "Remove the shim if no longer needed",
            "Remove the shim (if not needed)",
            "Refund the guest when an order is cancelled",
            "Verify empty rows are skipped",
            "Make the phone number optional",
            "Add optional `hour` to the props",
            "List orders in `admin.py`: optional `status` filter",
            "Mark `NAMES` as `@deprecated`",
            "Emit order.cancelled",
            "Set the state to \"cancelled\"",
            "Add a state (open, paid, cancelled)",
            "Add a loan with `due` (Date? optional), `owner` (Text)",
            "Add a loan with owner (text), due (date, optional)",
            "Add the route (optional page size, sorted by name)",
            "Abandoned carts: send a reminder",
            "Check the outline (no skipped headings)",
        ] {
            assert_eq!(Waiver::of(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_verdict_takes_a_tick_back() {
        for text in [
            "Test on a phone - skipped",
            "Test on a phone SKIPPED",
            "Test on a phone (deferred: none at hand (yet)).",
            "N/A — nothing is deployed",
            "Add a flag **REMOVED**",
        ] {
            assert!(says_dropped_despite_tick(text), "{text}");
        }
        for text in [
            "Run the tests (40 passed, 2 skipped)",
            "Show a loan as live or stale (abandoned/returned)",
            "Deferred loading of covers",
            "Removed the old banner",
            "Set the status to CANCELLED",
            "Add `undo` (set CANCELLED), and `redo`",
            "Tests: a bad row is skipped",
            "List the fines (deferred to June) in the report",
        ] {
            assert!(!says_dropped_despite_tick(text), "{text}");
        }
    }
}
