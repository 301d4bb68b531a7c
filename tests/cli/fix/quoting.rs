//! Quoting prose in frontmatter, in strict mode.

use super::assert_untouched;
use crate::health::project::Project;

const FIX: &str = "fix --yes --profile towline";
const PLAN: &str = "phases/02-import/02-01-PLAN.md";

#[test]
fn prose_is_quoted_and_nothing_else_changes() {
    let blocks = [
        ("title: Import: CSV", r#"title: "Import: CSV""#),
        (
            "truths:\n  - \"Undo\" isn't lost",
            "truths:\n  - '\"Undo\" isn''t lost'",
        ),
        ("title: [WIP] Import", r#"title: "[WIP] Import""#),
        ("title: Import: see #12", r#"title: "Import: see #12""#),
        (r#"title: "Save" is now "Saved""#, r#"title: '"Save" is now "Saved"'"#),
        (r"path: `C:\data`", r"path: '`C:\data`'"),
        (
            "tags: [ui, @State, log[http,sql]]",
            r#"tags: [ui, "@State", "log[http,sql]"]"#,
        ),
        (
            "a: é: 1\nnotes: |\n  b: c: d\ne: **bold**",
            "a: \"é: 1\"\nnotes: |\n  b: c: d\ne: \"**bold**\"",
        ),
    ];
    for (before, after) in blocks {
        let project = Project::new();
        project.plan("02-import/02-01", before);
        assert_eq!(
            project
                .json("health --profile towline")
                .finding("frontmatter_malformed")["fixable"],
            true,
            "{before}"
        );
        assert!(!project.json(FIX).rules().contains(&"frontmatter_malformed".to_owned()));
        assert_eq!(project.text(PLAN), format!("---\n{after}\n---\n"));
        assert_untouched(&project, FIX);
    }
}

#[test]
fn the_advice_is_the_quoted_line() {
    let run = Project::new()
        .plan("02-import/02-01", "title: Import: CSV")
        .json("health --profile towline");
    let advice = run.finding("frontmatter_malformed")["fix"].clone();
    assert!(
        advice
            .as_str()
            .unwrap()
            .starts_with("write line 2 as `title: \"Import: CSV\"`"),
        "{advice}"
    );
}

#[test]
fn what_has_two_readings_is_left() {
    let blocks = [
        "title: [Import",
        "title: \"Import",
        "title: \"say \"hi\"\"",
        "title: a: b # or a comment",
        "list:\n  - Decision: use: this",
        "title: a: b\n  and more",
        "title: a: b\ntitle: c",
    ];
    for block in blocks {
        let project = Project::new();
        project.plan("02-import/02-01", block);
        assert!(
            project
                .json("health --profile towline")
                .finding("frontmatter_malformed")["fixable"]
                .is_null(),
            "{block}"
        );
        assert_untouched(&project, FIX);
    }
}
