#[cfg(target_os = "linux")]
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{PHANTOM, SWEEP, project, project_citing, task, unrefined};
#[cfg(target_os = "linux")]
use crate::support::{Sandbox, seeded};

fn decode(toon: &str) -> Value {
    toon_format::decode_strict(toon).unwrap_or_else(|error| panic!("{error}\n{toon}"))
}

#[test]
fn a_clean_scan_has_an_empty_table() {
    let expected = "status: success\nchecked_files: 0\nfindings_count: 0\nfindings[0]:\n\
                    summary:\n  plans_scanned: 1\n  emit_to_qgate: true\n";
    assert_eq!(project().run("scan --all").stdout, expected);
    assert_eq!(decode(expected)["findings"], json!([]));
}

#[test]
fn columns_keep_their_order_and_unused_ones_are_left_out() {
    let sandbox = project();
    let table = || {
        let toon = sandbox.run(SWEEP).stdout;
        toon.split_once("findings[")
            .unwrap()
            .1
            .split_once("summary:")
            .unwrap()
            .0
            .to_owned()
    };
    sandbox.mkdir(".plan/local/worktrees/old");
    assert_eq!(
        table(),
        "1]{plan_id,rule,reason}:\n  old,dangling_worktree,dangling_worktree\n"
    );

    sandbox.write(
        ".plan/local/archived-plans/95%/status.json",
        unrefined(json!({"confidence": 0.00001})),
    );
    sandbox.write(".plan/local/plans/true/tasks/TASK-1.json", task(PHANTOM));
    let expected = r#"4]{plan_id,task_file,line,token,rule,reason,remediation,confidence,threshold}:
  "true",TASK-1.json,1,2099-01-01-00-001,phantom_lesson_id,phantom_lesson_id,"","",""
  "true","","","",orphan_plan_directory,orphan_plan_directory,operator_review,"",""
  "95%","","","",stuck_low_confidence_archive,stuck_low_confidence_archive,"",0.00001,95.0
  old,"","","",dangling_worktree,dangling_worktree,"","",""
"#;
    assert_eq!(table(), expected);
}

#[test]
fn json_findings_omit_unused_cells() {
    let finding = project_citing(PHANTOM).json(SWEEP).finding("phantom_lesson_id");
    let keys: Vec<_> = finding.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        [
            "rule",
            "severity",
            "path",
            "line",
            "message",
            "fix",
            "plan_id",
            "task_file",
            "token",
            "reason"
        ]
    );
}

#[test]
fn findings_that_were_not_filed_follow_the_summary() {
    let run = project()
        .write("draft", task(PHANTOM))
        .run("scan-task-file --plan-id ghost --task-file draft");
    let expected = r#"  emit_to_qgate: true
qgate_persist_failed: true
qgate_persist_failures[1]{title,detail,message}:
  "Phantom lesson-ID reference: 2099-01-01-00-001","Task file draft references lesson-ID '2099-01-01-00-001', which is not present in the live manage-lessons inventory.",plan_not_found
"#;
    assert!(run.stdout.ends_with(expected), "{}", run.stdout);
}

#[test]
fn an_error_replaces_the_report() {
    let run = project().run("scan --plan-id beta");
    let keys: Vec<_> = run
        .stdout
        .lines()
        .map(|line| line.split_once(": ").unwrap().0)
        .collect();
    assert_eq!(keys, ["status", "error", "message", "plan_id"]);
    assert_eq!(decode(&run.stdout)["error"], "plan_not_found");
}

/// Scans one archive of each name, which puts any text in the `plan_id` column.
#[cfg(target_os = "linux")]
fn scan_archives<'a>(archives: impl IntoIterator<Item = (&'a str, f64)>) -> String {
    let sandbox = Sandbox::new();
    for (name, confidence) in archives {
        let status = unrefined(json!({"confidence": confidence}));
        sandbox.write(&format!(".plan/local/archived-plans/{name}/status.json"), status);
    }
    sandbox.run(SWEEP).stdout
}

#[cfg(target_os = "linux")]
#[test]
fn what_plan_marshall_would_misread_is_quoted_or_escaped() {
    for (name, cell) in [
        ("007", r#""007""#),
        ("1e5", r#""1e5""#),
        ("#1", r##""#1""##),
        ("-a", r#""-a""#),
        ("a ", r#""a ""#),
        ("a\tb\u{1}", r#""a\tb\u0001""#),
        ("a\\b\\", r#""a\\b\u005c""#),
        ("it's \"so\"", r#""it's \"so\"""#),
        ("café au lait", "café au lait"),
    ] {
        let toon = scan_archives([(name, 47.0)]);
        assert!(toon.contains(&format!("\n  {cell},stuck_")), "{toon}");
    }
}

#[cfg(target_os = "linux")]
proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_strict_decoder_reads_back_any_name_and_number(
        archives in prop::collection::btree_map(
            prop_oneof![
                "[^/\0]{1,12}",
                "([-+0-9.eE%_x ]){1,5}",
                "([,:\"\\\\\\[\\]{}#|' \t\r\n\u{1b}\u{85}\u{a0}\u{2028}\u{feff}a-]|true|null|##\\[){1,5}",
            ].prop_filter("names a directory", |name| !matches!(name.as_str(), "." | "..")),
            prop_oneof![-1e18..95.0, 0.0..1e-7, (0..95).prop_map(f64::from)],
            1..24,
        )
    ) {
        let report = decode(&scan_archives(archives.iter().map(|(name, confidence)| (name.as_str(), *confidence))));
        let rows = report["findings"].as_array().unwrap();
        prop_assert_eq!(rows.len(), archives.len());
        for (row, (name, confidence)) in rows.iter().zip(&archives) {
            prop_assert_eq!((row["plan_id"].as_str(), row["confidence"].as_f64()), (Some(&**name), Some(*confidence)));
        }
    }
}
