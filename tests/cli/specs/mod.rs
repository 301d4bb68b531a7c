//! Spec Kit and Kiro.

mod base;
mod discovery;
mod findings;
mod repair;
mod status;

use crate::support::case;

#[test]
fn cases() {
    case::run_family("specs");
}
