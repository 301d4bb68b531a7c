//! Reading REQUIREMENTS.md.

use super::project::Project;

const BEHIND: &str = "requirements_behind_roadmap";
const CONFLICT: &str = "requirement_status_conflict";

fn with_requirements(boxes: &str, rows: &str) -> Project {
    let project = Project::new();
    project.file(
        "REQUIREMENTS.md",
        format!("{boxes}\n\n| Requirement | Phase(s) | **Status** |\n|-|-|-|\n{rows}\n"),
    );
    project
}

#[test]
fn an_open_row_is_behind_if_it_has_an_id_and_only_finished_phases() {
    let rows = [
        ("| A11Y-3 | Phase 01 (gaps) | ⏳ Not started |", true),
        ("| **REQ-DB-2b** | 1: Store, and more | Planned |", true),
        ("| AUTH-01.2 | Phases 1 and 1 | pending |", true),
        ("| AUTH-01 | Phase 1 - Store | Pending |", true),
        ("| AUTH-01 | Phase 1 - Phase 2 | Pending |", false),
        ("| AUTH-01 | Phases 1-2 | Pending |", false),
        ("| AUTH-01 | Phase 1 + 2 | Pending |", false),
        ("| AUTH-01 | Phase 1 | Pending |\n| AUTH-01 | TBD | Pending |", false),
        ("| AUTH-01 | Phase 1 | Pending |\n| AUTH-01 | Phase 1 | Done |", false),
        ("| AUTH-01, AUTH-02 | Phase 1 | Pending |", false),
        ("| auth-01 | Phase 1 | Pending |", false),
        ("<!-- | AUTH-01 | Phase 1 | Pending | -->", false),
    ];
    for (row, is_behind) in rows {
        with_requirements("", row).finds(if is_behind { &[BEHIND] } else { &[] });
    }
}

#[test]
fn a_box_conflicts_with_its_row_unless_it_is_explained_or_repeated() {
    let boxes = [
        ("- [ ] AUTH-01 sign up", true),
        ("1. [ ] **AUTH-01\n**: sign up", true),
        ("- [X] **AUTH-01**: sign up", false),
        ("- [ ] **AUTH-01**: sign up, which is\n  Deferred to v2", false),
        ("- [ ] **AUTH-01**: sign up\n- [ ] **AUTH-01**: sign in", false),
        ("- [ ] **AUTH-011**: sign up", false),
    ];
    for (checklist, conflicts) in boxes {
        with_requirements(checklist, "| AUTH-01 | Phase 2 | ✅ |").finds(if conflicts { &[CONFLICT] } else { &[] });
    }
}

#[test]
fn a_baseline_accepts_each_id_and_no_later_one() {
    let project = with_requirements("", "| A-1 | 1 | Pending |\n| A-2 | 1 | Pending |");
    project.run("check --write-baseline");
    project.file("REQUIREMENTS.md", project.text("REQUIREMENTS.md").replace("A-1", "A-3"));
    assert_eq!(
        project.json("check").finding(BEHIND)["requirements"],
        serde_json::json!(["A-3"])
    );
}

#[test]
fn the_check_is_last_and_is_skipped_in_strict_mode_or_with_no_roadmap() {
    let project = with_requirements("- [x] A-1", "| A-1 | 1 | Pending |");
    assert_eq!(
        project.json("health --profile towline").report()["checks"][11]["status"],
        "skip"
    );
    assert_eq!(project.reads("checks")[11]["status"], "warn");
    assert_eq!(project.remove("ROADMAP.md").reads("checks")[11]["status"], "skip");
}

#[test]
fn a_word_of_the_requirement_itself_is_no_excuse() {
    let row = "| ORD-01 | Phase 1 | Complete |";
    with_requirements("- [ ] **ORD-01**: User can cancel an order", row).finds(&[CONFLICT]);
    with_requirements("- [ ] **ORD-01**: User can cancel an order - cancelled", row).finds(&[]);
    with_requirements("- [ ] **ORD-01**: SSO blocked upstream", row).finds(&[CONFLICT]);
    with_requirements(
        "- [ ] **ORD-01**: SSO blocked upstream",
        "| ORD-01 | Phase 1 | Pending |",
    )
    .finds(&[]);
    for text in ["Export deferred post-MVP", "Export partially implemented"] {
        with_requirements(&format!("- [ ] **ORD-01**: {text}"), row).finds(&[]);
    }
}

#[test]
fn the_text_names_every_requirement_of_a_long_list() {
    let rows: Vec<String> = (1..=7)
        .map(|number| format!("| R-{number} | Phase 1 | Pending |"))
        .collect();
    let text = with_requirements("", &rows.join("\n")).run("health").stdout;
    assert!(
        text.contains("the requirements are R-1, R-2, R-3, R-4, R-5, R-6, R-7"),
        "{text}"
    );
}
