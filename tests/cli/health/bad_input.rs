//! Files as they are really saved, and files that cannot be read.

use proptest::prelude::*;

use super::project::Project;
use crate::support::{Sandbox, seeded};

#[test]
fn encodings_and_line_endings_change_no_finding() {
    let demo = Sandbox::from_fixture("planning");
    let files = demo.snapshot();
    let expected = demo.json("health").report();
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| text.trim_end().replace('\n', "  \n").into_bytes(),
    ];
    for save in savings {
        for (path, bytes) in files.iter().filter_map(|(path, bytes)| Some((path, bytes.as_ref()?))) {
            demo.write(path, save(str::from_utf8(bytes).unwrap()));
        }
        assert_eq!(demo.json("health").report(), expected);
    }
}

#[test]
fn an_oversized_roadmap_blocks_only_the_checks_that_need_it() {
    let project = Project::new();
    project.plan("02-import/02-02", "wave: 1\ndepends_on: [02-01]");
    std::fs::File::create(project.path(".planning/ROADMAP.md"))
        .unwrap()
        .set_len(17 << 20)
        .unwrap();
    project.finds(&["file_unreadable", "check_blocked", "wave_order", "check_blocked"]);
}

#[test]
fn a_file_that_would_swamp_the_model_is_named() {
    let entries = "### Phase 2\n".repeat(100_001);
    let json = format!("{{\"a\": [{}0]}}", "0,".repeat(600_000));
    for (path, text) in [
        ("ROADMAP.md", &entries),
        ("milestones/v1-ROADMAP.md", &entries),
        ("config.json", &json),
    ] {
        let finding = Project::new()
            .file(path, text)
            .json("health")
            .finding("file_unreadable");
        assert_eq!(finding["path"], format!(".planning/{path}"));
    }
}

#[cfg(unix)]
#[test]
fn links_that_lead_to_no_file_are_named() {
    for path in [
        "phases/02-import/02-02-PLAN.md",
        "phases/03-reports",
        "REQUIREMENTS.md",
        "milestones",
    ] {
        let project = Project::new();
        let link = project.path(".planning").join(path);
        std::os::unix::fs::symlink(&link, &link).unwrap();
        assert_eq!(project.only("file_unreadable")["path"], format!(".planning/{path}"));
    }
}

#[test]
fn deep_and_self_multiplying_documents_end_in_a_finding() {
    let project = Project::new();
    let aliases: String = (1..40)
        .map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1))
        .collect();
    project.plan(
        "02-import/02-02",
        &format!("wave: 1\nk0: &k0 [x]\n{aliases}depends_on: [02-09]"),
    );
    project
        .plan("02-import/02-03", &format!("wave: 1\n{}", "[".repeat(50_000)))
        .file("config.json", "[".repeat(50_000));
    project.state(&format!("a: {}", "[".repeat(100)), "Phase: 2");
    let findings = project.json("health").findings();
    let causes = [
        "STATE.md: its frontmatter is nested",
        "128 levels",
        "a million nodes",
        "64 levels",
        "has no plan 9",
    ];
    assert_eq!(findings.len(), causes.len(), "{findings:?}");
    for (finding, cause) in findings.iter().zip(causes) {
        assert!(finding["message"].as_str().unwrap().contains(cause), "{finding}");
    }
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n---\n",
    "\n### Phase ",
    "\n- [ ] Phase ",
    "\nPhase: ",
    "\nPlan: ",
    "\nStatus: ",
    "\nProgress: ",
    "\n| Phase | Status |\n|-|-|\n| ",
    " | ",
    "\n<details>",
    "\n</details>",
    "\ncurrent_phase: ",
    "\ndepends_on: ",
    "1",
    "2",
    "4294967295",
    ".",
    "-",
    " of ",
    "/",
    "%",
    ": ",
    " — ",
    "**",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "é",
    "导",
    "✅",
    "░",
    "Complete",
    " ",
];

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_text_gives_a_report_and_a_repair_that_settles(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..120)) {
        let project = Project::new();
        let text = pieces.concat();
        project.position(&text).plan("02-import/02-02", &text).roadmap(&(project.text("ROADMAP.md") + &text));
        for profile in ["auto", "towline"] {
            let run = project.json(&format!("fix --yes --profile {profile}"));
            prop_assert_eq!(&run.report()["status"], "success");
            prop_assert!(run.findings().iter().all(|finding| finding["fixable"].is_null()));
        }
    }
}
