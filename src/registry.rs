//! Every rule, joined from each workflow's own list.

use crate::report::{FILE_UNREADABLE, Rule};
use crate::{board, marshall, planning, review};

pub fn rules() -> Vec<&'static Rule> {
    [marshall::RULES, planning::RULES, board::RULES, review::RULES, &[&FILE_UNREADABLE]].concat()
}
