//! Merging and clustering without a judge.

use super::{column, finding, project, written};

#[test]
fn duplicates_merge_only_across_reviewers_at_overlapping_locations() {
    let at = |location| finding("Leaky cache", "P2", location);
    let groups = |answers: &[&str]| project(answers).json("review --from in").report()["groups"].clone();
    assert_eq!(groups(&[&at("phase-1/t1"), &at("phase-1"), &at("phase-1/t1")]), 1);
    assert_eq!(groups(&[&at("overall"), &at("overall")]), 1);
    assert_eq!(groups(&[&at("phase-1").repeat(2)]), 2);
    assert_eq!(groups(&[&at("phase-1/t1"), &at("phase-1/t2")]), 2);
    assert_eq!(groups(&[&at("phase-1/t1"), &at("phase-1"), &at("phase-1/t2")]), 2);
    assert_eq!(groups(&[&at("src/a.rs"), &at("src/a.rs")]), 2);
    assert_eq!(
        groups(&[&at("phase-1"), &at("phase-1").replace("Severity: P2\n", "")]),
        2
    );
}

#[test]
fn a_merge_keeps_every_text_and_asks_about_a_p1_beside_a_p3() {
    let low = finding("Leaky cache", "P3", "phase-1");
    let sandbox = project(&[&low, &finding("Leaky cache grows", "P1", "phase-1/t1"), &low]);
    sandbox.run("review --from in");
    let file = written(&sandbox);
    assert_eq!(column(&sandbox, "location"), ["phase-1/t1"]);
    assert_eq!(
        column(&sandbox, "fix"),
        ["Mend Leaky cache grows\n\nFrom reviewer-architecture: Mend Leaky cache"]
    );
    assert_eq!(
        column(&sandbox, "failure")[0]
            .matches("as \"Leaky cache\": Leaky cache. ")
            .count(),
        2
    );
    assert!(
        file["open_questions"][0]
            .as_str()
            .unwrap()
            .contains("reviewer-architecture rates it P3"),
        "{file}"
    );
}

#[test]
fn a_cluster_needs_three_findings_with_one_short_principle() {
    let clustered = |principles: [&str; 3]| {
        let findings = principles
            .map(|name| format!("Finding: T\nSeverity: P2\nLocation: phase-1\nFailure: {name}. Why.\nFix: F\n"));
        let sandbox = project(&[&findings.concat()]);
        sandbox.run("review --from in");
        column(&sandbox, "title")
            .iter()
            .filter(|title| *title == "[Pattern cluster] T")
            .count()
    };
    assert_eq!(
        clustered(["Non-Atomic Write", "non atomic write", "_Non-atomic write_"]),
        3
    );
    assert_eq!(clustered(["Race Condition", "Race Condition", "God Class"]), 0);
    assert_eq!(clustered(["The plan does not say what happens"; 3]), 0);
}
