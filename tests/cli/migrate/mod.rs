//! `migrate`.

use crate::support::case;

#[test]
fn cases() {
    case::run_family("migrate");
}
