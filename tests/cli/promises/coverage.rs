//! Nothing that is added to the project can escape its tests.

use std::collections::BTreeSet;

use crate::support::{Sandbox, repository, snapshot};

/// The name of every workflow in the list.
pub fn workflows() -> BTreeSet<String> {
    let mut families = explained("family");
    families.retain(|family| family != "branch" && family != "common");
    families
}

fn explained(key: &str) -> BTreeSet<String> {
    let report = Sandbox::new().json("explain").report();
    report["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| rule[key].as_str().unwrap().to_owned())
        .collect()
}

fn text_of(folder: &str) -> String {
    snapshot(&repository().join(folder))
        .values()
        .flatten()
        .map(|bytes| String::from_utf8_lossy(bytes))
        .collect()
}

/// A rule outside every list would fire, yet could be neither explained nor configured.
#[test]
fn every_declared_rule_is_in_a_list() {
    let source = text_of("src");
    let declarations = source.split(": Rule = Rule {").skip(1);
    let declared: BTreeSet<String> = declarations
        .map(|rest| rest.split('"').nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(declared, explained("id"));
}
