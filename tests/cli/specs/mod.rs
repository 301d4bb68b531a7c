//! Spec Kit and Kiro.

use crate::support::case;

#[test]
fn cases() {
    case::run_family("specs");
}
