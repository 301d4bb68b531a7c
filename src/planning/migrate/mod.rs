use crate::report::Rule;

pub static RULES: &[&Rule] = &[];
